//! Limits how fast each caller may send requests.

use std::{
    collections::HashMap,
    time::{Duration, Instant},
};

use http::{StatusCode, header::RETRY_AFTER};
use parking_lot::Mutex;
use prompthost_core::model::Caller;

use super::login::Denial;
use crate::config::RateLimit;

/// For each caller, the time by which the requests so far would have been sent at the steady rate.
#[derive(Default)]
pub struct Rates(Mutex<HashMap<String, Instant>>);

impl Rates {
    pub fn charge(
        &self,
        caller: &Caller,
        requests: u32,
        limit: Option<RateLimit>,
    ) -> Result<(), Denial> {
        let Some(limit) = limit else { return Ok(()) };
        self.take(caller.name(), requests, limit, Instant::now())
            .map_err(|wait| {
                let message = format!(
                    "too many requests: each caller may send {} a second, and {} at once",
                    limit.per_second, limit.burst
                );
                Denial::new(StatusCode::TOO_MANY_REQUESTS, message)
                    .with(RETRY_AFTER, (wait.as_secs() + 1).into())
            })
    }

    /// Fails with the time to wait.
    fn take(
        &self,
        name: &str,
        requests: u32,
        limit: RateLimit,
        now: Instant,
    ) -> Result<(), Duration> {
        let each = Duration::from_secs(1) / limit.per_second.max(1);
        let mut callers = self.0.lock();
        let due = match callers.get_mut(name) {
            Some(due) => due,
            None => {
                if callers.len() == callers.capacity() {
                    callers.retain(|_, due| *due > now);
                }
                callers.entry(name.to_owned()).or_insert(now)
            }
        };
        let next = now.max(*due) + each * requests;
        match (next - now)
            .checked_sub(each * limit.burst)
            .filter(|wait| !wait.is_zero())
        {
            Some(wait) => Err(wait),
            None => {
                *due = next;
                Ok(())
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_caller_gets_its_burst_and_then_the_steady_rate() {
        let (rates, start) = (Rates::default(), Instant::now());
        let limit = RateLimit {
            per_second: 10,
            burst: 3,
        };
        let at = |name, ms| rates.take(name, 1, limit, start + Duration::from_millis(ms));
        assert_eq!([at("a", 0), at("a", 0), at("a", 0)], [Ok(()); 3]);
        assert_eq!(at("a", 40), Err(Duration::from_millis(60)));
        assert_eq!(at("b", 40), Ok(()));
        assert_eq!([at("a", 100).is_ok(), at("a", 100).is_ok()], [true, false]);
        assert_eq!(
            [9_000; 4].map(|ms| at("a", ms).is_ok()),
            [true, true, true, false]
        );
    }
}
