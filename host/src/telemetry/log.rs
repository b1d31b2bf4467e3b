//! The log, as text or JSON. It goes to standard error, so that standard output stays pure.

use std::{
    fmt::{self, Debug},
    io::Write,
    sync::atomic::{AtomicBool, Ordering::Relaxed},
    time::SystemTime,
};

use prompthost_core::model::text::escape_line;
use serde::Serialize;
use tracing::{Event, Subscriber, field::Field};
use tracing_serde::fields::AsMap;
use tracing_subscriber::{
    Layer,
    fmt::{FmtContext, FormatEvent, FormatFields, format::Writer},
    registry::LookupSpan,
};

use super::queue::Queue;
pub use super::queue::write_in_background;
use crate::{config::LogFormat, variables};

/// The target of events that are audit records, which no log level silences.
pub const AUDIT: &str = "prompthost::audit";

static JSON: AtomicBool = AtomicBool::new(false);

pub fn set_format(format: LogFormat) {
    JSON.store(format == LogFormat::Json, Relaxed);
}

pub fn is_json() -> bool {
    JSON.load(Relaxed)
}

pub fn layer<S: Subscriber + for<'a> LookupSpan<'a>>() -> impl Layer<S> {
    let layer = tracing_subscriber::fmt::layer().log_internal_errors(false);
    layer.event_format(Line).with_writer(|| Queue)
}

pub fn flush() {
    let _ = Queue.flush();
}

/// The library's own formats cannot conceal variables, or change while the server runs.
struct Line;

impl<S, N> FormatEvent<S, N> for Line
where
    S: Subscriber + for<'a> LookupSpan<'a>,
    N: for<'a> FormatFields<'a> + 'static,
{
    fn format_event(&self, _: &FmtContext<S, N>, mut line: Writer, event: &Event) -> fmt::Result {
        #[derive(Serialize)]
        struct Record<'a, F> {
            time: &'a str,
            level: &'a str,
            #[serde(flatten)]
            fields: F,
        }
        let time = &humantime::format_rfc3339_millis(SystemTime::now()).to_string();
        if event.metadata().target() == AUDIT {
            let (level, fields) = ("AUDIT", event.field_map());
            return match is_json() {
                true => writeln!(
                    line,
                    "{}",
                    json(&Record {
                        time,
                        level,
                        fields
                    })?
                ),
                false => writeln!(line, "{time} {level} {}", escape_line(&json(&fields)?)),
            };
        }
        let mut message = String::new();
        event.record(&mut |_: &Field, value: &dyn Debug| message += &format!("{value:?}"));
        let (level, message) = (
            event.metadata().level().as_str(),
            variables::conceal(&message),
        );
        if !is_json() {
            return writeln!(line, "{time} {level:>5} {message}");
        }
        let fields = serde_json::json!({ "message": message });
        writeln!(
            line,
            "{}",
            json(&Record {
                time,
                level,
                fields
            })?
        )
    }
}

fn json(value: &impl Serialize) -> Result<String, fmt::Error> {
    serde_json::to_string(value).map_err(|_| fmt::Error)
}
