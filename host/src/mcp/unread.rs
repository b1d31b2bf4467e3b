//! Large answers that HTTP clients have yet to read, by caller.
//!
//! A caller who is past their share has their own calls paused. Callers who cannot be told apart
//! must not pause each other, so past the whole a stuck connection is dropped: of the caller who
//! holds the most, the one that has been stuck longest.

use std::{
    collections::HashMap,
    pin::Pin,
    sync::Arc,
    time::{Duration, Instant},
};

use parking_lot::Mutex;
use tokio::sync::Notify;
use tokio_util::sync::CancellationToken;

use super::backpressure;
use crate::shares::{Claim, Owner, Share, Shares};

const CAPACITY: usize = 256 << 20;
/// A client that has taken nothing for this long gives way when room is needed.
const STUCK: Duration = Duration::from_millis(500);

#[derive(Default)]
pub struct Unread {
    shares: Arc<Shares>,
    eased: Notify,
    /// By each one's address, which is all that tells them apart.
    answers: Mutex<HashMap<usize, Arc<Progress>>>,
}

struct Progress {
    owner: Owner,
    last: Mutex<Instant>,
    /// Given up early if the connection is told to close.
    share: Mutex<Option<Share>>,
    close: CancellationToken,
}

/// One answer, until it is written.
pub struct Held {
    unread: Arc<Unread>,
    progress: Arc<Progress>,
}

impl Unread {
    /// Runs `call`, but only while its caller keeps up with reading.
    pub async fn pace<T>(&self, owner: &Owner, call: Pin<&mut impl Future<Output = T>>) -> T {
        let keeps_up =
            || owner.is_none() || !self.shares.is_over_share(&Claim::new(owner, 0, CAPACITY));
        let output = backpressure::run_while(keeps_up, &self.eased, call).await;
        // Looked at again, since many answers can be in their last, long step at once.
        backpressure::until(keeps_up, &self.eased).await;
        output
    }

    /// Counts an answer on the connection that `close` ends. `None` if there is no room for it.
    pub fn hold(
        self: &Arc<Self>,
        owner: &Owner,
        bytes: usize,
        close: &CancellationToken,
    ) -> Option<Held> {
        let mut answers = self.answers.lock();
        // A lone answer may be as large as `limits.output` allows.
        while self.shares.used() > 0 && self.shares.used() + bytes > CAPACITY {
            let stuck = answers.iter().map(|it| (it, it.1.last.lock().elapsed()));
            let stuck = stuck.filter(|(_, time)| *time >= STUCK);
            let ((key, stuck), _) =
                stuck.max_by_key(|((_, it), time)| (self.shares.held_by(&it.owner), *time))?;
            tracing::warn!("dropped a client that had stopped reading its answer");
            stuck.close.cancel();
            stuck.share.lock().take();
            let key = *key;
            answers.remove(&key);
        }
        let progress = Arc::new(Progress {
            owner: owner.clone(),
            last: Instant::now().into(),
            share: Some(self.shares.count(Claim::new(owner, bytes, CAPACITY))).into(),
            close: close.clone(),
        });
        answers.insert(Arc::as_ptr(&progress).addr(), progress.clone());
        Some(Held {
            unread: self.clone(),
            progress,
        })
    }
}

impl Held {
    pub fn note_progress(&self) {
        *self.progress.last.lock() = Instant::now();
    }
}

impl Drop for Held {
    fn drop(&mut self) {
        let mut answers = self.unread.answers.lock();
        answers.remove(&Arc::as_ptr(&self.progress).addr());
        self.progress.share.lock().take();
        self.unread.eased.notify_waiters();
    }
}
