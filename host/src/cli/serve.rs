//! `prompthost serve`

use std::{io::IsTerminal, net::SocketAddr, process::ExitCode};

use anyhow::{Context, bail};
use prompthost_core::model::text::quoted;
use tokio::net::TcpListener;

use super::{
    options::{Global, Usage},
    running,
};
use crate::{
    config::ServerConfig,
    loader::Transport,
    mcp::{
        Server,
        transport::{http, stdio},
    },
};

const FOR_A_PERSON: &str = "\
Waiting for an MCP client to send JSON-RPC on standard input. Press Ctrl-C to stop.
A client starts this command by itself. In a terminal, you probably want one of these:
  prompthost connect --apply     set up the clients that are installed
  prompthost list                see the prompts
  prompthost ui                  try them in a web page
  prompthost serve --http 8080   serve clients at a URL";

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
    let transport = match listener {
        Some(_) => Transport::Http,
        None => Transport::Stdio,
    };
    if listener.is_none() && std::io::stdin().is_terminal() {
        eprintln!("{FOR_A_PERSON}");
    }
    let server = Server::new(running::load(config, transport)?);
    let serving = async {
        match listener {
            Some(listener) => {
                let address = listener.local_addr()?;
                tracing::info!("listening on http://{address}{}", http::PATH);
                tracing::info!("the web page is at http://{address}/");
                http::serve(server.clone(), listener).await;
                Ok(())
            }
            None => (stdio::serve(server.clone()).await)
                .context("cannot serve on standard input and output"),
        }
    };
    running::until_stopped(&server, serving).await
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
    socket2::SockRef::from(&listener).listen(4_096)?;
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
