//! The short form of a report: a few lines on all that is not served as its author wrote it.

use std::collections::BTreeMap;

use prompthost_core::model::text::{count, escape_line};
use serde::Serialize;

use crate::report::{Remark, Report, Topic};

/// How many files a line names as examples, and how many get a line of their own.
const EXAMPLES: usize = 3;
const NAMED: usize = 20;

#[derive(Debug, Default, Serialize)]
pub struct Account {
    problems: Vec<Remark>,
    secrets: Vec<Remark>,
    personal: Vec<Remark>,
    skipped: Vec<Remark>,
    renamed: Vec<Remark>,
    project: Vec<Remark>,
    losses: Vec<Remark>,
}

impl From<Report> for Account {
    fn from(report: Report) -> Self {
        Self {
            problems: report.problems,
            secrets: report.secrets,
            personal: report.personal,
            skipped: report.skipped,
            renamed: report.renamed,
            project: report.project,
            losses: report.losses,
        }
    }
}

impl Account {
    /// The files that are meant as prompts and cannot be used.
    pub fn problems(&self) -> &[Remark] {
        &self.problems
    }

    /// For what goes to other people, which must be whole.
    pub fn refuse_problems(&self) -> anyhow::Result<()> {
        let problems = each("", &Vec::from_iter(&self.problems)).join("\n  ");
        anyhow::ensure!(problems.is_empty(), "it cannot be packed:\n  {problems}");
        Ok(())
    }

    /// What somebody may miss.
    pub fn warnings(&self) -> Vec<String> {
        let missed = self.skipped.iter().filter(|it| it.topic == Topic::Missed);
        let unserved = self.problems.iter().chain(&self.secrets).chain(missed);
        each("skipped ", &Vec::from_iter(unserved))
    }

    /// What is only worth knowing.
    pub fn notes(&self) -> Vec<String> {
        let mut lines = each("", &Vec::from_iter(&self.personal));
        lines.extend(self.left_out());
        lines.extend(self.passed_over());
        lines.extend(each("", &Vec::from_iter(&self.renamed)));
        if !self.project.is_empty() {
            let files = files(&Vec::from_iter(&self.project));
            lines.push(format!(
                "the git lines and files named in {files} need the grant that `add --project` gives"
            ));
        }
        for (topic, remarks) in by_topic(&self.losses) {
            lines.push(match remarks[..] {
                [only] => format!("does not carry over: {only}"),
                _ => format!(
                    "does not carry over: {} in {}",
                    topic.noun(),
                    files(&remarks)
                ),
            });
        }
        lines
    }

    pub fn lines(&self) -> Vec<String> {
        [self.warnings(), self.notes()].concat()
    }

    fn left_out(&self) -> Option<String> {
        let mut topics = by_topic(&self.skipped);
        topics.retain(|topic, _| topic.is_left_out());
        let counts = topics.iter().map(|(it, all)| count(all.len(), it.noun()));
        let example = &topics.values().next()?[0].file;
        let pattern = match example.split('/').any(|part| part == "agents") {
            true => "agents/",
            false => example,
        };
        Some(format!(
            "left out {}; to serve some, name them, as in include = [\"*\", {pattern:?}]",
            Vec::from_iter(counts).join(", "),
        ))
    }

    fn passed_over(&self) -> Option<String> {
        let is_plain = |it: &&Remark| matches!(it.topic, Topic::Other | Topic::Copy);
        let others = self.skipped.iter().filter(is_plain);
        let mut reasons = BTreeMap::<_, Vec<_>>::new();
        for remark in others.filter(|it| !matches!(&*it.file, ".git/" | ".gitignore")) {
            let reason = match remark.topic {
                Topic::Copy => "a copy of another",
                _ => remark.message.split([',', ';']).next().unwrap_or_default(),
            };
            reasons.entry(reason).or_default().push(remark);
        }
        let parts = reasons.iter().map(|(reason, remarks)| match remarks[..] {
            [only] => format!("{} ({reason})", escape_line(&only.file)),
            _ => format!("{} ({reason})", remarks.len()),
        });
        (!reasons.is_empty()).then(|| format!("passed over {}", Vec::from_iter(parts).join(", ")))
    }
}

fn by_topic(remarks: &[Remark]) -> BTreeMap<Topic, Vec<&Remark>> {
    let mut topics = BTreeMap::<_, Vec<_>>::new();
    for remark in remarks {
        topics.entry(remark.topic).or_default().push(remark);
    }
    topics
}

fn each(lead: &str, remarks: &[&Remark]) -> Vec<String> {
    let named = remarks.iter().take(NAMED);
    let mut lines = Vec::from_iter(named.map(|remark| format!("{lead}{remark}")));
    if remarks.len() > NAMED {
        let more = remarks.len() - NAMED;
        lines.push(format!("and {more} more like these, which --json lists"));
    }
    lines
}

/// Such as `5 files (a.md, b.md, c.md, …)`.
fn files(remarks: &[&Remark]) -> String {
    let mut names = Vec::from_iter(remarks.iter().map(|it| escape_line(&it.file)));
    names.dedup();
    let total = count(names.len(), "file");
    if names.len() > EXAMPLES {
        names.truncate(EXAMPLES);
        names.push("…".into());
    }
    format!("{total} ({})", names.join(", "))
}
