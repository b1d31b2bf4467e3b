//! Which folder `current = true` stands for, and how it is granted.

use super::*;

fn staged(client: &mut Client) -> Result<String, String> {
    let answer = client.get("commit-message", json!({}));
    answer.map(|it| all_text(&it)).map_err(|it| it.message)
}

fn two_repositories() -> Developer {
    let developer = Developer::new();
    developer.sh("", "git init -q other; for it in repo other; do mkdir $it/src; echo in-$it >$it/src/a; git -C $it add .; done");
    developer
}

#[test]
fn it_is_the_clients_folder_or_else_the_repository_around_the_real_directory() {
    let developer = two_repositories();
    let serve = |folder, variable: &str, value: PathBuf| {
        let mut command = developer.command(folder, &["serve"]);
        command.env(variable, value);
        staged(&mut Client::spawn(command).initialized()).unwrap()
    };
    let other = developer.path("other");
    assert_mentions(&serve("repo/src", "PWD", other.clone()), &["+in-repo"]);
    assert_mentions(&serve("repo", "GIT_DIR", other.join(".git")), &["+in-repo"]);
    assert_mentions(
        &serve("repo", "CLAUDE_PROJECT_DIR", other.clone()),
        &["+in-other"],
    );
    assert_mentions(
        &serve("repo", "CLAUDE_PROJECT_DIR", developer.path("home")),
        &["+in-repo"],
    );

    // A terminal within the client has the variable too.
    let mut get = developer.command("repo", &["get", "commit-message"]);
    assert_mentions(
        &Outcome::of(get.env("CLAUDE_PROJECT_DIR", other))
            .exits(0)
            .stdout,
        &["+in-repo"],
    );
}

#[test]
fn the_home_folder_is_none_and_nor_is_any_above_it() {
    let developer = Developer::new();
    developer.sh(
        "home",
        "git init -q; mkdir notes; echo x >notes/a; git add notes; git init -q ..",
    );
    for named in [
        developer.path("home"),
        developer.path(""),
        "/".into(),
        "notes".into(),
    ] {
        let mut command = developer.command("home/notes", &["serve"]);
        command.env("CLAUDE_PROJECT_DIR", named);
        let error = staged(&mut Client::spawn(command).initialized()).unwrap_err();
        assert_mentions(&error, &["there is no current project"]);
    }
}

#[test]
fn over_http_each_prompt_says_that_there_is_none() {
    let developer = two_repositories();
    developer
        .0
        .write("lib/live.md", "See !`git diff --staged` and @src/a.txt");
    let config = fs::read_to_string(developer.path(Project::CONFIG)).unwrap();
    developer.0.write(
        Project::CONFIG,
        config + "[plugins.workspace]\nsource = 'builtin:workspace'\ndirs.workspace.current = true",
    );
    let server = HttpServer::spawn(developer.command("repo", &["serve", "--http", "127.0.0.1:0"]));
    for name in ["commit-message", "generate-readme"] {
        assert_mentions(
            &server.client().get(name, json!({})).unwrap_err().message,
            &["no current project over HTTP"],
        );
    }
    let text = all_text(&server.client().get("live", json!({})).unwrap());
    assert_mentions(
        &text,
        &[
            "See !`git diff --staged` and @src/a.txt",
            "no current project",
        ],
    );
}

#[test]
fn the_host_hides_dotfiles_ignored_files_and_excluded_ones() {
    let developer = Developer::started();
    developer.sh("repo", "echo built >.gitignore; touch .env built key.pem");
    let grant = "dirs.data = { current = true, dotfiles = true, exclude = ['*.pem'] }";
    developer
        .0
        .write(Project::CONFIG, table("misbehave", "misbehave", grant));
    let mut client = developer.serve("repo");
    let mut reads = |path: &str| {
        client
            .get("cat", json!({ "path": format!("/data/{path}") }))
            .is_ok()
    };
    assert!(reads("b.txt") && reads(".env"));
    for path in ["built", "key.pem", ".git/config", "../lib/plain.md"] {
        assert!(!reads(path), "{path}");
    }
}

#[test]
fn add_grants_the_wanted_folder_and_git_only_if_that_is_wanted() {
    let developer = Developer::started();
    fs::remove_file(developer.path(Project::CONFIG)).unwrap();
    developer.0.write("files/a.md", "Read @README.md");
    developer.0.write("lines/a.md", "See !`git status`");
    let add = |words: &[&str]| developer.run("", &[&["add", "--project"], words].concat());
    assert_mentions(
        &add(&["builtin:git"]).exits(0).stdout,
        &["git in the folder \"project\""],
    );
    add(&["builtin:workspace"]).exits(0);
    assert!(!add(&["./lines"]).exits(0).stdout.contains("can send"));
    let warned = add(&["./files", "--http", "https://example.com/"]).exits(0);
    assert_mentions(&warned.stdout, &["can send the files of every project"]);
    assert_mentions(&add(&["./lib"]).exits(2).stderr, &["leave out --project"]);
    let config = fs::read_to_string(developer.path(Project::CONFIG)).unwrap();
    let dirs = Vec::from_iter(
        config
            .lines()
            .filter_map(|line| line.strip_prefix("dirs = ")),
    );
    let with_git = "{ project = { current = true, git = true } }";
    assert_eq!(
        dirs,
        [
            with_git,
            "{ workspace = { current = true } }",
            with_git,
            "{ project = { current = true } }"
        ]
    );
    assert_mentions(
        &developer
            .run("repo", &["read", "code://b.txt"])
            .exits(0)
            .stdout,
        &["b"],
    );
}

#[test]
fn git_needs_its_own_grant_and_a_folder_one_place() {
    let developer = Developer::started();
    developer.grant("dirs.project.current = true");
    let refused = developer.run("repo", &["get", "commit-message"]).exits(1);
    assert_mentions(&refused.stderr, &["git is not granted", "git = true"]);
    assert_mentions(
        &developer.run("repo", &["validate"]).stdout,
        &["git in the folder"],
    );
    for (grant, cause) in [
        ("{ current = true, path = '.' }", "has both"),
        ("{ git = true }", "has no `path`"),
    ] {
        developer.grant(&format!("dirs.project = {grant}"));
        let outcome = developer.run("repo", &["validate"]);
        assert_mentions(&(outcome.stdout + &outcome.stderr), &[cause]);
    }
    developer.grant("dirs.project = { path = '../lib', git = true }");
    assert_mentions(
        &developer.run("", &["read", "git://status"]).exits(1).stderr,
        &["not in a git repository"],
    );
}

#[test]
fn a_plugin_on_the_command_line_takes_the_project() {
    let developer = two_repositories();
    let get = ["get", "commit-message", "--plugin", "builtin:git"];
    developer.run("repo", &get).exits(1);
    let granted = developer.run("repo", &[&get[..], &["--project"]].concat());
    assert_mentions(&granted.exits(0).stdout, &["+in-repo"]);
}
