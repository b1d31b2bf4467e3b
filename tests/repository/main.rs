//! Tests of the repository itself, as opposed to the product.

mod reference;
mod rules;

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};

fn at(relative: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("../..")
        .join(relative)
}

fn read(relative: &str) -> String {
    fs::read_to_string(at(relative)).unwrap()
}

/// The files that are committed, or could be, and match one of git's patterns.
fn files(patterns: &[&str]) -> Vec<String> {
    let mut git = Command::new("git");
    git.args([
        "ls-files",
        "-z",
        "--cached",
        "--others",
        "--exclude-standard",
    ]);
    let listed = git.args(patterns).current_dir(at("")).output().unwrap();
    let listed = String::from_utf8(listed.stdout).unwrap();
    let present = |path: &&str| at(path).symlink_metadata().is_ok();
    let files = Vec::from_iter(
        listed
            .split_terminator('\0')
            .filter(present)
            .map(String::from),
    );
    assert!(!files.is_empty(), "git lists nothing for {patterns:?}");
    files
}
