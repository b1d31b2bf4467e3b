//! What particular clients are sent. `tests/clients` runs the real ones.

use prompthost_tests::*;

use crate::{echo, echoed, fixture, get, session};

const GEMINI: &str = "gemini-cli-mcp-client";
const QWEN: &str = "qwen-cli-mcp-client-team";

pub fn client(project: &Project, name: &str) -> Client {
    session(project, "2025-11-25", name, json!({}))
}

pub fn listed_arguments(client: &mut Client, prompt: &str) -> Value {
    let prompts = client.list("prompts");
    let mut prompts = prompts.as_array().unwrap().iter();
    prompts.find(|it| it["name"] == prompt).unwrap()["arguments"].clone()
}

/// A project that serves these prompt files, with `keys` for the server.
pub fn library(keys: &str, files: &[(&str, &str)]) -> Project {
    let project = Project::new(&format!("{keys}\n[plugins.team]\nsource = 'prompts'\n"));
    for (path, text) in files {
        project.write(&format!("prompthost/prompts/{path}"), text);
    }
    project
}

#[track_caller]
pub fn text_of(answer: Answer) -> String {
    first_text(&answer.unwrap()).to_owned()
}

#[test]
fn a_first_message_client_gets_the_whole_prompt_as_one_text() {
    let project = fixture("conformance", "");
    let mut client = client(&project, GEMINI);
    let embedded = "[resource x://y]\nEmbedded resource content for testing.\n[end of resource]";
    for (prompt, arguments, parts) in [
        (
            "test_prompt_with_metadata",
            json!({}),
            ["[user]\nTell me", "[assistant]\nGladly."],
        ),
        (
            "test_prompt_with_image",
            json!({}),
            ["[image: image/png, ", "Please analyze"],
        ),
        (
            "test_prompt_with_link",
            json!({}),
            ["Please read", "test://static-text"],
        ),
        (
            "test_prompt_with_embedded_resource",
            json!({ "resourceUri": "x://y" }),
            [embedded, "Please"],
        ),
    ] {
        let result = client.get(prompt, arguments).unwrap();
        assert_eq!(result["messages"].as_array().unwrap().len(), 1);
        assert_mentions(first_text(&result), &parts);
    }
    let simple = client.get("test_simple_prompt", json!({})).unwrap();
    assert_eq!(first_text(&simple), "This is a simple prompt for testing.");
}

#[test]
fn the_config_replaces_the_list_of_first_message_clients() {
    let project = echo("single_message_clients = ['Tests']", "prompts = ['say']");
    let params = get("say", json!({ "link": "x://y" }));
    let count = |result: Answer| result.unwrap()["messages"].as_array().unwrap().len();
    let mut gemini = client(&project, GEMINI);
    assert_eq!(count(gemini.request("prompts/get", params.clone())), 2);
    assert_eq!(
        count(gemini.request("prompts/get", modern(params.clone()))),
        1
    );
    assert_eq!(count(project.serve().request("prompts/get", params)), 1);
}

#[test]
fn gemini_cli_is_given_a_required_argument_to_put_the_text_in() {
    let project = echo("", "prompts = ['say']");
    let required = |client: &mut Client| {
        let mut listed = listed_arguments(client, "say");
        listed
            .as_array_mut()
            .unwrap()
            .retain(|it| it["required"] == true);
        each(&listed, "name").join(" ")
    };
    let mut gemini = client(&project, GEMINI);
    assert_eq!(required(&mut gemini), "text");
    assert_eq!(required(&mut project.serve()), "");
    let nothing_typed = gemini.get("say", json!({ "text": "" })).unwrap();
    assert_eq!(echoed(&nothing_typed), json!({}));
}

#[test]
fn zed_is_shown_one_argument_where_one_is_enough() {
    let tables = table("bench", "bench", "") + &table("conformance", "conformance", "");
    let project = Project::new(&tables);
    let mut zed = client(&project, "Zed");
    assert_eq!(
        each(&listed_arguments(&mut zed, "review"), "name"),
        ["code"]
    );
    let both = listed_arguments(&mut zed, "test_prompt_with_arguments");
    assert_eq!(each(&both, "name"), ["input"]);
    let typed = zed.get("test_prompt_with_arguments", json!({ "input": "a b  c" }));
    assert_mentions(&text_of(typed), &["arg1='a', arg2='b  c'"]);
}

#[test]
fn what_a_client_would_drop_arrives_as_text() {
    let project = fixture("conformance", "");
    let texts = |name, prompt, arguments| {
        let result = client(&project, name).get(prompt, arguments).unwrap();
        let messages = result["messages"].as_array().unwrap().iter();
        String::from_iter(messages.filter_map(|it| it["content"]["text"].as_str()))
    };
    for name in ["Zed", "crush", QWEN, "opencode"] {
        let embedded = texts(
            name,
            "test_prompt_with_embedded_resource",
            json!({ "resourceUri": "x://y" }),
        );
        assert_mentions(&embedded, &["Embedded resource content"]);
    }
    let linked = texts(
        "Visual Studio Code - Insiders",
        "test_prompt_with_link",
        json!({}),
    );
    assert_mentions(&linked, &["test://static-text"]);
    let turns = texts("claude-code", "test_prompt_with_metadata", json!({}));
    assert_mentions(&turns, &["[user]Tell me", "[assistant]Gladly."]);
    assert_mentions(
        &texts(QWEN, "test_prompt_with_image", json!({})),
        &["get_prompt"],
    );
    assert!(!texts("crushed", "test_prompt_with_link", json!({})).contains("test://"));
}

#[test]
fn the_declared_free_text_takes_the_rest_of_the_line_and_no_word_is_lost() {
    let template = |arguments| {
        format!("---\ntemplate: jinja\narguments: {arguments}\n---\n{{{{ a }}}}|{{{{ b }}}}")
    };
    let project = library(
        "",
        &[
            (
                "first.md",
                &template("{ a: { free_text: true }, b: { required: true } }"),
            ),
            (
                "fixed.md",
                &template("{ a: { choices: [x] }, b: { type: integer } }"),
            ),
        ],
    );
    let mut qwen = client(&project, QWEN);
    assert_eq!(listed_arguments(&mut qwen, "first"), json!([]));
    let options = json!({ "input": "one two three", "force": "yes" });
    assert_eq!(
        text_of(qwen.get("first", options)),
        "two three --force=yes|one"
    );
    assert_eq!(
        text_of(qwen.get("first", json!({ "input": "one two", "b": "B" }))),
        "one two|B"
    );
    assert_eq!(
        text_of(qwen.get("fixed", json!({ "input": "x 2 be brief" }))),
        "x|2\n\nbe brief"
    );

    project.write(
        "prompthost/prompts/fixed.md",
        template("{ a: { choices: [x], free_text: true }, b: }"),
    );
    assert_mentions(
        &project.run(&["list"]).stderr,
        &["skipped fixed.md", "takes any text"],
    );
}

#[test]
fn names_stay_distinct_and_callable() {
    let files = [
        "总结",
        "總結",
        "翻译",
        "git/commit",
        "git_commit",
        "a/b",
        "review",
    ];
    let files = files.map(|name| (format!("{name}.md"), name));
    let project = library(
        "",
        &files.each_ref().map(|(path, name)| (path.as_str(), *name)),
    );
    let mut opencode = client(&project, "opencode");
    let listed = opencode.list("prompts");
    let names = each(&listed, "name");
    let shown = names
        .iter()
        .map(|it| it.replace(|c: char| !c.is_ascii_alphanumeric() && c != '-', "_"));
    assert_eq!(
        std::collections::HashSet::<String>::from_iter(shown).len(),
        files.len()
    );
    for kept in ["a.b", "git_commit", "review", "fan-yi"] {
        assert!(names.contains(&kept), "{names:?}");
    }
    let mut texts = Vec::from_iter(
        names
            .iter()
            .map(|name| text_of(opencode.get(name, json!({})))),
    );
    let mut expected = files.map(|(_, name)| name);
    texts.sort();
    expected.sort();
    assert_eq!(texts, expected);

    let mut qwen = client(&project, QWEN);
    assert!(each(&qwen.list("prompts"), "name").contains(&"prompthost.review"));
    assert_eq!(text_of(qwen.get("prompthost.review", json!({}))), "review");
    let spaced = echo("", "prompts = ['say hello']");
    assert_eq!(
        each(&client(&spaced, "claude-code").list("prompts"), "name"),
        ["say-hello"]
    );
}

#[test]
fn behind_a_gateway_the_config_escapes_prompts_for_everyone() {
    let files = [("run.md", "!`ls` @.env $5 <$ARGUMENTS>")];
    let (joiner, space) = ('\u{2060}', '\u{feff}');
    let escaped = format!("!{joiner}`ls` @{space}.env ${joiner}5");
    let get = |keys, value| {
        text_of(
            library(keys, &files)
                .serve()
                .get("run", json!({ "arguments": value })),
        )
    };
    assert_eq!(get("", "$1"), "!`ls` @.env $5 <$1>");
    assert_eq!(get("escape_prompts = true", "x"), format!("{escaped} <x>"));
    assert_eq!(
        get("escape_prompts = true", "$1"),
        format!("{escaped} <$ARGUMENTS>")
    );
}

#[test]
fn a_prompt_for_the_user_alone_can_still_go_through_the_tool() {
    let file =
        "---\ntemplate: jinja\ndisable-model-invocation: true\narguments: [to]\n---\nShip {{ to }}";
    let project = library("", &[("ship.md", file)]);
    let mut opencode = client(&project, "opencode");
    let relay = text_of(opencode.get("ship", json!({ "to": "$1" })));
    let input = json!({ "name": relay.split('"').nth(1).unwrap(), "text": "prod" });
    let result = opencode
        .request("tools/call", get("get_prompt", input))
        .unwrap();
    assert_eq!(result["content"][0]["text"], "Ship prod");
}

#[test]
fn a_second_handshake_introduces_a_new_client() {
    let project = echo("", "prompts = ['say']");
    let mut shared = client(&project, QWEN);
    assert_eq!(listed_arguments(&mut shared, "say"), json!([]));
    shared.initialize("2025-06-18", "tests", json!({}));
    assert_eq!(listed_arguments(&mut shared, "say")[0]["name"], "text");
}
