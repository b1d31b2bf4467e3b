//! `prompthost search`

use std::{num::NonZero, process::ExitCode};

use prompthost_core::{model::Caller, search};
use serde_json::json;

use super::{
    list,
    options::{Global, Usage},
    output, query,
};

#[derive(clap::Args)]
pub struct Args {
    /// What the prompt should do, or a part of its name
    #[arg(required = true)]
    words: Vec<String>,
    /// Show at most this many prompts
    #[arg(long, value_name = "N", default_value = "10")]
    limit: NonZero<usize>,
    #[command(flatten)]
    options: query::Options,
}

pub async fn run(args: Args, global: &Global) -> anyhow::Result<ExitCode> {
    let query = args.words.join(" ");
    search::check_query(&query).map_err(|error| Usage(error.message))?;
    let catalog = args.options.catalog(global).await?;
    let mut found = catalog.search_prompts(&Caller::Local, &query);
    let total = found.len();
    found.truncate(args.limit.get());

    if args.options.json {
        let prompts: Vec<_> = found.into_iter().map(list::prompt_json).collect();
        output::json(&json!({ "prompts": prompts, "total": total }))?;
    } else if found.is_empty() {
        output::aside(
            "No prompt matches. Try other words, or see them all with `prompthost list`.",
        );
    } else {
        list::prompts(&found)?;
        if total > found.len() {
            let shown = found.len();
            output::aside(format!("The best {shown} of {total}; --limit shows more."));
        }
    }
    let all_loaded = catalog.entries().all(|entry| entry.state.is_ok());
    Ok(output::status(all_loaded))
}
