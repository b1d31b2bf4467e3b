//! Takes what a guest prints or logs to the host's log, capped and escaped.

use std::{
    collections::VecDeque,
    sync::{Arc, Weak},
};

use bytes::Bytes;
use parking_lot::{Mutex, RwLock};
use prompthost_core::model::text::escape_line;
use prompthost_wit::log::Level;
use tokio::io::AsyncWrite;
use wasmtime_wasi::{
    cli::{IsTerminal, StdoutStream},
    p2::{OutputStream, Pollable, StreamResult},
};

// Enough for a long stack trace.
const BYTES_PER_CALL: usize = 16 << 10;
const LINES_PER_CALL: usize = 200;
// What a recording keeps: a trace and its cause, without the huge value that the cause may quote.
const RECORDED_LINES: usize = 40;
const RECORDED_LINE_BYTES: usize = 300;

/// Like the log itself, it is the whole process's, so it also hears a plugin that fails to load.
static RECORDING: RwLock<Weak<Recording>> = RwLock::new(Weak::new());

/// The end of what guests write, for a command that makes one call at a time.
#[derive(Default)]
pub struct Recording {
    errors: Mutex<Tail>,
    printed: Mutex<Tail>,
}

impl Recording {
    /// Records the calls that start before it is dropped, or another is started.
    pub fn start() -> Arc<Self> {
        let recording = Arc::default();
        *RECORDING.write() = Arc::downgrade(&recording);
        recording
    }

    /// What was logged at the level `error`, as escaped lines.
    pub fn errors(&self) -> Vec<String> {
        self.errors.lock().lines()
    }

    /// What went to standard output and standard error, as escaped lines.
    pub fn printed(&self) -> Vec<String> {
        self.printed.lock().lines()
    }
}

/// The last lines of a text, since a crash comes last.
#[derive(Default)]
struct Tail {
    lines: VecDeque<Vec<u8>>,
    is_within_line: bool,
    dropped: usize,
}

impl Tail {
    fn write(&mut self, bytes: &[u8]) {
        for piece in bytes.split_inclusive(|byte| *byte == b'\n') {
            let unfinished = self.lines.pop_back_if(|_| self.is_within_line);
            let mut line = unfinished.unwrap_or_default();
            // One byte more shows that the line was cut.
            line.extend(piece.iter().take(RECORDED_LINE_BYTES + 1 - line.len()));
            self.lines.push_back(line);
            self.is_within_line = !piece.ends_with(b"\n");
            if self.lines.len() > RECORDED_LINES {
                self.lines.pop_front();
                self.dropped += 1;
            }
        }
    }

    fn lines(&self) -> Vec<String> {
        let dropped = (self.dropped > 0).then(|| format!("… ({} lines)", self.dropped));
        let lines = self.lines.iter().map(|line| {
            let line = line.strip_suffix(b"\n").unwrap_or(line);
            let (kept, cut) = line.split_at(line.len().min(RECORDED_LINE_BYTES));
            let text = String::from_utf8_lossy(kept.trim_ascii_end()).replace('\t', "    ");
            escape_line(&text).into_owned() + if cut.is_empty() { "" } else { "…" }
        });
        let lines = lines.filter(|line| !line.is_empty());
        dropped.into_iter().chain(lines).collect()
    }
}

/// One call's log. Clones share its allowance.
#[derive(Clone)]
pub struct GuestLog(Arc<Mutex<Allowance>>);

struct Allowance {
    plugin: String,
    /// Printed text that has not reached a line end yet.
    unfinished: Vec<u8>,
    bytes: usize,
    lines: usize,
    overflowed: bool,
    recording: Option<Arc<Recording>>,
}

impl GuestLog {
    pub fn new(plugin: &str) -> Self {
        Self(Arc::new(Mutex::new(Allowance {
            plugin: plugin.to_owned(),
            unfinished: Vec::new(),
            bytes: BYTES_PER_CALL,
            lines: LINES_PER_CALL,
            overflowed: false,
            recording: RECORDING.read().upgrade(),
        })))
    }

    pub fn line(&self, level: Level, message: &str) {
        let mut log = self.0.lock();
        if let (Some(recording), Level::Error) = (&log.recording, level) {
            let mut errors = recording.errors.lock();
            errors.write(message.as_bytes());
            errors.is_within_line = false;
        }
        let kept = log.spend(message.as_bytes());
        log.emit(level, kept);
    }

    pub fn print(&self, bytes: &[u8]) {
        self.0.lock().print(bytes);
    }
}

impl Allowance {
    fn spend<'a>(&mut self, bytes: &'a [u8]) -> &'a [u8] {
        let kept = bytes.len().min(self.bytes);
        self.bytes -= kept;
        self.overflowed |= kept < bytes.len();
        &bytes[..kept]
    }

    fn emit(&mut self, level: Level, line: &[u8]) {
        if line.is_empty() {
            return;
        }
        if self.lines == 0 {
            self.overflowed = true;
            return;
        }
        self.lines -= 1;
        let line = String::from_utf8_lossy(line);
        let line = format_args!("plugin \"{}\" says: {}", self.plugin, escape_line(&line));
        match level {
            Level::Debug => tracing::debug!("{line}"),
            Level::Info => tracing::info!("{line}"),
            Level::Warn => tracing::warn!("{line}"),
            Level::Error => tracing::error!("{line}"),
        }
    }

    fn print(&mut self, bytes: &[u8]) {
        if let Some(recording) = &self.recording {
            recording.printed.lock().write(bytes);
        }
        for piece in self.spend(bytes).split_inclusive(|byte| *byte == b'\n') {
            self.unfinished.extend_from_slice(piece);
            if piece.ends_with(b"\n") {
                self.finish_line();
            }
        }
    }

    fn finish_line(&mut self) {
        let line = std::mem::take(&mut self.unfinished);
        self.emit(Level::Info, line.trim_ascii_end());
    }
}

impl Drop for Allowance {
    fn drop(&mut self) {
        self.finish_line();
        if self.overflowed {
            tracing::warn!(
                "plugin \"{}\" wrote more than {BYTES_PER_CALL} bytes or {LINES_PER_CALL} lines \
                 in one call; the rest was dropped",
                self.plugin
            );
        }
    }
}

impl IsTerminal for GuestLog {
    fn is_terminal(&self) -> bool {
        false
    }
}

impl StdoutStream for GuestLog {
    fn p2_stream(&self) -> Box<dyn OutputStream> {
        Box::new(self.clone())
    }

    /// Used only by WASI 0.3, which is not linked.
    fn async_stream(&self) -> Box<dyn AsyncWrite + Send + Sync> {
        Box::new(tokio::io::sink())
    }
}

#[async_trait::async_trait]
impl Pollable for GuestLog {
    async fn ready(&mut self) {}
}

#[async_trait::async_trait]
impl OutputStream for GuestLog {
    fn write(&mut self, bytes: Bytes) -> StreamResult<()> {
        self.print(&bytes);
        Ok(())
    }

    fn flush(&mut self) -> StreamResult<()> {
        Ok(())
    }

    fn check_write(&mut self) -> StreamResult<usize> {
        Ok(64 << 10)
    }
}
