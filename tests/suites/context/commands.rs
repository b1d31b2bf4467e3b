//! Shell lines and file references in unedited commands.

use super::*;

const RUN_THEM: &str = "Run them with your own tools";

fn get(developer: &Developer, file: &str, text: &str, arguments: Value) -> Value {
    developer.0.write(&format!("lib/{file}"), text);
    developer
        .serve("repo")
        .get(file.split('.').next().unwrap(), arguments)
        .unwrap()
}

#[test]
fn any_other_command_stays_text_with_one_line_for_the_model() {
    let developer = Developer::started();
    let others = [
        "touch ran",
        "git status; touch ran",
        "git status && touch ran",
        "git log | head -1",
        "git diff --output=ran",
        "git diff >ran",
        "git -c core.pager=x log",
        "git log $(touch ran)",
        "git log --format=%GS",
        "git diff -- '*.txt'",
        "git branch ran",
        "git commit -m x",
    ];
    let text = String::from_iter(others.map(|it| format!("!`{it}`\n")));
    let answer = get(
        &developer,
        "a.md",
        &format!("{text}On !`git branch --show-current`."),
        json!({}),
    );
    let (body, note) = first_text(&answer).split_once("\n\n").unwrap();
    assert_eq!(body, format!("{text}On main."));
    assert!(
        note.contains(RUN_THEM) && note.lines().count() == 1,
        "{note}"
    );
    assert_eq!(
        developer.sh("repo", "git status --short; git branch"),
        "* main\n"
    );
}

#[test]
fn typed_text_is_never_part_of_a_command_and_output_is_never_a_placeholder() {
    let developer = Developer::started();
    developer.sh(
        "repo",
        "git commit -q --allow-empty -m '$ARGUMENTS @b.txt !`git status`'",
    );
    let typed = "HEAD !`git status` @b.txt";
    let text = "!`git log -1 --format=%s` / !`git diff $ARGUMENTS` / @$ARGUMENTS";
    let answer = get(&developer, "a.md", text, json!({ "arguments": typed }));
    let start = format!("$ARGUMENTS @b.txt !`git status` / !`git diff {typed}` / @{typed}\n\n[");
    assert!(first_text(&answer).starts_with(&start), "{answer}");
    assert_eq!(answer["messages"].as_array().unwrap().len(), 1);
}

#[test]
fn a_file_is_attached_once_and_one_that_cannot_be_gets_a_note() {
    let developer = Developer::started();
    developer.sh(
        "repo",
        r"echo SECRET | tee .env built.txt >../outside.txt; echo built.txt >.gitignore; ln -s .env link.txt; ln -s ../outside.txt out.txt
          echo all: >Makefile; printf '\0' >zero.txt; seq 99999 >long.txt; echo ñ >año.md",
    );
    let text = "Read @b.txt, @./b.txt and @Makefile. @año.md @long.txt\nNot @.env @built.txt @link.txt @out.txt \
                @absent.md @zero.txt @src/../../outside.txt\nAsk @ana or a@b.txt.\n```\n@src/a.txt\n```\n";
    let answer = get(&developer, "a.md", text, json!({}));
    let notes = first_text(&answer)
        .strip_prefix(text)
        .unwrap()
        .trim()
        .lines();
    let noted = Vec::from_iter(notes.map(|it| it.split_once(" is not attached").unwrap().0));
    assert_eq!(
        noted,
        [
            "[@.env",
            "[@built.txt",
            "[@link.txt",
            "[@out.txt",
            "[@absent.md",
            "[@zero.txt",
            "[@src/../../outside.txt"
        ]
    );
    let files = answer["messages"].as_array().unwrap()[1..]
        .iter()
        .map(|it| it["content"]["resource"].clone());
    let files = Value::from_iter(files);
    assert_eq!(
        each(&files, "uri"),
        [
            "project://b.txt",
            "project://Makefile",
            "project://a%C3%B1o.md",
            "project://long.txt"
        ]
    );
    assert_eq!(each(&files, "text")[..3], ["b\n", "all:\n", "ñ\n"]);
    assert!(each(&files, "text")[3].ends_with("over 256 KiB.]\n"));
}

#[test]
fn each_dialect_has_its_own_spelling() {
    let developer = Developer::started();
    let gemini = get(
        &developer,
        "a.toml",
        "prompt = 'On !{git branch --show-current}: @{b.txt} !{ls {{args}}}'",
        json!({}),
    );
    assert!(
        first_text(&gemini).starts_with("On main: @{b.txt} !{ls }\n\n["),
        "{gemini}"
    );
    assert!(all_text(&gemini).ends_with("]\n\nb\n"));
    let editor = get(
        &developer,
        "b.prompt.md",
        "See #file:b.txt !`git status`",
        json!({}),
    );
    assert_eq!(all_text(&editor), "See #file:b.txt !`git status`\nb\n");
    let saved = get(
        &developer,
        "c.md",
        "\u{feff}!`git branch --show-current`\r\n@b.txt\r\n",
        json!({}),
    );
    assert_eq!(all_text(&saved), "main\n@b.txt\n\nb\n");
}

#[test]
fn without_the_grant_the_text_is_served_as_it_is() {
    let developer = Developer::started();
    developer.grant("");
    let text = "!`git status` !`ls` @b.txt @absent.md";
    assert_eq!(all_text(&get(&developer, "a.md", text, json!({}))), text);
    let packed = developer.run("", &["pack", "lib", "-o", "a.wasm"]).exits(0);
    assert_mentions(
        &packed.stdout,
        &["a.md:1: reads git and files of the project", "!`ls`"],
    );

    developer.grant("dirs.project.current = true");
    assert_mentions(
        &all_text(&get(&developer, "a.md", text, json!({}))),
        &["!`git status`", "git is not granted", RUN_THEM, "\nb\n"],
    );
}

#[test]
fn a_library_wants_only_what_its_files_use() {
    for (text, wanted) in [
        ("Ask @ana. !`ls`", json!([])),
        ("See @./forms.md", json!([])),
        ("@README.md", json!([{ "dir": "project" }])),
        (
            "!`git status`",
            json!([{ "dir": "project" }, { "git": "project" }]),
        ),
        ("---\ntemplate: jinja\n---\n{{ today() }}", json!([])),
        (
            "---\ntemplate: jinja\n---\n{{ read_file('a') }}",
            json!([{ "dir": "project" }]),
        ),
    ] {
        let project = Project::empty();
        project.write("lib/a/SKILL.md", text);
        project.write("lib/a/forms.md", "Its own");
        let shown = project.run(&["inspect", "./lib", "--json"]).exits(0).json();
        let wants = shown["wants"]
            .as_array()
            .unwrap()
            .iter()
            .map(|it| it["capability"].clone());
        assert_eq!(Value::from_iter(wants), wanted, "{text}");
    }
}

#[test]
fn sync_sends_a_live_command_to_the_server_and_writes_nothing_of_the_project() {
    let developer = Developer::started();
    developer
        .0
        .write("lib/live.md", "On !`git branch --show-current`");
    let synced = || {
        developer.run("repo", &["sync", "claude-code"]).exits(0);
        fs::read_to_string(developer.path("home/.claude/commands/live.md")).unwrap()
    };
    let file = synced();
    assert!(
        file.contains("get_prompt") && !file.contains("On main"),
        "{file}"
    );
    developer.grant("");
    assert_mentions(&synced(), &["On !\u{2060}`git branch"]);
}
