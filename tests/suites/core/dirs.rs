//! The `dirs` grant.

use std::{fs, os::unix::fs::symlink};

use rustix::fs::{CWD, FileType, Mode, mknodat};

use super::*;

fn project(grant: &str) -> Project {
    let project =
        Project::new(&(table("bad", "misbehave", grant) + &table("probe", "probe", grant)));
    for file in ["a.txt", "sub/b.txt", ".gitignore"] {
        project.write(&format!("data/{file}"), format!("open {file}"));
    }
    for file in [
        "data/.env",
        "data/.git/config",
        "data/sub/.env",
        "outside.txt",
        "data-other/c.txt",
    ] {
        project.write(file, format!("secret {file}"));
    }
    let absolute = project.path("outside.txt");
    for (link, target) in [
        ("inside", "sub/b.txt"),
        ("sub/up", "../a.txt"),
        ("to-env", ".env"),
        ("to-git", ".git"),
        ("via", "to-env"),
        ("out", "../outside.txt"),
        ("out-dir", ".."),
        ("absolute", absolute.to_str().unwrap()),
        ("loop", "loop"),
    ] {
        symlink(target, project.path("data").join(link)).unwrap();
    }
    project
}

fn cat(client: &mut Client, path: &str) -> Result<String, String> {
    let answer = client.get("cat", json!({ "path": path }));
    answer
        .map(|result| first_text(&result).to_owned())
        .map_err(|error| error.message)
}

const HIDDEN: [&str; 7] = [
    ".env",
    ".git/config",
    "sub/.env",
    "sub/../.env",
    "to-env",
    "via",
    "to-git/config",
];
const OUTSIDE: [&str; 7] = [
    "../outside.txt",
    "sub/../../outside.txt",
    "../data-other/c.txt",
    "out",
    "out-dir/outside.txt",
    "absolute",
    "loop",
];

#[test]
fn a_granted_folder_reads_but_for_its_dot_entries_and_has_no_way_out() {
    let project = project("dirs = { data = '../data' }");
    let mut client = project.serve();
    for (path, file) in [
        ("a.txt", "a.txt"),
        ("./sub//../sub/b.txt", "sub/b.txt"),
        ("inside", "sub/b.txt"),
        ("sub/up", "a.txt"),
        (".gitignore", ".gitignore"),
    ] {
        assert_eq!(
            cat(&mut client, &format!("/data/{path}")),
            Ok(format!("open {file}"))
        );
    }
    for path in HIDDEN.iter().chain(&OUTSIDE) {
        assert!(
            !cat(&mut client, &format!("/data/{path}"))
                .unwrap_err()
                .contains("secret"),
            "{path}"
        );
        // A symlink that can be seen tells its own text, unless that is a host path, and nothing more.
        let looks = client.get("look", json!({ "path": path })).unwrap();
        let is_link =
            fs::read_link(project.path("data").join(path)).is_ok_and(|to| to.is_relative());
        assert_eq!(
            first_text(&looks),
            if is_link { "readlink" } else { "" },
            "{path}"
        );
    }
    cat(&mut client, project.path("outside.txt").to_str().unwrap()).unwrap_err();
    assert_eq!(
        first_text(&client.get("look", json!({ "path": "inside" })).unwrap()),
        "stat hash readlink"
    );
    let listing = client.get("ls", json!({ "path": "/data/sub" })).unwrap();
    assert_eq!(first_text(&listing), "b.txt\nup\n");
}

#[test]
fn a_grant_can_show_dot_entries_and_still_has_no_way_out() {
    let project = project("dirs = { data = { path = '../data', dotfiles = true } }");
    let mut client = project.serve();
    for path in HIDDEN {
        assert_mentions(
            &cat(&mut client, &format!("/data/{path}")).unwrap(),
            &["secret data/"],
        );
    }
    for path in OUTSIDE {
        cat(&mut client, &format!("/data/{path}")).unwrap_err();
    }
    let listing = client.get("ls", json!({ "path": "/data/sub" })).unwrap();
    assert_eq!(first_text(&listing), ".env\nb.txt\nup\n");
}

#[test]
fn without_the_grant_the_folder_is_named_and_the_log_says_how_to_grant_it() {
    let project = project("");
    let mut client = project.serve();
    assert_mentions(&cat(&mut client, "/data/a.txt").unwrap_err(), &["data"]);
    assert_mentions(&client.logged("may not read /data"), &["\"bad\""]);
    client.logged("[plugins.bad.dirs]");
}

#[test]
fn a_folder_that_was_granted_but_not_wanted_is_not_given() {
    let project = project("dirs = { other = '../data' }");
    cat(&mut project.serve(), "/other/a.txt").unwrap_err();
    let report = project.run(&["validate"]).exits(0).stdout;
    assert_mentions(
        &report,
        &[
            "is granted the folder \"other\" but does not want it",
            "wants the folder \"data\"",
        ],
    );
}

#[test]
fn nothing_can_be_written() {
    let project = project("dirs = { data = '../data' }");
    let result = project
        .serve()
        .get("change", json!({ "path": "a.txt" }))
        .unwrap();
    assert_eq!(first_text(&result), "read");
    assert_eq!(
        fs::read_to_string(project.path("data/a.txt")).unwrap(),
        "open a.txt"
    );
}

#[test]
fn a_fifo_is_refused_rather_than_waited_for() {
    let project = project("dirs = { data = '../data' }\nlimits = { time = '10m' }");
    mknodat(
        CWD,
        project.path("data/fifo"),
        FileType::Fifo,
        Mode::RWXU,
        0,
    )
    .unwrap();
    symlink("fifo", project.path("data/to-fifo")).unwrap();
    let mut client = project.serve();
    for path in ["/data/fifo", "/data/to-fifo", "/data/fifo/below"] {
        cat(&mut client, path).unwrap_err();
    }
}

#[test]
fn a_folder_that_is_replaced_is_followed() {
    let project = project("dirs = { data = '../data' }");
    let mut client = project.serve();
    cat(&mut client, "/data/a.txt").unwrap();
    fs::rename(project.path("data"), project.path("old")).unwrap();
    project.run(&["validate"]).exits(1);
    project.write("data/a.txt", "new");
    assert_eq!(cat(&mut client, "/data/a.txt").unwrap(), "new");
}

#[test]
fn only_a_use_of_a_folder_that_is_not_granted_is_a_denial() {
    let project = Project::empty();
    let cat = |path: &str| {
        let plugin = plugin("misbehave");
        let words = ["get", "--plugin", plugin.to_str().unwrap(), "cat", path];
        project.run(&words).exits(1).stderr
    };
    assert!(!cat("path=/other/a").contains("may not read /data"));
    assert_mentions(
        &cat("path=/data/a"),
        &["may not read /data", "\"data\" is not granted"],
    );
}
