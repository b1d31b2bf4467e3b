//! The start of a library's prompts, which often has the words that a description lacks.

use std::sync::Arc;

use prompthost_core::{
    model::{Prompt, Wasm},
    search::start_of,
};
use prompthost_pack::Table;

/// In bytes. Further on, a prompt turns from its purpose to its details.
const MAX_EACH: usize = 2 << 10;
const MAX_TOGETHER: usize = 8 << 20;

/// The bytes that each of so many prompts may have.
pub fn length_among(prompts: usize) -> usize {
    MAX_EACH.min(MAX_TOGETHER / prompts.max(1))
}

/// One for each prompt, or none for compiled code. A server need not keep the rest of a library.
pub fn read(wasm: &Wasm, prompts: &[Prompt]) -> Arc<[Box<str>]> {
    let length = length_among(prompts.len());
    Table::of(wasm).map_or_default(|table| {
        let opening = |prompt: &Prompt| opening(&table, &prompt.name, length);
        prompts.iter().map(opening).collect()
    })
}

/// Empty for a template.
fn opening(table: &Table, name: &str, length: usize) -> Box<str> {
    let mut opening = String::new();
    for piece in table.text(name).unwrap_or_default() {
        opening += start_of(piece.text().unwrap_or(" "), length - opening.len());
    }
    opening.into()
}
