//! What a check found, and how it reads.

use std::{
    fmt::{self, Display},
    sync::Arc,
    time::Duration,
};

use bytesize::ByteSize;
use prompthost_core::{grants::Limits, model::text::escape_line};
use prompthost_pack::Account;
use serde::Serialize;

use super::{invisible::reveal, rule::Severity};

/// Notes under one rule in the text report. JSON and JUnit hold them all.
const NOTES_SHOWN: usize = 10;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Status {
    Passed,
    Failed,
    Warned,
    /// A warning that the cases file accepts.
    Allowed,
    /// Nothing was wrong, but some or all of it could not run.
    Skipped,
    /// The plugin has nothing that the rule is about.
    NotApplicable,
}

#[derive(Debug, Clone, Serialize)]
pub struct Note {
    pub subject: String,
    pub message: String,
}

impl Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{}: {}",
            escape_line(&self.subject),
            self.message.trim_end()
        )
    }
}

#[derive(Debug, Clone, Serialize)]
pub struct Identity {
    pub name: String,
    /// Absent if it could not be described.
    pub version: Option<String>,
    pub sha256: String,
}

impl Display for Identity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let words: Vec<_> = [&self.name]
            .into_iter()
            .chain(&self.version)
            .map(|word| escape_line(word))
            .collect();
        write!(f, "{} (sha256 {})", words.join(" "), self.sha256)
    }
}

#[derive(Debug, Serialize)]
pub struct RuleReport {
    pub id: &'static str,
    pub status: Status,
    pub severity: Severity,
    pub reason: &'static str,
    pub fix: &'static str,
    /// How many subjects it reached a verdict on.
    pub checked: usize,
    pub findings: Vec<Note>,
    pub skipped: Vec<Note>,
}

#[derive(Debug, Serialize)]
pub struct CaseReport {
    pub name: String,
    pub status: Status,
    pub message: Option<String>,
}

/// The most that one ordinary call took.
#[derive(Debug, Serialize)]
pub struct Headroom {
    time_ms: f64,
    memory_bytes: usize,
    output_bytes: usize,
}

impl From<Usage> for Headroom {
    fn from(usage: Usage) -> Self {
        Self {
            time_ms: usage.time.as_micros() as f64 / 1e3,
            memory_bytes: usage.memory,
            output_bytes: usage.output,
        }
    }
}

/// The result of [`super::check`]. It displays as text and serializes as JSON.
#[derive(Debug, Serialize)]
pub struct Report {
    /// Whether no rule failed. Warnings and skips do not count against it.
    pub ok: bool,
    pub(super) plugin: Identity,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) library: Option<Arc<Account>>,
    pub(super) rules: Vec<RuleReport>,
    pub(super) cases: Vec<CaseReport>,
    pub(super) headroom: Option<Headroom>,
}

impl Report {
    /// Fails each rule that warned. Those that the cases file allows stay as they are.
    pub fn fail_warnings(&mut self) {
        for rule in self
            .rules
            .iter_mut()
            .filter(|it| it.status == Status::Warned)
        {
            rule.status = Status::Failed;
            self.ok = false;
        }
    }
}

impl Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.plugin)?;
        self.rules.iter().try_for_each(|rule| rule.fmt(f))?;
        for line in self.library.iter().flat_map(|account| account.lines()) {
            writeln!(f, "{}", reveal(&line))?;
        }
        if let Some(used) = &self.headroom {
            let (limits, size) = (Limits::default(), |bytes| ByteSize(bytes as u64));
            writeln!(
                f,
                "at most, one call took {:.1} ms of {:?}, {} of {} memory and {} of {} output",
                used.time_ms,
                limits.time,
                size(used.memory_bytes),
                size(limits.memory),
                size(used.output_bytes),
                size(limits.output),
            )?;
        }
        let rules = |status| {
            self.rules
                .iter()
                .filter(|rule| rule.status == status)
                .count()
        };
        write!(
            f,
            "rules: {} passed, {} failed, {} warned, {} skipped",
            rules(Status::Passed),
            rules(Status::Failed),
            rules(Status::Warned),
            rules(Status::Skipped),
        )?;
        if !self.cases.is_empty() {
            let passed = self
                .cases
                .iter()
                .filter(|case| case.status == Status::Passed);
            write!(
                f,
                "; cases: {} of {} passed",
                passed.count(),
                self.cases.len()
            )?;
        }
        Ok(())
    }
}

impl Display for RuleReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let word = match self.status {
            Status::NotApplicable => return Ok(()),
            Status::Passed => "ok",
            Status::Failed => "FAILED",
            Status::Warned => "warning",
            Status::Allowed => "allowed",
            Status::Skipped => "skipped",
        };
        writeln!(f, "  {word:<8} {}", self.id)?;
        let mut line = |text: String| {
            let text = reveal(&text).replace('\n', "\n               ");
            writeln!(f, "             {text}")
        };
        let is_raised = matches!(self.status, Status::Failed | Status::Warned);
        let skip_lead = if self.status == Status::Skipped {
            ""
        } else {
            "skipped "
        };
        let findings = if is_raised { &self.findings[..] } else { &[] };
        for (lead, notes) in [("", findings), (skip_lead, &self.skipped)] {
            notes
                .iter()
                .take(NOTES_SHOWN)
                .try_for_each(|note| line(format!("{lead}{note}")))?;
            if notes.len() > NOTES_SHOWN {
                line(format!(
                    "and {} more, which --json lists",
                    notes.len() - NOTES_SHOWN
                ))?;
            }
        }
        if is_raised {
            line(format!("why: {}", self.reason))?;
            line(format!("fix: {}", self.fix))?;
        }
        if (self.status, self.severity) == (Status::Failed, Severity::Warning) {
            line(format!(
                "to accept it, add \"{}\" to `allow` in the cases file",
                self.id
            ))?;
        }
        Ok(())
    }
}

/// The most that any successful call has taken.
#[derive(Debug, Clone, Copy, Default)]
pub struct Usage {
    pub time: Duration,
    pub memory: usize,
    pub output: usize,
}
