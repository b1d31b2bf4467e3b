//! `prompthost usage`

mod report;

use std::{
    fs::File,
    io::{self, BufReader},
    path::{Path, PathBuf},
    process::ExitCode,
    time::{SystemTime, UNIX_EPOCH},
};

use anyhow::{Context as _, Result, ensure};
use flate2::read::MultiGzDecoder;
use prompthost_core::model::Caller;

use self::report::{Report, Unused};
use super::{options::Global, output};
use crate::{catalog::Catalog, loader, telemetry::usage::Usage};

#[derive(clap::Args)]
pub struct Args {
    /// A server's log, as text or JSON; it may end in .gz, and - is standard input
    #[arg(value_name = "LOG", required = true)]
    logs: Vec<PathBuf>,
    /// Count only what came after this, such as 30d or 2027-01-31
    #[arg(long, value_name = "TIME", value_parser = since)]
    since: Option<String>,
    /// How many rows each list shows
    #[arg(long, value_name = "N", default_value_t = 10, conflicts_with = "json")]
    top: usize,
    /// Print JSON, with every row
    #[arg(long)]
    json: bool,
}

/// The time as the log writes it, so that the two compare as text.
fn since(text: &str) -> Result<String, &'static str> {
    let ago = humantime::parse_duration(text).ok();
    let time = (ago.map(|ago| SystemTime::now().checked_sub(ago).unwrap_or(UNIX_EPOCH)))
        .or_else(|| humantime::parse_rfc3339_weak(text).ok())
        .or_else(|| humantime::parse_rfc3339_weak(&format!("{text} 00:00:00")).ok())
        .ok_or("give a time such as 30d, 2027-01-31 or 2027-01-31T09:00:00Z")?;
    Ok(humantime::format_rfc3339_millis(time.max(UNIX_EPOCH)).to_string())
}

pub async fn run(args: Args, global: &Global) -> Result<ExitCode> {
    let config = global.config(&[])?;
    let mut usage = Usage::since(args.since.unwrap_or_default());
    for log in &args.logs {
        read(log, &mut usage).with_context(|| format!("{} cannot be read", log.display()))?;
    }
    ensure!(
        usage.audit_lines > 0,
        "there is no audit line in the logs; a server writes them to standard error, for callers \
         who log in, and for all with `log_format = \"json\"`"
    );
    // The built-in plugins say nothing of what some other machine serves.
    let catalog = match config.path {
        Some(_) => Some(loader::load(&config).await),
        None => None,
    };
    catalog.iter().for_each(loader::report_failures);
    let report = Report::new(&usage, catalog.as_ref().map(|it| unused(it, &usage)));
    match args.json {
        true => output::json(&report)?,
        false => output::line(report.text(args.top))?,
    }
    Ok(ExitCode::SUCCESS)
}

fn read(log: &Path, usage: &mut Usage) -> io::Result<()> {
    if log == "-" {
        return usage.read(io::stdin().lock());
    }
    let file = File::open(log)?;
    match log
        .extension()
        .is_some_and(|it| it.eq_ignore_ascii_case("gz"))
    {
        true => usage.read(BufReader::new(MultiGzDecoder::new(file))),
        false => usage.read(BufReader::new(file)),
    }
}

/// The prompts that are served now, and that nobody asked for. Reading a skill's file is a use.
fn unused<'a>(catalog: &'a Catalog, usage: &Usage) -> Vec<Unused<'a>> {
    let unused = catalog.all_prompts(&Caller::Local).filter_map(|prompt| {
        let (entry, item) = catalog.owned(catalog.prompt_owner(&Caller::Local, &prompt.name)?);
        let key = |item: &str| (entry.name.clone(), item.to_owned());
        let was_read = |folder: &String| {
            let next = usage.items.range(key(folder)..).next();
            next.is_some_and(|((plugin, uri), _)| *plugin == entry.name && uri.starts_with(folder))
        };
        let declared = catalog.prompt(&Caller::Local, &prompt.name)?;
        let is_used = usage.items.contains_key(&key(item))
            || declared.handling.skill_folder.iter().any(was_read);
        (!is_used).then_some(Unused {
            plugin: &entry.name,
            item,
        })
    });
    let mut unused = Vec::from_iter(unused);
    unused.sort();
    unused
}
