//! Runs one row: the servers take turns, so that a slow spell of the machine falls on all of them.

use std::{
    process, thread,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, ensure};

use crate::{
    client::Client,
    http::{HttpClient, free_address},
    options::Options,
    process::{cpu_time, megabytes},
    report::{Figure, Unit},
    rows::{Content, Measure, Row, Server, Transport},
    stage::{Launch, Stage, TOKEN, copy_name, job},
    stdio::StdioClient,
    work::{Job, Work},
};

/// Time for a server to finish what it does after starting, before it counts as idle.
const SETTLING: Duration = Duration::from_millis(500);

/// How many times longer Node warms up: its compiler shares the one core with the load.
const JIT_WARM_UP: u32 = 6;

pub struct Entrant {
    pub label: &'static str,
    pub server: Server,
    pub content: Content,
    pub work: Work,
}

/// The figures of each entrant, in order.
pub fn run(
    row: &Row,
    entrants: &[Entrant],
    stage: &Stage,
    options: &Options,
) -> Result<Vec<Vec<Figure>>> {
    let mut runners = Vec::new();
    for (slot, entrant) in entrants.iter().enumerate() {
        let address = (row.transport == Transport::Http)
            .then(free_address)
            .transpose()?;
        let launch = stage.launch(entrant.server, entrant.content, address, slot)?;
        launch.optimize(&stage.cores)?;
        let job = job(entrant.server, entrant.content, entrant.work, row.revision);
        runners.push(Runner {
            entrant,
            launch,
            address,
            job,
            stage,
            options,
        });
    }
    match row.measure {
        Measure::Throughput { in_flight } => throughput(&runners, in_flight, options),
        Measure::Start => start(&runners, options),
    }
}

fn throughput(runners: &[Runner], in_flight: usize, options: &Options) -> Result<Vec<Vec<Figure>>> {
    let mut clients = Vec::new();
    for runner in runners {
        clients.push((
            runner.blame(runner.warm_client(in_flight))?,
            Figure::new(Unit::Rate),
        ));
    }
    for _ in 0..options.rounds {
        for (runner, (client, figure)) in runners.iter().zip(&mut clients) {
            runner.blame(runner.round(client.as_mut(), in_flight, figure))?;
        }
    }
    Ok(clients
        .into_iter()
        .map(|(_, figure)| vec![figure])
        .collect())
}

fn start(runners: &[Runner], options: &Options) -> Result<Vec<Vec<Figure>>> {
    let mut figures = Vec::new();
    for runner in runners {
        figures.push(runner.blame(runner.at_rest())?);
    }
    // A start takes milliseconds, so more of them are needed for a steady median.
    for _ in 0..options.rounds * 3 {
        for (runner, figures) in runners.iter().zip(&mut figures) {
            figures[0]
                .samples
                .push(runner.blame(runner.start_milliseconds())?);
        }
    }
    Ok(figures)
}

struct Runner<'a> {
    entrant: &'a Entrant,
    launch: Launch,
    address: Option<std::net::SocketAddr>,
    job: Job,
    stage: &'a Stage,
    options: &'a Options,
}

impl Runner<'_> {
    fn blame<T>(&self, result: Result<T>) -> Result<T> {
        result.with_context(|| {
            format!(
                "{} (its log is {})",
                self.entrant.label,
                self.launch.log.display()
            )
        })
    }

    fn pinned(&self) -> Result<process::Command> {
        let mut command = self.launch.command()?;
        self.stage.cores.pin(&mut command);
        Ok(command)
    }

    /// Starts the server once on every core, so that it compiles whatever it caches.
    fn fill_caches(&self) -> Result<()> {
        let mut command = self.launch.command()?;
        self.stage.cores.release(&mut command);
        let mut client = StdioClient::start(command, self.job.clone())?;
        self.use_every_plugin(&mut client)?;
        // A cache may be written in the background.
        thread::sleep(SETTLING);
        Ok(())
    }

    /// Shows that each plugin has loaded, and makes a server that loads lazily pay for it.
    fn use_every_plugin(&self, client: &mut StdioClient) -> Result<()> {
        if let Content::Copies(count) = self.entrant.content {
            for number in 0..count {
                client.ask(Job {
                    prefix: copy_name(number) + "-",
                    ..self.job.clone()
                })?;
            }
        }
        Ok(())
    }

    fn warm_client(&self, in_flight: usize) -> Result<Box<dyn Client>> {
        let (command, job) = (self.pinned()?, self.job.clone());
        let token = (self.entrant.content == Content::Guarded).then_some(TOKEN);
        let mut client: Box<dyn Client> = match self.address {
            Some(address) => Box::new(HttpClient::start(command, address, token, job)?),
            None => Box::new(StdioClient::start(command, job)?),
        };
        eprintln!(
            "  {} is process {}",
            self.entrant.label,
            client.server_pid()
        );
        let factor = if self.entrant.server == Server::TypeScript {
            JIT_WARM_UP
        } else {
            1
        };
        client.load(in_flight, self.options.warm_up * factor)?;
        Ok(client)
    }

    fn round(&self, client: &mut dyn Client, in_flight: usize, figure: &mut Figure) -> Result<()> {
        let server = client.server_pid();
        let before = (cpu_time(server)?, cpu_time(process::id())?);
        let tally = client.load(in_flight, self.options.round)?;
        ensure!(tally.answered > 0, "no request was answered");
        let rate = tally.answered as f64 / tally.elapsed.as_secs_f64();
        let server_busy = busy_percent(server, before.0, tally.elapsed)?;
        let client_busy = busy_percent(process::id(), before.1, tally.elapsed)?;
        eprintln!(
            "  {:<16}{rate:>9.0}/s, {} lost, server {server_busy:.0}% busy, client {client_busy:.0}%",
            self.entrant.label, tally.lost
        );
        figure.samples.push(rate);
        figure.lost += tally.lost;
        figure.client_busy = figure.client_busy.max(client_busy);
        Ok(())
    }

    /// An empty figure for the start time, then memory and CPU.
    fn at_rest(&self) -> Result<Vec<Figure>> {
        self.fill_caches()?;
        let mut client = StdioClient::start(self.pinned()?, self.job.clone())?;
        self.use_every_plugin(&mut client)?;
        let server = client.server_pid();
        thread::sleep(SETTLING);
        let before = cpu_time(server)?;
        thread::sleep(self.options.round);
        let busy = busy_percent(server, before, self.options.round)?;
        Ok(vec![
            Figure::new(Unit::Start),
            // Pages of files, such as code, are shared between processes and can be dropped.
            Figure::once(
                Unit::Memory("private when idle"),
                megabytes(server, "RssAnon")?,
            ),
            Figure::once(
                Unit::Memory("resident at the peak"),
                megabytes(server, "VmHWM")?,
            ),
            Figure::once(Unit::Cpu, busy),
        ])
    }

    fn start_milliseconds(&self) -> Result<f64> {
        let command = self.pinned()?;
        let start = Instant::now();
        let _running = StdioClient::start(command, self.job.clone())?;
        Ok(start.elapsed().as_secs_f64() * 1e3)
    }
}

pub fn busy_percent(pid: u32, before: Duration, elapsed: Duration) -> Result<f64> {
    Ok(cpu_time(pid)?
        .saturating_sub(before)
        .div_duration_f64(elapsed)
        * 100.0)
}
