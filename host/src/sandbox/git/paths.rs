//! Paths and kinds of change as git prints them.

use prompthost_wit::git::Change;

/// Takes a path off the start of `text`. One that git has not quoted goes on until `end`.
pub fn split<'a>(text: &'a [u8], end: &[u8]) -> (Vec<u8>, &'a [u8]) {
    let Some(mut rest) = text.strip_prefix(b"\"") else {
        let (path, rest) = text.split_at(memchr::memmem::find(text, end).unwrap_or(text.len()));
        return (path.into(), rest.strip_prefix(end).unwrap_or_default());
    };
    let mut path = Vec::new();
    loop {
        let (byte, length) = match *rest {
            [] => return (path, rest),
            [b'"', ..] => return (path, rest[1..].strip_prefix(end).unwrap_or_default()),
            [b'\\', a @ b'0'..=b'3', b, c, ..] => ((a & 7) << 6 | (b & 7) << 3 | c & 7, 4),
            [b'\\', letter, ..] => match b"abtnvfr".iter().position(|it| *it == letter) {
                Some(index) => (7 + index as u8, 2),
                None => (letter, 2),
            },
            [byte, ..] => (byte, 1),
        };
        path.push(byte);
        rest = &rest[length..];
    }
}

pub fn change(letter: u8) -> Option<Change> {
    Some(match letter {
        b'A' => Change::Added,
        b'C' => Change::Copied,
        b'D' => Change::Deleted,
        b'M' => Change::Modified,
        b'R' => Change::Renamed,
        b'T' => Change::TypeChanged,
        b'U' => Change::Unmerged,
        b'?' => Change::Untracked,
        _ => return None,
    })
}
