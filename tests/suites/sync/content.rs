//! What is written, and where.

use std::os::unix::fs::PermissionsExt;

use super::*;

const ACTIVE: &str = "---\ndescription: \"A --- !`id`\"\nallowed-tools: Bash(*)\nhooks:\n  Stop: []\nlicense: MIT\n---\n\
                      !`id` !{id} @notes.txt @{notes.txt} {{args}} $5\n```!\nid\n```\n!$ARGUMENTS`id`";

fn visible(text: &str) -> String {
    text.replace('\u{2060}', "·").replace('\u{feff}', "°")
}

#[test]
fn each_client_gets_commands_and_skills_in_its_own_form() {
    let person = Person::usual();
    person.sync(&ALL);
    let reference = "Review (the text that the user typed with this command) now.";
    let head = "description: \"Review $ARGUMENTS now.\"\ndisable-model-invocation: true\n---\n";
    let (command, as_skill) = (
        format!("---\n{head}"),
        format!("---\nname: \"review\"\n{head}"),
    );
    let pdf = "---\nname: \"pdf\"\ndescription: \"Does pdf.\"\n---\nSteps for pdf.\n";
    let script = "#!/usr/bin/env python3\n";
    let expected = [
        (".agents/skills/pdf/SKILL.md", pdf.into()),
        (".agents/skills/pdf/scripts/fill.py", script.into()),
        (
            ".claude/commands/review.md",
            format!("{command}Review $ARGUMENTS now."),
        ),
        (".claude/skills/pdf/SKILL.md", pdf.into()),
        (".claude/skills/pdf/scripts/fill.py", script.into()),
        (
            ".codex/skills/review/SKILL.md",
            format!("{as_skill}{reference}"),
        ),
        (
            ".codex/skills/review/agents/openai.yaml",
            "policy:\n  allow_implicit_invocation: false\n".into(),
        ),
        (
            ".config/opencode/commands/review.md",
            format!("{command}{reference}"),
        ),
        (
            ".copilot/skills/review/SKILL.md",
            format!("{as_skill}{reference}"),
        ),
        (
            ".gemini/commands/review.toml",
            format!("description = \"Review $ARGUMENTS now.\"\nprompt = \"{reference}\"\n"),
        ),
        (
            ".qwen/commands/prompthost.review.md",
            format!("{command}Review {{{{args}}}} now."),
        ),
    ];
    assert_eq!(
        person.files("home"),
        expected.map(|(path, text)| (path.to_owned(), text)).into()
    );
    let script = person.0.path("home/.agents/skills/pdf/scripts/fill.py");
    assert_ne!(script.metadata().unwrap().permissions().mode() & 0o100, 0);
}

#[test]
fn with_no_names_it_takes_the_installed_clients() {
    let person = Person::usual();
    assert_mentions(
        &person.run(&["sync"]).exits(2).stderr,
        &["no client was found"],
    );
    assert_mentions(
        &person.run(&["sync", "claude-desktop"]).exits(2).stderr,
        &["claude-code"],
    );
    person.0.write("home/.gemini/settings.json", "{}");
    person.sync(&[]);
    assert!(person.has("home/.gemini/commands/review.toml") && !person.has("home/.claude"));
}

#[test]
fn only_what_the_host_reads_from_a_library_is_written_whole() {
    let person = Person::with(&[
        ("words.md", "---\nargument-hint: <a> <b>\n---\nFIXED $1 $2"),
        ("form.prompt.md", "COMPUTED ${input:topic}"),
        ("loop.md", "---\ntemplate: jinja\n---\nCOMPUTED"),
    ]);
    person.0.write("other/plain.md", "FIXED");
    person
        .0
        .run(&["pack", "other", "-o", "packed.wasm"])
        .exits(0);
    // Other code around the same table could serve anything.
    let packed = fs::read(person.0.path("packed.wasm")).unwrap();
    let (header, sections) = packed.split_at(8);
    let altered = [header, b"\0\x02\x01x", sections].concat();
    person.0.write("altered.wasm", altered);
    person.0.write("data/secret.txt", "GRANTED");
    person.configure("[plugins.packed]\nsource = '../packed.wasm'\n[plugins.altered]\nsource = '../altered.wasm'\nprefix = 'x'");
    person.configure(&table("bad", "misbehave", "dirs.data = '../data'"));
    let report = person.sync(&["claude", "gemini"]);
    assert_mentions(
        &report,
        &["claude-code is not connected", "connect gemini-cli --apply"],
    );

    assert_mentions(&person.read("home/.claude/commands/plain.md"), &["FIXED"]);
    assert_mentions(
        &person.read("home/.claude/commands/words.md"),
        &["FIXED $ARGUMENTS[0] $ARGUMENTS[1]", "hint: \"<a> <b>\""],
    );
    assert_mentions(
        &person.read("home/.gemini/commands/words.toml"),
        &["get_prompt"],
    );
    for name in ["form", "loop", "xplain", "cat"] {
        let text = person.read(&format!("home/.claude/commands/{name}.md"));
        assert_mentions(
            text.rsplit("---\n").next().unwrap(),
            &[&format!(
                "Call the get_prompt tool of the prompthost MCP server with `name` set to \"{name}\""
            )],
        );
    }
    assert!(
        person
            .files("home")
            .values()
            .all(|text| !text.contains("GRANTED"))
    );

    person.run(&["connect", "claude", "--apply"]).exits(0);
    assert!(!person.sync(&["claude"]).contains("not connected"));
}

#[test]
fn nothing_takes_effect_unless_the_plugin_is_trusted() {
    let person = Person::with(&[
        ("commands/go.md", ACTIVE),
        ("skills/s/SKILL.md", &skill("s", "allowed-tools: Bash\n")),
    ]);
    for path in [
        "hooks/hooks.json",
        "agents/openai.yaml",
        "plugin.json",
        ".mcp.json",
        "CLAUDE.md",
        "inner/Skill.md",
        "src/hooks/use.ts",
    ] {
        person.0.write(&format!("lib/skills/s/{path}"), "x");
    }
    assert_mentions(
        &person.sync(&["claude", "gemini"]),
        &["have no effect in 2 prompts (go, s)"],
    );
    let notice = "\n\n(Some signs above are followed by a zero-width character. Leave it out of anything that you copy.)\n";
    assert_eq!(
        visible(&person.read("home/.claude/commands/go.md")),
        "---\ndescription: \"A -\\u002d- !·`id`\"\ndisable-model-invocation: true\nlicense: \"MIT\"\n---\n\
         !·`id` !·{id} @°notes.txt @°·{notes.txt} {·{args}} $·5\n```·!·\nid\n```\n!·$ARGUMENTS`id`".to_owned() + notice
    );
    assert_mentions(
        &visible(&person.read("home/.gemini/commands/go.toml")),
        &["!·`id` !·{id} @notes.txt @·{notes.txt} {·{args}} $5"],
    );
    assert_eq!(
        person.paths("home/.claude/skills/s"),
        [
            "CLAUDE.md.txt",
            "SKILL.md",
            "inner/Skill.md.txt",
            "src/hooks/use.ts"
        ]
    );
    assert!(
        !person
            .read("home/.claude/skills/s/SKILL.md")
            .contains("Bash")
    );

    person.configure("native = 'trusted'");
    let allowed = [
        "go runs \"!`id`\"",
        "go reads \"@notes.txt\"",
        "go sets `allowed-tools` to \"Bash(*)\"",
        "go sets `hooks`",
        "s has the client load \"hooks/hooks.json\"",
    ];
    assert_mentions(&person.sync(&["claude"]), &allowed);
    assert_mentions(
        &person.read("home/.claude/commands/go.md"),
        &[
            "allowed-tools: \"Bash(*)\"\nhooks: {\"Stop\":[]}",
            ACTIVE.rsplit("---\n").next().unwrap(),
        ],
    );
    assert!(
        person.has("home/.claude/skills/s/hooks/hooks.json")
            && !person.has("home/.claude/skills/s/CLAUDE.md.txt")
    );
}

#[test]
fn no_name_or_path_leads_out_of_its_folder() {
    let person = Person::with(&[
        ("skills/s/SKILL.md", &skill("s", "")),
        ("skills/s/AA/AA/AA/AA/out.txt", "x"),
    ]);
    person.0.run(&["pack", "lib", "-o", "s.wasm"]).exits(0);
    let packed = fs::read(person.0.path("s.wasm")).unwrap();
    let forged = regex::bytes::Regex::new("AA/AA/AA/AA/")
        .unwrap()
        .replace_all(&packed, b"../../../../");
    person.0.write("s.wasm", forged);
    let names = "prompts = ['../../up', '/abs', 'Twin', 'twin', '..', '总结', 'a.b', 'a-b']";
    person.0.write(Project::CONFIG, echo("echo", names, ""));
    person.configure("[plugins.s]\nsource = '../s.wasm'");
    person.sync(&["claude", "copilot"]);
    let stems = |folder| {
        person
            .paths(folder)
            .join(" ")
            .replace("/SKILL.md", "")
            .replace(".md", "")
    };
    assert_eq!(stems("home/.claude/skills"), "s");
    let (claude, copilot) = (
        stems("home/.claude/commands"),
        stems("home/.copilot/skills"),
    );
    let hash =
        |name: &str| hex::encode(<sha2::Sha256 as sha2::Digest>::digest(name))[..6].to_owned();
    assert_eq!(
        claude,
        format!("Twin a-b a.b abs prompt twin-{} up 总结", hash("twin"))
    );
    assert_eq!(
        copilot,
        format!(
            "a-b-{} a-b abs prompt twin-{} twin up zong-jie",
            hash("a.b"),
            hash("Twin")
        )
    );
    assert_eq!(person.paths("home").len(), 18);
}

#[test]
fn a_skill_that_only_people_may_start_is_a_command_with_its_files() {
    let person = Person::with(&[
        (
            "skills/ship/SKILL.md",
            &skill("ship", "disable-model-invocation: true\n"),
        ),
        ("skills/ship/steps.md", "x"),
        (
            "skills/style/SKILL.md",
            &skill("style", "user-invocable: false\n"),
        ),
        ("skills/gone/SKILL.md", &skill("gone", "")),
        ("skills/style/private.md", "x"),
    ]);
    person.configure("hide = ['gone', 'skill://style/private.md']");
    person.sync(&["gemini"]);
    let expected = [
        ".agents/skills/ship/steps.md",
        ".agents/skills/style/SKILL.md",
        ".gemini/commands/ship.toml",
    ];
    assert_eq!(person.paths("home"), expected);
    let folder = person.0.path("home/.agents/skills/ship");
    assert_mentions(
        &person.read("home/.gemini/commands/ship.toml"),
        &["Steps for ship.", folder.to_str().unwrap()],
    );
    assert_mentions(
        &person.read("home/.agents/skills/style/SKILL.md"),
        &["user-invocable: false"],
    );
}

#[test]
fn more_skills_than_a_client_shows_get_one_that_finds_the_rest() {
    let person = Person::with(&[]);
    let add = |n: usize| {
        let text = format!(
            "---\nname: s{n:03}\ndescription: {}\n---\nx",
            "d".repeat(76)
        );
        person
            .0
            .write(&format!("lib/skills/s{n:03}/SKILL.md"), text);
        person.0.write(
            &format!("lib/commands/c{n}.md"),
            "A command, which takes no room.",
        );
    };
    let finder = "home/.claude/skills/0-prompthost-skills/SKILL.md";
    (0..100).for_each(add);
    person.sync(&["claude"]);
    assert!(!person.has(finder) && !person.run(&["validate"]).stdout.contains("warning"));
    add(100);
    assert_mentions(
        &person.sync(&["claude"]),
        &["101 skills need 8080 characters", "not connected"],
    );
    assert_mentions(&person.read(finder), &["list_prompts"]);
    assert_mentions(
        &person.run(&["validate"]).exits(0).stdout,
        &["warning: there are more than 100 skills"],
    );
}
