//! Replicas that share nothing. `tests/interop` runs them behind the nginx config from the docs.

use rustix::process::{Pid, Signal, kill_process};

use super::*;

fn config() -> String {
    let asking = echo(
        "a",
        "prompts = ['p', 'q', 'r']\nask = ['topic', 'tone']",
        "",
    );
    format!("page_size = 2\nrate_limit = false\n{TOKENS}{asking}")
}

#[test]
fn cursors_and_input_requests_carry_over_from_one_replica_to_another() {
    let replicas = [serve(&config()), serve(&config())];
    let mut turns = replicas
        .iter()
        .map(|(server, _)| caller(server, "insider"))
        .cycle();
    let mut ask = |method, params| turns.next().unwrap().request(method, params).unwrap();

    let (mut names, mut params) = (Vec::new(), json!({}));
    while !params.is_null() {
        let page = ask("prompts/list", params);
        names.extend(
            each(&page["prompts"], "name")
                .into_iter()
                .map(str::to_owned),
        );
        params = page
            .get("nextCursor")
            .map_or(Value::Null, |cursor| json!({ "cursor": cursor }));
    }
    assert_eq!(
        names,
        each(
            &replicas[0].1.run(&["list", "--json"]).json()["prompts"],
            "name"
        )
    );

    let able =
        json!({ "io.modelcontextprotocol/clientCapabilities": { "elicitation": { "form": {} } } });
    let mut result = ask("prompts/get", json!({ "name": "p", "_meta": able }));
    for answer in [json!({ "topic": "owls" }), json!({ "tone": "dry" })] {
        let key = result["inputRequests"]
            .as_object()
            .unwrap()
            .keys()
            .next()
            .unwrap();
        let responses = json!({ key: { "action": "accept", "content": answer } });
        let retry = json!({ "name": "p", "_meta": able, "requestState": result["requestState"], "inputResponses": responses });
        result = ask("prompts/get", retry);
    }
    assert_mentions(first_text(&result), &["owls", "dry"]);
}

const LEGACY: &str = "2025-11-25";

fn pair(config: &str) -> ([HttpServer; 2], Project) {
    let project = Project::new(config);
    ([project.serve_http(), project.serve_http()], project)
}

fn watched() -> String {
    let plugins = echo("a", "prompts = ['p']\nresources = ['x://a']", "")
        + &echo("b", "prompts = ['secret']", "allow = ['ops']");
    format!("{TOKENS}{plugins}")
}

/// The same client, with its requests going to `server`.
fn at(server: &HttpServer, client: &HttpClient) -> HttpClient {
    let mut client = client.clone();
    client.url = server.client().url;
    client
}

fn subscribe(session: &HttpClient) -> HttpReply {
    session.send("resources/subscribe", json!({ "uri": "x://a" }))
}

/// Stops the replica that serves `stream`, and returns all that the stream held.
fn stop(server: &HttpServer, stream: HttpReply) -> String {
    let stream = stream.has_status(200);
    kill_process(Pid::from_child(&server.process.child), Signal::TERM).unwrap();
    stream.text()
}

fn open_stream(session: &HttpClient) -> HttpReply {
    session.exchange(Method::GET, "")
}

#[test]
fn another_replica_knows_a_sessions_revision_and_client() {
    let ([first, second], _project) = pair(&config());
    let client = caller(&first, "insider");
    let open = |revision, name: &str| {
        let params = handshake(revision, name, json!({}));
        let reply = client.post(rpc_request("initialize", params).to_string());
        let id = reply.header("mcp-session-id").unwrap();
        assert!(id.len() < 1_000 && id.bytes().all(|it| it.is_ascii_graphic()));
        client.with("mcp-session-id", id)
    };
    let batch = || json!([rpc_request("ping", json!({}))]).to_string();
    for (revision, status) in [("2025-03-26", 200), ("2025-06-18", 400)] {
        let session = open(revision, &"🦉. \n".repeat(500));
        at(&second, &session).post(batch()).has_status(status);
    }
    let listed = |session: &HttpClient| session.request("prompts/list", json!({})).unwrap();
    let (plain, quirky) = (open(LEGACY, ""), open(LEGACY, "gemini-cli-mcp-client"));
    assert_ne!(listed(&plain), listed(&quirky));
    for session in [plain, quirky] {
        assert_eq!(listed(&at(&second, &session)), listed(&session));
    }
}

#[test]
fn a_damaged_session_id_is_unknown() {
    let (server, _project) = serve("");
    let params = handshake(LEGACY, "tests", json!({}));
    let reply = (server.client()).post(rpc_request("initialize", params).to_string());
    let id = reply.header("mcp-session-id").unwrap();
    let other_revision = id.replace(LEGACY, "2025-06-18");
    for id in [&id[1..], &other_revision, &id.repeat(40), "....", ""] {
        list(&server.client().with("mcp-session-id", id)).has_status(404);
    }
}

#[test]
fn a_borrowed_id_gives_nothing_of_its_session_on_another_replica() {
    let ([first, second], _project) = pair(&watched());
    let owner = at(
        &second,
        &caller(&first, "insider").initialize(LEGACY, json!({})),
    );
    let borrower = bearer(&owner, "outsider-0123456789abcdef");
    for _ in 0..2 {
        assert_eq!(borrower.get("secret", json!({})).unwrap_err().code, -32602);
        owner.get("secret", json!({})).unwrap();
    }
    list(&owner.with("authorization", "")).has_status(401);
    borrower.exchange(Method::DELETE, "").has_status(200);
    list(&borrower).has_status(404);
    list(&owner).has_status(200);
}

#[test]
fn a_session_follows_its_callers_groups() {
    let (server, project) = serve(&watched());
    let session = caller(&server, "insider").initialize(LEGACY, json!({}));
    session.get("secret", json!({})).unwrap();
    let draft = project.write("draft", watched().replace("groups = ['ops']", ""));
    std::fs::rename(draft, project.path(Project::CONFIG)).unwrap();
    eventually("the group is gone", || {
        session.get("secret", json!({})).is_err()
    });
    session.get("p", json!({})).unwrap();
    let notice = session.notifications().next().unwrap();
    assert_eq!(notice["method"], "notifications/prompts/list_changed");
}

#[test]
fn a_replica_that_lacks_the_subscriptions_answers_404() {
    let ([first, second], _project) = pair(&watched());
    let session = caller(&first, "insider").initialize(LEGACY, json!({}));
    let elsewhere = at(&second, &session);
    let refusal = subscribe(&elsewhere).has_status(404).text();
    assert_mentions(&refusal, &["another replica", "initialize"]);
    subscribe(&session).has_status(200);
    open_stream(&elsewhere).has_status(404);
    (elsewhere.send("resources/unsubscribe", json!({ "uri": "x://a" }))).has_status(404);

    assert!(!stop(&first, open_stream(&session)).contains("id:"));
    open_stream(&elsewhere).has_status(404);
    list(&elsewhere).has_status(200);
}

#[test]
fn a_stream_with_no_subscriptions_moves_when_its_replica_stops() {
    for revision in ["2025-03-26", LEGACY] {
        let ([first, second], project) = pair(&watched());
        let session = caller(&first, "insider").initialize(revision, json!({}));
        let last = stop(&first, open_stream(&session));
        // Older clients fail on an event with no message.
        assert_eq!(last.contains("data:\n"), revision == LEGACY, "{last}");
        let id = last.lines().find_map(|it| it.strip_prefix("id: ")).unwrap();

        let moved = at(&second, &session);
        let mut notices = moved.with("last-event-id", id).notifications();
        let missed = Value::from_iter(notices.by_ref().take(3));
        let lists = ["prompts", "resources", "tools"];
        let lists = lists.map(|it| format!("notifications/{it}/list_changed"));
        assert_eq!(each(&missed, "method"), lists);

        subscribe(&moved).has_status(200);
        let draft = project.write("draft", watched().replace("label = 'a'", "label = 'new'"));
        std::fs::rename(draft, project.path(Project::CONFIG)).unwrap();
        assert!(notices.any(|it| it["params"]["uri"] == "x://a"));
    }
}

#[test]
fn an_answer_counts_only_on_the_replica_that_asked() {
    let asking = echo("a", "prompts = ['p']\nask = ['topic']", "");
    let ([first, second], _project) = pair(&format!("{TOKENS}{asking}"));
    let here = caller(&first, "insider").initialize(LEGACY, json!({ "elicitation": {} }));
    let there = at(&second, &here);
    let calls = [(&here, &there, "owls"), (&there, &here, "bats")].map(|(asker, other, topic)| {
        let mut events = asker.send("prompts/get", json!({ "name": "p" })).events();
        let id = events.next().unwrap()["id"].take();
        (asker, other, topic, id, events)
    });
    for (asker, other, topic, id, mut events) in calls {
        let answer = |topic| {
            let result = json!({ "action": "accept", "content": { "topic": topic } });
            json!({ "jsonrpc": "2.0", "id": id, "result": result }).to_string()
        };
        let refusal = other.post(answer("misplaced")).has_status(404).text();
        assert_mentions(&refusal, &["another replica", "get the prompt again"]);
        let borrower = bearer(asker, "outsider-0123456789abcdef");
        borrower.post(answer("borrowed")).has_status(404);
        asker.post(answer(topic)).has_status(202);
        assert_mentions(first_text(&events.next().unwrap()["result"]), &[topic]);
        asker.post(answer("late")).has_status(202);
    }
}

#[test]
fn sessions_from_another_replica_count_against_the_limit() {
    let first = serve("");
    let (second, _project) = serve("http.max_sessions = 1");
    let [one, two] = [(); 2].map(|()| at(&second, &first.0.client().initialize(LEGACY, json!({}))));
    list(&one).has_status(200);
    assert_mentions(&list(&two).has_status(503).text(), &["max_sessions"]);
    one.exchange(Method::DELETE, "").has_status(200);
    list(&two).has_status(200);
}

#[test]
fn an_open_form_outlasts_a_cancellation_elsewhere_and_fails_clearly_at_a_stop() {
    let ([first, second], _project) = pair(&config());
    let session = caller(&first, "insider").initialize(LEGACY, json!({ "elicitation": {} }));
    let request = rpc_request("prompts/get", json!({ "name": "p" }));
    let mut events = session.post(request.to_string()).events();
    assert_eq!(events.next().unwrap()["method"], "elicitation/create");
    let params = json!({ "requestId": request["id"] });
    let cancel = json!({ "jsonrpc": "2.0", "method": "notifications/cancelled", "params": params });
    (at(&second, &session).post(cancel.to_string())).has_status(202);

    stop(&first, open_stream(&session));
    assert_eq!(events.next().unwrap()["method"], "notifications/cancelled");
    let error = events.next().unwrap()["error"]["message"].to_string();
    assert_mentions(&error, &["Get it again", "topic"]);
}

#[test]
fn the_config_in_the_kubernetes_manifest_loads() {
    let manifest = std::fs::read_to_string(root().join("docs/deploy/kubernetes.yaml")).unwrap();
    let (_, rest) = manifest.split_once("prompthost.toml: |").unwrap();
    let project = Project::new(rest.split_once("\n---").unwrap().0);
    let mut list = project.command(&["list"]);
    let listed = Outcome::of(list.env("METRICS_TOKEN", "0123456789abcdef".repeat(4))).exits(0);
    assert_mentions(&listed.stdout, &["analyze-code"]);
}
