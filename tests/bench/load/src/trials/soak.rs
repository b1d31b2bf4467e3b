//! A long run of mixed requests: each gets one answer, and the server does not grow.

use std::{
    fs,
    io::{Read, Write},
    sync::atomic::{AtomicU64, Ordering::Relaxed},
    thread,
    time::{Duration, Instant},
};

use anyhow::{Result, anyhow, ensure};
use serde_json::{Value, json};

use super::{
    Lab,
    channel::{Channel, Route, Served, prompt},
    print_table,
};
use crate::{
    process::megabytes,
    report::{grouped, median},
};

const IN_FLIGHT: usize = 32;
/// The server is sampled after each.
const STRETCHES: u64 = 10;
/// For the calls of clients that have left to end.
const SETTLING: Duration = Duration::from_millis(500);
/// Growth from the early samples to the late ones that still counts as flat. The allocator keeps a
/// few large answers' worth, in steps; a leak of 32 bytes in each of a million requests is more.
const SPARE_MEGABYTES: f64 = 16.0;
const SPARE_DESCRIPTORS: f64 = 2.0;

pub fn run(lab: &Lab, route: Route) -> Result<()> {
    let requests = lab.options.requests;
    configure(lab, 0)?;
    let served = lab.serve(route)?;
    let mut watcher = served.channel()?;
    let mut channels = (0..IN_FLIGHT)
        .map(|_| served.channel())
        .collect::<Result<Vec<_>>>()?;
    let (mut memory, mut descriptors) = (Vec::new(), Vec::new());
    let (start, mut edition) = (Instant::now(), 0);
    for stretch in 1..=STRETCHES {
        let next = AtomicU64::new(requests * (stretch - 1) / STRETCHES);
        let end = requests * stretch / STRETCHES;
        let work = |channel: &mut Channel| {
            let mut numbers =
                std::iter::repeat_with(|| next.fetch_add(1, Relaxed)).take_while(|&n| n < end);
            numbers.try_for_each(|number| act(&served, channel, number, stretch == 1))
        };
        thread::scope(|scope| {
            let threads: Vec<_> = channels
                .iter_mut()
                .map(|channel| scope.spawn(|| work(channel)))
                .collect();
            while !threads.iter().all(|thread| thread.is_finished()) {
                edition += 1;
                reload(lab, &mut watcher, edition)?;
            }
            threads
                .into_iter()
                .try_for_each(|thread| thread.join().map_err(|_| anyhow!("a thread panicked"))?)
        })?;
        thread::sleep(SETTLING);
        let held = megabytes(served.pid(), "RssAnon")?;
        let open = fs::read_dir(format!("/proc/{}/fd", served.pid()))?.count();
        eprintln!(
            "  {end} requests, {edition} reloads, {:.0?}: {held:.1} MB, {open} descriptors",
            start.elapsed()
        );
        memory.push(held);
        descriptors.push(open as f64);
    }
    served.finish()?;

    let line = |title: &str, samples: &[f64]| {
        let cells = samples.iter().map(|sample| format!("{sample:.0}"));
        [title.to_owned()].into_iter().chain(cells).collect()
    };
    let shares: Vec<_> = (1..=STRETCHES)
        .map(|n| format!("{}%", n * 100 / STRETCHES))
        .collect();
    print_table(
        &format!(
            "{}: {} mixed requests, {edition} reloads",
            route.name(),
            grouped(requests)
        ),
        &shares.iter().map(String::as_str).collect::<Vec<_>>(),
        &[
            line("anonymous memory, MB", &memory),
            line("descriptors", &descriptors),
        ],
    );
    for (what, samples, spare) in [
        ("memory", memory, SPARE_MEGABYTES),
        ("descriptors", descriptors, SPARE_DESCRIPTORS),
    ] {
        let growth = growth(&samples);
        ensure!(growth <= spare, "{what} grew by {growth:.0}");
    }
    Ok(())
}

/// From three early samples to the last three. The first is left out, since pools are still filling.
fn growth(samples: &[f64]) -> f64 {
    median(&samples[samples.len() - 3..]) - median(&samples[1..4])
}

/// Each edition changes every plugin's table, so that all are replaced while they are in use.
fn configure(lab: &Lab, edition: u64) -> Result<()> {
    let limit = format!("limits.output = {}\n", (8 << 20) - edition % 2);
    let tables = ["bench", "misbehave", "echo"].map(|name| lab.enable(name, name) + &limit);
    let settings =
        format!("settings = {{ label = 'edition {edition}.', prompts = ['edition'] }}\n");
    lab.configure(&(tables.concat() + &settings))
}

fn reload(lab: &Lab, watcher: &mut Channel, edition: u64) -> Result<()> {
    configure(lab, edition)?;
    watcher.wait_for(
        "edition",
        &format!("edition {edition}."),
        Duration::from_millis(20),
    )
}

/// Does what falls to request `number`. The arms share out each 2,000 requests.
fn act(served: &Served, channel: &mut Channel, number: u64, is_early: bool) -> Result<()> {
    let is_http = served.route != Route::Stdio;
    let text = number.to_string();
    let bare = |name| prompt(name, json!({}));
    // Scatters neighbouring numbers, being coprime to the count.
    match number * 733 % 2_000 {
        0..100 => fails(channel, "prompts/get", bare("unknown"), -32602),
        100..160 => fails(channel, "prompts/get", bare("review"), -32602),
        160..180 => fails(channel, "prompts/get", json!({ "name": 7 }), -32602),
        180..200 => fails(channel, "unknown/method", json!({}), -32601),
        200..216 => fails(channel, "prompts/get", bare("panic"), -32603),
        216..220 => fails(channel, "prompts/get", bare("recurse"), -32603),
        220..230 => {
            // Some end just as they are cancelled.
            let nap = prompt("sleep", json!({ "ms": (number % 7).pow(2).to_string() }));
            channel.send("prompts/get", &nap)?;
            channel.cancel()
        }
        // In a session the notice could overtake the call, which would then spin to its deadline.
        230 if served.route != Route::Sessions => {
            channel.send("prompts/get", &bare("spin"))?;
            channel.cancel()
        }
        231..236 if is_http => {
            let connection = channel.connection()?;
            let request = format!("{}Content-Length: 100\r\n\r\n{:50}", connection.head, "{");
            let sent = number as usize % request.len();
            connection.stream.write_all(&request.as_bytes()[..sent])?;
            channel.hang_up()
        }
        236 if is_http => {
            channel.send(
                "prompts/get",
                &prompt("flood", json!({ "bytes": "4000000" })),
            )?;
            channel.connection()?.stream.read_exact(&mut [0; 1_000])?;
            channel.hang_up()
        }
        // An abandoned session is rightly kept for an hour, so later ones would count as growth.
        238..248 if is_http && is_early => served.channel().map(|new| *channel = new),
        238..248 if served.route == Route::Sessions => {
            let mut old = std::mem::replace(channel, served.channel()?);
            let connection = old.connection()?;
            connection.head = connection.head.replacen("POST", "DELETE", 1);
            connection.post("", b"")?;
            connection.wait_for_response()?.success().map(drop)
        }
        250..500 => {
            let result = channel.ask(
                "resources/read",
                &json!({ "uri": format!("recipe://it/{text}") }),
            )?;
            expect(&result["contents"][0]["text"], format!("{text:.<512}"))
        }
        500..700 => {
            let target = json!({ "type": "ref/prompt", "name": "review" });
            let params =
                json!({ "ref": target, "argument": { "name": "language", "value": text } });
            expect(
                &channel.ask("completion/complete", &params)?["completion"]["values"][9],
                text + "-9",
            )
        }
        700..720 => expect(
            &channel.ask("prompts/list", &json!({}))?["prompts"][0]["name"],
            "cat",
        ),
        720..800 => expect(
            &channel.get("remember", json!({ "text": text }))?.into(),
            "",
        ),
        _ => channel.review(),
    }
}

fn fails(channel: &mut Channel, method: &str, params: Value, code: i64) -> Result<()> {
    let answer = channel.call(method, &params)?;
    ensure!(
        answer["error"]["code"] == code,
        "{params} got {answer}, not error {code}"
    );
    Ok(())
}

fn expect(found: &Value, wanted: impl Into<Value>) -> Result<()> {
    let wanted = wanted.into();
    ensure!(*found == wanted, "wrong answer: {found}, not {wanted}");
    Ok(())
}
