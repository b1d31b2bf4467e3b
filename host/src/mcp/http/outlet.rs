//! Counts a connection's large answers until the socket has taken them, so that clients which
//! stop reading pause the calls rather than fill the memory.

use std::{
    pin::Pin,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
    task::{Context, Poll},
    time::Duration,
};

use bytes::{Buf, Bytes};
use http_body::{Body, Frame, SizeHint};
use tokio::sync::Notify;

use super::SMALL;
use crate::mcp::load::{Load, Ticket};

/// While calls are paused, a client that takes less than [`SMALL`] in this time gives way to the others.
const PATIENCE: Duration = Duration::from_secs(1);

/// One connection's way out.
pub struct Outlet {
    unread: Arc<Load>,
    /// Bytes of large answers handed to hyper, and of those taken by the socket.
    given: AtomicUsize,
    taken: AtomicUsize,
    filled: Notify,
}

impl Outlet {
    pub fn new(unread: Arc<Load>) -> Arc<Self> {
        Arc::new(Self {
            unread,
            given: 0.into(),
            taken: 0.into(),
            filled: Notify::new(),
        })
    }

    pub fn count<B>(self: &Arc<Self>, body: B) -> Counted<B> {
        Counted(body, self.clone())
    }

    /// Returns when the connection should be dropped.
    pub async fn stalled(&self) {
        loop {
            let before = self.taken.load(Relaxed);
            if before == self.given.load(Relaxed) {
                self.filled.notified().await;
                continue;
            }
            tokio::time::sleep(PATIENCE).await;
            let taken = self.taken.load(Relaxed);
            let is_behind = taken < self.given.load(Relaxed) && taken - before < SMALL;
            if is_behind && !self.unread.keeps_up() {
                return tracing::warn!("dropped a client that had stopped reading its answer");
            }
        }
    }

    fn hold(self: &Arc<Self>, bytes: Bytes) -> Held {
        let share = (bytes.len() > SMALL).then(|| {
            let ticket = self.unread.ticket(0);
            ticket.answered(bytes.len());
            self.given.fetch_add(bytes.len(), Relaxed);
            self.filled.notify_one();
            (self.clone(), ticket)
        });
        Held { bytes, share }
    }
}

/// A response's body, whole or a stream of events.
pub struct Counted<B>(B, Arc<Outlet>);

impl<B: Body<Data = Bytes> + Unpin> Body for Counted<B> {
    type Data = Held;
    type Error = B::Error;

    fn poll_frame(
        self: Pin<&mut Self>,
        context: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Held>, B::Error>>> {
        let Self(body, outlet) = self.get_mut();
        let frame = Pin::new(body).poll_frame(context);
        frame.map_ok(|frame| frame.map_data(|bytes| outlet.hold(bytes)))
    }

    fn is_end_stream(&self) -> bool {
        self.0.is_end_stream()
    }

    fn size_hint(&self) -> SizeHint {
        self.0.size_hint()
    }
}

/// Bytes that hyper keeps until it has written them.
pub struct Held {
    bytes: Bytes,
    share: Option<(Arc<Outlet>, Arc<Ticket>)>,
}

impl Buf for Held {
    fn remaining(&self) -> usize {
        self.bytes.len()
    }

    fn chunk(&self) -> &[u8] {
        &self.bytes
    }

    fn advance(&mut self, count: usize) {
        self.bytes.advance(count);
        if let Some((outlet, _)) = &self.share {
            outlet.taken.fetch_add(count, Relaxed);
        }
    }
}
