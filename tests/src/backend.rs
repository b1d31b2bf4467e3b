//! An HTTP server on loopback that records what it is sent.

use std::{
    collections::HashMap,
    io::{BufRead, BufReader, Read, Write},
    net::{TcpListener, TcpStream},
    sync::{Arc, Mutex, OnceLock},
    thread,
};

use crate::table;

#[derive(Debug, Clone)]
pub struct Request {
    pub method: String,
    pub target: String,
    /// By lower-case name.
    pub headers: HashMap<String, String>,
    pub body: String,
    /// Counts up with each connection.
    pub connection: usize,
}

pub struct Backend {
    pub port: u16,
    requests: Arc<Mutex<Vec<Request>>>,
}

impl Backend {
    /// `respond` returns the raw response, usually from [`reply`].
    pub fn start(respond: impl Fn(&Request) -> String + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let backend = Self {
            port: listener.local_addr().unwrap().port(),
            requests: Arc::default(),
        };
        let (requests, respond) = (backend.requests.clone(), Arc::new(respond));
        thread::spawn(move || {
            for (connection, stream) in listener.incoming().flatten().enumerate() {
                let (requests, respond) = (requests.clone(), respond.clone());
                thread::spawn(move || {
                    let mut stream = BufReader::new(stream);
                    while let Some(request) = receive(&mut stream, connection) {
                        requests.lock().unwrap().push(request.clone());
                        let _ = stream.get_mut().write_all(respond(&request).as_bytes());
                    }
                });
            }
        });
        backend
    }

    pub fn url(&self, path: &str) -> String {
        format!("http://127.0.0.1:{}{path}", self.port)
    }

    pub fn requests(&self) -> Vec<Request> {
        self.requests.lock().unwrap().clone()
    }
}

fn receive(stream: &mut BufReader<TcpStream>, connection: usize) -> Option<Request> {
    let mut lines = stream
        .lines()
        .map_while(Result::ok)
        .take_while(|line| !line.is_empty());
    let first = lines.next()?;
    let mut words = first.split(' ').map(str::to_owned);
    let header = |line: String| {
        line.split_once(": ")
            .map(|(name, value)| (name.to_lowercase(), value.to_owned()))
    };
    let headers: HashMap<_, _> = lines.filter_map(header).collect();
    let length = headers
        .get("content-length")
        .map_or(0, |length| length.parse().unwrap());
    let mut body = Vec::new();
    stream.take(length).read_to_end(&mut body).ok()?;
    Some(Request {
        method: words.next()?,
        target: words.next()?,
        headers,
        body: String::from_utf8_lossy(&body).into(),
        connection,
    })
}

pub fn reply(status: u16, headers: &[(&str, &str)], body: &str) -> String {
    let headers: String = headers
        .iter()
        .map(|(name, value)| format!("{name}: {value}\r\n"))
        .collect();
    format!(
        "HTTP/1.1 {status} X\r\nContent-Length: {}\r\n{headers}\r\n{body}",
        body.len()
    )
}

/// The response of a backend that hangs.
pub fn never() -> String {
    loop {
        thread::park();
    }
}

/// Holds responses back until the test opens it.
#[derive(Clone, Default)]
pub struct Gate(Arc<OnceLock<()>>);

impl Gate {
    /// A backend that answers with `body` once the gate is open.
    pub fn backend(&self, body: &'static str) -> Backend {
        let gate = self.clone();
        Backend::start(move |_| {
            gate.wait();
            reply(200, &[], body)
        })
    }

    pub fn wait(&self) {
        self.0.wait();
    }

    pub fn open(&self) {
        self.0.get_or_init(|| ());
    }
}

/// A table for the fixture `name` with `extra` lines and a grant for `url`, to which more lines may be added.
pub fn with_http(name: &str, url: &str, extra: &str) -> String {
    table(
        name,
        name,
        &format!("{extra}\n[[plugins.{name}.http]]\nurl = '{url}'"),
    )
}
