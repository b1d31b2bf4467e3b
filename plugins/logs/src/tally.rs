//! What was counted in one window of time, and what could not be.

use prompthost_sdk::prelude::*;

use crate::{level::Severity, trace::clip, window::Window};

const NOTES_SHOWN: usize = 20;
const LONGEST_EXAMPLE: usize = 200;

#[derive(Default)]
pub struct Counts {
    entries: u64,
    warnings: u64,
    /// Critical entries count here too.
    pub errors: u64,
    pub critical: u64,
}

impl Counts {
    pub fn add(&mut self, severity: Option<Severity>) {
        self.entries += 1;
        self.warnings += u64::from(severity == Some(Severity::Warning));
        self.errors += u64::from(severity >= Some(Severity::Error));
        self.critical += u64::from(severity == Some(Severity::Critical));
    }

    pub fn error_percent(&self) -> f64 {
        100.0 * self.errors as f64 / self.entries.max(1) as f64
    }

    pub fn to_json(&self) -> Json {
        json!({
            "entries": self.entries,
            "warnings": self.warnings,
            "errors": self.errors,
            "critical": self.critical,
            "error_rate_percent": rounded(self.error_percent()),
        })
    }
}

pub fn rounded(number: f64) -> f64 {
    (number * 1000.0).round() / 1000.0
}

/// Why a line is in a note and not in the counts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Doubt {
    Exception,
    Level,
    Scale,
    Time,
    Zone,
}

impl Doubt {
    /// What is counted, why, and what helps.
    fn words(self) -> [&'static str; 3] {
        match self {
            Self::Exception => ["exception", "outside any warning or error", ""],
            Self::Level => ["line", "with no known level", ""],
            Self::Scale => [
                "line",
                "whose level is a number on an unknown scale",
                "; set `numeric_levels`",
            ],
            Self::Time => ["line", "with a level but no readable time", ""],
            Self::Zone => [
                "line",
                "whose time zone is unknown or ambiguous",
                "; give its offset in `zones`",
            ],
        }
    }
}

/// How many lines there are of each doubt, and the first of them.
#[derive(Default)]
pub struct Doubts(Vec<(Doubt, u64, String)>);

impl Doubts {
    pub fn add(&mut self, doubt: Doubt, count: u64, example: &[u8]) {
        match self.0.iter_mut().find(|known| known.0 == doubt) {
            Some(known) => known.1 += count,
            None => {
                let example = String::from_utf8_lossy(example.trim_ascii());
                self.0.push((doubt, count, clip(&example, LONGEST_EXAMPLE)));
            }
        }
    }

    pub fn add_all(&mut self, other: &Self) {
        for (doubt, count, example) in &other.0 {
            self.add(*doubt, *count, example.as_bytes());
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

pub struct Tally {
    pub window: Window,
    pub counts: Counts,
    /// Of the file that is being read.
    pub doubts: Doubts,
    notes: Vec<String>,
    notes_not_shown: u64,
    lines_not_shown: u64,
}

impl Tally {
    pub fn new(window: Window) -> Self {
        Self {
            window,
            counts: Counts::default(),
            doubts: Doubts::default(),
            notes: Vec::new(),
            notes_not_shown: 0,
            lines_not_shown: 0,
        }
    }

    /// `lines` is how many the note says were left out.
    pub fn note(&mut self, note: &str, lines: u64) {
        if self.notes.len() < NOTES_SHOWN {
            self.notes.push(note.into());
        } else {
            self.notes_not_shown += 1;
            self.lines_not_shown += lines;
        }
    }

    pub fn end_file(&mut self, file: &str) {
        let mut doubts = std::mem::take(&mut self.doubts).0;
        doubts.sort();
        for (doubt, count, example) in doubts {
            let [what, why, remedy] = doubt.words();
            let (plural, are) = if count == 1 { ("", "is") } else { ("s", "are") };
            let note = format!(
                "{file}: {count} {what}{plural} {why} {are} not counted{remedy}. The first: {example}"
            );
            self.note(&note, count);
        }
    }

    pub fn notes(&self) -> Vec<String> {
        let mut notes = self.notes.clone();
        match (self.notes_not_shown, self.lines_not_shown) {
            (0, _) => {}
            (more, 0) => notes.push(format!("There are {more} more notes.")),
            (more, lines) => notes.push(format!(
                "There are {more} more notes, on {lines} lines that are not counted."
            )),
        }
        notes
    }
}
