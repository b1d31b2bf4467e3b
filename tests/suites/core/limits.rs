//! Guests that misbehave.

use super::*;

fn misbehave(limits: &str) -> (Client, Project) {
    serve(&[
        table("bad", "misbehave", &format!("limits = {{ {limits} }}")),
        echo("good", "prompts = ['p']", ""),
    ])
}

fn start(client: &mut Client, name: &str, arguments: Value) -> u64 {
    client.send(
        "prompts/get",
        json!({ "name": name, "arguments": arguments }),
    )
}

#[test]
fn each_fault_costs_one_error_that_names_the_plugin_and_the_limit() {
    let (mut client, _project) = misbehave("");
    let slow = ["spin", "sleep"].map(|name| start(&mut client, name, json!({})));
    for id in slow {
        assert_fails(
            client.wait(id),
            INTERNAL_ERROR,
            &["\"bad\"", "time limit of 5s"],
        );
    }
    for (prompt, cause) in [
        ("hog", "memory limit of 128 MiB"),
        ("flood", "output limit of 8 MiB"),
        ("panic", "panic"),
        ("recurse", "stack limit"),
    ] {
        assert_fails(
            client.get(prompt, json!({})),
            INTERNAL_ERROR,
            &["\"bad\"", cause],
        );
        client.get("ok", json!({})).unwrap();
    }
    assert_eq!(client.finish(), Vec::<Value>::new());
}

#[test]
fn the_config_moves_each_limit() {
    let (mut client, _project) = misbehave("time = '1s', memory = '16MiB', output = '1KiB'");
    client.get("sleep", json!({ "ms": 10 })).unwrap();
    assert_fails(
        client.get("sleep", json!({ "ms": 1_500 })),
        INTERNAL_ERROR,
        &["time limit of 1s"],
    );
    client.get("hog", json!({ "mib": 8 })).unwrap();
    assert_fails(
        client.get("hog", json!({ "mib": 17 })),
        INTERNAL_ERROR,
        &["memory limit of 16 MiB"],
    );

    let (mut client, _project) = serve(&[table("bench", "bench", "limits = { output = '1KiB' }")]);
    client
        .get("review", json!({ "code": "x".repeat(900) }))
        .unwrap();
    assert_fails(
        client.get("review", json!({ "code": "x".repeat(1_025) })),
        INTERNAL_ERROR,
        &["output limit of 1 KiB"],
    );
}

#[test]
fn nothing_of_one_call_survives_into_the_next() {
    let (mut client, _project) = misbehave("");
    let first = client
        .get("remember", json!({ "text": "my secret" }))
        .unwrap();
    for _ in 0..50 {
        assert_eq!(
            client
                .get("remember", json!({ "text": "my secret" }))
                .unwrap(),
            first
        );
    }
    assert!(!first.to_string().contains("my secret"));
}

#[test]
fn what_a_guest_prints_goes_to_the_log_escaped_and_capped() {
    let (mut client, _project) = misbehave("");
    client
        .get("print", json!({ "text": "red \u{1b}[31m\rforged" }))
        .unwrap();
    assert!(
        !client
            .logged("plugin \"bad\" says: red \\u{1b}[31m\\rforged")
            .contains('\u{1b}')
    );
    client
        .get("print", json!({ "text": "x".repeat(1 << 20) }))
        .unwrap();
    assert!(client.logged("the rest was dropped").len() < 20_000);
    assert_eq!(client.finish(), Vec::<Value>::new());
}

#[test]
fn a_plugin_with_every_slot_taken_holds_up_only_itself_until_its_calls_are_cancelled() {
    for fault in ["spin", "sleep"] {
        let (mut client, _project) = misbehave("time = '10m'");
        client.get("ok", json!({})).unwrap();
        let stuck: Vec<_> = (0..32)
            .map(|_| start(&mut client, fault, json!({})))
            .collect();
        client.get("p", json!({})).unwrap();
        let queued = start(&mut client, "ok", json!({}));
        for _ in 0..20 {
            client.get("p", json!({})).unwrap();
        }
        let last = start(&mut client, "p", json!({}));
        assert_eq!(client.receive(|_| true)["id"], last, "the 33rd call waits");

        for id in &stuck {
            client.notify("notifications/cancelled", json!({ "requestId": id }));
        }
        client.wait(queued).unwrap();
        assert_eq!(client.finish(), Vec::<Value>::new());
    }
}

#[test]
fn time_in_the_queue_counts_towards_the_limit() {
    let (mut client, _project) = misbehave("time = '1s'");
    client.get("ok", json!({})).unwrap();
    let calls: Vec<_> = (0..96)
        .map(|_| start(&mut client, "sleep", json!({ "ms": 600 })))
        .collect();
    let errors: Vec<_> = calls
        .into_iter()
        .filter_map(|id| client.wait(id).err())
        .collect();
    assert!(
        errors.len() >= 64,
        "only one round of 32 fits, yet {} failed",
        errors.len()
    );
    errors
        .iter()
        .for_each(|error| assert_mentions(&error.message, &["time limit of 1s"]));
}

#[test]
fn calls_that_need_much_memory_take_turns_within_the_plugins_share() {
    let (mut client, _project) = misbehave("time = '60s'");
    client.get("hog", json!({ "mib": 40 })).unwrap();
    let calls: Vec<_> = (0..32)
        .map(|_| start(&mut client, "hog", json!({ "mib": 40, "ms": 100 })))
        .collect();
    for id in calls {
        client.wait(id).unwrap();
    }
}

#[test]
fn memory_is_shared_so_that_no_plugin_can_take_it_all() {
    let roomy = |name| {
        table(
            name,
            "probe",
            "limits = { time = '60s', memory = '512MiB' }",
        )
    };
    let (mut client, _project) =
        serve(&[roomy("a"), roomy("b"), echo("good", "prompts = ['p']", "")]);
    for (names, mib, limit) in [
        (["a.swell", "a.swell"], 300, "512 MiB for all its calls"),
        (["a.swell", "b.swell"], 480, "1 GiB for all plugins"),
    ] {
        client.get("a.ambient", json!({})).unwrap();
        let calls = names.map(|name| start(&mut client, name, json!({ "mib": mib })));
        let refused = answer_of(client.receive(|_| true)).unwrap_err();
        assert_mentions(&refused.message, &[limit]);
        client.get("p", json!({})).unwrap();
        answer_of(client.receive(|message| calls.iter().any(|id| message["id"] == *id))).unwrap();
    }
}

#[test]
fn wasi_is_linked_with_nothing_granted_but_the_clock_and_bounded_randomness() {
    let (mut client, _project) = serve(&[table("probe", "probe", "")]);
    assert_eq!(
        first_text(&client.get("ambient", json!({})).unwrap()),
        "clock"
    );
    for (prompt, within, past) in [("handles", 500, 513), ("random", 1 << 20, (1 << 20) + 1)] {
        client.get(prompt, json!({ "count": within })).unwrap();
        assert_fails(
            client.get(prompt, json!({ "count": past })),
            INTERNAL_ERROR,
            &["\"probe\"", "crashed"],
        );
    }
}

#[test]
fn a_full_queue_turns_calls_away() {
    let project = Project::new(&table("bad", "misbehave", "limits = { time = '5s' }"));
    let server = project.serve_http();
    server.client().get("ok", json!({})).unwrap();
    // A session holds only 256 requests, so the 32 + 1,024 + 1 calls come in several.
    let batches = [100, 100, 100, 100, 100, 100, 100, 100, 100, 100, 57].map(|size| {
        let sleep = |_| rpc_request("prompts/get", json!({ "name": "sleep" }));
        let batch: Value = (0..size).map(sleep).collect();
        (
            server.client().initialize("2025-03-26", json!({})),
            batch.to_string(),
        )
    });
    let answers = std::thread::scope(|scope| {
        let posts = batches.map(|(session, batch)| scope.spawn(move || session.post(batch).text()));
        posts.map(|post| post.join().unwrap()).concat()
    });
    assert_eq!(answers.matches("lets 1024 wait").count(), 1);
    assert_eq!(answers.matches("time limit of 5s").count(), 32 + 1_024);
}
