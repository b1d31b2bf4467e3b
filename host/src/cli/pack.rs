//! `prompthost pack`

use std::{
    collections::BTreeMap,
    io::Write,
    path::{Path, PathBuf},
    process::ExitCode,
};

use anyhow::{Context, bail};
use bytesize::ByteSize;
use prompthost_core::model::{
    sha256,
    text::{count, escape_line},
};
use prompthost_pack::{self as pack, Audience, Packed, Report, is_prompt_file};
use serde::Serialize;

use super::{
    options::{Global, Usage},
    output, selection,
};
use crate::files;

/// How many skipped files to name for each reason. A repository can hold thousands.
const SKIPPED_SHOWN: usize = 20;

#[derive(clap::Args)]
pub struct Args {
    /// The folder of prompt files, or one such file
    dir: PathBuf,
    /// The plugin to write
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    #[command(flatten)]
    selection: selection::Options,
    /// Fail if anything does not carry over
    #[arg(long)]
    strict: bool,
    /// Print the whole report as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Written<'a> {
    file: std::borrow::Cow<'a, str>,
    size: usize,
    sha256: String,
}

#[derive(Serialize)]
struct Summary<'a> {
    /// Null if nothing was written.
    output: Option<Written<'a>>,
    #[serde(flatten)]
    report: &'a Report,
}

pub async fn run(args: Args, _: &Global) -> anyhow::Result<ExitCode> {
    if !args.dir.is_dir() && !is_prompt_file(&args.dir.to_string_lossy()) {
        let dir = args.dir.display();
        bail!(Usage(format!(
            "{dir} is not a folder; name the one with the prompt files"
        )));
    }
    // Guards against `-o prompts/*`, and against a slip of the tab key.
    if is_prompt_file(&args.output.to_string_lossy()) {
        let file = args.output.display();
        bail!(Usage(format!(
            "{file} looks like a prompt file; name a .wasm to write"
        )));
    }
    let Packed { report, component } =
        pack::from_disk(&args.dir, &args.selection.parse()?, Audience::Shared)?;
    let is_whole = report.problems.is_empty() && (!args.strict || report.losses.is_empty());
    let component = component.filter(|_| is_whole);
    if let Some(component) = &component {
        write(&args.output, component)
            .with_context(|| format!("cannot write {}", args.output.display()))?;
    }
    let summary = Summary {
        output: component.map(|component| Written {
            file: args.output.to_string_lossy(),
            size: component.len(),
            sha256: sha256(component),
        }),
        report: &report,
    };
    if args.json {
        output::json(&summary)?;
    } else if report.problems.is_empty() {
        output::line(describe(&summary).join("\n"))?;
    }
    if summary.output.is_some() {
        return Ok(ExitCode::SUCCESS);
    }
    for problem in &report.problems {
        eprintln!("error: {problem}");
    }
    if report.problems.is_empty() {
        let losses = count(report.losses.len(), "thing");
        eprintln!("error: --strict allows no losses, and {losses} would not carry over");
    }
    eprintln!("Nothing was written.");
    Ok(ExitCode::FAILURE)
}

/// Renames the file into place, since a server may be watching it. Unlike an edited config, a
/// build's output does not keep the owner of the one before.
pub(super) fn write(path: &Path, bytes: &[u8]) -> anyhow::Result<()> {
    // Renaming over a pipe or a device would replace that, not write to it.
    if path.metadata().is_ok_and(|found| !found.is_file()) {
        return Ok(std::fs::write(path, bytes)?);
    }
    let path = std::path::absolute(files::link_target(path))?;
    let dir = path.parent().context("it is not a file's path")?;
    std::fs::create_dir_all(dir)?;
    let mut file = files::draft_in(dir, 0o666)?;
    file.write_all(bytes)?;
    Ok(files::put_in_place(file, &path)?)
}

fn describe(Summary { output, report }: &Summary) -> Vec<String> {
    let mut lines = Vec::new();
    let mut section = |title: &str, items: Vec<String>| {
        if !items.is_empty() {
            lines.push(format!("{title}:"));
            lines.extend(items.iter().map(|item| format!("  {}", escape_line(item))));
            lines.push(String::new());
        }
    };
    let prompts = report.prompts.iter();
    section(
        "Prompts",
        prompts
            .map(|p| format!("{}  ({})", p.name, p.file))
            .collect(),
    );
    section("Skills", report.skills.clone());
    let resources = report.resources.iter();
    section(
        "Resources",
        resources
            .map(|it| format!("{}  ({})", it.uri, it.file))
            .collect(),
    );
    section("Partials", report.partials.clone());

    let mut skipped = BTreeMap::<_, Vec<_>>::new();
    for remark in &report.skipped {
        skipped
            .entry(&remark.message)
            .or_default()
            .push(remark.file.clone());
    }
    for (reason, mut files) in skipped {
        if files.len() > SKIPPED_SHOWN {
            let more = files.split_off(SKIPPED_SHOWN).len();
            files.push(format!("and {more} more, which --json lists"));
        }
        section(&format!("Skipped ({reason})"), files);
    }
    section(
        "Renamed",
        report.renamed.iter().map(ToString::to_string).collect(),
    );
    section(
        "Left out as secrets",
        report.secrets.iter().map(ToString::to_string).collect(),
    );
    section(
        "Needs `add --project`",
        report.project.iter().map(ToString::to_string).collect(),
    );
    section(
        "Does not carry over",
        report.losses.iter().map(ToString::to_string).collect(),
    );

    if let Some(Written { file, size, .. }) = output {
        lines.push(format!(
            "Packed {}, {} and {} into {} ({}).",
            count(report.prompts.len(), "prompt"),
            count(report.skills.len(), "skill"),
            count(report.resources.len(), "resource"),
            escape_line(file),
            ByteSize(*size as u64),
        ));
    }
    lines
}
