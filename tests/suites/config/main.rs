//! The config file, plugins' sources, and live reload.

mod errors;
mod location;
mod ownership;
mod ranges;
mod reload;
mod replacing;
mod sources;

use prompthost_tests::*;

/// A table for the `echo` fixture that offers `prompts`, and answers with `label`.
fn echo(name: &str, label: &str, prompts: &[&str]) -> String {
    let settings = format!("settings = {{ label = '{label}', prompts = {prompts:?} }}");
    table(name, "echo", &settings)
}

/// The prompts that `list` shows.
#[track_caller]
fn listed(command: &mut std::process::Command) -> Vec<String> {
    let json = Outcome::of(command.arg("--json")).json();
    each(&json["prompts"], "name")
        .into_iter()
        .map(Into::into)
        .collect()
}

fn names(client: &mut Client) -> Vec<String> {
    let prompts = client.list("prompts");
    let mut names: Vec<_> = each(&prompts, "name")
        .into_iter()
        .map(String::from)
        .collect();
    names.sort();
    names
}

/// Waits until the server lists exactly `expected`, which is sorted.
#[track_caller]
fn comes_to_list(client: &mut Client, expected: &[&str]) {
    eventually(&format!("the prompts are {expected:?}"), || {
        names(client) == expected
    });
}

/// Waits until the server has taken its first look at the files, so that it can learn of a later
/// change only by watching them.
fn watching(client: Client) -> Client {
    #[cfg(target_os = "linux")]
    eventually("the server watches its files", || {
        let descriptors = std::fs::read_dir(format!("/proc/{}/fdinfo", client.child.id())).unwrap();
        let mut details = descriptors
            .flatten()
            .flat_map(|fd| std::fs::read_to_string(fd.path()));
        details.any(|details| details.contains("inotify wd:"))
    });
    client
}

/// Replaces a file by renaming another over it.
fn replace(project: &Project, relative: &str, contents: impl AsRef<[u8]>) {
    let staged = project.write("staged", contents);
    std::fs::rename(staged, project.path(relative)).unwrap();
}

fn bytes_of(name: &str) -> Vec<u8> {
    std::fs::read(plugin(name)).unwrap()
}

fn digest_of(name: &str) -> String {
    use sha2::Digest;
    hex::encode(sha2::Sha256::digest(bytes_of(name)))
}
