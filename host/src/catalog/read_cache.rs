//! Reuses readings for their time to live, and runs concurrent reads of one URI once.
//! It belongs to one catalog, so nothing in it outlives a reload.

use std::{
    collections::{HashMap, hash_map::Entry},
    sync::{Arc, OnceLock},
    time::{Duration, Instant},
};

use moka::{Expiry, future::Cache};
use parking_lot::Mutex;
use tokio::sync::OnceCell;

use crate::model::{Caller, Reading, Result, Size};

const CAPACITY: u64 = 64 << 20;
/// What an entry costs beside its text.
const ENTRY_OVERHEAD: usize = 512;

/// Holds the caller, since whatever is read for someone who logged in is private to them.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Key {
    pub seat: usize,
    pub uri: String,
    pub caller: Caller,
}

struct Stored {
    reading: Reading,
    expires: Instant,
}

type Flight = Arc<OnceCell<Result<Reading>>>;

#[derive(Default)]
pub struct ReadCache {
    /// Made when the first reading states a time to live.
    stored: OnceLock<Cache<Arc<Key>, Arc<Stored>>>,
    /// The reads under way, and how many requests wait for each.
    flights: Mutex<HashMap<Arc<Key>, (Flight, usize)>>,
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
        let passenger = Passenger::board(self, key);
        let flight = passenger.flight.clone();
        // If the request that is reading is cancelled, one of those waiting takes over.
        let run = || async {
            let reading = read.await?;
            if !reading.ttl.is_zero() {
                Box::pin(self.store(passenger.key.clone(), reading.clone())).await;
            }
            Ok(reading)
        };
        flight.get_or_init(run).await;
        drop(passenger);
        Arc::unwrap_or_clone(flight)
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
                .expire_after(AtItsTime)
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
struct Passenger<'a> {
    cache: &'a ReadCache,
    key: Arc<Key>,
    flight: Flight,
}

impl<'a> Passenger<'a> {
    fn board(cache: &'a ReadCache, key: Arc<Key>) -> Self {
        let mut flights = cache.flights.lock();
        let (flight, aboard) = flights.entry(key.clone()).or_default();
        *aboard += 1;
        Self {
            cache,
            flight: flight.clone(),
            key,
        }
    }
}

impl Drop for Passenger<'_> {
    /// Closes the flight to newcomers once it has landed or nobody waits for it.
    fn drop(&mut self) {
        if let Entry::Occupied(mut entry) = self.cache.flights.lock().entry(self.key.clone())
            && Arc::ptr_eq(&entry.get().0, &self.flight)
        {
            entry.get_mut().1 -= 1;
            if entry.get().1 == 0 || self.flight.initialized() {
                entry.remove();
            }
        }
    }
}

struct AtItsTime;

impl Expiry<Arc<Key>, Arc<Stored>> for AtItsTime {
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
