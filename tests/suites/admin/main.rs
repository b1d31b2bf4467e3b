//! Installing, signing and publishing plugins. These tests run `git`, `minisign`, `docker-registry` and
//! `openssl`, all on loopback.

mod add;
mod canaries;
mod edits;
mod folders;
mod git;
mod git_logins;
mod https;
mod registry;
mod repository;
mod servers;
mod signing;
mod update;

use std::{fs, process::Command};

use prompthost_tests::*;

/// Packs a plugin whose one prompt, `greet`, says `text`, and returns its digest.
fn pack(project: &Project, file: &str, text: &str) -> String {
    project.write("library/greet.md", text);
    project.run(&["pack", "library", "-o", file]).exits(0);
    digest(&fs::read(project.path(file)).unwrap())
}

fn digest(bytes: &[u8]) -> String {
    use sha2::Digest;
    hex::encode(sha2::Sha256::digest(bytes))
}

#[track_caller]
fn assert_greets(project: &Project, text: &str) {
    let result = project.run(&["get", "greet", "--json"]).exits(0).json();
    assert_eq!(first_text(&result), text);
}

fn config(project: &Project) -> String {
    fs::read_to_string(project.path(Project::CONFIG)).unwrap()
}

/// Changes one letter of the prompt inside a packed plugin, which leaves it a valid component.
fn flip_a_byte(file: &std::path::Path) {
    let mut bytes = fs::read(file).unwrap();
    let at = bytes.windows(5).rposition(|text| text == b"Hello").unwrap();
    bytes[at] ^= 0x20;
    fs::write(file, bytes).unwrap();
}

fn stored(project: &Project, digest: &str) -> std::path::PathBuf {
    project.path(&format!("data-home/prompthost/store/{digest}.wasm"))
}

/// Runs another program in the project's folder.
fn tool(project: &Project, program: &str, args: &str) -> Command {
    let mut command = Command::new(program);
    command.args(args.split(' ')).current_dir(project.path(""));
    command
}

/// Makes `NAME.key` and `NAME.pub` with no password, and returns the public key.
fn new_key(project: &Project, name: &str) -> String {
    let args = format!("-G -W -s {name}.key -p {name}.pub");
    Outcome::of(&mut tool(project, "minisign", &args)).exits(0);
    let public = fs::read_to_string(project.path(&format!("{name}.pub"))).unwrap();
    public.lines().last().unwrap().to_owned()
}

#[test]
fn shells_get_a_completion_script() {
    for shell in ["bash", "zsh", "fish"] {
        let script = Project::empty()
            .run(&["completions", shell])
            .exits(0)
            .stdout;
        assert_mentions(&script, &["prompthost", "validate", "no-pin"]);
    }
}
