//! How far `check` goes before it stops trying.

use prompthost_tests::*;

use crate::{Report, project};

fn with_extra(name: &str) -> Report {
    Report::of(
        &project(&format!("settings = {{ extras = ['{name}'] }}")),
        &[],
    )
}

#[test]
fn it_tries_the_first_thousand_choices_and_says_so() {
    // The last choice would crash.
    let report = with_extra("many-choices");
    assert_eq!(report.0["ok"], true);
    assert_mentions(&report.0.to_string(), &["only the first 1000 choices"]);
}

#[test]
fn it_tries_every_combination_of_up_to_64() {
    // In both prompts, only one combination crashes.
    with_extra("64-cells").expect("prompts-render", "failed", &["row=\"5\"", "column=\"8\""]);
    assert_eq!(with_extra("65-cells").0["ok"], true);
}

#[test]
fn it_answers_five_rounds_of_questions() {
    with_extra("5-questions").expect("prompts-render", "passed", &[]);
    with_extra("6-questions").expect("prompts-render", "failed", &["more after 5 rounds"]);
}
