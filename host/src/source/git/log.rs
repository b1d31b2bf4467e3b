//! Tells what lies between a pinned commit and another.

use anyhow::Result;
use prompthost_core::model::text::{count, escape_line, shortened};

use super::scratch::Scratch;

/// How many commits an update fetches at first, and lists at most.
pub const SHOWN: usize = 50;
/// How far back the pinned commit is looked for.
const SEARCHED: usize = 5_000;

/// Lines for the admin. `new` has been fetched by the name `wanted`, [`SHOWN`] commits deep.
pub async fn between(
    scratch: &Scratch<'_>,
    old: &str,
    new: &str,
    wanted: &str,
) -> Result<Vec<String>> {
    let is_behind = async || {
        let ancestry = ["merge-base", "--is-ancestor", old, new];
        scratch.text(&ancestry).await.is_ok()
    };
    if !is_behind().await && scratch.is_shallow() {
        // The review goes on without the older commits if they are too much to fetch.
        let _ = scratch.fetch(wanted, SEARCHED).await;
    }
    let short = &old[..12];
    let (range, mut lines) = match is_behind().await {
        true => (format!("{old}..{new}"), Vec::new()),
        false => {
            let cause = match scratch.is_shallow() {
                true => "it is far behind, or the history was rewritten",
                false => "this goes back or to another branch, or a force push rewrote the history",
            };
            let warning =
                format!("warning: {short}, the pinned commit, is not an ancestor: {cause}");
            (new.to_owned(), vec![warning])
        }
    };
    let listing = scratch.text(&["rev-list", "--oneline", &range]).await?;
    let (heading, shown) = match lines.is_empty() {
        true => (
            format!(
                "{} since {short}:",
                count(listing.lines().count(), "commit")
            ),
            SHOWN,
        ),
        false => ("its newest commits:".into(), 5),
    };
    lines.push(heading);
    let commits = listing.lines().take(shown);
    lines.extend(commits.map(|it| format!("  {}", escape_line(&shortened(it, 120)))));
    lines.extend(listing.lines().nth(shown).map(|_| "  …".into()));
    Ok(lines)
}
