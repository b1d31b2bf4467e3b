//! `sync`: the catalog as the clients' own files. `tests/clients` shows what they make of those.

mod content;
mod following;
mod ownership;
mod projects;
mod published;

use std::{collections::BTreeMap, fs, path::Path, process::Command};

use prompthost_tests::*;

const ALL: [&str; 6] = ["claude", "codex", "copilot", "gemini", "opencode", "qwen"];

/// A person with the library `lib`, whose home is `home` and who works in `repo`.
struct Person(Project);

impl Person {
    fn with(files: &[(&str, &str)]) -> Self {
        let person = Self(Project::new(
            "[plugins.team]\nsource = '../lib'\nlayout = 'auto'\n",
        ));
        for (path, text) in files {
            person.0.write(&format!("lib/{path}"), text);
        }
        for folder in ["home", "repo/.git", "repo/src"] {
            fs::create_dir_all(person.0.path(folder)).unwrap();
        }
        person
    }

    fn usual() -> Self {
        Self::with(&[
            ("commands/review.md", "Review $ARGUMENTS now."),
            ("skills/pdf/SKILL.md", &skill("pdf", "")),
            ("skills/pdf/scripts/fill.py", "#!/usr/bin/env python3\n"),
        ])
    }

    fn command(&self, args: &[&str]) -> Command {
        let mut command = self.0.command(&[]);
        let kept = Vec::from_iter(
            command
                .get_envs()
                .filter_map(|(name, value)| Some((name.to_owned(), value?.to_owned()))),
        );
        command.env_clear().envs(kept).env_remove("XDG_CONFIG_HOME");
        command
            .env("HOME", self.0.path("home"))
            .env("PROMPTHOST_CONFIG", self.0.path(Project::CONFIG));
        command.current_dir(self.0.path("repo/src")).args(args);
        command
    }

    fn run(&self, args: &[&str]) -> Outcome {
        Outcome::of(&mut self.command(args))
    }

    #[track_caller]
    fn sync(&self, args: &[&str]) -> String {
        self.run(&[&["sync"], args].concat()).exits(0).stdout
    }

    fn configure(&self, lines: &str) {
        let config = self.read(Project::CONFIG);
        self.0.write(Project::CONFIG, config + lines + "\n");
    }

    #[track_caller]
    fn read(&self, path: &str) -> String {
        fs::read_to_string(self.0.path(path)).unwrap()
    }

    fn has(&self, path: &str) -> bool {
        self.0.path(path).symlink_metadata().is_ok()
    }

    /// The files below a folder but for the records, with their text.
    fn files(&self, folder: &str) -> BTreeMap<String, String> {
        let mut files = BTreeMap::new();
        gather(&self.0.path(folder), "", &mut files);
        files.retain(|path, _| !path.ends_with(".prompthost-sync.json"));
        files
    }

    fn paths(&self, folder: &str) -> Vec<String> {
        self.files(folder).into_keys().collect()
    }
}

fn gather(folder: &Path, prefix: &str, files: &mut BTreeMap<String, String>) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let path = format!("{prefix}{}", entry.file_name().display());
        if entry.file_type().unwrap().is_dir() {
            gather(&entry.path(), &format!("{path}/"), files);
        } else {
            files.insert(path, fs::read_to_string(entry.path()).unwrap_or_default());
        }
    }
}

fn skill(name: &str, keys: &str) -> String {
    format!("---\nname: {name}\ndescription: Does {name}.\n{keys}---\nSteps for {name}.\n")
}
