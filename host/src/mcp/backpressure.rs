//! Bounds what is in flight, from reading a request until its answer is written.

use std::{
    pin::{Pin, pin},
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::SeqCst},
    },
    task::Poll,
};

use tokio::sync::Notify;

use crate::shares::Share;

/// Requests in flight. Well above one plugin's share of the sandbox, so that a slow plugin leaves
/// room for the others, and below the length of its queue, so that none is ever turned away.
const MAX_CALLS: usize = 256;
/// Bytes of requests and unwritten answers at which reading pauses.
const MAX_BYTES: usize = 16 << 20;
/// Bytes of unwritten answers at which the calls in flight pause too: each could add 8 MiB.
const MAX_UNWRITTEN: usize = 48 << 20;

#[derive(Default)]
pub struct Backpressure {
    calls: AtomicUsize,
    received: AtomicUsize,
    unwritten: AtomicUsize,
    eased: Notify,
}

impl Backpressure {
    /// Waits until there is room for another request.
    pub async fn room(&self) {
        let bytes = || self.received.load(SeqCst) + self.unwritten.load(SeqCst);
        let has_room = || self.calls.load(SeqCst) < MAX_CALLS && bytes() < MAX_BYTES;
        until(has_room, &self.eased).await;
    }

    /// Waits until nothing is in flight.
    pub async fn idle(&self) {
        until(|| self.calls.load(SeqCst) == 0, &self.eased).await;
    }

    /// Counts a request until the permit is dropped.
    pub fn permit(self: &Arc<Self>, Footprint { bytes, share }: Footprint) -> Arc<Permit> {
        self.calls.fetch_add(1, SeqCst);
        self.received.fetch_add(bytes, SeqCst);
        Arc::new(Permit {
            size: bytes,
            _share: share,
            backpressure: self.clone(),
            calls: 1.into(),
            received: bytes.into(),
            unwritten: 0.into(),
        })
    }

    /// Runs `call`, but only while the client keeps up with reading.
    pub async fn pace<T>(&self, call: Pin<&mut impl Future<Output = T>>) -> T {
        let keeps_up = || self.unwritten.load(SeqCst) < MAX_UNWRITTEN;
        run_while(keeps_up, &self.eased, call).await
    }
}

/// Polls `call` only while `condition` holds. `changed` fires when it may have come to.
pub async fn run_while<T>(
    condition: impl Fn() -> bool,
    changed: &Notify,
    mut call: Pin<&mut impl Future<Output = T>>,
) -> T {
    loop {
        until(&condition, changed).await;
        match futures::poll!(&mut call) {
            Poll::Ready(output) => return output,
            Poll::Pending => futures::pending!(),
        }
    }
}

pub async fn until(condition: impl Fn() -> bool, changed: &Notify) {
    while !condition() {
        // Made before the second look, so that a change in between is not missed.
        let changed = pin!(changed.notified());
        if !condition() {
            changed.await;
        }
    }
}

/// The memory that a request keeps.
#[derive(Clone, Default)]
pub struct Footprint {
    pub bytes: usize,
    /// Over HTTP, its part of what all bodies may take. The request can outlive its connection.
    pub share: Option<Arc<Share>>,
}

/// One request's share of the [`Backpressure`].
pub struct Permit {
    /// The bytes of the request.
    pub size: usize,
    _share: Option<Arc<Share>>,
    backpressure: Arc<Backpressure>,
    calls: AtomicUsize,
    received: AtomicUsize,
    unwritten: AtomicUsize,
}

impl Permit {
    /// Counts the answer as at least this large.
    pub fn answered(&self, bytes: usize) {
        let more = bytes.saturating_sub(self.unwritten.fetch_max(bytes, SeqCst));
        self.backpressure.unwritten.fetch_add(more, SeqCst);
    }

    /// Gives the share back. A request that waits for the client does so early, since it could
    /// otherwise keep the very message that it waits for from being read.
    pub fn release(&self) {
        for (share, total) in [
            (&self.calls, &self.backpressure.calls),
            (&self.received, &self.backpressure.received),
            (&self.unwritten, &self.backpressure.unwritten),
        ] {
            total.fetch_sub(share.swap(0, SeqCst), SeqCst);
        }
        self.backpressure.eased.notify_waiters();
    }
}

impl Drop for Permit {
    fn drop(&mut self) {
        self.release();
    }
}
