//! Entries that differ only in their numbers and ids.

use std::{cmp::Reverse, collections::HashMap};

use prompthost_sdk::prelude::*;

use crate::{level::Severity, time};

const MOST_GROUPS: usize = 10_000;
const GROUPS_SHOWN: usize = 100;

pub struct Entry {
    pub time: i64,
    pub severity: Severity,
    pub message: String,
    pub exception: Option<String>,
}

struct Group {
    count: u64,
    first: i64,
    latest: Entry,
    /// The latest entry's.
    file: String,
}

#[derive(Default)]
pub struct Groups {
    by_shape: HashMap<Vec<u8>, Group>,
    ungrouped: u64,
    /// Kept for its memory.
    shape: Vec<u8>,
}

impl Groups {
    pub fn add(&mut self, entry: Entry, file: &str) {
        self.shape.clear();
        self.shape.push(entry.severity as u8);
        write_shape(&entry.message, &mut self.shape);
        if let Some(exception) = &entry.exception {
            write_shape(exception, &mut self.shape);
        }
        if let Some(group) = self.by_shape.get_mut(&self.shape) {
            group.count += 1;
            group.first = group.first.min(entry.time);
            if entry.time >= group.latest.time {
                group.latest = entry;
                file.clone_into(&mut group.file);
            }
        } else if self.by_shape.len() == MOST_GROUPS {
            self.ungrouped += 1;
        } else {
            let group = Group {
                count: 1,
                first: entry.time,
                latest: entry,
                file: file.into(),
            };
            self.by_shape.insert(self.shape.clone(), group);
        }
    }

    pub fn total(&self) -> u64 {
        self.by_shape.values().map(|group| group.count).sum::<u64>() + self.ungrouped
    }

    /// The most frequent first. Adds a note on whatever is left out.
    pub fn to_json(&self, notes: &mut Vec<String>) -> Json {
        let mut groups: Vec<_> = self.by_shape.values().collect();
        groups.sort_unstable_by_key(|Group { count, latest, .. }| {
            let weight = Reverse((*count, latest.severity, latest.time));
            (weight, &latest.message, &latest.exception)
        });
        if groups.len() > GROUPS_SHOWN {
            groups.truncate(GROUPS_SHOWN);
            let rest = self.total() - groups.iter().map(|group| group.count).sum::<u64>();
            notes.push(format!(
                "Only {GROUPS_SHOWN} groups are shown; {rest} more entries are left out."
            ));
        }
        if self.ungrouped > 0 {
            notes.push(format!(
                "Only the first {MOST_GROUPS} different messages were grouped; a later one may be \
                 more frequent."
            ));
        }
        groups.into_iter().map(Group::to_json).collect()
    }
}

impl Group {
    fn to_json(&self) -> Json {
        let mut json = json!({
            "count": self.count,
            "severity": self.latest.severity.as_str(),
            "message": self.latest.message,
            "file": self.file,
            "first_seen": time::show(self.first),
            "last_seen": time::show(self.latest.time),
        });
        if let Some(exception) = &self.latest.exception {
            json["exception"] = exception.as_str().into();
        }
        json
    }
}

/// Writes a message with `#` for each word that holds a digit, such as a number or an id. A status
/// or an error code stays, since another one has another cause.
fn write_shape(message: &str, shape: &mut Vec<u8>) {
    let is_in_word = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_');
    let (mut rest, mut label) = (message.as_bytes(), &b""[..]);
    while !rest.is_empty() {
        let (word, after) = rest.split_at(rest.iter().take_while(|byte| is_in_word(byte)).count());
        if !word.iter().any(u8::is_ascii_digit) {
            label = if word.is_empty() { label } else { word };
            shape.extend_from_slice(word);
        } else if is_code(label, word) {
            label = b"";
            shape.extend_from_slice(word);
        } else {
            shape.push(b'#');
        }
        shape.extend(after.first());
        rest = after.get(1..).unwrap_or_default();
    }
}

/// `label` is the last word with no digit before `word`.
fn is_code(label: &[u8], word: &[u8]) -> bool {
    let ends_with_any = |endings: &[&str]| {
        endings.iter().any(|ending| {
            label[label.len().saturating_sub(ending.len())..]
                .eq_ignore_ascii_case(ending.as_bytes())
        })
    };
    let is_short = word.len() <= 4 && word.iter().all(u8::is_ascii_digit);
    let may_be_status = matches!(word, [b'3'..=b'5', _, _]);
    let verbs = [
        "returned",
        "responded",
        "response",
        "answered",
        "got",
        "received",
        "with",
        "http",
    ];
    is_short
        && (ends_with_any(&["status", "code", "errno", "error", "signal"])
            || (may_be_status && ends_with_any(&verbs)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shape_drops_numbers_and_ids_but_not_codes() {
        for (message, expected) in [
            (
                "user 404: job 3f2a-beef-77 failed after 1.5s (año)",
                "user #: job # failed after #.# (año)",
            ),
            (
                "/cart/17 returned 503 in 412 ms",
                "/cart/# returned 503 in # ms",
            ),
            ("returned 17 rows", "returned # rows"),
            ("statusCode=401, 312", "statusCode=401, #"),
            ("HTTP/1.1 502", "HTTP/#.# 502"),
            ("exit code 137", "exit code 137"),
            ("code 483920 expired", "code # expired"),
        ] {
            let mut shape = Vec::new();
            write_shape(message, &mut shape);
            assert_eq!(String::from_utf8(shape).unwrap(), expected);
        }
    }
}
