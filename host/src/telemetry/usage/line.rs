//! Reads an audit line back, as the server wrote it and as log collectors store it.

use serde::Deserialize;

/// The fields that usage needs. Earlier releases wrote no `version` or `canary`.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Line {
    pub time: String,
    level: String,
    pub caller: String,
    pub method: String,
    pub plugin: String,
    pub item: Option<String>,
    pub canary: bool,
    pub version: Option<String>,
    pub sha256: Option<String>,
    pub outcome: String,
    /// How many refused logins it stands for.
    pub count: u64,
    /// Docker's log files hold each line as text under this key.
    log: Option<String>,
}

impl Line {
    /// `None` for a line of another kind, and an error for a damaged one.
    pub fn parse(text: &str) -> Option<serde_json::Result<Self>> {
        let (lead, json) = text.split_at(text.find('{').filter(|_| text.contains("AUDIT"))?);
        let mut words = lead.split_whitespace().rev();
        // What follows another level is a message, which a plugin may have written.
        if (words.clone()).any(|it| matches!(it, "ERROR" | "WARN" | "INFO" | "DEBUG" | "TRACE")) {
            return None;
        }
        let line = match serde_json::from_str::<Self>(json) {
            Ok(line) => line,
            Err(error) => return Some(Err(error)),
        };
        if words.next() == Some("AUDIT") {
            let time = words.next()?.trim_start_matches('\u{feff}').into();
            return Some(Ok(Self { time, ..line }));
        }
        match &line.log {
            Some(inner) => Self::parse(inner),
            None => (line.level == "AUDIT").then_some(Ok(line)),
        }
    }
}
