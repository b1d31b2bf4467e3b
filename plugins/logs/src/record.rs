//! The members of a line of JSON, under the names that the common logging libraries give them.

use std::borrow::Cow;

use crate::{
    json,
    level::{self, Level, Scale},
    time::{self, Calendar, Stamp},
};

/// Values are as they were written, with their quotes.
#[derive(Default)]
pub struct Record<'a> {
    pub stamp: Option<Stamp>,
    /// A container's line, in Docker's format.
    pub log: Option<&'a [u8]>,
    pub is_stderr: bool,
    /// Whether it has a member for the level, even one that means nothing here.
    pub states_level: bool,
    pub number: Option<u16>,
    named: Option<Level>,
    /// The scale of the library that its other members point to.
    scale: Option<Scale>,
    is_mongodb: bool,
    /// Serilog's compact format leaves the level out when it is Information.
    is_serilog: bool,
    message: Option<&'a [u8]>,
    fallback: Option<&'a [u8]>,
    error: Option<&'a [u8]>,
    trace: Option<&'a [u8]>,
}

impl<'a> Record<'a> {
    pub fn add(&mut self, name: &[u8], value: &'a [u8], calendar: &Calendar) {
        if matches!(name, b"log" | b"record") && value.starts_with(b"{") {
            for (name, value) in json::members(value) {
                self.add_flat(name, value, calendar);
            }
        } else {
            self.add_flat(name, value, calendar);
        }
    }

    fn add_flat(&mut self, name: &[u8], value: &'a [u8], calendar: &Calendar) {
        match name {
            b"timestamp" | b"time" | b"ts" | b"t" | b"@timestamp" | b"@t" | b"Timestamp"
            | b"Time" | b"asctime" | b"datetime" | b"date" | b"time_local" | b"time_iso8601"
            | b"start_time"
                if self.stamp.is_none() =>
            {
                let inner = json::member(value, &["$date", "timestamp"]);
                let bare = json::unquoted(inner.unwrap_or(value));
                let parsed = calendar.parse(bare).map(|(stamp, _)| stamp);
                self.stamp = parsed.or_else(|| time::from_epoch(bare).map(Stamp::sure));
                self.is_mongodb = name == b"t" && inner.is_some();
                self.is_serilog = name == b"@t";
            }
            b"level" | b"severity" | b"lvl" | b"levelname" | b"level_name" | b"log.level"
            | b"@l" | b"@level" | b"Level" | b"LogLevel" | b"loglevel" | b"log_level"
            | b"severity_text" | b"severityText"
                if self.named.is_none() =>
            {
                let bare = json::unquoted(json::member(value, &["name"]).unwrap_or(value));
                self.states_level = true;
                self.named = level::of_member(bare);
                if self.named.is_none() && self.number.is_none() {
                    let text = str::from_utf8(bare.trim_ascii()).ok();
                    self.number = text.and_then(|text| text.parse().ok());
                }
            }
            b"s" if self.is_mongodb => {
                self.states_level = true;
                self.named = value.get(1).copied().and_then(level::of_letter);
            }
            b"attr" if self.is_mongodb => self.error = json::member(value, &["error"]),
            b"pid" | b"hostname" => self.scale = self.scale.or(Some(Scale::Pino)),
            b"msg" => (self.message, self.scale) = (Some(value), Some(Scale::Pino)),
            b"short_message" => (self.message, self.scale) = (Some(value), Some(Scale::Syslog)),
            b"message" | b"@m" | b"@message" | b"Message" => self.message = Some(value),
            b"event" | b"fields" | b"@mt" | b"MessageTemplate" => self.fallback = Some(value),
            b"error" | b"err" | b"error.message" => self.error = Some(value),
            b"exception" | b"Exception" | b"@x" | b"exc_info" | b"traceback" | b"stack"
            | b"stack_trace" | b"stacktrace" | b"error.stack_trace" => self.trace = Some(value),
            b"log" => self.log = Some(value),
            b"stream" => self.is_stderr = value == b"\"stderr\"",
            _ => {}
        }
    }

    /// A number counts only on the scale that the settings or the record itself point to.
    pub fn level(&self, setting: Option<Scale>) -> Option<Level> {
        let on = |scale: Option<Scale>| scale?.level(self.number?);
        self.named
            .or_else(|| on(setting))
            .or_else(|| on(self.scale))
    }

    /// Holds only once every member was added.
    pub fn implies_fine(&self) -> bool {
        self.is_serilog && !self.states_level
    }

    pub fn message(&self) -> Option<Cow<'a, str>> {
        let message = self.message.or(self.fallback).or(self.log).and_then(words);
        match (message, self.error.and_then(words)) {
            (Some(message), Some(error)) if message != error => {
                Some(format!("{message}: {error}").into())
            }
            (message, error) => message.or(error),
        }
    }

    pub fn trace(&self) -> Option<Cow<'a, str>> {
        let of_error = || json::member(self.error?, &["stack_trace", "stack"]);
        json::string(self.trace.or_else(of_error)?)
    }
}

/// A string, or an object's own message.
fn words(value: &[u8]) -> Option<Cow<'_, str>> {
    json::string(json::member(value, &["message", "errmsg"]).unwrap_or(value))
}
