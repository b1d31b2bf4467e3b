//! One pass over the logs, and the three views of what it found.

use std::time::UNIX_EPOCH;

use prompthost_sdk::prelude::*;

use crate::{
    Config,
    entry::Parser,
    files,
    groups::Groups,
    level::Severity,
    scan::{FileScan, Totals},
    tally::{Tally, rounded},
    time::{self, Calendar},
    window::{SKEW, Timeframe, Window},
};

/// A file this small is read even if it looks too old, since copying can leave it any date.
const ALWAYS_READ: u64 = 64 * 1024;

/// The entries that a caller wants grouped.
#[derive(Clone, Copy)]
pub struct Selection<'a> {
    pub timeframe: Timeframe,
    pub severity: Severity,
    pub since: Option<&'a str>,
    pub until: Option<&'a str>,
}

impl Selection<'_> {
    pub fn has_dates(&self) -> bool {
        self.since.is_some() || self.until.is_some()
    }
}

pub struct Report {
    config: Config,
    calendar: Calendar,
    totals: Totals,
}

impl Report {
    /// Reads the `recent` entries and the selected ones. It looks at every line, since logs that
    /// were merged are in no order.
    pub fn scan(recent: Option<Timeframe>, selection: Option<Selection>) -> Result<Self> {
        let config = Config::load()?;
        let calendar = Calendar::new(&config.utc_offset, &config.zones)?;
        let last = |timeframe| Window::recent(timeframe, &calendar);
        let selected = match selection {
            Some(it) => Window::between(it.since, it.until, it.timeframe, &calendar)?,
            None => Window::EMPTY,
        };
        let reach = recent.map_or(Window::EMPTY, last).and(selected);
        let totals = Totals {
            hour: Tally::new(last(Timeframe::LastHour)),
            day: Tally::new(last(Timeframe::LastDay)),
            selected: Tally::new(selected),
            least: selection.map_or(Severity::Critical, |selection| selection.severity),
            groups: Groups::default(),
        };
        let mut report = Self {
            config,
            calendar,
            totals,
        };
        // Without the grant there is nothing to report on, whereas one bad file only earns a note.
        fs::metadata("/logs")?;
        let mut is_empty = true;
        for path in fs::walk("/logs") {
            is_empty = false;
            let read = |path: String| report.read(&path, reach).map_err(|it| it.context(path));
            if let Err(error) = path.and_then(read) {
                (report.totals).note(&format!("Not read to the end: {error}."), 0);
            }
        }
        if is_empty {
            report.totals.note("The folder holds no files.", 0);
        }
        Ok(report)
    }

    fn read(&mut self, path: &str, reach: Window) -> Result<()> {
        let (metadata, now) = (fs::metadata(path)?, self.calendar.now);
        let written = (metadata.modified)
            .and_then(|time| time.duration_since(UNIX_EPOCH).ok())
            .map_or(now, |time| time.as_secs() as i64);
        if metadata.size > ALWAYS_READ && written < reach.since - SKEW {
            return Ok(());
        }
        let file = path.strip_prefix("/logs/").unwrap_or(path);
        let mut parser = Parser::new(&self.calendar, reach, self.config.numeric_levels);
        let mut scan = FileScan::new(&mut self.totals, file, now);
        let outcome = files::for_each_line(path, |text| {
            if !text.trim_ascii_start().is_empty() {
                scan.add(text, parser.read(text));
            }
        });
        scan.end(written);
        outcome
    }

    pub fn errors(&self, selection: Selection) -> Json {
        let (tally, groups) = (&self.totals.selected, &self.totals.groups);
        let mut notes = tally.notes();
        let mut errors = json!({
            "timeframe": selection.since.is_none().then(|| selection.timeframe.as_str()),
            "severity": selection.severity.as_str(),
            "total": groups.total(),
            "groups": groups.to_json(&mut notes),
            "notes": notes,
        });
        if selection.has_dates() {
            errors["since"] = time::show(tally.window.since).into();
            errors["until"] = selection
                .until
                .map(|_| time::show(tally.window.until))
                .into();
            // The error rate's own resource covers only the last day.
            errors["counts"] = tally.counts.to_json();
        }
        errors
    }

    pub fn error_rate(&self) -> Json {
        let Totals { hour, day, .. } = &self.totals;
        json!({
            "last_hour": hour.counts.to_json(),
            "last_day": day.counts.to_json(),
            "notes": day.notes(),
        })
    }

    pub fn alerts(&self) -> Json {
        let (hour, config) = (&self.totals.hour.counts, &self.config);
        let mut alerts = Vec::new();
        let mut alert = |name: &str, value: Json, threshold: Json| {
            alerts.push(json!({ "name": name, "value": value, "threshold": threshold }));
        };
        if hour.critical >= config.critical_per_hour {
            alert(
                "critical_per_hour",
                hour.critical.into(),
                config.critical_per_hour.into(),
            );
        }
        if hour.errors >= config.errors_per_hour {
            alert(
                "errors_per_hour",
                hour.errors.into(),
                config.errors_per_hour.into(),
            );
        }
        if hour.errors > 0 && hour.error_percent() >= config.error_rate_percent {
            alert(
                "error_rate_percent",
                rounded(hour.error_percent()).into(),
                config.error_rate_percent.into(),
            );
        }
        json!({ "alerts": alerts, "notes": self.totals.hour.notes() })
    }
}
