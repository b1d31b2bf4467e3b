//! Times a start with an empty cache, beside the TypeScript SDK's.

use std::{path::Path, process::Command, time::Instant};

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use super::{
    Lab,
    channel::{Route, Served},
    install::emptied,
    print_table,
};
use crate::{
    options::Options,
    report::median,
    rows::{Content, Server},
    stage::{job, table},
    stdio::StdioClient,
    work::{LEGACY, Work, packed_body},
};

const PROMPTS: u64 = 100;
const MARK: &str = "Modula-2";
const BUILT_IN: &str = "\
plugins.code-assist.source = 'builtin:code-assist'
plugins.meal-planner.source = 'builtin:meal-planner'";

/// A title, a config, and the prompt and the argument that give [`MARK`] back.
type Case = (&'static str, String, &'static str, &'static str);

pub fn servers(options: &Options) -> Vec<Server> {
    let mut servers = vec![Server::Prompthost];
    servers.extend(options.baseline.as_ref().map(|_| Server::Baseline));
    servers.extend((!options.alone).then_some(Server::TypeScript));
    servers
}

pub fn run(lab: &Lab) -> Result<()> {
    let folder = |name: &str, head: &str, input: &str| -> Result<String> {
        let folder = emptied(&lab.folder.join(name))?;
        for number in 0..PROMPTS {
            let text = format!("{head}{}", packed_body(number, input));
            lab.write(&folder.join(format!("prompt-{number}.md")), text)?;
        }
        Ok(table(name, &folder))
    };
    let plain = folder("plain", "", "$ARGUMENTS")?;
    let head = "---\ntemplate: jinja\narguments: [text]\n---\n";
    let jinja = folder("jinja", head, "{{ text }}")?;
    let outside = folder("outside", head, "{{ text }} on {{ today() }}")?;
    let example = |plugin| lab.enable("example", plugin);
    let cases: [Case; _] = [
        (
            "the built-in plugins",
            BUILT_IN.into(),
            "analyze-code",
            "language",
        ),
        ("a folder of plain prompts", plain, "prompt-0", "arguments"),
        ("a folder of templates", jinja, "prompt-0", "text"),
        ("templates that reach outside", outside, "prompt-0", "text"),
        (
            "a TypeScript plugin",
            example("typescript-example"),
            "greet",
            "name",
        ),
        (
            "a Python plugin",
            example("python-example"),
            "greet",
            "name",
        ),
    ];

    let servers = servers(lab.options);
    let mut lines = Vec::new();
    for case in &cases {
        lab.configure(&case.1)?;
        let mut samples = vec![Vec::new(); servers.len()];
        for _ in 0..lab.options.rounds {
            for (&server, samples) in servers.iter().zip(&mut samples) {
                samples.push(start(lab, server, case)?);
            }
        }
        let medians = Vec::from_iter(samples.iter().map(|it| median(it)));
        let mut line = vec![case.0.to_owned(), format!("{:.0}", medians[0])];
        line.extend(
            medians[1..]
                .iter()
                .map(|it| format!("{it:.0} ({:.1}x)", it / medians[0])),
        );
        lines.push(line);
    }
    let columns = Vec::from_iter(servers.iter().map(|it| it.name()));
    print_table(
        "ms to the first answer, with an empty cache",
        &columns,
        &lines,
    );
    Ok(())
}

/// In milliseconds. The SDK serves its `review` whatever the case.
fn start(lab: &Lab, server: Server, &(_, _, prompt, argument): &Case) -> Result<f64> {
    let cache = emptied(&lab.folder.join("empty-cache"))?;
    let mut command = with_cache(lab, server, &cache)?;
    let start = Instant::now();
    if server == Server::TypeScript {
        let job = job(server, Content::Plugin("bench"), Work::Review, LEGACY);
        let _running = StdioClient::start(command, job)?;
        return Ok(start.elapsed().as_secs_f64() * 1e3);
    }
    command.arg("--config").arg(&lab.config);
    let served = Served::start(command, Route::Stdio)?;
    let mut channel = served.channel()?;
    // A client lists first, which waits for every plugin.
    channel.ask("prompts/list", &json!({}))?;
    let text = channel.get(prompt, Value::from_iter([(argument, MARK)]))?;
    ensure!(text.contains(MARK), "wrong answer: {text:.400}");
    Ok(start.elapsed().as_secs_f64() * 1e3)
}

fn with_cache(lab: &Lab, server: Server, cache: &Path) -> Result<Command> {
    let launch = match server {
        Server::TypeScript => lab
            .stage
            .launch(server, Content::Plugin("bench"), None, 0)?,
        _ => lab.stage.bare(server)?,
    };
    let mut command = launch.command()?;
    lab.stage.cores.release(&mut command);
    command.envs(["PROMPTHOST_CACHE", "NODE_COMPILE_CACHE"].map(|name| (name, cache)));
    Ok(command)
}
