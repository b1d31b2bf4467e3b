//! Counts and audits each call.

use std::{sync::Arc, time::Instant};

use prompthost_core::model::{Caller, ErrorKind};
use rmcp::model::ClientRequest;

use super::{context::Handler, subject};
use crate::{
    catalog::{Catalog, Owner},
    telemetry::{Metrics, audit},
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
        handler: &'a Handler,
        method: &'static str,
        request: &ClientRequest,
    ) -> Option<Self> {
        let (caller, metrics) = (&*handler.caller, handler.server.metrics.get());
        let audited = audit::covers(caller);
        if !audited && metrics.is_none() {
            return None;
        }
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
        if !subject::needs_no_plugin(request) {
            let catalog = handler.catalog().await;
            observation.owner = subject::owner(handler, &catalog, request);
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
        if std::thread::panicking() {
            self.outcome = audit::outcome(Some(ErrorKind::Internal));
        }
        let subject = self
            .catalog
            .as_ref()
            .zip(self.owner)
            .map(|(catalog, owner)| catalog.subject(owner));
        if let Some(metrics) = self.metrics {
            metrics.count(subject.as_ref(), self.method, self.outcome, time);
        }
        if self.audited {
            audit::record(self.caller, self.method, subject, self.outcome, time);
        }
    }
}
