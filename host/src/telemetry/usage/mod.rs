//! Adds up audit lines: what was used, by whom, and what failed.

mod line;

use std::{
    collections::BTreeMap,
    io::{self, BufRead},
};

use serde::Serialize;

use self::line::Line;

/// The methods that deliver a prompt or a resource. Completing and subscribing do not.
const USES: [&str; 6] = [
    "prompts/get",
    "resources/read",
    "tools/call",
    "skills/get",
    "agent-skills",
    "embed",
];

#[derive(Default)]
pub struct Usage {
    /// Lines before this time, in the log's own form, are passed over.
    since: String,
    pub audit_lines: u64,
    pub damaged_lines: u64,
    /// The times of the first and the last line that counted.
    pub period: Option<(String, String)>,
    /// By plugin, and the prompt, resource or template as that plugin declared it.
    pub items: BTreeMap<(String, String), Item>,
    pub callers: BTreeMap<String, Count>,
    /// Gets and reads of something that no plugin offered to the caller.
    pub unknown: u64,
    pub refused_logins: u64,
}

#[derive(Default)]
pub struct Item {
    pub count: Count,
    pub callers: BTreeMap<String, Count>,
    pub versions: BTreeMap<Version, Count>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Version {
    pub canary: bool,
    pub version: Option<String>,
    pub sha256: Option<String>,
}

#[derive(Default, Serialize)]
pub struct Count {
    pub calls: u64,
    pub failed: u64,
    /// The failures, by outcome.
    pub failures: BTreeMap<String, u64>,
}

impl Count {
    fn add(&mut self, outcome: &str) {
        self.calls += 1;
        if !matches!(outcome, "ok" | "cancelled") {
            self.failed += 1;
            *self.failures.entry(outcome.into()).or_default() += 1;
        }
    }
}

impl Usage {
    pub fn since(since: String) -> Self {
        Self {
            since,
            ..Self::default()
        }
    }

    pub fn read(&mut self, log: impl BufRead) -> io::Result<()> {
        for bytes in log.split(b'\n') {
            match Line::parse(&String::from_utf8_lossy(&bytes?)) {
                Some(Ok(line)) => self.add(line),
                Some(Err(_)) => self.damaged_lines += 1,
                None => {}
            }
        }
        Ok(())
    }

    fn add(&mut self, line: Line) {
        self.audit_lines += 1;
        if line.time < self.since {
            return;
        }
        let (first, last) = self
            .period
            .get_or_insert_with(|| (line.time.clone(), String::new()));
        if line.time < *first {
            first.clone_from(&line.time);
        }
        if line.time > *last {
            *last = line.time;
        }
        match (&*line.method, line.item) {
            ("login", _) => self.refused_logins = self.refused_logins.saturating_add(line.count),
            ("prompts/get" | "resources/read", None) => self.unknown += 1,
            (method, Some(name)) if USES.contains(&method) => {
                let item = self.items.entry((line.plugin, name)).or_default();
                let version = Version {
                    canary: line.canary,
                    version: line.version,
                    sha256: line.sha256,
                };
                for count in [
                    &mut item.count,
                    item.versions.entry(version).or_default(),
                    item.callers.entry(line.caller.clone()).or_default(),
                    self.callers.entry(line.caller).or_default(),
                ] {
                    count.add(&line.outcome);
                }
            }
            _ => {}
        }
    }
}
