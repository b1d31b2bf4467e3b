//! Any request over any transport, one at a time on each channel. A thread takes a channel of its
//! own: a connection over HTTP, and a share of the one pipe on stdio.

use std::{
    collections::HashMap,
    io::Write,
    net::SocketAddr,
    process::{ChildStdin, Command},
    sync::{
        Arc, Mutex, MutexGuard, PoisonError,
        atomic::{AtomicU64, Ordering::Relaxed},
        mpsc::{Receiver, SyncSender, sync_channel},
    },
    thread::{self, JoinHandle},
    time::{Duration, Instant},
};

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde_json::{Value, json};

use crate::{
    http::{self, Connection},
    process::{Process, megabytes},
    stdio::{self, Lines},
    work::{ENVELOPE, FIRST_ID, LEGACY, MODERN},
};

/// An answer that takes longer is missing. It covers compiling, and is far past a call's deadline.
const PATIENCE: Duration = Duration::from_secs(60);

static NEXT_ID: AtomicU64 = AtomicU64::new(FIRST_ID);

#[derive(Clone, Copy, PartialEq)]
pub enum Route {
    Stdio,
    Stateless,
    Sessions,
}

impl Route {
    pub fn name(self) -> &'static str {
        match self {
            Self::Stdio => "stdio",
            Self::Stateless => "HTTP",
            Self::Sessions => "HTTP sessions",
        }
    }
}

/// A running server, which is stopped when this is dropped.
pub struct Served {
    process: Process,
    pub route: Route,
    door: Door,
}

enum Door {
    Pipe(Arc<Pipe>, JoinHandle<Result<()>>),
    Port(SocketAddr),
}

struct Pipe {
    input: Mutex<Option<ChildStdin>>,
    /// Who awaits each answer.
    open: Mutex<HashMap<u64, SyncSender<Vec<u8>>>>,
    /// Nothing more is read while this is held.
    reading: Mutex<()>,
}

impl Served {
    pub fn start(mut command: Command, route: Route) -> Result<Self> {
        command.arg("serve");
        let (process, door) = if route == Route::Stdio {
            let (process, input, output) = stdio::open(command, LEGACY)?;
            let pipe = Arc::new(Pipe {
                input: Mutex::new(Some(input)),
                open: Mutex::default(),
                reading: Mutex::default(),
            });
            let shared = pipe.clone();
            let reader = thread::spawn(move || {
                let outcome = shared.hand_out(output);
                lock(&shared.open).clear();
                outcome.inspect_err(|error| eprintln!("  {error}"))
            });
            (process, Door::Pipe(pipe, reader))
        } else {
            let address = http::free_address()?;
            command.arg("--http").arg(address.to_string());
            (http::listen(&mut command, address)?, Door::Port(address))
        };
        Ok(Self {
            process,
            route,
            door,
        })
    }

    pub fn pid(&self) -> u32 {
        self.process.0.id()
    }

    pub fn peak_megabytes(&self) -> Result<f64> {
        megabytes(self.pid(), "VmHWM")
    }

    /// On [`Route::Sessions`], it has a new session.
    pub fn channel(&self) -> Result<Channel> {
        let modern = self.route == Route::Stateless;
        let wire = match &self.door {
            Door::Pipe(pipe, _) => Wire::Pipe(pipe.clone(), None),
            Door::Port(address) => {
                let head = http::head(*address, if modern { MODERN } else { LEGACY });
                let mut connection = Connection::open(*address, head)?;
                connection.stream.set_read_timeout(Some(PATIENCE))?;
                if !modern {
                    connection.start_session()?;
                }
                Wire::Http(connection)
            }
        };
        Ok(Channel {
            wire,
            modern,
            id: 0,
            waited: Duration::ZERO,
        })
    }

    /// Stops reading standard output until the guard is dropped. A connection is only read on demand.
    pub fn stop_reading(&self) -> Option<MutexGuard<'_, ()>> {
        match &self.door {
            Door::Pipe(pipe, _) => Some(lock(&pipe.reading)),
            Door::Port(_) => None,
        }
    }

    /// On stdio, ends the input and fails on any answer left over or an unclean exit.
    pub fn finish(mut self) -> Result<()> {
        if let Door::Pipe(pipe, reader) = self.door {
            lock(&pipe.input).take();
            join(reader)?;
            ensure!(self.process.0.wait()?.success(), "the server failed");
        }
        Ok(())
    }
}

impl Pipe {
    fn hand_out(&self, mut output: Lines) -> Result<()> {
        const KEY: &[u8] = br#""id":"#;
        while let Ok(line) = output.wait_for_line() {
            drop(lock(&self.reading));
            // Parsing it all here would count towards the server's time.
            let Some(start) = memchr::memmem::find(&line, KEY) else {
                continue;
            };
            let mut rest =
                serde_json::Deserializer::from_slice(&line[start + KEY.len()..]).into_iter();
            let id: u64 = rest.next().context("no id")??;
            let waiting = lock(&self.open).remove(&id);
            // Nobody listens if it was cancelled.
            let _ = waiting
                .with_context(|| format!("{id} was answered twice"))?
                .send(line);
        }
        Ok(())
    }

    fn write(&self, line: String) -> Result<()> {
        let mut input = lock(&self.input);
        Ok(input
            .as_mut()
            .context("the input has ended")?
            .write_all((line + "\n").as_bytes())?)
    }
}

pub struct Channel {
    wire: Wire,
    modern: bool,
    /// Of the latest request.
    id: u64,
    /// The time so far between sending requests and having their answers, JSON work left out.
    pub waited: Duration,
}

enum Wire {
    Pipe(Arc<Pipe>, Option<Receiver<Vec<u8>>>),
    Http(Connection),
}

impl Channel {
    pub fn send(&mut self, method: &str, params: &Value) -> Result<()> {
        let id = NEXT_ID.fetch_add(1, Relaxed);
        let (mut text, mut headers) = (params.to_string(), String::new());
        if self.modern {
            let comma = if text == "{}" { "" } else { "," };
            text.insert_str(text.len() - 1, &format!("{comma}{ENVELOPE}"));
            let subject = params["name"].as_str().or(params["uri"].as_str());
            headers = http::routing(method, subject.unwrap_or_default());
        }
        let request =
            format!(r#"{{"jsonrpc":"2.0","id":{id},"method":"{method}","params":{text}}}"#);
        let start = Instant::now();
        match &mut self.wire {
            Wire::Pipe(pipe, answer) => {
                let (sender, receiver) = sync_channel(1);
                lock(&pipe.open).insert(id, sender);
                *answer = Some(receiver);
                pipe.write(request)?;
            }
            Wire::Http(connection) => connection.post(&headers, request.as_bytes())?,
        }
        self.waited += start.elapsed();
        self.id = id;
        Ok(())
    }

    /// Gives the whole answer, with its `result` or `error`.
    pub fn call(&mut self, method: &str, params: &Value) -> Result<Value> {
        self.send(method, params)?;
        let start = Instant::now();
        let message = match &mut self.wire {
            Wire::Pipe(_, answer) => {
                let answer = answer.take().context("nothing was asked")?;
                answer.recv_timeout(PATIENCE).map_err(Into::into)
            }
            Wire::Http(connection) => connection.wait_for_response().map(|it| it.message),
        };
        self.waited += start.elapsed();
        let message = message
            .with_context(|| format!("no answer to {method} {:.200}", params.to_string()))?;
        let answer: Value = serde_json::from_slice(&message)?;
        ensure!(
            answer["id"] == self.id,
            "the answer to another request: {:.400}",
            answer.to_string()
        );
        Ok(answer)
    }

    /// Gives the result.
    pub fn ask(&mut self, method: &str, params: &Value) -> Result<Value> {
        let mut answer = self.call(method, params)?;
        ensure!(
            answer["error"].is_null(),
            "{method} failed: {}",
            answer["error"]
        );
        Ok(answer["result"].take())
    }

    /// Gives the first text of a prompt.
    pub fn get(&mut self, name: &str, arguments: Value) -> Result<String> {
        match self.ask("prompts/get", &prompt(name, arguments))?["messages"][0]["content"]["text"]
            .take()
        {
            Value::String(text) => Ok(text),
            _ => bail!("{name} gave no text"),
        }
    }

    /// Asks for the `bench` fixture's `review`, and checks it.
    pub fn review(&mut self) -> Result<()> {
        let code = self.id.to_string();
        let text = self.get("review", json!({ "code": code, "language": "rust" }))?;
        ensure!(
            text == format!("Review this rust code:\n{code}"),
            "wrong answer: {text}"
        );
        Ok(())
    }

    /// Asks for a prompt until a reload has put `mark` into it.
    pub fn wait_for(&mut self, name: &str, mark: &str, pause: Duration) -> Result<()> {
        let start = Instant::now();
        while !self.get(name, json!({}))?.contains(mark) {
            ensure!(start.elapsed() < PATIENCE, "a change was never served");
            thread::sleep(pause);
        }
        Ok(())
    }

    /// Cancels the request that was sent last, in the way that its transport has.
    pub fn cancel(&mut self) -> Result<()> {
        let params = json!({ "requestId": self.id });
        let notice =
            json!({ "jsonrpc": "2.0", "method": "notifications/cancelled", "params": params });
        match &mut self.wire {
            Wire::Pipe(pipe, _) => pipe.write(notice.to_string()),
            Wire::Http(_) if self.modern => self.hang_up(),
            Wire::Http(connection) => {
                let mut second = another(connection)?;
                second.post("", notice.to_string().as_bytes())?;
                second.wait_for_response()?.success()?;
                connection.wait_for_response()?.success().map(drop)
            }
        }
    }

    pub fn connection(&mut self) -> Result<&mut Connection> {
        match &mut self.wire {
            Wire::Http(connection) => Ok(connection),
            Wire::Pipe(..) => bail!("stdio has no connection"),
        }
    }

    /// Drops the connection as it stands, and carries on with a new one in the same session.
    pub fn hang_up(&mut self) -> Result<()> {
        let connection = self.connection()?;
        *connection = another(connection)?;
        Ok(())
    }
}

fn another(like: &Connection) -> Result<Connection> {
    let connection = Connection::open(like.stream.peer_addr()?, like.head.clone())?;
    connection.stream.set_read_timeout(Some(PATIENCE))?;
    Ok(connection)
}

/// The parameters of `prompts/get` and `tools/call`.
pub fn prompt(name: &str, arguments: Value) -> Value {
    json!({ "name": name, "arguments": arguments })
}

pub fn join<T>(thread: JoinHandle<Result<T>>) -> Result<T> {
    thread.join().map_err(|_| anyhow!("a thread panicked"))?
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
