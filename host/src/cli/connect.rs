//! `prompthost connect`

use std::{
    collections::{BTreeMap, BTreeSet},
    path::Path,
    process::ExitCode,
};

use anyhow::bail;
use prompthost_core::model::{Object, text::quoted};
use serde_json::Value;

use super::{
    options::{Global, Usage},
    output,
};
use crate::{
    clients::{
        SETUPS,
        setup::{
            CopyState, Launch, Program, Setup, TOKEN_VARIABLE, Target, Variables, remove_copy,
        },
    },
    config::{Location, Source},
};

#[derive(clap::Args)]
pub struct Args {
    #[arg(value_name = "CLIENT", help = words_help())]
    words: Vec<String>,
    /// Write the set-up into each client's own config
    #[arg(long)]
    apply: bool,
    /// Take the set-up out of each client's config
    #[arg(long, conflicts_with = "apply")]
    remove: bool,
    /// Use a server that is already running at this URL
    #[arg(long)]
    url: Option<String>,
    /// The variable that holds the token for that server [default: PROMPTHOST_TOKEN, if it is set]
    #[arg(long, value_name = "VAR", requires = "url")]
    token_env: Option<String>,
}

fn words_help() -> String {
    format!(
        "Any of {} [default: all that are installed]. Plugins (.wasm files or folders) may follow, \
         to serve only those",
        ids()
    )
}

fn ids() -> String {
    SETUPS.map(|setup| setup.id).join(", ")
}

pub async fn run(args: Args, global: &Global) -> anyhow::Result<ExitCode> {
    let (named, plugins) = clients_and_plugins(&args.words)?;
    let mut program = None;
    let target = match &args.url {
        _ if args.remove => None,
        Some(_) if !plugins.is_empty() => {
            bail!(Usage(
                "a server at --url has its own plugins; name none here".into()
            ))
        }
        Some(url) => Some(remote(url, args.token_env)?),
        None => {
            let path = program.insert(Program::find()?).lasting_path();
            Some(Target::Launch(launch_of(path, plugins, global)?))
        }
    };
    let mut clients = named.clone();
    if clients.is_empty() {
        clients.extend(SETUPS.into_iter().filter(|setup| setup.is_installed()));
    }
    if clients.is_empty() && !args.remove {
        bail!(Usage(format!(
            "no MCP client was found; name one of {}",
            ids()
        )));
    }
    if let Some(program) = &program {
        keep_copy(program, args.apply)?;
    }
    let mut is_fine = true;
    for client in &clients {
        // One that was merely found, and cannot use this server, is no reason to fail.
        let outcome = match target.as_ref().map(|target| client.by_hand(target)) {
            Some(Err(error)) if named.is_empty() => {
                eprintln!("skipped: {error}");
                continue;
            }
            Some(Err(error)) if clients.len() == 1 => bail!(Usage(error.to_string())),
            Some(Ok(text)) if !args.apply => show(client, &text),
            _ => change(client, target.as_ref()),
        };
        if let Err(error) = outcome {
            output::error(&error.context(client.id));
            is_fine = false;
        }
    }
    if let Some(target) = &target {
        tell_of_variables(target, &clients);
    }
    // Only then can no client that we know of still need it.
    let is_all_removed = args.remove && named.is_empty() && is_fine;
    if is_all_removed && let Some(copy) = remove_copy()? {
        let copy = copy.display();
        output::line(format!("removed the copy of this program at {copy}"))?;
    }
    Ok(output::status(is_fine))
}

/// Even a set-up that is only shown must work when it is pasted, so a missing copy is always made.
fn keep_copy(program: &Program, may_replace: bool) -> anyhow::Result<()> {
    let Some(copy) = &program.copy else {
        return Ok(());
    };
    let (shown, version) = (copy.display(), env!("CARGO_PKG_VERSION"));
    match program.compare_with(copy)? {
        CopyState::Same => {}
        CopyState::Missing => {
            program.copy_to(copy)?;
            eprintln!(
                "This program runs from a package runner's cache, which may be cleared, so it was \
                 copied to {shown} for clients to start.\n\
                 To upgrade that copy, run `connect --apply` with a newer version.\n"
            );
        }
        CopyState::Different if may_replace => {
            program.copy_to(copy)?;
            eprintln!(
                "The copy that clients start, {shown}, was replaced with this version, {version}; \
                 restart those that are running.\n"
            );
        }
        CopyState::Different => eprintln!(
            "The copy that clients start, {shown}, differs from this program; \
             `connect --apply` replaces it.\n"
        ),
    }
    Ok(())
}

fn clients_and_plugins(words: &[String]) -> Result<(Vec<&'static Setup>, &[String]), Usage> {
    let find = |word: &String| SETUPS.into_iter().find(|setup| setup.is_named(word));
    let clients: Vec<_> = words.iter().map_while(find).collect();
    let plugins = &words[clients.len()..];
    let is_plugin = |word: &&String| word.contains(['/', '.', ':']) || Path::new(word).exists();
    match plugins.iter().find(|word| !is_plugin(word)) {
        None => Ok((clients, plugins)),
        Some(word) => Err(Usage(format!(
            "{} is no plugin's path; before those, name any of these clients: {}",
            quoted(word),
            ids()
        ))),
    }
}

/// Standard output gets only what is to be pasted or run; what to do with it goes to standard error.
fn show(client: &Setup, text: &str) -> anyhow::Result<()> {
    let id = client.id;
    let by_hand = match client.command {
        Some(_) => "run this command".to_owned(),
        None => format!("merge this into {}", client.path()?.display()),
    };
    let lacking = match client.hook {
        Some(_) => ", which leaves out the hook that passes on typed text exactly",
        None => "",
    };
    eprintln!("To set up {id}, add --apply, or {by_hand}{lacking}:\n");
    Ok(output::line(text.trim_end())?)
}

fn change(client: &Setup, target: Option<&Target>) -> anyhow::Result<()> {
    let plan = client.plan(target)?;
    plan.carry_out()?;
    let paths = Vec::from_iter(plan.paths().map(|path| path.display().to_string())).join(" and ");
    let report = match (target, paths.is_empty()) {
        (Some(_), false) => format!("connected in {paths}; restart it if it is running"),
        (Some(_), true) => "already connected".into(),
        (None, false) => format!("removed from {paths}"),
        (None, true) => "was not connected".into(),
    };
    output::line(format!("{}: {report}", client.id))?;
    if let Some(words) = &plan.replaced_arguments {
        output::line(format!("  it replaces `serve {}`", words.join(" ")))?;
    }
    Ok(())
}

fn tell_of_variables(target: &Target, clients: &[&Setup]) {
    let names = match target {
        Target::Launch(launch) => Vec::from_iter(launch.needed.iter().cloned()).join(", "),
        Target::Url {
            token_variable: Some(name),
            ..
        } => name.clone(),
        Target::Url { .. } => {
            return eprintln!("\nIf the server wants a token, name its variable with --token-env.");
        }
    };
    if names.is_empty() {
        return;
    }
    eprintln!("\nThese variables must be set where the client starts: {names}");
    for client in clients
        .iter()
        .filter(|it| it.variables == Variables::FilledIn)
    {
        eprintln!(
            "{} cannot pass them on, so fill in the values in its config.",
            client.id
        );
    }
}

/// No error here shows what was typed, since that may be the secret itself.
fn remote(url: &str, token_variable: Option<String>) -> Result<Target, Usage> {
    let url = url::Url::parse(url).ok();
    let url = url.filter(|url| matches!(url.scheme(), "http" | "https"));
    let url = url.ok_or(Usage("--url must be an http:// or https:// URL".into()))?;
    if !url.username().is_empty() || url.password().is_some() {
        let fix = "take the login out of --url, and name the token's variable with --token-env";
        return Err(Usage(fix.into()));
    }
    let is_name = |name: &String| {
        name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
            && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
    };
    if token_variable.as_ref().is_some_and(|name| !is_name(name)) {
        let fix = format!("--token-env takes a variable's name, such as {TOKEN_VARIABLE}");
        return Err(Usage(fix));
    }
    let usual = std::env::var_os(TOKEN_VARIABLE).map(|_| TOKEN_VARIABLE.to_owned());
    Ok(Target::Url {
        url: url.into(),
        token_variable: token_variable.or(usual),
    })
}

/// For a command that shows the set-up among other things, and so goes on without a copy.
pub(super) fn launch(plugins: &[String], global: &Global) -> anyhow::Result<Launch> {
    let program = Program::find()?;
    let path = match keep_copy(&program, false) {
        Ok(()) => program.lasting_path(),
        Err(error) => {
            tracing::warn!("{error:#}");
            &program.running
        }
    };
    launch_of(path, plugins, global)
}

fn launch_of(program: &Path, plugins: &[String], global: &Global) -> anyhow::Result<Launch> {
    let mut launch = Launch {
        command: absolute(program)?,
        args: vec!["serve".into()],
        fixed: BTreeMap::new(),
        needed: BTreeSet::new(),
    };
    for name in ["PROMPTHOST_CACHE", "PROMPTHOST_STORE"] {
        if let Some(folder) = std::env::var_os(name).filter(|it| !it.is_empty()) {
            launch
                .fixed
                .insert(name.into(), absolute(Path::new(&folder))?);
        }
    }
    if !plugins.is_empty() {
        for (text, (_, config)) in plugins.iter().zip(global.config(plugins)?.plugins) {
            launch.args.push(match config?.source {
                Source::Path(path) if !path.exists() => {
                    bail!(Usage(format!("{} does not exist", path.display())));
                }
                Source::Path(path) => absolute(&path)?,
                _ => text.clone(),
            });
        }
        return Ok(launch);
    }
    // Only its syntax is checked: its variables need not be set here, only in the client.
    let path = match Location::find(global.config_path.as_deref()) {
        Some(Location::Named(path)) => path,
        Some(Location::Default(path)) if path.exists() => path,
        _ => return Ok(launch),
    };
    let text = std::fs::read_to_string(&path).ok();
    match text.and_then(|text| toml::from_str::<Value>(&text).ok()) {
        Some(config) => launch.needed = needed_variables(config),
        // Fails with the usual message, which has the file, line and fix.
        None => drop(global.config(&[])?),
    }
    launch.args.extend(["--config".into(), absolute(&path)?]);
    Ok(launch)
}

fn absolute(path: &Path) -> anyhow::Result<String> {
    let path = std::path::absolute(path)?.into_os_string().into_string();
    path.map_err(|path| anyhow::anyhow!("the path {} is not UTF-8", path.display()))
}

/// Every `${VAR}` of a config, but for those in settings and disabled plugins, which stay text.
fn needed_variables(mut config: Value) -> BTreeSet<String> {
    let plugins = config.get_mut("plugins").and_then(Value::as_object_mut);
    for plugin in plugins.into_iter().flat_map(Object::values_mut) {
        if plugin["enabled"] == false {
            plugin.take();
        } else if let Some(settings) = plugin.get_mut("settings") {
            settings.take();
        }
    }
    let variable = regex::Regex::new(r"\$?\$\{(\w+)\}").expect("the pattern is valid");
    let text = config.to_string();
    let found = variable.captures_iter(&text);
    let unescaped = found.filter(|found| !found[0].starts_with("$$"));
    unescaped.map(|found| found[1].to_owned()).collect()
}
