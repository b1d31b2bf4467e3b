//! The audit log. Only what the server or a plugin's manifest wrote is recorded, never text from a
//! request, so no argument's value can be.

use std::{
    net::IpAddr,
    time::{Duration, Instant},
};

use parking_lot::Mutex;
use serde::Serialize;

use crate::model::{Caller, ErrorKind};

/// Lines a second, so that guessing cannot fill the disk or crowd out the rest of the log.
const REFUSALS: u32 = 10;

#[derive(Serialize)]
pub struct Record<'a> {
    pub caller: &'a str,
    pub method: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub item: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub plugin: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sha256: Option<&'a str>,
    pub outcome: &'a str,
    pub duration_us: u64,
}

impl Record<'_> {
    pub fn write(&self) {
        super::unsilenced(self);
    }
}

pub fn covers(caller: &Caller) -> bool {
    caller.is_logged_in() || super::is_json()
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
    #[derive(Serialize)]
    struct Refused<'a> {
        method: &'a str,
        outcome: &'a str,
        #[serde(skip_serializing_if = "Option::is_none")]
        address: Option<IpAddr>,
        cause: &'a str,
        count: u32,
    }
    static SECOND: Mutex<Option<(Instant, u32)>> = Mutex::new(None);
    static UNLOGGED: Mutex<u32> = Mutex::new(0);
    let write = |address, cause: &str, count| {
        let (method, outcome) = ("login", "denied");
        super::unsilenced(&Refused {
            method,
            outcome,
            address,
            cause,
            count,
        });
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
