//! Symbolic links and git-ignored prompts, as installers and people make them.

use std::fs;

use prompthost_tests::*;

use crate::library::*;

const SKILL: &str = "---\nname: NAME\ndescription: Sorts.\n---\nSort it.";

fn link(library: &Library, path: &str, target: &str) {
    let path = library.0.path(&format!("lib/{path}"));
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    symlink(library.0.path(target), path).unwrap();
}

fn write_skill(library: &Library, folder: &str) {
    let name = folder.rsplit('/').next().unwrap();
    library
        .0
        .write(&format!("{folder}/SKILL.md"), SKILL.replace("NAME", name));
    library.0.write(&format!("{folder}/run.py"), "print()");
}

/// The prompts and the resources.
fn served(mut request: impl FnMut(&str) -> Value) -> String {
    let (prompts, resources) = (request("prompts/list"), request("resources/list"));
    [
        each(&prompts["prompts"], "name"),
        each(&resources["resources"], "uri"),
    ]
    .concat()
    .join(" ")
}

fn locally(library: &Library) -> String {
    let mut client = library.0.serve();
    served(|method| client.request(method, json!({})).unwrap())
}

fn over_http(library: &Library) -> String {
    let server = library.0.serve_http();
    served(|method| server.client().request(method, json!({})).unwrap())
}

fn personal_library() -> Library {
    let library = Library::of(&[
        ("commands/shared.md", "Shared"),
        ("commands/local/mine.md", "Mine"),
        ("commands/node_modules/x/page.md", "A package's"),
        (".gitignore", "local/\nnode_modules/\n"),
    ]);
    write_skill(&library, "agents/skills/added");
    link(&library, "skills/added", "agents/skills/added");
    library.0.write("dotfiles/commands/team/plan.md", "Plan");
    link(&library, "commands/team", "dotfiles/commands/team");
    library.0.write("nix/abc-hm_review.md", "Review");
    link(&library, "commands/review.md", "nix/abc-hm_review.md");
    library
}

#[test]
fn outside_links_and_ignored_commands_are_for_the_local_user_unless_the_config_names_them() {
    let added = "skill://added/SKILL.md skill://added/run.py";
    for pin in [&["--no-pin"][..], &[]] {
        let library = personal_library();
        let output = library
            .0
            .run(&[&["add", "lib"], pin].concat())
            .exits(0)
            .stdout;
        assert_mentions(
            &output,
            &[
                "commands/local: ignored by git",
                "skills/added: a link",
                "commands/team: a link",
                "commands/review.md: a link",
            ],
        );
        assert_eq!(
            locally(&library),
            format!("added local.mine review shared team.plan {added}")
        );
        assert_eq!(over_http(&library), "shared");

        let table = fs::read_to_string(library.0.path(Project::CONFIG)).unwrap();
        library.0.write(
            Project::CONFIG,
            format!("{table}include = ['commands/', '*.md', 'skills/*']"),
        );
        assert_eq!(over_http(&library), "shared");
        library.0.write(
            Project::CONFIG,
            format!("{table}include = ['*', 'skills/added', 'local/']"),
        );
        assert_eq!(
            over_http(&library),
            format!("added local.mine shared {added}")
        );
    }
}

#[test]
fn pack_leaves_them_out_whatever_the_librarys_own_manifest_says() {
    let library = personal_library();
    library.write("prompthost-pack.toml", "include = ['*', 'review.md']");
    let report = library.report();
    assert_eq!(each(&report["prompts"], "name"), ["shared"]);
    assert_mentions(
        item(&report["skipped"], "file", "skills/added")["message"]
            .as_str()
            .unwrap(),
        &["`include`"],
    );
    let report = library
        .pack(&["--json", "--include", "*", "--include", "review.md"])
        .json();
    assert_eq!(each(&report["prompts"], "name"), ["review", "shared"]);
}

#[test]
fn a_link_leads_out_only_to_a_prompt_file_or_a_skill() {
    let library = Library::of(&[
        (".gitignore", "*.local.*\n"),
        ("skills/own/keys.local.md", "SECRET"),
    ]);
    write_skill(&library, "lib/skills/own");
    write_skill(&library, "store/copy");
    for file in [
        "home/passwords.txt",
        "home/diary/today.md",
        "home/.hidden.md",
        "home/app.toml",
    ] {
        library.0.write(file, "SECRET");
    }
    for (path, target) in [
        ("commands/a.md", "home/passwords.txt"),
        ("commands/diary", "home/diary"),
        ("commands/b.md", "home/.hidden.md"),
        ("skills/own/app.toml", "home/app.toml"),
        ("skills/own/home", "home"),
        // Nix links file by file.
        ("skills/copy/SKILL.md", "store/copy/SKILL.md"),
        ("skills/copy/run.py", "store/copy/run.py"),
        ("skills/copy/passwords.txt", "home/passwords.txt"),
    ] {
        link(&library, path, target);
    }
    let added = library.0.run(&["add", "lib"]).exits(0);
    assert_eq!(
        added
            .stdout
            .matches("neither a prompt file nor a skill")
            .count(),
        6
    );
    assert_eq!(
        locally(&library),
        "copy own skill://copy/SKILL.md skill://copy/run.py skill://own/SKILL.md skill://own/run.py"
    );
}

#[test]
fn an_edit_behind_a_link_or_in_a_tools_folder_is_followed() {
    let library = personal_library();
    let client = &mut Client::spawn(library.0.command(&["serve", "lib"])).initialized();
    assert_eq!(text(client, "review", json!({})), "Review");
    for (file, name) in [
        ("nix/abc-hm_review.md", "review"),
        ("dotfiles/commands/team/new.md", "team.new"),
        ("lib/commands/local/mine.md", "local.mine"),
        ("lib/.claude/commands/later.md", "later"),
    ] {
        library.0.write(file, file);
        eventually(file, || {
            client
                .get(name, json!({}))
                .is_ok_and(|it| first_text(&it) == file)
        });
    }
}

#[test]
fn a_config_map_is_served_to_everyone_and_follows_its_swap() {
    let library = Library::of(&[("..2027_01/a.md", "Old"), ("..2027_02/a.md", "New")]);
    symlink("..2027_01", library.0.path("lib/..data")).unwrap();
    symlink("..data/a.md", library.0.path("lib/a.md")).unwrap();
    library
        .0
        .write(Project::CONFIG, "plugins.team.source = '../lib'");
    let server = library.0.serve_http();
    let says = |text| {
        first_text(
            &server
                .client()
                .request("prompts/get", json!({ "name": "a" }))
                .unwrap(),
        ) == text
    };
    assert!(says("Old"));
    symlink("..2027_02", library.0.path("lib/..data_tmp")).unwrap();
    fs::rename(
        library.0.path("lib/..data_tmp"),
        library.0.path("lib/..data"),
    )
    .unwrap();
    eventually("the new data is served", || says("New"));
}

#[test]
fn a_large_ignored_folder_is_no_persons() {
    let library = Library::of(&[("a.md", "A"), (".gitignore", "data/"), ("data/b.md", "B")]);
    library
        .0
        .write(Project::CONFIG, "plugins.team.source = '../lib'");
    (1..2000).for_each(|n| library.write(&format!("data/{n}.csv"), ""));
    assert_eq!(locally(&library), "a data.b");
    library.write("data/2000.csv", "");
    assert_eq!(locally(&library), "a");
}
