//! After a first `sync`, the commands that change the config keep the files current.

use super::*;

#[test]
fn each_change_reaches_the_user_and_the_project() {
    let person = Person::usual();
    let more = person.0.write("more/plan.md", "First");
    let folder = more.parent().unwrap().to_str().unwrap();
    person.run(&["add", folder, "--name", "early"]).exits(0);
    person.run(&["remove", "early"]).exits(0);
    assert!(person.paths("home").is_empty());
    person.sync(&["claude"]);
    person.sync(&["qwen", "--scope", "project"]);
    let assert_plan = |expected: Option<&str>| {
        for path in [
            "home/.claude/commands/plan.md",
            "repo/.qwen/commands/prompthost.plan.md",
        ] {
            let text = fs::read_to_string(person.0.path(path)).ok();
            assert_eq!(
                text.as_deref().and_then(|it| it.rsplit('\n').next()),
                expected
            );
        }
    };
    let added = person.run(&["add", folder, "--json"]).exits(0);
    assert_eq!(added.json()["name"], "more");
    assert_mentions(&added.stderr, &[".claude/commands: 1 written"]);
    assert_plan(Some("First"));
    fs::write(&more, "Second").unwrap();
    person.sync(&[]);
    assert_plan(Some("First"));
    for (args, expected) in [
        (&["update", "more", "--yes"][..], Some("Second")),
        (&["disable", "more"], None),
        (&["enable", "more"], Some("Second")),
        (&["remove", "more"], None),
    ] {
        person.run(args).exits(0);
        assert_plan(expected);
    }

    person
        .run(&["--config", "other.toml", "add", folder])
        .exits(0);
    assert_plan(None);
    person.sync(&["--remove"]);
    person.run(&["add", folder]).exits(0);
    assert!(person.paths("home").is_empty());
}

#[test]
fn gemini_is_listed_another_name_for_a_prompt_that_it_also_has_as_a_file() {
    let person = Person::usual();
    person.sync(&["gemini"]);
    person.0.write("lib/commands/later.md", "Later");
    let mut client = Client::spawn(person.command(&["serve"]));
    let handshake = handshake("2025-11-25", "gemini-cli-mcp-client", json!({}));
    client.request("initialize", handshake).unwrap();
    assert_eq!(
        each(&client.list("prompts"), "name"),
        ["later", "prompthost.pdf", "prompthost.review"]
    );
    let answer = client
        .get("prompthost.review", json!({ "arguments": "it" }))
        .unwrap();
    assert_eq!(first_text(&answer), "Review it now.");
}
