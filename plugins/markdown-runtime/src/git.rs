//! Prints what git would for a [`GitLine`], from the answers of the `git` interface.

use prompthost_pack_format::{
    PROJECT,
    git_line::{Command, Dots, FORMAT_CODES, GitLine, ONELINE, Output},
};
use prompthost_sdk::{
    Result,
    git::{self, Commit, Comparison, DiffQuery, LogQuery, StatusLayout, SummaryLayout},
};

const FOLDER: git::Folder = git::Folder(PROJECT);
const PATCH_BYTES: u32 = 256 << 10;
/// For a log that names no count.
const COMMITS: u32 = 200;

/// Without the last line break, as a shell would put it into text.
pub fn print(line: GitLine) -> Result<String> {
    let mut text = match line.command {
        Command::Status => status(&line)?,
        Command::Diff => diff(comparison(&line), line)?,
        Command::Log => log(line)?,
        Command::Show => show(line)?,
        Command::Branch => FOLDER.branch()?.unwrap_or_default(),
        Command::RevParse => match line.output {
            Some(Output::BranchName) => FOLDER.branch()?.unwrap_or_else(|| "HEAD".into()),
            output => FOLDER.resolve(&line.revisions[0], output.is_some())?,
        },
    };
    text.truncate(text.trim_end_matches('\n').len());
    Ok(text)
}

fn status(line: &GitLine) -> Result<String> {
    let status = FOLDER.status_as(match (line.output, line.with_branch) {
        (None, _) => StatusLayout::Long,
        (Some(Output::Short), false) => StatusLayout::Short,
        (Some(Output::Short), true) => StatusLayout::ShortWithBranch,
        (_, false) => StatusLayout::Porcelain,
        (_, true) => StatusLayout::PorcelainWithBranch,
    })?;
    Ok(status.text + &git::withheld_note(status.withheld))
}

fn comparison(line: &GitLine) -> Comparison {
    let mut revisions = line.revisions.iter().cloned();
    match (revisions.next(), revisions.next()) {
        (base, _) if line.staged => Comparison::Staged(base),
        (None, _) => Comparison::Unstaged,
        (Some(base), None) => Comparison::WorkingTree(base),
        (Some(base), Some(new)) if line.dots == Some(Dots::Three) => {
            Comparison::SinceBase((base, new))
        }
        (Some(old), Some(new)) => Comparison::Between((old, new)),
    }
}

fn diff(comparison: Comparison, line: GitLine) -> Result<String> {
    let summary = line.output.map(|output| match output {
        Output::Stat => SummaryLayout::Stat,
        Output::ShortStat => SummaryLayout::ShortStat,
        Output::NumStat => SummaryLayout::NumStat,
        Output::NameOnly => SummaryLayout::NameOnly,
        _ => SummaryLayout::NameStatus,
    });
    let diff = FOLDER.diff_of(&DiffQuery {
        comparison,
        paths: line.paths,
        summary,
        patch_bytes: if summary.is_some() { 0 } else { PATCH_BYTES },
    })?;
    Ok(match summary {
        Some(_) => diff.summary + &git::withheld_note(diff.withheld),
        None => diff.text(),
    })
}

fn log(mut line: GitLine) -> Result<String> {
    let mut commits = FOLDER.log_of(&LogQuery {
        revision: line.revisions.pop(),
        after: line.revisions.pop(),
        paths: line.paths,
        count: line.count.unwrap_or(COMMITS + 1),
        merges: line.merges,
    })?;
    let is_cut = line.count.is_none() && commits.len() > COMMITS as usize;
    commits.truncate(commits.len() - usize::from(is_cut));
    let entries = commits.iter().map(|it| entry(it, line.format.as_deref()));
    let mut entries = Vec::from_iter(entries);
    entries.extend(is_cut.then(|| "[Earlier commits are left out.]".into()));
    Ok(entries.join("\n"))
}

fn show(mut line: GitLine) -> Result<String> {
    let commit = FOLDER.commit(&line.revisions.pop().unwrap_or_else(|| "HEAD".into()))?;
    let mut text = entry(&commit, line.format.as_deref());
    if line.output != Some(Output::NoPatch) {
        text += if text.is_empty() { "" } else { "\n" };
        let is_merge_in_one_line =
            commit.parents.len() > 1 && line.format.as_deref() == Some(ONELINE);
        text += if is_merge_in_one_line { "\n" } else { "" };
        text += &diff(Comparison::Commit(commit.id), line)?;
    }
    Ok(text)
}

fn entry(commit: &Commit, format: Option<&str>) -> String {
    let Some(mut rest) = format else {
        return medium(commit);
    };
    let mut text = String::new();
    while let Some((before, after)) = rest.split_once('%') {
        let code = FORMAT_CODES
            .into_iter()
            .find(|it| after.starts_with(it))
            .unwrap_or_default();
        text += before;
        text += match code {
            "H" => &commit.id,
            "h" => &commit.short_id,
            "an" => &commit.author,
            "ae" => &commit.email,
            "ad" => &commit.date,
            "aI" => &commit.time,
            "as" => commit.time.split('T').next().unwrap_or_default(),
            "ar" => &commit.age,
            "s" => &commit.subject,
            "b" => commit
                .message
                .split_once("\n\n")
                .map_or("", |it| it.1.trim_start_matches('\n')),
            "B" => &commit.message,
            "n" => "\n",
            _ => "%",
        };
        rest = &after[code.len()..];
    }
    text + rest
}

/// Git's default format.
fn medium(commit: &Commit) -> String {
    let Commit {
        id,
        author,
        email,
        date,
        ..
    } = commit;
    let mut text = format!("commit {id}\n");
    if commit.parents.len() > 1 {
        text += &format!("Merge: {}\n", commit.parents.join(" "));
    }
    text += &format!("Author: {author} <{email}>\nDate:   {date}\n");
    text += if commit.message.is_empty() { "" } else { "\n" };
    for line in commit.message.trim_end().lines() {
        let mut cells = line.trim_end().split('\t');
        let last = cells.next_back().unwrap_or_default();
        text += "    ";
        for cell in cells {
            text += cell;
            text += &" ".repeat(8 - cell.chars().count() % 8);
        }
        text += last;
        text += "\n";
    }
    text
}
