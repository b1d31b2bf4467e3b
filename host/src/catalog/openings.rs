//! The start of a library's prompts, which often has the words that a description lacks.

use prompthost_core::search::start_of;
use prompthost_pack::Table;

/// In bytes. Further on, a prompt turns from its purpose to its details.
const MAX_EACH: usize = 2 << 10;
const MAX_TOGETHER: usize = 8 << 20;

/// The bytes that each of so many prompts may have.
pub fn length_among(prompts: usize) -> usize {
    MAX_EACH.min(MAX_TOGETHER / prompts.max(1))
}

/// Empty for a template.
pub fn read(table: &Table, name: &str, length: usize) -> String {
    let mut opening = String::new();
    for piece in table.text(name).unwrap_or_default() {
        opening += start_of(piece.text().unwrap_or(" "), length - opening.len());
    }
    opening
}
