//! Prompts and resources as tools.

use std::collections::BTreeSet;

use prompthost_tests::*;

use crate::{echo, fixture, fresh, get};

#[track_caller]
fn call(client: &mut Client, tool: &str, input: Value) -> Value {
    client.request("tools/call", get(tool, input)).unwrap()
}

fn text(result: &Value) -> &str {
    result["content"][0]["text"].as_str().unwrap()
}

#[track_caller]
pub fn search(client: &mut Client, tool: &str, input: Value) -> Value {
    let result = call(client, tool, input);
    assert!(text(&result).len() < 32 << 10);
    serde_json::from_str(text(&result)).unwrap()
}

pub fn numbered(count: usize, item: impl Fn(usize) -> String) -> Value {
    (0..count).map(item).collect()
}

#[test]
fn four_read_only_tools_unless_turned_off() {
    let tools = echo("", "").serve().list("tools");
    let names = [
        "list_prompts",
        "get_prompt",
        "list_resources",
        "read_resource",
    ];
    assert_eq!(each(&tools, "name"), names);
    let mut tools = tools.as_array().unwrap().iter();
    assert!(tools.all(|tool| tool["annotations"]["readOnlyHint"] == true));

    let project = echo("tools = false", "prompts = ['say']");
    let mut client = fresh(&project);
    let result = client.initialize("2025-11-25", "tests", json!({}));
    assert!(result["capabilities"]["tools"].is_null());
    assert_eq!(client.list("tools"), json!([]));
    let refused = client.request("tools/call", get("list_prompts", json!({})));
    assert_eq!(refused.unwrap_err().code, -32602);
}

#[test]
fn thousands_of_prompts_are_paged_and_searched() {
    let mut names = numbered(2_000, |n| format!("task-{n}"));
    names[0] = "Résumé-review".into();
    let project = echo("", &format!("prompts = {names}"));
    let mut client = project.serve();
    let (mut seen, mut cursor) = (BTreeSet::new(), Value::Null);
    loop {
        let page = search(&mut client, "list_prompts", json!({ "cursor": cursor }));
        assert_eq!(page["total"], 2_000);
        for name in each(&page["prompts"], "name") {
            assert!(seen.insert(name.to_owned()));
        }
        cursor = page["nextCursor"].clone();
        if cursor.is_null() {
            break;
        }
    }
    assert_eq!(seen.len(), 2_000);
    let found = search(
        &mut client,
        "list_prompts",
        json!({ "query": "REVIEW resume" }),
    );
    assert_eq!(each(&found["prompts"], "name"), ["Résumé-review"]);
    assert_eq!(found["prompts"][0]["arguments"][0]["name"], "text");
}

#[test]
fn resources_and_templates_are_each_listed_once() {
    let listed = numbered(130, |n| format!("t://item/{n}"));
    let settings = format!("templates = ['t://item/{{n}}'], listed = {listed}");
    let project = echo("page_size = 60", &settings);
    let mut client = project.serve();
    let (mut seen, mut cursor) = (Vec::new(), Value::Null);
    loop {
        let page = search(&mut client, "list_resources", json!({ "cursor": cursor }));
        seen.extend(
            each(&page["templates"], "uriTemplate")
                .into_iter()
                .map(str::to_owned),
        );
        seen.extend(
            each(&page["resources"], "uri")
                .into_iter()
                .map(str::to_owned),
        );
        cursor = page["nextCursor"].clone();
        if cursor.is_null() {
            break;
        }
    }
    assert_eq!((seen.len(), BTreeSet::from_iter(&seen).len()), (131, 131));
    let found = search(
        &mut client,
        "list_resources",
        json!({ "query": "item/129" }),
    );
    assert_eq!(found["resources"][0]["uri"], "t://item/129");
}

#[test]
fn prompts_and_resources_arrive_whole() {
    let project = fixture("conformance", "");
    let mut client = project.serve();
    let result = call(
        &mut client,
        "get_prompt",
        json!({ "name": "test_prompt_with_image" }),
    );
    assert_mentions(text(&result), &["[image: image/png", "Please analyze"]);
    assert_eq!(each(&result["content"], "type"), ["text", "image"]);
    let result = call(
        &mut client,
        "read_resource",
        json!({ "uri": "test://static-text" }),
    );
    assert_eq!(
        text(&result),
        "This is the content of the static text resource."
    );
    let result = call(
        &mut client,
        "read_resource",
        json!({ "uri": "test://static-binary" }),
    );
    assert_eq!(result["content"][1]["mimeType"], "image/png");
}

#[test]
fn failures_are_results_that_a_model_can_act_on() {
    let project = fixture("conformance", "hide = ['test_simple*']");
    let mut client = project.serve();
    for (tool, input, cause) in [
        (
            "get_prompt",
            json!({ "name": "test_simple_prompt" }),
            "test_simple_prompt",
        ),
        (
            "get_prompt",
            json!({ "name": "test_prompt_with_arguments" }),
            "arg1",
        ),
        (
            "get_prompt",
            json!({ "name": "test_input_required_result_prompt" }),
            "\"context\"",
        ),
        ("get_prompt", json!({ "prompt": "x" }), "`name`"),
        ("read_resource", json!({ "uri": "x://nope" }), "x://nope"),
        ("list_prompts", json!({ "cursor": "junk" }), "cursor"),
    ] {
        let result = call(&mut client, tool, input);
        assert_eq!(result["isError"], true);
        assert_mentions(text(&result), &[cause]);
    }
    let unknown = client.request("tools/call", get("nope", json!({})));
    assert_eq!(unknown.unwrap_err().code, -32602);
}

#[test]
fn a_result_is_bounded_in_items_bytes_descriptions_and_choices() {
    let listed = |settings: &str| {
        let project = fixture("sized", &format!("settings = {{ {settings} }}"));
        search(
            &mut project.serve(),
            "list_prompts",
            json!({ "query": "made-" }),
        )
    };
    for (count, next) in [(50, Value::Null), (51, json!("50"))] {
        assert_eq!(listed(&format!("prompts = {count}"))["nextCursor"], next);
    }
    let whole = listed("prompts = 1, description = 300, choices = 20");
    let whole = &whole["prompts"][0];
    assert_eq!(whole["description"], "x".repeat(300));
    assert!(whole["arguments"][0]["moreChoices"].is_null());

    let cut = listed("prompts = 50, description = 301, choices = 21");
    let cut = cut["prompts"].as_array().unwrap();
    assert_eq!(cut[0]["description"], "x".repeat(300) + "…");
    assert_eq!(cut[0]["arguments"][0]["moreChoices"], 1);
    let bytes = |items: &[Value]| items.iter().map(|it| it.to_string().len()).sum::<usize>();
    assert!(cut.len() < 50 && bytes(&cut[..cut.len() - 1]) < 24 << 10 && bytes(cut) >= 24 << 10);
}

#[test]
fn one_call_searches_ten_pages_of_resources() {
    let resources = numbered(11, |n| format!("t://{n:02}"));
    let project = echo("page_size = 1", &format!("resources = {resources}"));
    let mut client = project.serve();
    let mut find = |input| search(&mut client, "list_resources", input);
    assert_eq!(
        each(&find(json!({ "query": "09" }))["resources"], "uri"),
        ["t://09"]
    );
    let none = find(json!({ "query": "10" }));
    assert_eq!(none["resources"], json!([]));
    let rest = find(json!({ "query": "10", "cursor": none["nextCursor"] }));
    assert_eq!(each(&rest["resources"], "uri"), ["t://10"]);
}

#[test]
fn input_a_little_off_the_schema_is_understood() {
    let project = echo("", "prompts = ['say'], resources = ['t://a']");
    let mut client = project.serve();
    let said =
        |result: &Value| serde_json::from_str::<Value>(text(result)).unwrap()["arguments"].take();
    for input in [
        json!({ "name": "say", "arguments": "{\"text\": \"a  b\"}" }),
        json!({ "name": "say", "arguments": { "text": "a  b", "link": null } }),
        json!({ "name": "say", "arguments": [{ "name": "text", "value": "a  b" }] }),
        json!({ "name": "say", "arguments": "a  b" }),
        json!({ "name": " say", "arguments": "", "text": "a  b", "wait_for_previous": true }),
        json!({ "prompt": "/mcp__prompthost__say", "args": { "text": "a  b" } }),
        json!({ "name": "prompthost:say", "text": "a  b", "link": "" }),
        json!("{\"name\": \"say\", \"text\": \"a  b\"}"),
    ] {
        let result = call(&mut client, "get_prompt", input.clone());
        assert_eq!(said(&result), json!({ "text": "a  b" }), "{input}");
    }
    for (input, cause) in [
        (
            json!({ "name": "say", "arguments": "{'text': 'a'}" }),
            "valid JSON",
        ),
        (
            json!({ "name": "say", "txet": "a" }),
            "did you mean \"text\"",
        ),
    ] {
        assert_mentions(text(&call(&mut client, "get_prompt", input)), &[cause]);
    }
    let loose = json!({ "q": "say", "cursor": 0, "limit": 5, "wait_for_previous": false });
    assert_eq!(search(&mut client, "list_prompts", loose)["total"], 1);
    assert_eq!(
        call(&mut client, "read_resource", json!({ "url": "t://a" }))["isError"],
        false
    );
    let from_text = client.get("say", json!("{\"text\": 5}")).unwrap();
    assert_eq!(crate::echoed(&from_text), json!({ "text": "5" }));
    let reference = json!({ "type": "ref/prompt", "name": "say" });
    let no_value = json!({ "ref": reference, "argument": { "name": "text" } });
    client.request("completion/complete", no_value).unwrap();
}

#[test]
fn every_parameter_is_text_and_the_instructions_name_the_tools() {
    let project = echo("", "");
    let mut client = fresh(&project);
    let handshake = client.initialize("2025-11-25", "tests", json!({}));
    assert_mentions(
        handshake["instructions"].as_str().unwrap(),
        &["list_prompts", "get_prompt"],
    );
    for tool in client.list("tools").as_array().unwrap() {
        for parameter in tool["inputSchema"]["properties"]
            .as_object()
            .unwrap()
            .values()
        {
            let keys = Vec::from_iter(parameter.as_object().unwrap().keys());
            assert!(keys == ["type", "description"] && parameter["type"] == "string");
        }
    }
    let without = fresh(&echo("tools = false", "")).initialize("2025-11-25", "tests", json!({}));
    assert!(
        !without["instructions"]
            .as_str()
            .unwrap()
            .contains("get_prompt")
    );
}
