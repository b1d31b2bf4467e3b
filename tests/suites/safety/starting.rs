//! One plugin cannot hold up the others, at the start or in a reload.

use std::sync::atomic::{AtomicUsize, Ordering};

use sha2::{Digest, Sha256};

use super::*;

const CHANGED: &str = "notifications/prompts/list_changed";

/// A table for `misbehave` at a server that first answers with each status that `before` gives.
fn offered(before: impl Fn() -> Option<u16> + Send + 'static) -> String {
    let bytes = fs::read(plugin("misbehave")).unwrap();
    let pin = hex::encode(Sha256::digest(&bytes));
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/m.wasm", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let _ = stream.read(&mut [0; 4096]);
            let (status, body) = before().map_or((200, &bytes[..]), |status| (status, &[]));
            let head = format!("HTTP/1.1 {status} X\r\nconnection: close\r\n\r\n");
            let _ = stream.write_all(&[head.as_bytes(), body].concat());
        }
    });
    format!("[plugins.remote]\nsource = '{url}'\nsha256 = '{pin}'\n")
}

fn names(client: &mut Client) -> Vec<String> {
    let prompts = client.list("prompts");
    each(&prompts, "name").into_iter().map(Into::into).collect()
}

#[test]
fn a_slow_download_is_named_and_the_list_follows_when_it_ends() {
    let (gate, local) = (Gate::default(), echo("local", "prompts = ['here']", ""));
    let opened = gate.clone();
    let remote = offered(move || {
        opened.wait();
        None
    });
    let project = Project::new(&(local + &remote));
    let mut client = project.serve();
    client.get("here", json!({})).unwrap();
    assert_eq!(names(&mut client), ["here"]);
    assert_mentions(&client.logged("still waiting for"), &["\"remote\""]);
    gate.open();
    client.notified(CHANGED);
    client.get("ok", json!({})).unwrap();
}

#[test]
fn a_call_goes_ahead_before_the_start_is_over() {
    let hanging = Backend::start(|_| never());
    let project = Project::new(&(MEALS.to_owned() + &remote(&hanging.url("/p.wasm"))));
    let mut client = project.serve();
    let listing = client.send("prompts/list", json!({}));
    let arguments = json!({ "cuisine": "india", "meal_type": "cena" });
    let call = json!({ "name": "plan-meal", "arguments": arguments });
    let call = client.send("prompts/get", call);
    let first = client.receive(|it| it["id"] == call || it["id"] == listing);
    assert!(
        first["id"] == call && first["result"].is_object(),
        "{first}"
    );
}

#[test]
fn a_reload_is_served_while_another_plugin_downloads() {
    let hanging = Backend::start(|_| never());
    let project = Project::new(&echo("a", "prompts = ['one']", ""));
    let mut client = project.serve();
    assert_eq!(names(&mut client), ["one"]);
    let config = echo("a", "prompts = ['two']", "") + &remote(&hanging.url("/p.wasm"));
    reconfigure(&project, &config);
    client.notified(CHANGED);
    assert_eq!(names(&mut client), ["two"]);
}

#[test]
fn a_failed_download_is_tried_again() {
    let tries = AtomicUsize::new(0);
    let remote = offered(move || (tries.fetch_add(1, Ordering::Relaxed) < 2).then_some(503));
    let project = Project::new(&remote);
    let mut client = project.serve();
    client.logged("503");
    eventually("it is served", || client.get("ok", json!({})).is_ok());
}

#[test]
fn a_registry_that_fails_is_asked_again() {
    let registry = Backend::start(|_| reply(503, &[], ""));
    let source = format!("oci://127.0.0.1:{}/acme/notes:1", registry.port);
    let project = Project::new(&remote(&source));
    let _client = project.serve();
    eventually("the plugin is asked for again", || {
        let requests = registry.requests();
        requests
            .iter()
            .filter(|it| it.target.contains("/blobs/"))
            .count()
            >= 2
    });
}
