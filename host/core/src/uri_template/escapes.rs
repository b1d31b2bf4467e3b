//! Percent escapes.

use std::borrow::Cow;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, percent_encode_byte};

/// Everything but RFC 3986's unreserved characters.
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'.')
    .remove(b'_')
    .remove(b'~');

/// Whether RFC 3986 gives the character a meaning that its escape does not have.
pub fn is_reserved(byte: u8) -> bool {
    b":/?#[]@!$&'()*+,;=".contains(&byte)
}

/// The byte that an escape at the start of `text` stands for.
pub fn leading_escape(text: &[u8]) -> Option<u8> {
    let mut byte = [0];
    hex::decode_to_slice(text.strip_prefix(b"%")?.get(..2)?, &mut byte).ok()?;
    Some(byte[0])
}

/// One spelling for all that mean the same: only `%` and reserved characters stay escaped, in
/// upper case. A `%` that starts no escape stands for itself. `None` if the escapes are not UTF-8.
pub fn normalize(text: &str) -> Option<Cow<'_, str>> {
    if !text.contains('%') {
        return Some(Cow::Borrowed(text));
    }
    let mut normal = Vec::with_capacity(text.len());
    let mut rest = text.as_bytes();
    while let Some(&first) = rest.first() {
        let escape = leading_escape(rest);
        let byte = escape.unwrap_or(first);
        if byte == b'%' || escape.is_some_and(is_reserved) {
            normal.extend(percent_encode_byte(byte).bytes());
        } else {
            normal.push(byte);
        }
        rest = &rest[if escape.is_some() { 3 } else { 1 }..];
    }
    String::from_utf8(normal).ok().map(Cow::Owned)
}

/// Whether normalized text can be cut at `index` without splitting a character or an escape.
pub fn is_boundary(normal: &str, index: usize) -> bool {
    normal.is_char_boundary(index)
        && !normal.as_bytes()[index.saturating_sub(2)..index].contains(&b'%')
}

/// Decodes normalized text, whose escapes are all ASCII.
pub fn decode(normal: &str) -> Cow<'_, str> {
    percent_decode_str(normal).decode_utf8_lossy()
}

/// Appends `text`, escaped. With `keep_reserved`, reserved characters and escapes pass through.
pub fn encode(uri: &mut String, text: &str, keep_reserved: bool) {
    let bytes = text.as_bytes();
    for (index, &byte) in bytes.iter().enumerate() {
        if keep_reserved && (is_reserved(byte) || leading_escape(&bytes[index..]).is_some()) {
            uri.push(char::from(byte));
        } else {
            uri.extend(percent_encoding::percent_encode(&[byte], ESCAPED));
        }
    }
}
