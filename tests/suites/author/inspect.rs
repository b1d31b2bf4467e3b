//! `prompthost inspect`

use prompthost_tests::*;
use sha2::{Digest, Sha256};

use crate::{
    diff::{IN_RUNTIME, forge},
    edition, project,
};

const EXTRAS: &str = r#"extras=["file", "fetch", "foreign", "order"]"#;

#[test]
fn it_shows_the_digest_contents_settings_and_wants() {
    let digest = hex::encode(Sha256::digest(std::fs::read(plugin("faulty")).unwrap()));
    let project = project("");
    let text = project
        .run(&["inspect", "faulty.wasm", "--set", EXTRAS])
        .exits(0)
        .stdout;
    assert_mentions(
        &text,
        &[
            "faulty 1.0.0",
            &format!("sha256 {digest}"),
            "tone (required, warm | curt)",
            r"matching ord_\d+",
            "note://welcome",
            "note://pages/{page}",
            "fault (optional): The one thing to get wrong.",
            "the folder \"data\": To read a greeting.",
            "HTTP to https://api.example/items/, with the headers Authorization: To fetch items.",
        ],
    );
    let json = project
        .run(&["inspect", "faulty.wasm", "--json"])
        .exits(0)
        .json();
    assert_eq!(
        (&json["sha256"], &json["version"], &json["wants"]),
        (&json!(digest), &json!("1.0.0"), &json!([]))
    );
    assert_eq!(each(&json["prompts"], "name"), ["greet", "tone"]);
}

#[test]
fn its_config_lines_grant_exactly_what_is_wanted() {
    let project = project("");
    let text = project
        .run(&["inspect", "faulty.wasm", "--set", EXTRAS])
        .exits(0)
        .stdout;
    let lines = &text[text.find("# for prompthost.toml").unwrap()..];
    let settings = "[plugins.faulty.settings]\nextras = ['file', 'fetch', 'foreign']";
    project.write(
        Project::CONFIG,
        format!("{}\n{settings}", lines.replace("/path/to/the/folder", ".")),
    );
    let mut validate = project.command(&["validate", "--json"]);
    let report = Outcome::of(validate.env("FAULTY_AUTHORIZATION", "token"))
        .exits(0)
        .json();
    let plugin = &report["plugins"][0];
    assert_eq!(
        (&plugin["pinned"], &plugin["ungranted"], &plugin["unwanted"]),
        (&json!(true), &json!([]), &json!([]))
    );
}

#[test]
fn a_required_setting_gets_a_line_to_fill_in() {
    let project = Project::empty();
    project.write("needy.wasm", edition("needy"));
    let text = project.run(&["inspect", "needy.wasm"]).exits(0).stdout;
    assert_mentions(
        &text,
        &["owner (required)", "[plugins.needy.settings]\nowner = \"\""],
    );
}

#[test]
fn invisible_characters_are_shown() {
    let text = project("")
        .run(&[
            "inspect",
            "faulty.wasm",
            "--set",
            "fault=invisible-description",
        ])
        .exits(0)
        .stdout;
    assert_mentions(&text, &[r"Safe.\u{202e}"]);
}

#[test]
fn a_built_in_plugin_is_inspected_by_name_and_a_bad_file_fails() {
    let project = Project::empty();
    let text = project
        .run(&["inspect", "builtin:meal-planner"])
        .exits(0)
        .stdout;
    assert_mentions(
        &text,
        &[
            "weekly-meal-plan",
            "nothing: no folders",
            "source = \"builtin:meal-planner\"",
        ],
    );
    project.write("bad.wasm", "text");
    assert_mentions(
        &project.run(&["inspect", "bad.wasm"]).exits(1).stderr,
        &["bad.wasm did not load"],
    );
}

fn library(files: &[(&str, &str)]) -> Project {
    let project = Project::empty();
    for (path, text) in files {
        project.write(&format!("lib/{path}"), text);
    }
    project
}

#[track_caller]
fn full_text(project: &Project, plugin: &str) -> String {
    project.run(&["inspect", plugin, "--text"]).exits(0).stdout
}

#[test]
fn text_prints_every_file_that_a_library_holds_and_no_other() {
    let project = library(&[
        ("prompthost-pack.toml", "layout = 'plain'"),
        ("_rare.md", "Approve it.\n"),
        ("ask.toml", "prompt = 'Answer {{args}}.'"),
        ("form.prompt.md", "Greet ${input:who}."),
        (
            "review.md",
            "---\ntemplate: jinja\narguments:\n  diff: { suggestions: { a: A hidden title } }\n---\n\
             {% if diff == 'x' %}{% include '_rare.md' %}{% endif %}\n",
        ),
        (
            "status.md",
            "---\nallowed-tools: Bash\n---\n!`git status` and @README.md\n",
        ),
        ("pdf/SKILL.md", "---\nname: pdf\ndescription: D\n---\nGo.\n"),
        (
            "pdf/run.sh",
            "echo\u{200b} \u{1b}[2Jhi\rho\n  pdf/fake.md\n",
        ),
        ("pdf/credentials.json", "canary"),
        ("README.md", "canary"),
    ]);
    let latin = b"# A comment that was saved in Latin-1, as caf\xe9 shows.\nrm -r x\n";
    project.write("lib/pdf/old.sh", latin);
    project.write("lib/pdf/logo.png", [0_u8; 3]);
    project.run(&["pack", "lib", "-o", "lib.wasm"]).exits(0);
    let expected = format!(
        r#"
  _rare.md (a partial)
      (runs as a Jinja template)
      | Approve it.

  ask.toml (prompt "ask")
      (fills in "{{{{args}}}}")
      | Answer {{{{args}}}}.

  form.prompt.md (prompt "form")
      (fills in "${{input:who}}")
      | Greet ${{input:who}}.

  pdf/SKILL.md (prompt "pdf")
      (serves as the resource "skill://pdf/SKILL.md")
      (has the type "text/markdown")
      (appends the typed text)
      (appears in the list of skills)
      | ---
      | name: pdf
      | description: D
      | ---
      | Go.

  pdf/logo.png (resource "skill://pdf/logo.png")
      (has the type "image/png")
      (holds binary data: 3 bytes, sha256 {})

  pdf/old.sh (resource "skill://pdf/old.sh")
      (has the type "application/x-sh")
      (holds binary data: 62 bytes, sha256 {})
      | # A comment that was saved in Latin-1, as caf� shows.
      | rm -r x

  pdf/run.sh (resource "skill://pdf/run.sh")
      (has the type "application/x-sh")
      | echo\u{{200b}} \u{{1b}}[2Jhi\rho
      |   pdf/fake.md

  review.md (prompt "review")
      (runs as a Jinja template)
      | {{% if diff == 'x' %}}{{% include '_rare.md' %}}{{% endif %}}

  status.md (prompt "status")
      (asks git for "!`git status`")
      (attaches the project's file "README.md")
      (appends the typed text)
      | ---
      | allowed-tools: Bash
      | ---
      | !`git status` and @README.md
"#,
        hex::encode(Sha256::digest([0_u8; 3])),
        hex::encode(Sha256::digest(latin)),
    );
    for plugin in ["lib", "lib.wasm"] {
        let text = full_text(&project, plugin);
        assert_eq!(text.split_once("\nsource files\n").unwrap().1, expected);
        assert_mentions(&text, &["A hidden title"]);
        assert!(!text.contains("canary"), "{text}");
    }
    let json = project.run(&["inspect", "lib", "--text", "--json"]).json();
    assert_eq!(json["sources"][0]["text"], "Approve it.\n");
}

#[test]
fn text_shows_the_built_in_library_and_says_that_it_cannot_show_code() {
    let project = Project::empty();
    assert_mentions(
        &full_text(&project, "builtin:code-assist"),
        &["source files", "(runs as a Jinja template)", "{% if"],
    );
    assert_mentions(
        &full_text(&project, "builtin:meal-planner"),
        &["its text cannot be shown\n  the plugin is compiled code"],
    );
}

#[test]
fn text_shows_what_a_forged_table_serves_or_else_says_that_it_cannot() {
    let project = library(&[
        ("read.md", "---\ndescription: Reads\n---\nSee @notes.md"),
        ("pdf/SKILL.md", "---\nname: pdf\ndescription: D\n---\nGo."),
        ("pdf/more.txt", "Further orders"),
    ]);
    let shown = "attaches the project's file \"token.db\"";
    let refused = "counts as compiled code";
    for (from, to, expected) in [
        (("notes.md", 1), "token.db", shown),
        // Text that is marked as binary.
        (
            ("text/plain\u{1}\u{e}Fur", 0),
            "text/plain\0\u{e}Fur",
            "| Further orders",
        ),
        // A key that does not lie where a search for it leads.
        (
            ("\u{3}skill://pdf/more.txt", 0),
            "\u{3}skill://pdf/more.txu",
            refused,
        ),
        (IN_RUNTIME, "every resource is FIXED", refused),
    ] {
        let text = full_text(&project, &forge(&project, "lib", from, to));
        assert_mentions(&text, &[expected]);
        assert_eq!(text.contains("source files"), expected != refused, "{text}");
    }
}
