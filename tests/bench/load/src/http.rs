//! A Streamable HTTP client with one request at a time on each of its kept-alive connections.

use std::{
    io::Write,
    net::{Ipv4Addr, SocketAddr, TcpListener, TcpStream},
    process::Command,
    thread,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, anyhow, ensure};
use httparse::Status;
use rustix::event::{PollFd, PollFlags};

use crate::{
    client::{Client, Inbox, START_TIMEOUT, Tally, wait},
    process::Process,
    verify::Verifier,
    work::{FIRST_ID, INITIALIZE, INITIALIZED, Job, LEGACY, MODERN},
};

/// Requests still open after this silence are lost.
const SILENCE: Duration = Duration::from_secs(5);

pub fn free_address() -> Result<SocketAddr> {
    Ok(TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?.local_addr()?)
}

/// Starts a server and waits until it listens.
pub fn listen(command: &mut Command, address: SocketAddr) -> Result<Process> {
    let mut process = Process::spawn(command)?;
    let start = Instant::now();
    while TcpStream::connect(address).is_err() {
        ensure!(process.0.try_wait()?.is_none(), "the server ended");
        ensure!(
            start.elapsed() < START_TIMEOUT,
            "nothing listens on {address}"
        );
        thread::sleep(Duration::from_millis(1));
    }
    Ok(process)
}

pub fn head(address: SocketAddr, revision: &str) -> String {
    format!(
        "POST /mcp HTTP/1.1\r\nHost: {address}\r\nContent-Type: application/json\r\n\
         Accept: application/json, text/event-stream\r\nMCP-Protocol-Version: {revision}\r\n"
    )
}

/// The headers in which a modern request repeats its body.
pub fn routing(method: &str, subject: &str) -> String {
    format!("Mcp-Method: {method}\r\nMcp-Name: {subject}\r\n")
}

pub struct HttpClient {
    process: Process,
    address: SocketAddr,
    /// The request line and the headers that every request has.
    head: String,
    /// The further headers of each legacy session. They outlive connections.
    sessions: Vec<String>,
    verifier: Verifier,
    next_id: u64,
}

impl HttpClient {
    /// Starts the server and waits for its first right answer to `job`.
    pub fn start(
        mut command: Command,
        address: SocketAddr,
        token: Option<&str>,
        job: Job,
    ) -> Result<Self> {
        let process = listen(&mut command, address)?;
        let mut head = head(address, job.revision);
        if let Some(token) = token {
            head += &format!("Authorization: Bearer {token}\r\n");
        }
        let verifier = Verifier::new(job);
        let mut client = Self {
            process,
            address,
            head,
            sessions: Vec::new(),
            verifier,
            next_id: FIRST_ID,
        };
        let mut connection = client.connect(0)?;
        client.send(&mut connection)?;
        client
            .verifier
            .check(&connection.wait_for_response()?.success()?.message)?;
        Ok(client)
    }

    fn connect(&mut self, number: usize) -> Result<Connection> {
        let mut connection = Connection::open(self.address, self.head.clone())?;
        if let Some(session) = self.sessions.get(number) {
            connection.head += session;
        } else if self.verifier.job.revision == LEGACY {
            self.sessions.push(connection.start_session()?);
        }
        Ok(connection)
    }

    fn send(&mut self, connection: &mut Connection) -> Result<()> {
        let (job, id) = (&self.verifier.job, self.next_id);
        self.next_id += 1;
        let mut body = Vec::with_capacity(512);
        job.write_request(id, &mut body)?;
        let routing = match job.revision {
            MODERN => routing(job.method(), &job.subject(id)),
            _ => String::new(),
        };
        connection.open = Some(id);
        connection.post(&routing, &body)
    }
}

impl Client for HttpClient {
    fn load(&mut self, in_flight: usize, duration: Duration) -> Result<Tally> {
        // Servers close connections that idle while the others take their turn.
        let mut connections = (0..in_flight)
            .map(|number| self.connect(number))
            .collect::<Result<Vec<_>>>()?;
        let start = Instant::now();
        let mut tally = Tally::default();
        for connection in &mut connections {
            self.send(connection)?;
        }
        while !connections.is_empty() {
            let mut sources: Vec<_> = connections
                .iter()
                .map(|each| PollFd::new(&each.stream, PollFlags::IN))
                .collect();
            if !wait(&mut sources, SILENCE)? {
                break;
            }
            let ready: Vec<_> = sources
                .iter()
                .map(|source| !source.revents().is_empty())
                .collect();
            tally.elapsed = start.elapsed();
            for (connection, _) in connections
                .iter_mut()
                .zip(ready)
                .filter(|(_, ready)| *ready)
            {
                let Some(response) = connection.receive()? else {
                    continue;
                };
                let id = self.verifier.check(&response.success()?.message)?;
                ensure!(
                    id == connection.open.take(),
                    "the answer is to another request"
                );
                tally.answered += 1;
                if tally.elapsed < duration {
                    self.send(connection)?;
                }
            }
            connections.retain(|connection| connection.open.is_some());
        }
        tally.lost = connections.len() as u64;
        Ok(tally)
    }

    fn server_pid(&self) -> u32 {
        self.process.0.id()
    }
}

pub struct Connection {
    pub stream: TcpStream,
    pub head: String,
    inbox: Inbox,
    /// The request that awaits its answer.
    open: Option<u64>,
}

pub struct Response {
    status: u16,
    session: Option<String>,
    /// Empty if an event stream ended with none.
    pub message: Vec<u8>,
}

impl Response {
    pub fn success(self) -> Result<Self> {
        let (status, text) = (self.status, &self.message);
        ensure!(
            status < 300,
            "HTTP {status}: {:.400}",
            String::from_utf8_lossy(text)
        );
        Ok(self)
    }
}

impl Connection {
    pub fn open(address: SocketAddr, head: String) -> Result<Self> {
        let stream = TcpStream::connect(address)?;
        stream.set_nodelay(true)?;
        stream.set_read_timeout(Some(START_TIMEOUT))?;
        Ok(Self {
            stream,
            head,
            inbox: Inbox::default(),
            open: None,
        })
    }

    /// Shakes hands, and gives the header that later requests carry.
    pub fn start_session(&mut self) -> Result<String> {
        self.post("", INITIALIZE.as_bytes())?;
        let id = self.wait_for_response()?.success()?.session;
        let header = format!("Mcp-Session-Id: {}\r\n", id.context("no session id")?);
        self.head += &header;
        self.post("", INITIALIZED.as_bytes())?;
        self.wait_for_response()?.success()?;
        Ok(header)
    }

    pub fn post(&mut self, headers: &str, body: &[u8]) -> Result<()> {
        let mut request = Vec::with_capacity(1024);
        write!(
            request,
            "{}{headers}Content-Length: {}\r\n\r\n",
            self.head,
            body.len()
        )?;
        request.extend(body);
        Ok(self.stream.write_all(&request)?)
    }

    /// Reads once, and gives the response if that made it whole.
    fn receive(&mut self) -> Result<Option<Response>> {
        self.inbox.fill(&mut self.stream)?;
        let Some((length, response)) = parse(self.inbox.unread())? else {
            return Ok(None);
        };
        self.inbox.take(length);
        Ok(Some(response))
    }

    pub fn wait_for_response(&mut self) -> Result<Response> {
        loop {
            if let Some(response) = self.receive()? {
                return Ok(response);
            }
        }
    }
}

/// A whole response and its length, or `None` if more is to come.
fn parse(bytes: &[u8]) -> Result<Option<(usize, Response)>> {
    let mut headers = [httparse::EMPTY_HEADER; 24];
    let mut head = httparse::Response::new(&mut headers);
    let Status::Complete(start) = head.parse(bytes)? else {
        return Ok(None);
    };
    let header = |name: &str| {
        let header = head
            .headers
            .iter()
            .find(|header| header.name.eq_ignore_ascii_case(name))?;
        str::from_utf8(header.value).ok()
    };
    let body = match header("content-length").map(str::parse).transpose()? {
        Some(length) => bytes[start..]
            .get(..length)
            .map(|body| (length, body.to_vec())),
        None => join_chunks(&bytes[start..])?,
    };
    let Some((length, mut message)) = body else {
        return Ok(None);
    };
    let status = head.code.unwrap_or_default();
    if header("content-type").is_some_and(|kind| kind.starts_with("text/event-stream")) {
        let mut lines = message.rsplit(|&byte| byte == b'\n');
        let last_event = lines.find_map(|line| line.strip_prefix(b"data:"));
        message = last_event.unwrap_or_default().to_vec();
    }
    let session = header("mcp-session-id").map(str::to_owned);
    Ok(Some((
        start + length,
        Response {
            status,
            session,
            message,
        },
    )))
}

fn join_chunks(bytes: &[u8]) -> Result<Option<(usize, Vec<u8>)>> {
    let (mut used, mut body) = (0, Vec::new());
    loop {
        let size =
            httparse::parse_chunk_size(&bytes[used..]).map_err(|error| anyhow!("{error}"))?;
        let Status::Complete((offset, size)) = size else {
            return Ok(None);
        };
        let (start, end) = (used + offset, used + offset + usize::try_from(size)?);
        used = end + "\r\n".len();
        if used > bytes.len() {
            return Ok(None);
        }
        if size == 0 {
            return Ok(Some((used, body)));
        }
        body.extend(&bytes[start..end]);
    }
}
