//! What commands print and exit with, keeping plugins' text from steering a terminal.

use std::{
    io::{self, IsTerminal, Write},
    process::ExitCode,
    sync::atomic::{AtomicBool, Ordering::Relaxed},
};

use prompthost_core::model::text::escape_block;

use crate::variables;

static READER_LEFT: AtomicBool = AtomicBool::new(false);

/// Writes text and a line end. A pipe or file gets the text exactly.
pub fn line(text: impl AsRef<str>) -> io::Result<()> {
    let text = text.as_ref();
    if io::stdout().is_terminal() {
        bytes(escape_block(&text.replace("\r\n", "\n")).as_bytes())?;
    } else {
        bytes(text.as_bytes())?;
    }
    bytes(b"\n")
}

/// A reader such as `head` that leaves early changes neither what a command does nor its status.
pub fn bytes(bytes: &[u8]) -> io::Result<()> {
    match io::stdout().write_all(bytes) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => {
            READER_LEFT.store(true, Relaxed);
            Ok(())
        }
        written => written,
    }
}

pub fn has_reader() -> bool {
    !READER_LEFT.load(Relaxed)
}

pub fn json(value: &impl serde::Serialize) -> anyhow::Result<()> {
    Ok(line(serde_json::to_string_pretty(value)?)?)
}

/// Writes a line that is not the command's result to standard error.
pub fn aside(text: impl AsRef<str>) {
    let _ = writeln!(io::stderr(), "{}", escape_block(text.as_ref()));
}

/// Writes an error and its causes to standard error.
pub fn error(error: &anyhow::Error) {
    // There is nowhere left to report a failure to.
    let _ = writeln!(
        io::stderr(),
        "error: {}",
        escape_block(&variables::conceal(&format!("{error:#}")))
    );
}

pub fn status(is_fine: bool) -> ExitCode {
    if is_fine {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    }
}
