//! What `prompthost usage` prints.

use std::{cmp::Reverse, collections::BTreeMap};

use prompthost_core::model::text::escape_line;
use serde::Serialize;

use crate::telemetry::usage::{Count, Usage, Version};

/// Callers that are named beside each item in the text.
const CALLERS_SHOWN: usize = 3;

#[derive(Serialize)]
pub struct Report<'a> {
    from: Option<&'a str>,
    to: Option<&'a str>,
    /// The most used first.
    items: Vec<ItemRow<'a>>,
    /// Absent without a config, which alone says what is served.
    never_used: Option<Vec<Unused<'a>>>,
    callers: Vec<CallerRow<'a>>,
    unknown: u64,
    refused_logins: u64,
    damaged_lines: u64,
}

#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Unused<'a> {
    pub plugin: &'a str,
    pub item: &'a str,
}

#[derive(Serialize)]
struct ItemRow<'a> {
    plugin: &'a str,
    item: &'a str,
    #[serde(flatten)]
    count: &'a Count,
    callers: Vec<CallerRow<'a>>,
    versions: Vec<VersionRow<'a>>,
}

#[derive(Serialize)]
struct CallerRow<'a> {
    caller: &'a str,
    #[serde(flatten)]
    count: &'a Count,
}

#[derive(Serialize)]
struct VersionRow<'a> {
    #[serde(flatten)]
    version: &'a Version,
    #[serde(flatten)]
    count: &'a Count,
}

fn busiest_first(callers: &BTreeMap<String, Count>) -> Vec<CallerRow<'_>> {
    let mut rows = Vec::from_iter(
        callers
            .iter()
            .map(|(caller, count)| CallerRow { caller, count }),
    );
    rows.sort_by_key(|row| Reverse(row.count.calls));
    rows
}

impl<'a> Report<'a> {
    pub fn new(usage: &'a Usage, never_used: Option<Vec<Unused<'a>>>) -> Self {
        let items = usage.items.iter().map(|((plugin, item), used)| ItemRow {
            plugin,
            item,
            count: &used.count,
            callers: busiest_first(&used.callers),
            versions: Vec::from_iter(
                used.versions
                    .iter()
                    .map(|(version, count)| VersionRow { version, count }),
            ),
        });
        let mut items = Vec::from_iter(items);
        items.sort_by_key(|row| Reverse(row.count.calls));
        let (from, to) = usage
            .period
            .as_ref()
            .map(|(from, to)| (&**from, &**to))
            .unzip();
        Self {
            from,
            to,
            items,
            never_used,
            callers: busiest_first(&usage.callers),
            unknown: usage.unknown,
            refused_logins: usage.refused_logins,
            damaged_lines: usage.damaged_lines,
        }
    }

    /// With at most `top` rows in each list.
    pub fn text(&self, top: usize) -> String {
        let mut lines = vec![match self.from.zip(self.to) {
            Some((from, to)) => format!("from {from} to {to}"),
            None => "no audit line is that recent".into(),
        }];
        let mut section = |title: &str, rows: Vec<Vec<String>>| {
            if !rows.is_empty() {
                lines.extend([String::new(), title.into()]);
            }
            let more = rows.len().saturating_sub(top);
            lines.extend(rows.into_iter().take(top).flatten());
            lines.extend(
                (more > 0).then(|| format!("  and {more} more, which --top or --json shows")),
            );
        };
        let used = self
            .items
            .iter()
            .map(|row| vec![row.heading(|it| it.calls)]);
        section("most used", used.collect());
        let mut failing = Vec::from_iter(self.items.iter().filter(|row| row.count.failed > 0));
        failing.sort_by_key(|row| Reverse(row.count.failed));
        section(
            "failing",
            failing.into_iter().map(ItemRow::failures).collect(),
        );
        section(
            "never used",
            match &self.never_used {
                Some(unused) => unused
                    .iter()
                    .map(|it| vec![format!("  {}: {}", it.plugin, it.item)])
                    .collect(),
                None => vec![vec![
                    "  give the server's config with --config to see these".into(),
                ]],
            },
        );
        let callers = self.callers.iter().map(|CallerRow { caller, count }| {
            vec![format!(
                "{:>8}  {caller}, {} failed",
                count.calls, count.failed
            )]
        });
        section("callers", callers.collect());
        let others = [
            (
                self.unknown,
                "requests for a name or URI that was not offered",
            ),
            (self.refused_logins, "refused logins"),
            (self.damaged_lines, "damaged lines, which were not counted"),
        ];
        let others = others.into_iter().filter(|(count, _)| *count > 0);
        let others = Vec::from_iter(others.map(|(count, what)| format!("{count:>8}  {what}")));
        if !others.is_empty() {
            lines.extend([String::new(), "besides".into()].into_iter().chain(others));
        }
        Vec::from_iter(lines.iter().map(|line| escape_line(line))).join("\n")
    }
}

impl ItemRow<'_> {
    /// The item with one of its figures, and the callers who had the most of that.
    fn heading(&self, figure: fn(&Count) -> u64) -> String {
        let callers = self
            .callers
            .iter()
            .map(|row| (Reverse(figure(row.count)), row.caller));
        let mut callers = Vec::from_iter(callers.filter(|(Reverse(figure), _)| *figure > 0));
        callers.sort();
        let shown = callers.iter().take(CALLERS_SHOWN);
        let mut by =
            Vec::from_iter(shown.map(|(Reverse(figure), caller)| format!("{caller} ({figure})")))
                .join(", ");
        if callers.len() > CALLERS_SHOWN {
            by += &format!(" and {} more", callers.len() - CALLERS_SHOWN);
        }
        format!(
            "{:>8}  {}: {}, by {by}",
            figure(self.count),
            self.plugin,
            self.item
        )
    }

    /// Every version is shown, so that a canary can be compared with the rest.
    fn failures(&self) -> Vec<String> {
        let versions = self.versions.iter().map(|VersionRow { version, count }| {
            let digest = version
                .sha256
                .as_deref()
                .map(|it| it.get(..12).unwrap_or(it));
            let names = [
                version.canary.then_some("canary"),
                version.version.as_deref(),
                digest.or(Some("not loaded")),
            ];
            let kinds = count
                .failures
                .iter()
                .map(|(outcome, count)| format!(", {count} {outcome}"));
            format!(
                "{:12}{}: {} of {} failed{}",
                "",
                Vec::from_iter(names.into_iter().flatten()).join(" "),
                count.failed,
                count.calls,
                String::from_iter(kinds)
            )
        });
        [self.heading(|it| it.failed)]
            .into_iter()
            .chain(versions)
            .collect()
    }
}
