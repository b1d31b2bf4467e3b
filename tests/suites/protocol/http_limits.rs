//! HTTP under strain: limits, slow senders, disconnects and shutdown.

use std::{
    io::{Read, Write},
    net::TcpStream,
};

use prompthost_tests::*;

use crate::{echo, fixture, get};

fn connect(server: &HttpServer, bytes: &str) -> TcpStream {
    let mut stream = TcpStream::connect(&server.address).unwrap();
    stream.set_read_timeout(Some(PATIENCE)).unwrap();
    stream.write_all(bytes.as_bytes()).unwrap();
    stream
}

fn head(headers: &str) -> String {
    format!(
        "POST /mcp HTTP/1.1\r\nhost: localhost\r\ncontent-type: application/json\r\n{headers}\r\n\r\n"
    )
}

/// Everything up to the server's closing of the connection.
fn response(mut stream: TcpStream) -> String {
    let mut text = String::new();
    stream.read_to_string(&mut text).unwrap();
    text
}

/// Whether the server takes another connection.
fn has_room(server: &HttpServer) -> bool {
    let mut status = [0; 12];
    let mut stream = connect(server, "GET /mcp HTTP/1.1\r\nhost: localhost\r\n\r\n");
    stream.read_exact(&mut status).is_ok() && status.ends_with(b"405")
}

/// Starts a modern call, and returns once the server has read it.
fn start(server: &HttpServer, prompt: &str, arguments: Value) -> TcpStream {
    let body = rpc_request("prompts/get", modern(get(prompt, arguments))).to_string();
    let headers = format!(
        "mcp-protocol-version: {MODERN}\r\nmcp-method: prompts/get\r\nmcp-name: {prompt}\r\n\
         expect: 100-continue\r\ncontent-length: {}",
        body.len()
    );
    let mut stream = connect(server, &head(&headers));
    let mut go_on = [0; 25];
    stream.read_exact(&mut go_on).unwrap();
    assert_eq!(&go_on, b"HTTP/1.1 100 Continue\r\n\r\n");
    stream.write_all(body.as_bytes()).unwrap();
    stream
}

#[test]
fn a_body_may_reach_the_limit_but_not_pass_it() {
    let project = echo("[http]\nmax_body = '1KiB'", "");
    let server = project.serve_http();
    let session = server.client().initialize("2025-11-25", json!({}));
    let ping = rpc_request("ping", json!({})).to_string();
    session.post(format!("{ping:1024}")).has_status(200);
    let refusal = session.post(format!("{ping:1025}")).has_status(413).text();
    assert_mentions(&refusal, &["max_body"]);
    let chunked = head("transfer-encoding: chunked") + &format!("401\r\n{ping:1025}\r\n");
    assert_mentions(&response(connect(&server, &chunked)), &["413"]);
}

#[test]
fn headers_past_the_limit_are_refused() {
    let project = echo("", "");
    let server = project.serve_http();
    let padded = |bytes: usize| server.client().with("x-padding", &"x".repeat(bytes));
    padded(60 << 10)
        .send("prompts/list", json!({}))
        .has_status(200);
    let unfinished = format!("POST /mcp HTTP/1.1\r\nx-padding: {}", "x".repeat(64 << 10));
    let mut status = [0; 12];
    connect(&server, &unfinished)
        .read_exact(&mut status)
        .unwrap();
    assert_eq!(&status, b"HTTP/1.1 431");
}

#[test]
fn large_bodies_share_one_budget() {
    let project = echo("", "");
    let server = project.serve_http();
    let unfinished = head("content-length: 16777216") + &" ".repeat((16 << 20) - 1);
    let held: Vec<_> = (0..16).map(|_| connect(&server, &unfinished)).collect();
    // Its status is 400 once it is read whole, since it holds no message.
    let status = || server.client().post(" ".repeat((64 << 10) + 1)).status();
    eventually("the budget is spent", || status() == 503);
    assert!(server.client().request("prompts/list", json!({})).is_ok());
    drop(held);
    eventually("the budget is free", || status() == 400);
}

#[test]
fn slow_senders_are_dropped() {
    let project = echo("[http]\nread_timeout = '200ms'", "");
    let server = project.serve_http();
    let slow_head = connect(&server, "POST /mcp HTTP/1.1\r\n");
    let slow_body = connect(&server, &(head("content-length: 10") + "{"));
    let idle = connect(&server, "GET /mcp HTTP/1.1\r\nhost: localhost\r\n\r\n");
    assert_mentions(&response(idle), &["405"]);
    assert!(!response(slow_head).contains("200 OK"));
    assert_mentions(&response(slow_body), &["408", "read_timeout"]);
}

#[test]
fn connections_past_the_limit_are_turned_away() {
    let project = echo("[http]\nmax_connections = 2", "");
    let server = project.serve_http();
    let held = [
        start(&server, "p", json!({})),
        start(&server, "p", json!({})),
    ];
    let refused = connect(&server, "GET /mcp HTTP/1.1\r\nhost: localhost\r\n\r\n");
    assert_mentions(&response(refused), &["503", "max_connections"]);
    drop(held);
    eventually("there is room again", || has_room(&server));
}

#[test]
fn a_disconnect_cancels_a_modern_call() {
    let project = fixture("misbehave", "limits = { time = '120s' }");
    let server = project.serve_http();
    let client = server.client();
    client.get("ok", json!({})).unwrap();
    // More than the plugin runs at once, so `ok` can run only if they really stop.
    let sleepers: Vec<_> = (0..40)
        .map(|_| start(&server, "sleep", json!({})))
        .collect();
    client.request("prompts/list", json!({})).unwrap();
    drop(sleepers);
    assert_eq!(first_text(&client.get("ok", json!({})).unwrap()), "ok");
}

#[test]
fn sigterm_lets_calls_finish_and_ends_streams() {
    let project = fixture("misbehave", "");
    let mut server = project.serve_http();
    let client = server.client();
    client.get("ok", json!({})).unwrap();
    let listen = client.send("subscriptions/listen", json!({ "notifications": {} }));
    let notifications = client.initialize("2025-11-25", json!({})).notifications();
    let call = start(&server, "sleep", json!({ "ms": 500 }));
    server.process.signal(Signal::TERM);
    assert_mentions(&response(call), &["200 OK", "awake"]);
    assert_eq!(
        listen.events().last().unwrap()["result"]["resultType"],
        "complete"
    );
    assert_eq!(notifications.count(), 0);
    assert!(server.process.child.wait().unwrap().success());
}

#[cfg(target_os = "linux")]
#[test]
fn a_client_that_takes_none_of_its_response_is_dropped() {
    let flooding = table(
        "bad",
        "misbehave",
        "limits = { time = '60s', output = '16MiB' }",
    );
    let keys = "[http]\nread_timeout = '1s'\nmax_connections = 1\n";
    let project = Project::new(&(keys.to_owned() + &flooding));
    let server = project.serve_http();
    let mut stalled = start(&server, "flood", json!({ "bytes": 15 << 20 }));
    stalled.read_exact(&mut [0]).unwrap();
    eventually("its connection is free for another", || has_room(&server));
    assert!(stalled.read_exact(&mut vec![0; 15 << 20]).is_err());
}
