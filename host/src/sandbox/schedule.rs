//! When and where a call runs, so that no plugin can hold up the others.
//!
//! A quick call runs right on the caller's task, with no timer and no hand-over. One that pauses,
//! and any call to a plugin whose last ones were slow, gets a thread of its own, where it takes
//! turns with that plugin's other calls.

use std::{
    pin::{Pin, pin},
    sync::{
        Arc, LazyLock,
        atomic::{AtomicU8, AtomicUsize, Ordering::Relaxed},
    },
    task::Poll,
    time::Duration,
};

use futures::future::{Either, poll_immediate, select};
use prompthost_core::grants::Limits;
use tokio::{
    runtime::Handle,
    sync::{Semaphore, oneshot},
    time::{Instant, timeout, timeout_at},
};

use super::{call::Call, engine::INSTANCES, tally::Tally};
use crate::shares::{Claim, Owner, Share, Shares};

/// Calls that one plugin runs at once.
pub const CONCURRENT_CALLS: usize = 32;
/// Requests that may wait for one plugin.
pub const QUEUE_LENGTH: usize = 1_024;

/// A call expected to need more than this takes several of its plugin's slots, so that calls wait
/// for memory rather than fail for want of it. A quarter of the plugin's share is left for surprises.
const MEMORY_PER_SLOT: usize = Limits::PLUGIN_MEMORY / 4 * 3 / CONCURRENT_CALLS;
/// Past this, handing a call to another thread costs little beside the call itself.
const QUICK: Duration = Duration::from_micros(500);

/// A call that has worked for this long also takes turns with those of other plugins.
const LONG: Duration = Duration::from_millis(5);
/// It goes on without that turn after this, since the holders may be stuck in a file system.
const LONGEST_WAIT: Duration = Duration::from_millis(250);

/// One slow call proves nothing: it may have been the first, or been interrupted.
const SLOW_IN_A_ROW: u8 = 2;

/// Why a call gave no answer.
pub enum Refusal {
    QueueFull,
    LateInQueue,
    Late,
    /// The host panicked or is shutting down.
    Lost,
}

/// The engine's instances, since a full pool fails rather than waits.
#[derive(Default)]
pub struct Pool {
    by_plugin: Arc<Shares>,
    by_caller: Arc<Shares>,
}

/// One plugin's share of the machine. It outlasts reloads, as calls under way do.
pub struct PluginQuota {
    plugin: Owner,
    slots: Arc<Shares>,
    queue: Arc<Shares>,
    pub memory: Tally,
    expected_memory: AtomicUsize,
    pace: Arc<Pace>,
}

struct Pace {
    /// How many of its latest calls in a row were slow.
    slow_calls: AtomicU8,
    turns: Semaphore,
}

/// The right to run, held until the instance is gone.
pub struct Admission {
    _slots: Share,
    _of_caller: Option<Share>,
    _instance: Share,
}

impl PluginQuota {
    pub fn new(plugin: &str) -> Self {
        Self {
            plugin: Some(plugin.into()),
            slots: Arc::default(),
            queue: Arc::default(),
            memory: Tally::default(),
            expected_memory: AtomicUsize::new(0),
            pace: Arc::new(Pace {
                slow_calls: AtomicU8::new(0),
                turns: Semaphore::new(*prompthost_core::CORES),
            }),
        }
    }

    /// Takes the next calls to need this much memory.
    pub fn expect(&self, bytes: usize) {
        self.expected_memory.store(bytes, Relaxed);
    }

    pub fn expect_at_least(&self, bytes: usize) {
        self.expected_memory.fetch_max(bytes, Relaxed);
    }

    /// Waits for a slot of this plugin and an instance of the pool.
    pub async fn admit(&self, pool: &Pool, call: &Call) -> Result<Admission, Refusal> {
        let weight = self.expected_memory.load(Relaxed).div_ceil(MEMORY_PER_SLOT);
        let weight = weight.clamp(1, CONCURRENT_CALLS);
        let instance_for = |owner| Claim::new(owner, 1, INSTANCES as usize);
        let mut admission = pin!(async {
            let slots = Claim::new(&call.owner, weight, CONCURRENT_CALLS);
            Admission {
                _slots: self.slots.take(slots).await,
                _of_caller: match call.owner {
                    Some(_) => Some(pool.by_caller.take(instance_for(&call.owner)).await),
                    None => None,
                },
                _instance: pool.by_plugin.take(instance_for(&self.plugin)).await,
            }
        });
        if let Some(admission) = poll_immediate(&mut admission).await {
            return Ok(admission);
        }
        let place = self
            .queue
            .try_take(Claim::new(&call.owner, 1, QUEUE_LENGTH));
        if place.is_none() && !call.follow_up {
            return Err(Refusal::QueueFull);
        }
        let admission = timeout_at(call.deadline, admission).await;
        admission.map_err(|_| Refusal::LateInQueue)
    }

    /// Drives `work` until the deadline. Dropping the returned future stops it. Work that `blocks`
    /// in system calls has no place on the caller's task.
    pub async fn run<T: Send + 'static>(
        &self,
        deadline: Instant,
        blocks: bool,
        mut work: Pin<Box<impl Future<Output = T> + Send + 'static>>,
    ) -> Result<T, Refusal> {
        let start = Instant::now();
        if start >= deadline {
            return Err(Refusal::LateInQueue);
        }
        let pace = &self.pace;
        let tried = !blocks && pace.slow_calls.load(Relaxed) < SLOW_IN_A_ROW;
        if tried {
            let outcome = poll_immediate(&mut work).await;
            pace.note(outcome.is_none(), start);
            if let Some(outcome) = outcome {
                return Ok(outcome);
            }
        }

        let (mut sender, receiver) = oneshot::channel();
        let (pace, runtime) = (pace.clone(), Handle::current());
        tokio::task::spawn_blocking(move || {
            let outcome = runtime.block_on(async {
                // The deadline is kept here too, since the caller may have stopped polling.
                let work = timeout_at(deadline, pace.take_turns(work, tried));
                match select(pin!(sender.closed()), pin!(work)).await {
                    Either::Left(_) => None,
                    Either::Right((outcome, _)) => Some(outcome),
                }
            });
            outcome.map(|outcome| sender.send(outcome));
        });
        timeout_at(deadline, receiver)
            .await
            .map_err(|_| Refusal::Late)?
            .map_err(|_| Refusal::Lost)?
            .map_err(|_| Refusal::Late)
    }
}

impl Pace {
    fn note(&self, paused: bool, start: Instant) {
        let slow_calls = match start.elapsed() {
            _ if paused => SLOW_IN_A_ROW,
            time if time > QUICK => SLOW_IN_A_ROW.min(self.slow_calls.load(Relaxed) + 1),
            _ => 0,
        };
        self.slow_calls.store(slow_calls, Relaxed);
    }

    /// Runs `work` only while holding a turn, so a plugin keeps at most one thread a core busy.
    /// So do the long calls of all plugins together, or they would crowd out the serving threads.
    async fn take_turns<F: Future>(&self, mut work: Pin<Box<F>>, mut paused: bool) -> F::Output {
        static LONG_TURNS: LazyLock<Semaphore> =
            LazyLock::new(|| Semaphore::new(*prompthost_core::CORES));
        let mut worked = Duration::ZERO;
        loop {
            let turn = self.turns.acquire().await;
            let long_turn = match worked > LONG {
                true => timeout(LONGEST_WAIT, LONG_TURNS.acquire()).await.ok(),
                false => None,
            };
            let start = Instant::now();
            let step = futures::poll!(&mut work);
            paused |= step.is_pending();
            self.note(paused, start);
            if let Poll::Ready(outcome) = step {
                return outcome;
            }
            worked += start.elapsed();
            drop((turn, long_turn));
            // The work has already arranged its wake-up.
            futures::pending!();
        }
    }
}
