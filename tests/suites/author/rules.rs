//! Each rule against a plugin that breaks it. Each test is named after its rule.

use prompthost_tests::*;

use crate::{Report, edition, patched, project};

fn with_fault(fault: &str) -> Report {
    Report::of(&project(""), &["--set", &format!("fault={fault}")])
}

fn of_bytes(bytes: impl AsRef<[u8]>) -> Report {
    let project = Project::empty();
    project.write("faulty.wasm", bytes);
    Report::of(&project, &[])
}

/// A test for each rule, with the faults that it must catch and what it must say of each.
macro_rules! catches {
    ($($rule:ident $status:literal: $($fault:literal => $says:literal),+;)+) => {$(
        #[test]
        fn $rule() {
            let id = stringify!($rule).replace('_', "-");
            $(
                let report = with_fault($fault);
                report.expect(&id, $status, &[$says]);
                assert_eq!(report.0["ok"], $status == "warned", "{}", $fault);
            )+
        }
    )+};
}

catches! {
    names "failed":
        "twin-prompts" => "\"greet\" is declared twice",
        "plugin-name" => "\"Not Valid\"";
    uris "failed":
        "no-scheme" => "scheme",
        "space-in-uri" => "\"note://a b\" holds ' '",
        "icon" => "javascript:";
    templates "failed":
        "open-brace" => "never closed";
    arguments "failed":
        "bad-default" => "its default must be a whole number",
        "bad-choice" => "a choice must be a whole number";
    wants "failed":
        "want-url" => "must start with http",
        "want-reason" => "no reason";
    mime_types "failed":
        "mime" => "\"markdown\" is not a MIME type",
        "image-type" => "not an image type";
    prompts_render "failed":
        "crash" => "crashed",
        "crashes-on-choice" => "tone=\"curt\"",
        "internal-error" => "told to fail",
        "no-messages" => "no messages",
        "bad-question" => "on demand";
    resources_read "failed":
        "unreadable" => "note://welcome",
        "unreadable-page" => "note://pages/two",
        "answers-elsewhere" => "note://gone";
    template_round_trip "failed":
        "ambiguous-template" => "\"extra://x-y-z\", which reads back",
        "shadowed-template" => "another claim takes every URI";
    links_resolve "failed":
        "dead-link" => "note://gone",
        "mistyped-link" => "notes://welcome";
    embeds_resolve "failed":
        "dead-embed" => "note://gone",
        "dead-optional-embed" => "other://gone";
    listed_uris "failed":
        "stray-item" => "other://two";
    paging_ends "failed":
        "repeated-cursor" => "repeats the cursor",
        "repeated-item" => "again",
        "endless-pages" => "after 1000 pages",
        "bulky-pages" => "after 10 pages";
    completions_valid "failed":
        "completer-fails" => "told to fail",
        "completer-repeats" => "\"Ana\" twice",
        "invalid-completion" => "must match the pattern";
    skills "failed":
        "stale-skill" => "is listed with";
    deterministic "failed":
        "random" => "another answer";
    no_traps "failed":
        "slices-bytes" => "non-ASCII",
        "blank" => "a blank value",
        "huge" => "a huge value",
        "divides" => "zero",
        "completer-slices" => "the completer of prompt \"greet\"",
        "read-throws" => "UnicodeError: not ASCII",
        "trusts-skill-uri" => "a skill that it does not have",
        "trusts-cursor" => "the cursor";
    undeclared_capabilities "failed":
        "fetches" => "fetch https://undeclared.example/";
    headroom "warned":
        "memory" => "of 128.0 MiB",
        "output" => "of 8.0 MiB",
        "amplifies" => "output limit";
    declared_values "warned":
        "refuses-choice" => "tone=\"curt\"";
    invisible_characters "warned":
        "invisible" => "message 2 holds the invisible U+E0041",
        "invisible-description" => "U+202E";
    client_names "warned":
        "spaced-name" => "say hello";
    client_arguments "warned":
        "optional-first" => "2 arguments; the required \"name\" follows an optional one";
    client_commands "warned":
        "command" => "would run \"!`git status`\"",
        "file" => "would read \"@~/notes.txt\"";
    client_content "warned":
        "link" => "is a link",
        "embed-first" => "first message is not text";
}

#[test]
fn contract() {
    let wrong_signature = r#"(component
        (core module $m (func (export "f")))
        (core instance $i (instantiate $m))
        (func $f (canon lift (core func $i "f")))
        (instance $manifest (export "describe" (func $f)))
        (export "prompthost:plugin/manifest@1.0.0" (instance $manifest)))"#;
    for (text, says) in [
        ("(module)", "not a component"),
        ("(component)", "does not export"),
        (wrong_signature, "`describe` does not match"),
    ] {
        of_bytes(wat::parse_str(text).unwrap()).expect("contract", "failed", &[says]);
    }
    of_bytes("not wasm").expect("contract", "failed", &["not a WebAssembly file"]);
}

#[test]
fn describe() {
    of_bytes(edition("broke"))
        .expect("contract", "passed", &[])
        .expect(
            "describe",
            "failed",
            &["with no settings", "| KeyError: 'fault'"],
        );
}

#[test]
fn exports() {
    of_bytes(patched("plugin/prompts@", "plugin/promptz@")).expect(
        "exports",
        "failed",
        &["does not export the `prompts`"],
    );
}

#[test]
fn files() {
    let project = Project::empty();
    project.write("lib/good.md", "Good");
    let check = || project.run(&["check", "lib"]);
    assert_mentions(&check().exits(0).stdout, &["ok       files"]);
    project.write("lib/open.md", "---\nname: x\n");
    assert_mentions(
        &check().exits(1).stdout,
        &["FAILED   files", "open.md:1", "ok       prompts-render"],
    );
}

#[test]
fn cases() {
    let project = project("[[case]]\nread = 'note://welcome'\ntext = 'Go away.'");
    Report::of(&project, &[]).expect("cases", "failed", &["line 1", "-Go away.", "+Welcome."]);
}

#[test]
fn the_fixture_breaks_no_rule_until_it_is_told_to() {
    let report = Report::of(&project(""), &[]);
    report.expect_clean();
    assert_eq!(
        report.with_status("not-applicable"),
        [
            "files",
            "links-resolve",
            "cases",
            "hidden-text",
            "conflict-markers",
            "placeholders",
            "front-matter",
            "skill-links",
            "prompt-size"
        ]
    );
}

#[test]
fn every_rule_has_a_test_and_a_line_in_the_manual() {
    let manual = std::fs::read_to_string(root().join("docs/check.md")).unwrap();
    let tests = concat!(include_str!("rules.rs"), include_str!("mistakes.rs"));
    for rule in Report::of(&project(""), &[]).rules() {
        let id = rule["id"].as_str().unwrap();
        let name = id.replace('-', "_");
        assert!(
            tests.contains(&format!("\n    {name} \"")) || tests.contains(&format!("fn {name}()")),
            "{id} has no test"
        );
        assert!(
            manual.contains(&format!("| `{id}` |")),
            "{id} is not in the manual"
        );
    }
}
