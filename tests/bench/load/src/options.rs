//! The command line.

use std::{
    path::{self, PathBuf},
    process,
    time::Duration,
};

use anyhow::{Context, Result, ensure};
use lexopt::prelude::*;

use crate::{
    rows::{ROWS, Row},
    trials::{TRIALS, Trial},
};

const USAGE: &str = "\
usage: tests/bench/run [OPTION...] [ROW...]

  --seconds N        length of one round (2)
  --rounds N         rounds for each server; the median is reported (5)
  --warm-up N        seconds of load before the first round (2); Node gets six times that
  --requests N       length of a soak (1000000)
  --prompthost FILE  measure this binary instead of building one with the dist profile
  --plugins FOLDER   take the components from here instead of running plugins/build
  --baseline FILE    measure another prompthost binary as a peer
  --alone            leave out the other servers

rows (all by default; `soak` is its three):";

pub struct Options {
    pub rows: Vec<&'static Row>,
    pub trials: Vec<&'static Trial>,
    pub requests: u64,
    pub round: Duration,
    pub rounds: usize,
    pub warm_up: Duration,
    pub prompthost: Option<PathBuf>,
    pub plugins: Option<PathBuf>,
    pub baseline: Option<PathBuf>,
    pub alone: bool,
}

impl Options {
    pub fn parse() -> Result<Self> {
        let mut options = Self {
            rows: Vec::new(),
            trials: Vec::new(),
            requests: 1_000_000,
            round: Duration::from_secs(2),
            rounds: 5,
            warm_up: Duration::from_secs(2),
            prompthost: None,
            plugins: None,
            baseline: None,
            alone: false,
        };
        let mut parser = lexopt::Parser::from_env();
        while let Some(argument) = parser.next()? {
            match argument {
                Long("seconds") => {
                    options.round = Duration::try_from_secs_f64(parser.value()?.parse()?)?
                }
                Long("warm-up") => {
                    options.warm_up = Duration::try_from_secs_f64(parser.value()?.parse()?)?
                }
                Long("rounds") => options.rounds = parser.value()?.parse()?,
                Long("requests") => options.requests = parser.value()?.parse()?,
                Long("prompthost") => options.prompthost = Some(path::absolute(parser.value()?)?),
                Long("plugins") => options.plugins = Some(path::absolute(parser.value()?)?),
                Long("baseline") => options.baseline = Some(path::absolute(parser.value()?)?),
                Long("alone") => options.alone = true,
                Long("help") | Short('h') => {
                    println!("{USAGE}");
                    let rows = ROWS.iter().map(|row| (row.id, row.title));
                    for (id, title) in rows.chain(TRIALS.iter().map(|it| (it.id, it.title))) {
                        println!("  {id:<18} {title}");
                    }
                    process::exit(0);
                }
                Value(id) if TRIALS.iter().any(|trial| trial.is_named(&id)) => {
                    options
                        .trials
                        .extend(TRIALS.iter().filter(|trial| trial.is_named(&id)));
                }
                Value(id) => {
                    let row = ROWS.iter().find(|row| id == row.id);
                    options
                        .rows
                        .push(row.with_context(|| format!("no row {id:?}; see --help"))?);
                }
                other => return Err(other.unexpected().into()),
            }
        }
        ensure!(
            options.rounds > 0 && !options.round.is_zero(),
            "--rounds and --seconds must be above 0"
        );
        if options.rows.is_empty() && options.trials.is_empty() {
            options.trials.extend(TRIALS);
            options.rows.extend(ROWS);
        }
        Ok(options)
    }
}
