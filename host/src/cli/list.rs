//! `prompthost list`

use std::{io::Result, process::ExitCode};

use prompthost_core::model::{Caller, Prompt, Resource, text::escape_line};
use serde_json::json;

use super::{options::Global, output, query};

/// A plugin's own list may never end.
const RESOURCES_SHOWN: usize = 1_000_000;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    options: query::Options,
}

pub async fn run(args: Args, global: &Global) -> anyhow::Result<ExitCode> {
    let catalog = args.options.catalog(global).await?;
    let prompts: Vec<_> = catalog.all_prompts(&Caller::Local).collect();
    let templates: Vec<_> = catalog.all_templates(&Caller::Local).collect();
    let mut resources: Vec<Resource> = Vec::new();
    let mut cursor = None;
    loop {
        let page = catalog.resources(&Caller::Local, cursor.as_deref()).await?;
        resources.extend(page.items);
        cursor = page.next_cursor;
        if cursor.is_none() {
            break;
        }
        anyhow::ensure!(
            resources.len() <= RESOURCES_SHOWN,
            "the plugins list more than {RESOURCES_SHOWN} resources"
        );
    }

    if args.options.json {
        let prompts: Vec<_> = prompts.into_iter().map(prompt_json).collect();
        output::json(
            &json!({ "prompts": prompts, "resources": resources, "resourceTemplates": templates }),
        )?;
    } else {
        self::prompts(&prompts)?;
        section("Resources", &resources, |it| {
            (it.uri.clone(), &it.description)
        })?;
        section("Templates", &templates, |it| {
            (it.uri_template.clone(), &it.description)
        })?;
    }
    let all_loaded = catalog.entries().all(|entry| entry.state.is_ok());
    Ok(output::status(all_loaded))
}

pub fn prompts(prompts: &[&Prompt]) -> Result<()> {
    section("Prompts", prompts, |it| (signature(it), &it.description))
}

/// A prompt as MCP lists it, with each argument's rules added.
pub fn prompt_json(prompt: &Prompt) -> serde_json::Value {
    let mut json = json!(prompt);
    json["arguments"] = (prompt.listed_arguments())
        .map(|argument| {
            let mut json = json!(argument);
            json["required"] = argument.is_required().into();
            json
        })
        .collect();
    json
}

/// Such as `plan(cuisine, people?=2)`.
fn signature(prompt: &Prompt) -> String {
    let arguments = prompt
        .listed_arguments()
        .map(|argument| match &argument.default {
            Some(default) => format!("{}?={default}", argument.name),
            None if argument.is_required() => argument.name.clone(),
            None => format!("{}?", argument.name),
        });
    format!(
        "{}({})",
        prompt.name,
        arguments.collect::<Vec<_>>().join(", ")
    )
}

fn section<T>(title: &str, items: &[T], show: fn(&T) -> (String, &Option<String>)) -> Result<()> {
    if items.is_empty() {
        return Ok(());
    }
    let mut text = title.to_owned();
    for (name, description) in items.iter().map(show) {
        text += &format!("\n  {}", escape_line(&name));
        if let Some(summary) = description
            .as_ref()
            .and_then(|description| description.lines().next())
        {
            text += &format!("\n      {}", escape_line(summary));
        }
    }
    output::line(text)
}
