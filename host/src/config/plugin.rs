//! The `[plugins.NAME]` tables.

use std::time::Duration;

use prompthost_core::{grants::Limits, model::Object};
use serde_json::Value;
use toml::de::DeValue;

use super::{
    git::Git,
    grants::{self, check_name},
    keys, library,
    names::parse_digest,
    node::{Node, Result},
    types::{Exposure, Places, PluginConfig, Remote, ServerConfig, Source},
};

/// The enabled plugins. A disabled one's values are not read, so its variables need not be set.
pub fn entries(
    plugins: &Node,
    server: &ServerConfig,
) -> Result<Vec<(String, Result<PluginConfig>)>> {
    let is_disabled = |table: &Node| {
        table.read("enabled", Node::flag) == Ok(Some(false)) && no_server_keys(table).is_ok()
    };
    let entries = plugins.entries()?.into_iter();
    Ok(entries
        .filter(|(_, table)| !is_disabled(table))
        .map(|(name, table)| (name.to_owned(), plugin(name, &table, server)))
        .collect())
}

pub fn plugin(name: &str, table: &Node, server: &ServerConfig) -> Result<PluginConfig> {
    check_name(name, table)?;
    no_server_keys(table)?;
    table.only(keys::PLUGIN)?;
    table.read("enabled", Node::flag)?;
    table.read("update_from", Node::text)?;
    Ok(PluginConfig {
        exposure: Exposure {
            prefix: table.read("prefix", prefix)?.unwrap_or_default(),
            hide: table.read("hide", |n| n.list(glob))?.unwrap_or_default(),
            allow: table.read("allow", Node::texts)?,
            canary_groups: None,
            is_trusted: table
                .read("native", |it| it.choice::<String>(keys::NATIVE))?
                .is_some_and(|it| it == "trusted"),
        },
        limits: table.read("limits", limits)?.unwrap_or_default(),
        grants: grants::read(table)?,
        ..pinned(table, server)?
    })
}

/// A key that is added at the end of the file lands in the last plugin's table.
pub fn no_server_keys(table: &Node) -> Result<()> {
    let is_shared = |name| keys::PLUGIN.iter().any(|key| key.name == name);
    let mut misplaced = keys::SERVER.iter().filter(|key| !is_shared(key.name));
    match misplaced.find_map(|key| table.get(key.name)) {
        Some(node) => Err(node.error("concerns the whole server", "move it above the first table")),
        None => Ok(()),
    }
}

pub fn pinned(table: &Node, server: &ServerConfig) -> Result<PluginConfig> {
    let config = ungranted(table, server)?;
    if let Source::Remote(_) = config.source {
        let example = "\"...\" for a remote source, or have `prompthost update` write it";
        table.require(config.source.pin_key(), example)?;
    }
    Ok(config)
}

/// The keys that decide which bytes run and what they offer.
pub fn ungranted(table: &Node, server: &ServerConfig) -> Result<PluginConfig> {
    let node = table.require("source", "\"path/to/plugin.wasm\"")?;
    let mut source = source(&node)?;
    no_foreign_keys(table, &source)?;
    if let Source::Remote(Remote::Git(git)) = &mut source {
        git.reference = table.read("ref", |it| checked(it, Git::parse_reference))?;
        git.path = table.read_or("path", |it| checked(it, Git::parse_path), String::new())?;
    }
    Ok(PluginConfig {
        pin: table
            .read("sha256", digest)?
            .or(table.read("commit", commit)?),
        selection: library::selection(table, &source)?,
        headers: table.read("headers", grants::headers)?.unwrap_or_default(),
        trusted_keys: server.trusted_keys.clone(),
        settings: table.read("settings", object)?.unwrap_or_default(),
        places: Places {
            table: Some(table.file_and_line()),
            settings: table.read("settings", places)?.unwrap_or_default(),
        },
        ..PluginConfig::new(source)
    })
}

fn places(settings: &Node) -> Result<std::collections::BTreeMap<String, String>> {
    let entries = settings.entries()?.into_iter();
    Ok(entries
        .map(|(name, node)| (name.to_owned(), node.file_and_line()))
        .collect())
}

pub fn source(node: &Node) -> Result<Source> {
    let source = Source::parse(&node.expanded()?, node.folder()).map_err(|it| node.place(it))?;
    let written = node.text()?;
    let (login, _) = written.rsplit_once('@').unwrap_or_default();
    if source.git().is_some_and(|git| git.login.is_some())
        && !login.is_empty()
        && !login.contains("${")
    {
        let fix = "leave it to git's credential helper, or write it as ${NAME}";
        return Err(node.error("holds a password", fix));
    }
    Ok(source)
}

/// Refuses a key that would have no effect on this kind of source.
fn no_foreign_keys(table: &Node, source: &Source) -> Result<()> {
    let is_git = source.git().is_some();
    let is_https = matches!(source, Source::Remote(Remote::Https(_)));
    for (key, fits, fix) in [
        ("ref", is_git, "remove it, or start the source with git+"),
        ("commit", is_git, "remove it, or start the source with git+"),
        ("path", is_git, "make it part of the source"),
        ("sha256", !is_git, "a repository is pinned by `commit`"),
        ("headers", is_https, "only an https:// download takes them"),
    ] {
        if let Some(node) = table.get(key).filter(|_| !fits) {
            return Err(node.error("does not apply to this source", fix));
        }
    }
    Ok(())
}

fn checked(
    node: &Node,
    parse: fn(&str) -> std::result::Result<String, &'static str>,
) -> Result<String> {
    parse(&node.text()?)
        .map_err(|cause| node.error(format!("cannot be used: {cause}"), "correct it"))
}

fn commit(node: &Node) -> Result<String> {
    Git::parse_commit(&node.text()?).ok_or_else(|| {
        let fix =
            "give all the digits that `git rev-parse HEAD` prints, and a branch or tag as `ref`";
        node.error("is not a commit's id", fix)
    })
}

fn digest(node: &Node) -> Result<String> {
    parse_digest(&node.text()?).ok_or_else(|| {
        let fix = "give the 64 hex digits that `sha256sum` prints for the plugin";
        node.error("is not a SHA-256 digest", fix)
    })
}

fn prefix(node: &Node) -> Result<String> {
    let prefix = node.text()?;
    if prefix.contains(|c: char| c.is_control() || c.is_whitespace()) {
        let fix = "use something like \"gh_\"";
        return Err(node.error("holds a space or a control character", fix));
    }
    Ok(prefix)
}

fn glob(node: &Node) -> Result<String> {
    let text = node.text()?;
    match globset::Glob::new(&text) {
        Ok(_) => Ok(text),
        Err(error) => Err(node.error(
            format!("has a bad glob: {}", error.kind()),
            "use `*` for any text, and a backslash before a literal `[` or `{`",
        )),
    }
}

fn limits(table: &Node) -> Result<Limits> {
    const WASM_PAGE: usize = 64 << 10;
    table.only(keys::LIMITS)?;
    let time = |node: &Node| node.duration(Duration::from_millis(1)..=Duration::from_hours(1));
    let memory = |node: &Node| node.size(WASM_PAGE..=Limits::PLUGIN_MEMORY);
    let output = |node: &Node| node.size(1..=Limits::PLUGIN_MEMORY);
    let default = Limits::default();
    Ok(Limits {
        time: table.read("time", time)?.unwrap_or(default.time),
        memory: table.read("memory", memory)?.unwrap_or(default.memory),
        output: table.read("output", output)?.unwrap_or(default.output),
    })
}

fn object(table: &Node) -> Result<Object> {
    let entries = table.entries()?.into_iter();
    entries
        .map(|(name, node)| Ok((name.to_owned(), json(&node)?)))
        .collect()
}

/// Variables are not expanded, since a plugin sees its settings. The TOML parser bounds the depth.
fn json(node: &Node) -> Result<Value> {
    Ok(match node.value {
        DeValue::String(text) => text.as_ref().into(),
        DeValue::Integer(_) => node.integer()?.into(),
        DeValue::Float(float) => {
            let number = float.as_str().parse().ok();
            let number = number.and_then(serde_json::Number::from_f64);
            let infinite = || node.error("is not finite", "use a number that JSON can hold");
            number.ok_or_else(infinite)?.into()
        }
        DeValue::Boolean(flag) => (*flag).into(),
        DeValue::Datetime(time) => time.to_string().into(),
        DeValue::Array(_) => node.list(json)?.into(),
        DeValue::Table(_) => object(node)?.into(),
    })
}
