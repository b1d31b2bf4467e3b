//! Picks the exception out of a stack trace, a line at a time.

/// In bytes, for the exception and again for its cause.
const LONGEST_EXCEPTION: usize = 500;

#[derive(Default)]
pub struct Trace {
    exception: Option<String>,
    /// The one at the root, if there are several.
    cause: Option<String>,
    /// Python names the exception after the frames, by any name.
    in_python_frames: bool,
    /// Whether Python has announced that another traceback belongs to this one.
    is_chained: bool,
}

impl Trace {
    pub fn is_started(&self) -> bool {
        self.in_python_frames || self.exception.is_some() || self.cause.is_some()
    }

    /// Whether the line starts a trace that has nothing to do with this one.
    pub fn ends_before(&self, line: &[u8]) -> bool {
        self.exception.is_some()
            && !(self.is_chained || self.in_python_frames || is_indented(line))
            && (opens_python_frames(line) || exception(line).is_some())
    }

    /// Whether the line may be part of a trace.
    pub fn read(&mut self, line: &[u8]) -> bool {
        if opens_python_frames(line) {
            (self.in_python_frames, self.is_chained) = (true, false);
        } else if self.in_python_frames {
            if !is_indented(line) && !line.is_empty() {
                self.in_python_frames = false;
                let earlier = self.exception.replace(kept(line));
                self.cause = self.cause.take().or(earlier);
            }
        } else if line.starts_with(b"During handling of the above exception")
            || line.starts_with(b"The above exception was the direct cause")
        {
            self.is_chained = true;
        } else if let Some(cause) = line.strip_prefix(b"Caused by: ") {
            self.cause = Some(kept(cause));
        } else if self.exception.is_none()
            && let Some(exception) = exception(line)
        {
            self.exception = Some(kept(exception));
        } else {
            return is_indented(line);
        }
        true
    }

    /// Ends the trace, and gives its exception.
    pub fn take(&mut self) -> Option<String> {
        let trace = std::mem::take(self);
        match (trace.exception, trace.cause) {
            (Some(exception), Some(cause)) => Some(format!("{exception} (caused by {cause})")),
            (exception, cause) => exception.or(cause),
        }
    }
}

/// One space does not count, since some loggers pad `INFO` with it.
pub fn is_indented(line: &[u8]) -> bool {
    matches!(line, [b'\t', ..] | [b' ', b' ', ..])
}

/// Whether the line names an exception. Any level in it is then part of the exception's message.
pub fn names_exception(line: &[u8]) -> bool {
    line.starts_with(b"Caused by: ") || exception(line).is_some()
}

fn opens_python_frames(line: &[u8]) -> bool {
    line.trim_ascii_end()
        .ends_with(b"Traceback (most recent call last):")
}

/// The line from the exception's name on, as in `java.io.IOException: disk full`.
fn exception(line: &[u8]) -> Option<&[u8]> {
    let line = line.trim_ascii();
    if line.starts_with(b"panic: ") || line.starts_with(b"Exception in thread ") {
        return Some(line);
    }
    let openings = [&b"Uncaught "[..], b"Unhandled exception. "];
    let rest = openings.iter().find_map(|words| line.strip_prefix(*words));
    let line = rest.unwrap_or(line);
    let is_in_name = |byte: &&u8| byte.is_ascii_alphanumeric() || b"_.$\\".contains(byte);
    let (name, after) = line.split_at(line.iter().take_while(is_in_name).count());
    ((name.ends_with(b"Error") || name.ends_with(b"Exception"))
        && matches!(after, [] | [b':', ..] | [b' ', b'[' | b'(', ..]))
    .then_some(line)
}

fn kept(line: &[u8]) -> String {
    clip(
        &String::from_utf8_lossy(line.trim_ascii()),
        LONGEST_EXCEPTION,
    )
}

pub fn clip(text: &str, most_bytes: usize) -> String {
    let shown = &text[..text.floor_char_boundary(most_bytes)];
    [shown, if shown.len() < text.len() { "…" } else { "" }].concat()
}
