//! The members of a JSON object, one at a time.
//!
//! A full parser must read and check a whole line, which makes a large log take several times as
//! long. This lets the caller stop early, and it also reads a line that was cut off.

use std::borrow::Cow;

/// Each name with its value as written. Nothing, unless `text` starts an object.
pub fn members(text: &[u8]) -> impl Iterator<Item = (&[u8], &[u8])> {
    let mut rest = text.trim_ascii_start().strip_prefix(b"{");
    std::iter::from_fn(move || {
        let (name, after) = split_value(rest?.trim_ascii_start());
        let (value, after) = split_value(
            after
                .trim_ascii_start()
                .strip_prefix(b":")?
                .trim_ascii_start(),
        );
        rest = after.trim_ascii_start().strip_prefix(b",");
        Some((unquoted(name), value))
    })
}

/// The value of the first member that has one of these names.
pub fn member<'a>(object: &'a [u8], names: &[&str]) -> Option<&'a [u8]> {
    let is_wanted = |name: &[u8]| names.iter().any(|wanted| wanted.as_bytes() == name);
    Some(members(object).find(|(name, _)| is_wanted(name))?.1)
}

/// The value that `text` starts with, and the rest.
pub fn split_value(text: &[u8]) -> (&[u8], &[u8]) {
    let (mut at, mut depth) = (0, 0_usize);
    while let Some(&byte) = text.get(at) {
        match byte {
            b',' | b'}' | b']' | b' ' if depth == 0 => break,
            b'{' | b'[' => depth += 1,
            b'}' | b']' => depth -= 1,
            b'"' => {
                at += 1;
                while let Some(&byte) = text.get(at).filter(|&&byte| byte != b'"') {
                    at += if byte == b'\\' { 2 } else { 1 };
                }
            }
            _ => {}
        }
        at += 1;
        if depth == 0 && byte == b'"' {
            break;
        }
    }
    text.split_at(at.min(text.len()))
}

pub fn unquoted(value: &[u8]) -> &[u8] {
    let value = value.strip_prefix(b"\"").unwrap_or(value);
    value.strip_suffix(b"\"").unwrap_or(value)
}

/// The text of a value that is a string.
pub fn string(value: &[u8]) -> Option<Cow<'_, str>> {
    value.strip_prefix(b"\"")?;
    let unescaped = value
        .contains(&b'\\')
        .then(|| serde_json::from_slice(value).ok())
        .flatten();
    Some(unescaped.map_or_else(|| String::from_utf8_lossy(unquoted(value)), Cow::Owned))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn splits_as_a_full_parser_does_and_survives_every_cut() {
        let line = r#"{ "a": "x\"},\\", "b" : [1, {"c": "]"}] ,"d":-1.5e3 , "e":{}, "f":null}"#;
        let parse = |value| serde_json::from_slice::<serde_json::Value>(value).unwrap();
        let found = members(line.as_bytes())
            .map(|(name, value)| (str::from_utf8(name).unwrap(), parse(value)));
        assert_eq!(found.collect::<serde_json::Value>(), parse(line.as_bytes()));
        assert!(
            (0..line.len())
                .map(|end| members(&line.as_bytes()[..end]).count())
                .is_sorted()
        );
    }
}
