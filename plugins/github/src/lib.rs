//! Reviews a GitHub repository's pull requests and sums up its changes.

mod api;
mod complete;
mod history;
mod model;
mod pull;

use api::Config;
use prompthost_sdk::prelude::*;

plugin!(
    pull::review_pr,
    pull::auto_review,
    history::summarize_recent_changes,
    history::draft_release_notes,
    pull::diff,
    pull::files_changed,
    pull::test_results,
    settings = Config,
    wants = [Want::http_with(
        &Config::load().map_or_else(
            |_| format!("{}/repos/", api::PUBLIC_API),
            |config| config.prefix()
        ),
        &[],
        &["Authorization"],
        "To read the repository's pull requests, checks, statuses, commits and tags.",
    )]
);
