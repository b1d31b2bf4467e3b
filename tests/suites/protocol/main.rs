//! MCP as clients see it: both transports, every revision, and each client's quirks.

mod asking;
mod changes;
mod clients;
mod connect;
mod connect_apply;
mod connect_copy;
mod descriptors;
mod flow;
mod framing;
mod held_text;
mod http;
mod http_limits;
mod parameters;
mod revisions;
mod search;
mod sessions;
mod terminal;
mod tools;
mod unread;

use prompthost_tests::*;

/// A project that serves one fixture, with `extra` lines in its table.
fn fixture(name: &str, extra: &str) -> Project {
    Project::new(&table(name, name, extra))
}

/// A project with `keys` for the server, and the `echo` fixture with these settings.
fn echo(keys: &str, settings: &str) -> Project {
    Project::new(&echo_config(keys, settings))
}

fn echo_config(keys: &str, settings: &str) -> String {
    let settings = format!("settings = {{ {settings} }}");
    format!("{keys}\n{}", table("echo", "echo", &settings))
}

/// A stdio client that has sent nothing yet.
fn fresh(project: &Project) -> Client {
    Client::spawn(project.command(&["serve"]))
}

fn session(project: &Project, revision: &str, name: &str, capabilities: Value) -> Client {
    let mut client = fresh(project);
    client.initialize(revision, name, capabilities);
    client
}

/// The arguments that `echo` says it got.
#[track_caller]
fn echoed(result: &Value) -> Value {
    serde_json::from_str::<Value>(first_text(result)).unwrap()["arguments"].take()
}

fn get(name: &str, arguments: Value) -> Value {
    json!({ "name": name, "arguments": arguments })
}
