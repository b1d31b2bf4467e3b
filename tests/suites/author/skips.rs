//! What could not run is reported as skipped, and runs once the cases file supplies what it needs.

use prompthost_tests::*;

use crate::{Report, edition, project};

fn extra(name: &str, more: &str) -> Project {
    project(&format!("settings.extras = ['{name}']\n{more}"))
}

#[test]
fn a_missing_folder_skips_the_prompt_and_the_rules_that_need_its_answer() {
    let report = Report::of(&extra("file", "[[case]]\nprompt = 'file'"), &[]);
    report
        .expect(
            "prompts-render",
            "skipped",
            &["prompt \"file\"", "grant to read /"],
        )
        .expect("deterministic", "skipped", &["prompt \"file\""])
        .expect("invisible-characters", "skipped", &[])
        .expect("cases", "skipped", &[]);
    assert_eq!(report.0["ok"], true);

    let project = extra(
        "file",
        "dirs.data = 'fixtures'\n[[case]]\nprompt = 'file'\ncontains = 'Hola'",
    );
    project.write("fixtures/hello.txt", "Hola");
    Report::of(&project, &[]).expect_clean();
}

#[test]
fn a_missing_backend_skips_until_a_reply_is_canned() {
    Report::of(&extra("fetch", ""), &[]).expect(
        "prompts-render",
        "skipped",
        &["grant to fetch https://api.example/items/"],
    );
    let reply = "[[http]]\nurl = 'https://api.example/items/7'\nbody = 'Seven'\n";
    Report::of(&extra("fetch", reply), &[]).expect(
        "prompts-render",
        "skipped",
        &["no canned reply matches GET"],
    );
    let case = "[[case]]\nprompt = 'fetch'\narguments.id = 7\ncontains = 'Seven'";
    Report::of(&extra("fetch", &format!("{reply}{case}")), &[]).expect_clean();
}

#[test]
fn an_embed_from_another_plugin_is_skipped() {
    Report::of(&extra("foreign", ""), &[])
        .expect("embeds-resolve", "skipped", &["logs://errors"])
        .expect("prompts-render", "skipped", &["logs://errors"]);
}

#[test]
fn a_refused_guess_is_no_failure_and_no_pass() {
    Report::of(&extra("order", ""), &[]).expect(
        "prompts-render",
        "skipped",
        &["no such order", "in a case"],
    );
    Report::of(
        &extra(
            "order",
            "[[case]]\nprompt = 'order'\narguments.id = 'ord_42'",
        ),
        &[],
    )
    .expect_clean();
}

#[test]
fn values_are_made_for_patterns_and_questions() {
    Report::of(&project("settings.extras = ['coded', 'question']"), &[]).expect_clean();
}

#[test]
fn a_pattern_that_yields_no_value_needs_a_case() {
    Report::of(&extra("riddle", ""), &[]).expect(
        "prompts-render",
        "skipped",
        &["no value could be made up"],
    );
    Report::of(
        &extra(
            "riddle",
            "[[case]]\nprompt = 'riddle'\narguments.code = 'c'",
        ),
        &[],
    )
    .expect_clean();
}

#[test]
fn a_missing_setting_skips_every_call() {
    let project = Project::empty();
    project.write("faulty.wasm", edition("needy"));
    let report = Report::of(&project, &[]);
    report
        .expect(
            "prompts-render",
            "skipped",
            &["\"owner\" is required", "cases file"],
        )
        .expect("names", "passed", &[]);
    assert_eq!(report.0["ok"], true);
}

#[test]
fn a_plugin_that_does_not_load_passes_nothing() {
    let project = Project::empty();
    project.write("faulty.wasm", "");
    let report = Report::of(&project, &[]);
    assert_eq!(report.with_status("failed"), ["contract"]);
    assert_eq!(
        report.with_status("skipped").len(),
        report.rules().count() - 1
    );
}

#[test]
fn a_missing_setting_skips_the_cases_too() {
    let project = project("[[case]]\nprompt = 'greet'\narguments.name = 'Ana'");
    project.write("faulty.wasm", edition("needy"));
    let report = Report::of(&project, &[]);
    report.expect("cases", "skipped", &["\"owner\" is required"]);
    assert_eq!(report.0["ok"], true);
    Report::of(&project, &["--set", "ownr=me"]).expect("cases", "failed", &["ownr"]);
}

#[test]
fn an_optional_setting_skips_only_the_calls_that_are_denied_without_it() {
    let project = project("[[case]]\nprompt = 'greet'\narguments.name = 'Ana'");
    let report = Report::of(&project, &["--set", "fault=needs-token"]);
    for rule in ["prompts-render", "no-traps", "cases"] {
        report.expect(rule, "skipped", &["needs the setting \"token\""]);
    }
    report.expect("resources-read", "passed", &[]);
    Report::of(
        &project,
        &["--set", "fault=needs-token", "--set", "token=t"],
    )
    .expect_clean();
    // The setting is just as absent here, but it is not the cause.
    Report::of(&project, &["--set", "fault=denies"]).expect(
        "prompts-render",
        "failed",
        &["not for you"],
    );
}

#[test]
fn the_content_pipeline_passes_without_its_setting() {
    let wasm = plugin("content-pipeline");
    let report = Report::of_plugin(&Project::empty(), wasm.to_str().unwrap(), &[]);
    report
        .expect(
            "resources-read",
            "skipped",
            &["needs the setting \"api_url\""],
        )
        .expect("prompts-render", "passed", &[]);
    assert_eq!(report.0["ok"], true);
}
