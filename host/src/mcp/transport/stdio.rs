//! MCP over standard input and output: one session, a message per line.

use std::{
    io::{self, IoSlice},
    sync::Arc,
};

use prompthost_core::model::Caller;
use tokio::sync::mpsc;

use super::{frame::Frame, session::Session};
use crate::{
    mcp::{
        backpressure::Footprint,
        outgoing::{Outgoing, Sink},
        server::Server,
    },
    platform::stdio::{self, Stream},
};

/// Bytes in a line.
const MAX_LINE: usize = 16 << 20;
/// Bytes asked for in one read: what a pipe holds.
const CHUNK: usize = 64 << 10;
/// Lines in one write, well below the 1,024 that systems allow.
const LINES_AT_ONCE: usize = 32;
/// Bytes kept from each end of an oversized line, where its id may be.
const LINE_END: usize = 256;
/// Lines taken before they get their turn. Were all that had arrived taken at once, their answers
/// would leave together, and client and server would each wait while the other works.
const BURST: usize = 16;

/// Serves until input has ended, or the server stops, and every request has its answer; or until
/// the client has gone.
pub async fn serve(server: Arc<Server>) -> io::Result<()> {
    let (input, output, _restore) = stdio::open()?;
    let (sink, outgoing) = mpsc::unbounded_channel();
    let session = Session::open(&server, Caller::Local, sink.clone());
    // Both are tasks, so that they share a thread with the calls that they wake.
    tokio::spawn(async move {
        let reading = read_lines(input, &session, &sink);
        if let Some(Err(error)) = session.closing().run_until_cancelled(reading).await {
            tracing::warn!("cannot read from standard input: {error}");
        }
    });
    let written = tokio::select! {
        written = tokio::spawn(write_lines(output, outgoing)) => written?,
        () = stdio::reader_gone()? => Ok(()),
    };
    match written {
        Err(error) if client_has_gone(&error) => Ok(()),
        outcome => outcome,
    }
}

fn client_has_gone(error: &io::Error) -> bool {
    use io::ErrorKind::{BrokenPipe, ConnectionReset};
    matches!(error.kind(), BrokenPipe | ConnectionReset)
}

async fn read_lines(mut input: Stream, session: &Session, sink: &Sink) -> io::Result<()> {
    let mut buffer = Vec::new();
    // Whether the middle of the buffer's first line has been thrown away.
    let mut oversized = false;
    // Parsed together, since a request's whole path does not fit the processor's caches.
    let mut burst = Vec::with_capacity(BURST);
    loop {
        let unscanned = buffer.len();
        buffer.reserve(CHUNK);
        let ended = input.read(&mut buffer).await? == 0;
        if ended {
            buffer.push(b'\n');
        }
        let mut start = 0;
        for end in memchr::memchr_iter(b'\n', &buffer[unscanned..]) {
            let line = buffer[start..unscanned + end].trim_ascii_end();
            start = unscanned + end + 1;
            let frame = if std::mem::take(&mut oversized) || line.len() > MAX_LINE {
                Frame::oversized(line, MAX_LINE)
            } else if line.is_empty() || line == "\u{feff}".as_bytes() {
                continue;
            } else {
                Frame::parse(line)
            };
            burst.push((frame, line.len()));
            if burst.len() == BURST {
                deliver(&mut burst, session, sink).await;
            }
        }
        deliver(&mut burst, session, sink).await;
        if ended {
            return Ok(());
        }
        buffer.drain(..start);
        // One byte more, for the carriage return of a line that just fits.
        if buffer.len() > MAX_LINE + 1 {
            buffer.drain(LINE_END..buffer.len() - LINE_END);
            oversized = true;
        } else if start > 0 {
            buffer.shrink_to(4 * CHUNK);
        }
    }
}

/// Hands the frames to the session, and gives the writer its turn.
async fn deliver(burst: &mut Vec<(Frame, usize)>, session: &Session, sink: &Sink) {
    for (frame, bytes) in burst.drain(..) {
        let is_handshake = frame.is_handshake();
        session
            .deliver(frame, Footprint { bytes, share: None }, sink)
            .await;
        // Its answer comes first, even for a client that did not wait for it.
        if is_handshake {
            session.flushed().await;
        }
    }
    tokio::task::yield_now().await;
}

/// Writes whatever is ready in one call. Ends when the session has dropped its last sink.
async fn write_lines(
    mut output: Stream,
    mut outgoing: mpsc::UnboundedReceiver<Outgoing>,
) -> io::Result<()> {
    let mut messages = Vec::new();
    while outgoing.recv_many(&mut messages, LINES_AT_ONCE).await > 0 {
        messages.iter_mut().for_each(|it| it.json.push('\n'));
        let lines = messages.iter().map(|it| IoSlice::new(it.json.as_bytes()));
        output.write_all(&mut Vec::from_iter(lines)).await?;
        messages.clear();
    }
    Ok(())
}
