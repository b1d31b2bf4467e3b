//! Which files of a library are served, and under which names.

use prompthost_tests::*;

use crate::library::*;

fn skill(name: &str) -> String {
    format!("---\nname: {name}\ndescription: Does {name}.\n---\n")
}

/// Each file says its own path. `PATH=NAME` is a skill with that name.
fn library(files: &str) -> Library {
    let library = Library::of(&[]);
    for file in files.split_whitespace() {
        match file.split_once('=') {
            Some((path, name)) => library.write(path, skill(&name.replace('+', " ")) + path),
            None if file.ends_with(".toml") => library.write(file, format!("prompt = '{file}'")),
            None => library.write(file, file),
        }
    }
    library
}

#[track_caller]
fn names(library: &Library, options: &[&str]) -> String {
    let report = library
        .pack(&[options, &["--json"]].concat())
        .exits(0)
        .json();
    each(&report["prompts"], "name").join(" ")
}

#[test]
fn each_tools_layout_gives_its_commands_and_skills_under_their_own_names() {
    const JUNK: &str = "README.md LICENSE CLAUDE.md ROADMAP.md docs/guide.md agents/helper.md \
                        docs/commands/list.md notes/today.md";
    for (files, expected) in [
        (
            ".claude-plugin/plugin.json commands/fix.md commands/git/push.md skills/a/SKILL.md=pdf hooks/x.md tests/x/SKILL.md=fixture",
            "fix git.push pdf",
        ),
        (
            "plugins/p/.codex-plugin/plugin.json plugins/p/commands/fix.md plugins/p/agents/x.md plugins/p/prompts/y.md",
            "fix",
        ),
        (
            ".claude/commands/docs/api.md .claude/agents/commands/x.md .claude/plans/x.md .agents/skills/a/SKILL.md=pdf",
            "docs.api pdf",
        ),
        (
            ".github/prompts/a.prompt.md .github/agents/b.agent.md .github/workflows/c.md .github/prompts/d.instructions.md",
            "a",
        ),
        (
            ".gemini/commands/git/a.toml .cursor/commands/b.md .opencode/command/c.md .private/prompts/d.md",
            "b c git.a",
        ),
        ("gemini-extension.json commands/a.toml GEMINI.md", "a"),
        (
            "skills/.curated/a/SKILL.md=a skills/team/b/SKILL.md=Team+Style template/SKILL.md=start",
            "a start team-style",
        ),
        (
            "skills/a/SKILL.md=a skills/a/inner/SKILL.md=inner skills/a/commands/x.md skills/notes.md",
            "a",
        ),
        (
            "data/patterns/sum_up/system.md data/patterns/sum_up/user.md data/patterns/about.md",
            "sum_up",
        ),
        ("prompts/a.md kit/commands/b.md", "a b"),
        (
            "writing/a/SKILL.md=a writing/b/SKILL.md=b code/c/SKILL.md=c code/d/SKILL.md=d",
            "a b c d",
        ),
        ("commands/a.md examples/x/SKILL.md=only", "a only"),
        ("SKILL.md=whole reference.md", "whole"),
    ] {
        assert_eq!(
            names(&library(&format!("{JUNK} {files}")), &[]),
            expected,
            "{files}"
        );
    }
}

#[test]
fn manifests_say_where_plugins_keep_their_commands() {
    let library = library(
        "kits/a/extra/one.md kits/a/lone.md kits/a/other.md examples/b/commands/two.md deep/er/c/commands/three.md deep/er/d/commands/no.md",
    );
    let market = json!({ "plugins": [
        { "name": "a", "source": "./kits/a", "commands": ["./extra/", "./lone.md", "../../x"] },
        { "name": "b", "source": { "source": "local", "path": "./examples/b" } },
        { "name": "far", "source": { "source": "github", "repo": "acme/far" } },
    ]});
    library.write(
        ".claude-plugin/marketplace.json",
        format!("\u{feff}{market}"),
    );
    let schema = "https://agent-plugins.org/schemas/1.0.0/plugin.schema.json";
    library.write(
        "deep/er/c/plugin.json",
        json!({ "$schema": schema }).to_string(),
    );
    library.write(
        "deep/er/d/plugin.json",
        r#"{ "name": "another program's" }"#,
    );
    assert_eq!(names(&library, &[]), "lone one three two");
    library.write(".claude-plugin/marketplace.json", "{ \"plugins\": [], }");
    let list = library.0.run(&["list", "--plugin", "lib"]).exits(0);
    assert_mentions(&list.stderr, &["marketplace.json: this is not JSON"]);
}

#[test]
fn a_plain_folder_keeps_the_names_of_its_paths() {
    let files = "review.md git/fix.md git/push.md docs/write.md agents/plan.md prompts/a.md team/pdf/SKILL.md=other";
    let expected = "agents.plan docs.write git.fix git.push prompts.a review team.pdf";
    assert_eq!(names(&library(files), &[]), expected);

    // As a repository, it loses only what is about the repository.
    let published = library("README.md LICENSE ROADMAP.md tools/a.md tools/b.md examples/c.md");
    published.write("docs/write.md", "Document $ARGUMENTS");
    published.write("docs/usage.md", "Commands use `$ARGUMENTS`.");
    assert_eq!(names(&published, &[]), "docs.write tools.a tools.b");
    // A maintainer's own command does not hide the rest.
    published.write(".claude/commands/release.md", "Release");
    for name in ["a", "b"] {
        published.write(&format!("tools/{name}.md"), format!("{name} $ARGUMENTS"));
    }
    assert_eq!(names(&published, &[]), "release tools.a tools.b");
}

#[test]
fn a_config_with_no_layout_and_a_plain_layout_name_every_file_by_its_path() {
    let library =
        library("commands/a.md agents/b.md skills/c/SKILL.md=other .claude/commands/d.md");
    library.write("e.prompt.md", "---\nname: renamed\n---\nx");
    let plain = "agents.b commands.a e skills.c";
    assert_eq!(names(&library, &[]), "a d other renamed");
    assert_eq!(names(&library, &["--layout", "plain"]), plain);
    library
        .0
        .write(Project::CONFIG, "plugins.team.source = '../lib'");
    assert_eq!(
        each(&library.0.serve().list("prompts"), "name").join(" "),
        plain
    );
    library.write("prompthost-pack.toml", "layout = 'Plain'");
    assert_eq!(names(&library, &[]), plain);
}

#[test]
fn only_a_clash_qualifies_a_name() {
    let library = library(
        "p/zeta/commands/help.md p/alpha/commands/help.md p/alpha/commands/solo.md \
         p/zeta/skills/s/SKILL.md=access p/alpha/skills/s/SKILL.md=access p/alpha/commands/access.md \
         commands/ship.md p/zeta/commands/ship.md .gemini/commands/ship.toml commands/ship.toml",
    );
    let market =
        json!({ "plugins": [{ "name": "last", "source": "./p/zeta" }, { "source": "./p/alpha" }] });
    library.write(".claude-plugin/marketplace.json", market.to_string());
    library.write("p/zeta/commands/solo.md", "p/alpha/commands/solo.md");
    let client = &mut library.serve();
    let expected = [
        ("access", "p/zeta/skills/s/SKILL.md"),
        ("alpha.access", "p/alpha/skills/s/SKILL.md"),
        ("alpha.help", "p/alpha/commands/help.md"),
        ("last.help", "p/zeta/commands/help.md"),
        ("last.ship", "p/zeta/commands/ship.md"),
        ("p.alpha.commands.access", "p/alpha/commands/access.md"),
        ("ship", "commands/ship.md"),
        ("solo", "p/alpha/commands/solo.md"),
    ];
    assert_eq!(
        each(&client.list("prompts"), "name"),
        expected.map(|it| it.0)
    );
    for (name, file) in expected {
        assert_eq!(text(client, name, json!({})), file);
    }
    let skills = client.request("skills/list", json!({})).unwrap();
    assert_eq!(
        each(&skills["skills"], "uri"),
        ["skill://access/SKILL.md", "skill://alpha/access/SKILL.md"]
    );
    let report = library.pack(&[]).stdout;
    assert_mentions(
        &report,
        &["another copy of commands/ship.md", "served as `last.help`"],
    );
}

#[test]
fn include_narrows_and_brings_in_only_what_it_names() {
    let library = library(
        "README.md LICENSE a/commands/x.md a/commands/x.draft.md a/agents/y.md a/notes.md b/commands/z.md",
    );
    for (options, expected) in [
        (&["--include", "a/"][..], "x x.draft"),
        (&["--include", "*.md"], "x x.draft z"),
        (&["--include", "agents/"], "a.agents.y"),
        (
            &["--include", "*", "--include", "notes.md"],
            "a.notes x x.draft z",
        ),
        (&["--exclude", "*.DRAFT.md", "--exclude", "b/"], "x"),
        (&["--rename", "x.draft=w"], "w x z"),
    ] {
        assert_eq!(names(&library, options), expected);
    }
    for (rename, cause) in [("x.darft=w", "did you mean \"x.draft\"?"), ("x=z", "taken")] {
        assert_mentions(
            &library.pack(&["--rename", rename]).exits(1).stderr,
            &[cause],
        );
    }
}

#[test]
fn a_single_file_is_served_alone_and_a_skill_with_its_own_folder() {
    let library = library(
        "CLAUDE.md other.md pdf/SKILL.md=pdf pdf/forms.md downloads/SKILL.md=ocr downloads/tax.md",
    );
    for (file, name, resources) in [
        ("CLAUDE.md", "CLAUDE", 0),
        ("pdf/SKILL.md", "pdf", 2),
        ("downloads/SKILL.md", "ocr", 1),
    ] {
        let list = library
            .0
            .run(&["list", "--json", "--plugin", &format!("lib/{file}")]);
        let list = list.exits(0).json();
        assert_eq!(each(&list["prompts"], "name"), [name]);
        assert_eq!(list["resources"].as_array().unwrap().len(), resources);
    }
    let client = &mut Client::spawn(library.0.command(&["serve", "lib/other.md"])).initialized();
    assert_eq!(text(client, "other", json!({})), "other.md");
    library.write("other.md", "Edited");
    eventually("the edit is served", || {
        text(client, "other", json!({})) == "Edited"
    });
}

#[test]
fn every_command_gives_an_account_of_what_is_not_served_as_written() {
    let library = library("agents/reviewer.md skills/s/SKILL.md=s skills/s/scripts/run.py");
    library.write(
        "commands/a.md",
        "Ask the `reviewer` agent.\n!`git push`\nSee {{args}}",
    );
    library.write("commands/bad.md", b"caf\xe9");
    let account = [
        "skipped commands/bad.md:1: this is not UTF-8",
        "left out 1 agent; to serve some, name them, as in include = [\"*\", \"agents/\"]",
        "commands/a.md:1: \"reviewer\" calls for a subagent",
        "commands/a.md:2: \"!`git push`\" stays as text",
        "commands/a.md:3: \"{{args}}\" stays as text",
        "its 1 script, such as scripts/run.py, but run none before a `sync`",
    ];
    for (args, code) in [(&["add", "lib"][..], 0), (&["check", "lib"], 1)] {
        assert_mentions(&library.0.run(args).exits(code).stdout, &account);
    }
    assert_mentions(&library.0.run(&["validate"]).exits(0).stdout, &account);
    let json = library.0.run(&["validate", "--json"]).json();
    assert_eq!(
        json["plugins"][0]["library"]["problems"][0]["file"],
        "commands/bad.md"
    );
    let mut client = library.0.serve();
    assert_eq!(each(&client.list("prompts"), "name"), ["a", "s"]);
    account.iter().for_each(|line| drop(client.logged(line)));

    // `pack` refuses a broken command, and does not read what is no prompt.
    assert_mentions(&library.refusal(), &["commands/bad.md"]);
    library.write("commands/bad.md", "Mended");
    library.write("docs/bad.md", b"caf\xe9");
    library.pack(&[]).exits(0);
}
