//! Bounds what is in flight, from reading a request until its answer is written.

use std::{
    future::poll_fn,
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
    /// Whether few enough answers are unwritten for calls to go on.
    fn keeps_up(&self) -> bool {
        self.unwritten.load(SeqCst) < MAX_UNWRITTEN
    }

    /// Waits until there is room for another request.
    pub async fn room(&self) {
        self.until(|| {
            self.calls.load(SeqCst) < MAX_CALLS
                && self.received.load(SeqCst) + self.unwritten.load(SeqCst) < MAX_BYTES
        })
        .await;
    }

    /// Waits until nothing is in flight.
    pub async fn idle(&self) {
        self.until(|| self.calls.load(SeqCst) == 0).await;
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
    pub async fn pace<T>(&self, mut call: Pin<&mut impl Future<Output = T>>) -> T {
        loop {
            let step = poll_fn(|context| match self.keeps_up() {
                true => call.as_mut().poll(context).map(Some),
                false => Poll::Ready(None),
            });
            match step.await {
                Some(output) => return output,
                None => self.until(|| self.keeps_up()).await,
            }
        }
    }

    async fn until(&self, condition: impl Fn() -> bool) {
        while !condition() {
            // Made before the second look, so that a change in between is not missed.
            let eased = pin!(self.eased.notified());
            if !condition() {
                eased.await;
            }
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
    pub fn answered(&self, bytes: usize) {
        self.unwritten.fetch_add(bytes, SeqCst);
        self.backpressure.unwritten.fetch_add(bytes, SeqCst);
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
