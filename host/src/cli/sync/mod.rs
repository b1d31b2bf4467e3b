//! `prompthost sync`

mod report;

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
    process::ExitCode,
};

use anyhow::{Context as _, Result, bail};
use prompthost_core::model::text::quoted;
use prompthost_pack::Audience;

use super::{
    options::{Global, Usage},
    output,
};
use crate::{
    builtin,
    catalog::Catalog,
    clients::{SETUPS, setup::Setup},
    config::Config,
    loader,
    native::{self, Mode, Plan, Registry, Scope},
    platform::files::real_path,
};

#[derive(clap::Args)]
pub struct Args {
    #[arg(value_name = "CLIENT", value_parser = client, help = clients_help())]
    clients: Vec<&'static Setup>,
    /// Write for this user, or for the repository around the working directory
    #[arg(long, value_enum, default_value = "user")]
    scope: ScopeName,
    /// Write nothing, and exit with status 1 if the files are not current
    #[arg(long)]
    check: bool,
    /// Delete all that earlier runs have written
    #[arg(long, conflicts_with = "check")]
    remove: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum ScopeName {
    User,
    Project,
}

fn capable() -> impl Iterator<Item = &'static Setup> {
    SETUPS.into_iter().filter(|setup| setup.native.is_some())
}

fn ids() -> String {
    Vec::from_iter(capable().map(|setup| setup.id)).join(", ")
}

fn clients_help() -> String {
    format!(
        "Any of {} [default: all that are installed, or were synced before]",
        ids()
    )
}

fn client(word: &str) -> Result<&'static Setup, String> {
    let found = capable().find(|setup| setup.is_named(word));
    found.ok_or_else(|| {
        format!(
            "{} reads no files that we know; name any of {}",
            quoted(word),
            ids()
        )
    })
}

pub async fn run(args: Args, global: &Global) -> Result<ExitCode> {
    let scope = match args.scope {
        ScopeName::User => Scope::User,
        ScopeName::Project => Scope::Project(project_top()?),
    };
    let synced = scope.synced_clients();
    if args.remove {
        return remove(&scope, &args.clients, synced);
    }
    let mut clients = args.clients;
    if clients.is_empty() {
        // A check holds the files to what they were written for, whatever this machine has.
        let finds_more = !args.check || synced.is_empty();
        clients.extend(
            capable().filter(|it| is_among(&synced, it) || finds_more && it.is_installed()),
        );
    }
    if clients.is_empty() {
        bail!(Usage(format!("no client was found; name any of {}", ids())));
    }
    let config = global.config(&[])?;
    if !args.check {
        Registry::note(
            &scope,
            config
                .path
                .as_ref()
                .or(config.awaited.as_ref())
                .map(|it| &**it),
        )?;
    }
    let mode = if args.check { Mode::Check } else { Mode::Write };
    let report = sync(&config, &scope, &clients, mode).await;
    report
        .lines
        .iter()
        .chain(&report.advice)
        .try_for_each(output::line)?;
    report.errors.iter().for_each(output::error);
    Ok(output::status(
        report.errors.is_empty() && !(args.check && report.has_drift),
    ))
}

/// After a change to the config at `path`, brings up to date all that was synced from it. It
/// reports on standard error, since the command's own output may be JSON.
pub async fn follow(path: &Path) {
    for scope in Registry::read().scopes_of(path) {
        let clients = scope.synced_clients();
        if clients.is_empty() {
            continue;
        }
        let report =
            match Config::find(Some(path).filter(|it| it.exists()), &[], &builtin::DEFAULTS) {
                Ok(config) => sync(&config, &scope, &clients, Mode::Write).await,
                Err(error) => {
                    return output::error(
                        &anyhow::Error::from(error).context("the clients' files were not synced"),
                    );
                }
            };
        report.changes.iter().for_each(output::aside);
        report.errors.iter().for_each(output::error);
    }
}

async fn sync(
    config: &Config,
    scope: &Scope,
    clients: &[&'static Setup],
    mode: Mode,
) -> report::Report {
    let audience = scope.top().map_or(Audience::Local, |_| Audience::Shared);
    let catalog = loader::load_for_audience(config, audience).await;
    let items = native::items(&catalog, true);
    let kept = [clients, &scope.synced_clients()].concat();
    let plan = Plan::new(scope, &items, clients, &kept);
    let frozen = frozen(&catalog, config);
    let mut report = report::Report::of(plan.carry_out(mode, &frozen), mode);
    report.add_plugins(&catalog, &items, &frozen);
    report.add_advice(&plan, &items, clients, config);
    report
}

/// The plugins whose files stay, because they may have failed only for want of a network or of a
/// variable. Under `trusted_keys` a failure may be a revocation, and so none stays.
fn frozen<'a>(catalog: &'a Catalog, config: &Config) -> BTreeSet<&'a str> {
    let failed = catalog.entries().filter(|entry| entry.state.is_err());
    let failed = failed.filter(|_| config.server.trusted_keys.is_none());
    failed.map(|entry| entry.name.as_str()).collect()
}

fn remove(
    scope: &Scope,
    named: &[&'static Setup],
    mut kept: Vec<&'static Setup>,
) -> Result<ExitCode> {
    let all = Vec::from_iter(capable());
    let clients = if named.is_empty() { &all } else { named };
    kept.retain(|it| !is_among(clients, it));
    let plan = Plan::removal(scope, clients, &kept);
    let report = report::Report::of(plan.carry_out(Mode::Write, &BTreeSet::new()), Mode::Write);
    if kept.is_empty() {
        Registry::note(scope, None)?;
    }
    if report.changes.is_empty() {
        output::line("nothing was there to remove")?;
    }
    report.changes.iter().try_for_each(output::line)?;
    report.errors.iter().for_each(output::error);
    Ok(output::status(report.errors.is_empty()))
}

fn is_among(clients: &[&Setup], client: &Setup) -> bool {
    clients.iter().any(|it| it.id == client.id)
}

/// The repository around the working directory, or else that directory.
fn project_top() -> Result<PathBuf> {
    let here = std::env::current_dir().context("the working directory cannot be read")?;
    let home = dirs::home_dir().and_then(|it| real_path(&it).ok());
    let mut below_home = here
        .ancestors()
        .take_while(|it| Some(*it) != home.as_deref());
    let top = below_home
        .find(|it| it.join(".git").exists())
        .unwrap_or(&here);
    if Some(top) == home.as_deref() || top.parent().is_none() {
        bail!(Usage(format!(
            "{} is no project; run this in one, or leave out --scope",
            top.display()
        )));
    }
    Ok(top.into())
}
