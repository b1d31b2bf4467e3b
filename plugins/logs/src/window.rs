//! The stretch of time that is asked about.

use std::ops::RangeInclusive;

use prompthost_sdk::prelude::*;

use crate::time::{self, Calendar};

/// How many seconds the clock of a log's writer may run ahead.
pub const SKEW: i64 = 300;
const DAY: i64 = 86_400;

#[derive(Choice, Clone, Copy)]
pub enum Timeframe {
    LastHour,
    LastDay,
}

impl Timeframe {
    fn seconds(self) -> i64 {
        match self {
            Self::LastHour => 3600,
            Self::LastDay => DAY,
        }
    }
}

#[derive(Clone, Copy)]
pub struct Window {
    pub since: i64,
    /// The first second that is outside it.
    pub until: i64,
}

impl Window {
    pub const EMPTY: Self = Self {
        since: i64::MAX,
        until: i64::MIN,
    };

    pub fn recent(timeframe: Timeframe, calendar: &Calendar) -> Self {
        Self {
            since: calendar.now - timeframe.seconds(),
            until: calendar.now + SKEW + 1,
        }
    }

    /// Without `since`, it is as long as the timeframe. Without `until`, it ends now.
    pub fn between(
        since: Option<&str>,
        until: Option<&str>,
        timeframe: Timeframe,
        calendar: &Calendar,
    ) -> Result<Self> {
        let mut window = Self::recent(timeframe, calendar);
        if let Some(until) = until {
            window.until = bound("until", until, DAY, calendar)?;
            window.since = window.until.min(calendar.now) - timeframe.seconds();
        }
        if let Some(since) = since {
            window.since = bound("since", since, 0, calendar)?;
        }
        let end = window.until.min(calendar.now + 1);
        if window.since >= end {
            return Err(Error::invalid_argument(format!(
                "\"since\" ({}) must be before {} ({})",
                time::show(window.since),
                if end == window.until {
                    "\"until\""
                } else {
                    "now"
                },
                time::show(end.min(calendar.now)),
            )));
        }
        Ok(window)
    }

    /// The least window that holds both.
    pub fn and(self, other: Self) -> Self {
        Self {
            since: self.since.min(other.since),
            until: self.until.max(other.until),
        }
    }

    pub fn holds(self, time: i64) -> bool {
        self.meets(time..=time)
    }

    pub fn meets(self, span: RangeInclusive<i64>) -> bool {
        *span.end() >= self.since && *span.start() < self.until
    }
}

/// The time that an argument names. A date alone stands for `into_day` seconds after its midnight.
fn bound(name: &str, given: &str, into_day: i64, calendar: &Calendar) -> Result<i64> {
    let given = given.trim();
    let (text, later) = match given.split_at_checked("2026-01-31T09:00".len()) {
        None => (format!("{given}T00:00:00"), into_day),
        Some((minute, zone)) if !zone.starts_with(':') => (format!("{minute}:00{zone}"), 0),
        Some(_) => (given.into(), 0),
    };
    match calendar.parse(text.as_bytes()) {
        Some((stamp, length)) if stamp.is_sure && length == text.len() => Ok(stamp.time + later),
        _ => Err(Error::invalid_argument(format!(
            "\"{name}\" must be a date such as 2026-01-31, or a time such as 2026-01-31T09:00 or \
             2026-01-31T09:00:00+01:00"
        ))),
    }
}
