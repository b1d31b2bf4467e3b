//! Completers. They keep GitHub's order, which puts the newest first.

use prompthost_sdk::prelude::*;

use crate::{
    api::Config,
    model::{Pull, Tag},
    pull::Check,
};

/// By number, or by a word of the title. One page only, since it runs for every key that is
/// typed, and a page of pull requests can take GitHub a second.
pub fn open_pulls(query: &Query) -> Result<Completion> {
    let github = Config::load()?;
    let route = url!("{:raw}pulls?state=open&per_page=100", github.prefix());
    let pulls = github.first_page::<Pull>(route, "pull requests")?;
    let offers = pulls
        .items
        .into_iter()
        .map(|pull| (pull.number.to_string(), pull.title));
    Ok(rank(
        offers,
        query.typed.trim_start_matches('#'),
        pulls.is_cut,
    ))
}

pub fn tags(query: &Query) -> Result<Completion> {
    let github = Config::load()?;
    let tags = github.list::<Tag>(url!("{:raw}tags?per_page=100", github.prefix()), "tags")?;
    Ok(rank(
        tags.items
            .into_iter()
            .map(|tag| (tag.name.clone(), tag.name)),
        &query.typed,
        tags.is_cut,
    ))
}

/// The last item of the list that is being typed.
pub fn checks(query: &Query) -> Vec<String> {
    let typed = query.typed.to_ascii_lowercase();
    let done = typed.trim_end_matches(|c| c != ',' && c != ' ');
    let unused = Check::ALL
        .iter()
        .filter(|check| !done.contains(check.as_str()));
    unused.map(|check| format!("{done}{check}")).collect()
}

/// The values that start with what was typed, then those whose label holds it.
fn rank(offers: impl Iterator<Item = (String, String)>, typed: &str, is_cut: bool) -> Completion {
    let typed = typed.to_lowercase();
    let (first, rest): (Vec<_>, Vec<_>) =
        offers.partition(|(value, _)| value.to_lowercase().starts_with(&typed));
    let rest = rest
        .into_iter()
        .filter(|(_, label)| label.to_lowercase().contains(&typed));
    let values = first.into_iter().chain(rest).map(|(value, _)| value);
    if is_cut {
        Completion::partial(values, None)
    } else {
        Completion::ranked(values)
    }
}
