//! Writes JSON, with a fast path for the answers that are written most.
//!
//! serde_json looks at each byte of every key and string to see whether it needs escaping, which
//! would be much of the cost of a prompt. So those answers are spelled out with a [`Json`], and
//! everything else still comes from serde.

use base64::{Engine, engine::general_purpose::STANDARD};
use serde::Serialize;

const SERIALIZES: &str = "messages have only strings as keys";

pub fn to_json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect(SERIALIZES)
}

/// The object as a client would read it, or null if it nests too deeply to be read.
pub fn to_value(fields: &impl Fields) -> serde_json::Value {
    let mut json = Json::with_capacity(fields.size_hint());
    json.object(|json| fields.write(json));
    serde_json::from_str(&json.finish()).unwrap_or_default()
}

/// What stands between an object's braces.
pub trait Fields {
    fn write(&self, json: &mut Json);

    /// About how many bytes that is.
    fn size_hint(&self) -> usize {
        0
    }
}

/// For a type that serializes as an object.
impl<T: Serialize> Fields for T {
    fn write(&self, json: &mut Json) {
        // Its own opening brace takes the place of ours, or becomes a comma.
        let is_first = json.0.ends_with('{');
        if is_first {
            json.0.pop();
        }
        let brace = json.0.len();
        json.value(self);
        json.0.pop();
        match (is_first, json.0.len() == brace + 1) {
            (true, _) => {}
            (false, true) => json.0.truncate(brace),
            (false, false) => json.0.replace_range(brace..=brace, ","),
        }
    }
}

/// JSON text under way.
pub struct Json(String);

impl Json {
    pub fn with_capacity(bytes: usize) -> Self {
        Self(String::with_capacity(bytes))
    }

    pub fn finish(self) -> String {
        self.0
    }

    /// Starts a field. `name` must need no escaping.
    #[inline(always)]
    pub fn key(&mut self, name: &'static str) -> &mut Self {
        if !self.0.ends_with('{') {
            self.0.push(',');
        }
        self.word(name);
        self.0.push(':');
        self
    }

    /// A string that needs no escaping.
    #[inline(always)]
    pub fn word(&mut self, word: &'static str) {
        self.0.reserve(word.len() + 3);
        self.0.push('"');
        self.0.push_str(word);
        self.0.push('"');
    }

    #[inline]
    pub fn object(&mut self, fields: impl FnOnce(&mut Self)) {
        self.0.push('{');
        fields(self);
        self.0.push('}');
    }

    #[inline]
    pub fn list<I: IntoIterator>(&mut self, items: I, mut write: impl FnMut(&mut Self, I::Item)) {
        self.0.push('[');
        for (index, item) in items.into_iter().enumerate() {
            if index > 0 {
                self.0.push(',');
            }
            write(self, item);
        }
        self.0.push(']');
    }

    pub fn text(&mut self, mut text: &str) {
        self.0.push('"');
        loop {
            let (plain, rest) = text.split_at(plain_length(text.as_bytes()));
            self.0.push_str(plain);
            match rest.as_bytes().first() {
                None => return self.0.push('"'),
                Some(b'\n') => self.0.push_str("\\n"),
                Some(b'\r') => self.0.push_str("\\r"),
                Some(b'\t') => self.0.push_str("\\t"),
                Some(b'"') => self.0.push_str("\\\""),
                Some(b'\\') => self.0.push_str("\\\\"),
                Some(control) => self.0.push_str(&format!("\\u{control:04x}")),
            }
            text = &rest[1..];
        }
    }

    pub fn base64(&mut self, bytes: &[u8]) {
        self.0.push('"');
        STANDARD.encode_string(bytes, &mut self.0);
        self.0.push('"');
    }

    pub fn value(&mut self, value: &impl Serialize) {
        // SAFETY: serde_json writes only UTF-8, in pieces that each end at a character's end.
        serde_json::to_writer(unsafe { self.0.as_mut_vec() }, value).expect(SERIALIZES);
    }

    /// A field that is left out if it has no value.
    #[inline(always)]
    pub fn optional(&mut self, name: &'static str, value: Option<&impl Serialize>) {
        if let Some(value) = value {
            self.key(name).value(value);
        }
    }
}

/// How many bytes at the start of `text` need no escaping.
#[inline]
fn plain_length(text: &[u8]) -> usize {
    // Most lines end within this much. Past it, skipping whole blocks is faster.
    const LINE: usize = 80;
    let (line, rest) = text.split_at(text.len().min(LINE));
    first_special(line).unwrap_or_else(|| {
        // With no early exit inside a block, the compiler tests all of it at once.
        let is_plain =
            |block: &&[u8; 16]| !block.iter().fold(false, |any, it| any | is_special(it));
        let skipped = line.len() + 16 * rest.as_chunks().0.iter().take_while(is_plain).count();
        first_special(&text[skipped..]).map_or(text.len(), |at| skipped + at)
    })
}

/// Looks at eight bytes at a time.
#[inline]
fn first_special(text: &[u8]) -> Option<usize> {
    let each = |byte: u8| u64::from_le_bytes([byte; 8]);
    // Sets the top bit of the first byte that is below `bound`, and of none before it.
    let below = |word: u64, bound: u8| word.wrapping_sub(each(bound)) & !word & each(0x80);
    let (words, tail) = text.as_chunks();
    for (index, word) in words.iter().map(|it| u64::from_le_bytes(*it)).enumerate() {
        let marks = below(word, b' ') | below(word ^ each(b'"'), 1) | below(word ^ each(b'\\'), 1);
        if marks != 0 {
            return Some(8 * index + marks.trailing_zeros() as usize / 8);
        }
    }
    Some(8 * words.len() + tail.iter().position(is_special)?)
}

fn is_special(byte: &u8) -> bool {
    (*byte < b' ') | (*byte == b'"') | (*byte == b'\\')
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn every_character_reads_back_from_every_position() {
        for character in ('\0'..='\u{ff}').chain(['\u{2028}', '語', '🙂']) {
            for before in 0..140 {
                let (start, end) = ("x".repeat(before), "y".repeat(20));
                let text = format!("{start}{character}{end}{character}");
                let mut json = Json::with_capacity(0);
                json.text(&text);
                assert_eq!(serde_json::from_str::<String>(&json.0).unwrap(), text);
            }
        }
    }

    #[test]
    fn serialized_fields_join_those_around_them_even_if_there_are_none() {
        let parts = [
            json!({}),
            json!({ "a": "{" }),
            json!({}),
            json!({ "b": {} }),
        ];
        let mut json = Json::with_capacity(0);
        json.object(|json| {
            parts.iter().for_each(|part| part.write(json));
            json.key("c").word("d");
        });
        assert_eq!(json.finish(), r#"{"a":"{","b":{},"c":"d"}"#);
    }
}
