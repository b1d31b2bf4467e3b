//! The server as an OAuth resource server.

use super::{issuer::*, *};

pub fn start(extra: &str) -> (Issuer, HttpServer, Project) {
    let issuer = Issuer::start();
    let (server, project) = serve(&(issuer.table(extra) + &plugins()));
    (issuer, server, project)
}

#[test]
fn a_client_is_led_from_the_challenge_to_the_issuer() {
    let (issuer, server, _project) = start("scopes = ['prompts:read']");
    let challenged = list(&server.client()).has_status(401);
    let metadata_url = "https://mcp.example.com/.well-known/oauth-protected-resource/mcp";
    let challenge = challenged.header("www-authenticate").unwrap();
    assert_mentions(
        challenge,
        &[
            "Bearer ",
            &format!("resource_metadata=\"{metadata_url}\""),
            "scope=\"prompts:read\"",
        ],
    );
    assert!(!challenge.contains("error"), "{challenge}");

    let public = server.client().with("host", "mcp.example.com");
    for path in [
        "/.well-known/oauth-protected-resource/mcp",
        "/.well-known/oauth-protected-resource",
    ] {
        let metadata = visit(&public, path).has_status(200).json();
        assert_eq!(metadata["resource"], AUDIENCE);
        assert_eq!(metadata["authorization_servers"], json!([issuer.url()]));
        assert_eq!(metadata["scopes_supported"], json!(["prompts:read"]));
    }

    let narrow = list(&bearer(
        &public,
        &issuer.token(json!({ "scope": "openid prompts" })),
    ))
    .has_status(403);
    assert_mentions(
        narrow.header("www-authenticate").unwrap(),
        &["error=\"insufficient_scope\"", "prompts:read"],
    );
    for claims in [
        json!({ "scope": "openid prompts:read" }),
        json!({ "scp": ["prompts:read"] }),
    ] {
        list(&bearer(&public, &issuer.token(claims))).has_status(200);
    }
}

#[test]
fn any_web_page_may_read_the_metadata_and_nothing_else() {
    let (_issuer, server, _project) = start("");
    let mut page = server.client().with("origin", "https://app.example.com");
    let refused = list(&page).has_status(403);
    assert_eq!(refused.header("access-control-allow-origin"), None);
    page.url = page
        .url
        .replace("/mcp", "/.well-known/oauth-protected-resource/mcp");
    for (method, status) in [(Method::OPTIONS, 204), (Method::GET, 200)] {
        let reply = page.exchange(method, "").has_status(status);
        assert_eq!(reply.header("access-control-allow-origin"), Some("*"));
        assert_eq!(reply.header("access-control-allow-headers"), Some("*"));
    }
}

#[test]
fn only_a_current_token_that_the_issuer_signed_for_this_server_is_taken() {
    let (issuer, server, _project) = start("algorithms = ['RS256']");
    let header = |algorithm| json!({ "alg": algorithm, "kid": "first" });
    let valid = issuer.token(json!({}));
    let other_claims = issuer.token(json!({ "sub": "user-2" }));
    let spliced = format!(
        "{}.{}",
        other_claims.rsplit_once('.').unwrap().0,
        valid.rsplit_once('.').unwrap().1
    );
    list(&bearer(&server.client(), &valid)).has_status(200);
    list(&bearer(
        &server.client(),
        &issuer.token(json!({ "aud": ["other", AUDIENCE] })),
    ))
    .has_status(200);
    for (token, cause) in [
        (issuer.token(json!({ "exp": now() - 10 })), "expired"),
        (issuer.token(json!({ "nbf": now() + 300 })), "not valid yet"),
        (
            issuer.token(json!({ "aud": "https://other.example.com/mcp" })),
            "audience",
        ),
        (
            issuer.token(json!({ "iss": "https://other.example.com" })),
            "another issuer",
        ),
        (issuer.token(json!({ "exp": null })), "lacks"),
        (issuer.token(json!({ "aud": null })), "lacks"),
        (issuer.token(json!({ "iss": null })), "lacks"),
        (issuer.token(json!({ "sub": null })), "lacks"),
        (
            issuer.signed("first", header("none"), json!({})),
            "signed JWT",
        ),
        (
            issuer.signed("first", header("HS256"), json!({})),
            "algorithm",
        ),
        (
            issuer.signed("first", header("RS512"), json!({})),
            "algorithm",
        ),
        (
            issuer.signed("stranger", header("RS256"), json!({})),
            "none of the issuer's keys",
        ),
        (spliced, "none of the issuer's keys"),
        ("garbage".into(), "signed JWT"),
    ] {
        let refused = list(&bearer(&server.client(), &token)).has_status(401);
        assert_mentions(
            refused.header("www-authenticate").unwrap(),
            &["error=\"invalid_token\"", cause],
        );
    }
    assert_eq!(
        issuer
            .backend
            .requests()
            .iter()
            .filter(|request| request.target == "/keys")
            .count(),
        1
    );
}

#[test]
fn a_token_that_expires_stops_working_and_ends_its_streams() {
    let (issuer, server, _project) = start("");
    list(&bearer(&server.client(), &issuer.token(json!({})))).has_status(200);
    let client = bearer(&server.client(), &issuer.token(json!({ "exp": now() })));
    let listen = json!({ "notifications": { "promptsListChanged": true } });
    let events = client
        .send("subscriptions/listen", listen)
        .has_status(200)
        .events();
    assert_eq!(events.count(), 1, "only the acknowledgement");
    list(&client).has_status(401);
}

#[test]
fn groups_come_from_the_claim_that_the_config_names() {
    let (issuer, server, _project) = start("groups_claim = 'realm.roles'");
    for (claims, names) in [
        (
            json!({ "realm": { "roles": ["dev", "ops"] } }),
            &["open", "restricted"][..],
        ),
        (json!({ "realm.roles": "ops" }), &["open", "restricted"]),
        (
            json!({ "groups": ["ops"], "realm": { "roles": ["dev"] } }),
            &["open"],
        ),
    ] {
        let result = list(&bearer(&server.client(), &issuer.token(claims))).json();
        assert_eq!(each(&result["result"]["prompts"], "name"), names);
    }
}

#[test]
fn a_rotated_key_works_at_once_and_the_old_one_stops() {
    let (issuer, server, _project) = start("");
    let old = bearer(&server.client(), &issuer.token(json!({})));
    let session = old.initialize("2025-11-25", json!({}));
    issuer.publish(&["second"]);
    let renewed = issuer.signed(
        "second",
        json!({ "alg": "RS256", "kid": "second" }),
        json!({}),
    );
    list(&bearer(&session, &renewed)).has_status(200);
    list(&old).has_status(401);
}

#[test]
fn unknown_keys_share_their_fetches() {
    let (issuer, server, _project) = start("");
    let tokens: Vec<_> = (0..20)
        .map(|n| {
            issuer.signed(
                "first",
                json!({ "alg": "RS256", "kid": n.to_string() }),
                json!({}),
            )
        })
        .collect();
    let clients: Vec<_> = tokens
        .iter()
        .map(|token| bearer(&server.client(), token))
        .collect();
    std::thread::scope(|scope| {
        for client in &clients {
            scope.spawn(|| list(client).has_status(401));
        }
    });
    assert!(
        issuer
            .backend
            .requests()
            .iter()
            .filter(|request| request.target == "/keys")
            .count()
            < 10
    );
}

#[test]
fn an_issuer_that_is_down_lets_nobody_new_in_and_locks_nobody_out() {
    let (issuer, server, _project) = start("");
    issuer.fail();
    let client = bearer(&server.client(), &issuer.token(json!({})));
    list(&client).has_status(503);
    server.process.logged("cannot get the keys");
    issuer.publish(&["first"]);
    list(&client).has_status(200);

    issuer.fail();
    let unknown = issuer.signed(
        "second",
        json!({ "alg": "RS256", "kid": "second" }),
        json!({}),
    );
    list(&bearer(&client, &unknown)).has_status(401);
    list(&bearer(&client, &issuer.token(json!({ "sub": "user-2" })))).has_status(200);
}

#[test]
fn the_issuers_clock_may_differ_by_five_seconds() {
    let (issuer, server, _project) = start("");
    let status = |claims| list(&bearer(&server.client(), &issuer.token(claims))).status();
    // Time that passes only moves each further from its bound.
    assert_eq!(status(json!({ "nbf": now() + 5 })), 200);
    assert_eq!(status(json!({ "exp": now() - 6 })), 401);
}

#[test]
fn a_key_set_that_is_too_large_or_too_slow_is_given_up() {
    let issuer = Issuer::start();
    let token = issuer.token(json!({}));
    let keys = HttpClient::new(&issuer.backend.url("/keys"));
    let keys = keys.exchange(Method::GET, "").text();
    let padded = Backend::start(move |request| match request.target[1..].parse::<usize>() {
        Ok(size) => reply(200, &[], &(keys.clone() + &" ".repeat(size - keys.len()))),
        Err(_) => never(),
    });
    for (path, failure) in [
        ("/1048576", None),
        ("/1048577", Some("larger than 1048576 bytes")),
        ("/silent", Some("timed out")),
    ] {
        let (server, _project) =
            serve(&issuer.table(&format!("jwks_url = '{}'", padded.url(path))));
        let reply = list(&bearer(&server.client(), &token));
        reply.has_status(if failure.is_some() { 503 } else { 200 });
        failure.map(|cause| server.process.logged(cause));
    }
}

#[test]
fn a_login_does_not_fail_because_others_hung_up() {
    use std::{io::Write, net::TcpStream};

    let (issuer, gate) = (Issuer::start(), Gate::default());
    let published = HttpClient::new(&issuer.backend.url("/keys"));
    let (keys, opened) = (published.exchange(Method::GET, "").text(), gate.clone());
    let slow = Backend::start(move |_| {
        opened.wait();
        reply(200, &[], &keys)
    });
    let (server, _project) = serve(&issuer.table(&format!("jwks_url = '{}'", slow.url("/"))));
    let token = issuer.token(json!({}));
    let head =
        format!("GET /mcp HTTP/1.1\r\nhost: localhost\r\nauthorization: Bearer {token}\r\n\r\n");
    let hasty = [(); 2].map(|()| {
        let mut stream = TcpStream::connect(&server.address).unwrap();
        stream.write_all(head.as_bytes()).unwrap();
        stream
    });
    eventually("the keys are asked for", || !slow.requests().is_empty());
    std::thread::scope(|scope| {
        let client = bearer(&server.client(), &token);
        let patient = scope.spawn(move || list(&client).status());
        drop(hasty);
        // Time for the server to see them go.
        std::thread::sleep(std::time::Duration::from_millis(300));
        gate.open();
        assert_eq!(patient.join().unwrap(), 200);
    });
}
