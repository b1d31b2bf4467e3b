//! The rules about a library's own files, which see every branch without running it.

use std::path::Path;

use prompthost_pack::{Account, Audience, Disk, Library, Remark, Selection, Tree};

use super::declared::PLUGIN;
use crate::author::{findings::Findings, invisible, rule::Rule};

/// How many lines of one file are named for their invisible characters.
const LINES: usize = 10;

/// Fails the files that cannot be used.
pub fn usable(account: &Account, findings: &mut Findings) {
    judge(Rule::Files, account.problems(), findings);
}

/// Looks for mistakes in the files that are served from the folder or file at `path`.
pub fn proofread(path: &Path, findings: &mut Findings) -> anyhow::Result<()> {
    let selection = Selection::default();
    let tree = Tree::walk(&Disk, path, &selection.exclude, selection.layout)?;
    let mistakes = Library::mistakes(tree, &selection, Audience::Local)?;
    for embed in &mistakes.embeds {
        findings.fail(Rule::EmbedsResolve, place(embed), &embed.message);
    }
    for (rule, remarks) in [
        (Rule::ConflictMarkers, &mistakes.conflicts),
        (Rule::Placeholders, &mistakes.placeholders),
        (Rule::FrontMatter, &mistakes.keys),
        (Rule::SkillLinks, &mistakes.links),
        (Rule::PromptSize, &mistakes.sizes),
        (Rule::HiddenText, &mistakes.hidden),
    ] {
        judge(rule, remarks, findings);
    }
    for (file, text) in &mistakes.texts {
        let mut runs = Vec::from_iter(invisible::find(text));
        (findings.invisible_in_files).extend(runs.iter().filter_map(|run| run.text.chars().next()));
        runs.dedup_by_key(|run| run.line);
        for (number, run) in (1..).zip(runs.iter().take(LINES)) {
            let mut message = format!("it holds {run}");
            if number == LINES && runs.len() > LINES {
                message += &format!(" (and {} more in this file)", runs.len() - LINES);
            }
            findings.fail(
                Rule::InvisibleCharacters,
                format!("{file}:{}", run.line),
                message,
            );
        }
    }
    Ok(())
}

fn judge(rule: Rule, remarks: &[Remark], findings: &mut Findings) {
    findings.pass(rule, PLUGIN);
    // Only one finding is kept for each place.
    for alike in remarks.chunk_by(|a, b| (&a.file, a.line) == (&b.file, b.line)) {
        let messages = Vec::from_iter(alike.iter().map(|it| it.message.as_str()));
        findings.fail(rule, place(&alike[0]), messages.join("\n"));
    }
}

fn place(remark: &Remark) -> String {
    let line = remark.line.map(|line| format!(":{line}"));
    remark.file.clone() + &line.unwrap_or_default()
}
