//! A proxy that logs users in, alone and beside tokens.

use super::*;

const PROXY: &str = "[auth.proxy]\naddresses = ['127.0.0.0/30']\n";

fn start(auth: &str) -> (HttpServer, Project) {
    serve(&(auth.to_owned() + &plugins()))
}

fn user(server: &HttpServer, name: &str, groups: &str) -> HttpClient {
    let client = server.client().with("x-forwarded-user", name);
    client.with("x-forwarded-groups", groups)
}

/// The status of a request with these header lines, which need not be ones that a library sends.
fn status(server: &HttpServer, headers: &[u8]) -> String {
    use std::io::{Read, Write};
    let mut stream = std::net::TcpStream::connect(&server.address).unwrap();
    let head = b"GET /metrics HTTP/1.1\r\nhost: localhost\r\n";
    stream
        .write_all(&[head, headers, b"\r\n\r\n"].concat())
        .unwrap();
    let mut line = [0; 12];
    stream.read_exact(&mut line).unwrap();
    String::from_utf8_lossy(&line[9..]).into()
}

#[test]
fn the_proxys_users_and_named_tokens_both_work() {
    let (server, _project) = start(&(PROXY.to_owned() + TOKENS));
    assert_eq!(
        prompts(&user(&server, "ada", "dev, ops")),
        ["open", "restricted"]
    );
    assert_eq!(prompts(&user(&server, "zoe", "")), ["open"]);
    server.process.logged("\"proxy:zoe\"");
    assert_eq!(prompts(&caller(&server, "insider")), ["open", "restricted"]);
    let password = user(&server, "ada", "").with("authorization", "Basic YWRhOnB3");
    assert_eq!(prompts(&password), ["open"]);
    // The token alone counts.
    let both = bearer(&user(&server, "ada", "ops"), "outsider-0123456789abcdef");
    assert_eq!(prompts(&both), ["open"]);

    list(&server.client()).has_status(401);
    list(&user(&server, "", "ops")).has_status(401);
    server.process.logged("the proxy names no user");
}

#[test]
fn a_bad_or_revoked_token_never_falls_back_to_the_proxy() {
    let (server, project) = start(&(PROXY.to_owned() + TOKENS));
    for token in [
        &b"Bearer wrong"[..],
        b"bearer",
        b"Bearer\twrong",
        b"Bearer \xff",
        b"Basic YQ==\r\nauthorization: Bearer wrong",
    ] {
        let headers = [b"x-forwarded-user: ada\r\nauthorization: ", token].concat();
        assert_eq!(status(&server, &headers), "401", "{}", token.escape_ascii());
    }
    let ada = user(&server, "ada", "");
    let holder = bearer(&ada, "insider-0123456789abcdef");
    list(&holder).has_status(200);
    project.write(Project::CONFIG, PROXY);
    eventually("it is revoked", || list(&holder).status() == 401);
    list(&ada).has_status(200);
}

#[test]
fn the_headers_count_only_from_the_proxys_addresses() {
    let (server, _project) = start("auth.proxy.addresses = ['127.0.0.2', '::1']\n");
    list(&user(&server, "ada", "ops")).has_status(401);
    server
        .process
        .logged("its address is not among the proxy's");

    let (server, _project) = start(TOKENS);
    list(&user(&server, "ada", "ops")).has_status(401);
    for auth in ["", "auth.proxy = true\n"] {
        let (server, _project) = start(auth);
        assert_eq!(prompts(&user(&server, "ada", "ops")), ["open"]);
    }
}

#[test]
fn a_header_that_is_repeated_or_is_no_name_is_refused() {
    let (server, _project) = start(PROXY);
    assert_eq!(status(&server, "x-forwarded-user: zoë".as_bytes()), "200");
    let named = |length| format!("x-forwarded-user: {}", "a".repeat(length));
    assert_eq!(status(&server, named(256).as_bytes()), "200");
    for headers in [
        &b"x-forwarded-user: ada\r\nx-forwarded-user: root"[..],
        b"x-forwarded-user: ada\r\nx-forwarded-groups: ops\r\nx-forwarded-groups: dev",
        b"x-forwarded-user: a\tb",
        b"x-forwarded-user: \xff",
        named(257).as_bytes(),
    ] {
        assert_eq!(
            status(&server, headers),
            "401",
            "{}",
            headers.escape_ascii()
        );
    }
}

#[test]
fn other_headers_can_be_chosen() {
    let (server, _project) = start(&format!(
        "{PROXY}user_header = 'X-Forwarded-Email'\ngroups_header = ''\n"
    ));
    let ada = user(&server, "ada", "ops");
    list(&ada).has_status(401);
    assert_eq!(
        prompts(&ada.with("x-forwarded-email", "ada@example.com")),
        ["open"]
    );
}

#[test]
fn a_users_stream_lasts_until_the_proxy_is_no_longer_trusted() {
    let (server, project) = start(PROXY);
    let session = user(&server, "ada", "ops").initialize("2025-11-25", json!({}));
    let mut notifications = session.notifications();
    project.write(Project::CONFIG, PROXY);
    assert_eq!(
        notifications.next().unwrap()["method"],
        "notifications/prompts/list_changed"
    );
    project.write(Project::CONFIG, PROXY.replace("0/30", "2"));
    notifications.for_each(drop);
    list(&session).has_status(401);
}

#[test]
fn each_user_has_a_rate_limit_of_their_own() {
    let (server, _project) = start(&format!("rate_limit = 1\n{PROXY}"));
    let busy = user(&server, "ada", "");
    assert!((0..100).any(|_| list(&busy).status() == 429));
    list(&user(&server, "zoe", "")).has_status(200);
}

#[test]
fn a_proxy_that_names_nobody_works_beside_named_tokens() {
    let (server, project) = start(&format!("[auth]\nproxy = true\n{TOKENS}"));
    assert_eq!(prompts(&caller(&server, "insider")).len(), 2);
    assert_eq!(prompts(&user(&server, "ada", "ops")), ["open"]);
    for token in ["revoked-0123456789abcdef", ""] {
        list(&bearer(&server.client(), token)).has_status(401);
    }
    project.write(Project::CONFIG, "[auth]\nproxy = true\n");
    eventually("the plugins have gone", || {
        prompts(&server.client()).is_empty()
    });
    list(&caller(&server, "insider")).has_status(401);
}

#[test]
fn a_proxy_that_names_nobody_lets_nobody_in_beside_oauth_and_says_so() {
    let oauth = "issuer = 'http://127.0.0.1:1'\nresource = 'https://mcp.example.com/mcp'";
    let (server, project) = start(&format!("[auth]\nproxy = true\n[auth.oauth]\n{oauth}\n"));
    list(&user(&server, "ada", "ops")).has_status(401);
    let fix = "replace it with [auth.proxy]";
    server.process.logged(fix);
    assert_mentions(
        &project.run(&["validate", "--skip-issuer"]).exits(0).stdout,
        &["warning", fix],
    );
}
