//! Signatures, against the `minisign` program.

use std::{io::Write, process::Stdio};

use super::*;

fn minisign(project: &Project, args: &str) -> Outcome {
    Outcome::of(&mut tool(project, "minisign", args))
}

/// A project that serves `a.wasm` and trusts the key `team`.
fn trusting() -> Project {
    let project = Project::empty();
    let keys = [new_key(&project, "other"), new_key(&project, "team")];
    pack(&project, "a.wasm", "Hello.");
    project.write(
        Project::CONFIG,
        format!("trusted_keys = {keys:?}\nplugins.a.source = '../a.wasm'"),
    );
    project
}

#[track_caller]
fn assert_refused(project: &Project, cause: &str) {
    assert_mentions(&project.run(&["get", "greet"]).exits(1).stderr, &[cause]);
}

fn succeeds_with_input(mut command: Command, input: &str) -> bool {
    command
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::null());
    let mut child = command.spawn().unwrap();
    child
        .stdin
        .take()
        .unwrap()
        .write_all(input.as_bytes())
        .unwrap();
    child.wait().unwrap().success()
}

#[test]
fn minisign_verifies_our_signatures() {
    let project = trusting();
    project
        .run(&["sign", "a.wasm", "--key", "team.key"])
        .exits(0);
    minisign(&project, "-V -m a.wasm -p team.pub").exits(0);
    minisign(&project, "-V -m a.wasm -p other.pub").exits(1);
}

#[test]
fn we_verify_minisigns_signatures_and_refuse_one_flipped_byte() {
    for flags in ["-S", "-S -l"] {
        let project = trusting();
        minisign(&project, &format!("{flags} -m a.wasm -s team.key")).exits(0);
        assert_greets(&project, "Hello.");
        let signature = fs::read_to_string(project.path("a.wasm.minisig")).unwrap();
        project.write("a.wasm.minisig", signature.replace('\n', "\r\n"));
        assert_greets(&project, "Hello.");
        flip_a_byte(&project.path("a.wasm"));
        assert_refused(&project, "does not match its bytes");
    }
}

#[test]
fn only_built_in_plugins_load_without_a_trusted_signature() {
    let project = trusting();
    assert_refused(&project, "no signature");
    project.write("a.wasm.minisig", "nonsense");
    assert_refused(&project, "not in minisign's format");
    new_key(&project, "stranger");
    minisign(&project, "-S -m a.wasm -s stranger.key").exits(0);
    assert_refused(&project, "not in `trusted_keys`");
    let adding = project.run(&["add", "a.wasm", "--name", "b"]).exits(1);
    assert_mentions(&adding.stderr, &["not in `trusted_keys`"]);

    let trusted = config(&project);
    project.write(Project::CONFIG, trusted.replace("a.wasm", "library"));
    assert_refused(&project, "is a folder");
    project.write(
        Project::CONFIG,
        trusted.replace("../a.wasm", "builtin:meal-planner"),
    );
    project.run(&["validate"]).exits(0);
}

#[test]
fn a_running_server_follows_signatures_and_keys() {
    let project = trusting();
    let mut client = project.serve();
    client.get("greet", json!({})).unwrap_err();
    project
        .run(&["sign", "a.wasm", "--key", "team.key"])
        .exits(0);
    eventually("it loads", || client.get("greet", json!({})).is_ok());
    let another = new_key(&project, "another");
    project.write(
        Project::CONFIG,
        format!("trusted_keys = ['{another}']\nplugins.a.source = '../a.wasm'"),
    );
    eventually("it stops", || client.get("greet", json!({})).is_err());
}

#[test]
#[ignore = "minisign's key derivation takes 1 GiB, and minutes in a debug build"]
fn an_encrypted_key_takes_its_password_from_a_flag() {
    let project = Project::empty();
    pack(&project, "a.wasm", "Hello.");
    let generate = tool(&project, "minisign", "-G -s team.key -p team.pub");
    assert!(succeeds_with_input(generate, "open sesame\nopen sesame\n"));
    let sign = ["sign", "a.wasm", "--key", "team.key", "--password-stdin"];
    assert_mentions(
        &project.run(&sign[..4]).exits(2).stderr,
        &["--password-stdin"],
    );
    assert!(!succeeds_with_input(project.command(&sign), "wrong\n"));
    assert!(succeeds_with_input(project.command(&sign), "open sesame\n"));
    minisign(&project, "-V -m a.wasm -p team.pub").exits(0);
}

#[test]
fn a_key_of_our_making_works_in_minisign_too_and_is_never_replaced() {
    let project = Project::empty();
    pack(&project, "a.wasm", "Hello.");
    let new_key = |more: &[&str]| {
        project.run(&[&["sign", "--new-key", "--key", "keys/a.key"], more].concat())
    };
    assert_mentions(&new_key(&[]).exits(2).stderr, &["--no-password"]);
    assert_mentions(
        &new_key(&["--password-stdin"]).exits(2).stderr,
        &["is empty"],
    );
    let made = new_key(&["--no-password"]).exits(0).stdout;
    let key = std::fs::metadata(project.path("keys/a.key")).unwrap();
    assert_eq!(std::os::unix::fs::MetadataExt::mode(&key) & 0o777, 0o600);
    assert_mentions(
        &new_key(&["--no-password"]).exits(2).stderr,
        &["never replaced"],
    );

    project
        .run(&["sign", "a.wasm", "--key", "keys/a.key"])
        .exits(0);
    minisign(&project, "-V -m a.wasm -p keys/a.pub").exits(0);
    minisign(&project, "-S -m a.wasm -s keys/a.key").exits(0);
    let trusted = made.lines().last().unwrap();
    project.write(
        Project::CONFIG,
        format!("{trusted}\nplugins.a.source = '../a.wasm'"),
    );
    project.run(&["get", "greet"]).exits(0);
}

#[test]
fn a_canary_needs_a_signature_too() {
    let project = trusting();
    pack(&project, "b.wasm", "Hello again.");
    let sign = |file| project.run(&["sign", file, "--key", "team.key"]).exits(0);
    sign("a.wasm");
    let start = [
        "update", "a", "--canary", "early", "--source", "b.wasm", "--yes",
    ];
    assert_mentions(&project.run(&start).exits(1).stderr, &["no signature"]);

    let by_hand = "\nplugins.a.canary = { source = '../b.wasm', allow = ['early'] }";
    project.write(Project::CONFIG, config(&project) + by_hand);
    assert_mentions(
        &project.run(&["validate"]).exits(1).stdout,
        &["(canary for early): failed", "no signature"],
    );
    assert_mentions(
        &project.run(&["promote", "a"]).exits(1).stderr,
        &["no signature"],
    );
    sign("b.wasm");
    project.run(&["promote", "a"]).exits(0);
    assert_greets(&project, "Hello again.");
}
