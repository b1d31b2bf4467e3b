//! Times `commit-message` in a large repository, beside the git commands that it needs.

use std::{fs, time::Instant};

use anyhow::{Result, ensure};
use serde_json::json;

use super::{
    Lab,
    channel::{Route, Served, prompt},
    install::{emptied, git},
    print_table,
};
use crate::{process::output, report::median};

const SIZES: [usize; 2] = [5_000, 50_000];
const CHANGED: usize = 20;
const TURNS: usize = 31;

pub fn run(lab: &Lab) -> Result<()> {
    lab.configure(
        "[plugins.git]\nsource = 'builtin:git'\ndirs.project = { current = true, git = true }",
    )?;
    let mut lines = Vec::new();
    for size in SIZES {
        let repository = emptied(&lab.folder.join("repository"))?;
        let write = |n: usize, text: &str| {
            let folder = repository.join(format!("src/{}", n % 500));
            fs::create_dir_all(&folder)?;
            fs::write(folder.join(format!("{n}.txt")), format!("File {n}\n{text}"))
        };
        (0..size).try_for_each(|n| write(n, ""))?;
        for words in [
            "init --quiet",
            "add --all",
            "commit --quiet --message=first",
            "repack -adq",
        ] {
            git(&repository, words)?;
        }
        (0..CHANGED).try_for_each(|n| write(n * 7, "changed\n"))?;
        git(&repository, "add --all")?;

        let within = || {
            lab.command().map(|mut it| {
                it.current_dir(&repository);
                it
            })
        };
        let served = Served::start(within()?, Route::Stdio)?;
        let mut channel = served.channel()?;
        let verify = |text: String| {
            ensure!(
                text.matches("+changed").count() == CHANGED,
                "wrong answer: {text:.400}"
            );
            Ok(())
        };
        let mut turns = Vec::new();
        for _ in 0..TURNS {
            turns.push([
                time(|| {
                    for words in [["diff", "--cached"], ["log", "-10"]] {
                        let mut git = std::process::Command::new("git");
                        lab.stage.cores.release(&mut git);
                        output(git.current_dir(&repository).args(words))?;
                    }
                    Ok(())
                })?,
                time(|| {
                    verify(
                        channel
                            .ask("prompts/get", &prompt("commit-message", json!({})))?
                            .to_string(),
                    )
                })?,
                time(|| {
                    verify(output(
                        within()?
                            .args(["get", "commit-message"])
                            .stdout(std::process::Stdio::piped()),
                    )?)
                })?,
            ]);
        }
        let medians = [0, 1, 2].map(|at| median(&Vec::from_iter(turns.iter().map(|it| it[at]))));
        lines.push(
            [format!("{size} files")]
                .into_iter()
                .chain(medians.map(|it| format!("{it:.1}")))
                .collect(),
        );
    }
    let columns = ["`git diff --cached`, `git log`", "stdio", "command line"];
    print_table("ms for `commit-message`", &columns, &lines);
    Ok(())
}

fn time(work: impl FnOnce() -> Result<()>) -> Result<f64> {
    let start = Instant::now();
    work()?;
    Ok(start.elapsed().as_secs_f64() * 1e3)
}
