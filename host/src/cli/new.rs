//! `prompthost new`

use std::{path::PathBuf, process::ExitCode};

use prompthost_core::model::{is_plugin_name, text::quoted};

use super::{
    options::{Global, Usage},
    output,
};
use crate::{
    author::scaffold::{self, Language},
    config::slug,
};

#[derive(clap::Args)]
pub struct Args {
    /// The plugin's name, and the folder to make for it
    name: PathBuf,
    /// The language to write it in
    #[arg(long, value_enum, ignore_case = true, default_value_t = Lang::Markdown)]
    lang: Lang,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Lang {
    #[value(alias = "md")]
    Markdown,
    #[value(alias = "rs")]
    Rust,
    #[value(alias = "py")]
    Python,
    #[value(alias = "ts")]
    Typescript,
}

pub async fn run(args: Args, _: &Global) -> anyhow::Result<ExitCode> {
    let (language, main_file) = match args.lang {
        Lang::Markdown => (Language::Markdown, "the Markdown files"),
        Lang::Rust => (Language::Rust, "src/lib.rs"),
        Lang::Python => (Language::Python, "plugin.py"),
        Lang::Typescript => (Language::TypeScript, "plugin.ts"),
    };
    let dir = std::path::absolute(&args.name)?;
    let name = dir.file_name().unwrap_or_default().to_string_lossy();
    if !is_plugin_name(&name) {
        anyhow::bail!(Usage(format!(
            "{} cannot name a plugin; use lower-case letters, digits and `-`, starting with a letter, as in {}",
            quoted(&name),
            slug(&name)
        )));
    }
    scaffold::create(&dir, &name, language)?;

    let shown = args.name.display();
    output::line(format!(
        "Created {shown}. In that folder, edit {main_file} and run:\n"
    ))?;
    if let Some(command) = language.install_command() {
        output::line(format!("  {command}"))?;
    }
    output::line(format!(
        "  prompthost build\n  prompthost serve {name}.wasm"
    ))?;
    Ok(ExitCode::SUCCESS)
}
