//! `prompthost connect`
//!
//! Standard output gets only what is to be pasted or run; what to do with it goes to standard error.

use std::{collections::BTreeSet, path::Path, process::ExitCode};

use anyhow::Context;
use serde_json::{Value, json};

use super::{Global, Usage, output};
use crate::{
    config::{Location, Source},
    model::Object,
};

/// The server's name in the client's config.
const NAME: &str = "prompthost";

#[derive(clap::Args)]
pub struct Args {
    #[arg(ignore_case = true)]
    client: Client,
    /// Serve only these plugins (.wasm files or folders), as `serve` does
    #[arg(value_name = "PLUGIN")]
    plugins: Vec<String>,
    /// Use a server that is already running at this URL
    #[arg(long, conflicts_with = "plugins")]
    url: Option<url::Url>,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Client {
    #[value(alias = "claude")]
    ClaudeCode,
    ClaudeDesktop,
    Cursor,
    #[value(aliases = ["vs-code", "code"])]
    Vscode,
    #[value(alias = "gemini")]
    GeminiCli,
    Codex,
}

/// How a client starts the server, from any folder and with any `PATH`.
struct Launch {
    command: String,
    args: Vec<String>,
    /// Values that are the same for every start.
    fixed: Vec<(String, String)>,
    /// Variables that the config names. Their values are secrets, and are never printed.
    needed: BTreeSet<String>,
}

pub async fn run(args: Args, global: &Global) -> anyhow::Result<ExitCode> {
    let client = args.client;
    let (setup, needed) = match &args.url {
        Some(url) => (client.remote(url.as_str())?, BTreeSet::new()),
        None => {
            let launch = Launch::new(&args.plugins, global)?;
            (client.local(&launch)?, launch.needed)
        }
    };
    eprintln!("{}\n", client.instruction());
    output::line(setup.trim_end())?;
    if !needed.is_empty() {
        let names = Vec::from_iter(needed).join(", ");
        if client == Client::ClaudeDesktop {
            eprintln!("\nClaude Desktop passes on no variables, so fill in the values of {names}.");
        } else {
            eprintln!("\nThe config needs these variables set where the client starts: {names}");
        }
    }
    Ok(ExitCode::SUCCESS)
}

impl Client {
    fn instruction(self) -> &'static str {
        match self {
            Self::ClaudeCode => "Run this command:",
            Self::ClaudeDesktop => {
                "Merge this into claude_desktop_config.json (Settings > Developer > Edit Config), \
                 then restart Claude Desktop:"
            }
            Self::Cursor => "Merge this into ~/.cursor/mcp.json:",
            Self::Vscode => {
                "Run \"MCP: Open User Configuration\" in VS Code, and merge this into that file:"
            }
            Self::GeminiCli => "Merge this into ~/.gemini/settings.json:",
            Self::Codex => "Add this to ~/.codex/config.toml:",
        }
    }

    fn local(self, launch: &Launch) -> anyhow::Result<String> {
        let reference = |name: &String| match self {
            Self::ClaudeCode | Self::GeminiCli => Some(format!("${{{name}}}")),
            Self::Cursor | Self::Vscode => Some(format!("${{env:{name}}}")),
            Self::ClaudeDesktop => Some(format!("<the value of {name}>")),
            Self::Codex => None,
        };
        let needed = launch.needed.iter();
        let references = needed.filter_map(|name| Some((name.clone(), reference(name)?)));
        let env: Vec<_> = launch.fixed.iter().cloned().chain(references).collect();
        if self == Self::ClaudeCode {
            // `--env` takes any number of values, so another option must end them.
            let env = env
                .iter()
                .flat_map(|(k, v)| ["--env".into(), format!("{k}={v}")]);
            let rest = ["--transport", "stdio", NAME, "--", &launch.command];
            let words = env.chain(rest.map(str::to_owned));
            return Ok(claude_command(words.chain(launch.args.iter().cloned())));
        }
        let mut entry = json!({ "command": launch.command, "args": launch.args });
        if !env.is_empty() {
            entry["env"] = Object::from_iter(env.into_iter().map(|(k, v)| (k, v.into()))).into();
        }
        match self {
            Self::Vscode => entry["type"] = "stdio".into(),
            Self::Codex if !launch.needed.is_empty() => entry["env_vars"] = json!(launch.needed),
            _ => {}
        }
        self.file(entry)
    }

    fn remote(self, url: &str) -> anyhow::Result<String> {
        match self {
            Self::ClaudeCode => Ok(claude_command(
                ["--transport", "http", NAME, url].map(str::to_owned),
            )),
            Self::ClaudeDesktop => Err(Usage(
                "Claude Desktop takes no URL in its config file; add it under Settings > Connectors"
                    .into(),
            )
            .into()),
            Self::Cursor | Self::Codex => self.file(json!({ "url": url })),
            Self::Vscode => self.file(json!({ "type": "http", "url": url })),
            Self::GeminiCli => self.file(json!({ "httpUrl": url })),
        }
    }

    /// The client's config file with only our entry in it.
    fn file(self, entry: Value) -> anyhow::Result<String> {
        Ok(match self {
            Self::Codex => toml::to_string(&json!({ "mcp_servers": { NAME: entry } }))?,
            Self::Vscode => format!("{:#}", json!({ "servers": { NAME: entry } })),
            _ => format!("{:#}", json!({ "mcpServers": { NAME: entry } })),
        })
    }
}

fn claude_command(words: impl IntoIterator<Item = String>) -> String {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "-_./:=@+,".contains(c);
    let quote = |word: String| match word.chars().all(is_plain) {
        true => word,
        false => format!("'{}'", word.replace('\'', r"'\''")),
    };
    let words: Vec<_> = words.into_iter().map(quote).collect();
    format!("claude mcp add --scope user {}", words.join(" "))
}

impl Launch {
    fn new(plugins: &[String], global: &Global) -> anyhow::Result<Self> {
        let program = std::env::current_exe().context("cannot find this program's path")?;
        let mut launch = Self {
            command: absolute(&program)?,
            args: vec!["serve".into()],
            fixed: Vec::new(),
            needed: BTreeSet::new(),
        };
        for name in ["PROMPTHOST_CACHE", "PROMPTHOST_STORE"] {
            if let Some(folder) = std::env::var_os(name).filter(|it| !it.is_empty()) {
                launch
                    .fixed
                    .push((name.into(), absolute(Path::new(&folder))?));
            }
        }
        if !plugins.is_empty() {
            for (text, plugin) in plugins.iter().zip(global.config(plugins)?.plugins) {
                launch.args.push(match plugin.config?.source {
                    Source::Path(path) if !path.exists() => {
                        return Err(Usage(format!("{} does not exist", path.display())).into());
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
