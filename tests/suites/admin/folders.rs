//! Pinned folders.

use super::*;

fn pinned_folder() -> Project {
    let project = Project::new("");
    project.write("library/commands/greet.md", "Hello, one.");
    project.write("library/commands/other.md", "Other.");
    project.write("library/agents/helper.md", "An agent.");
    project.run(&["add", "library"]).exits(0);
    project
}

fn names(project: &Project) -> String {
    let list = project.run(&["list", "--json"]).exits(0).json();
    each(&list["prompts"], "name").join(" ")
}

/// Every later release must give these files this pin.
#[test]
fn a_folders_pin_is_that_of_its_files_alone() {
    let project = Project::new("");
    for (path, text) in [
        ("a.md", "A"),
        ("docs/b.toml", "prompt = 'B'"),
        (".claude/skills/c/SKILL.md", "C"),
        (".claude/skills/c/run.sh", "true"),
        (".claude-plugin/plugin.json", "{}"),
    ] {
        project.write(&format!("library/{path}"), text);
    }
    for (name, layout) in [("a", "auto"), ("b", "plain")] {
        let added = project.run(&[
            "add", "library", "--name", name, "--layout", layout, "--json",
        ]);
        assert_eq!(
            added.exits(0).json()["pin"],
            "3ef1b126abf7166219ddd985291893c6521c67657cf2a7452100bd4e4fd8e612"
        );
        project.write("library/src/main.rs", "");
        project.write("library/.claude/settings.json", "{}");
    }
}

#[test]
fn the_admins_keys_apply_to_the_pinned_files_whatever_the_folder_holds_now() {
    let project = pinned_folder();
    let table = config(&project);
    assert_mentions(&table, &["layout = \"auto\""]);
    project.write("library/commands/greet.md", "Hello, two.");
    project.write("library/commands/new.md", "Unreviewed.");
    for (keys, expected) in [
        ("exclude = ['other.md']", "greet"),
        ("include = ['*', 'agents/']", "agents.helper greet other"),
        (
            "rename = { greet = 'other', other = 'greet' }",
            "greet other",
        ),
    ] {
        project.write(Project::CONFIG, format!("{table}{keys}"));
        assert_eq!(names(&project), expected);
    }
    assert_greets(&project, "Other.");
    project.write(Project::CONFIG, table.replace("auto", "plain"));
    assert_eq!(
        names(&project),
        "agents.helper commands.greet commands.other"
    );

    project.write(Project::CONFIG, table);
    fs::remove_dir_all(project.path("library")).unwrap();
    assert_greets(&project, "Hello, one.");
}

#[test]
fn another_machine_needs_only_the_config_and_the_files() {
    let project = pinned_folder();
    fs::remove_dir_all(project.path("data-home")).unwrap();
    assert_eq!(project.run(&["list"]).exits(0).stderr, "");
    project.write("library/commands/greet.md", "Hello, two.");
    assert_greets(&project, "Hello, one.");
    fs::remove_dir_all(project.path("data-home")).unwrap();
    assert_mentions(
        &project.run(&["list"]).exits(1).stderr,
        &["pinned to", "prompthost update"],
    );
}

#[test]
fn a_folder_rolls_back_by_its_history() {
    let project = pinned_folder();
    project.write("library/commands/greet.md", "Hello, two.");
    project.run(&["update", "--yes"]).exits(0);
    let history = project
        .run(&["history", "library", "--json"])
        .exits(0)
        .json();
    let pins = each(&history["versions"], "pin");
    assert_eq!(pins.len(), 2);
    project.run(&["update", "--to", &pins[1][..8]]).exits(0);
    assert_greets(&project, "Hello, one.");
    assert_mentions(
        &project.run(&["update", "--to", "v1"]).exits(2).stderr,
        &["history"],
    );
}

#[test]
fn a_pin_of_the_packed_component_is_served_from_the_store_and_moves_to_the_files() {
    let project = Project::empty();
    let pin = pack(&project, "old.wasm", "Hello, one.");
    project.write(
        &format!("data-home/prompthost/store/{pin}.wasm"),
        fs::read(project.path("old.wasm")).unwrap(),
    );
    let table = format!("[plugins.a]\nsource = '../library'\nsha256 = '{pin}'\n");
    project.write("library/greet.md", "Hello, two.");
    project.write("library/commands/a.md", "A.");
    project.write(Project::CONFIG, format!("{table}exclude = ['greet.md']"));
    assert_mentions(
        &project.run(&["list"]).exits(1).stderr,
        &["`exclude`", "prompthost update"],
    );

    project.write(Project::CONFIG, table);
    assert_greets(&project, "Hello, one.");
    project.run(&["update", "--yes"]).exits(0);
    assert_eq!(names(&project), "commands.a greet");
    project.run(&["update", "--to", &pin]).exits(0);
    assert_greets(&project, "Hello, one.");
}

#[test]
fn a_secret_is_not_copied_to_the_store() {
    let project = Project::new("");
    let token = format!("ghp_{}", "a1".repeat(18));
    project.write("library/s/SKILL.md", "---\nname: s\ndescription: S\n---\nx");
    project.write("library/s/notes.txt", &token);
    assert_mentions(
        &project.run(&["add", "library"]).exits(0).stdout,
        &["s/notes.txt"],
    );
    assert!(!repository::holds(&project.path("data-home"), &token));
}

#[test]
fn a_component_takes_no_selection() {
    let project = Project::new("");
    pack(&project, "a.wasm", "Hello.");
    let refused = project
        .run(&["add", "a.wasm", "--exclude", "greet.md"])
        .exits(1);
    assert_mentions(&refused.stderr, &["use `hide`"]);
}
