//! What commands print and exit with, keeping plugins' text from steering a terminal.

use std::{
    io::{self, IsTerminal, Write},
    process::ExitCode,
};

use crate::model::text::escape_block;

/// Writes text and a line end. A pipe or file gets the text exactly.
pub fn line(text: impl AsRef<str>) -> io::Result<()> {
    let mut stdout = io::stdout().lock();
    if stdout.is_terminal() {
        writeln!(
            stdout,
            "{}",
            escape_block(&text.as_ref().replace("\r\n", "\n"))
        )
    } else {
        writeln!(stdout, "{}", text.as_ref())
    }
}

pub fn json(value: &impl serde::Serialize) -> anyhow::Result<()> {
    Ok(line(serde_json::to_string_pretty(value)?)?)
}

/// Writes an error and its causes to standard error.
pub fn error(error: &anyhow::Error) {
    eprintln!("error: {}", escape_block(&format!("{error:#}")));
}

pub fn status(is_fine: bool) -> ExitCode {
    if is_fine {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    }
}

/// Whether the error is only that a reader such as `head` has seen enough.
pub fn reader_left(error: &anyhow::Error) -> bool {
    let bare = error.chain().count() == 1;
    bare && error
        .downcast_ref::<io::Error>()
        .is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}
