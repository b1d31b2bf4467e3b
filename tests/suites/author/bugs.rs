//! A plugin that crashes, throws or answers `internal` fails, and the report shows what it logged.

use prompthost_tests::*;

use crate::{Report, project};

/// API-1, which the completer offers, never reaches the division. No case has an odd value.
const TRACKER: &str = r#"
    settings.extras = ["triage"]
    dirs.guides = "guides"
    http = [
        { url = "https://tracker.example/hours/API-1", body = "0" },
        { url = "https://tracker.example/hours/API-7", body = "12" },
    ]
    [[case]]
    prompt = "triage"
    arguments = { key = "API-1", team = "Web" }
    [[case]]
    prompt = "triage"
    arguments = { key = "API-7", people = 4, team = "Ops" }
"#;

fn tracker(cases: &str, options: &[&str]) -> Report {
    let project = project(cases);
    project.write("guides/triage.md", "Reproduce it.");
    Report::of(&project, options)
}

#[test]
fn the_tracker_is_clean_without_its_bugs() {
    tracker(TRACKER, &[]).expect_clean();
}

#[test]
fn three_exceptions_are_found_with_their_traces() {
    let report = tracker(TRACKER, &["--set", "fault=throws"]);
    assert_eq!(report.with_status("failed"), ["no-traps"]);
    report.expect(
        "no-traps",
        "failed",
        &[
            "argument \"people\": with zero, and with key=\"API-7\" team=\"Ops\": \
             [bug] it raised ZeroDivisionError at plugin.py:31\n\
             | Traceback:\n|   File \"plugin.py\", line 31\n| ZeroDivisionError: division by zero",
            "argument \"key\": typing a blank value",
            "| IndexError: list index out of range",
            "the cursor of its list of resources: with an empty value: \
             [bug] it raised ValueError at plugin.py:47",
        ],
    );
}

#[test]
fn three_panics_are_found_with_their_file() {
    let report = tracker(TRACKER, &["--set", "fault=panics"]);
    let causes = [
        "divide by zero",
        "| no first word",
        "| cannot parse integer",
    ];
    report.expect("no-traps", "failed", &causes);
    assert_eq!(
        report
            .0
            .to_string()
            .matches("faulty/src/tracker.rs:")
            .count(),
        3
    );
}

#[test]
fn a_case_with_its_own_settings_is_built_on_too() {
    tracker(&format!("{TRACKER}settings.fault = 'throws'"), &[])
        .expect("no-traps", "failed", &["ZeroDivisionError", "IndexError"])
        .expect("cases", "passed", &[]);
}

#[test]
fn odd_values_that_never_pass_a_request_prove_nothing() {
    let cases = "settings = { extras = ['triage'] }\nhttp = [{ url = 'https://tracker.example/' }]";
    tracker(cases, &[]).expect(
        "no-traps",
        "skipped",
        &["argument \"people\"", "no canned reply"],
    );
}

#[test]
fn a_missing_grant_excuses_no_exception() {
    let cases =
        "settings = { extras = ['file'], fault = 'trusts-grant' }\ncase = [{ prompt = 'file' }]";
    Report::of(&project(cases), &[])
        .expect(
            "prompts-render",
            "failed",
            &["[bug] it raised OSError", "refused a grant to read /"],
        )
        .expect("cases", "failed", &["| OSError: no such file"]);
}

#[test]
fn a_denial_a_dead_backend_and_a_bug_look_different() {
    for (fault, says) in [
        ("denies", "[denied] not for you"),
        ("backend-down", "[unavailable] the backend is down"),
        ("internal-error", "[bug] told to fail"),
        ("crash", "[bug] it crashed"),
    ] {
        let report = Report::of(&project(""), &["--set", &format!("fault={fault}")]);
        report.expect("prompts-render", "failed", &[says]);
    }
}

#[test]
fn the_log_beside_a_finding_is_bounded_and_escaped() {
    let project = project("settings.fault = 'logs-much'");
    let text = project.run(&["check", "faulty.wasm"]).exits(1).stdout;
    let cut = format!("| \\u{{1b}}[2J{}…\n", "x".repeat(296));
    // The panic comes after the call has used up its room in the server's log.
    assert_mentions(
        &text,
        &["| … (61 lines)\n", "| line 62\n", &cut, "| the last word\n"],
    );
    for absent in ["line 61\n", "only news", "\u{1b}", "server's log"] {
        assert!(!text.contains(absent), "{absent}");
    }
}

#[test]
fn a_template_that_fails_on_an_odd_value_fails() {
    let project = Project::empty();
    let head = "---\ntemplate: jinja\narguments:\n  people: { type: integer, default: 2 }\n---\n";
    project.write(
        "lib/share.md",
        format!("{head}Each gets {{{{ 10 // people }}}}."),
    );
    Report::of_plugin(&project, "lib", &[]).expect(
        "no-traps",
        "failed",
        &["with zero", "share.md:6"],
    );
}
