//! `prompthost complete`

use std::process::ExitCode;

use prompthost_core::model::{Caller, Target, text::escape_line};

use super::{options::Global, output, query};
use crate::mcp;

#[derive(clap::Args)]
pub struct Args {
    /// A prompt's name, or a template as `list` shows it
    name: String,
    /// The argument or variable to complete
    #[arg(value_name = "ARG")]
    argument: String,
    /// What has been typed so far
    #[arg(default_value = "", hide_default_value = true)]
    text: String,
    /// An argument that has been filled in already; may be repeated
    #[arg(long, value_name = "ARG=VALUE")]
    with: Vec<String>,
    #[command(flatten)]
    options: query::Options,
}

pub async fn run(args: Args, global: &Global) -> anyhow::Result<ExitCode> {
    let known = query::arguments(&args.with)?;
    let catalog = args.options.catalog(global).await?;
    let is_template =
        args.name.contains('{') && catalog.prompt(&Caller::Local, &args.name).is_none();
    let target = if is_template {
        Target::Template(&args.name)
    } else {
        Target::Prompt(&args.name)
    };
    let completion = catalog
        .complete(&Caller::Local, target, &args.argument, &args.text, known)
        .await?;
    if args.options.json {
        output::json(&mcp::completion_result(completion))?;
    } else {
        completion
            .values
            .iter()
            .try_for_each(|value| output::line(escape_line(value)))?;
        if completion.has_more {
            eprintln!("(more match; type more to narrow them)");
        }
    }
    Ok(ExitCode::SUCCESS)
}
