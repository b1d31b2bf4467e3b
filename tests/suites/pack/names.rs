//! Names of files that mean something else on some system.

use std::fs;

use prompthost_tests::*;

use crate::library::*;

const SKILL: (&str, &str) = (
    "s/SKILL.md",
    "---\nname: s\ndescription: Sorts.\n---\nSort.",
);

/// Writes a name as it is, which Windows does only for a path with `\\?\`.
fn write_exactly(library: &Library, folder: &str, name: &str, text: &str) {
    let folder = library.0.path(&format!("lib/{folder}"));
    fs::write(folder.canonicalize().unwrap().join(name), text).unwrap();
}

#[test]
fn a_name_with_a_last_dot_does_not_lead_to_the_secret_without_it() {
    let library = Library::of(&[SKILL, ("s/id_rsa", "SECRET"), ("s/ID_ED25519", "SECRET")]);
    write_exactly(&library, "s", "id_rsa.", "ITS OWN");
    let bytes = library.bytes();
    let holds = |text: &str| bytes.windows(text.len()).any(|it| it == text.as_bytes());
    assert_eq!([holds("ITS OWN"), holds("SECRET")], [true, false]);
}

#[test]
fn exclude_matches_letters_with_accents_in_either_case() {
    let library = Library::of(&[("E\u{301}TE\u{301}/a.md", "x"), ("ete/b.md", "x")]);
    let report = library.pack(&["--exclude", "été/", "--json"]).exits(0);
    assert_eq!(each(&report.json()["prompts"], "file"), ["ete/b.md"]);
}

#[test]
fn sync_writes_no_file_that_a_system_would_take_for_another() {
    let library = Library::of(&[
        SKILL,
        ("commands/review.md", "Review."),
        ("s/notes.txt", "x"),
        ("s/NOTES~1.TXT", "x"),
        ("s/hoo\u{200c}ks/run.json", "x"),
        ("s/\u{200c}.mcp.json", "x"),
    ]);
    let project = &library.0;
    let config = "[plugins.team]\nsource = '../lib'\nlayout = 'auto'\nrename = { review = 'aux' }";
    project.write(Project::CONFIG, config);
    project.write(".git/config", "");
    let sync = ["sync", "claude-code", "--scope", "project"];
    let said = project.run(&sync).exits(0).stdout;
    let names = |folder: &str| {
        let entries = fs::read_dir(project.path(folder)).unwrap();
        let mut names = Vec::from_iter(entries.map(|it| it.unwrap().file_name()));
        names.retain(|it| it != ".prompthost-sync.json");
        names.sort();
        names
    };
    assert_mentions(&said, &["left out", ".mcp.json"]);
    if cfg!(windows) {
        assert_eq!(names(".claude/skills/s"), ["SKILL.md", "notes.txt"]);
        assert_eq!(names(".claude/commands"), ["prompthost-aux.md"]);
        assert_mentions(&said, &["s/NOTES~1.TXT", "aux as prompthost-aux"]);
    } else {
        let all = ["NOTES~1.TXT", "SKILL.md", "notes.txt"];
        assert_eq!(names(".claude/skills/s"), all);
        assert_eq!(names(".claude/commands"), ["aux.md"]);
    }
    project.run(&[&sync[..], &["--remove"]].concat()).exits(0);
    assert!(!project.path(".claude/skills/s").exists());
}
