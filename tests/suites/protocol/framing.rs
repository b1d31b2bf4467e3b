//! Lines on stdio, well formed and not.

use prompthost_tests::*;

use crate::{echo, echoed, fresh, session};

const PING: &str = r#"{"jsonrpc":"2.0","id":"p","method":"ping"}"#;
const MAX_LINE: usize = 16 << 20;

fn project() -> Project {
    echo("", "prompts = ['say']")
}

fn say(text_as_json: &str) -> String {
    let params = format!(r#"{{"name":"say","arguments":{{"text":{text_as_json}}}}}"#);
    format!(r#"{{"jsonrpc":"2.0","id":70,"method":"prompts/get","params":{params}}}"#)
}

#[test]
fn each_bad_line_gets_its_error_and_the_server_goes_on() {
    let request = |rest: &str| format!(r#"{{"jsonrpc":"2.0","id":70,{rest}}}"#).into_bytes();
    let get = |params: &str| request(&format!(r#""method":"prompts/get","params":{params}"#));
    let nested = "[".repeat(50_000) + &"]".repeat(50_000);
    let many = format!("[{}0]", "0,".repeat(100_000));
    let mut latin1 = say("\"caf?\"").into_bytes();
    *latin1.iter_mut().find(|byte| **byte == b'?').unwrap() = 0xe9;
    let id = || json!(70);
    let cases: Vec<(Vec<u8>, i64, Value, &str)> = vec![
        (b"{oops".into(), -32700, Value::Null, "not valid JSON"),
        (format!("{PING} x").into(), -32700, Value::Null, "trailing"),
        (
            "[".repeat(50_000).into(),
            -32700,
            Value::Null,
            "not valid JSON",
        ),
        (latin1, -32700, id(), "UTF-8"),
        (
            request(r#""method":"completion/complete","params":{"ref":{"type":"a\u0000"}}"#),
            -32602,
            id(),
            r"a\u{0}",
        ),
        (b"42".into(), -32600, Value::Null, "JSON object"),
        (b"[]".into(), -32600, Value::Null, "batch"),
        (
            br#"{"id":70,"method":"ping"}"#.into(),
            -32600,
            id(),
            "jsonrpc",
        ),
        (
            PING.replace("\"p\"", "null").into(),
            -32600,
            Value::Null,
            "`id`",
        ),
        (
            PING.replace("\"p\"", "1.5").into(),
            -32600,
            Value::Null,
            "`id`",
        ),
        (request(r#""method":7"#), -32600, id(), "`method`"),
        (request(r#""params":{}"#), -32600, id(), "`method`"),
        (request(r#""method":"nope""#), -32601, id(), "nope"),
        (get("5"), -32602, id(), "`params`"),
        (get("{}"), -32602, id(), "`name` is missing"),
        (get(r#"{"name":5}"#), -32602, id(), "`name`"),
        (
            get(r#"{"name":"say","arguments":[1]}"#),
            -32602,
            id(),
            "`arguments`",
        ),
        (say(&nested).into(), -32602, id(), "recursion limit"),
        (
            say(&nested[50_000 - 127..50_000 + 127]).into(),
            -32602,
            id(),
            "recursion limit",
        ),
        (say(&many).into(), -32600, id(), "100000 JSON values"),
    ];
    let project = project();
    for mut client in [fresh(&project), project.serve()] {
        for (line, code, id, cause) in &cases {
            client.write([line.as_slice(), b"\n"].concat());
            let response = client.receive(|_| true);
            assert_eq!(&response["id"], id, "{response}");
            let error = answer_of(response).unwrap_err();
            assert_eq!(error.code, *code, "{error:?}");
            assert_mentions(&error.message, &[cause]);
        }
        assert_eq!(client.request("ping", json!({})), Ok(json!({})));
        assert_eq!(client.finish(), [] as [Value; 0]);
    }
}

#[test]
fn a_line_may_reach_the_limit_but_not_pass_it() {
    let padded = |length: usize, head: &str, tail: &str| {
        format!(
            "{head}{}{tail}\r\n",
            " ".repeat(length - head.len() - tail.len())
        )
    };
    let id_first = (r#"{"jsonrpc":"2.0","id":"p","method":"ping""#, "}");
    let id_last = (
        r#"{"method":"ping","params":{"#,
        r#"},"jsonrpc":"2.0","id":"p"}"#,
    );
    let project = project();
    let mut client = project.serve();
    client.write(padded(MAX_LINE, id_first.0, id_first.1));
    assert!(answer_of(client.receive(|it| it["id"] == "p")).is_ok());
    for (length, (head, tail)) in [(MAX_LINE + 1, id_first), (2 * MAX_LINE + 9_999, id_last)] {
        client.write(padded(length, head, tail));
        let error = answer_of(client.receive(|it| it["id"] == "p")).unwrap_err();
        assert_eq!(error.code, -32600);
        assert_mentions(&error.message, &["16.0 MiB"]);
    }
    assert!(client.get("say", json!({})).is_ok());
}

#[test]
fn a_bom_crlf_blank_lines_and_a_missing_last_newline_change_nothing() {
    let project = project();
    let mut client = fresh(&project);
    client.write(format!("\u{feff}{PING}\r\n\r\n \t\n\n  {PING}"));
    let pong = json!({ "jsonrpc": "2.0", "id": "p", "result": {} });
    assert_eq!(client.finish(), [pong.clone(), pong]);
}

#[test]
fn notifications_and_stray_responses_get_no_answer() {
    let project = project();
    let mut client = fresh(&project);
    client.notify("notifications/unheard-of", json!({}));
    client.notify("notifications/cancelled", json!({ "requestId": [] }));
    client.notify("notifications/cancelled", json!({ "requestId": 99 }));
    client.write("{\"jsonrpc\":\"2.0\",\"id\":5,\"result\":{}}\n");
    client.write("{\"jsonrpc\":\"2.0\",\"error\":{\"code\":1,\"message\":\"\"}}\n");
    assert_eq!(client.finish(), [] as [Value; 0]);
}

#[test]
fn numbers_booleans_and_null_are_accepted_as_arguments() {
    let project = project();
    let mut client = project.serve();
    let commas = ",\\\"".repeat(100_000);
    for (given, arrives) in [
        (json!(42), json!({ "text": "42" })),
        (json!(true), json!({ "text": "true" })),
        (json!(null), json!({})),
        (json!(commas), json!({ "text": commas })),
    ] {
        let result = client.get("say", json!({ "text": given })).unwrap();
        assert_eq!(echoed(&result), arrives);
    }
    let result = client.request("prompts/get", json!({ "name": "say" }));
    assert_eq!(echoed(&result.unwrap()), json!({}));
}

#[test]
fn only_2025_03_26_has_batches() {
    let notification = r#"{"jsonrpc":"2.0","method":"notifications/initialized"}"#;
    let batch = format!("[{}, {notification}, {PING}, 5]\n", say("\"hi\""));
    let project = project();
    let mut client = session(&project, "2025-03-26", "tests", json!({}));
    client.write(format!("[{notification}]\n{batch}"));
    let answers = client.receive(|_| true);
    let answers = answers.as_array().unwrap();
    let with_id = |id: Value| answers.iter().find(|it| it["id"] == id).unwrap();
    assert_eq!(answers.len(), 3);
    assert_eq!(echoed(&with_id(json!(70))["result"])["text"], "hi");
    assert_eq!(with_id(json!("p"))["result"], json!({}));
    assert_eq!(with_id(Value::Null)["error"]["code"], -32600);

    client.write(format!("[{}]\n", [PING; 100].join(",")));
    assert_eq!(client.receive(|_| true).as_array().unwrap().len(), 100);
    client.write(format!("[{}]\n", [PING; 101].join(",")));
    assert_eq!(client.receive(|_| true)["error"]["code"], -32600);

    for revision in ["2024-11-05", "2025-06-18", "2025-11-25"] {
        let mut client = session(&project, revision, "tests", json!({}));
        client.write(&batch);
        assert_eq!(client.receive(|_| true)["error"]["code"], -32600);
    }
}

#[test]
fn the_answers_to_a_batch_are_bounded() {
    let project = crate::fixture("misbehave", "limits = { time = '50s' }");
    let mut client = session(&project, "2025-03-26", "tests", json!({}));
    let flood = |_| {
        rpc_request(
            "prompts/get",
            crate::get("flood", json!({ "bytes": 7 << 20 })),
        )
    };
    client.write(format!("{}\n", Value::from_iter((0..5).map(flood))));
    let answers = client.receive(Value::is_array);
    let answers = answers.as_array().unwrap();
    assert!(answers[..4].iter().all(|it| it["error"].is_null()));
    assert_mentions(
        answers[4]["error"]["message"].as_str().unwrap(),
        &["32 MiB"],
    );
}
