//! What a server holds for clients that keep asking and never read.

use std::{thread, time::Duration};

use anyhow::{Result, ensure};
use serde_json::json;

use super::{
    Lab, MEMORY_BOUND,
    channel::{Route, prompt},
    check_memory, print_table,
};
use crate::process::{cpu_time, megabytes};

/// Senders, requests from each, and bytes in an answer. Either way the answers would pass the bound.
const CASES: [(&str, usize, usize, usize); 2] = [
    ("one sender, 100,000 answers of 20 KB", 1, 100_000, 20_000),
    ("400 senders, one answer of 5 MB each", 400, 1, 5_000_000),
];
/// The server has come to rest when it is idle for nearly all of this. It must outlast the pause
/// before the server drops a stalled connection and carries on.
const REST: Duration = Duration::from_secs(2);

pub fn run(lab: &Lab) -> Result<()> {
    lab.configure(&lab.enable("bad", "misbehave"))?;
    let (mut lines, mut highest) = (Vec::new(), 0.0_f64);
    for (title, senders, requests, bytes) in CASES {
        for route in [Route::Stdio, Route::Stateless, Route::Sessions] {
            let served = lab.serve(route)?;
            let arguments = json!({ "bytes": bytes.to_string() });
            let text = served.channel()?.get("flood", arguments.clone())?;
            ensure!(text.len() == bytes, "wrong answer: {text:.400}");

            let stopped = served.stop_reading();
            // Each thread's handle keeps its channel open. One that is held up ends with the server.
            let mut threads = Vec::new();
            for _ in 0..senders {
                let (mut channel, params) = (served.channel()?, prompt("flood", arguments.clone()));
                threads.push(thread::spawn(move || {
                    let _ = (0..requests).try_for_each(|_| channel.send("prompts/get", &params));
                    channel
                }));
            }
            loop {
                let before = cpu_time(served.pid())?;
                thread::sleep(REST);
                if cpu_time(served.pid())?.saturating_sub(before) < REST / 40 {
                    break;
                }
            }
            let (held, peak) = (megabytes(served.pid(), "VmRSS")?, served.peak_megabytes()?);
            drop(stopped);
            lines.push(vec![
                format!("{title}: {}", route.name()),
                format!("{held:.0}"),
                format!("{peak:.0}"),
            ]);
            highest = highest.max(peak);
        }
    }
    print_table(
        "nothing is read",
        &["server at rest, MB", "at its peak, MB"],
        &lines,
    );
    check_memory(highest, MEMORY_BOUND)
}
