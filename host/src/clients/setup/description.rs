//! Where a client keeps its MCP servers, and how it spells one.

use std::{
    collections::{BTreeMap, BTreeSet},
    env::consts::EXE_SUFFIX,
    path::PathBuf,
};

use serde_json::{Value, json};

use crate::clients::native::Native;

/// The server's name in every client's config.
pub const SERVER: &str = "prompthost";

/// Holds the token for a server at a URL, unless another variable is named.
pub const TOKEN_VARIABLE: &str = "PROMPTHOST_TOKEN";

/// An entry as a client spells it, or the end of a sentence that says why it has none.
type Spelled = Result<Value, &'static str>;

pub struct Setup {
    /// Its name on our command line.
    pub id: &'static str,
    /// Its name for people.
    pub title: &'static str,
    pub aliases: &'static [&'static str],
    /// Its own command, which shows that it is installed.
    pub program: &'static str,
    /// The file that lists the user's servers for every folder. It is TOML or JSON, by its name.
    pub file: fn() -> Option<PathBuf>,
    /// Where that file usually is, in words for someone on another machine.
    pub usual_file: &'static str,
    /// The client's own folder, if the file does not lie in it.
    pub folder: Option<fn() -> Option<PathBuf>>,
    /// The key of the servers in that file.
    pub servers: &'static str,
    pub variables: Variables,
    pub entry: fn(&Entry) -> Spelled,
    pub hook: Option<Hook>,
    /// The words of its own command for adding a server, where people use that and not the file.
    pub command: Option<fn(&Entry) -> Vec<String>>,
    /// Absent if it reads no commands or skills from files.
    pub native: Option<Native>,
}

impl Setup {
    pub const USUAL: Self = Self {
        id: "",
        title: "",
        aliases: &[],
        program: "",
        file: || None,
        usual_file: "",
        folder: None,
        servers: "mcpServers",
        variables: Variables::Written("${", "}"),
        entry: |_| Err("cannot be set up"),
        hook: None,
        command: None,
        native: None,
    };

    pub fn is_named(&self, word: &str) -> bool {
        let mut names = self.aliases.iter().chain([&self.id]);
        names.any(|name| name.eq_ignore_ascii_case(word))
    }

    /// Whether its command is on the `PATH`, or it has left its files.
    pub fn is_installed(&self) -> bool {
        let path = std::env::var_os("PATH").unwrap_or_default();
        let file = (self.file)();
        let folder = match self.folder {
            Some(folder) => folder(),
            None => file.as_ref().and_then(|file| Some(file.parent()?.into())),
        };
        let names = ["", EXE_SUFFIX].map(|suffix| [self.program, suffix].concat());
        std::env::split_paths(&path).any(|folder| names.iter().any(|it| folder.join(it).is_file()))
            || file.into_iter().chain(folder).any(|it| it.exists())
    }
}

/// How a client's config passes on an environment variable.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Variables {
    /// By its name between these two.
    Written(&'static str, &'static str),
    /// By its name under a key of its own.
    Listed,
    /// It cannot, so the user must fill in the value.
    FilledIn,
}

/// An item that a client needs in a list in a second JSON file, to hand us the typed text.
pub struct Hook {
    pub file: fn() -> Option<PathBuf>,
    pub list: [&'static str; 2],
    pub item: fn() -> Value,
    pub is_ours: fn(&Value) -> bool,
    /// Over HTTP it works only with a random value in this header.
    pub header: &'static str,
}

/// The server, with variables already written as the client writes them.
pub enum Entry {
    Local(Local),
    Remote(Remote),
}

pub struct Local {
    pub command: String,
    pub args: Vec<String>,
    pub env: BTreeMap<String, String>,
    /// The variables that the server's config names.
    pub needed: BTreeSet<String>,
}

pub struct Remote {
    pub url: String,
    pub headers: BTreeMap<String, String>,
    pub token_variable: Option<String>,
}

impl Local {
    pub fn plain(&self) -> Spelled {
        let mut entry = json!({ "command": self.command, "args": self.args });
        if !self.env.is_empty() {
            entry["env"] = json!(self.env);
        }
        Ok(entry)
    }

    pub fn typed(&self, kind: &str) -> Spelled {
        with_type(self.plain()?, kind)
    }
}

impl Remote {
    /// With the URL under `key`.
    pub fn under(&self, key: &str) -> Spelled {
        let mut entry = json!({ key: self.url });
        if !self.headers.is_empty() {
            entry["headers"] = json!(self.headers);
        }
        Ok(entry)
    }

    pub fn typed(&self, kind: &str) -> Spelled {
        with_type(self.under("url")?, kind)
    }
}

fn with_type(mut entry: Value, kind: &str) -> Spelled {
    if let Some(fields) = entry.as_object_mut() {
        fields.shift_insert(0, "type".into(), kind.into());
    }
    Ok(entry)
}

pub fn home() -> Option<PathBuf> {
    dirs::home_dir()
}

/// The folder that an environment variable names.
pub fn folder_in(variable: &str) -> Option<PathBuf> {
    let folder = std::env::var_os(variable).filter(|it| !it.is_empty())?;
    std::path::absolute(folder).ok()
}

/// That folder, or else `name` in the home folder.
pub fn folder_in_or(variable: &str, name: &str) -> Option<PathBuf> {
    folder_in(variable).or_else(|| Some(home()?.join(name)))
}

/// For clients that keep to the XDG folders on macOS too.
pub fn xdg_config() -> Option<PathBuf> {
    folder_in_or("XDG_CONFIG_HOME", ".config")
}
