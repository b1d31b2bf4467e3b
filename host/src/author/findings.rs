//! Collects the rules' verdicts as a check runs, and settles each rule's status at the end.

use std::{
    collections::{BTreeMap, HashSet},
    fmt::Display,
};

use super::{
    report::{CaseReport, Headroom, Identity, Note, Report, RuleReport, Status, Usage},
    rule::{Rule, Severity},
};

/// The first note on each subject, so that one fault met by fifty calls is told once.
#[derive(Default)]
struct Notes {
    list: Vec<Note>,
    subjects: HashSet<String>,
}

impl Notes {
    fn add(&mut self, subject: impl Display, message: impl Display) {
        let subject = subject.to_string();
        if self.subjects.insert(subject.clone()) {
            self.list.push(Note {
                subject,
                message: message.to_string(),
            });
        }
    }
}

impl Extend<Note> for Notes {
    fn extend<T: IntoIterator<Item = Note>>(&mut self, notes: T) {
        for Note { subject, message } in notes {
            self.add(subject, message);
        }
    }
}

#[derive(Default)]
struct Account {
    passed: HashSet<String>,
    findings: Notes,
    skips: Notes,
    doubts: Notes,
}

/// Each rule's results so far.
#[derive(Default)]
pub struct Findings {
    accounts: BTreeMap<Rule, Account>,
    cases: Vec<CaseReport>,
    pub usage: Option<Usage>,
    /// Those that have been reported by file and line, and need no second report from an answer.
    pub invisible_in_files: HashSet<char>,
}

impl Findings {
    fn account(&mut self, rule: Rule) -> &mut Account {
        self.accounts.entry(rule).or_default()
    }

    /// Empty findings for another thread, to be given back with [`Self::join`].
    pub fn fork(&self) -> Self {
        Self {
            invisible_in_files: self.invisible_in_files.clone(),
            ..Self::default()
        }
    }

    /// Adds the verdicts of a fork, as if they had come after these.
    pub fn join(&mut self, fork: Self) {
        for (rule, later) in fork.accounts {
            let account = self.account(rule);
            account.passed.extend(later.passed);
            account.findings.extend(later.findings.list);
            account.skips.extend(later.skips.list);
            account.doubts.extend(later.doubts.list);
        }
    }

    pub fn pass(&mut self, rule: Rule, subject: impl Display) {
        self.account(rule).passed.insert(subject.to_string());
    }

    pub fn fail(&mut self, rule: Rule, subject: impl Display, message: impl Display) {
        self.account(rule).findings.add(subject, message);
    }

    pub fn has_failed(&self, rule: Rule, subject: &str) -> bool {
        let account = self.accounts.get(&rule);
        account.is_some_and(|it| it.findings.subjects.contains(subject))
    }

    /// Fails with `fault` if there is one, and passes if not.
    pub fn judge(&mut self, rule: Rule, subject: impl Display, fault: Option<impl Display>) {
        match fault {
            Some(fault) => self.fail(rule, subject, fault),
            None => self.pass(rule, subject),
        }
    }

    pub fn skip(&mut self, rule: Rule, subject: impl Display, why: impl Display) {
        self.account(rule).skips.add(subject, why);
    }

    /// Skips, unless another attempt on the same subject settles it.
    pub fn doubt(&mut self, rule: Rule, subject: impl Display, why: impl Display) {
        self.account(rule).doubts.add(subject, why);
    }

    /// Skips each of `rules` that has no result yet.
    pub fn skip_untouched(&mut self, rules: &[Rule], why: &str) {
        for rule in rules {
            if !self.accounts.contains_key(rule) {
                self.skip(*rule, "the plugin", why);
            }
        }
    }

    pub fn case(&mut self, name: &str, status: Status, message: Option<String>) {
        let subject = format!("case {name}");
        match (status, &message) {
            (Status::Failed, Some(why)) => self.fail(Rule::Cases, subject, why),
            (Status::Skipped, Some(why)) => self.skip(Rule::Cases, subject, why),
            _ => self.pass(Rule::Cases, subject),
        }
        self.cases.push(CaseReport {
            name: name.to_owned(),
            status,
            message,
        });
    }

    pub fn close(mut self, plugin: Identity, allowed: &[Rule]) -> Report {
        let rules: Vec<_> = (Rule::ALL.iter())
            .map(|rule| {
                let account = self.accounts.remove(rule).unwrap_or_default();
                RuleReport::new(*rule, account, allowed.contains(rule))
            })
            .collect();
        Report {
            ok: rules.iter().all(|rule| rule.status != Status::Failed),
            plugin,
            library: None,
            rules,
            cases: self.cases,
            headroom: self.usage.map(Headroom::from),
        }
    }
}

impl RuleReport {
    fn new(rule: Rule, mut account: Account, allowed: bool) -> Self {
        let definition = rule.definition();
        let mut judged = account.passed;
        judged.extend(account.findings.subjects);
        for Note { subject, message } in account.doubts.list {
            if !judged.contains(&subject) {
                account.skips.add(subject, message);
            }
        }
        let (findings, skipped) = (account.findings.list, account.skips.list);
        let status = match definition.severity {
            _ if findings.is_empty() && !skipped.is_empty() => Status::Skipped,
            _ if judged.is_empty() => Status::NotApplicable,
            _ if findings.is_empty() => Status::Passed,
            Severity::Error => Status::Failed,
            Severity::Warning if allowed => Status::Allowed,
            Severity::Warning => Status::Warned,
        };
        Self {
            id: definition.id,
            status,
            severity: definition.severity,
            reason: definition.reason,
            fix: definition.fix,
            checked: judged.len(),
            findings,
            skipped,
        }
    }
}
