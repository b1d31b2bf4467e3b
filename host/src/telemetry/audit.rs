//! The audit log. Only what the server or a plugin's manifest wrote is recorded, never text from a
//! request, so no argument's value can be.

use std::{
    net::IpAddr,
    time::{Duration, Instant},
};

use parking_lot::Mutex;
use prompthost_core::model::{Caller, ErrorKind};

use super::log::{self, AUDIT};

/// Lines a second, so that guessing cannot fill the disk or crowd out the rest of the log.
const REFUSALS: u32 = 10;

/// The plugin's own names for what a call was about.
pub struct Subject<'a> {
    pub plugin: &'a str,
    pub is_canary: bool,
    /// As the plugin states it. Like the digest, it is absent if the plugin did not load.
    pub version: Option<&'a str>,
    pub sha256: Option<&'a str>,
    pub is_prompt: bool,
    pub item: &'a str,
}

/// Logs something that was done for `caller`.
pub fn record(
    caller: &Caller,
    method: &str,
    subject: Option<Subject>,
    outcome: &str,
    time: Duration,
) {
    tracing::info!(
        target: AUDIT,
        caller = caller.name(),
        method,
        item = subject.as_ref().map(|it| it.item),
        plugin = subject.as_ref().map(|it| it.plugin),
        canary = subject.as_ref().and_then(|it| it.is_canary.then_some(true)),
        version = subject.as_ref().and_then(|it| it.version),
        sha256 = subject.as_ref().and_then(|it| it.sha256),
        outcome,
        duration_us = time.as_micros() as u64,
    );
}

pub fn covers(caller: &Caller) -> bool {
    caller.is_logged_in() || log::is_json()
}

pub fn outcome(failure: Option<ErrorKind>) -> &'static str {
    match failure {
        None => "ok",
        Some(ErrorKind::InvalidArgument) => "invalid-argument",
        Some(ErrorKind::NotFound) => "not-found",
        Some(ErrorKind::Denied) => "denied",
        Some(ErrorKind::Unavailable) => "unavailable",
        Some(ErrorKind::Internal) => "internal",
        Some(ErrorKind::Trap) => "trap",
        Some(ErrorKind::Limit) => "limit",
    }
}

/// Past the rate, refusals are counted, and one line gives their number when the second is over.
pub fn refused_login(address: IpAddr, cause: &str) {
    static SECOND: Mutex<Option<(Instant, u32)>> = Mutex::new(None);
    static UNLOGGED: Mutex<u32> = Mutex::new(0);
    let write = |address: Option<IpAddr>, cause: &str, count: u32| {
        let address = address.map(tracing::field::display);
        tracing::info!(target: AUDIT, method = "login", outcome = "denied", address, cause, count);
    };
    let mut second = SECOND.lock();
    second.take_if(|(start, _)| start.elapsed() >= Duration::from_secs(1));
    let (start, logged) = second.get_or_insert((Instant::now(), 0));
    if *logged < REFUSALS {
        *logged += 1;
        return write(Some(address), cause, 1);
    }
    let (mut unlogged, end) = (UNLOGGED.lock(), *start + Duration::from_secs(1));
    *unlogged = unlogged.saturating_add(1);
    if *unlogged == 1 {
        tokio::spawn(async move {
            tokio::time::sleep_until(end.into()).await;
            let count = std::mem::take(&mut *UNLOGGED.lock());
            write(None, "too many to log one by one", count);
        });
    }
}
