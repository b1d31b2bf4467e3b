//! Reuses readings for their time to live, and runs concurrent reads of one URI once.
//! It belongs to one catalog, so nothing in it outlives a reload.

use std::{
    collections::{HashMap, hash_map::Entry},
    sync::{Arc, OnceLock},
    time::{Duration, Instant},
};

use moka::{Expiry, future::Cache};
use parking_lot::Mutex;
use prompthost_core::model::{Caller, Reading, Result, Size};
use tokio::sync::OnceCell;

const CAPACITY: u64 = 64 << 20;
/// What an entry costs beside its text.
const ENTRY_OVERHEAD: usize = 512;

/// Holds the caller, since whatever is read for someone who logged in is private to them.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Key {
    pub mount: usize,
    pub uri: String,
    pub caller: Caller,
}

struct Stored {
    reading: Reading,
    expires: Instant,
}

type SharedRead = Arc<OnceCell<Result<Reading>>>;

#[derive(Default)]
pub struct ReadCache {
    /// Made when the first reading states a time to live.
    stored: OnceLock<Cache<Arc<Key>, Arc<Stored>>>,
    /// The reads under way, and how many requests wait for each.
    reads: Mutex<HashMap<Arc<Key>, (SharedRead, usize)>>,
}

impl ReadCache {
    pub async fn get_or_read(
        &self,
        key: Key,
        read: impl Future<Output = Result<Reading>>,
    ) -> Result<Reading> {
        let key = Arc::new(key);
        if let Some(cache) = self.stored.get()
            && let Some(stored) = Box::pin(cache.get(&key)).await
            && let Some(ttl) = stored.expires.checked_duration_since(Instant::now())
        {
            return Ok(Reading {
                ttl,
                ..stored.reading.clone()
            });
        }
        let waiter = Waiter::join(self, key);
        let shared = waiter.shared.clone();
        // If the request that is reading is cancelled, one of those waiting takes over.
        let run = || async {
            let reading = read.await?;
            if !reading.ttl.is_zero() {
                Box::pin(self.store(waiter.key.clone(), reading.clone())).await;
            }
            Ok(reading)
        };
        shared.get_or_init(run).await;
        drop(waiter);
        Arc::unwrap_or_clone(shared)
            .into_inner()
            .expect("it was just initialised")
    }

    pub async fn forget(&self, key: &Key) {
        if let Some(cache) = self.stored.get() {
            cache.invalidate(key).await;
        }
    }

    async fn store(&self, key: Arc<Key>, reading: Reading) {
        let cache = self.stored.get_or_init(|| {
            let weigh = |key: &Arc<Key>, stored: &Arc<Stored>| {
                u32::try_from(ENTRY_OVERHEAD + key.uri.len() + stored.reading.size())
                    .unwrap_or(u32::MAX)
            };
            Cache::builder()
                .max_capacity(CAPACITY)
                .weigher(weigh)
                .expire_after(TimeToLive)
                .build()
        });
        cache
            .insert(
                key,
                Arc::new(Stored {
                    expires: Instant::now() + reading.ttl,
                    reading,
                }),
            )
            .await;
        // Evicts now, since a few large readings would pass the capacity before moka's own upkeep.
        cache.run_pending_tasks().await;
    }
}

/// One request's part in a read.
struct Waiter<'a> {
    cache: &'a ReadCache,
    key: Arc<Key>,
    shared: SharedRead,
}

impl<'a> Waiter<'a> {
    fn join(cache: &'a ReadCache, key: Arc<Key>) -> Self {
        let mut reads = cache.reads.lock();
        let (shared, waiting) = reads.entry(key.clone()).or_default();
        *waiting += 1;
        Self {
            cache,
            shared: shared.clone(),
            key,
        }
    }
}

impl Drop for Waiter<'_> {
    /// Lets no more requests join a read once it has ended or nobody waits for it.
    fn drop(&mut self) {
        if let Entry::Occupied(mut entry) = self.cache.reads.lock().entry(self.key.clone())
            && Arc::ptr_eq(&entry.get().0, &self.shared)
        {
            entry.get_mut().1 -= 1;
            if entry.get().1 == 0 || self.shared.initialized() {
                entry.remove();
            }
        }
    }
}

struct TimeToLive;

impl Expiry<Arc<Key>, Arc<Stored>> for TimeToLive {
    fn expire_after_create(
        &self,
        _: &Arc<Key>,
        stored: &Arc<Stored>,
        _: Instant,
    ) -> Option<Duration> {
        Some(stored.reading.ttl)
    }

    fn expire_after_update(
        &self,
        _: &Arc<Key>,
        stored: &Arc<Stored>,
        _: Instant,
        _: Option<Duration>,
    ) -> Option<Duration> {
        Some(stored.reading.ttl)
    }
}
