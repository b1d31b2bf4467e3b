//! How much of a text a search reads.

use crate::model::{Error, Result};

/// In bytes.
pub const MAX_QUERY: usize = 1 << 10;

/// A search reads no further than [`MAX_QUERY`], so whoever can be told is told.
pub fn check_query(query: &str) -> Result<()> {
    if query.len() > MAX_QUERY {
        let message = format!("a query may have at most {MAX_QUERY} bytes; use fewer words");
        return Err(Error::invalid(message));
    }
    Ok(())
}

/// At most the first `bytes` of a text.
pub fn start_of(text: &str, bytes: usize) -> &str {
    &text[..text.floor_char_boundary(bytes)]
}
