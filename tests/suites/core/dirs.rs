//! The `dirs` grant.

use std::fs;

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
    project
}

fn project_with_links(grant: &str) -> Project {
    let project = project(grant);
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

pub fn cat(client: &mut Client, path: &str) -> Result<String, String> {
    let answer = client.get("cat", json!({ "path": path }));
    answer
        .map(|result| first_text(&result).to_owned())
        .map_err(|error| error.message)
}

const HIDDEN: [&str; 4] = [".env", ".git/config", "sub/.env", "sub/../.env"];
const HIDDEN_BY_LINKS: [&str; 3] = ["to-env", "via", "to-git/config"];
const OUTSIDE: [&str; 3] = [
    "../outside.txt",
    "sub/../../outside.txt",
    "../data-other/c.txt",
];
const OUTSIDE_BY_LINKS: [&str; 4] = ["out", "out-dir/outside.txt", "absolute", "loop"];
const PLAIN: &str = "dirs = { data = '../data' }";
const DOTFILES: &str = "dirs = { data = { path = '../data', dotfiles = true } }";

#[track_caller]
fn assert_reads(client: &mut Client, paths: &[(&str, &str)]) {
    for (path, file) in paths {
        assert_eq!(
            cat(client, &format!("/data/{path}")),
            Ok(format!("open {file}"))
        );
    }
}

#[track_caller]
fn assert_shown(client: &mut Client, paths: &[&str]) {
    for path in paths {
        assert_mentions(
            &cat(client, &format!("/data/{path}")).unwrap(),
            &["secret data/"],
        );
    }
}

#[track_caller]
fn assert_closed(client: &mut Client, project: &Project, paths: &[&str]) {
    for path in paths {
        let refusal = cat(client, &format!("/data/{path}")).unwrap_err();
        assert!(!refusal.contains("secret"), "{path}");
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
}

fn ls(client: &mut Client, path: &str) -> String {
    first_text(&client.get("ls", json!({ "path": path })).unwrap()).into()
}

#[test]
fn a_granted_folder_reads_but_for_its_dot_entries_and_has_no_way_out() {
    let project = project(PLAIN);
    let mut client = project.serve();
    assert_reads(
        &mut client,
        &[
            ("a.txt", "a.txt"),
            ("./sub//../sub/b.txt", "sub/b.txt"),
            (".gitignore", ".gitignore"),
        ],
    );
    assert_closed(&mut client, &project, &HIDDEN);
    assert_closed(&mut client, &project, &OUTSIDE);
    cat(&mut client, project.path("outside.txt").to_str().unwrap()).unwrap_err();
    assert_eq!(ls(&mut client, "/data/sub"), "b.txt\n");
}

#[test]
fn a_grant_can_show_dot_entries_and_still_has_no_way_out() {
    let project = project(DOTFILES);
    let mut client = project.serve();
    assert_shown(&mut client, &HIDDEN);
    assert_closed(&mut client, &project, &OUTSIDE);
    assert_eq!(ls(&mut client, "/data/sub"), ".env\nb.txt\n");
}

#[test]
fn a_link_leads_only_to_what_can_be_read_without_it() {
    let project = project_with_links(PLAIN);
    let mut client = project.serve();
    assert_reads(&mut client, &[("inside", "sub/b.txt"), ("sub/up", "a.txt")]);
    assert_closed(&mut client, &project, &HIDDEN_BY_LINKS);
    assert_closed(&mut client, &project, &OUTSIDE_BY_LINKS);
    assert_eq!(
        first_text(&client.get("look", json!({ "path": "inside" })).unwrap()),
        "stat hash readlink"
    );
    assert_eq!(ls(&mut client, "/data/sub"), "b.txt\nup\n");

    let project = project_with_links(DOTFILES);
    let mut client = project.serve();
    assert_shown(&mut client, &HIDDEN_BY_LINKS);
    assert_closed(&mut client, &project, &OUTSIDE_BY_LINKS);
}

#[test]
#[cfg(windows)]
fn a_junction_is_followed_to_a_grant_and_never_within_one() {
    let project = project("dirs = { data = '../way-in' }");
    for (link, target) in [
        ("way-in", "data"),
        ("data/other", "data-other"),
        ("data/git", "data/.git"),
    ] {
        let mut command = std::process::Command::new("cmd");
        command.args(["/c", "mklink", "/J"]);
        Outcome::of(command.args([link, target].map(|it| project.path(it)))).exits(0);
        assert!(project.path(link).is_dir());
    }
    let mut client = project.serve();
    assert_reads(&mut client, &[("a.txt", "a.txt")]);
    assert_closed(
        &mut client,
        &project,
        &["other/c.txt", "git/config", "other"],
    );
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
#[cfg(unix)]
fn a_fifo_is_refused_rather_than_waited_for() {
    let project = project("dirs = { data = '../data' }\nlimits = { time = '10m' }");
    Outcome::of(std::process::Command::new("mkfifo").arg(project.path("data/fifo"))).exits(0);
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
