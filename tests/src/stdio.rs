//! A bare JSON-RPC client, so that tests see exactly what the server wrote.

use std::{
    collections::VecDeque,
    io::{BufRead, BufReader, Write},
    process::{Child, ChildStdin, Command, Stdio},
    sync::{Arc, Mutex, mpsc},
    thread,
};

#[cfg(unix)]
pub use rustix::process::Signal;
use serde_json::{Value, json};

use crate::{PATIENCE, eventually, handshake};

/// A JSON-RPC error.
#[derive(Debug, PartialEq)]
pub struct RpcError {
    pub code: i64,
    pub message: String,
    pub data: Value,
}

pub type Answer = Result<Value, RpcError>;

/// A response's result or error.
pub fn answer_of(mut response: Value) -> Answer {
    let Some(error) = response.get("error") else {
        return Ok(response["result"].take());
    };
    Err(RpcError {
        code: error["code"].as_i64().unwrap(),
        message: error["message"].as_str().unwrap().to_owned(),
        data: error["data"].clone(),
    })
}

/// A running `prompthost serve`, killed when dropped.
pub struct Client {
    pub child: Child,
    input: Option<ChildStdin>,
    lines: mpsc::Receiver<String>,
    unclaimed: VecDeque<Value>,
    log: Arc<Mutex<String>>,
    log_reader: thread::JoinHandle<()>,
    last_id: u64,
}

impl Client {
    pub fn spawn(mut command: Command) -> Self {
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        let (sender, lines) = mpsc::channel();
        let stdout = BufReader::new(child.stdout.take().unwrap());
        thread::spawn(move || {
            stdout
                .lines()
                .map_while(Result::ok)
                .try_for_each(|l| sender.send(l))
        });
        let log = Arc::new(Mutex::new(String::new()));
        let (stderr, sink) = (BufReader::new(child.stderr.take().unwrap()), log.clone());
        let log_reader = thread::spawn(move || {
            for line in stderr.lines().map_while(Result::ok) {
                sink.lock().unwrap().extend([&line, "\n"]);
            }
        });
        let input = child.stdin.take();
        Self {
            child,
            input,
            lines,
            unclaimed: VecDeque::new(),
            log,
            log_reader,
            last_id: 0,
        }
    }

    /// Completes the handshake of the newest legacy revision.
    pub fn initialized(mut self) -> Self {
        self.initialize("2025-11-25", "tests", json!({}));
        self
    }

    pub fn initialize(&mut self, revision: &str, client: &str, capabilities: Value) -> Value {
        let params = handshake(revision, client, capabilities);
        let result = self.request("initialize", params).unwrap();
        self.notify("notifications/initialized", json!({}));
        result
    }

    /// Writes bytes as they are.
    pub fn write(&mut self, bytes: impl AsRef<[u8]>) {
        self.input
            .as_mut()
            .unwrap()
            .write_all(bytes.as_ref())
            .unwrap();
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.write(format!(
            "{}\n",
            json!({ "jsonrpc": "2.0", "method": method, "params": params })
        ));
    }

    /// Sends a request without waiting, and returns its id.
    pub fn send(&mut self, method: &str, params: Value) -> u64 {
        self.last_id += 1;
        let id = self.last_id;
        let request = json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": params });
        self.write(format!("{request}\n"));
        id
    }

    /// The first message, received already or yet to come, that `wanted` accepts.
    #[track_caller]
    pub fn receive(&mut self, wanted: impl Fn(&Value) -> bool) -> Value {
        if let Some(index) = self.unclaimed.iter().position(&wanted) {
            return self.unclaimed.remove(index).unwrap();
        }
        loop {
            let Ok(line) = self.lines.recv_timeout(PATIENCE) else {
                panic!("the server did not answer; its log:\n{}", self.log());
            };
            let message = parse(&line);
            if wanted(&message) {
                return message;
            }
            self.unclaimed.push_back(message);
        }
    }

    #[track_caller]
    pub fn wait(&mut self, id: u64) -> Answer {
        answer_of(self.receive(|message| message["id"] == id && message["method"].is_null()))
    }

    #[track_caller]
    pub fn request(&mut self, method: &str, params: Value) -> Answer {
        let id = self.send(method, params);
        self.wait(id)
    }

    /// The first page of `prompts`, `resources` or `resources/templates`.
    #[track_caller]
    pub fn list(&mut self, what: &str) -> Value {
        let key = if what == "resources/templates" {
            "resourceTemplates"
        } else {
            what
        };
        self.request(&format!("{what}/list"), json!({})).unwrap()[key].take()
    }

    #[track_caller]
    pub fn get(&mut self, name: &str, arguments: Value) -> Answer {
        self.request(
            "prompts/get",
            json!({ "name": name, "arguments": arguments }),
        )
    }

    #[track_caller]
    pub fn read(&mut self, uri: &str) -> Answer {
        self.request("resources/read", json!({ "uri": uri }))
    }

    /// Completes an argument of a prompt, or of a template if `target` holds a `:`.
    #[track_caller]
    pub fn complete(&mut self, target: &str, argument: &str, typed: &str, known: Value) -> Answer {
        let reference = if target.contains(':') {
            json!({ "type": "ref/resource", "uri": target })
        } else {
            json!({ "type": "ref/prompt", "name": target })
        };
        let params = json!({
            "ref": reference,
            "argument": { "name": argument, "value": typed },
            "context": { "arguments": known },
        });
        Ok(self.request("completion/complete", params)?["completion"].take())
    }

    /// The next notification or request from the server with this method.
    #[track_caller]
    pub fn notified(&mut self, method: &str) -> Value {
        self.receive(|message| message["method"] == method)
    }

    #[cfg(unix)]
    pub fn signal(&self, signal: Signal) {
        use rustix::process::{Pid, kill_process};
        kill_process(Pid::from_child(&self.child), signal).unwrap();
    }

    /// What the server has logged so far.
    pub fn log(&self) -> String {
        self.log.lock().unwrap().clone()
    }

    /// Waits until the log holds `text`, and returns the log.
    #[track_caller]
    pub fn logged(&self, text: &str) -> String {
        eventually(&format!("the log says {text:?}"), || {
            self.log().contains(text)
        });
        self.log()
    }

    /// Ends the input, and returns every message not yet claimed once the server has exited well.
    /// The log is then whole.
    #[track_caller]
    pub fn finish(&mut self) -> Vec<Value> {
        self.input = None;
        eventually("the server exits", || {
            self.child.try_wait().unwrap().is_some() && self.log_reader.is_finished()
        });
        assert!(self.child.wait().unwrap().success(), "{}", self.log());
        self.unclaimed
            .drain(..)
            .chain(self.lines.iter().map(|line| parse(&line)))
            .collect()
    }
}

fn parse(line: &str) -> Value {
    serde_json::from_str(line).unwrap_or_else(|_| panic!("stdout is not pure JSON-RPC: {line:?}"))
}

impl Drop for Client {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
