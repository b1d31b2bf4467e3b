//! Clients that stop reading, on stdio, on HTTP and on streams of events.

use std::{
    io::{BufRead, BufReader, Write},
    process::Stdio,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
    thread,
    time::Duration,
};

use prompthost_tests::*;

use crate::{echo, flow::misbehave, get};

#[test]
fn a_client_that_stops_reading_is_no_longer_read_from() {
    const REQUESTS: usize = 5_000;
    let project = echo("", "prompts = ['say']");
    let mut command = project.command(&["serve"]);
    let command = command.stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut child = command.spawn().unwrap();
    let mut input = child.stdin.take().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
    let sent = Arc::new(AtomicUsize::new(0));
    let counter = sent.clone();
    let writer = thread::spawn(move || {
        let request = rpc_request("prompts/list", modern(json!({})));
        for _ in 0..REQUESTS {
            input.write_all(format!("{request}\n").as_bytes()).unwrap();
            counter.fetch_add(1, Ordering::Relaxed);
        }
    });
    lines.next().unwrap().unwrap();
    let mut before = 0;
    eventually("writing stalls", || {
        thread::sleep(Duration::from_millis(300));
        let now = sent.load(Ordering::Relaxed);
        std::mem::replace(&mut before, now) == now
    });
    assert!(before < REQUESTS / 2, "the server read {before} requests");
    let listed = lines.filter(|line| line.as_ref().unwrap().contains("\"say\""));
    assert_eq!(listed.count(), REQUESTS - 1);
    writer.join().unwrap();
    assert!(child.wait().unwrap().success());
}

#[cfg(target_os = "linux")]
#[test]
fn unread_answers_do_not_fill_memory() {
    let project = misbehave();
    let mut command = project.command(&["serve"]);
    let command = command.stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut child = command.spawn().unwrap();
    let mut input = child.stdin.take().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
    let flood = |bytes| {
        rpc_request(
            "prompts/get",
            modern(get("flood", json!({ "bytes": bytes }))),
        )
    };
    writeln!(input, "{}", flood(1)).unwrap();
    lines.next().unwrap().unwrap();
    let at_rest = resident_mib(&child);
    // 800 MiB in all.
    input
        .write_all(format!("{}\n", flood(4 << 20)).repeat(200).as_bytes())
        .unwrap();
    assert!(lines.next().unwrap().unwrap().len() > 4 << 20);
    let mut before = 0;
    eventually("memory stops growing", || {
        thread::sleep(Duration::from_millis(500));
        let now = resident_mib(&child);
        std::mem::replace(&mut before, now) >= now
    });
    child.kill().unwrap();
    child.wait().unwrap();
    assert!(before < at_rest + 450, "from {at_rest} to {before} MiB");
}

#[test]
fn past_256_mib_of_unread_http_answers_calls_wait_until_a_stalled_client_is_dropped() {
    let flooding = table(
        "bad",
        "misbehave",
        "limits = { time = '60s', output = '16MiB' }",
    );
    let project = Project::new(&format!("http.read_timeout = '10m'\n{flooding}"));
    let server = project.serve_http();
    let clients = [
        server.client(),
        server.client().initialize("2025-11-25", json!({})),
    ];
    // More than the sockets' buffers take, and a little under a seventeenth of the limit.
    let flood = get("flood", json!({ "bytes": 15 << 20 }));
    let flood = |n: usize| clients[n % 2].send("prompts/get", flood.clone());
    let mut unread: Vec<_> = (0..17).map(flood).collect();
    for client in &clients {
        client.get("ok", json!({})).unwrap();
    }
    assert!(!server.process.log().contains("dropped a client"));
    assert!(unread.remove(0).is_whole());
    unread.push(flood(0));

    for (n, client) in clients.iter().enumerate() {
        unread.push(flood(n));
        client.get("ok", json!({})).unwrap();
    }
    assert!(!unread.into_iter().rev().all(HttpReply::is_whole));
    server.process.logged("dropped a client");
}

/// A server that often reads the resource at the URI returned, which differs each time until its
/// `changes` are used up.
fn with_changes(changes: usize) -> (Backend, Project, String) {
    let reads = AtomicUsize::new(0);
    let backend = Backend::start(move |_| {
        let version = reads.fetch_add(1, Ordering::Relaxed).min(changes);
        reply(200, &[], &version.to_string())
    });
    let url = backend.url("/");
    let keys = "subscription_interval = '10ms'\n\
                http = { read_timeout = '10m', grants_without_login = true }\n";
    let project = Project::new(&(keys.to_owned() + &with_http("probe", &url, "")));
    (backend, project, format!("fetch://{url}"))
}

#[test]
fn notices_do_not_pile_up_behind_a_stream_that_is_not_read() {
    const CHANGES: usize = 4_000;
    let (backend, project, uri) = with_changes(CHANGES);
    let server = project.serve_http();
    // Each notice repeats its URI, so some hundreds of them fill the sockets' buffers.
    let uris = Vec::from_iter((0..100).map(|n| format!("{uri}{n:0>8000}")));
    let filter = json!({ "notifications": { "resourceSubscriptions": uris } });
    let listen = rpc_request("subscriptions/listen", modern(filter));
    let client = server.client().with("mcp-protocol-version", MODERN);
    let client = client.with("mcp-method", "subscriptions/listen");
    let stream = client.post(listen.to_string()).events();
    eventually("every change is seen", || {
        backend.requests().len() > CHANGES + 1
    });
    server.process.signal(Signal::TERM);
    let notices = stream.filter(|it| it["method"] == "notifications/resources/updated");
    let count = notices.count();
    assert!(
        (1..CHANGES / 2).contains(&count),
        "{count} notices were kept"
    );
}

#[test]
fn notices_do_not_pile_up_in_a_session_with_no_stream() {
    const CHANGES: usize = 20;
    let (backend, project, uri) = with_changes(CHANGES);
    let server = project.serve_http();
    let session = server.client().initialize("2025-11-25", json!({}));
    session
        .request("resources/subscribe", json!({ "uri": uri }))
        .unwrap();
    eventually("every change is seen", || {
        backend.requests().len() > CHANGES + 1
    });
    let mut notices = session.notifications();
    assert_eq!(notices.next().unwrap()["params"]["uri"], uri);
    // A change of another kind marks the end of those that waited.
    let config = std::fs::read_to_string(project.path(Project::CONFIG)).unwrap();
    let draft = project.write("draft", format!("tools = false\n{config}"));
    std::fs::rename(draft, project.path(Project::CONFIG)).unwrap();
    let others = notices.take_while(|it| it["method"] != "notifications/tools/list_changed");
    assert!(others.count() <= 1);
}
