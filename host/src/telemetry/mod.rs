//! What a running server tells its admin: the log, the audit log and metrics.

pub mod audit;
pub mod log;
mod metrics;
mod queue;

pub use self::metrics::Metrics;
