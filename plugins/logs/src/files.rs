//! Streams the lines of a log file, however large.

use std::io::{BufRead, BufReader, Read};

use flate2::read::MultiGzDecoder;
use prompthost_sdk::prelude::*;

use crate::entry::without_colors;

/// The rest of a longer line is passed over.
const LONGEST_LINE: usize = 1 << 20;
const BUFFER: usize = 256 * 1024;

pub fn for_each_line(path: &str, mut visit: impl FnMut(&[u8])) -> Result<()> {
    let file = fs::open(path)?;
    let source: Box<dyn Read> = if path.ends_with(".gz") {
        Box::new(MultiGzDecoder::new(file))
    } else {
        Box::new(file)
    };
    let mut reader = BufReader::with_capacity(BUFFER, source);
    let mut visit = |line: &[u8]| {
        let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line);
        // JSON writes the escape character as text, so its lines need no search.
        if line.starts_with(b"{") {
            visit(line);
        } else {
            visit(&without_colors(line));
        }
    };
    // The start of a line that goes on in the next buffer.
    let mut started = Vec::new();
    let keep = |started: &mut Vec<u8>, more: &[u8]| {
        started.extend_from_slice(&more[..more.len().min(LONGEST_LINE - started.len())]);
    };
    loop {
        let buffer = reader.fill_buf()?;
        if buffer.is_empty() {
            visit(&started);
            return Ok(());
        }
        let mut start = 0;
        // A lone carriage return ends a line too, as after a progress bar.
        for end in memchr::memchr2_iter(b'\n', b'\r', buffer) {
            if started.is_empty() {
                visit(&buffer[start..end]);
            } else {
                keep(&mut started, &buffer[..end]);
                visit(&started);
                started.clear();
            }
            start = end + 1;
        }
        keep(&mut started, &buffer[start..]);
        let length = buffer.len();
        reader.consume(length);
    }
}
