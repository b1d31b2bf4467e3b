//! What no plugin, caller or slip of the admin's may do to anyone else, under default settings.

mod access;
mod audit;
mod losses;
mod page;
mod secrets;
mod shares;
mod starting;
mod work;

use std::{
    fs,
    io::{Read, Write},
    net::TcpStream,
};

use prompthost_tests::*;

const MEALS: &str = "[plugins.meals]\nsource = 'builtin:meal-planner'\n";
const LEGACY: &str = "2025-11-25";

fn tokens(names: &[&str]) -> String {
    let table = |name| format!("[auth.tokens.{name}]\ntoken = '{name}-0123456789abcdef'\n");
    names.iter().map(table).collect()
}

fn caller(server: &HttpServer, name: &str) -> HttpClient {
    let login = format!("Bearer {name}-0123456789abcdef");
    server.client().with("authorization", &login)
}

/// In one step, so that the server never reads half of it.
fn reconfigure(project: &Project, config: &str) {
    let draft = project.write("draft", config);
    fs::rename(draft, project.path(Project::CONFIG)).unwrap();
}

#[track_caller]
fn gets_a_meal(client: &HttpClient) {
    let arguments = json!({ "cuisine": "india", "meal_type": "cena" });
    client.get("plan-meal", arguments).unwrap();
}

fn connect(server: &HttpServer) -> TcpStream {
    let stream = TcpStream::connect(&server.address).unwrap();
    stream.set_read_timeout(Some(PATIENCE)).unwrap();
    stream
}

/// Sends a modern request as `name`, and reads nothing.
fn start(server: &HttpServer, name: &str, method: &str, params: Value) -> TcpStream {
    let subject = params["name"].as_str().or(params["uri"].as_str());
    let subject = subject.map_or(String::new(), |it| format!("mcp-name: {it}\r\n"));
    let body = rpc_request(method, modern(params)).to_string();
    let mut stream = connect(server);
    let head = format!(
        "POST /mcp HTTP/1.1\r\nhost: localhost\r\ncontent-type: application/json\r\n\
         authorization: Bearer {name}-0123456789abcdef\r\nmcp-protocol-version: {MODERN}\r\n\
         mcp-method: {method}\r\n{subject}content-length: {}\r\n\r\n",
        body.len()
    );
    stream.write_all((head + &body).as_bytes()).unwrap();
    stream
}

/// The status of the response that comes next, of which nothing more is read.
fn status(stream: &mut TcpStream) -> u16 {
    let mut line = [0; 12];
    stream.read_exact(&mut line).unwrap();
    String::from_utf8_lossy(&line[9..]).parse().unwrap()
}

fn listen_to(uris: impl IntoIterator<Item = String>) -> Value {
    json!({ "notifications": { "resourceSubscriptions": Vec::from_iter(uris) } })
}

/// A table for a plugin that must be downloaded from `source`.
fn remote(source: &str) -> String {
    let pin = "0".repeat(64);
    format!("[plugins.remote]\nsource = '{source}'\nsha256 = '{pin}'\n")
}
