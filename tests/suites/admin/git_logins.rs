//! Private repositories, over HTTP and ssh, and fetches that are cut off.

use std::{os::unix::fs::PermissionsExt, process::Stdio};

use rustix::process::{Pid, Signal, kill_process};

use super::{repository::*, *};

fn store_login(repository: &Repository, address: &str) {
    let file = repository
        .0
        .write("logins", format!("http://tester:{PASSWORD}@{address}\n"));
    let settings = format!("[credential]\nhelper = store --file={}\n", file.display());
    repository.0.write("gitconfig", settings);
}

fn script(repository: &Repository, name: &str, body: &str) -> std::path::PathBuf {
    let path = repository.0.write(name, format!("#!/bin/sh\n{body}\n"));
    fs::set_permissions(&path, fs::Permissions::from_mode(0o755)).unwrap();
    path
}

#[test]
fn the_users_own_credentials_open_a_private_repository() {
    let (repository, _) = Repository::greeting();
    let address = repository.serve_http(&open_gate());
    let url = format!("http://{address}/acme/prompts.git");
    assert_mentions(&repository.run(&["add", &url]).exits(1).stderr, &["log in"]);

    store_login(&repository, &address);
    repository.redirect("https://github.com/", &format!("http://{address}/"));
    repository.run(&["add", "acme/prompts"]).exits(0);
    repository.greet("two");
    repository.run(&["update", "--yes"]).exits(0);
    fs::remove_dir_all(repository.0.path("data-home")).unwrap();
    repository.greet("three");
    repository.assert_greets("two");

    // A host that we do not know, and a URL that does not say what it is.
    let unmarked = url.trim_end_matches(".git");
    repository
        .run(&["add", unmarked, "--name", "other"])
        .exits(0);
    assert_mentions(&config(&repository.0), &[&format!("git+{unmarked}")]);
}

#[test]
fn a_password_in_the_url_is_used_once_and_kept_nowhere() {
    let (repository, first) = Repository::greeting();
    let address = repository.serve_http(&open_gate());
    store_login(&repository, "elsewhere.invalid");
    let logins = fs::read(repository.0.path("logins")).unwrap();
    for (password, code) in [("wrong-sesame", 1), (PASSWORD, 0)] {
        let url = format!("http://tester:{password}@{address}/acme/prompts.git");
        let added = repository.run(&["add", &url]).exits(code);
        assert!(!(added.stdout + &added.stderr).contains("sesame"));
    }
    repository.assert_greets("one");
    for folder in ["prompthost", "data-home", "tmp"] {
        assert!(!holds(&repository.0.path(folder), "sesame"));
    }
    assert_eq!(fs::read(repository.0.path("logins")).unwrap(), logins);

    fs::remove_dir_all(repository.0.path("data-home")).unwrap();
    let source = format!("git+http://tester:${{FORGE_TOKEN}}@{address}/acme/prompts.git");
    repository.0.write(
        Project::CONFIG,
        format!("plugins.a = {{ source = '{source}', commit = '{first}' }}"),
    );
    Outcome::of(
        repository
            .command(&["get", "greet"])
            .env("FORGE_TOKEN", PASSWORD),
    )
    .exits(0);
}

#[test]
fn only_add_and_update_may_ask_for_a_password() {
    let (repository, _) = Repository::greeting();
    let address = repository.serve_http(&open_gate());
    let asked = repository.0.path("asked");
    let askpass = script(
        &repository,
        "askpass",
        &format!("touch {asked:?}; echo {PASSWORD}"),
    );
    let command = |args: &[&str]| {
        let mut command = repository.command(args);
        command
            .env("GIT_ASKPASS", &askpass)
            .env("SSH_ASKPASS", &askpass);
        command
    };
    let url = format!("http://tester@{address}/acme/prompts.git");
    Outcome::of(&mut command(&["add", &url])).exits(0);
    fs::remove_file(&asked).unwrap();
    fs::remove_dir_all(repository.0.path("data-home")).unwrap();

    let mut client = Client::spawn(command(&["serve"])).initialized();
    client.logged("log in so that");
    assert!(!asked.exists());
    store_login(&repository, &address);
    eventually("the download is tried again", || {
        client.get("greet", json!({})).is_ok()
    });
}

#[test]
fn ssh_is_the_users_own_and_has_no_terminal_in_a_server() {
    let (repository, first) = Repository::greeting();
    let leader = repository.0.path("session");
    // The last argument is the command that the other side would run.
    let body = format!(
        "cut -d' ' -f6 /proc/$$/stat > {leader:?}; for last; do :; done; exec sh -c \"$last\""
    );
    let ssh = script(&repository, "ssh", &body);
    let source = format!(
        "git+ssh://git@forge.invalid{}",
        repository.folder().display()
    );
    repository.0.write(
        Project::CONFIG,
        format!("plugins.a = {{ source = '{source}', commit = '{first}' }}"),
    );
    Outcome::of(
        repository
            .command(&["get", "greet"])
            .env("GIT_SSH_COMMAND", ssh),
    )
    .exits(0);
    // It is 0 in a container whose session began outside, which rustix cannot represent.
    let stat = fs::read_to_string("/proc/self/stat").unwrap();
    let own = stat.split(' ').nth(5).unwrap();
    assert_ne!(fs::read_to_string(leader).unwrap().trim(), own);
}

#[test]
fn a_kill_halfway_loses_nothing() {
    for signal in [Signal::KILL, Signal::INT] {
        let (repository, _) = Repository::greeting();
        repository.run(&["add", &repository.url()]).exits(0);
        let before = config(&repository.0);
        let noise = (0..40_000_u32).map(|n| digest(&n.to_le_bytes()));
        repository.write("noise.txt", String::from_iter(noise));
        repository.greet("two");
        let gate = Gate::default();
        let address = repository.serve_http(&gate);
        store_login(&repository, &address);
        let url = format!("http://{address}/acme/prompts.git");
        let update = ["update", "--source", &url, "--yes"];

        let mut child = repository
            .command(&update)
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        eventually("part of the pack has arrived", || {
            let folders = fs::read_dir(repository.scratch()).unwrap().flatten();
            let packs = folders.flat_map(|it| fs::read_dir(it.path().join("objects/pack")));
            packs.flatten().count() > 0
        });
        kill_process(Pid::from_child(&child), signal).unwrap();
        assert!(!child.wait().unwrap().success());
        if signal == Signal::INT {
            assert_eq!(fs::read_dir(repository.scratch()).unwrap().count(), 0);
        }
        assert_eq!(config(&repository.0), before);
        repository.assert_greets("one");
        gate.open();
        repository.run(&update).exits(0);
        repository.assert_greets("two");
    }
}

#[test]
fn an_update_with_nothing_new_fetches_no_pack() {
    let (repository, _) = Repository::greeting();
    repository.git("tag --annotate --message=v1 v1");
    let (open, closed) = (
        repository.serve_http(&open_gate()),
        repository.serve_http(&Gate::default()),
    );
    store_login(&repository, &open);
    let url = format!("http://{open}/acme/prompts.git");
    repository.run(&["add", &url]).exits(0);
    repository
        .run(&["add", &url, "--ref", "v1", "--name", "tagged"])
        .exits(0);
    store_login(&repository, &closed);
    repository.redirect(&format!("http://{open}/"), &format!("http://{closed}/"));
    assert_eq!(
        repository
            .run(&["update"])
            .exits(0)
            .stdout
            .matches("up to date")
            .count(),
        2
    );
}

#[test]
fn a_server_that_ends_takes_its_fetch_with_it() {
    let (repository, first) = Repository::greeting();
    let address = repository.serve_http(&Gate::default());
    store_login(&repository, &address);
    let source = format!("git+http://{address}/acme/prompts.git");
    repository.0.write(
        Project::CONFIG,
        format!("plugins.a = {{ source = '{source}', commit = '{first}' }}"),
    );
    let fetches = || {
        let processes = fs::read_dir("/proc").unwrap().flatten();
        let words = processes.flat_map(|it| fs::read_to_string(it.path().join("cmdline")));
        words
            .filter(|it| it.contains(&address) && it.contains("remote-http"))
            .count()
    };
    let mut serve = repository.command(&["serve"]);
    let mut child = serve
        .stdin(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    eventually("git is fetching", || fetches() > 0);
    drop(child.stdin.take());
    child.wait().unwrap();
    assert_eq!(fs::read_dir(repository.scratch()).unwrap().count(), 0);
    eventually("git has stopped", || fetches() == 0);
}
