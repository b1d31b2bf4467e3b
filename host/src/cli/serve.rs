//! `prompthost serve`

use std::{net::SocketAddr, process::ExitCode, time::Duration};

use anyhow::{Context, bail};
use prompthost_core::model::text::quoted;
use tokio::{
    net::TcpListener,
    signal::unix::{SignalKind, signal},
    time::{Instant, timeout_at},
};

use super::options::{Global, Usage};
use crate::{
    config::ServerConfig,
    loader::{Live, Transport},
    mcp::{
        Server,
        transport::{http, stdio},
    },
    telemetry::log,
};

/// How long calls may take to finish after a signal to stop.
const GRACE: Duration = Duration::from_secs(60);

#[derive(clap::Args)]
pub struct Args {
    /// Serve only these plugins (.wasm files or folders), with no config and no grants
    #[arg(value_name = "PLUGIN")]
    plugins: Vec<String>,
    /// Serve HTTP and not stdio, at a port or an address such as 127.0.0.1:8080
    #[arg(long, value_name = "ADDR")]
    pub http: Option<String>,
}

pub async fn run(args: Args, global: &Global) -> anyhow::Result<ExitCode> {
    let config = global.config(&args.plugins)?;
    let listener = match &args.http {
        Some(address) => Some(listen(address, &config.server).await?),
        None => None,
    };
    let mut terminate = signal(SignalKind::terminate())?;
    let mut interrupt = signal(SignalKind::interrupt())?;
    log::set_format(config.server.log_format);
    log::write_in_background()?;
    let live = Live::start(
        config,
        if listener.is_some() {
            Transport::Http
        } else {
            Transport::Stdio
        },
    );
    follow_log_format(live.clone());
    tokio::spawn(super::footprint::shrink_after_loads(live.clone()));
    let server = Server::new(live);
    let serving = async {
        match listener {
            Some(listener) => {
                let address = listener.local_addr()?;
                tracing::info!("listening on http://{address}{}", http::PATH);
                http::serve(server.clone(), listener).await;
                Ok(())
            }
            None => (stdio::serve(server.clone()).await)
                .context("cannot serve on standard input and output"),
        }
    };
    let stopping = async {
        let mut signalled = async || {
            tokio::select! {
                _ = terminate.recv() => {}
                _ = interrupt.recv() => {}
            }
        };
        signalled().await;
        server.stop();
        tracing::info!("stopping once the calls in flight have finished");
        grace(Instant::now(), signalled()).await;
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

async fn listen(text: &str, config: &ServerConfig) -> anyhow::Result<TcpListener> {
    let (address, auth) = (parse_address(text)?, &config.auth);
    if let Some(host) = config.http.public_host().filter(|_| !auth.is_set()) {
        bail!(Usage(format!(
            "refusing to serve {}, which is in `allowed_hosts`: anyone who can reach it could use \
             every plugin\n  add [auth.tokens.NAME] or [auth.oauth] to the config; if a proxy logs \
             callers in, say so with `proxy = true` under [auth]",
            quoted(host)
        )));
    }
    if !address.ip().is_loopback() && !auth.is_set() {
        bail!(Usage(format!(
            "refusing to listen on {address}: anyone who can reach it could use every plugin\n  \
             use a loopback address, such as 127.0.0.1:{}, or add [auth.tokens.NAME] or [auth.oauth] \
             to the config; if a proxy logs callers in, say so with `proxy = true` under [auth]",
            address.port()
        )));
    }
    let bound = TcpListener::bind(address).await;
    let listener = bound.with_context(|| format!("cannot listen on {address}"))?;
    // With the default of 128, a burst of clients would wait a second for their next try.
    rustix::net::listen(&listener, 4_096)?;
    Ok(listener)
}

fn parse_address(text: &str) -> Result<SocketAddr, Usage> {
    match text.strip_prefix("localhost:").unwrap_or(text).parse() {
        Ok(port) => Ok(([127, 0, 0, 1], port).into()),
        Err(_) => text.parse().map_err(|_| {
            Usage(format!(
                "--http {} is neither a port nor an IP address with one, such as 127.0.0.1:8080",
                quoted(text)
            ))
        }),
    }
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
