//! What a well-behaved plugin feels of calls that misbehave in another.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::SeqCst},
    },
    thread,
    time::{Duration, Instant},
};

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use super::{
    Lab, MEMORY_BOUND,
    channel::{Channel, Route, join, prompt},
    check_memory, percentile, print_table,
};

const BAD_CALLS: usize = 64;
/// Past a call's deadline, so that the bad calls are stopped and replaced along the way.
const LENGTH: Duration = Duration::from_secs(6);
const PAUSE: Duration = Duration::from_millis(2);

pub fn run(lab: &Lab) -> Result<()> {
    // One plugin may hold only half of the guests' memory, so it takes several to reach the bound.
    let cases = [
        ("spin", 1, "spin", json!({})),
        ("sleep", 1, "sleep", json!({})),
        ("take ever more memory", 1, "hog", json!({})),
        (
            "hold 100 MiB each, in four plugins",
            4,
            "hog",
            json!({ "mib": "100", "ms": "1000" }),
        ),
    ];
    let (mut lines, mut highest) = (Vec::new(), 0.0_f64);
    for (title, plugins, name, arguments) in cases {
        let bad: String = (0..plugins)
            .map(|n| lab.enable(&format!("bad{n}"), "misbehave"))
            .collect();
        lab.configure(&(bad + &lab.enable("bench", "bench")))?;
        for route in [Route::Stdio, Route::Stateless] {
            let served = lab.serve(route)?;
            let mut good = served.channel()?;
            good.review()?;
            let over = Arc::new(AtomicBool::new(false));
            let mut threads = Vec::new();
            for number in 0..BAD_CALLS {
                let params = prompt(
                    &format!("bad{}.{name}", number % plugins),
                    arguments.clone(),
                );
                let (channel, over) = (served.channel()?, over.clone());
                threads.push(thread::spawn(move || misbehave(channel, &params, &over)));
            }
            let (start, mut times) = (Instant::now(), Vec::<Duration>::new());
            while start.elapsed() < LENGTH {
                good.review()?;
                times.push(std::mem::take(&mut good.waited));
                thread::sleep(PAUSE);
            }
            let peak = served.peak_megabytes()?;
            over.store(true, SeqCst);
            drop(served);
            threads.into_iter().try_for_each(join)?;

            times.sort();
            let at = |percent| format!("{:.2}", percentile(&times, percent));
            let title = format!("{title}: {}", route.name());
            lines.push(vec![title, at(50), at(99), at(100), format!("{peak:.0}")]);
            highest = highest.max(peak);
        }
    }
    let title = format!("`review` while {BAD_CALLS} other calls");
    print_table(
        &title,
        &["p50, ms", "p99, ms", "worst, ms", "server's peak, MB"],
        &lines,
    );
    check_memory(highest, MEMORY_BOUND)
}

fn misbehave(mut channel: Channel, params: &Value, over: &AtomicBool) -> Result<()> {
    loop {
        let answer = channel.call("prompts/get", params);
        if over.load(SeqCst) {
            return Ok(());
        }
        let answer = answer?;
        let held = answer["result"]["messages"][0]["content"]["text"] == "held 100 MiB";
        ensure!(
            held || answer["error"]["code"] == -32603,
            "wrong answer: {answer}"
        );
    }
}
