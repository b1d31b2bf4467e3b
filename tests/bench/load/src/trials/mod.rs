//! Rows that print their own tables. They try prompthost on every core, at large sizes and under abuse.

mod channel;
mod context;
mod cores;
mod first_start;
mod greed;
mod install;
mod neighbours;
mod scenes;
mod search;
mod soak;
mod stall;
mod wide;

use std::{
    ffi::OsStr,
    fs,
    path::{Path, PathBuf},
    process::Command,
    time::Duration,
};

use anyhow::{Context, Result, ensure};
use rustix::process::{Resource, getrlimit, setrlimit};

use self::channel::{Route, Served};
use crate::{
    options::Options,
    report::print_header,
    rows::Server,
    stage::{Stage, table},
};

/// In megabytes: what docs/limits.md lets all guests hold, and an allowance for the host itself.
const MEMORY_BOUND: f64 = ((1024 + 128) << 20) as f64 / 1e6;

pub struct Trial {
    pub id: &'static str,
    pub title: &'static str,
    body: fn(&Lab) -> Result<()>,
}

pub const TRIALS: &[Trial] = &[
    Trial {
        id: "wide",
        title: "every feature, at the usual size and ten times that",
        body: wide::run,
    },
    Trial {
        id: "first",
        title: "the first start, beside the TypeScript SDK's",
        body: first_start::run,
    },
    Trial {
        id: "install",
        title: "adding a library from git, beside `npx skills add`",
        body: install::run,
    },
    Trial {
        id: "context",
        title: "`commit-message`, beside the git commands that it needs",
        body: context::run,
    },
    Trial {
        id: "search",
        title: "searching 1,000 and 10,000 prompts",
        body: search::run,
    },
    Trial {
        id: "cores",
        title: "HTTP on one core and on all",
        body: cores::run,
    },
    Trial {
        id: "neighbours",
        title: "one plugin's latency while another misbehaves",
        body: neighbours::run,
    },
    Trial {
        id: "greed",
        title: "one caller's latency while another takes all that it can",
        body: greed::run,
    },
    Trial {
        id: "stall",
        title: "clients that stop reading",
        body: stall::run,
    },
    Trial {
        id: "soak-stdio",
        title: "mixed requests on stdio",
        body: |lab| soak::run(lab, Route::Stdio),
    },
    Trial {
        id: "soak-http",
        title: "mixed requests over HTTP",
        body: |lab| soak::run(lab, Route::Stateless),
    },
    Trial {
        id: "soak-sessions",
        title: "mixed requests in HTTP sessions",
        body: |lab| soak::run(lab, Route::Sessions),
    },
];

impl Trial {
    pub fn is_named(&self, name: &OsStr) -> bool {
        name == self.id || name.to_str() == self.id.split('-').next()
    }

    pub fn servers(&self, options: &Options) -> Vec<Server> {
        match self.id {
            "first" => first_start::servers(options),
            _ => vec![Server::Prompthost],
        }
    }

    /// Prints its own table, even if the figures in it then fail the row.
    pub fn run(&self, stage: &Stage, options: &Options) -> Result<()> {
        // The usual soft limit leaves no room for a thousand connections.
        let mut files = getrlimit(Resource::Nofile);
        files.current = files.maximum;
        setrlimit(Resource::Nofile, files)?;

        let folder = stage.home(Server::Prompthost)?.join("trials");
        let lab = Lab {
            stage,
            options,
            config: folder.join("config/prompthost.toml"),
            folder,
        };
        let log = stage.bare(Server::Prompthost)?.log;
        (self.body)(&lab).with_context(|| format!("prompthost (its log is {})", log.display()))
    }
}

/// Where a trial keeps its files and starts its servers.
struct Lab<'a> {
    stage: &'a Stage,
    options: &'a Options,
    folder: PathBuf,
    config: PathBuf,
}

impl Lab<'_> {
    /// The config table that enables a built plugin as `name`.
    fn enable(&self, name: &str, plugin: &str) -> String {
        table(name, &self.stage.plugin(plugin))
    }

    /// Replaces a file in one step, so that a running server never sees half of it.
    fn write(&self, file: &Path, text: impl AsRef<[u8]>) -> Result<()> {
        fs::create_dir_all(file.parent().context("no folder")?)?;
        let draft = self.folder.join("draft");
        fs::write(&draft, text)?;
        Ok(fs::rename(draft, file)?)
    }

    fn configure(&self, config: &str) -> Result<()> {
        self.write(&self.config, config)
    }

    fn command(&self) -> Result<Command> {
        let mut command = self.stage.bare(Server::Prompthost)?.command()?;
        self.stage.cores.release(&mut command);
        command.arg("--config").arg(&self.config);
        Ok(command)
    }

    fn serve(&self, route: Route) -> Result<Served> {
        Served::start(self.command()?, route)
    }
}

fn print_table(title: &str, columns: &[&str], lines: &[Vec<String>]) {
    print_header(title, columns);
    for cells in lines {
        println!("| {} |", cells.join(" | "));
    }
    println!();
}

fn check_memory(peak: f64, bound: f64) -> Result<()> {
    ensure!(
        peak <= bound,
        "the server held {peak:.0} MB; the bound is {bound:.0}"
    );
    Ok(())
}

/// In milliseconds.
fn percentile(sorted: &[Duration], percent: usize) -> f64 {
    sorted[(sorted.len() - 1) * percent / 100].as_secs_f64() * 1e3
}
