//! The log, as text or JSON. It goes to standard error, so that standard output stays pure.

pub mod audit;
mod sink;

use std::{
    fmt::Debug,
    io::Write,
    sync::atomic::{AtomicBool, Ordering::Relaxed},
    time::SystemTime,
};

use serde::Serialize;
use tracing::{Event, Subscriber, field::Field};
use tracing_subscriber::{Layer, layer::Context};

pub use self::sink::{flush, write_in_background};
use crate::{config::LogFormat, model::text::escape_line, variables};

static JSON: AtomicBool = AtomicBool::new(false);

pub fn set_format(format: LogFormat) {
    JSON.store(format == LogFormat::Json, Relaxed);
}

pub fn is_json() -> bool {
    JSON.load(Relaxed)
}

/// Writes `tracing`'s events.
pub struct Lines;

impl<S: Subscriber> Layer<S> for Lines {
    fn on_event(&self, event: &Event<'_>, _: Context<'_, S>) {
        #[derive(Serialize)]
        struct Message {
            message: String,
        }
        let mut message = String::new();
        event.record(&mut |_: &Field, value: &dyn Debug| message += &format!("{value:?}"));
        let message = variables::conceal(&message).into_owned();
        let level = event.metadata().level().as_str();
        if is_json() {
            json(level, &Message { message });
        } else {
            text(level, &message);
        }
    }
}

/// Logs a record that no log level silences.
fn unsilenced(record: &impl Serialize) {
    if is_json() {
        json("AUDIT", record);
    } else {
        text(
            "AUDIT",
            &escape_line(&serde_json::to_string(record).unwrap_or_default()),
        );
    }
}

fn now() -> humantime::Rfc3339Timestamp {
    humantime::format_rfc3339_millis(SystemTime::now())
}

// Writing to a `Vec` cannot fail, and the records have only text as keys.

fn text(level: &str, message: &str) {
    sink::line(|line| drop(write!(line, "{} {level:>5} {message}", now())));
}

/// One object: the time and level, then the fields of `record`, a struct that has at least one.
fn json(level: &str, record: &impl Serialize) {
    sink::line(|line| {
        let _ = write!(line, r#"{{"time":"{}","level":"{level}""#, now());
        let brace = line.len();
        let _ = serde_json::to_writer(&mut *line, record);
        line[brace] = b',';
    });
}
