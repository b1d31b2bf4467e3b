//! What a plugin's table lets it reach: `dirs`, `http` and `embeds`.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use http::{HeaderName, HeaderValue, Method, header};
use prompthost_core::{
    grants::{DirGrant, Grants, HttpGrant, Secret},
    model::{Globs, is_plugin_name},
};

use super::{
    keys,
    names::{self, slug},
    node::{Node, Result},
};

/// They frame or route a request, so only the HTTP client sets them.
const RESERVED_HEADERS: [HeaderName; 5] = [
    header::HOST,
    header::CONNECTION,
    header::CONTENT_LENGTH,
    header::TRANSFER_ENCODING,
    header::UPGRADE,
];

pub fn read(plugin: &Node) -> Result<Grants> {
    Ok(Grants {
        dirs: plugin.read("dirs", dirs)?.unwrap_or_default(),
        http: plugin.read("http", |n| n.list(http))?.unwrap_or_default(),
        embeds: plugin.read_or("embeds", |n| n.list(embed), Vec::new())?,
    })
}

fn dirs(table: &Node) -> Result<BTreeMap<String, DirGrant>> {
    let entries = table.entries()?.into_iter();
    entries
        .map(|(name, node)| Ok((name.to_owned(), dir(name, &node)?)))
        .collect()
}

fn dir(name: &str, node: &Node) -> Result<DirGrant> {
    if matches!(name, "" | "." | "..") || name.contains(['/', '\0']) {
        let fix = "use the name that the plugin asks for, as in workspace = \"~/src\"";
        return Err(node.error("is not a plain name", fix));
    }
    if !node.value.is_table() {
        return Ok(DirGrant {
            path: Some(path(node)?),
            ..DirGrant::default()
        });
    }
    node.only(keys::DIR)?;
    let flag = |key| node.read_or(key, Node::flag, false);
    let path = match (flag("current")?, node.read("path", path)?) {
        (true, None) => None,
        (false, Some(path)) => Some(path),
        (true, Some(_)) => return Err(node.error("has both `path` and `current`", "keep one")),
        (false, None) => {
            let fix =
                "add path = \"~/src\", or current = true for the project that the client is in";
            return Err(node.error("has no `path`", fix));
        }
    };
    Ok(DirGrant {
        path,
        git: flag("git")?,
        dotfiles: flag("dotfiles")?,
        exclude: node.read("exclude", globs)?.unwrap_or_default(),
    })
}

pub fn globs(list: &Node) -> Result<Globs> {
    Globs::new(list.texts()?).map_err(|(_, error)| {
        let fix = "write patterns as in a .gitignore, such as \"secrets/\" or \"*.pem\"";
        list.error(format!("has a bad pattern: {error}"), fix)
    })
}

fn path(node: &Node) -> Result<PathBuf> {
    let text = node.expanded()?;
    // It would silently grant the config's own folder.
    if text.is_empty() {
        return Err(node.error("is empty", "give the folder's path"));
    }
    Ok(names::resolve(Path::new(&text), node.folder()))
}

fn http(table: &Node) -> Result<HttpGrant> {
    table.only(keys::HTTP_GRANT)?;
    let node = table.require("url", "\"https://api.example.com/v1/\"")?;
    let (url, text) = node.url()?;
    if url.query().is_some() {
        let fix = "remove the `?` and what follows it; a grant covers every query";
        return Err(node.error("has a query", fix));
    }
    if text.contains('*') {
        let fix = "name one host; a grant covers every path under its URL";
        return Err(node.error("has a wildcard", fix));
    }
    let methods = table.read("methods", |n| n.list(|method| method.choice(keys::METHODS)))?;
    let mut methods = methods.unwrap_or_default();
    methods.retain(|method| !matches!(*method, Method::GET | Method::HEAD));
    Ok(HttpGrant {
        url,
        methods,
        headers: table.read("headers", headers)?.unwrap_or_default(),
        private: table.read("private", Node::flag)?.unwrap_or(false),
    })
}

pub fn headers(table: &Node) -> Result<Vec<(HeaderName, Secret)>> {
    let mut headers: Vec<(HeaderName, Secret)> = Vec::new();
    for (name, node) in table.entries()? {
        // The error leaves the key out, in case a whole header line was pasted as one.
        let name = HeaderName::try_from(name).map_err(|_| {
            let fix = "write each as in Authorization = \"Bearer ${TOKEN}\"";
            table.error("has a key that is not a header's name", fix)
        })?;
        if RESERVED_HEADERS.contains(&name) {
            return Err(node.error("is set by the host alone", "remove it"));
        }
        if headers.iter().any(|(earlier, _)| *earlier == name) {
            return Err(node.error("is given twice", "letter case does not matter: keep one"));
        }
        // A secret that was read from a file often ends in a line break.
        let value = node.expanded()?.trim().to_owned();
        if HeaderValue::from_str(&value).is_err() {
            let fix = "remove it from the text, or from the variable's value";
            return Err(node.error("holds a line break or another control character", fix));
        }
        headers.push((name, Secret::new(value)));
    }
    Ok(headers)
}

fn embed(node: &Node) -> Result<String> {
    let name = node.text()?;
    check_name(&name, node)?;
    Ok(name)
}

pub fn check_name(name: &str, node: &Node) -> Result<()> {
    if is_plugin_name(name) {
        return Ok(());
    }
    Err(node.error(
        "has an invalid plugin name",
        format!(
            "use lower-case letters, digits and `-`, starting with a letter, as in `{}`",
            slug(name)
        ),
    ))
}
