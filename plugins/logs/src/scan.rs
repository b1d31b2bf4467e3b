//! Counts the lines of one file, and joins each stack trace to its entry.

use std::ops::RangeInclusive;

use crate::{
    entry::{Body, Line, Problem},
    groups::{Entry, Groups},
    level::Severity,
    tally::{Doubt, Doubts, Tally},
    time::Stamp,
    trace::{self, Trace},
    window::SKEW,
};

const LONGEST_MESSAGE: usize = 500;
/// A container's runtime stamps each line of a trace, at most this many seconds apart.
const LONGEST_PAUSE: u64 = 2;

/// What all the files add up to.
pub struct Totals {
    pub hour: Tally,
    pub day: Tally,
    pub selected: Tally,
    /// Entries in the selected window are grouped from this severity up.
    pub least: Severity,
    pub groups: Groups,
}

impl Totals {
    fn tallies(&mut self) -> [&mut Tally; 3] {
        [&mut self.hour, &mut self.day, &mut self.selected]
    }

    fn during(&mut self, span: RangeInclusive<i64>) -> impl Iterator<Item = &mut Tally> {
        (self.tallies().into_iter()).filter(move |tally| tally.window.meets(span.clone()))
    }

    pub fn note(&mut self, note: &str, lines: u64) {
        for tally in self.tallies() {
            tally.note(note, lines);
        }
    }
}

pub struct FileScan<'a> {
    totals: &'a mut Totals,
    file: &'a str,
    now: i64,
    /// Of the last line that had one.
    time: Option<i64>,
    /// Whether the last entry was a warning or worse, so that a trace belongs to it.
    follows_problem: bool,
    /// That entry, if it is to be grouped once its trace has been read.
    waiting: Option<Entry>,
    trace: Trace,
    /// Of the trace's own lines, if they have one.
    trace_stamp: Option<Stamp>,
    /// Lines with no time. They were written between `time` and the next one.
    undated: Doubts,
    untimed_lines: u64,
    future_lines: u64,
}

impl<'a> FileScan<'a> {
    pub fn new(totals: &'a mut Totals, file: &'a str, now: i64) -> Self {
        Self {
            totals,
            file,
            now,
            time: None,
            follows_problem: false,
            waiting: None,
            trace: Trace::default(),
            trace_stamp: None,
            undated: Doubts::default(),
            untimed_lines: 0,
            future_lines: 0,
        }
    }

    pub fn add(&mut self, text: &[u8], Line { stamp, body }: Line) {
        let Some(stamp) = stamp else {
            self.untimed_lines += 1;
            if !self.add_to_trace(text) && matches!(body, Body::Problem(_) | Body::UnknownScale) {
                self.undated.add(Doubt::Time, 1, text);
            }
            return;
        };
        let is_part = matches!(&body, Body::Plain(plain) if self.goes_on_with(plain, stamp));
        if !is_part {
            self.end_entry();
        }
        self.move_to(stamp.time);
        match body {
            _ if is_part => {}
            _ if *stamp.span().start() > self.now + SKEW => self.future_lines += 1,
            Body::Skipped => {}
            _ if !stamp.is_sure => {
                // Its trace is left out with it.
                self.follows_problem = matches!(body, Body::Problem(_));
                self.doubt(Doubt::Zone, stamp, text);
            }
            Body::Fine => self.count(stamp, None),
            Body::Problem(problem) => self.start_problem(stamp, &problem),
            Body::UnknownScale => self.doubt(Doubt::Scale, stamp, text),
            Body::UnknownLevel | Body::Plain(_) => self.doubt(Doubt::Level, stamp, text),
        }
    }

    /// Whether a line that has a time but no level is blank, or part of a trace.
    fn goes_on_with(&mut self, text: &[u8], stamp: Stamp) -> bool {
        if self
            .time
            .is_some_and(|time| time.abs_diff(stamp.time) > LONGEST_PAUSE)
        {
            self.end_entry();
        }
        if text.trim_ascii_start().is_empty() {
            return true;
        }
        let is_part = self.add_to_trace(text) && (self.follows_problem || self.trace.is_started());
        if is_part {
            self.trace_stamp = Some(stamp);
        }
        is_part
    }

    fn add_to_trace(&mut self, text: &[u8]) -> bool {
        if self.trace.ends_before(text) {
            self.end_entry();
        }
        self.trace.read(text)
    }

    fn count(&mut self, stamp: Stamp, severity: Option<Severity>) {
        for tally in self.totals.during(stamp.span()) {
            tally.counts.add(severity);
        }
    }

    fn doubt(&mut self, doubt: Doubt, stamp: Stamp, text: &[u8]) {
        for tally in self.totals.during(stamp.span()) {
            tally.doubts.add(doubt, 1, text);
        }
    }

    fn start_problem(&mut self, stamp: Stamp, problem: &Problem) {
        self.count(stamp, Some(problem.severity));
        self.follows_problem = true;
        if problem.severity < self.totals.least || !self.totals.selected.window.holds(stamp.time) {
            return;
        }
        // The first line is shown anyway, but it may open a traceback.
        let mut lines = problem.message.lines();
        let first = lines.next().filter(|line| line.ends_with(':'));
        let attached = problem.trace.iter().flat_map(|trace| trace.lines());
        for line in first.into_iter().chain(lines).chain(attached) {
            self.trace.read(line.as_bytes());
        }
        self.waiting = Some(Entry {
            time: stamp.time,
            severity: problem.severity,
            message: trace::clip(&problem.message, LONGEST_MESSAGE),
            exception: None,
        });
    }

    fn end_entry(&mut self) {
        if !self.follows_problem && !self.trace.is_started() {
            return;
        }
        let (exception, stamp) = (self.trace.take(), self.trace_stamp.take());
        if std::mem::take(&mut self.follows_problem) {
            if let Some(entry) = self.waiting.take() {
                (self.totals.groups).add(Entry { exception, ..entry }, self.file);
            }
        } else if let Some(exception) = exception {
            match stamp {
                Some(stamp) => self.doubt(Doubt::Exception, stamp, exception.as_bytes()),
                None => self.undated.add(Doubt::Exception, 1, exception.as_bytes()),
            }
        }
    }

    fn move_to(&mut self, time: i64) {
        let before = self.time.replace(time).unwrap_or(time);
        if !self.undated.is_empty() {
            let undated = std::mem::take(&mut self.undated);
            for tally in self.totals.during(before.min(time)..=before.max(time)) {
                tally.doubts.add_all(&undated);
            }
        }
    }

    /// `written` is when the file last changed.
    pub fn end(mut self, written: i64) {
        self.end_entry();
        let (file, future, untimed) = (self.file, self.future_lines, self.untimed_lines);
        if self.time.is_some() {
            self.move_to(written);
        } else if untimed > 0 {
            let note = format!(
                "{file}: no line has a timestamp that can be read, so {untimed} lines are not \
                 counted; logs must be UTF-8 JSON Lines or text with dates such as \
                 2026-01-31 09:00:00, plain or gzipped."
            );
            self.totals.note(&note, untimed);
        }
        if future > 0 {
            let note = format!(
                "{file}: {future} entries lie in the future and are left out; if its timestamps \
                 name no zone, set `utc_offset`."
            );
            self.totals.note(&note, future);
        }
        for tally in self.totals.tallies() {
            tally.end_file(file);
        }
    }
}
