//! Measures prompthost beside its peers. tests/bench/README.md gives the method.

mod client;
mod http;
mod measure;
mod options;
mod process;
mod report;
mod rows;
mod stage;
mod stdio;
mod trials;
mod verify;
mod work;

use std::{collections::BTreeSet, process::ExitCode};

use anyhow::Result;

use crate::{
    measure::Entrant,
    options::Options,
    report::Outcome,
    rows::{Field, Row, Server},
    stage::Stage,
};

fn main() -> Result<ExitCode> {
    let options = Options::parse()?;
    let everyone = options.rows.iter().flat_map(|row| entrants(row, &options));
    let servers = everyone.map(|entrant| entrant.server);
    let in_trials = options.trials.iter().flat_map(|it| it.servers(&options));
    let stage = Stage::prepare(&options, servers.chain(in_trials))?;

    let mut outcomes = Vec::new();
    let mut notes = BTreeSet::new();
    let mut status = ExitCode::SUCCESS;
    for &row in &options.rows {
        eprintln!("{}", row.title);
        let mut entrants = entrants(row, &options);
        entrants.retain(|entrant| {
            let lack = stage.lacks(entrant.server, entrant.content);
            notes.extend(lack.iter().map(|lack| format!("Left out: {lack}.")));
            lack.is_none()
        });
        match measure::run(row, &entrants, &stage, &options) {
            Ok(figures) => outcomes.push(Outcome {
                row,
                entrants,
                figures,
            }),
            Err(error) => {
                notes.insert(format!("Row `{}` failed: {error:#}", row.id));
                status = ExitCode::FAILURE;
            }
        }
    }

    report::print_tables(&outcomes);
    if !outcomes.is_empty() {
        println!(
            "Medians of {} rounds of {:?}, with the server on core {} and the client on core {}.\n",
            options.rounds, options.round, stage.cores.server, stage.cores.client
        );
    }
    for trial in &options.trials {
        eprintln!("{}", trial.title);
        if let Err(error) = trial.run(&stage, &options) {
            notes.insert(format!("Row `{}` failed: {error:#}", trial.id));
            status = ExitCode::FAILURE;
        }
    }
    println!("- Hardware: {}", report::hardware()?);
    println!("- Versions: {}", stage.versions()?.join("; "));
    for note in notes {
        println!("- {note}");
    }
    Ok(status)
}

/// Who is to take part in `row`; the one that the others are compared with comes first.
fn entrants(row: &Row, options: &Options) -> Vec<Entrant> {
    match row.field {
        Field::Peers(peers, content, work) => {
            let baseline = options.baseline.as_ref().map(|_| Server::Baseline);
            let peers = peers.iter().copied().filter(|_| !options.alone);
            let servers = [Server::Prompthost]
                .into_iter()
                .chain(baseline)
                .chain(peers);
            servers
                .map(|server| Entrant {
                    label: server.name(),
                    server,
                    content,
                    work,
                })
                .collect()
        }
        Field::Variants(variants) => variants
            .iter()
            .map(|&(label, content, work)| Entrant {
                label,
                server: Server::Prompthost,
                content,
                work,
            })
            .collect(),
    }
}
