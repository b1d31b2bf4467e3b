//! `prompthost build`

use std::{
    path::{Path, PathBuf},
    process::ExitCode,
};

use anyhow::Context;
use bytesize::ByteSize;
use tokio::task::spawn_blocking;

use super::{
    author::check::check_and_report,
    options::{Global, Usage},
    output, pack,
};
use crate::{
    author::{
        Cases,
        scaffold::{self, Language, Sources},
    },
    config::slug,
    platform::files::real_path,
};

#[derive(clap::Args)]
pub struct Args {
    /// The project's folder
    #[arg(default_value = ".")]
    dir: PathBuf,
    /// The file to write [default: NAME.wasm in the project, named after its folder]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Build again after every edit, until interrupted
    #[arg(long)]
    watch: bool,
    /// First replace the project's copy of the SDK, in .prompthost, with this release's
    #[arg(long)]
    update_sdk: bool,
}

pub async fn run(args: Args, _: &Global) -> anyhow::Result<ExitCode> {
    let Some(project) = real_path(&args.dir).ok().filter(|dir| dir.is_dir()) else {
        let shown = args.dir.display();
        anyhow::bail!(Usage(format!(
            "{shown} is not a folder; name the project's folder"
        )));
    };
    let language = Language::of(&project).map_err(|error| Usage(error.to_string()))?;
    let file = args.output.unwrap_or_else(|| {
        let name = slug(&project.file_name().unwrap_or_default().to_string_lossy());
        args.dir.join(format!("{name}.wasm"))
    });
    if file.extension().is_none_or(|suffix| suffix != "wasm") {
        let shown = file.display();
        anyhow::bail!(Usage(format!(
            "{shown} does not end in .wasm; name the component to write"
        )));
    }

    if args.update_sdk {
        scaffold::update_sdk(&project, language)?;
        output::line(format!(
            "Updated {}",
            args.dir.join(scaffold::SDK).display()
        ))?;
    }
    if !args.watch {
        let passed = build(language, &project, &file).await?;
        return Ok(output::status(passed));
    }
    let mut sources = Sources::now(&project);
    loop {
        if let Err(error) = build(language, &project, &file).await {
            output::error(&error);
        }
        if !output::has_reader() {
            return Ok(ExitCode::SUCCESS);
        }
        eprintln!("Watching for edits. Press Ctrl-C to stop.");
        sources = spawn_blocking(|| sources.wait_for_edit()).await?;
    }
}

/// Says whether the check passed. The file is written either way, so that a server shows an edit
/// before its cases have caught up.
async fn build(language: Language, project: &Path, file: &Path) -> anyhow::Result<bool> {
    eprintln!("Building the {language:?} project");
    let dir = project.to_owned();
    let wasm = spawn_blocking(move || language.build(&dir)).await??;
    let shown = file.display();
    pack::write(file, wasm.bytes()).with_context(|| format!("cannot write {shown}"))?;
    let size = ByteSize(wasm.bytes().len() as u64);
    output::line(format!("Wrote {shown} ({size})"))?;
    // Some rules are for the files of a library, which only its folder has.
    let plugin = if language == Language::Markdown {
        project
    } else {
        file
    };
    check_and_report(plugin, Cases::find(project).as_deref()).await
}
