//! Counts and audits each call.

mod metrics;

use std::{sync::Arc, time::Instant};

pub use self::metrics::Metrics;
use super::{call::Call, server::Origin, subject::describe};
use crate::{
    catalog::{self, Catalog, Owner},
    loader::Live,
    log::audit,
    model::{Caller, ErrorKind},
};

/// A call under way, recorded when dropped.
pub struct Observation<'a> {
    metrics: Option<&'a Metrics>,
    audited: bool,
    caller: &'a Caller,
    method: &'static str,
    /// Keeps the owner's names alive without copying them.
    catalog: Option<Arc<Catalog>>,
    owner: Option<Owner>,
    start: Instant,
    outcome: &'static str,
}

impl<'a> Observation<'a> {
    /// `None` if nobody is watching.
    pub async fn start(
        live: &Live,
        metrics: Option<&'a Metrics>,
        origin: &Origin<'a>,
        call: &Call,
    ) -> Option<Self> {
        let caller = origin.caller;
        let audited = audit::covers(caller);
        if !audited && metrics.is_none() {
            return None;
        }
        let (method, subject) = describe(call);
        let mut observation = Self {
            metrics,
            audited,
            caller,
            method,
            catalog: None,
            owner: None,
            start: Instant::now(),
            outcome: "cancelled",
        };
        if let Some(subject) = subject {
            let catalog = live.catalog().await;
            observation.owner = subject.owner(&catalog, origin);
            observation.catalog = Some(catalog);
        }
        Some(observation)
    }

    pub fn end(mut self, failure: Option<ErrorKind>) {
        self.outcome = audit::outcome(failure);
    }
}

impl Drop for Observation<'_> {
    fn drop(&mut self) {
        let time = self.start.elapsed();
        let owned = self
            .catalog
            .as_ref()
            .zip(self.owner)
            .map(|(catalog, owner)| catalog.owned(owner));
        if let Some(metrics) = self.metrics {
            let plugin = owned.map_or("", |(entry, _)| &entry.name);
            metrics.count(plugin, self.method, self.outcome, time);
        }
        if self.audited {
            catalog::audit(self.caller, self.method, owned, self.outcome, time);
        }
    }
}
