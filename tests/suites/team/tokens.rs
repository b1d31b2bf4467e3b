//! Named bearer tokens, sessions, rate limits, and addresses that others can reach.

use super::*;

#[test]
fn every_request_needs_a_known_token() {
    let (server, _project) = serve(TOKENS);
    list(&caller(&server, "insider")).has_status(200);
    list(
        &server
            .client()
            .with("authorization", "bearer  outsider-0123456789abcdef"),
    )
    .has_status(200);
    for client in [
        server.client(),
        caller(&server, "nobody"),
        bearer(&server.client(), "insider-0123456789abcde"),
        server
            .client()
            .with("authorization", "Basic insider-0123456789abcdef"),
    ] {
        assert_mentions(
            list(&client)
                .has_status(401)
                .header("www-authenticate")
                .unwrap(),
            &["Bearer"],
        );
    }
    visit(
        &server.client(),
        "/mcp?access_token=insider-0123456789abcdef",
    )
    .has_status(401);
    visit(&server.client(), "/.well-known/oauth-protected-resource").has_status(404);
    // A browser sends no credentials with its preflight.
    server
        .client()
        .exchange(Method::OPTIONS, "")
        .has_status(204);
    assert!(!server.process.log().contains("0123456789abcdef"));
}

#[test]
fn a_session_belongs_to_whoever_opened_it() {
    let (server, _project) = serve(TOKENS);
    let session = caller(&server, "insider").initialize("2025-11-25", json!({}));
    let borrowed = bearer(&session, "outsider-0123456789abcdef");
    list(&borrowed).has_status(404);
    borrowed.exchange(Method::GET, "").has_status(404);
    borrowed.exchange(Method::DELETE, "").has_status(404);
    list(&session.with("authorization", "")).has_status(401);
    list(&session).has_status(200);
}

#[test]
fn a_revoked_token_stops_working_and_its_streams_end() {
    let (server, project) = serve(TOKENS);
    let session = caller(&server, "insider").initialize("2025-11-25", json!({}));
    let notifications = session.notifications();
    project.write(
        Project::CONFIG,
        TOKENS.replace("insider-0123", "changed-0123"),
    );
    assert_eq!(notifications.count(), 0);
    list(&session).has_status(401);
    list(&caller(&server, "changed")).has_status(200);
}

#[test]
fn each_caller_has_a_rate_limit_of_its_own() {
    let (server, _project) = serve(&format!(
        "rate_limit = {{ per_second = 1, burst = 5 }}\n{TOKENS}"
    ));
    let busy = caller(&server, "insider");
    let mut replies = (0..100).map(|_| list(&busy)).enumerate();
    let (served, refused) = replies.find(|(_, reply)| reply.status() != 200).unwrap();
    assert!(served >= 5);
    assert_eq!(refused.has_status(429).header("retry-after"), Some("1"));

    let session = caller(&server, "outsider").initialize("2025-03-26", json!({}));
    let batch: Value = (0..20).map(|_| rpc_request("ping", json!({}))).collect();
    session.post(batch.to_string()).has_status(429);
    eventually("the limit has eased", || list(&busy).status() == 200);
}

#[test]
fn the_rate_limit_is_on_by_default_with_auth() {
    let pings = || {
        (0..100)
            .map(|_| rpc_request("ping", json!({})))
            .collect::<Value>()
            .to_string()
    };
    for (config, limited) in [
        (TOKENS.to_owned(), true),
        (format!("rate_limit = false\n{TOKENS}"), false),
        (String::new(), false),
    ] {
        let (server, _project) = serve(&config);
        let session = caller(&server, "insider").initialize("2025-03-26", json!({}));
        assert_eq!(
            (0..30).any(|_| session.post(pings()).status() == 429),
            limited,
            "{config}"
        );
    }
}

#[test]
fn an_address_that_others_can_reach_needs_auth_for_as_long_as_it_is_served() {
    let everywhere = ["serve", "--http", "0.0.0.0:0"];
    assert_mentions(
        &Project::empty().run(&everywhere).exits(2).stderr,
        &["[auth", "proxy = true"],
    );
    for (config, refusal) in [(TOKENS, 401), ("[auth]\nproxy = true\n", 503)] {
        let project = Project::new(config);
        let mut server = HttpServer::spawn(project.command(&everywhere));
        server.address = server.address.replace("0.0.0.0", "127.0.0.1");
        let client = caller(&server, "insider");
        list(&client).has_status(200);
        project.write(Project::CONFIG, "tools = false\n");
        eventually("the server closes its door", || {
            list(&client).status() == refusal
        });
        visit(&client, "/metrics").has_status(refusal);
    }
}
