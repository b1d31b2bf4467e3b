//! A report as JUnit XML: one suite for the rules and one for the author's cases.

use std::io;

use quick_xml::{
    Writer,
    events::{BytesDecl, BytesText, Event},
};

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
    pub fn junit(&self) -> anyhow::Result<String> {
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
        let mut xml = Writer::new(Vec::new());
        xml.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
        let suites = xml
            .create_element("testsuites")
            .with_attribute(("name", &*printable(name)));
        suites.write_inner_content(|xml| {
            suite(xml, &format!("{name}.rules"), &Vec::from_iter(rules))?;
            suite(xml, &format!("{name}.cases"), &Vec::from_iter(cases))
        })?;
        Ok(String::from_utf8(xml.into_inner())?)
    }
}

fn suite(xml: &mut Writer<Vec<u8>>, name: &str, tests: &[Test]) -> io::Result<()> {
    let name = &*printable(name);
    let count = |of: &[Status]| {
        tests
            .iter()
            .filter(|it| of.contains(&it.status))
            .count()
            .to_string()
    };
    let attributes = [
        ("name", name),
        ("tests", &tests.len().to_string()),
        ("failures", &count(&[Status::Failed])),
        ("errors", "0"),
        ("skipped", &count(&[Status::Skipped, Status::NotApplicable])),
    ];
    let suite = xml.create_element("testsuite").with_attributes(attributes);
    suite.write_inner_content(|xml| {
        for test in tests {
            xml.write_event(Event::Text(BytesText::new("\n")))?;
            let names = [("classname", name), ("name", &printable(test.name))];
            let case = xml.create_element("testcase").with_attributes(names);
            case.write_inner_content(|xml| verdict(xml, test))?;
        }
        Ok(())
    })?;
    Ok(())
}

fn verdict(xml: &mut Writer<Vec<u8>>, test: &Test) -> io::Result<()> {
    let (summary, mut detail) = (printable(test.summary), printable(&test.detail));
    let message = ("message", &*summary);
    let element = match test.status {
        Status::Passed | Status::Allowed => return Ok(()),
        Status::Warned => {
            detail = format!("warning: {summary}\n{detail}");
            xml.create_element("system-out")
        }
        Status::Failed => xml.create_element("failure").with_attribute(message),
        Status::Skipped | Status::NotApplicable => {
            xml.create_element("skipped").with_attribute(message)
        }
    };
    element
        .write_text_content(BytesText::new(&detail))
        .map(drop)
}

/// XML cannot hold control characters, U+FFFE or U+FFFF in any spelling.
fn printable(text: &str) -> String {
    reveal(text).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
}
