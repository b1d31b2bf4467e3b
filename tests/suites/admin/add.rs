//! `add`, from local sources.

use super::*;

fn path(name: &str) -> String {
    plugin(name).to_str().unwrap().to_owned()
}

#[test]
fn a_first_config_holds_only_the_new_plugin_pinned() {
    let project = Project::empty();
    let pin = pack(&project, "My ${Notes}.wasm", "Hello.");
    let added = project.run(&["add", "My ${Notes}.wasm"]).exits(0);
    assert_mentions(&added.stdout, &["greet", &pin, "added my-notes"]);
    assert_mentions(&config(&project), &["[plugins.my-notes]", &pin]);
    assert_eq!(config(&project).matches("[plugins.").count(), 1);
    assert_greets(&project, "Hello.");
    flip_a_byte(&project.path("My ${Notes}.wasm"));
    assert_mentions(
        &project.run(&["get", "greet"]).exits(1).stderr,
        &["pinned to"],
    );
}

#[test]
fn it_shows_what_is_wanted_and_grants_only_what_flags_name() {
    let project = Project::new("");
    project.write("data/note", "a secret");
    let added = project.run(&["add", &path("misbehave")]).exits(0);
    assert_mentions(
        &added.stdout,
        &[
            "To test the guard on files.",
            "granted nothing",
            "data = \"/path/to",
        ],
    );
    project.run(&["get", "cat", "path=/data/note"]).exits(1);

    let grants = ["--dir", "data=data", "--http", "https://example.com/a/"];
    let again = project.run(
        &[
            &["add", &path("misbehave"), "--name", "trusted"],
            &grants[..],
        ]
        .concat(),
    );
    let shown = again.exits(0).stdout;
    assert_mentions(
        &shown,
        &[
            "clash: \"cat\" is offered by misbehave and trusted",
            "/data\" as the folder \"data\"",
            "it is granted HTTP to https://example.com/a/",
        ],
    );
    assert!(!shown.contains("data = \"/path/to"), "{shown}");
    let read = project
        .run(&["get", "trusted.cat", "path=/data/note"])
        .exits(0);
    assert_mentions(&read.stdout, &["a secret"]);
    assert_mentions(
        &config(&project),
        &["[[plugins.trusted.http]]\nurl = \"https://example.com/a/\""],
    );
}

#[test]
fn settings_are_toml_or_text() {
    let project = Project::new("");
    let settings = [
        "--set",
        "label=two words",
        "--set",
        "prompts=['one']",
        "--json",
    ];
    let added = project.run(&[&["add", &path("echo")], &settings[..]].concat());
    assert_eq!(
        each(&added.exits(0).json()["plugin"]["prompts"], "name"),
        ["one"]
    );
    assert_mentions(
        &project.run(&["get", "one"]).exits(0).stdout,
        &["two words"],
    );
    let unknown = project.run(&["add", &path("echo"), "--name", "b", "--set", "lable=x"]);
    assert_mentions(&unknown.exits(0).stdout, &["will not load", "lable"]);
}

#[test]
fn an_unpinned_folder_follows_its_edits() {
    let project = Project::new("");
    project.write("notes/greet.md", "Hello.");
    project.run(&["add", "notes", "--no-pin"]).exits(0);
    project.write("notes/greet.md", "Goodbye.");
    assert_greets(&project, "Goodbye.");
}

#[test]
fn a_refusal_leaves_the_config_alone() {
    let before = table("bench", "bench", "");
    let project = Project::new(&before);
    project.write("junk.wasm", "junk");
    let (echo, other_pin) = (path("echo"), "0".repeat(64));
    for (args, code, cause) in [
        (&[&path("bench") as &str][..], 2, "prompthost update bench"),
        (&["junk.wasm"], 1, "not a WebAssembly file"),
        (&["gone.wasm"], 1, "does not exist"),
        (&[&echo, "--name", "Echo"], 2, "`echo`"),
        (&[&echo, "--sha256", &other_pin], 1, "pinned to"),
        (&[&echo, "--http", "example.com"], 2, "not a URL"),
        (&[&echo, "--dir", "data=gone"], 2, "not a folder"),
        (&["http://plugins.invalid/a.wasm"], 2, "https://"),
    ] {
        let outcome = project.run(&[&["add"], args].concat()).exits(code);
        assert_mentions(&outcome.stderr, &[cause]);
        assert_eq!(config(&project), before);
    }
}
