//! The Markdown tables.

use std::collections::BTreeSet;

use anyhow::Result;

use crate::{
    measure::Entrant,
    process::{field, first_number},
    rows::{Field, Row, Server},
};

#[derive(Clone, Copy, PartialEq)]
pub enum Unit {
    Rate,
    Start,
    /// Megabytes of this kind.
    Memory(&'static str),
    Cpu,
}

pub struct Figure {
    unit: Unit,
    pub samples: Vec<f64>,
    pub lost: u64,
    /// The most that the load generator used of its core, in percent.
    pub client_busy: f64,
}

impl Figure {
    pub fn new(unit: Unit) -> Self {
        Self {
            unit,
            samples: Vec::new(),
            lost: 0,
            client_busy: 0.0,
        }
    }

    pub fn once(unit: Unit, value: f64) -> Self {
        Self {
            samples: vec![value],
            ..Self::new(unit)
        }
    }

    fn median(&self) -> f64 {
        median(&self.samples)
    }

    fn text(&self) -> String {
        let value = self.median();
        let text = match self.unit {
            Unit::Rate => grouped(value.round() as u64),
            Unit::Start | Unit::Memory(_) => format!("{value:.1}"),
            Unit::Cpu => format!("{value:.2}"),
        };
        match self.lost {
            0 => text,
            lost => format!("{text}, {} lost", grouped(lost)),
        }
    }

    /// This peer's figure, with how many times better `ours` is.
    fn beside(&self, ours: &Self) -> String {
        let ratio = match self.unit {
            Unit::Rate => ours.median() / self.median(),
            Unit::Start | Unit::Memory(_) => self.median() / ours.median(),
            Unit::Cpu => return self.text(),
        };
        format!("{} (**{ratio:.2}x**)", self.text())
    }
}

pub fn median(samples: &[f64]) -> f64 {
    let mut sorted = samples.to_vec();
    sorted.sort_by(f64::total_cmp);
    sorted[(sorted.len() - 1) / 2].midpoint(sorted[sorted.len() / 2])
}

pub struct Outcome {
    pub row: &'static Row,
    pub entrants: Vec<Entrant>,
    pub figures: Vec<Vec<Figure>>,
}

pub fn print_tables(outcomes: &[Outcome]) {
    let (shared, alone): (Vec<_>, Vec<_>) = outcomes
        .iter()
        .partition(|outcome| matches!(outcome.row.field, Field::Peers(..)));
    if !shared.is_empty() {
        print_peers(&shared);
    }
    if !alone.is_empty() {
        print_variants(&alone);
    }
    let figures = outcomes
        .iter()
        .flat_map(|outcome| outcome.figures.iter().flatten());
    let busiest = figures.map(|figure| figure.client_busy).fold(0.0, f64::max);
    if busiest > 0.0 {
        println!("The client used at most {busiest:.0}% of its core.");
    }
}

fn print_peers(outcomes: &[&Outcome]) {
    let entrants = outcomes.iter().flat_map(|outcome| &outcome.entrants);
    let servers: BTreeSet<Server> = entrants.map(|entrant| entrant.server).collect();
    print_header(
        "work",
        &servers
            .iter()
            .map(|server| server.name())
            .collect::<Vec<_>>(),
    );
    for outcome in outcomes {
        for (line, ours) in outcome.figures[0].iter().enumerate() {
            let cell = |server: &Server| match outcome
                .entrants
                .iter()
                .position(|entrant| entrant.server == *server)
            {
                None => String::new(),
                Some(0) => ours.text(),
                Some(peer) => outcome.figures[peer][line].beside(ours),
            };
            let unit = match ours.unit {
                Unit::Rate => "answers/s",
                Unit::Start => "ms from a warm start to the first answer",
                Unit::Memory(kind) => &format!("MB {kind}"),
                Unit::Cpu => "% CPU when idle",
            };
            let cells: Vec<_> = servers.iter().map(cell).collect();
            println!("| {}: {unit} | {} |", outcome.row.title, cells.join(" | "));
        }
    }
    println!("\nIn bold: how many times better prompthost's figure is.\n");
}

fn print_variants(outcomes: &[&Outcome]) {
    print_header(
        "prompthost alone",
        &["answers/s", "µs each", "against the first"],
    );
    for outcome in outcomes {
        let first = outcome.figures[0][0].median();
        for (entrant, figures) in outcome.entrants.iter().zip(&outcome.figures) {
            let rate = figures[0].median();
            println!(
                "| {}: {} | {} | {:.1} | {:.1}% |",
                outcome.row.title,
                entrant.label,
                figures[0].text(),
                1e6 / rate,
                rate / first * 100.0
            );
        }
    }
    println!();
}

pub fn print_header(first: &str, columns: &[&str]) {
    println!("| {first} | {} |", columns.join(" | "));
    println!("|---|{}", "--:|".repeat(columns.len()));
}

pub fn hardware() -> Result<String> {
    // Arm's /proc/cpuinfo names no model.
    let model = field("/proc/cpuinfo", "model name").unwrap_or(std::env::consts::ARCH.to_owned());
    let cores = std::fs::read_to_string("/proc/cpuinfo")?;
    let cores = cores
        .lines()
        .filter(|line| line.starts_with("processor"))
        .count();
    let memory = first_number(&field("/proc/meminfo", "MemTotal")?)? as f64 / f64::from(1 << 20);
    let kernel = std::fs::read_to_string("/proc/sys/kernel/osrelease")?;
    Ok(format!(
        "{model}, {cores} cores, {memory:.0} GiB, Linux {}",
        kernel.trim()
    ))
}

pub fn grouped(number: u64) -> String {
    match number {
        ..1_000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1_000), number % 1_000),
    }
}
