//! Levels, by name and by number.

use std::ops::Range;

use prompthost_sdk::Choice;

#[derive(Choice, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Severity {
    Warning,
    Error,
    Critical,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Level {
    /// Below a warning.
    Fine,
    Problem(Severity),
}

const WARNING: Level = Level::Problem(Severity::Warning);
const ERROR: Level = Level::Problem(Severity::Error);
const CRITICAL: Level = Level::Problem(Severity::Critical);

/// What numbers mean as levels. They disagree: 1 is an alert in syslog, and news in Nextcloud.
#[derive(Choice, Clone, Copy)]
pub enum Scale {
    Syslog,
    Nextcloud,
    Pino,
    Python,
}

impl Scale {
    pub fn level(self, number: u16) -> Option<Level> {
        use Scale::*;
        Some(match (self, number) {
            (Syslog, 5..=7) | (Nextcloud, 0 | 1) | (Pino, 10..40) | (Python, 10..30) => Level::Fine,
            (Syslog, 4) | (Nextcloud, 2) | (Pino, 40..50) | (Python, 30..40) => WARNING,
            (Syslog | Nextcloud, 3) | (Pino, 50..60) | (Python, 40..50) => ERROR,
            (Syslog, 0..=2) | (Nextcloud, 4) | (Pino, 60) | (Python, 50) => CRITICAL,
            _ => return None,
        })
    }
}

fn named(name: &[u8]) -> Option<Level> {
    let mut buffer = [0; "informational".len()];
    let lower = buffer.get_mut(..name.len())?;
    for (to, from) in lower.iter_mut().zip(name) {
        *to = from.to_ascii_lowercase();
    }
    Some(match &*lower {
        b"trace" | b"trc" | b"trce" | b"verbose" | b"vrb" | b"finer" | b"finest" | b"debug"
        | b"dbg" | b"dbug" | b"debu" | b"info" | b"inf" | b"information" | b"informational"
        | b"notice" => Level::Fine,
        b"warn" | b"warning" | b"wrn" => WARNING,
        b"error" | b"err" | b"erro" | b"eror" | b"severe" => ERROR,
        b"critical" | b"crit" | b"fatal" | b"fata" | b"ftl" | b"panic" | b"dpanic" | b"alert"
        | b"emerg" | b"emergency" => CRITICAL,
        _ => return None,
    })
}

fn is_any(word: &[u8], names: &[&str]) -> bool {
    (names.iter()).any(|name| word.eq_ignore_ascii_case(name.as_bytes()))
}

/// The value of a member that is known to hold a level, so common words are levels too.
pub fn of_member(value: &[u8]) -> Option<Level> {
    let value = value.trim_ascii();
    named(value).or_else(|| {
        is_any(value, &["silly", "http", "fine", "config", "success"]).then_some(Level::Fine)
    })
}

/// As klog and MongoDB write it.
pub fn of_letter(letter: u8) -> Option<Level> {
    Some(match letter {
        b'D' | b'I' => Level::Fine,
        b'W' => WARNING,
        b'E' => ERROR,
        b'F' => CRITICAL,
        _ => return None,
    })
}

/// The level and the length of a header such as `E0131 09:00:00.123456 7 sync.go:12]`.
pub fn of_klog(text: &[u8]) -> Option<(Level, usize)> {
    let [letter, b'0' | b'1', _, _, b'0'..=b'9', b' ', _, _, b':', ..] = *text else {
        return None;
    };
    Some((of_letter(letter)?, memchr::memchr(b']', text)? + 1))
}

/// The first level that starts in `range`, and where it ends. So that "retrying after error" has
/// none, a word counts only in capitals, as the first word, or marked as in `[error]` or `error:`.
pub fn within(line: &[u8], range: Range<usize>) -> Option<(Level, usize)> {
    let is_in_word = |byte: &&u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'/');
    let (mut start, mut is_first) = (range.start, true);
    while start < range.end.min(line.len()) {
        let end = start + line[start..].iter().take_while(is_in_word).count();
        if end > start {
            let (before, word, after) = (&line[..start], &line[start..end], &line[end..]);
            if let Some(level) = named(word) {
                if word.iter().all(u8::is_ascii_uppercase)
                    || is_marked(before, after)
                    || (is_first && !may_open_a_sentence(word, after))
                {
                    return Some((level, end));
                }
            } else if let Some(level) = of_one_program(word, after, is_first) {
                return Some((level, end));
            } else if let Some((level, length)) = of_klog(&line[start..]) {
                return Some((level, start + length));
            }
            is_first = false;
        }
        start = end + 1;
    }
    None
}

fn is_marked(before: &[u8], after: &[u8]) -> bool {
    let before = before.trim_ascii_end();
    let marks = [&b"["[..], b"level=", b"lvl=", b"level=\""];
    matches!(after.first(), Some(b':' | b'>' | b'|'))
        || after.trim_ascii_start().starts_with(b"]")
        || (before.ends_with(b"|") && after.trim_ascii_start().starts_with(b"|"))
        || marks.iter().any(|mark| before.ends_with(mark))
}

/// "Alert sent" and "Critical section entered" must raise no alert. A column is set off further.
fn may_open_a_sentence(word: &[u8], after: &[u8]) -> bool {
    is_any(word, &["alert", "critical", "emergency", "panic"])
        && !matches!(after, [b'\t', ..] | [b' ', b' ' | b'-', ..])
}

/// Common words that are levels only just as PostgreSQL, MySQL and .NET write them.
fn of_one_program(word: &[u8], after: &[u8], is_first: bool) -> Option<Level> {
    match (word, after) {
        (b"LOG" | b"DETAIL" | b"HINT" | b"STATEMENT" | b"CONTEXT", [b':', b' ', b' ', ..])
        | (b"Note", [b']', ..]) => Some(Level::Fine),
        (b"fail", [b':', ..]) if is_first => Some(ERROR),
        _ => None,
    }
}
