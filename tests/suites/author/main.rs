//! The author's tools: `check`, cases files, `inspect` and `diff`.

mod bugs;
mod cases;
mod diff;
mod inspect;
mod large;
mod limits;
mod mistakes;
mod pull_requests;
mod reports;
mod rules;
mod shipped;
mod skips;

use prompthost_tests::*;

/// A project that holds the `faulty` fixture as `faulty.wasm`, with `cases` beside it.
fn project(cases: &str) -> Project {
    let project = Project::empty();
    project.write("faulty.wasm", std::fs::read(plugin("faulty")).unwrap());
    if !cases.is_empty() {
        project.write("cases.toml", cases);
    }
    project
}

/// The `faulty` fixture with some of its bytes overwritten by as many others.
fn patched(from: &str, to: &str) -> Vec<u8> {
    let mut bytes = std::fs::read(plugin("faulty")).unwrap();
    let windows = bytes.windows(from.len()).enumerate();
    let places: Vec<_> = windows
        .filter(|(_, window)| *window == from.as_bytes())
        .map(|(at, _)| at)
        .collect();
    assert!(!places.is_empty(), "the fixture does not hold {from:?}");
    for at in places {
        bytes[at..at + from.len()].copy_from_slice(to.as_bytes());
    }
    bytes
}

/// Another edition of the fixture: `later` is an update, `broke` cannot be described without
/// settings, `needy` requires one, and `other` behaves as the first does.
fn edition(name: &str) -> Vec<u8> {
    patched("edition:first", &format!("edition:{name}"))
}

/// What `check --json` printed.
struct Report(Value);

impl Report {
    /// Checks the project's `faulty.wasm`.
    #[track_caller]
    fn of(project: &Project, options: &[&str]) -> Self {
        Self::of_plugin(project, "faulty.wasm", options)
    }

    #[track_caller]
    fn of_plugin(project: &Project, plugin: &str, options: &[&str]) -> Self {
        let outcome = project.run(&[&["check", plugin, "--json"], options].concat());
        let report = Self(outcome.json());
        let failed = !report.with_status("failed").is_empty();
        assert_eq!(
            (outcome.code, &report.0["ok"]),
            (failed.into(), &json!(!failed))
        );
        report
    }

    fn rules(&self) -> impl Iterator<Item = &Value> {
        self.0["rules"].as_array().unwrap().iter()
    }

    fn with_status(&self, status: &str) -> Vec<&str> {
        let rules = self.rules().filter(|rule| rule["status"] == status);
        rules.map(|rule| rule["id"].as_str().unwrap()).collect()
    }

    /// Asserts a rule's status, and that its notes hold each of `parts`.
    #[track_caller]
    fn expect(&self, id: &str, status: &str, parts: &[&str]) -> &Self {
        let rule = self.rules().find(|rule| rule["id"] == id).unwrap();
        assert_eq!(rule["status"], status, "{rule:#}");
        let notes = rule[if status == "skipped" {
            "skipped"
        } else {
            "findings"
        }]
        .as_array()
        .unwrap();
        let text = |note: &Value, key| note[key].as_str().unwrap().to_owned();
        let lines: Vec<_> = notes
            .iter()
            .map(|note| text(note, "subject") + ": " + &text(note, "message"))
            .collect();
        assert_mentions(&lines.join("\n"), parts);
        self
    }

    /// Asserts that nothing failed, warned or was skipped.
    #[track_caller]
    fn expect_clean(&self) {
        let unclean = self
            .rules()
            .filter(|rule| rule["status"] != "passed" && rule["status"] != "not-applicable");
        let unclean: Value = unclean.cloned().collect();
        assert_eq!(unclean, json!([]), "{unclean:#}");
    }
}
