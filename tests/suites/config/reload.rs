//! What a reload keeps, and what it applies.

use std::{fs, net::TcpListener};

use rustix::process::{Pid, Signal, kill_process};

use super::*;

const CHANGED: &str = "notifications/prompts/list_changed";

/// `misbehave`, from a file of its own.
fn own_copy(extra: &str) -> String {
    format!("[plugins.m]\nsource = 'm.wasm'\n{extra}\n")
}

const GRANT: &str = "dirs = { data = 'data' }";

/// A server whose plugin `m` can read a file.
fn granted(before: &str) -> (Project, Client) {
    let project = Project::new(&format!("{before}\n{}", own_copy(GRANT)));
    project.write("prompthost/m.wasm", bytes_of("misbehave"));
    project.write("prompthost/data/note", "hello");
    let mut client = project.serve();
    assert_eq!(first_text(&cat(&mut client).unwrap()), "hello");
    (project, client)
}

fn cat(client: &mut Client) -> Answer {
    client.get("cat", json!({ "path": "/data/note" }))
}

fn ok(client: &mut Client) -> Answer {
    client.get("ok", json!({}))
}

#[track_caller]
fn loses_only_the_grant(client: &mut Client) {
    eventually("the grant is gone", || cat(client).is_err());
    ok(client).unwrap();
}

#[test]
fn clients_are_told_once_the_whole_change_is_served() {
    let project = Project::new(&echo("a", "", &["one"]));
    let mut client = project.serve();
    assert_eq!(names(&mut client), ["one"]);
    replace(
        &project,
        Project::CONFIG,
        echo("a", "", &["one"]) + &echo("b", "", &["two"]),
    );
    client.receive(|message| message["method"] == CHANGED);
    assert_eq!(names(&mut client), ["one", "two"]);
}

#[test]
fn a_call_in_flight_outlives_its_plugin() {
    let (project, mut client) = granted("");
    let sleeping = client.send(
        "prompts/get",
        json!({ "name": "sleep", "arguments": { "ms": 1500 } }),
    );
    ok(&mut client).unwrap();
    replace(&project, Project::CONFIG, own_copy("enabled = false"));
    comes_to_list(&mut client, &[]);
    assert_eq!(first_text(&client.wait(sleeping).unwrap()), "awake");
}

/// A loaded plugin logs each denial once, so a second line would show that it was loaded again.
#[test]
fn only_changed_plugins_reload() {
    let config = |version| table("m", "misbehave", "prefix = 'm_'") + &echo("a", "", &[version]);
    let project = Project::new(&config("v0"));
    let mut client = project.serve();
    for version in ["v1", "v2", "v3"] {
        client
            .get("m_fetch", json!({ "url": "http://127.0.0.1:1/" }))
            .unwrap_err();
        replace(&project, Project::CONFIG, config(version));
        eventually("the edit is served", || {
            client.get(version, json!({})).is_ok()
        });
    }
    assert_eq!(client.logged("may not").matches("may not").count(), 1);
}

#[test]
fn a_broken_or_missing_config_keeps_the_old_one_and_says_why() {
    let (project, mut client) = granted("");
    replace(&project, Project::CONFIG, "\n[plugins.m\n");
    assert_mentions(
        &client.logged("keeping the previous config"),
        &["prompthost.toml:2"],
    );
    cat(&mut client).unwrap();
    fs::remove_file(project.path(Project::CONFIG)).unwrap();
    client.logged("does not exist");
    cat(&mut client).unwrap();
    replace(&project, Project::CONFIG, own_copy(""));
    loses_only_the_grant(&mut client);
}

#[test]
fn a_half_written_plugin_keeps_its_last_good_bytes_under_the_newest_config() {
    let (project, mut client) = granted("");
    project.write("prompthost/m.wasm", &bytes_of("bench")[..5000]);
    assert_mentions(
        &client.logged("keeps its last good version"),
        &["truncated"],
    );
    cat(&mut client).unwrap();

    replace(&project, Project::CONFIG, own_copy("hide = ['spin']"));
    loses_only_the_grant(&mut client);
    assert!(!names(&mut client).contains(&"spin".into()));

    project.write("prompthost/m.wasm", bytes_of("bench"));
    eventually("the whole file is served", || {
        client.get("review", json!({ "code": "1" })).is_ok()
    });
}

#[test]
fn last_good_bytes_take_new_settings() {
    let config =
        |prompt| format!("[plugins.a]\nsource = 'a.wasm'\nsettings.prompts = ['{prompt}']");
    let project = Project::new(&config("one"));
    let file = project.write("prompthost/a.wasm", bytes_of("echo"));
    let mut client = project.serve();
    assert_eq!(names(&mut client), ["one"]);
    fs::write(file, "damaged").unwrap();
    replace(&project, Project::CONFIG, config("two"));
    comes_to_list(&mut client, &["two"]);
    client.get("two", json!({})).unwrap();
}

#[test]
fn last_good_bytes_stop_when_the_config_no_longer_asks_for_them() {
    for config in [
        own_copy(&format!("sha256 = '{}'", digest_of("bench"))),
        own_copy("").replace("m.wasm", "other.wasm"),
        format!("trusted_keys = []\n{}", own_copy("")),
        own_copy("dirs = 'a slip'"),
    ] {
        let (project, mut client) = granted("");
        project.write("prompthost/m.wasm", "half");
        replace(&project, Project::CONFIG, &config);
        client.logged("did not load");
        assert_mentions(&ok(&mut client).unwrap_err().message, &["unavailable"]);

        replace(&project, Project::CONFIG, own_copy(""));
        eventually("the last good bytes are back", || ok(&mut client).is_ok());
    }
}

#[test]
fn a_pinned_plugin_ignores_other_bytes() {
    let project = Project::new(&own_copy(&format!("sha256 = '{}'", digest_of("misbehave"))));
    project.write("prompthost/m.wasm", bytes_of("misbehave"));
    let mut client = project.serve();
    ok(&mut client).unwrap();
    replace(&project, "prompthost/m.wasm", bytes_of("bench"));
    client.logged(&digest_of("bench"));
    ok(&mut client).unwrap();
    assert!(!names(&mut client).contains(&"review".into()));
}

#[test]
fn a_revocation_applies_beside_other_mistakes() {
    let (project, mut client) = granted("");
    let mistakes = "page_size = 'many'\nplugins.gone.source = 'gone.wasm'\n";
    let config = format!("{mistakes}plugins.m.source = 'm.wasm'");
    replace(&project, Project::CONFIG, config);
    loses_only_the_grant(&mut client);
    client.logged("page_size");
}

#[test]
fn a_revocation_does_not_wait_for_slow_loads() {
    let (project, mut client) = granted("");
    // It never answers, so each download hangs. There are more of them than load at once.
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    let (address, pin) = (silent.local_addr().unwrap(), "0".repeat(64));
    let slow =
        |n| format!("[plugins.a{n}]\nsource = 'http://{address}/a.wasm'\nsha256 = '{pin}'\n");
    replace(
        &project,
        Project::CONFIG,
        (0..10).map(slow).collect::<String>() + &own_copy(""),
    );
    loses_only_the_grant(&mut client);
    assert!(!client.log().contains("did not load"), "{}", client.log());
}

/// A write through a hard link in another folder raises no event where the server watches.
#[test]
fn sighup_finds_a_change_that_nothing_announced() {
    let (project, client) = granted("");
    fs::create_dir(project.path("elsewhere")).unwrap();
    fs::hard_link(
        project.path(Project::CONFIG),
        project.path("elsewhere/config"),
    )
    .unwrap();
    let mut client = watching(client);
    project.write("elsewhere/config", own_copy(""));
    kill_process(Pid::from_child(&client.child), Signal::HUP).unwrap();
    loses_only_the_grant(&mut client);
}

#[cfg(target_os = "linux")]
#[test]
fn a_hundred_reloads_under_load_lose_nothing_and_leak_nothing() {
    let config = |round: usize| {
        let limits = format!("limits.time = '{}s'\n", 60 + round);
        let table = echo("a", &format!("round {round}."), &["one"]) + &limits;
        table.replace(plugin("echo").to_str().unwrap(), "a.wasm")
    };
    let project = Project::new(&config(0));
    project.write("prompthost/a.wasm", bytes_of("echo"));
    // The same code under another digest: an empty custom section named `x`.
    let versions = [
        bytes_of("echo"),
        [&bytes_of("echo")[..], b"\0\x02\x01x"].concat(),
    ];
    let mut client = project.serve();
    let process = format!("/proc/{}", client.child.id());
    let usage = || {
        let status = fs::read_to_string(format!("{process}/status")).unwrap();
        let line = status
            .lines()
            .find(|line| line.starts_with("RssAnon"))
            .unwrap();
        let kib: usize = line.split_whitespace().nth(1).unwrap().parse().unwrap();
        (kib, fs::read_dir(format!("{process}/fd")).unwrap().count())
    };
    let mut early = (0, 0);
    for round in 1..=100 {
        replace(&project, "prompthost/a.wasm", &versions[round % 2]);
        replace(&project, Project::CONFIG, config(round));
        eventually("the round is served", || {
            let ids: Vec<_> = (0..16)
                .map(|_| client.send("prompts/get", json!({ "name": "one" })))
                .collect();
            let answers: Vec<_> = ids.into_iter().map(|id| client.wait(id).unwrap()).collect();
            answers
                .iter()
                .all(|answer| first_text(answer).contains(&format!("round {round}.")))
        });
        if round == 20 {
            // Under load, the allocator keeps up to 20 MiB that is free. A server at rest returns it.
            std::thread::sleep(std::time::Duration::from_secs(1));
            early = usage();
        }
    }
    let what = format!("its KiB and descriptors are near {early:?}, as after 20 reloads");
    eventually(&what, || {
        let late = usage();
        late.0 < early.0 + (6 << 10) && late.1 < early.1 + 10
    });
}
