//! `serve`, started by a person.

use std::{
    fs::File,
    io::Write,
    process::{Command, Stdio},
};

use prompthost_tests::*;
use rustix::{
    fs::{Mode, OFlags},
    pty,
};

/// Runs `command` with a terminal for its input, on which Ctrl-D is pressed.
fn on_a_terminal(mut command: Command) -> (String, String) {
    let ours = pty::openpt(pty::OpenptFlags::RDWR | pty::OpenptFlags::NOCTTY).unwrap();
    pty::grantpt(&ours).unwrap();
    pty::unlockpt(&ours).unwrap();
    let name = pty::ptsname(&ours, Vec::new()).unwrap();
    let flags = OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC;
    command.stdin(rustix::fs::open(name, flags, Mode::empty()).unwrap());
    command.stdout(Stdio::piped()).stderr(Stdio::piped());
    let child = command.spawn().unwrap();
    let mut ours = File::from(ours);
    ours.write_all(b"\x04").unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success(), "{output:?}");
    let text = |bytes| String::from_utf8(bytes).unwrap();
    (text(output.stdout), text(output.stderr))
}

#[test]
fn a_person_is_told_what_it_waits_for_and_a_client_is_not() {
    let project = Project::empty();
    let mut command = project.command(&["serve"]);
    command.env("PROMPTHOST_LOG", "off");
    let (protocol, said) = on_a_terminal(command);
    assert_eq!(protocol, "");
    assert_mentions(
        &said,
        &["Waiting for an MCP client", "Ctrl-C", "connect --apply"],
    );
    let to_a_client = project.run(&["serve"]).exits(0).stderr;
    assert!(!to_a_client.contains("Waiting"), "{to_a_client}");
}
