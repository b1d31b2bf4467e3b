//! Where log lines go: standard error, directly or through a thread of their own.

use std::{
    io::{self, Write},
    thread,
    time::Duration,
};

use parking_lot::{Condvar, Mutex};

/// Bytes that may wait for a slow reader; about 60,000 audit lines.
const BACKLOG: usize = 16 << 20;
/// Lines that come within this time share one write.
const BATCH: Duration = Duration::from_millis(25);
/// How long an exiting server waits for its log to be read.
const LAST_WORDS: Duration = Duration::from_secs(1);

struct Queue {
    lines: Vec<u8>,
    dropped: u64,
    has_thread: bool,
    is_writing: bool,
    is_closing: bool,
}

static QUEUE: Mutex<Queue> = Mutex::new(Queue {
    lines: Vec::new(),
    dropped: 0,
    has_thread: false,
    is_writing: false,
    is_closing: false,
});
static CHANGED: Condvar = Condvar::new();

/// Logs the line that `write` appends.
pub fn line(write: impl FnOnce(&mut Vec<u8>)) {
    let mut queue = QUEUE.lock();
    if queue.lines.len() >= BACKLOG {
        queue.dropped += 1;
        return;
    }
    write(&mut queue.lines);
    queue.lines.push(b'\n');
    if !queue.has_thread {
        emit(&mut queue.lines);
    } else if !std::mem::replace(&mut queue.is_writing, true) {
        CHANGED.notify_all();
    }
}

/// From now on no request waits for the log, and a reader that has stopped cannot stop the server.
pub fn write_in_background() -> io::Result<()> {
    thread::Builder::new().name("log".into()).spawn(|| {
        let mut lines = Vec::new();
        loop {
            let mut queue = QUEUE.lock();
            if queue.lines.is_empty() {
                queue.is_writing = false;
                CHANGED.notify_all();
                CHANGED.wait_while(&mut queue, |queue| !queue.is_writing);
            }
            std::mem::swap(&mut queue.lines, &mut lines);
            let dropped = std::mem::take(&mut queue.dropped);
            drop(queue);
            emit(&mut lines);
            if dropped > 0 {
                tracing::error!(
                    "{dropped} log lines were dropped, because standard error was not being read"
                );
            }
            CHANGED.wait_while_for(&mut QUEUE.lock(), |queue| !queue.is_closing, BATCH);
        }
    })?;
    QUEUE.lock().has_thread = true;
    Ok(())
}

/// Waits briefly for the lines logged so far to be written.
pub fn flush() {
    QUEUE.lock().is_closing = true;
    CHANGED.notify_all();
    CHANGED.wait_while_for(&mut QUEUE.lock(), |queue| queue.is_writing, LAST_WORDS);
}

fn emit(lines: &mut Vec<u8>) {
    // There is nowhere left to report a failure to.
    let _ = io::stderr().write_all(lines);
    lines.clear();
    lines.shrink_to(1 << 20);
}
