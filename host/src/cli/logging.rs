//! Chooses what is logged.

use tracing::level_filters::LevelFilter;
use tracing_subscriber::{filter::Targets, layer::SubscriberExt, util::SubscriberInitExt};

use crate::telemetry::log;

/// Shows our own events at the level in `PROMPTHOST_LOG`. Libraries stay silent, since theirs can
/// hold users' arguments. With `reports_faults`, the command itself tells of failed and refused calls,
/// so by default only what guests say is logged about them.
pub fn start(reports_faults: bool) {
    let setting = std::env::var("PROMPTHOST_LOG").unwrap_or_default();
    let level = if setting.is_empty() {
        Ok(LevelFilter::INFO)
    } else {
        setting.parse()
    };
    let mut targets =
        Targets::new().with_target("prompthost", *level.as_ref().unwrap_or(&LevelFilter::INFO));
    if reports_faults && setting.is_empty() {
        targets = targets.with_targets([
            ("prompthost::catalog", LevelFilter::ERROR),
            ("prompthost::sandbox", LevelFilter::ERROR),
            ("prompthost::sandbox::guest_log", LevelFilter::INFO),
        ]);
    }
    tracing_subscriber::registry()
        .with(targets.with_target(log::AUDIT, LevelFilter::INFO))
        .with(log::layer())
        .with(super::progress::Spinners::default())
        .init();
    if level.is_err() {
        tracing::warn!("PROMPTHOST_LOG must be off, error, warn, info or debug");
    }
}
