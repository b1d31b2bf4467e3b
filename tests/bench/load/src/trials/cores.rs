//! Whether the HTTP server puts more than one core to work.

use std::process;

use anyhow::{Result, ensure};

use super::{Lab, print_table};
use crate::{
    client::Client,
    http::{HttpClient, free_address},
    measure::busy_percent,
    process::cpu_time,
    report::{grouped, median},
    rows::{Content, Server},
    stage::job,
    work::{MODERN, Work},
};

/// The further down, the less the client takes of the core that it shares with the server.
const WORKS: [(&str, &str, Work); 3] = [
    ("`review`", "bench", Work::Review),
    ("`plan`", "bench", Work::Plan),
    ("a TypeScript plugin", "typescript-example", Work::Greet),
];
const IN_FLIGHT: usize = 32;
/// In percent of a core: clearly more than one.
const SPREAD: f64 = 115.0;

pub fn run(lab: &Lab) -> Result<()> {
    let (stage, options, server) = (lab.stage, lab.options, Server::Prompthost);
    let (mut lines, mut busiest) = (Vec::new(), 0.0_f64);
    for (title, plugin, work) in WORKS {
        let content = Content::Plugin(plugin);
        if stage.lacks(server, content).is_some() {
            continue;
        }
        let start = |pinned| {
            let address = free_address()?;
            let mut command = stage
                .launch(server, content, Some(address), usize::from(pinned))?
                .command()?;
            match pinned {
                true => stage.cores.pin(&mut command),
                false => stage.cores.release(&mut command),
            }
            let mut client =
                HttpClient::start(command, address, None, job(server, content, work, MODERN))?;
            client.load(IN_FLIGHT, options.warm_up / 2)?;
            anyhow::Ok((client, [const { Vec::new() }; 3]))
        };
        let mut runs = [start(false)?, start(true)?];
        for _ in 0..options.rounds {
            for (client, [rates, server_busy, client_busy]) in &mut runs {
                let (theirs, ours) = (client.server_pid(), process::id());
                let before = (cpu_time(theirs)?, cpu_time(ours)?);
                let tally = client.load(IN_FLIGHT, options.round / 2)?;
                ensure!(tally.lost == 0, "{} requests were lost", tally.lost);
                rates.push(tally.answered as f64 / tally.elapsed.as_secs_f64());
                server_busy.push(busy_percent(theirs, before.0, tally.elapsed)?);
                client_busy.push(busy_percent(ours, before.1, tally.elapsed)?);
            }
        }
        let [[rate, server_busy, client_busy], [pinned_rate, ..]] =
            runs.map(|(_, samples)| samples.map(|samples| median(&samples)));
        busiest = busiest.max(server_busy);
        lines.push(vec![
            title.to_owned(),
            grouped(pinned_rate as u64),
            format!("{} ({:.2}x)", grouped(rate as u64), rate / pinned_rate),
            format!("{server_busy:.0}%"),
            format!("{client_busy:.0}%"),
        ]);
    }
    print_table(
        "HTTP answers/s",
        &["one core", "every core", "server's CPU", "client's CPU"],
        &lines,
    );
    ensure!(
        busiest > SPREAD,
        "the server never used more than {busiest:.0}% of a core"
    );
    Ok(())
}
