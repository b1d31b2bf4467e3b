use std::{fs, path::Path};

use prompthost_tests::*;

#[test]
fn it_never_overwrites() {
    let project = Project::empty();
    let kept = [
        project.write("folder/README.md", "mine"),
        project.write("file", "mine"),
    ];
    for name in ["folder", "file"] {
        let refused = project.run(&["new", name]).exits(1);
        assert_mentions(&refused.stderr, &[name, "already exists"]);
    }
    for file in kept {
        assert_eq!(fs::read_to_string(file).unwrap(), "mine");
    }
    assert_eq!(fs::read_dir(project.path("folder")).unwrap().count(), 1);
}

#[test]
fn it_fills_an_empty_repository_and_takes_the_folders_name() {
    let project = Project::empty();
    project.write("code/my-python-example/.git/HEAD", "");
    let mut new = project.command(&["new", ".", "--lang", "TypeScript"]);
    Outcome::of(new.current_dir(project.path("code/my-python-example"))).exits(0);
    let source = fs::read_to_string(project.path("code/my-python-example/plugin.ts")).unwrap();
    assert_mentions(&source, &["name: \"my-python-example\""]);
}

#[test]
fn a_bad_name_is_refused_with_a_good_one() {
    let project = Project::empty();
    let refused = project.run(&["new", "My Prompts"]).exits(2);
    assert_mentions(&refused.stderr, &["My Prompts", "my-prompts"]);
    assert!(!project.path("My Prompts").exists());
}

#[test]
fn the_rust_starter_is_short_and_carries_the_whole_sdk() {
    let project = Project::empty();
    project.run(&["new", "a", "--lang", "rust"]).exits(0);
    let source = fs::read_to_string(project.path("a/src/lib.rs")).unwrap();
    assert!(source.lines().count() < 25);
    for part in [
        "Cargo.toml",
        "src",
        "wit",
        "macros/Cargo.toml",
        "macros/src",
    ] {
        let original = root().join("plugin-sdk/rust").join(part);
        assert_copied(&original, &project.path("a/.prompthost").join(part));
    }
}

fn assert_copied(original: &Path, copy: &Path) {
    if let Ok(entries) = fs::read_dir(original) {
        for entry in entries.map(Result::unwrap) {
            assert_copied(&entry.path(), &copy.join(entry.file_name()));
        }
    } else {
        assert!(
            fs::read(copy).ok() == Some(fs::read(original).unwrap()),
            "{} differs; run: plugins/build starters",
            original.display()
        );
    }
}
