//! Libraries in git repositories: adding, serving and updating them.

use std::os::unix::fs::{PermissionsExt, symlink};

use super::{repository::*, *};

#[test]
fn a_repository_is_pinned_by_commit_and_served_with_neither_it_nor_git() {
    for hash in ["sha1", "sha256"] {
        let repository = Repository::with_hash(hash);
        repository.write("agents/helper.md", "An agent.");
        let first = repository.greet("one");
        repository.write("commands/uncommitted.md", "x");
        let added = repository.run(&["add", &repository.url()]).exits(0);
        assert_mentions(&added.stdout, &[&first, "say-one", "left out 1 agent"]);
        let url = repository.url();
        assert_eq!(
            config(&repository.0),
            format!(
                "[plugins.prompts]\nsource = \"{url}\"\ncommit = \"{first}\"\nlayout = \"auto\"\n"
            )
        );
        fs::remove_dir_all(repository.folder()).unwrap();
        let list = Outcome::of(repository.command(&["list", "--json"]).env("PATH", ""));
        assert_eq!(each(&list.exits(0).json()["prompts"], "name"), ["greet"]);

        let keys = "include = ['*', 'agents/']\nrename = { greet = 'hi' }\n";
        repository
            .0
            .write(Project::CONFIG, config(&repository.0) + keys);
        assert_eq!(repository.names(), ["agents.helper", "hi"]);
        assert_eq!(fs::read_dir(repository.scratch()).unwrap().count(), 0);
    }
}

#[test]
fn each_way_to_name_a_repository_gives_the_same_table() {
    let (repository, _) = Repository::greeting();
    repository.git("switch --create team/next");
    repository.write("kits/my kit/commands/wave.md", "Wave.");
    repository.commit("next");
    repository.git("switch main");
    let forge = format!("file://{}/", repository.0.path("forge").display());
    for public in [
        "https://github.com/",
        "https://gitlab.com/",
        "https://codeberg.org/",
        "git@github.com:",
        "ssh://git@github.com/",
    ] {
        repository.redirect(public, &forge);
    }
    let github = "git+https://github.com/acme/prompts.git";
    let within = "ref = \"team/next\"\npath = \"kits/my kit\"\n";
    for (typed, source, keys) in [
        (&["acme/prompts"][..], github, ""),
        (&["github.com/acme/prompts"], github, ""),
        (
            &["https://github.com/acme/prompts/?tab=readme#top"],
            github,
            "",
        ),
        (&["https://github.com/acme/prompts.git"], github, ""),
        (
            &["git@github.com:acme/prompts.git"],
            "git@github.com:acme/prompts.git",
            "",
        ),
        (
            &["ssh://git@github.com/acme/prompts.git"],
            "git+ssh://git@github.com/acme/prompts.git",
            "",
        ),
        (
            &[
                "acme/prompts",
                "--ref",
                "team/next",
                "--path",
                "./kits/my kit/",
            ],
            github,
            within,
        ),
        (&["acme/prompts/kits/my kit#team/next"], github, within),
        (
            &["https://github.com/acme/prompts/tree/team/next/kits/my%20kit"],
            github,
            within,
        ),
        (
            &["https://gitlab.com/acme/prompts/-/tree/team/next/kits/my%20kit?ref_type=heads"],
            "git+https://gitlab.com/acme/prompts.git",
            within,
        ),
        (
            &["https://codeberg.org/acme/prompts/src/branch/team/next/kits/my%20kit"],
            "git+https://codeberg.org/acme/prompts.git",
            within,
        ),
    ] {
        repository.0.write(Project::CONFIG, "");
        repository.run(&[&["add"], typed].concat()).exits(0);
        assert_mentions(
            &config(&repository.0),
            &[&format!("source = \"{source}\"\n{keys}commit")],
        );
        assert_eq!(
            repository.names(),
            [if keys.is_empty() { "greet" } else { "wave" }]
        );
    }

    repository.0.write(Project::CONFIG, "");
    repository
        .run(&[
            "add",
            "https://github.com/acme/prompts/blob/main/commands/greet.md",
        ])
        .exits(0);
    assert_mentions(&config(&repository.0), &["[plugins.greet]"]);
    repository.assert_greets("one");

    repository.0.write(Project::CONFIG, "");
    repository.0.write("acme/prompts/mine.md", "Mine.");
    repository.run(&["add", "acme/prompts"]).exits(0);
    assert_eq!(repository.names(), ["mine"]);
}

#[test]
fn an_update_shows_the_commits_and_the_diff_and_can_be_undone() {
    let (repository, first) = Repository::greeting();
    repository.git("tag --annotate --message=v1 v1");
    repository.run(&["add", &repository.url()]).exits(0);
    repository.greet("two");
    repository.git("tag v2");
    let third = repository.greet("three");
    repository.assert_greets("one");

    let unconfirmed = repository.run(&["update"]).exits(1);
    let review = [
        "2 commits since",
        "say-two",
        "say-three",
        "-Hello, one.",
        "+Hello, three.",
    ];
    assert_mentions(&unconfirmed.stdout, &review);
    repository.assert_greets("one");
    repository.run(&["update", "--yes"]).exits(0);
    repository.assert_greets("three");
    assert_mentions(
        &repository.run(&["update"]).exits(0).stdout,
        &["up to date"],
    );

    let history = repository
        .run(&["history", "prompts", "--json"])
        .exits(0)
        .json();
    assert_eq!(each(&history["versions"], "pin"), [&third, &first]);
    assert_eq!(
        each(&history["versions"], "subject"),
        ["say-three", "say-one"]
    );
    let history = repository.run(&["history", "prompts"]).stdout;
    assert_mentions(
        &history,
        &[&format!("* {third}"), &format!("--to {}", &first[..12])],
    );

    // Only a version that was never accepted needs consent.
    repository.run(&["update", "--to", "v2"]).exits(1);
    repository.run(&["update", "--to", "v2", "--yes"]).exits(0);
    repository.assert_greets("two");
    repository.run(&["update", "--to", "v1"]).exits(0);
    repository.assert_greets("one");
    repository.run(&["update", "--yes"]).exits(0);
    fs::remove_dir_all(repository.folder()).unwrap();
    repository.run(&["update", "--to", &first[..7]]).exits(0);
    repository.assert_greets("one");
}

#[test]
fn many_commits_are_not_taken_for_a_force_push() {
    let (repository, _) = Repository::greeting();
    repository.run(&["add", &repository.url()]).exits(0);
    (0..60).for_each(|n| drop(repository.commit(&format!("step-{n}"))));
    let updated = repository.run(&["update", "--yes"]).exits(0).stdout;
    assert_mentions(&updated, &["60 commits since", "step-59", "…"]);
    assert!(!updated.contains("warning"), "{updated}");
}

#[test]
fn a_moved_tag_changes_nothing_until_it_is_accepted() {
    let (repository, first) = Repository::greeting();
    repository.git("tag v1");
    repository
        .run(&["add", &repository.url(), "--ref", "v1"])
        .exits(0);
    repository.greet("two");
    repository.git("tag --force v1");
    fs::remove_dir_all(repository.0.path("data-home")).unwrap();
    repository.assert_greets("one");
    let review = repository.run(&["update"]).exits(1).stdout;
    assert_mentions(
        &review,
        &["the tag \"v1\" has moved", &first, "+Hello, two."],
    );
    repository.run(&["update", "--yes"]).exits(0);

    repository.greet("three");
    repository.git("tag v2");
    let updated = repository.run(&["update", "--to", "v2", "--yes"]).exits(0);
    assert!(!updated.stdout.contains("warning"), "{}", updated.stdout);
    assert_mentions(
        &repository.run(&["update"]).exits(0).stdout,
        &["up to date"],
    );
    repository.run(&["update", "--ref", "main"]).exits(0);
    assert_mentions(&config(&repository.0), &["ref = \"main\""]);
}

#[test]
fn a_force_push_is_pointed_out_and_the_old_version_stays_within_reach() {
    let (repository, first) = Repository::greeting();
    repository.run(&["add", &repository.url()]).exits(0);
    let pinned = config(&repository.0);
    repository.write("commands/greet.md", "Hello, two.");
    for words in [
        "commit --all --amend --message=rewritten",
        "reflog expire --expire=now --all",
        "gc --prune=now",
    ] {
        repository.git(words);
    }
    repository.assert_greets("one");
    let updated = repository.run(&["update", "--yes"]).exits(0);
    assert_mentions(
        &updated.stdout,
        &["force push", "rewritten", "+Hello, two."],
    );
    repository.run(&["update", "--to", &first]).exits(0);
    repository.assert_greets("one");

    fs::remove_dir_all(repository.0.path("data-home")).unwrap();
    let lost = repository.run(&["list"]).exits(1);
    assert_mentions(&lost.stderr, &[&first, "force push", "prompthost update"]);
    assert_eq!(config(&repository.0), pinned);
}

#[test]
fn a_refusal_names_its_cause_and_changes_nothing() {
    let (repository, _) = Repository::greeting();
    repository.git("tag release-1");
    let (url, empty) = (repository.url(), Repository::new());
    repository.redirect("https://plain.invalid/", "http://elsewhere.invalid/");
    repository.redirect("https://helper.invalid/", "ext::false");
    for (args, code, cause) in [
        (
            &[&*url, "--ref", "relaese-1"][..],
            1,
            "did you mean \"release-1\"?",
        ),
        (&[&url, "--ref", "x"], 1, "main, release-1"),
        (&[&url, "--ref", "0123abc"], 1, "no commit 0123abc"),
        (
            &[&url, "--ref=--upload-pack=touch"],
            2,
            "not the name of a branch",
        ),
        (
            &[&url, "--ref", "main:refs/x"],
            2,
            "not the name of a branch",
        ),
        (&[&url, "--path", "../x"], 2, "within the repository"),
        (&[&url, "--path", "gone"], 1, "no such file or folder"),
        (&[&url, "--no-pin"], 2, "must be pinned"),
        (&[&empty.url()], 1, "no commits"),
        (
            &[&format!("{url}-gone")],
            1,
            "not appear to be a git repository",
        ),
        (&["git://forge.invalid/a.git"], 2, "over \"git\""),
        (&["git+http://forge.invalid/a.git"], 2, "over \"http\""),
        (&["git+ext::false"], 2, "over \"ext\""),
        (&["git+ssh://-oProxyCommand/a"], 2, "starts with `-`"),
        (&["https://plain.invalid/a.git"], 1, "over \"http\""),
        (&["https://helper.invalid/a.git"], 1, "not allowed"),
    ] {
        assert_mentions(
            &repository
                .run(&[&["add"], args].concat())
                .exits(code)
                .stderr,
            &[cause],
        );
    }
    let without_git = Outcome::of(repository.command(&["add", &url]).env("PATH", ""));
    assert_mentions(&without_git.exits(1).stderr, &["install it"]);
    assert_eq!(config(&repository.0), "");
    assert!(!repository.0.path("data-home").exists());
}

#[test]
fn a_deleted_branch_fails_the_update_and_not_the_server() {
    let (repository, _) = Repository::greeting();
    repository.git("branch stable");
    repository
        .run(&["add", &repository.url(), "--ref", "stable"])
        .exits(0);
    repository.git("branch --delete stable");
    let failed = repository.run(&["update", "--yes"]).exits(1);
    assert_mentions(&failed.stderr, &["no branch or tag \"stable\""]);
    repository.assert_greets("one");
}

#[test]
fn a_table_is_held_to_its_source() {
    let (repository, first) = Repository::greeting();
    let git = format!("source = '{}'\ncommit = '{first}'", repository.url());
    for (table, cause) in [
        (
            format!("source = '{}'", repository.url()),
            "has no `commit`",
        ),
        (git.replace(&first, "main"), "not a commit's id"),
        (
            format!("{git}\nref = '--upload-pack=x'"),
            "not the name of a branch",
        ),
        (
            format!("{git}\nsha256 = '{}'", "0".repeat(64)),
            "pinned by `commit`",
        ),
        (format!("{git}\nlayout = 'flat'"), "auto, plain"),
        (
            format!("{git}\nrename = {{ a.b = 'c' }}"),
            "put quotes around",
        ),
        ("source = 'lib'\nref = 'main'".into(), "does not apply"),
        (
            format!("source = 'git+https://a:b@forge.invalid/c'\ncommit = '{first}'"),
            "holds a password",
        ),
    ] {
        repository
            .0
            .write(Project::CONFIG, format!("[plugins.a]\n{table}"));
        assert_mentions(&repository.run(&["validate"]).exits(2).stdout, &[cause]);
    }
    repository
        .0
        .write(Project::CONFIG, format!("[plugins.a]\n{git}"));
    repository.assert_greets("one");
    repository.0.write(
        Project::CONFIG,
        format!("trusted_keys = []\n[plugins.a]\n{git}"),
    );
    for args in [&["list"][..], &["add", &repository.url()]] {
        assert_mentions(&repository.run(args).exits(1).stderr, &["cannot be signed"]);
    }
}

#[test]
fn submodules_and_links_out_of_the_repository_are_named_and_not_served() {
    let (repository, first) = Repository::greeting();
    let outside = repository.0.write("outside.md", "SECRET");
    repository.write("shared/tidy.md", "Tidy.");
    for (link, target) in [
        ("absolute.md", outside.to_str().unwrap()),
        ("relative.md", "../../../../outside.md"),
        ("looping.md", "looping.md"),
        ("tidy.md", "../shared/tidy.md"),
    ] {
        symlink(target, repository.folder().join("commands").join(link)).unwrap();
    }
    repository.git("add --all");
    repository.git(&format!(
        "update-index --add --cacheinfo 160000,{first},commands/vendored"
    ));
    repository.git("commit --message=links");
    for path in [".", "commands"] {
        repository.0.write(Project::CONFIG, "");
        let added = repository
            .run(&["add", &repository.url(), "--path", path])
            .exits(0);
        let named = [
            "absolute.md: a link",
            "relative.md: a link",
            "looping.md",
            "vendored: a submodule",
        ];
        assert_mentions(&added.stdout, &named);
        assert_eq!(repository.names(), ["greet", "tidy"]);
    }
    let inside = repository.run(&["add", &repository.url(), "--path", "commands/vendored"]);
    assert_mentions(&inside.exits(1).stderr, &["submodule"]);
    assert!(!holds(&repository.0.path("data-home"), "SECRET"));
}

#[test]
fn no_filter_or_hook_runs_and_only_the_librarys_folder_is_kept() {
    let (repository, _) = Repository::greeting();
    repository.write(".gitattributes", "*.md filter=mark ident export-ignore\n");
    repository.write("src/large.txt", "UNRELATED");
    repository.commit("attributes");
    let ran = repository.0.path("ran");
    for hook in ["reference-transaction", "post-checkout"] {
        let hook = repository.0.write(
            &format!("hooks/{hook}"),
            format!("#!/bin/sh\ntouch {ran:?}\n"),
        );
        fs::set_permissions(hook, fs::Permissions::from_mode(0o755)).unwrap();
    }
    let hooks = repository.0.path("hooks");
    let settings =
        format!("[core]\nhooksPath = {hooks:?}\n[filter \"mark\"]\nsmudge = touch {ran:?}\n");
    repository.0.write("gitconfig", settings);
    let mut add = repository.command(&["add", &repository.url(), "--path", "commands"]);
    // As in a hook of another repository.
    Outcome::of(
        add.env("GIT_DIR", "/nonexistent")
            .env("GIT_OBJECT_DIRECTORY", "/nonexistent"),
    )
    .exits(0);
    repository.assert_greets("one");
    assert!(!ran.exists() && !holds(&repository.0.path("data-home"), "UNRELATED"));
}

#[test]
fn a_changed_copy_in_the_store_is_never_served() {
    let (repository, _) = Repository::greeting();
    repository.run(&["add", &repository.url()]).exits(0);
    let mut copies = fs::read_dir(repository.0.path("data-home/prompthost/store/git")).unwrap();
    let copy = copies.next().unwrap().unwrap().path();
    let whole = fs::read(&copy).unwrap();
    flip_a_byte(&copy);
    repository.assert_greets("one");
    assert!(fs::read(&copy).unwrap() == whole);

    fs::remove_dir_all(repository.folder()).unwrap();
    flip_a_byte(&copy);
    assert_mentions(&repository.run(&["list"]).exits(1).stderr, &["damaged"]);
    fs::write(&copy, &whole[..whole.len() - 20]).unwrap();
    assert_mentions(&repository.run(&["list"]).exits(1).stderr, &["damaged"]);
}

#[test]
fn a_file_past_the_limit_costs_only_itself() {
    let (repository, _) = Repository::greeting();
    repository.write("commands/huge.md", vec![b'x'; (16 << 20) + 1]);
    repository.commit("huge");
    let added = repository.run(&["add", &repository.url()]).exits(0);
    assert_mentions(
        &added.stdout,
        &["commands/huge.md: it is larger than 16 MiB"],
    );
    assert_eq!(repository.names(), ["greet"]);
}

#[test]
fn a_plugin_moves_between_a_folder_and_its_repository() {
    let (repository, first) = Repository::greeting();
    let folder = repository.folder();
    repository
        .run(&["add", folder.to_str().unwrap(), "--name", "a"])
        .exits(0);
    repository
        .run(&["update", "--source", &repository.url(), "--yes"])
        .exits(0);
    let table = config(&repository.0);
    assert!(
        table.contains(&first) && !table.contains("sha256"),
        "{table}"
    );
    repository.assert_greets("one");
    repository
        .run(&["update", "--source", folder.to_str().unwrap(), "--yes"])
        .exits(0);
    repository.assert_greets("one");
}
