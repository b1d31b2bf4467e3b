//! Many requests at once on stdio: the end of input, cancellation and back-pressure.

use std::collections::BTreeSet;

use prompthost_tests::*;

use crate::{echo, echoed, fixture, fresh, get};

pub fn misbehave() -> Project {
    fixture("misbehave", "limits = { time = '120s' }")
}

#[test]
fn thousands_of_pipelined_requests_get_one_answer_each() {
    let project = echo("", "prompts = ['say']");
    let mut client = fresh(&project);
    client.send("initialize", handshake("2025-11-25", "tests", json!({})));
    for id in 2..3_002 {
        client.send("prompts/get", get("say", json!({ "text": id })));
    }
    let answers = client.finish();
    assert_eq!(answers[0]["result"]["serverInfo"]["name"], "prompthost");
    let mut seen = BTreeSet::new();
    for answer in &answers[1..] {
        let id = answer["id"].to_string();
        assert_eq!(echoed(&answer["result"])["text"], id);
        assert!(seen.insert(id));
    }
    assert_eq!(seen.len(), 3_000);
}

/// rmcp by itself waits only five seconds.
#[test]
fn a_slow_call_is_answered_after_the_end_of_input() {
    let project = misbehave();
    let mut client = project.serve();
    client.send("prompts/get", get("sleep", json!({ "ms": 5_500 })));
    assert_eq!(first_text(&client.finish()[0]["result"]), "awake");
}

#[test]
fn cancelling_frees_the_plugin_and_sends_no_answer() {
    let project = misbehave();
    let mut client = project.serve();
    client.get("ok", json!({})).unwrap();
    // More than the plugin runs at once, so `ok` can run only if they really stop.
    let sleepers = (0..40).map(|_| client.send("prompts/get", get("sleep", json!({}))));
    let sleepers: Vec<_> = sleepers.collect();
    client.request("ping", json!({})).unwrap();
    for id in sleepers {
        client.notify("notifications/cancelled", json!({ "requestId": id }));
    }
    assert_eq!(first_text(&client.get("ok", json!({})).unwrap()), "ok");
    assert_eq!(client.finish(), [] as [Value; 0]);
}

#[test]
fn sigterm_lets_calls_finish() {
    let project = misbehave();
    let mut client = project.serve();
    let id = client.send("prompts/get", get("sleep", json!({ "ms": 300 })));
    client.request("ping", json!({})).unwrap();
    client.signal(Signal::TERM);
    assert_eq!(first_text(&client.wait(id).unwrap()), "awake");
    assert!(client.child.wait().unwrap().success());
}

#[test]
fn a_second_signal_does_not_wait_for_calls() {
    let project = misbehave();
    let mut client = project.serve();
    client.send("prompts/get", get("sleep", json!({})));
    client.request("ping", json!({})).unwrap();
    client.signal(Signal::TERM);
    client.logged("stopping once the calls in flight have finished");
    client.signal(Signal::INT);
    client.logged("stopped before every call had its answer");
    assert_eq!(client.child.wait().unwrap().code(), Some(1));
}

#[test]
fn reading_pauses_at_256_requests_or_16_mib_in_flight() {
    let project = misbehave();
    for (count, bytes, pauses) in [
        (255, 0, false),
        (256, 0, true),
        (2, (8 << 20) - 1_024, false),
        (2, 8 << 20, true),
    ] {
        let mut client = project.serve();
        client.get("ok", json!({})).unwrap();
        let sleep = |id: usize, ms: u32| {
            let params = get("sleep", json!({ "ms": ms }));
            let request =
                json!({ "jsonrpc": "2.0", "id": id, "method": "prompts/get", "params": params });
            let mut line = request.to_string();
            line.insert_str(1, &" ".repeat(usize::saturating_sub(bytes, line.len())));
            line + "\n"
        };
        // Where reading pauses, only the end of the one short call can make room for the ping.
        let first = if pauses { 1_000 } else { 100_000 };
        let calls = (0..count).map(|n| sleep(100 + n, if n == 0 { first } else { 100_000 }));
        client.write(calls.collect::<String>());
        let ping = client.send("ping", json!({}));
        let expected = if pauses { 100 } else { ping };
        assert_eq!(
            client.receive(|_| true)["id"],
            expected,
            "{count} of {bytes}"
        );
    }
}

#[test]
fn listens_do_not_hold_up_other_requests_and_end_with_the_input() {
    let project = echo("", "prompts = ['say']");
    let mut client = fresh(&project);
    let listen = modern(json!({ "notifications": { "promptsListChanged": true } }));
    for _ in 0..256 {
        client.send("subscriptions/listen", listen.clone());
        client.notified("notifications/subscriptions/acknowledged");
    }
    let error = client.request("subscriptions/listen", listen).unwrap_err();
    assert_mentions(&error.message, &["256 open"]);
    assert!(client.request("prompts/list", modern(json!({}))).is_ok());
    let endings = client.finish();
    assert_eq!(endings.len(), 256);
    for ending in endings {
        let meta = &ending["result"]["_meta"];
        assert_eq!(meta["io.modelcontextprotocol/subscriptionId"], ending["id"]);
    }
}

#[test]
fn a_large_listen_takes_a_place_for_each_mebibyte() {
    let project = echo("", "prompts = ['say']");
    let mut client = fresh(&project);
    let listen = |bytes| modern(json!({ "notifications": {}, "filler": "x".repeat(bytes) }));
    for _ in 0..254 {
        client.send("subscriptions/listen", listen(0));
        client.notified("notifications/subscriptions/acknowledged");
    }
    let refused = client.request("subscriptions/listen", listen(2 << 20));
    assert_mentions(&refused.unwrap_err().message, &["256 open", "MiB"]);
    client.send("subscriptions/listen", listen(1 << 20));
    client.notified("notifications/subscriptions/acknowledged");
    assert!(client.request("subscriptions/listen", listen(0)).is_err());
}

#[test]
fn the_handshake_does_not_wait_for_plugins_and_the_first_list_is_whole() {
    let project = echo("", "prompts = ['say']");
    let mut command = project.command(&["serve"]);
    command.env("PROMPTHOST_CACHE", project.path("cold"));
    let mut client = Client::spawn(command).initialized();
    let list = client.send("prompts/list", json!({}));
    let ping = client.send("ping", json!({}));
    assert_eq!(client.receive(|_| true)["id"], ping);
    assert_eq!(
        each(&client.wait(list).unwrap()["prompts"], "name"),
        ["say"]
    );
}
