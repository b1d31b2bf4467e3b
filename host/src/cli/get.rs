//! `prompthost get`

use std::{
    fs::File,
    io::{self, Read},
    process::ExitCode,
};

use anyhow::bail;
use prompthost_core::model::{Caller, Reply, text::quoted};

use super::{
    options::{Global, Usage},
    output, query,
};
use crate::mcp;

/// As much as a message to the server may hold.
const MAX_FILE: u64 = 16 << 20;

#[derive(clap::Args)]
pub struct Args {
    /// The prompt's name
    name: String,
    /// Its arguments
    #[arg(value_name = "ARG=VALUE")]
    arguments: Vec<String>,
    /// An argument whose value is a file's text, or with `-` standard input; may be repeated
    #[arg(long = "file", value_name = "ARG=PATH")]
    files: Vec<String>,
    #[command(flatten)]
    options: query::Options,
}

pub async fn run(args: Args, global: &Global) -> anyhow::Result<ExitCode> {
    let mut words = args.arguments;
    for word in &args.files {
        words.push(with_text(word)?);
    }
    let arguments = query::arguments(&words)?;
    let catalog = args.options.catalog(global).await?;
    match catalog.get(&Caller::Local, &args.name, arguments).await? {
        Reply::Done(rendering) => {
            let note = mcp::files_note(&catalog, &Caller::Local, &args.name, true);
            let rendering = rendering.followed_by(note);
            match args.options.json {
                true => output::json(&mcp::prompt_result(rendering, mcp::Revision::NEWEST_LEGACY))?,
                false => output::line(mcp::plain_text::labelled(&rendering.messages))?,
            }
        }
        Reply::Ask(question) => {
            let names: Vec<_> = question
                .arguments
                .iter()
                .map(|argument| format!("{}=…", argument.name))
                .collect();
            bail!(
                "the prompt asks: {}\nrun it again with {}",
                question.message,
                names.join(" ")
            );
        }
    }
    Ok(ExitCode::SUCCESS)
}

/// From `ARG=PATH` to `ARG=TEXT`. Linux allows no word over 128 KiB on a command line.
fn with_text(word: &str) -> Result<String, Usage> {
    let refuse = |cause: String| Usage(format!("--file {}: {cause}", quoted(word)));
    let Some((name, path)) = word.split_once('=') else {
        return Err(refuse("write it as ARG=PATH".into()));
    };
    let mut bytes = Vec::new();
    let read = match path {
        "-" => io::stdin().take(MAX_FILE + 1).read_to_end(&mut bytes),
        _ => File::open(path).and_then(|file| file.take(MAX_FILE + 1).read_to_end(&mut bytes)),
    };
    let length = read.map_err(|error| refuse(format!("it cannot be read: {error}")))?;
    if length as u64 > MAX_FILE {
        let limit = MAX_FILE >> 20;
        return Err(refuse(format!(
            "it is over the limit of {limit} MiB; pass a part of it"
        )));
    }
    let text = str::from_utf8(&bytes);
    let text = text.map_err(|_| refuse("it is not UTF-8 text; save it as UTF-8".into()))?;
    Ok(format!(
        "{name}={}",
        text.strip_prefix('\u{feff}').unwrap_or(text)
    ))
}
