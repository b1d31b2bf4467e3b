//! Lost files, stray processes, and a cache that others could change.

use std::{
    io::{BufRead, BufReader},
    os::unix::fs::{PermissionsExt, symlink},
    process::{Command, Stdio},
};

use super::*;

#[test]
fn a_failed_pack_keeps_the_file_that_was_there_also_behind_a_link() {
    let project = Project::empty();
    project.write("p/a.md", "A");
    project.run(&["pack", "p", "-o", "v1.wasm"]).exits(0);
    symlink("v1.wasm", project.path("team.wasm")).unwrap();
    let before = fs::read(project.path("v1.wasm")).unwrap();
    project.write("p/a.md", "B");
    for output in ["v1.wasm", "team.wasm"] {
        // A limit on the size of files stands in for a full disk.
        let script = "trap '' XFSZ; ulimit -f 50; exec \"$0\" pack p -o \"$1\"";
        let mut command = Command::new("sh");
        command.args(["-c", script]).arg(binary()).arg(output);
        Outcome::of(command.current_dir(project.path(""))).exits(1);
        assert!(fs::read(project.path("v1.wasm")).unwrap() == before);
    }
    project.run(&["pack", "p", "-o", "team.wasm"]).exits(0);
    assert!(project.path("team.wasm").is_symlink());
    assert!(fs::read(project.path("v1.wasm")).unwrap() != before);
}

#[test]
fn a_stdio_server_ends_when_its_client_has_gone() {
    let hanging = Backend::start(|_| never());
    let url = hanging.url("/p.wasm");
    let calling = with_http("misbehave", &url, "limits = { time = '10m' }");
    for config in [calling, remote(&url)] {
        let (project, before) = (Project::new(&config), hanging.requests().len());
        let mut command = project.command(&["serve"]);
        let command = command.stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = command.stderr(Stdio::null()).spawn().unwrap();
        let params = json!({ "name": "fetch", "arguments": { "url": url } });
        let request = rpc_request("prompts/get", modern(params));
        writeln!(child.stdin.as_ref().unwrap(), "{request}").unwrap();
        eventually("it waits", || hanging.requests().len() > before);
        drop((child.stdin.take(), child.stdout.take()));
        eventually("it ends", || child.try_wait().unwrap().is_some());
    }
}

#[test]
fn a_client_that_only_ends_its_input_still_gets_its_answers() {
    let project = Project::new(&table("m", "misbehave", ""));
    let mut command = project.command(&["serve"]);
    let command = command.stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut child = command.spawn().unwrap();
    let params = json!({ "name": "sleep", "arguments": { "ms": "1000" } });
    let request = rpc_request("prompts/get", modern(params));
    writeln!(child.stdin.take().unwrap(), "{request}").unwrap();
    let answer = BufReader::new(child.stdout.take().unwrap()).lines().next();
    assert_mentions(&answer.unwrap().unwrap(), &["awake"]);
    assert!(child.wait().unwrap().success());
}

#[test]
fn a_cache_below_a_folder_that_others_can_change_is_not_used() {
    let project = Project::new(MEALS);
    let shared = project.path("shared");
    fs::create_dir(&shared).unwrap();
    // With the sticky bit, as on /tmp, only its owner can replace an entry.
    for (mode, is_used) in [(0o777, false), (0o1777, true)] {
        fs::set_permissions(&shared, fs::Permissions::from_mode(mode)).unwrap();
        let cache = shared.join("a/cache");
        let listing = Outcome::of(project.command(&["list"]).env("PROMPTHOST_CACHE", &cache));
        let listing = listing.exits(0);
        assert_mentions(&listing.stdout, &["plan-meal"]);
        let is_filled = fs::read_dir(cache.join("entries")).is_ok_and(|mut it| it.next().is_some());
        assert_eq!(is_filled, is_used, "{mode:o}: {}", listing.stderr);
        assert_eq!(listing.stderr.contains("shared"), !is_used);
    }
}
