//! The text that Claude Code's hook hands over, and what happens without it.

use prompthost_tests::*;

use crate::{
    clients::{client, library, listed_arguments, text_of},
    echo, echoed, get,
};

const FILES: [(&str, &str); 3] = [
    ("fix.md", "<$ARGUMENTS>"),
    ("other.md", "[$ARGUMENTS]"),
    (
        "plan.md",
        "---\ntemplate: jinja\narguments: { a: { required: true, choices: [x] }, code: }\n---\n{{ a }}{{ code }}",
    ),
];
const POINTER: &str = "<(the text in <command-args> above)>";

fn hook(prompt: &str, text: &str) -> Value {
    let command = format!("mcp__prompthost__{prompt}");
    get(
        "hold_typed_text",
        json!({ "command": command, "text": text }),
    )
}

fn as_claude(mut params: Value) -> Value {
    params["_meta"]["io.modelcontextprotocol/clientInfo"] = json!({ "name": "claude-code" });
    modern(params)
}

#[test]
fn held_text_is_used_once_for_its_own_prompt_and_words() {
    let project = library("tools = false", &FILES);
    let mut claude = client(&project, "claude-code");
    for (prompt, typed, sent, expected) in [
        (
            "fix",
            "it's  Bo's\n\tbug",
            "its  Bos",
            "<it's  Bo's\n\tbug>",
        ),
        ("other", "the bug", "the", POINTER),
        ("fix", "the bug", "a", POINTER),
        ("fix", "there it is", "the", POINTER),
    ] {
        claude.request("tools/call", hook(prompt, typed)).unwrap();
        assert_eq!(
            text_of(claude.get("fix", json!({ "arguments": sent }))),
            expected
        );
        assert_eq!(
            text_of(claude.get("fix", json!({ "arguments": sent }))),
            POINTER
        );
    }
    claude.request("tools/call", hook("fix", "stale")).unwrap();
    assert_eq!(text_of(claude.get("fix", json!({}))), "<>");
}

#[test]
fn without_the_hook_a_plugin_gets_only_values_that_cannot_have_been_cut() {
    let project = library("", &FILES);
    let mut claude = client(&project, "claude-code");
    let listed = listed_arguments(&mut claude, "plan");
    assert_eq!(each(&listed, "name"), ["a", "code"]);
    assert_eq!(listed[0]["required"], false);
    assert_eq!(text_of(claude.get("plan", json!({ "a": "X" }))), "x");
    for words in [
        json!({ "a": "x", "code": "def" }),
        json!({ "a": "its wrong" }),
    ] {
        assert_mentions(
            &text_of(claude.get("plan", words)),
            &["get_prompt", "\"plan\"", "<command-args>"],
        );
    }
    let project = library("tools = false", &FILES);
    let mut claude = client(&project, "claude-code");
    assert_mentions(
        &text_of(claude.get("plan", json!({ "a": "y" }))),
        &["connect --apply"],
    );
}

#[test]
fn over_http_text_is_held_for_one_installation_only() {
    let project = library("", &FILES);
    let server = project.serve_http();
    let installation = |id: &str| server.client().with("x-prompthost-installation", id);
    let [one, two] = ["1", "2"].map(|digit| installation(&digit.repeat(32)));
    let hold = |client: &HttpClient, text| {
        client
            .request("tools/call", as_claude(hook("fix", text)))
            .unwrap()
    };
    let fix = |client: &HttpClient| {
        text_of(client.request(
            "prompts/get",
            as_claude(get("fix", json!({ "arguments": "my" }))),
        ))
    };
    hold(&one, "my secret");
    assert_eq!([fix(&two), fix(&server.client())], [POINTER; 2]);
    assert_eq!(fix(&one), "<my secret>");
    for nobody in [server.client(), installation("1")] {
        hold(&nobody, "my secret");
        assert_eq!(fix(&nobody), POINTER);
    }
    hold(&one, "my first window");
    hold(&one, "my second window");
    assert_eq!(fix(&one), POINTER);
}

#[test]
fn held_text_outlasts_a_question() {
    let project = echo("", "prompts = ['say'], ask = ['more']");
    let mut claude = project.serve();
    claude
        .request("tools/call", as_claude(hook("say", "a  b")))
        .unwrap();
    let mut params = as_claude(get("say", json!({ "text": "a", "link": "b" })));
    params["_meta"]["io.modelcontextprotocol/clientCapabilities"] = json!({ "elicitation": {} });
    params["requestState"] =
        claude.request("prompts/get", params.clone()).unwrap()["requestState"].take();
    params["inputResponses"] =
        json!({ "arguments": { "action": "accept", "content": { "more": "c" } } });
    let result = claude.request("prompts/get", params).unwrap();
    assert_eq!(echoed(&result), json!({ "text": "a  b", "more": "c" }));
}
