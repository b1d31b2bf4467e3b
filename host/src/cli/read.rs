//! `prompthost read`

use std::{
    io::{self, IsTerminal},
    process::ExitCode,
};

use prompthost_core::model::{Body, Caller, Contents};

use super::{options::Global, output, query};
use crate::mcp;

#[derive(clap::Args)]
pub struct Args {
    /// The resource's URI
    uri: String,
    #[command(flatten)]
    options: query::Options,
}

pub async fn run(args: Args, global: &Global) -> anyhow::Result<ExitCode> {
    let reading = args
        .options
        .catalog(global)
        .await?
        .read(&Caller::Local, &args.uri)
        .await?;
    match &reading.contents[..] {
        _ if args.options.json => output::json(&mcp::read_result(reading))?,
        // Byte for byte, so that `read URI > FILE` saves the resource.
        [only] if !io::stdout().is_terminal() => output::bytes(only.body.as_bytes())?,
        [only] => output::line(readable(only))?,
        several => {
            for contents in several {
                output::line(format!("[{}]\n{}", contents.uri, readable(contents)))?;
            }
        }
    }
    Ok(ExitCode::SUCCESS)
}

/// A resource's text, or a description of its bytes.
fn readable(contents: &Contents) -> String {
    let mime_type = contents.mime_type.as_deref().unwrap_or("binary data");
    match &contents.body {
        Body::Text(text) => text.clone(),
        Body::Blob(bytes) => format!("[{mime_type}, {} bytes]", bytes.len()),
    }
}
