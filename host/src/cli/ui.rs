//! `prompthost ui`

use std::{io::Write, net::Ipv4Addr, process::ExitCode, time::Duration};

use anyhow::{Context, anyhow};
use tempfile::NamedTempFile;
use tokio::{net::TcpListener, task::spawn_blocking};

use super::{connect, options::Global, output, running};
use crate::{
    clients::setup::Target,
    loader::Transport,
    mcp::{LocalPage, Server, transport::http},
};

/// A launcher that has not failed by then has probably become the browser.
const LAUNCH_TIME: Duration = Duration::from_secs(3);

#[derive(clap::Args)]
pub struct Args {
    /// Show only these plugins (.wasm files or folders), with no config and no grants
    #[arg(value_name = "PLUGIN")]
    plugins: Vec<String>,
    /// The port on 127.0.0.1 [default: any free one]
    #[arg(long)]
    port: Option<u16>,
    /// Only print the page's address, and open no browser
    #[arg(long)]
    no_open: bool,
}

pub async fn run(args: Args, global: &Global) -> anyhow::Result<ExitCode> {
    let config = global.config(&args.plugins)?;
    let mut random = [0; 32];
    getrandom::fill(&mut random).map_err(|error| anyhow!("no random bytes: {error}"))?;
    let page = LocalPage {
        token: hex::encode(random),
        target: Target::Launch(connect::launch(&args.plugins, global)?),
        config: config.path.clone().or(config.awaited.clone()),
    };
    let port = args.port.unwrap_or(0);
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await;
    let listener = listener
        .with_context(|| format!("cannot listen on port {port}; choose another with --port"))?;
    // A browser sends a fragment to no server, not even in `Referer`.
    let url = format!("http://{}/#token={}", listener.local_addr()?, page.token);
    let server = Server::with_local_page(running::load(config, Transport::LocalPage)?, page);
    let serving = async {
        output::line(&url)?;
        eprintln!("The page is at this address, which is for you alone. Press Ctrl-C to stop.");
        // The file is removed when the command ends.
        let _opener = (!args.no_open).then(|| open_browser(&url));
        http::serve(server.clone(), listener).await;
        Ok(())
    };
    running::until_stopped(&server, serving).await
}

/// Other users can read a command line, so the browser is given a private file that leads on.
fn open_browser(url: &str) -> Option<NamedTempFile> {
    let give_up = |error: std::io::Error| {
        tracing::debug!("cannot open a browser: {error}");
        eprintln!("No browser could be opened; paste the address into one.");
    };
    let file = redirect_to(url).map_err(give_up).ok()?;
    let path = file.path().to_owned();
    spawn_blocking(move || open::that_detached_with_timeout(path, LAUNCH_TIME).map_err(give_up));
    Some(file)
}

fn redirect_to(url: &str) -> std::io::Result<NamedTempFile> {
    let mut builder = tempfile::Builder::new();
    let mut file = builder.prefix("prompthost-").suffix(".html").tempfile()?;
    writeln!(
        file,
        "<!doctype html><meta http-equiv=\"refresh\" content=\"0;url={url}\">\
         <a href=\"{url}\">Open prompthost</a>"
    )?;
    Ok(file)
}
