//! Times each scene's requests through stdio, HTTP and the command line, at both of its sizes.

use std::{
    process::Stdio,
    time::{Duration, Instant, SystemTime},
};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use super::{
    Lab,
    channel::{Channel, Route},
    print_table,
    scenes::{self, Expect, MARK, Probe, Scene},
};
use crate::{process::output, report::median};

/// The longest word that Linux passes to a command.
const LONGEST_WORD: usize = 128 << 10;
/// The command line's column follows theirs.
const ROUTES: [Route; 2] = [Route::Stdio, Route::Stateless];

/// For each line of the table, the milliseconds in each column at each size.
struct Times<'a> {
    rounds: usize,
    lines: &'a mut Vec<(String, [Vec<f64>; 3])>,
    scene: &'static str,
}

impl Times<'_> {
    fn take(
        &mut self,
        what: &str,
        column: usize,
        mut once: impl FnMut() -> Result<Duration>,
    ) -> Result<()> {
        let title = format!("{}: {what}", self.scene);
        let samples = (0..self.rounds).map(|_| Ok(once()?.as_secs_f64() * 1e3));
        let samples: Vec<_> = samples.collect::<Result<_>>().context(title.clone())?;
        eprintln!("  {title}: {samples:.1?}");
        let known = self.lines.iter().position(|(known, _)| *known == title);
        let line = known.unwrap_or_else(|| {
            self.lines.push((title, Default::default()));
            self.lines.len() - 1
        });
        self.lines[line].1[column].push(median(&samples));
        Ok(())
    }
}

pub fn run(lab: &Lab) -> Result<()> {
    let mut lines = Vec::new();
    let mut outcome = Ok(());
    for &(scene, build) in scenes::ALL {
        let mut times = Times {
            rounds: lab.options.rounds,
            lines: &mut lines,
            scene,
        };
        outcome = outcome.and(
            [1, 10]
                .into_iter()
                .try_for_each(|scale| play(lab, &build(lab, scale)?, &mut times)),
        );
    }
    let number = |ms: &f64| format!("{ms:.*}", usize::from(*ms < 1.0) + usize::from(*ms < 10.0));
    let cell = |sizes: Vec<f64>| sizes.iter().map(number).collect::<Vec<_>>().join(" / ");
    let line = |(title, columns): (String, [Vec<f64>; 3])| {
        [title].into_iter().chain(columns.map(cell)).collect()
    };
    let lines: Vec<_> = lines.into_iter().map(line).collect();
    print_table(
        "ms at the usual size / at ten times that",
        &["stdio", "HTTP", "command line"],
        &lines,
    );
    outcome
}

fn play(lab: &Lab, scene: &Scene, times: &mut Times) -> Result<()> {
    lab.configure(&scene.config)?;
    let validate = || {
        let (report, time) = command(lab, &["validate".to_owned()])?;
        ensure!(
            report["ok"] == true,
            "not valid: {:.400}",
            report.to_string()
        );
        Ok(time)
    };
    for (column, route) in ROUTES.into_iter().enumerate() {
        // Fills the caches.
        validate()?;
        if scene.edited.is_some() {
            times.take("warm start, or `validate`", column, || {
                let start = Instant::now();
                let served = lab.serve(route)?;
                served.channel()?.wait_for("edited", MARK, Duration::ZERO)?;
                Ok(start.elapsed())
            })?;
        }
        let served = lab.serve(route)?;
        let mut channel = served.channel()?;
        channel.ask("resources/templates/list", &serde_json::json!({}))?;
        for probe in &scene.probes {
            times.take(probe.title, column, || request(&mut channel, probe))?;
        }
        if let Some(file) = &scene.edited {
            let text = std::fs::read_to_string(file)?;
            times.take("an edit, until it is served", column, || {
                // New to every cache.
                let mark = SystemTime::UNIX_EPOCH.elapsed()?.as_nanos().to_string();
                lab.write(file, text.replace(MARK, &mark))?;
                let start = Instant::now();
                channel.wait_for("edited", &mark, Duration::from_millis(2))?;
                Ok(start.elapsed())
            })?;
            lab.write(file, text)?;
        }
        if scene.connections > 0 && route != Route::Stdio {
            times.take("open them, and `review` on each", column, || {
                let start = Instant::now();
                let mut all = (0..scene.connections)
                    .map(|_| served.channel())
                    .collect::<Result<Vec<_>>>()?;
                all.iter_mut().try_for_each(Channel::review)?;
                Ok(start.elapsed())
            })?;
        }
    }
    if scene.edited.is_some() {
        validate()?;
        times.take("warm start, or `validate`", ROUTES.len(), validate)?;
    }
    for probe in &scene.probes {
        if let Some(words) = words(probe) {
            let words = words.into_iter().map(|word| passable(lab, word));
            let words = words.collect::<Result<Vec<_>>>()?;
            times.take(probe.title, ROUTES.len(), || {
                let (result, time) = command(lab, &words)?;
                verify(probe, &[result]).map(|()| time)
            })?;
        }
    }
    Ok(())
}

/// The time for all of a request's pages.
fn request(channel: &mut Channel, probe: &Probe) -> Result<Duration> {
    channel.waited = Duration::ZERO;
    let (mut params, mut pages) = (probe.params.clone(), Vec::new());
    loop {
        let mut page = channel.ask(probe.method, &params)?;
        params["cursor"] = page["nextCursor"].take();
        pages.push(page);
        if params["cursor"].is_null() {
            return verify(probe, &pages).map(|()| channel.waited);
        }
    }
}

fn command(lab: &Lab, words: &[String]) -> Result<(Value, Duration)> {
    let mut command = lab.command()?;
    command.args(words).arg("--json").stdout(Stdio::piped());
    let start = Instant::now();
    let text = output(&mut command)?;
    let time = start.elapsed();
    Ok((serde_json::from_str(&text)?, time))
}

/// The command that does what `probe` asks for, if there is one. `list` gives all three lists at once.
fn words(probe: &Probe) -> Option<Vec<String>> {
    let text = |pointer| probe.params.pointer(pointer)?.as_str().map(str::to_owned);
    Some(match probe.method {
        "prompts/list" => vec!["list".into()],
        "resources/read" => vec!["read".into(), text("/uri")?],
        "completion/complete" => {
            let target = text("/ref/name").or(text("/ref/uri"))?;
            vec![
                "complete".into(),
                target,
                text("/argument/name")?,
                text("/argument/value")?,
            ]
        }
        "prompts/get" => {
            let mut words = vec!["get".into(), text("/name")?];
            for (name, value) in probe.params["arguments"].as_object()? {
                words.push(format!("{name}={}", value.as_str()?));
            }
            words
        }
        _ => return None,
    })
}

/// Moves an argument that is too long for a command line into a file.
fn passable(lab: &Lab, word: String) -> Result<String> {
    let Some((name, value)) = word.split_once('=').filter(|_| word.len() >= LONGEST_WORD) else {
        return Ok(word);
    };
    let file = lab.folder.join(name);
    lab.write(&file, value)?;
    Ok(format!("--file={name}={}", file.display()))
}

fn verify(probe: &Probe, pages: &[Value]) -> Result<()> {
    let right = match &probe.expect {
        Expect::Items(key, count) => {
            let items = pages.iter().filter_map(|page| page[key].as_array());
            items.map(Vec::len).sum::<usize>() == *count
        }
        Expect::Holds(pointer, text) => {
            let found = pages[0].pointer(pointer).and_then(Value::as_str);
            found.is_some_and(|found| found.contains(text)) && pages[0]["isError"] != true
        }
    };
    ensure!(right, "wrong answer: {:.600}", pages[0].to_string());
    Ok(())
}
