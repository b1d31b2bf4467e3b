//! Times searches of a large library, on a running server and from the command line.

use std::{fs, process::Stdio, time::Instant};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use super::{
    Lab,
    channel::{Route, prompt},
    install::emptied,
    percentile, print_table,
};
use crate::{
    process::{megabytes, output},
    report::median,
    stage::table,
};

const SIZES: [usize; 2] = [1_000, 10_000];
const SEARCHES: usize = 500;
const COMMANDS: usize = 7;
const VOCABULARY: f64 = 20_000.0;

/// A made-up word. No English ending fits it, so it is its own stem.
fn word(mut number: usize) -> String {
    let mut word = String::new();
    for _ in 0..3 {
        word.push(b"bcdfghklmnprstvz"[number % 16].into());
        word.push(b"aiou"[number / 16 % 4].into());
        number /= 64;
    }
    word + "k"
}

/// Always the same for a seed. As in prose, a few words are everywhere and most are rare.
fn prose(seed: usize, words: usize) -> String {
    let mut state = seed as u64;
    let mut next = || {
        state = state
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1);
        word(VOCABULARY.powf(f64::from((state >> 32) as u32) / f64::from(u32::MAX)) as usize)
    };
    Vec::from_iter((0..words).map(|_| next())).join(" ")
}

fn name(n: usize) -> String {
    format!("{}-{}", word(n / 100), word(30_000 + n))
}

/// In turn: a sentence, a misspelt name, and the start of a name.
fn query(turn: usize, n: usize) -> String {
    let mut name = name(n);
    match turn % 3 {
        0 => return format!("how do I {} with {}", prose(n, 7), word(30_000 + n)),
        1 => name.insert(3, 'y'),
        _ => name.truncate(name.len() - 1),
    }
    name
}

fn verify(found: &str, n: usize) -> Result<()> {
    let prompts = serde_json::from_str::<Value>(found)?["prompts"].take();
    let mut best = prompts.as_array().into_iter().flatten().take(5);
    ensure!(
        best.any(|it| it["name"] == name(n)),
        "{} is not among the first five: {found:.400}",
        name(n)
    );
    Ok(())
}

pub fn run(lab: &Lab) -> Result<()> {
    let mut lines = Vec::new();
    for size in SIZES {
        let folder = emptied(&lab.folder.join("library"))?;
        for n in 0..size {
            let (description, text) = (prose(n, 30), prose(size + n, 500));
            let file = format!("---\ndescription: {description}\n---\n{text}\n");
            fs::write(folder.join(name(n) + ".md"), file)?;
        }
        let packed = lab.folder.join("library.wasm");
        output(
            lab.command()?
                .arg("pack")
                .arg(folder)
                .arg("-o")
                .arg(&packed),
        )?;
        lab.configure(&table("library", &packed))?;

        let mut commands = Vec::new();
        for turn in 0..COMMANDS {
            let mut command = lab.command()?;
            command.args(["search", "--json", &query(turn, turn)]);
            let start = Instant::now();
            let found = output(command.stdout(Stdio::piped()))?;
            commands.push(start.elapsed().as_secs_f64() * 1e3);
            verify(&found, turn)?;
        }

        let served = lab.serve(Route::Stdio)?;
        let mut channel = served.channel()?;
        channel.get(&name(0), json!({}))?;
        let before = megabytes(served.pid(), "RssAnon")?;
        let mut times = Vec::new();
        for turn in 0..=SEARCHES {
            let n = turn * 37 % size;
            let call = prompt("list_prompts", json!({ "query": query(turn, n) }));
            let start = Instant::now();
            let result = channel.ask("tools/call", &call)?;
            times.push(start.elapsed());
            verify(result["content"][0]["text"].as_str().context("no text")?, n)?;
        }
        let first = times.remove(0).as_secs_f64() * 1e3;
        times.sort();
        let figures = [
            percentile(&times, 50),
            percentile(&times, 99),
            first,
            median(&commands),
            before,
            megabytes(served.pid(), "RssAnon")?,
        ];
        let cells = figures.map(|it| format!("{it:.1}"));
        lines.push([&[format!("{size} prompts")], &cells[..]].concat());
    }
    let columns = [
        "median, ms",
        "p99, ms",
        "first search, ms",
        "command line, ms",
        "MB before",
        "MB after",
    ];
    print_table("search", &columns, &lines);
    Ok(())
}
