//! What `validate` finds out about logins.

use std::{
    collections::BTreeSet,
    fs::File,
    io::{self, Read},
    path::PathBuf,
};

use prompthost_core::model::{
    Caller,
    text::{closest, count, escape_line, quoted, some_of},
};
use serde::Serialize;

use crate::{
    auth::{self, Verdict},
    cli::options::Usage,
    config::{AuthConfig, Config, VersionName},
};

/// No request's headers can hold more.
const MAX_TOKEN: u64 = 64 << 10;

#[derive(clap::Args)]
#[group(id = "login", multiple = false)]
pub struct Args {
    /// Say whether this token would be accepted, and if not, why; `-` reads it from standard input,
    /// which keeps it out of your shell's history
    #[arg(long, value_name = "TOKEN", allow_hyphen_values = true)]
    token: Option<String>,
    /// Do the same for the token in this file
    #[arg(long, value_name = "FILE")]
    token_file: Option<PathBuf>,
    /// Do not fetch the OAuth issuer's keys
    #[arg(long)]
    skip_issuer: bool,
}

#[derive(Serialize)]
pub struct Report {
    #[serde(skip_serializing_if = "Option::is_none")]
    issuer: Option<IssuerReport>,
    #[serde(skip_serializing_if = "Option::is_none")]
    token: Option<TokenReport>,
}

#[derive(Serialize)]
struct IssuerReport {
    url: String,
    keys: usize,
    error: Option<String>,
}

#[derive(Default, Serialize)]
struct TokenReport {
    /// What the server would answer.
    status: u16,
    caller: Option<String>,
    groups: Vec<String>,
    /// The plugins whose `allow` keeps the caller out.
    closed: Vec<String>,
    error: Option<String>,
    detail: Option<String>,
}

impl Args {
    /// No error shows what was typed, since that may be the token itself.
    fn token(&self) -> Result<Option<String>, Usage> {
        let read = |source: &mut dyn Read| io::read_to_string(source.take(MAX_TOKEN + 1));
        let text = match (self.token.as_deref(), &self.token_file) {
            (Some("-"), _) => read(&mut io::stdin()),
            (Some(token), _) => Ok(token.to_owned()),
            (_, Some(path)) if path.as_os_str() == "-" => read(&mut io::stdin()),
            (_, Some(path)) => File::open(path).and_then(|mut file| read(&mut file)),
            (None, None) => return Ok(None),
        };
        let text = text.map_err(|error| Usage(format!("the token cannot be read: {error}")))?;
        // It is often copied along with its header.
        let mut words = (text.trim_start_matches('\u{feff}').split_whitespace())
            .skip_while(|word| ["authorization:", "bearer"].contains(&&*word.to_lowercase()));
        match (words.next(), words.next()) {
            (Some(token), None) if text.len() as u64 <= MAX_TOKEN => Ok(Some(token.to_owned())),
            _ => Err(Usage(format!(
                "give one token, on one line and of at most {} KiB",
                MAX_TOKEN >> 10
            ))),
        }
    }
}

pub async fn examine(args: &Args, config: &Config) -> Result<Report, Usage> {
    let (token, auth) = (args.token()?, &config.server.auth);
    let mut report = Report {
        issuer: None,
        token: None,
    };
    if let Some(token) = token {
        if !auth.is_required() {
            let cause = "this config asks for no token; add [auth.tokens.NAME] or [auth.oauth]";
            return Err(Usage(cause.into()));
        }
        report.token = Some(try_token(&token, config).await);
    }
    if let Some(oauth) = auth.oauth.as_ref().filter(|_| !args.skip_issuer) {
        let keys = auth::count_keys(oauth).await;
        report.issuer = Some(IssuerReport {
            url: oauth.issuer.clone(),
            keys: *keys.as_ref().unwrap_or(&0),
            error: keys.err().map(|error| format!("{error:#}")),
        });
    }
    Ok(report)
}

async fn try_token(token: &str, config: &Config) -> TokenReport {
    match auth::explain(&config.server, token).await {
        Verdict::Accepted { caller, note } => TokenReport {
            status: 200,
            caller: Some(caller.name().to_owned()),
            closed: restricted(config)
                .filter(|(name, allow)| !name.is_canary && !caller.may_use(Some(allow)))
                .map(|(name, _)| name.plugin)
                .collect(),
            groups: match caller {
                Caller::User { groups, .. } => groups,
                _ => Vec::new(),
            },
            error: None,
            detail: note.map(|note| format!("it {note}")),
        },
        Verdict::Refused {
            status,
            cause,
            detail,
        } => TokenReport {
            status,
            error: Some(cause),
            detail,
            ..TokenReport::default()
        },
    }
}

/// The plugins that have an `allow`.
fn restricted(config: &Config) -> impl Iterator<Item = (VersionName, &[String])> {
    config.versions().filter_map(|(name, table)| {
        let exposure = &table.as_ref().ok()?.exposure;
        Some((
            name,
            exposure
                .canary_groups
                .as_deref()
                .or(exposure.allow.as_deref())?,
        ))
    })
}

pub fn warnings(config: &Config) -> Vec<String> {
    let auth = &config.server.auth;
    let mut warnings = Vec::new();
    if auth.has_unused_proxy() {
        warnings.push(auth::UNUSED_PROXY.to_owned());
    }
    // An ID token's audience is a client's id, which is seldom this server's URL.
    if (auth.oauth.as_ref()).is_some_and(|it| it.scopes.is_empty() && it.audience != it.resource) {
        warnings.push(
            "an ID token for this `audience` would be accepted, unless the issuer marks it as one; \
             require a scope with `scopes`, if the issuer's access tokens have any"
                .into(),
        );
    }
    if let Some(known) = known_groups(auth) {
        for (plugin, allow) in restricted(config) {
            let unknown = allow.iter().filter(|it| !known.contains(*it));
            warnings.extend(unknown.map(|group| {
                let fix = match closest(group, known.iter().map(String::as_str)) {
                    Some(meant) => format!("did you mean {}?", quoted(meant)),
                    None => "add it to the `groups` of one under [auth.tokens]".into(),
                };
                let group = quoted(group);
                format!("{plugin} allows the group {group}, which no token has; {fix}")
            }));
        }
    }
    warnings
}

/// Every group that a caller can be in, unless an issuer or a proxy may name others.
fn known_groups(auth: &AuthConfig) -> Option<BTreeSet<String>> {
    let proxy_names_groups = (auth.named_proxy.iter()).any(|it| it.groups_header.is_some());
    (auth.oauth.is_none() && !proxy_names_groups)
        .then(|| auth.named_tokens().flat_map(|it| it.groups).collect())
}

impl Report {
    pub fn is_ok(&self) -> bool {
        self.issuer.iter().all(|it| it.error.is_none())
            && self.token.iter().all(|it| it.error.is_none())
    }

    pub fn lines(&self) -> Vec<String> {
        let mut lines = Vec::new();
        if let Some(IssuerReport { url, keys, error }) = &self.issuer {
            lines.push(match error {
                Some(error) => format!("  issuer {url}: failed\n      {}", escape_line(error)),
                None => format!("  issuer {url}: ok, {}", count(*keys, "signing key")),
            });
        }
        let Some(token) = &self.token else {
            return lines;
        };
        lines.push(match (&token.error, &token.caller) {
            (Some(error), _) => format!("  token: refused with {}: {error}", token.status),
            (None, caller) => format!(
                "  token: accepted as {}, in {}",
                escape_line(caller.as_deref().unwrap_or_default()),
                match token.groups.is_empty() {
                    true => "no group".into(),
                    false => format!("the groups {}", some_of(token.groups.iter())),
                }
            ),
        });
        lines.extend(token.detail.iter().map(|it| format!("      {it}")));
        if !token.closed.is_empty() {
            let closed = some_of(token.closed.iter());
            lines.push(format!("      `allow` keeps this caller out of {closed}"));
        }
        lines
    }
}
