//! Takes what a guest prints or logs to the host's log, capped and escaped.

use std::sync::Arc;

use bytes::Bytes;
use parking_lot::Mutex;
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
}

impl GuestLog {
    pub fn new(plugin: &str) -> Self {
        Self(Arc::new(Mutex::new(Allowance {
            plugin: plugin.to_owned(),
            unfinished: Vec::new(),
            bytes: BYTES_PER_CALL,
            lines: LINES_PER_CALL,
            overflowed: false,
        })))
    }

    pub fn line(&self, level: Level, message: &str) {
        let mut log = self.0.lock();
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
