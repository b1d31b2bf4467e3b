//! The `[auth.tokens.NAME]` tables, and the files that they name.

use std::{collections::HashMap, fs::File, io::Read, path::Path};

use hex::FromHex;
use prompthost_core::grants::Secret;

use crate::config::{
    error::ConfigError,
    keys, names,
    node::{Node, Result},
    types::{AuthConfig, MIN_TOKEN_LENGTH, TokenConfig, TokenDigest, TokenFile, token_digest},
};

/// Far more than a token takes, and it still fits in a request's headers.
const MAX_FILE_SIZE: u64 = 16 << 10;

/// What is wrong with a token, and the fix.
type Problem = (String, &'static str);

/// Whose each token is.
type Owners = HashMap<TokenDigest, String>;

/// A config that has only these tokens.
pub fn read(tables: &[(&str, Node)], errors: &mut Vec<ConfigError>) -> AuthConfig {
    let (mut auth, mut owners) = (AuthConfig::default(), Owners::new());
    for (name, table) in tables {
        errors.extend(add(name, table, &mut auth, &mut owners).err());
    }
    auth
}

fn add(name: &str, table: &Node, auth: &mut AuthConfig, owners: &mut Owners) -> Result<()> {
    table.only(keys::TOKEN)?;
    let mut given = ["token", "token_file", "sha256"]
        .into_iter()
        .filter_map(|key| Some((key, table.get(key)?)));
    let (Some((key, node)), None) = (given.next(), given.next()) else {
        let fix = "give just one of them, as in token = \"${VARIABLE}\"";
        return Err(table.error("needs one of `token`, `token_file` and `sha256`", fix));
    };
    let groups = table.read_or("groups", Node::texts, Vec::new())?;
    let (name, text) = (name.to_owned(), node.expanded()?);
    let refuse = |(cause, fix): Problem| node.error(cause, fix);
    match key {
        "token" => {
            let token = checked(&text).map_err(refuse)?;
            claim(token_digest(token), &name, owners).map_err(refuse)?;
            let token = Secret::new(token.to_owned());
            auth.tokens.push(TokenConfig {
                name,
                token,
                groups,
            });
        }
        "sha256" => {
            let digest = names::parse_digest(&text).and_then(|it| TokenDigest::from_hex(it).ok());
            let fix = "give the 64 hex digits from `printf %s \"$TOKEN\" | sha256sum`";
            let digest = digest.ok_or_else(|| node.error("is not a SHA-256 digest", fix))?;
            let token = claim(digest, &name, owners).map_err(refuse)?;
            auth.hashed_tokens.push(TokenConfig {
                name,
                token,
                groups,
            });
        }
        _ => {
            let path = names::resolve(Path::new(&text), node.folder());
            let outcome = load(&path, &name, owners);
            // It is listed even if it cannot be read, so that it is watched until it can.
            let digest = outcome.as_ref().ok().copied();
            let token = TokenFile { path, digest };
            auth.file_tokens.push(TokenConfig {
                name,
                token,
                groups,
            });
            outcome.map_err(refuse)?;
        }
    }
    Ok(())
}

impl AuthConfig {
    /// Reads the tokens' files again, and returns what is wrong with those that stop working.
    pub fn reread_token_files(&mut self) -> Vec<ConfigError> {
        let mut files = std::mem::take(&mut self.file_tokens);
        let others = self.named_tokens().filter(|_| !files.is_empty());
        let mut owners = Owners::from_iter(others.map(|it| (it.token, it.name)));
        let mut errors = Vec::new();
        for TokenConfig { name, token, .. } in &mut files {
            let outcome = load(&token.path, name, &mut owners);
            let last = std::mem::replace(&mut token.digest, outcome.as_ref().ok().copied());
            if let (Some(_), Err((cause, fix))) = (last, outcome) {
                let cause = format!("`auth.tokens.{name}.token_file` {cause}");
                errors.push(ConfigError::new(cause, fix));
            }
        }
        self.file_tokens = files;
        errors
    }
}

/// No problem shows the path, which may be a token that was put under the wrong key.
fn load(path: &Path, name: &str, owners: &mut Owners) -> std::result::Result<TokenDigest, Problem> {
    const FIX: &str =
        "name a file that holds only the token, as UTF-8, and that this user may read";
    let unreadable = |error| (format!("cannot be read: {error}"), FIX);
    // Opening a pipe would hold up every later reload.
    let metadata = path.metadata().map_err(unreadable)?;
    if !metadata.is_file() || metadata.len() > MAX_FILE_SIZE {
        let cause = format!("is not a file of at most {} KiB", MAX_FILE_SIZE >> 10);
        return Err((cause, FIX));
    }
    let mut text = String::new();
    File::open(path)
        .and_then(|file| file.take(MAX_FILE_SIZE).read_to_string(&mut text))
        .map_err(unreadable)?;
    let token = checked(text.trim_start_matches('\u{feff}'));
    let token = token.map_err(|(cause, fix)| (format!("holds a token that {cause}"), fix))?;
    claim(token_digest(token), name, owners)
}

fn checked(text: &str) -> std::result::Result<&str, Problem> {
    let token = text.trim();
    if token.len() < MIN_TOKEN_LENGTH || !token.bytes().all(|b| b.is_ascii_graphic()) {
        return Err((
            format!("must be {MIN_TOKEN_LENGTH} or more ASCII characters with no spaces"),
            "make one with `openssl rand -hex 32`",
        ));
    }
    Ok(token)
}

fn claim(
    digest: TokenDigest,
    name: &str,
    owners: &mut Owners,
) -> std::result::Result<TokenDigest, Problem> {
    match owners.entry(digest).or_insert_with(|| name.to_owned()) {
        owner if owner == name => Ok(digest),
        owner => Err((
            format!("is the same as the token of `{owner}`"),
            "give each caller a token of its own",
        )),
    }
}
