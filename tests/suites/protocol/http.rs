//! Stateless HTTP, and who is admitted.

use prompthost_tests::*;

use crate::{echo, echoed, get};

#[test]
fn a_modern_request_gets_plain_json_and_no_session() {
    let project = echo("", "prompts = ['say']");
    let server = project.serve_http();
    let reply = server
        .client()
        .send("prompts/get", get("say", json!({ "text": 7 })));
    assert_eq!(reply.header("content-type"), Some("application/json"));
    assert_eq!(reply.header("mcp-session-id"), None);
    let result = answer_of(reply.has_status(200).json()).unwrap();
    assert_eq!(echoed(&result), json!({ "text": "7" }));
}

#[test]
fn faults_get_their_status_and_code() {
    let project = echo("", "prompts = ['say']");
    let server = project.serve_http();
    let client = server.client();
    let say = |client: HttpClient| client.send("prompts/get", get("say", json!({})));
    let bare = |params| rpc_request("prompts/list", params).to_string();
    let future = json!({ "_meta": { "io.modelcontextprotocol/protocolVersion": "2099-01-01" } });
    let version = |it| client.with("mcp-protocol-version", it);
    let mut elsewhere = client.clone();
    elsewhere.url += "x";
    for (reply, status, code) in [
        (
            client.send("prompts/get", get("nope", json!({}))),
            200,
            -32602,
        ),
        (
            client.send("prompts/get", json!({ "name": 5 })),
            200,
            -32602,
        ),
        (client.send("nope", json!({})), 404, -32601),
        (client.send("ping", json!({})), 404, -32601),
        (say(client.with("mcp-method", "tools/call")), 400, -32020),
        (say(client.with("mcp-name", "other")), 400, -32020),
        (say(client.with("mcp-name", "=?base64?!?=")), 400, -32020),
        (say(version("2025-11-25")), 400, -32020),
        (client.post(bare(modern(json!({})))), 400, -32020),
        (version(MODERN).post(bare(modern(json!({})))), 400, -32020),
        (version(MODERN).post(bare(json!({}))), 400, -32602),
        (
            version("2099-01-01").send("prompts/list", future),
            400,
            -32022,
        ),
        (client.post("{oops"), 400, -32700),
        (say(client.with("content-type", "text/plain")), 415, -32600),
        (client.exchange(Method::GET, ""), 405, -32600),
        (client.exchange(Method::DELETE, ""), 405, -32600),
        (say(elsewhere), 404, -32600),
    ] {
        let found = (reply.status(), answer_of(reply.json()).unwrap_err());
        assert_eq!((found.0, found.1.code), (status, code), "{found:?}");
    }
}

#[test]
fn a_name_in_another_script_travels_in_base64() {
    let project = echo("", "prompts = ['要約']");
    let server = project.serve_http();
    assert!(server.client().get("要約", json!({})).is_ok());
}

#[test]
fn only_local_and_listed_hosts_and_origins_are_admitted() {
    let keys = "auth.proxy = true\n[http]\nallowed_hosts = ['mcp.example.com']\n\
                allowed_origins = ['https://app.example.com']";
    let project = echo(keys, "");
    let server = project.serve_http();
    let client = server.client();
    for (header, value, status) in [
        ("host", "localhost:9", 200),
        ("host", "[::1]", 200),
        ("host", "MCP.example.com:443", 200),
        ("host", "example.com", 403),
        ("host", "localhost.example.com", 403),
        ("origin", "http://localhost:5173", 200),
        ("origin", "https://app.example.com", 200),
        ("origin", "http://app.example.com", 403),
        ("origin", "https://app.example.com:8443", 403),
        ("origin", "http://127.0.0.1.example.com", 403),
        ("origin", "null", 403),
    ] {
        let reply = client.with(header, value).send("prompts/list", json!({}));
        assert_eq!(reply.status(), status, "{header}: {value}");
        let readable = reply.header("access-control-allow-origin").is_some();
        assert_eq!(readable, value == "https://app.example.com");
        if status == 403 {
            assert_mentions(&reply.text(), &[&format!("allowed_{header}s")]);
        }
    }
    let browser = client.with("origin", "https://app.example.com");
    let preflight = browser.exchange(Method::OPTIONS, "").has_status(204);
    assert!(preflight.header("access-control-allow-headers").is_some());
}

#[test]
fn an_address_must_be_loopback_well_formed_and_free() {
    let project = echo("", "");
    let serve = |address| project.run(&["serve", "--http", address]);
    assert_mentions(&serve("0.0.0.0:0").exits(2).stderr, &["127.0.0.1"]);
    assert_mentions(&serve("here").exits(2).stderr, &["\"here\""]);
    let server = HttpServer::spawn(project.command(&["serve", "--http", "0"]));
    assert!(server.address.starts_with("127.0.0.1:"));
    assert_mentions(&serve(&server.address).exits(1).stderr, &["cannot listen"]);
}
