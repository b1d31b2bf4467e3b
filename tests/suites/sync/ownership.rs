//! `sync` touches only what it wrote.

use std::{
    os::unix::fs::{MetadataExt, symlink},
    process::Stdio,
};

use super::*;

#[test]
fn a_second_run_writes_nothing_and_remove_undoes_it_all() {
    let person = Person::usual();
    person.0.write("home/.claude/commands/mine.md", "Mine");
    person.run(&["sync", "--check", "claude"]).exits(1);
    assert_eq!(
        fs::read_dir(person.0.path("home/.claude")).unwrap().count(),
        1
    );
    person.sync(&ALL);
    let stamps = || {
        let mut all = BTreeMap::new();
        gather(&person.0.path("home"), "home/", &mut all);
        let stamp = |path: String| {
            person
                .0
                .path(&path)
                .metadata()
                .map(|it| (it.ino(), it.ctime_nsec()))
                .unwrap()
        };
        Vec::from_iter(all.into_keys().map(stamp))
    };
    let before = stamps();
    assert!(!person.sync(&[]).contains("written"));
    person.sync(&["--check"]);
    assert_eq!(stamps(), before);

    person.sync(&["--remove", "codex"]);
    assert!(!person.has("home/.codex") && person.has("home/.agents/skills/pdf/SKILL.md"));
    person.sync(&["--remove"]);
    assert_eq!(person.paths("home"), [".claude/commands/mine.md"]);
    assert_eq!(fs::read_dir(person.0.path("home")).unwrap().count(), 1);
    assert_eq!(
        fs::read_dir(person.0.path("home/.claude/commands"))
            .unwrap()
            .count(),
        1
    );
}

#[test]
fn a_persons_own_command_or_skill_is_neither_replaced_nor_hidden() {
    let person = Person::usual();
    person
        .0
        .write("lib/skills/tidy/SKILL.md", skill("tidy", ""));
    person.0.write("lib/commands/new.md", "New");
    for path in [
        "commands/review.md",
        "skills/pdf/notes.md",
        "commands/tidy.md",
    ] {
        person.0.write(&format!("home/.claude/{path}"), "Mine");
    }
    let report = person.sync(&["claude"]);
    assert_mentions(
        &report,
        &[
            "review.md is left as it is: you have your own",
            "pdf is left",
            "would hide your own",
        ],
    );
    let mine = [
        "commands/review.md",
        "commands/tidy.md",
        "skills/pdf/notes.md",
    ];
    assert_eq!(
        person.paths("home/.claude"),
        [&["commands/new.md"], &mine[..]].concat()
    );
    person.sync(&["--check"]);
    person.sync(&["--remove"]);
    assert_eq!(
        person.files("home/.claude"),
        mine.map(|it| (it.into(), "Mine".into())).into()
    );
}

#[test]
fn an_edited_file_keeps_its_whole_skill_as_it_is() {
    let person = Person::usual();
    person.sync(&["claude"]);
    person
        .0
        .write("home/.claude/skills/pdf/scripts/fill.py", "Edited");
    let edited = person.files("home/.claude/skills");
    person.0.write("lib/skills/pdf/more.md", "More");
    fs::remove_file(person.0.path("home/.claude/commands/review.md")).unwrap();
    assert_mentions(&person.sync(&[]), &["you have edited pdf/scripts/fill.py"]);
    assert!(person.has("home/.claude/commands/review.md"));
    person.run(&["sync", "--check"]).exits(1);
    assert_mentions(
        &person.sync(&["--remove"]),
        &["no longer served, but you have edited"],
    );
    assert_eq!(person.files("home/.claude/skills"), edited);
}

#[test]
fn what_is_no_longer_served_goes_and_a_persons_file_beside_it_stays() {
    let person = Person::usual();
    person.sync(&["claude"]);
    person.0.write("home/.claude/skills/pdf/output.txt", "Mine");
    fs::remove_dir_all(person.0.path("lib/skills/pdf/scripts")).unwrap();
    person.0.write("lib/skills/pdf/scripts", "Now a file");
    person.sync(&[]);
    assert_eq!(
        person.paths("home/.claude/skills/pdf"),
        ["SKILL.md", "output.txt", "scripts"]
    );
    fs::remove_dir_all(person.0.path("lib/skills")).unwrap();
    assert_mentions(
        &person.run(&["sync", "--check"]).exits(1).stdout,
        &["to remove: pdf"],
    );
    person.sync(&[]);
    assert_eq!(person.paths("home/.claude/skills"), ["pdf/output.txt"]);
}

#[test]
fn a_plugin_that_fails_keeps_its_files_unless_it_may_be_revoked() {
    let person = Person::usual();
    person.sync(&["claude"]);
    let table = person.read(Project::CONFIG);
    person.configure("dirs.data = '${UNSET}'");
    assert_mentions(
        &person.run(&["sync"]).exits(1).stderr,
        &["stay as they were", "UNSET"],
    );
    assert_eq!(person.paths("home").len(), 3);
    person
        .0
        .write(Project::CONFIG, format!("trusted_keys = []\n{table}"));
    person.run(&["sync"]).exits(1);
    assert_eq!(person.paths("home").len(), 0);
}

#[test]
fn one_clients_folder_may_be_a_link_to_anothers() {
    let person = Person::usual();
    person.0.write("home/.agents/skills/.keep", "");
    fs::create_dir(person.0.path("home/.claude")).unwrap();
    symlink("../.agents/skills", person.0.path("home/.claude/skills")).unwrap();
    assert!(!person.sync(&["claude", "codex"]).contains("clash"));
    person.sync(&["--remove", "codex"]);
    assert!(person.has("home/.claude/skills/pdf/SKILL.md"));
    person.sync(&["--remove"]);
    assert_eq!(
        person.paths("home"),
        [".agents/skills/.keep", ".claude/skills"]
    );
}

#[test]
fn the_next_run_finishes_what_a_killed_one_began() {
    let person = Person::with(&[]);
    let edition = |edition: usize| {
        let _ = fs::remove_dir_all(person.0.path("lib"));
        for n in 100 * edition..100 * edition + 400 {
            person.0.write(
                &format!("lib/skills/s{n}/SKILL.md"),
                skill(&format!("s{n}"), "") + &edition.to_string(),
            );
            person
                .0
                .write(&format!("lib/skills/s{n}/{edition}.md"), "x");
        }
    };
    for round in 0..3 {
        edition(round);
        let mut child = person
            .command(&["sync", "claude"])
            .stdout(Stdio::null())
            .spawn()
            .unwrap();
        let early = format!("home/.claude/skills/s{}/{round}.md", 100 * round + 110);
        while !person.has(&early) && child.try_wait().unwrap().is_none() {
            std::thread::yield_now();
        }
        child.kill().unwrap();
        child.wait().unwrap();
    }
    edition(3);
    assert!(!person.sync(&["claude"]).contains("clash"));
    let files = person.files("home/.claude/skills");
    assert_eq!(files.len(), 2 * 400);
    assert!(
        files
            .iter()
            .all(|(path, text)| path.ends_with("/3.md") || text.ends_with('3'))
    );
    person.sync(&["--remove"]);
    assert!(!person.has("home/.claude"));
}
