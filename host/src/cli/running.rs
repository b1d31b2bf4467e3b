//! What `serve` and `ui` share: a catalog that follows its files, and stopping on a signal.

use std::{process::ExitCode, time::Duration};

use anyhow::bail;
use tokio::time::{Instant, timeout_at};

use crate::{
    config::Config,
    loader::{Live, Transport},
    mcp::Server,
    platform::process::StopSignal,
    telemetry::log,
};

/// How long calls may take to finish after a signal to stop.
const GRACE: Duration = Duration::from_secs(60);

pub fn load(config: Config, transport: Transport) -> anyhow::Result<Live> {
    log::set_format(config.server.log_format);
    log::write_in_background()?;
    let live = Live::start(config, transport);
    follow_log_format(live.clone());
    tokio::spawn(super::footprint::shrink_after_loads(live.clone()));
    Ok(live)
}

/// Runs `serving`, which must return once `server` has stopped and its calls have finished.
pub async fn until_stopped(
    server: &Server,
    serving: impl Future<Output = anyhow::Result<()>>,
) -> anyhow::Result<ExitCode> {
    let mut signals = StopSignal::listen()?;
    let stopping = async {
        signals.next().await;
        server.stop();
        tracing::info!("stopping once the calls in flight have finished");
        grace(Instant::now(), signals.next()).await;
    };
    tokio::select! {
        outcome = serving => outcome.map(|()| ExitCode::SUCCESS),
        () = stopping => bail!("stopped before every call had its answer"),
    }
}

/// Returns when calls may no longer finish.
async fn grace(first_signal: Instant, second_signal: impl Future<Output = ()>) {
    let _ = timeout_at(first_signal + GRACE, second_signal).await;
}

fn follow_log_format(live: Live) {
    let mut reloads = live.changes();
    tokio::spawn(async move {
        while reloads.changed().await.is_ok() {
            log::set_format(live.server().log_format);
        }
    });
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn calls_have_a_minute_to_finish() {
        for (seconds, is_over) in [(50, false), (60, true)] {
            let signalled = Instant::now() - Duration::from_secs(seconds);
            let grace = grace(signalled, std::future::pending());
            let ended = tokio::time::timeout(Duration::from_millis(20), grace).await;
            assert_eq!(ended.is_ok(), is_over);
        }
    }
}
