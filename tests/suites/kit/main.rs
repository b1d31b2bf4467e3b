//! `new` and `build`, from an empty folder outside the checkout to a served plugin.

mod build;
mod go;
mod languages;
mod new;
mod progress;
mod python;
mod rust;
mod typescript;

use std::path::Path;

use prompthost_tests::*;

/// Replaces `from`, which must be there, in a file.
#[track_caller]
fn edit(file: &Path, from: &str, to: &str) {
    let text = std::fs::read_to_string(file).unwrap();
    assert_mentions(&text, &[from]);
    std::fs::write(file, text.replace(from, to)).unwrap();
}
