//! Puts the tickets of an issue tracker into prompts.

use prompthost_sdk::prelude::*;
use serde::Deserialize;

#[derive(Settings)]
struct Config {
    /// The root of the tracker's API.
    #[arg(default = "https://tracker.example.com/api")]
    api_url: String,
}

#[derive(Deserialize)]
struct Ticket {
    key: String,
    title: String,
    #[serde(default)]
    hours: u32,
}

#[derive(Deserialize)]
struct Tickets {
    tickets: Vec<Ticket>,
    #[serde(default)]
    more: bool,
}

fn api() -> Result<String> {
    Ok(Config::load()?.api_url)
}

fn keys(query: &Query) -> Result<Vec<String>> {
    let word = query.typed.split_whitespace().next().unwrap_or_default();
    let found: Tickets = http::get_json(url!("{:raw}/search?q={word}", api()?))?;
    Ok(found.tickets.into_iter().map(|it| it.key).collect())
}

/// One ticket.
#[resource("ticket://{key}", mime = "text/markdown", ttl_ms = 30_000)]
fn ticket(#[arg(complete = keys)] key: &str) -> Result<String> {
    let ticket: Ticket = http::get_json(url!("{:raw}/tickets/{key}", api()?))?;
    Ok(format!("# {}: {}", ticket.key, ticket.title))
}

/// Plan the work on a ticket.
#[prompt]
fn triage(
    #[arg(complete = keys)] key: &str,
    #[arg(default = 1, min = 1, max = 20)] people: u32,
    #[arg(on_demand)] team: Option<&str>,
) -> Result<Reply> {
    let Some(team) = team else {
        return Ok(Reply::ask("Which team takes it?", ["team"]));
    };
    let ticket: Ticket = http::get_json(url!("{:raw}/tickets/{key}", api()?))?;
    let (each, branch) = (
        ticket.hours / people,
        slugify::slugify(&ticket.title, "", "-", None),
    );
    let guide = fs::read_to_string("/guides/triage.md")?;
    let text =
        format!("Plan this for {team}, at {each} hours each, on the branch {branch}.\n{guide}");
    Ok(Messages::user(text).embed(uri!("ticket://{key}")).into())
}

fn tickets(cursor: Option<String>) -> Result<Page> {
    let number = cursor.map_or(Ok(1), |it| it.parse::<u16>());
    let number = u32::from(number.map_err(|_| Error::invalid_argument("that is no page"))?);
    let found: Tickets = http::get_json(url!("{:raw}/tickets?page={number}", api()?))?;
    let listed = |it: Ticket| Resource::new(uri!("ticket://{}", it.key), it.title);
    let page = Page::new(found.tickets.into_iter().map(listed));
    Ok(if found.more {
        page.next((number + 1).to_string())
    } else {
        page
    })
}

plugin!(
    triage,
    ticket,
    list = tickets,
    settings = Config,
    wants = [
        Want::dir("guides", "To read the guide to triage."),
        Want::http(&api().unwrap_or_else(|_| "*".into()), "To read tickets."),
    ]
);
