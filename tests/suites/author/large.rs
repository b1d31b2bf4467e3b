//! A library that is large enough for `check` to call it on several threads.

use prompthost_tests::*;

use crate::Report;

const PROMPTS: usize = 240;

#[test]
fn each_finding_and_each_lack_stays_with_its_own_prompt_in_order() {
    let project = Project::empty();
    let want = "[[http]]\nurl = 'https://tracker.example.com/'";
    project.write("lib/prompthost-pack.toml", want);
    for number in 0..PROMPTS {
        let body = match number % 3 {
            0 => "{{ n }}".to_owned(),
            1 => "{{ 10 // n }}".to_owned(),
            _ => format!("{{{{ fetch('https://tracker.example.com/p{number:03}') }}}}"),
        };
        let head = "---\ntemplate: jinja\narguments: { n: { type: integer, default: 1 } }\n---";
        project.write(&format!("lib/p{number:03}.md"), format!("{head}\n{body}"));
    }
    let report = Report::of_plugin(&project, "lib", &[]);
    let rule = |id| report.rules().find(|rule| rule["id"] == id).unwrap();
    let names = |first| (first..PROMPTS).step_by(3).map(|it| format!("p{it:03}"));

    let findings = &rule("no-traps")["findings"];
    let subjects = names(1).map(|name| format!("prompt \"{name}\", argument \"n\""));
    assert_eq!(each(findings, "subject"), Vec::from_iter(subjects));
    for message in each(findings, "message") {
        assert_mentions(message, &["with zero", "[bug]"]);
        assert!(!message.contains("tracker"), "{message}");
    }

    let rendering = rule("prompts-render");
    assert_eq!(rendering["checked"], PROMPTS / 3 * 2);
    let skips = each(&rendering["skipped"], "message");
    assert_eq!(skips.len(), PROMPTS / 3);
    for (message, name) in skips.into_iter().zip(names(2)) {
        assert_mentions(message, &["needs a grant", &format!("example.com/{name}")]);
    }
}
