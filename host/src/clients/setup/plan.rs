//! The changes that connect one client, or disconnect it.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::PathBuf,
};

use anyhow::{Context as _, Result, anyhow};
use prompthost_core::model::Object;
use serde_json::{Value, json};

use super::{
    description::{Entry, Local, Remote, SERVER, Setup, Variables},
    edit_json, edit_toml,
    file::File,
};

/// In all clients' spellings, the keys of an entry that say where the server is.
const PLACE_KEYS: [&str; 5] = ["type", "command", "args", "url", "httpUrl"];
/// Those that mean something only at that place, and may hold secrets that are meant for it alone.
const DETAIL_KEYS: [&str; 9] = [
    "env",
    "environment",
    "env_vars",
    "cwd",
    "headers",
    "http_headers",
    "env_http_headers",
    "bearer_token_env_var",
    "oauth",
];
const PLACEHOLDER_START: &str = "<the value of ";

/// The server that clients should use.
pub enum Target {
    Launch(Launch),
    Url {
        url: String,
        token_variable: Option<String>,
    },
}

/// How a client starts the server, from any folder and with any `PATH`.
pub struct Launch {
    pub command: String,
    pub args: Vec<String>,
    /// Values that are the same for every start.
    pub fixed: BTreeMap<String, String>,
    /// Variables that the config names. Their values are secrets, and are never written.
    pub needed: BTreeSet<String>,
}

/// Every file is read and changed in memory before the first is written.
pub struct Plan {
    files: Vec<File>,
    /// The arguments of `serve` in an entry that was there, if the new one has others.
    pub replaced_arguments: Option<Vec<String>>,
}

impl Setup {
    /// What to run or paste, for someone who sets the client up by hand.
    pub fn by_hand(&self, target: &Target) -> Result<String> {
        let entry = self.entry_for(target)?;
        let file = json!({ self.servers: { SERVER: self.spell(&entry)? } });
        Ok(match self.command {
            Some(command) => Vec::from_iter(command(&entry).into_iter().map(shell_word)).join(" "),
            None if self.is_toml() => toml::to_string(&file)?,
            None => format!("{file:#}"),
        })
    }

    /// The command that carries out the plan for `target`.
    pub fn connect_command(&self, target: &Target) -> String {
        let mut words = Vec::from(["prompthost", "connect", self.id]);
        match target {
            // The first is `serve`.
            Target::Launch(launch) => words.extend(launch.args.iter().skip(1).map(String::as_str)),
            Target::Url {
                url,
                token_variable,
            } => {
                words.extend(["--url", url]);
                words.extend(token_variable.iter().flat_map(|it| ["--token-env", it]));
            }
        }
        words.push("--apply");
        Vec::from_iter(words.into_iter().map(|it| shell_word(it.into()))).join(" ")
    }

    /// Without a `target`, it takes out what an earlier plan put in.
    pub fn plan(&self, target: Option<&Target>) -> Result<Plan> {
        let mut entry = target.map(|it| self.entry_for(it)).transpose()?;
        if let (Some(Entry::Remote(remote)), Some(hook)) = (&mut entry, &self.hook) {
            let mut random = [0; 16];
            getrandom::fill(&mut random).map_err(|error| anyhow!("no random bytes: {error}"))?;
            remote
                .headers
                .insert(hook.header.into(), hex::encode(random));
        }
        let wanted = entry.map(|entry| self.spell(&entry)).transpose()?;
        let mut replaced_arguments = None;
        let change = |old: Option<Object>| {
            let (old, wanted) = (old.unwrap_or_default(), wanted?);
            replaced_arguments = serve_arguments(&old)
                .filter(|old| !old.is_empty() && Some(old) != serve_arguments(&wanted).as_ref());
            Some(self.merged(old, wanted))
        };
        let edit = if self.is_toml() {
            edit_toml::edit_entry
        } else {
            edit_json::edit_entry
        };
        let servers = File::edit(self.path()?, |text| {
            edit(text, [self.servers, SERVER], change)
        });
        let mut files = vec![servers?];
        if let Some(hook) = &self.hook {
            let path = (hook.file)().context(NO_HOME)?;
            files.push(File::edit(path, |text| {
                edit_json::edit_hook(text, hook, target.is_some())
            })?);
        }
        files.retain(File::is_changed);
        Ok(Plan {
            files,
            replaced_arguments,
        })
    }

    /// Whether its config for the user has this server.
    pub fn is_connected(&self) -> bool {
        let plan = self.plan(None).ok().zip(self.path().ok());
        plan.is_some_and(|(plan, servers)| plan.paths().any(|path| *path == servers))
    }

    pub fn path(&self) -> Result<PathBuf> {
        (self.file)().context(NO_HOME)
    }

    fn is_toml(&self) -> bool {
        self.usual_file.ends_with(".toml")
    }

    fn spell(&self, entry: &Entry) -> Result<Object> {
        let spelled = (self.entry)(entry).map_err(|why| anyhow!("{} {why}", self.id))?;
        Ok(serde_json::from_value(spelled)?)
    }

    fn entry_for(&self, target: &Target) -> Result<Entry> {
        let reference = |name: &String| match self.variables {
            Variables::Written(before, after) => Some([before, name, after].concat()),
            Variables::FilledIn => Some(format!("{PLACEHOLDER_START}{name}>")),
            Variables::Listed => None,
        };
        Ok(match target {
            Target::Launch(launch) => {
                let needed = launch.needed.iter();
                let references = needed.filter_map(|name| Some((name.clone(), reference(name)?)));
                Entry::Local(Local {
                    command: launch.command.clone(),
                    args: launch.args.clone(),
                    env: launch.fixed.clone().into_iter().chain(references).collect(),
                    needed: launch.needed.clone(),
                })
            }
            Target::Url {
                url,
                token_variable,
            } => {
                let token = token_variable.as_ref().and_then(reference);
                let header = token.map(|it| ("Authorization".into(), format!("Bearer {it}")));
                Entry::Remote(Remote {
                    url: url.clone(),
                    headers: header.into_iter().collect(),
                    token_variable: token_variable.clone(),
                })
            }
        })
    }

    /// Our keys, and whatever else the user has set in the entry.
    fn merged(&self, mut entry: Object, wanted: Object) -> Object {
        let origin = |entry: &Object| {
            let url = entry.get("url").or(entry.get("httpUrl"))?.as_str()?;
            url::Url::parse(url).ok().map(|url| url.origin())
        };
        let has_moved = origin(&entry) != origin(&wanted);
        entry.retain(|key, _| match key.as_str() {
            key if PLACE_KEYS.contains(&key) => wanted.contains_key(key),
            key => !(has_moved && DETAIL_KEYS.contains(&key)),
        });
        for (key, value) in wanted {
            let is_detail = DETAIL_KEYS.contains(&key.as_str());
            let is_preference = !is_detail && !PLACE_KEYS.contains(&key.as_str());
            match (entry.entry(key).or_insert(Value::Null), value) {
                (old, new) if is_preference => fill_in(old, new),
                (Value::Object(old), Value::Object(new)) => {
                    for (name, value) in new {
                        let is_placeholder = value
                            .as_str()
                            .is_some_and(|it| it.contains(PLACEHOLDER_START));
                        let is_random = self.hook.as_ref().is_some_and(|it| it.header == name);
                        if !((is_placeholder || is_random) && old.contains_key(&name)) {
                            old.insert(name, value);
                        }
                    }
                }
                (Value::Array(old), Value::Array(mut new)) if is_detail => {
                    new.retain(|name| !old.contains(name));
                    old.extend(new);
                }
                (old, new) => *old = new,
            }
        }
        entry
    }
}

const NO_HOME: &str = "this user has no home folder; set HOME";

impl Plan {
    /// The files that it changes.
    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.files.iter().map(|file| &file.path)
    }

    pub fn carry_out(&self) -> Result<()> {
        self.files.iter().try_for_each(File::write)
    }
}

/// Adds only what the user has not chosen.
fn fill_in(chosen: &mut Value, default: Value) {
    match (chosen, default) {
        (Value::Object(chosen), Value::Object(defaults)) => {
            for (key, default) in defaults {
                fill_in(chosen.entry(key).or_insert(Value::Null), default);
            }
        }
        (chosen @ Value::Null, default) => *chosen = default,
        _ => {}
    }
}

/// What follows `serve` in an entry's command.
fn serve_arguments(entry: &Object) -> Option<Vec<String>> {
    let words = entry.get("args").or(entry.get("command"))?.as_array()?;
    let words = words.iter().filter_map(Value::as_str);
    Some(
        words
            .skip_while(|word| *word != "serve")
            .skip(1)
            .map(String::from)
            .collect(),
    )
}

/// For a POSIX shell, or for PowerShell on Windows.
fn shell_word(word: String) -> String {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "-_./:=@+,".contains(c);
    let quote = if cfg!(windows) { "''" } else { r"'\''" };
    match word.chars().all(is_plain) {
        true => word,
        false => format!("'{}'", word.replace('\'', quote)),
    }
}
