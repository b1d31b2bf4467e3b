//! What a running server tells its admin: the log, the audit log and metrics.

pub mod audit;
pub mod log;
mod metrics;
mod prompt_counts;
mod queue;
pub mod usage;

pub use self::metrics::{Counted, Metrics};
