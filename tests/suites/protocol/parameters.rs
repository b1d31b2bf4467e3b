//! Requests that rmcp's own parser would misread or refuse.

use prompthost_tests::*;

use crate::{echo, echoed, fresh, session};

#[test]
fn a_method_that_is_not_served_is_unknown_whatever_its_parameters() {
    let project = echo("", "prompts = ['say']");
    let mut client = project.serve();
    for method in ["logging/setLevel", "tasks/get", "resources/directory/read"] {
        for params in [
            json!({}),
            json!({ "level": "info", "taskId": "a", "uri": "x://a" }),
        ] {
            let error = client.request(method, params).unwrap_err();
            assert_eq!(error.code, -32601);
            assert_mentions(&error.message, &["unknown method", method]);
        }
    }
}

#[test]
fn only_the_messages_own_key_names_its_method() {
    let project = echo("", "prompts = ['say']");
    let mut client = project.serve();
    // As a tool's parameters these would parse too.
    let params = r#"{"x":{"method":"tools/call"},"name":"say","arguments":{"text":"hi"}}"#;
    client.write(format!(
        "{{\"params\":{params},\"method\" : \"prompts/get\",\"id\":\"a\",\"jsonrpc\":\"2.0\"}}\n"
    ));
    let result = answer_of(client.receive(|it| it["id"] == "a")).unwrap();
    assert_eq!(echoed(&result)["text"], "hi");
}

#[test]
fn a_parameter_that_is_given_twice_is_refused() {
    let project = echo("", "prompts = ['say', 'other']");
    let mut client = project.serve();
    let params = r#"{"name":"say","name":"other"}"#;
    client.write(format!(
        "{{\"jsonrpc\":\"2.0\",\"id\":\"a\",\"method\":\"prompts/get\",\"params\":{params}}}\n"
    ));
    let error = answer_of(client.receive(|it| it["id"] == "a")).unwrap_err();
    assert_eq!(error.code, -32602);
    assert_mentions(&error.message, &["duplicate", "`name`"]);
}

#[test]
fn a_fault_in_a_capability_that_the_server_never_uses_does_no_harm() {
    let project = echo("", "prompts = ['say']");
    let faulty = json!({ "roots": 5, "experimental": { "x": true } });
    let mut legacy = session(&project, "2025-11-25", "test", faulty.clone());
    assert!(legacy.get("say", json!({})).is_ok());
    let mut params = modern(json!({ "name": "say" }));
    params["_meta"]["io.modelcontextprotocol/clientCapabilities"] = faulty;
    assert!(fresh(&project).request("prompts/get", params).is_ok());
}
