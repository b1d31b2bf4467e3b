//! Where log lines go: standard error, directly or through a thread of their own.
//!
//! tracing-appender would bound the lines that wait but not their size, and reports a full queue on
//! standard output, which belongs to the protocol.

use std::{
    io::{self, Write},
    sync::{
        OnceLock,
        atomic::{AtomicUsize, Ordering::Relaxed},
        mpsc::{self, Sender},
    },
    thread::{self, Thread},
    time::{Duration, Instant},
};

/// Bytes that may wait for a slow reader; about 60,000 audit lines.
const BACKLOG: usize = 16 << 20;
/// Lines that come within this time share one write.
const BATCH: Duration = Duration::from_millis(25);
/// How long an exiting server waits for its log to be read.
const FLUSH_TIME: Duration = Duration::from_secs(1);

static QUEUE: OnceLock<(Sender<Vec<u8>>, Thread)> = OnceLock::new();
static UNWRITTEN: AtomicUsize = AtomicUsize::new(0);
static DROPPED: AtomicUsize = AtomicUsize::new(0);

/// Takes one whole line in each write.
pub struct Queue;

impl Write for Queue {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        match QUEUE.get() {
            None => io::stderr().write_all(line)?,
            Some(_) if UNWRITTEN.load(Relaxed) >= BACKLOG => drop(DROPPED.fetch_add(1, Relaxed)),
            Some((queue, _)) => {
                UNWRITTEN.fetch_add(line.len(), Relaxed);
                let _ = queue.send(line.to_vec());
            }
        }
        Ok(line.len())
    }

    /// Waits briefly for the lines logged so far to be written.
    fn flush(&mut self) -> io::Result<()> {
        let start = Instant::now();
        while UNWRITTEN.load(Relaxed) > 0 && start.elapsed() < FLUSH_TIME {
            QUEUE.get().inspect(|(_, writer)| writer.unpark());
            thread::sleep(Duration::from_micros(100));
        }
        Ok(())
    }
}

/// From now on no request waits for the log, and a reader that has stopped cannot stop the server.
pub fn write_in_background() -> io::Result<()> {
    let (queue, lines) = mpsc::channel::<Vec<u8>>();
    let writer = thread::Builder::new().name("log".into()).spawn(move || {
        while let Ok(mut batch) = lines.recv() {
            lines.try_iter().for_each(|line| batch.extend(line));
            // There is nowhere left to report a failure to.
            let _ = io::stderr().write_all(&batch);
            let unwritten = UNWRITTEN.fetch_sub(batch.len(), Relaxed) - batch.len();
            if unwritten < BACKLOG
                && let dropped @ 1.. = DROPPED.swap(0, Relaxed)
            {
                tracing::error!(
                    "{dropped} log lines were dropped, because standard error was not being read"
                );
            }
            thread::park_timeout(BATCH);
        }
    })?;
    QUEUE.get_or_init(|| (queue, writer.thread().clone()));
    Ok(())
}
