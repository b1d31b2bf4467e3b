//! `prompthost get`

use std::process::ExitCode;

use anyhow::bail;

use super::{Global, output, query};
use crate::{
    mcp,
    model::{Caller, Reply},
};

#[derive(clap::Args)]
pub struct Args {
    /// The prompt's name
    name: String,
    /// Its arguments
    #[arg(value_name = "ARG=VALUE")]
    arguments: Vec<String>,
    #[command(flatten)]
    options: query::Options,
}

pub async fn run(args: Args, global: &Global) -> anyhow::Result<ExitCode> {
    let arguments = query::arguments(&args.arguments)?;
    let catalog = args.options.catalog(global).await?;
    match catalog.get(&Caller::Local, &args.name, arguments).await? {
        Reply::Done(rendering) if args.options.json => output::json(&mcp::prompt_json(rendering))?,
        Reply::Done(rendering) => output::line(mcp::plain_text::labelled(&rendering.messages))?,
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
