//! One file's text, with the parts that Markdown shows as code told from the rest.

use std::{collections::HashMap, ops::Range};

use regex::Regex;

use crate::{
    context::is_within,
    report::{Remark, line_at},
};

/// How many findings of one kind a file gets, so that a generated one cannot flood the report.
const REMARKS: usize = 10;

pub struct Text<'a> {
    pub path: &'a str,
    pub content: &'a str,
    pub is_markdown: bool,
    /// Fenced blocks and spans in backticks, in order.
    code: Vec<Range<usize>>,
}

impl<'a> Text<'a> {
    pub fn new(path: &'a str, content: &'a str, is_markdown: bool) -> Self {
        Self {
            path,
            content,
            is_markdown,
            code: if is_markdown {
                code_in(content)
            } else {
                Vec::new()
            },
        }
    }

    pub fn is_code(&self, offset: usize) -> bool {
        is_within(&self.code, offset)
    }

    pub fn remark(&self, offset: usize, message: impl Into<String>) -> Remark {
        Remark::at(self.path, line_at(self.content, offset), message)
    }

    /// Remarks for the first few of these offsets and messages. The last counts the rest.
    pub fn remarks(&self, mut found: impl Iterator<Item = (usize, String)>) -> Vec<Remark> {
        let first = found.by_ref().take(REMARKS);
        let mut remarks = Vec::from_iter(first.map(|(at, message)| self.remark(at, message)));
        if let (Some(last), more @ 1..) = (remarks.last_mut(), found.count()) {
            last.message += &format!(" (and {more} more in this file)");
        }
        remarks
    }
}

pub fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the patterns of the mistakes are valid")
}

/// As in CommonMark, only a bare fence that is as long closes a block, so examples may nest.
fn code_in(content: &str) -> Vec<Range<usize>> {
    let (mut code, mut open, mut at) = (Vec::new(), None, 0);
    for line in content.split_inclusive('\n') {
        let bare = line.trim_start_matches([' ', '\t', '>']);
        let mark = if bare.starts_with('~') { '~' } else { '`' };
        let rest = bare.trim_start_matches(mark);
        let fence = &bare[..bare.len() - rest.len()];
        match open {
            Some((start, opening)) if fence.starts_with(opening) && rest.trim().is_empty() => {
                code.push(start..at + line.len());
                open = None;
            }
            Some(_) => {}
            None if fence.len() >= 3 && !rest.contains('`') => open = Some((at, fence)),
            None => code.extend(
                spans_in(line)
                    .into_iter()
                    .map(|it| at + it.start..at + it.end),
            ),
        }
        at += line.len();
    }
    code.extend(open.map(|(start, _)| start..at));
    code
}

/// A span ends at the next run of as many backticks.
fn spans_in(line: &str) -> Vec<Range<usize>> {
    let mut runs = Vec::<Range<usize>>::new();
    for at in memchr::memchr_iter(b'`', line.as_bytes()) {
        // Within a span, a backslash is only a backslash.
        let is_escaped = line[..at].ends_with('\\') && runs.len().is_multiple_of(2);
        match runs.last_mut() {
            Some(run) if run.end == at => run.end += 1,
            _ if is_escaped => {}
            _ => runs.push(at..at + 1),
        }
    }
    let mut ends = HashMap::new();
    let paired = runs
        .iter()
        .rev()
        .filter_map(|run| Some(run.start..ends.insert(run.len(), run.end)?));
    let mut spans = Vec::from_iter(paired);
    spans.reverse();
    spans.dedup_by(|later, earlier| later.start < earlier.end);
    spans
}
