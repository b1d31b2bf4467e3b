//! Timestamps as logs write them, in seconds since 1970.
//!
//! The fields are picked out by hand: a log has millions of lines in one of many layouts, and
//! trying a general parser for each layout takes longer than a call may.

use std::{ops::RangeInclusive, time::UNIX_EPOCH};

use jiff::{Timestamp, civil::DateTime, tz::Offset};
use prompthost_sdk::prelude::*;

use crate::zone;

const MONTHS: [&[u8]; 12] = [
    b"Jan", b"Feb", b"Mar", b"Apr", b"May", b"Jun", b"Jul", b"Aug", b"Sep", b"Oct", b"Nov", b"Dec",
];

#[derive(Clone, Copy)]
pub struct Stamp {
    pub time: i64,
    /// False if it names a zone that is not known. `time` is then as if it named UTC.
    pub is_sure: bool,
}

impl Stamp {
    pub fn sure(time: i64) -> Self {
        let is_sure = true;
        Self { time, is_sure }
    }

    /// The times that it may stand for. Zones run from 14 hours east to 12 hours west.
    pub fn span(self) -> RangeInclusive<i64> {
        match self.is_sure {
            true => self.time..=self.time,
            false => self.time - 14 * 3600..=self.time + 12 * 3600,
        }
    }
}

/// What a timestamp may leave unsaid.
pub struct Calendar {
    pub now: i64,
    offset: i64,
    year: i16,
    /// From the settings.
    zones: Vec<(String, i64)>,
}

impl Calendar {
    pub fn new(utc_offset: &str, zones: &[String]) -> Result<Self> {
        let now = clock::now()
            .duration_since(UNIX_EPOCH)?
            .as_secs()
            .try_into()?;
        let offset_of = |text: &str| Scanner(text.as_bytes()).offset().unwrap_or(0);
        let offset = offset_of(utc_offset);
        let zones = (zones.iter().filter_map(|zone| zone.split_once('=')))
            .map(|(name, offset)| (name.into(), offset_of(offset)))
            .collect();
        let year = Offset::UTC
            .to_datetime(Timestamp::from_second(now + offset)?)
            .year();
        Ok(Self {
            now,
            offset,
            year,
            zones,
        })
    }

    /// The timestamp that `text` starts with, and its length.
    pub fn parse(&self, text: &[u8]) -> Option<(Stamp, usize)> {
        let mut scanner = Scanner(text);
        let time = match text {
            [b'0'..=b'9', _, b'/' | b'-', ..] => self.day_first(&mut scanner),
            [b'0'..=b'9', ..] => self.year_first(&mut scanner),
            [b'I' | b'W' | b'E' | b'F', b'0' | b'1', ..] => self.klog(&mut scanner),
            _ => self.month_first(&mut scanner),
        }?;
        Some((time, text.len() - scanner.0.len()))
    }

    /// `2026-01-31T09:00:00.123+01:00` and `2026/01/31 09:00:00`.
    fn year_first(&self, text: &mut Scanner) -> Option<Stamp> {
        let year = text.digits(4)?;
        let month = text.after(b"-/")?.digits(2)?;
        let day = text.after(b"-/")?.digits(2)?;
        let local = seconds(year, month, day, text.after(b"Tt ")?.clock()?)?;
        Some(to_utc(local, self.zone(text)))
    }

    /// `31/Jan/2026:09:00:00 +0100` and `31-Jan-2026 09:00:00`.
    fn day_first(&self, text: &mut Scanner) -> Option<Stamp> {
        let day = text.digits(2)?;
        let month = text.after(b"-/")?.month()?;
        let year = text.after(b"-/")?.digits(4)?;
        let local = seconds(year, month, day, text.after(b": ")?.clock()?)?;
        Some(to_utc(local, self.zone(text)))
    }

    /// Syslog's `Jan  5 09:00:00`, and Apache's and `date`'s with the year after it.
    fn month_first(&self, text: &mut Scanner) -> Option<Stamp> {
        let month = text.month()?;
        text.after(b" ")?.after(b" ");
        let day = text.digits(2).or_else(|| text.digits(1))?;
        let clock = text.after(b" ")?.clock()?;
        // What follows the time in syslog is a host, which may look like a zone.
        let dated = text.attempt(|text| {
            let offset = self.zone(text);
            let year = text.after(b" ")?.digits(4)?;
            (1970..=self.year + 1)
                .contains(&year)
                .then_some((year, offset))
        });
        match dated {
            Some((year, offset)) => Some(to_utc(seconds(year, month, day, clock)?, offset)),
            None => self.in_last_year(month, day, clock),
        }
    }

    /// `E0131 09:00:00.123456`.
    fn klog(&self, text: &mut Scanner) -> Option<Stamp> {
        let month = text.after(b"IWEF")?.digits(2)?;
        let day = text.digits(2)?;
        self.in_last_year(month, day, text.after(b" ")?.clock()?)
    }

    fn in_last_year(&self, month: i16, day: i16, clock: [i8; 3]) -> Option<Stamp> {
        let in_year = |year| Some(seconds(year, month, day, clock)? - self.offset);
        in_year(self.year)
            .filter(|&time| time < self.now + 86_400)
            .or_else(|| in_year(self.year - 1))
            .map(Stamp::sure)
    }

    /// Seconds east of UTC, unless the text names a zone that is not known.
    fn zone(&self, text: &mut Scanner) -> Option<i64> {
        if let Some(offset) = text.zone() {
            return Some(offset);
        }
        let Some(name) = text.0.strip_prefix(b" ").and_then(zone::name_at) else {
            return Some(self.offset);
        };
        text.0 = &text.0[1 + name.len()..];
        let set = self.zones.iter().find(|zone| zone.0.as_bytes() == name);
        set.map(|zone| zone.1)
            .or_else(|| zone::offset(name, self.offset))
    }
}

fn to_utc(local: i64, offset: Option<i64>) -> Stamp {
    Stamp {
        time: local - offset.unwrap_or(0),
        is_sure: offset.is_some(),
    }
}

/// A number of seconds, milliseconds, microseconds or nanoseconds, told apart by its size.
pub fn from_epoch(number: &[u8]) -> Option<i64> {
    let mut time = str::from_utf8(number)
        .ok()?
        .parse::<f64>()
        .ok()
        .filter(|time| (1e8..1e20).contains(time))?;
    while time >= 1e11 {
        time /= 1000.0;
    }
    Some(time as i64)
}

pub fn show(time: i64) -> String {
    Timestamp::from_second(time).map_or_else(|_| time.to_string(), |time| time.to_string())
}

fn seconds(year: i16, month: i16, day: i16, [hour, minute, second]: [i8; 3]) -> Option<i64> {
    // A leap second counts as the one before it.
    let local = DateTime::new(
        year,
        month as i8,
        day as i8,
        hour,
        minute,
        second.min(59),
        0,
    )
    .ok()?;
    Some(Offset::UTC.to_timestamp(local).ok()?.as_second())
}

/// What is left of the text.
struct Scanner<'a>(&'a [u8]);

impl Scanner<'_> {
    fn attempt<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let start = self.0;
        let found = read(self);
        if found.is_none() {
            self.0 = start;
        }
        found
    }

    fn after(&mut self, any_of: &[u8]) -> Option<&mut Self> {
        let (first, rest) = self.0.split_first()?;
        any_of.iter().find(|byte| *byte == first)?;
        self.0 = rest;
        Some(self)
    }

    fn digits(&mut self, count: usize) -> Option<i16> {
        let (digits, rest) = self.0.split_at_checked(count)?;
        let add = |number, digit: &u8| {
            digit
                .is_ascii_digit()
                .then(|| number * 10 + i16::from(digit - b'0'))
        };
        let number = digits.iter().try_fold(0, add)?;
        self.0 = rest;
        Some(number)
    }

    fn month(&mut self) -> Option<i16> {
        let (number, name) = (1..)
            .zip(MONTHS)
            .find(|(_, name)| self.0.starts_with(name))?;
        self.0 = &self.0[name.len()..];
        Some(number)
    }

    fn clock(&mut self) -> Option<[i8; 3]> {
        let hour = self.digits(2)?;
        let minute = self.after(b":")?.digits(2)?;
        let second = self.after(b":")?.digits(2)?;
        if self.attempt(|text| text.after(b".,")?.digits(1)).is_some() {
            while self.digits(1).is_some() {}
        }
        let hour = match self.0 {
            [b' ', half @ (b'A' | b'P'), b'M', rest @ ..]
                if hour <= 12 && !rest.first().is_some_and(u8::is_ascii_alphanumeric) =>
            {
                self.0 = rest;
                hour % 12 + if *half == b'P' { 12 } else { 0 }
            }
            _ => hour,
        };
        Some([hour, minute, second].map(|field| field as i8))
    }

    /// Seconds east of UTC.
    fn zone(&mut self) -> Option<i64> {
        if let Some(rest) = [&b"Z"[..], b"z", b" UTC", b" GMT"]
            .iter()
            .find_map(|name| self.0.strip_prefix(*name))
        {
            self.0 = rest;
            return Some(self.offset().or_else(|| self.short_offset()).unwrap_or(0));
        }
        self.offset()
    }

    /// As in `GMT+2` and `UTC+5:30`.
    fn short_offset(&mut self) -> Option<i64> {
        self.attempt(|text| {
            let sign = if text.0.starts_with(b"-") { -60 } else { 60 };
            let hours = text.after(b"+-")?.digits(1)?;
            let minutes = text.attempt(|text| text.after(b":")?.digits(2));
            Some(sign * i64::from(hours * 60 + minutes.unwrap_or(0)))
        })
    }

    fn offset(&mut self) -> Option<i64> {
        self.attempt(|text| {
            text.after(b" ");
            let sign = if text.0.first() == Some(&b'-') { -1 } else { 1 };
            let hours = text.after(b"+-")?.digits(2).filter(|&hours| hours <= 14)?;
            let minutes = text
                .attempt(|text| text.after(b":")?.digits(2))
                .or_else(|| text.digits(2));
            Some(sign * (i64::from(hours) * 3600 + i64::from(minutes.unwrap_or(0)) * 60))
        })
    }
}

#[cfg(test)]
pub mod tests {
    use std::time::Duration;

    use super::*;

    /// 2026-01-01T00:30:00Z.
    pub const NOW: i64 = 1_767_227_400;

    pub fn calendar(utc_offset: &str) -> Calendar {
        prompthost_sdk::testing::now(UNIX_EPOCH + Duration::from_secs(NOW as u64));
        Calendar::new(utc_offset, &["NPT=+05:45".into()]).unwrap()
    }

    fn read(text: &str, utc_offset: &str) -> Option<String> {
        calendar(utc_offset)
            .parse(text.as_bytes())
            .filter(|(stamp, _)| stamp.is_sure)
            .map(|(stamp, _)| show(stamp.time))
    }

    #[test]
    fn reads_each_layout() {
        for text in [
            "2025-12-31T23:45:00Z",
            "2026-01-01T05:15:00.123456+05:30",
            "2025-12-31 18:45:00,123 -0500",
            "2025-12-31 23:45:00 - app - ERROR",
            "2026-01-01 00:45:00+01",
            "2025/12/31 23:45:00",
            "31/Dec/2025:15:45:00 -0800",
            "31-Dec-2025 23:45:00.123",
            "Dec 31 23:45:00 host",
            "Dec 31 23:45:00.5 2025]",
            "Dec 31 23:45:00 WEST sshd",
            "Jan  1 00:45:00 CET 2026",
            "E1231 23:45:00.123456",
            "2025-12-31 11:45:00 PM",
            "2026-01-01 12:45:00 AM CET",
            "2025-12-31 18:45:00.123 EST [7]",
            "2026-01-01 05:15:00 GMT+5:30",
            "2026-01-01 05:30:00 NPT",
            "2025-12-31 23:45:00 CRIT",
            "2025-12-31 23:45:00 POST /cart",
        ] {
            assert_eq!(
                read(text, "+00:00").as_deref(),
                Some("2025-12-31T23:45:00Z"),
                "{text}"
            );
        }
    }

    #[test]
    fn the_setting_holds_only_where_no_zone_is_named() {
        assert_eq!(
            read("2026-01-01 02:00:00", "+02:00").unwrap(),
            "2026-01-01T00:00:00Z"
        );
        assert_eq!(
            read("Jan  1 02:00:00", "+02:00").unwrap(),
            "2026-01-01T00:00:00Z"
        );
        assert_eq!(
            read("2026-01-01 00:00:00 UTC", "+02:00").unwrap(),
            "2026-01-01T00:00:00Z"
        );
    }

    #[test]
    fn a_zone_with_several_meanings_needs_the_setting_to_be_one_of_them() {
        let text = "2026-01-01 05:30:00 IST";
        assert_eq!(read(text, "+05:30").unwrap(), "2026-01-01T00:00:00Z");
        assert_eq!(read(text, "+00:00"), None);
    }

    #[test]
    fn refuses_impossible_and_ambiguous_dates() {
        for text in [
            "2025-02-30T00:00:00Z",
            "01/02/2026 00:00:00",
            "2026-01-01",
            "2026-01-01 00:00:00 BRT",
            "01-Jan-2026 00:00:00 Europe/Berlin]",
            "",
        ] {
            assert_eq!(read(text, "+00:00"), None, "{text}");
        }
    }

    #[test]
    fn tells_the_unit_of_an_epoch() {
        for number in [
            "1767227400",
            "1767227400.25",
            "1767227400250",
            "1767227400250000000",
            "1.76722740025e9",
        ] {
            assert_eq!(from_epoch(number.as_bytes()), Some(NOW), "{number}");
        }
    }
}
