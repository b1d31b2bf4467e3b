use std::{
    fs::{self, File, Permissions},
    os::unix::fs::PermissionsExt,
    process::{Child, Stdio},
};

use prompthost_tests::*;

use crate::edit;

/// Builds a new project with nothing on the PATH but the project's `bin`.
fn build_bare(project: &Project, language: &str) -> Outcome {
    project.run(&["new", language, "--lang", language]).exits(0);
    let mut build = project.command(&["build", language]);
    Outcome::of(build.env("PATH", project.path("bin")))
}

fn script(project: &Project, path: &str, body: &str) {
    let file = project.write(path, format!("#!/bin/sh\n{body}\n"));
    fs::set_permissions(file, Permissions::from_mode(0o755)).unwrap();
}

#[test]
fn a_missing_tool_is_named_with_its_install_command() {
    let project = Project::empty();
    for (language, words) in [
        ("rust", ["cargo is not installed", "sh.rustup.rs"]),
        ("python", ["componentize-py is not", "pip install -r"]),
        ("typescript", ["node is not installed", "nodejs.org"]),
    ] {
        assert_mentions(&build_bare(&project, language).exits(1).stderr, &words);
    }
}

#[test]
fn a_missing_target_is_named_with_its_install_command() {
    let project = Project::empty();
    script(&project, "bin/cargo", "");
    script(&project, "bin/rustc", "echo /no/such/libdir");
    let refused = build_bare(&project, "rust").exits(1);
    assert_mentions(
        &refused.stderr,
        &["rustup target add wasm32-unknown-unknown"],
    );
}

#[test]
fn a_failed_build_shows_the_tools_words_and_keeps_the_last_component() {
    let project = Project::empty();
    project.run(&["new", "a", "--lang", "typescript"]).exits(0);
    let last = project.write("a/a.wasm", "the last build");
    let half_done = r#"for out; do :; done; echo half >"$out"; echo "bad syntax" >&2; exit 3"#;
    script(&project, "bin/node", half_done);
    let mut build = project.command(&["build", "a"]);
    let failed = Outcome::of(build.env("PATH", project.path("bin"))).exits(1);
    assert_mentions(&failed.stderr, &["bad syntax", "node failed"]);
    assert_eq!(fs::read_to_string(last).unwrap(), "the last build");
}

#[test]
fn a_failed_case_fails_the_build_wherever_the_component_goes() {
    let project = Project::empty();
    project.run(&["new", "a"]).exits(0);
    project.run(&["build", "a", "-o", "out/b.wasm"]).exits(0);
    let case = "[[case]]\nprompt = 'explain'\ncontains = 'never said'";
    project.write("a/cases.toml", case);
    let failed = project.run(&["build", "a", "-o", "out/b.wasm"]).exits(1);
    assert_mentions(&failed.stdout, &["never said"]);
}

#[test]
fn wrong_paths_are_wrong_usage() {
    let project = Project::empty();
    project.run(&["new", "a"]).exits(0);
    for (args, words) in [
        (&["build"][..], "prompthost new"),
        (&["build", "absent"], "absent is not a folder"),
        (&["build", "a", "-o", "a/explain.md"], "end in .wasm"),
    ] {
        assert_mentions(&project.run(args).exits(2).stderr, &[words]);
    }
}

struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        self.0.kill().unwrap();
        self.0.wait().unwrap();
    }
}

#[test]
fn with_watch_an_edit_shows_in_the_client_even_after_a_bad_one() {
    let project = Project::new("[plugins.a]\nsource = '../a/a.wasm'");
    project.run(&["new", "a"]).exits(0);
    let mut watch = project.command(&["build", "a", "--watch"]);
    watch
        .stdout(Stdio::null())
        .stderr(File::create(project.path("log")).unwrap());
    let _watch = Running(watch.spawn().unwrap());
    let log = || fs::read_to_string(project.path("log")).unwrap();
    eventually("the first build ends", || log().contains("Watching"));
    let mut client = project.serve();
    let mut explain = || {
        let answer = client.get("explain", json!({"arguments": "tides"}));
        first_text(&answer.unwrap()).to_owned()
    };
    assert_mentions(&explain(), &["newcomer"]);

    let broken = project.write("a/more/broken.md", b"\xff");
    eventually("the error is shown", || log().contains("broken.md"));
    assert_mentions(&explain(), &["newcomer"]);

    fs::remove_file(broken).unwrap();
    edit(&project.path("a/explain.md"), "newcomer", "sailor");
    eventually("the edit shows", || explain().contains("sailor"));
}

#[test]
fn one_command_replaces_the_copy_of_the_sdk_and_nothing_else() {
    for (language, own) in [
        ("rust", "src/lib.rs"),
        ("python", "plugin.py"),
        ("typescript", "plugin.ts"),
    ] {
        let project = Project::empty();
        project.run(&["new", "a", "--lang", language]).exits(0);
        let fresh = Project::empty();
        fresh.run(&["new", "a", "--lang", language]).exits(0);
        let own = project.write(&format!("a/{own}"), "mine");
        project.write("a/.prompthost/old", "from an earlier release");
        // The build that follows finds no tool.
        let mut update = project.command(&["build", "a", "--update-sdk"]);
        assert_mentions(
            &Outcome::of(update.env("PATH", "")).exits(1).stdout,
            &["Updated"],
        );
        let mut diff = std::process::Command::new("diff");
        diff.arg("-r")
            .args([&project, &fresh].map(|it| it.path("a/.prompthost")));
        Outcome::of(&mut diff).exits(0);
        assert_eq!(fs::read_to_string(own).unwrap(), "mine");
    }
}
