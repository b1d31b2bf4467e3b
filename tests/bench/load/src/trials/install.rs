//! Adds a library of skills from a local repository, and has the `skills` installer do the same.

use std::{
    env, fs,
    path::{Path, PathBuf},
    process::Command,
    time::Instant,
};

use anyhow::{Result, ensure};
use serde_json::Value;

use super::{Lab, print_table};
use crate::{process::output, report::median};

const SIZES: [usize; 2] = [1_000, 10_000];

/// One person's machine, with nothing installed or cached.
struct Home<'a> {
    lab: &'a Lab<'a>,
    folder: PathBuf,
}

impl<'a> Home<'a> {
    fn new(lab: &'a Lab) -> Result<Self> {
        let folder = emptied(&lab.folder.join("home"))?;
        Ok(Self { lab, folder })
    }

    /// Runs a program with no network, and returns its output and the milliseconds that it took.
    fn time(&self, program: &[&Path], arguments: &[&str]) -> Result<(String, f64)> {
        let mut command = Command::new("unshare");
        command
            .args(["--net", "--map-root-user"])
            .args(program)
            .args(arguments);
        command
            .env_clear()
            .envs(env::var_os("PATH").map(|it| ("PATH", it)));
        command
            .env("HOME", &self.folder)
            .env("DISABLE_TELEMETRY", "1");
        self.lab
            .stage
            .cores
            .release(command.current_dir(&self.folder));
        let start = Instant::now();
        let text = output(&mut command)?;
        Ok((text, start.elapsed().as_secs_f64() * 1e3))
    }

    fn prompthost(&self, arguments: &[&str]) -> Result<(String, f64)> {
        self.time(&[self.lab.stage.prompthost()], arguments)
    }
}

pub fn run(lab: &Lab) -> Result<()> {
    let installer = lab.stage.skills_installer()?;
    let mut lines = Vec::new();
    for size in SIZES {
        let repository = library(lab, size)?;
        let mut rounds = Vec::new();
        for _ in 0..lab.options.rounds {
            let [add, first, update, sync, again] = ours(lab, &repository, size)?;
            let url = format!("file://{}", repository.display());
            let cloned = theirs(lab, &installer, &url, size)?;
            rounds.push([add, cloned, first, update, sync, again]);
            eprintln!("  {size}: {:.0?}", rounds[rounds.len() - 1]);
        }
        let [add, cloned, first, update, sync, again] =
            [0, 1, 2, 3, 4, 5].map(|at| median(&Vec::from_iter(rounds.iter().map(|it| it[at]))));
        lines.push(vec![
            format!("{size} skills"),
            format!("{add:.0}"),
            format!("{cloned:.0} ({:.1}x)", cloned / add),
            format!("{first:.0}"),
            format!("{update:.0}"),
            format!("{sync:.0}"),
            format!("{again:.0}"),
        ]);
    }
    let columns = [
        "`add` by URL",
        "`skills add` by URL",
        "the first `get`",
        "`update` of one file",
        "`sync` to six clients",
        "`sync` again",
    ];
    print_table("ms from an empty home", &columns, &lines);
    Ok(())
}

/// The times of adding the library, of the first call, of accepting a change, and of two syncs.
fn ours(lab: &Lab, repository: &Path, size: usize) -> Result<[f64; 5]> {
    let home = Home::new(lab)?;
    let url = format!("git+file://{}", repository.display());
    let (report, add) = home.prompthost(&["add", &url, "--yes"])?;
    ensure!(
        !report.contains("too long to try"),
        "`add` left prompts untried"
    );
    let (text, first) = home.prompthost(&["get", "task-7"])?;
    ensure!(
        text.contains("Step 40 of task 7"),
        "wrong answer: {text:.400}"
    );
    let list: Value = serde_json::from_str(&home.prompthost(&["list", "--json"])?.0)?;
    let served = list["prompts"].as_array().map_or(0, Vec::len);
    ensure!(served == size, "{served} of {size} are served");

    let file = repository.join("skills/task-7/SKILL.md");
    fs::write(&file, fs::read_to_string(&file)? + "One more line.\n")?;
    git(repository, "commit --quiet --all --message=edit")?;
    let (review, update) = home.prompthost(&["update", "--yes"])?;
    ensure!(
        review.contains("+One more line."),
        "wrong review: {review:.400}"
    );

    let words = "sync claude-code codex copilot-cli gemini-cli opencode qwen-code";
    let words = Vec::from_iter(words.split(' '));
    let (_, sync) = home.prompthost(&words)?;
    for folder in [".claude/skills", ".agents/skills"] {
        let last = format!("{folder}/task-{}/SKILL.md", size - 1);
        ensure!(home.folder.join(&last).exists(), "{last} is missing");
    }
    let (report, again) = home.prompthost(&words)?;
    ensure!(!report.contains("written"), "written again: {report:.400}");
    Ok([add, first, update, sync, again])
}

fn theirs(lab: &Lab, [node, script]: &[PathBuf; 2], source: &str, size: usize) -> Result<f64> {
    let home = Home::new(lab)?;
    let all = [
        "add",
        source,
        "--skill",
        "*",
        "--agent",
        "claude-code",
        "--global",
        "--yes",
    ];
    let (_, time) = home.time(&[node, script], &all)?;
    let installed = fs::read_dir(home.folder.join(".claude/skills"))?.count();
    ensure!(
        installed == size,
        "`skills` installed {installed} of {size}"
    );
    Ok(time)
}

/// Each skill has 4 KB, the median size of a published prompt.
fn library(lab: &Lab, size: usize) -> Result<PathBuf> {
    let repository = emptied(&lab.folder.join("library"))?;
    for n in 0..size {
        let step = |step| {
            let detail = (n * 7919 + step) * 104_729;
            format!(
                "{step}. Step {step} of task {n}: compare record {detail} with its source, and note each way in which they differ.\n"
            )
        };
        let steps = String::from_iter((1..=40).map(step));
        let text =
            format!("---\nname: task-{n}\ndescription: Does task {n}.\n---\n# Task {n}\n\n{steps}");
        let folder = repository.join(format!("skills/task-{n}"));
        fs::create_dir_all(&folder)?;
        fs::write(folder.join("SKILL.md"), text)?;
    }
    for words in [
        "init --quiet",
        "add --all",
        "commit --quiet --message=first",
        "repack -adq",
    ] {
        git(&repository, words)?;
    }
    Ok(repository)
}

pub fn git(repository: &Path, words: &str) -> Result<()> {
    let mut git = Command::new("git");
    git.env("GIT_CONFIG_GLOBAL", "/dev/null")
        .current_dir(repository);
    let settings = [
        "user.name=Benchmark",
        "user.email=bench@example.com",
        "gc.auto=0",
    ];
    git.args(settings.iter().flat_map(|setting| ["-c", setting]));
    output(git.args(words.split(' '))).map(drop)
}

pub fn emptied(folder: &Path) -> Result<PathBuf> {
    if folder.exists() {
        fs::remove_dir_all(folder)?;
    }
    fs::create_dir_all(folder)?;
    Ok(folder.to_owned())
}
