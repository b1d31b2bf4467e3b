//! The current project, git, and the prompts that read them.

mod commands;
mod forms;
mod hidden;
mod plugin;
mod programs;
mod project;
mod templates;

use std::{fs, path::PathBuf, process::Command};

use prompthost_tests::*;

const GRANT: &str = "dirs.project = { current = true, git = true }";

/// A user with the library `lib`, the built-in `git`, and a new repository in `repo`.
struct Developer(Project);

impl Developer {
    fn new() -> Self {
        let developer = Self(Project::empty());
        developer.0.write(
            "home/.gitconfig",
            "[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n[maintenance]\nauto = false",
        );
        developer.0.write("lib/plain.md", "Plain");
        developer.grant(GRANT);
        developer.sh("", "git init -q repo");
        developer
    }

    /// With one commit.
    fn started() -> Self {
        let developer = Self::new();
        developer.sh(
            "repo",
            "mkdir src; seq 20 >src/a.txt; echo b >b.txt; git add .; git commit -qm First",
        );
        developer
    }

    fn grant(&self, grant: &str) {
        let tables = [("lib", "../lib"), ("git", "builtin:git")];
        let tables = tables
            .map(|(name, source)| format!("[plugins.{name}]\nsource = '{source}'\n{grant}\n"));
        self.0.write(Project::CONFIG, tables.concat());
    }

    fn path(&self, relative: &str) -> PathBuf {
        self.0.path(relative)
    }

    fn at(&self, folder: &str, mut command: Command) -> Command {
        command
            .current_dir(self.path(folder))
            .env("HOME", self.path("home"));
        command.env("GIT_CONFIG_NOSYSTEM", "1").env("LC_ALL", "C");
        command.env_remove("CLAUDE_PROJECT_DIR");
        command
    }

    #[track_caller]
    fn sh(&self, folder: &str, script: &str) -> String {
        let mut shell = self.at(folder, Command::new("bash"));
        Outcome::of(shell.args(["-ec", script]).env_remove("XDG_CONFIG_HOME"))
            .exits(0)
            .stdout
    }

    fn command(&self, folder: &str, words: &[&str]) -> Command {
        self.at(folder, self.0.command(words))
    }

    fn run(&self, folder: &str, words: &[&str]) -> Outcome {
        Outcome::of(&mut self.command(folder, words))
    }

    fn serve(&self, folder: &str) -> Client {
        Client::spawn(self.command(folder, &["serve"])).initialized()
    }

    /// What each of these commands of git's becomes as a shell line.
    fn lines(&self, folder: &str, commands: &[&str]) -> Vec<String> {
        for (index, command) in commands.iter().enumerate() {
            self.0
                .write(&format!("lib/line{index}.md"), format!("!`git {command}`"));
        }
        let mut client = self.serve(folder);
        let get =
            |index| first_text(&client.get(&format!("line{index}"), json!({})).unwrap()).to_owned();
        (0..commands.len()).map(get).collect()
    }
}

/// All the text of a prompt, with that of its resources.
fn all_text(result: &Value) -> String {
    let contents = result["messages"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| &it["content"]);
    let texts = contents.filter_map(|it| it["text"].as_str().or(it["resource"]["text"].as_str()));
    Vec::from_iter(texts).join("\n")
}
