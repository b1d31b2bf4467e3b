//! A bare Streamable HTTP client, so that tests see statuses and headers too.

use std::{
    io::{BufRead, BufReader, Lines},
    process::Command,
    sync::atomic::{AtomicU64, Ordering},
};

use base64::{Engine, engine::general_purpose::STANDARD};
pub use reqwest::Method;
use reqwest::{
    blocking::{Body, Response},
    header::{HeaderMap, HeaderName},
};
use serde_json::{Value, json};

use crate::{Answer, Client, MODERN, PATIENCE, answer_of, handshake, modern};

/// A running `prompthost serve --http`, killed when dropped.
pub struct HttpServer {
    /// For its log, its signals and its exit.
    pub process: Client,
    /// Such as `127.0.0.1:1234`.
    pub address: String,
}

impl HttpServer {
    /// Runs `command`, which must serve HTTP, and waits until it listens.
    pub fn spawn(command: Command) -> Self {
        const ANNOUNCEMENT: &str = "listening on http://";
        let process = Client::spawn(command);
        let log = process.logged(ANNOUNCEMENT);
        let (_, url) = log.split_once(ANNOUNCEMENT).unwrap();
        let address = url.split_once('/').unwrap().0.to_owned();
        Self { process, address }
    }

    /// A modern client.
    pub fn client(&self) -> HttpClient {
        HttpClient::new(&format!("http://{}/mcp", self.address))
    }
}

/// Speaks the modern revision, unless it came from [`HttpClient::initialize`].
#[derive(Clone)]
pub struct HttpClient {
    pub url: String,
    headers: HeaderMap,
    inner: reqwest::blocking::Client,
}

impl HttpClient {
    pub fn new(url: &str) -> Self {
        let builder = reqwest::blocking::Client::builder().no_proxy();
        let client = Self {
            url: url.to_owned(),
            headers: HeaderMap::new(),
            inner: builder.timeout(PATIENCE).build().unwrap(),
        };
        client
            .with("content-type", "application/json")
            .with("accept", "application/json, text/event-stream")
    }

    /// A client that sends this header too, in place of any that it would have chosen.
    pub fn with(&self, name: &str, value: &str) -> Self {
        let mut client = self.clone();
        let name: HeaderName = name.parse().unwrap();
        client.headers.insert(name, value.parse().unwrap());
        client
    }

    /// Completes a legacy handshake, and returns a client in that session.
    #[track_caller]
    pub fn initialize(&self, revision: &str, capabilities: Value) -> Self {
        let params = handshake(revision, "tests", capabilities);
        let reply = self.post(rpc_request("initialize", params).to_string());
        let reply = reply.has_status(200);
        let session = self
            .with("mcp-session-id", reply.header("mcp-session-id").unwrap())
            .with("mcp-protocol-version", revision);
        let done = json!({ "jsonrpc": "2.0", "method": "notifications/initialized" });
        session.post(done.to_string()).has_status(202);
        session
    }

    /// Sends the body and this client's headers as they are.
    #[track_caller]
    pub fn exchange(&self, method: Method, body: impl Into<Body>) -> HttpReply {
        let request = self.inner.request(method, &self.url).body(body);
        HttpReply(request.headers(self.headers.clone()).send().unwrap())
    }

    #[track_caller]
    pub fn post(&self, body: impl Into<Body>) -> HttpReply {
        self.exchange(Method::POST, body)
    }

    /// Sends a request with the headers and `_meta` that it needs.
    #[track_caller]
    pub fn send(&self, method: &str, params: Value) -> HttpReply {
        if self.headers.contains_key("mcp-session-id") {
            return self.post(rpc_request(method, params).to_string());
        }
        let mut client = self
            .with("mcp-protocol-version", MODERN)
            .with("mcp-method", method);
        if let Some(name) = params["name"].as_str().or(params["uri"].as_str()) {
            let encoded = format!("=?base64?{}?=", STANDARD.encode(name));
            client = client.with("mcp-name", if name.is_ascii() { name } else { &encoded });
        }
        client.headers.extend(self.headers.clone());
        client.post(rpc_request(method, modern(params)).to_string())
    }

    #[track_caller]
    pub fn request(&self, method: &str, params: Value) -> Answer {
        answer_of(self.send(method, params).json())
    }

    #[track_caller]
    pub fn get(&self, name: &str, arguments: Value) -> Answer {
        let params = json!({ "name": name, "arguments": arguments });
        self.request("prompts/get", params)
    }

    #[track_caller]
    pub fn read(&self, uri: &str) -> Answer {
        self.request("resources/read", json!({ "uri": uri }))
    }

    /// Opens a legacy session's stream of notifications.
    #[track_caller]
    pub fn notifications(&self) -> Events {
        self.exchange(Method::GET, "").has_status(200).events()
    }
}

/// A request with an id that no other has.
pub fn rpc_request(method: &str, params: Value) -> Value {
    static LAST_ID: AtomicU64 = AtomicU64::new(0);
    let id = LAST_ID.fetch_add(1, Ordering::Relaxed);
    json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": params })
}

/// A response whose body is yet to be read.
pub struct HttpReply(Response);

impl HttpReply {
    pub fn status(&self) -> u16 {
        self.0.status().as_u16()
    }

    /// Asserts the status.
    #[track_caller]
    pub fn has_status(self, status: u16) -> Self {
        let found = self.status();
        assert_eq!(found, status, "{}", self.text());
        self
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        Some(self.0.headers().get(name)?.to_str().unwrap())
    }

    /// Reads the body, and says whether it came to its end.
    pub fn is_whole(self) -> bool {
        self.0.bytes().is_ok()
    }

    pub fn text(self) -> String {
        self.0.text().unwrap()
    }

    #[track_caller]
    pub fn json(self) -> Value {
        let text = self.text();
        serde_json::from_str(&text).unwrap_or_else(|_| panic!("not JSON: {text:?}"))
    }

    #[track_caller]
    pub fn events(self) -> Events {
        assert_eq!(self.header("content-type"), Some("text/event-stream"));
        Events(BufReader::new(self.0).lines())
    }
}

/// The messages of a stream of server-sent events.
pub struct Events(Lines<BufReader<Response>>);

impl Iterator for Events {
    type Item = Value;

    fn next(&mut self) -> Option<Value> {
        // Keep-alive comments would otherwise let a failing test wait for ever.
        let start = std::time::Instant::now();
        self.0.find_map(|line| {
            assert!(start.elapsed() < PATIENCE, "no event came");
            Some(serde_json::from_str(line.unwrap().strip_prefix("data: ")?).unwrap())
        })
    }
}
