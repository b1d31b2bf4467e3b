//! `--scope project`, where links and records may be a stranger's.

use std::os::unix::fs::symlink;

use super::*;

const PROJECT: [&str; 3] = ["sync", "--scope", "project"];

fn sync(person: &Person, more: &[&str]) -> Outcome {
    person.run(&[&PROJECT, more].concat())
}

#[test]
fn a_project_gets_shared_files_that_any_clone_can_check() {
    let person = Person::usual();
    person.0.write("lib/.gitignore", "mine.md");
    person.0.write("lib/commands/mine.md", "Personal");
    assert_mentions(
        &sync(&person, &["claude", "copilot"]).exits(0).stdout,
        &["mine.md: ignored by git"],
    );
    assert!(person.has("repo/.github/skills/review/SKILL.md") && person.paths("home").is_empty());
    assert_eq!(person.paths("repo/.claude/commands"), ["review.md"]);

    // Another machine, whose git writes CRLF, with no client installed.
    let clone = Person::usual();
    let mut files = BTreeMap::new();
    gather(&person.0.path("repo"), "repo/", &mut files);
    for (path, text) in files {
        clone.0.write(&path, text.replace('\n', "\r\n"));
    }
    sync(&clone, &["--check"]).exits(0);
    clone.0.write("lib/commands/review.md", "Changed");
    assert_mentions(
        &sync(&clone, &["--check"]).exits(1).stdout,
        &["to write: review.md"],
    );
    sync(&clone, &["--remove"]).exits(0);
    assert_eq!(fs::read_dir(clone.0.path("repo")).unwrap().count(), 2);

    let at_home = Outcome::of(person.command(&PROJECT).current_dir(person.0.path("home")));
    assert_mentions(&at_home.exits(2).stderr, &["is no project"]);
}

#[test]
fn no_link_in_a_project_is_followed() {
    for (link, target) in [
        (".claude", "outside"),
        (".claude/commands", "outside"),
        (".claude/commands/review.md", "outside/file"),
        (".claude/commands/.prompthost-sync.json", "outside/file"),
        (".claude/commands/.prompthost-sync.tmp", "outside/file"),
        (".claude/skills/pdf", "outside"),
    ] {
        let person = Person::usual();
        person.0.write("outside/file", "Mine");
        let link = person.0.path(&format!("repo/{link}"));
        fs::create_dir_all(link.parent().unwrap()).unwrap();
        symlink(person.0.path(target), &link).unwrap();
        for more in [&["claude", "gemini"][..], &["--remove"]] {
            sync(&person, more);
            assert_eq!(
                person.has("repo/.gemini/commands/review.toml"),
                more.len() == 2
            );
            assert_eq!(
                fs::read_dir(person.0.path("outside")).unwrap().count(),
                1,
                "{link:?}"
            );
            assert_eq!(person.read("outside/file"), "Mine");
        }
    }
}

#[test]
fn a_record_reaches_nothing_outside_its_folder() {
    let person = Person::usual();
    sync(&person, &["claude"]).exits(0);
    let place = "repo/.claude/skills/.prompthost-sync.json";
    let (record, script) = (
        person.read(place),
        person.read("repo/.claude/skills/pdf/scripts/fill.py"),
    );
    let victim = person.0.write("repo/src/fill.py", &script);
    for forged in ["pdf/../../../src/fill.py", victim.to_str().unwrap()] {
        person
            .0
            .write(place, record.replace("pdf/scripts/fill.py", forged));
        assert_mentions(
            &sync(&person, &["--remove"]).exits(1).stderr,
            &["outside its folder"],
        );
    }
    person.0.write(place, record);
    let scripts = person.0.path("repo/.claude/skills/pdf/scripts");
    fs::remove_dir_all(&scripts).unwrap();
    symlink(person.0.path("repo/src"), scripts).unwrap();
    sync(&person, &["--remove"]).exits(0);
    assert_eq!(person.read("repo/src/fill.py"), script);
}
