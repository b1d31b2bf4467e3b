//! A report as JUnit XML: one suite for the rules and one for the author's cases.

use super::{
    invisible::reveal,
    report::{Note, Report, Status},
};

struct Test<'a> {
    name: &'a str,
    status: Status,
    summary: &'a str,
    detail: String,
}

impl Report {
    pub fn junit(&self) -> String {
        let lines = |notes: &[Note]| {
            notes
                .iter()
                .map(|note| format!("{note}\n"))
                .collect::<String>()
        };
        let rules = self.rules.iter().map(|rule| {
            let (summary, detail) = match rule.status {
                Status::Skipped => ("it could not run in full", lines(&rule.skipped)),
                Status::NotApplicable => ("it does not apply to this plugin", String::new()),
                _ => (
                    rule.reason,
                    format!("{}fix: {}", lines(&rule.findings), rule.fix),
                ),
            };
            Test {
                name: rule.id,
                status: rule.status,
                summary,
                detail,
            }
        });
        let cases = self.cases.iter().map(|case| {
            let detail = case.message.as_deref().unwrap_or_default();
            Test {
                name: &case.name,
                status: case.status,
                summary: detail.lines().next().unwrap_or_default(),
                detail: detail.to_owned(),
            }
        });
        let name = &self.plugin.name;
        format!(
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"{}\">\n{}{}</testsuites>",
            escape(name),
            suite(&format!("{name}.rules"), &rules.collect::<Vec<_>>()),
            suite(&format!("{name}.cases"), &cases.collect::<Vec<_>>()),
        )
    }
}

fn suite(name: &str, tests: &[Test]) -> String {
    let name = escape(name);
    let (mut body, mut failures, mut skipped) = (String::new(), 0, 0);
    for test in tests {
        let (summary, detail) = (escape(test.summary), escape(&test.detail));
        let verdict = match test.status {
            Status::Passed | Status::Allowed => String::new(),
            Status::Warned => format!("<system-out>warning: {summary}\n{detail}</system-out>"),
            Status::Failed => {
                failures += 1;
                format!("<failure message=\"{summary}\">{detail}</failure>")
            }
            Status::Skipped | Status::NotApplicable => {
                skipped += 1;
                format!("<skipped message=\"{summary}\">{detail}</skipped>")
            }
        };
        let test = escape(test.name);
        body +=
            &format!("    <testcase classname=\"{name}\" name=\"{test}\">{verdict}</testcase>\n");
    }
    format!(
        "  <testsuite name=\"{name}\" tests=\"{}\" failures=\"{failures}\" errors=\"0\" skipped=\"{skipped}\">\n{body}  </testsuite>\n",
        tests.len()
    )
}

/// XML cannot hold control characters, U+FFFE or U+FFFF in any spelling.
fn escape(text: &str) -> String {
    reveal(text)
        .replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;")
}
