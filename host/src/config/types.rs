//! The config as plain, validated data.

use std::{collections::BTreeMap, fmt, path::PathBuf, sync::Arc, time::Duration};

use prompthost_core::{
    grants::{Grants, Limits, Secret, policy::is_loopback},
    model::Object,
};
use prompthost_pack::{Selection, is_prompt_file};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::git::Git;

/// Keys that concern the whole server.
#[derive(Debug, Clone, PartialEq)]
pub struct ServerConfig {
    /// Whether prompts and resources are offered as tools too.
    pub tools: bool,
    /// Items in one page of a list.
    pub page_size: usize,
    /// Clients that get each prompt as one text message; absent for the built-in list.
    pub single_message_clients: Option<Vec<String>>,
    /// Whether every client's prompts are escaped, and not only those of one known to run them.
    pub escape_prompts: bool,
    /// How often a subscribed resource is read to see whether it changed.
    pub subscription_interval: Duration,
    pub http: HttpConfig,
    pub log_format: LogFormat,
    pub auth: AuthConfig,
    /// What each caller may send over HTTP; absent for no limit.
    pub rate_limit: Option<RateLimit>,
    /// Minisign public keys, one of which must have signed each plugin; absent to need none.
    pub trusted_keys: Option<Arc<[String]>>,
}

impl Default for ServerConfig {
    fn default() -> Self {
        Self {
            tools: true,
            // Some clients read only the first page.
            page_size: 5_000,
            single_message_clients: None,
            escape_prompts: false,
            subscription_interval: Duration::from_secs(2),
            http: HttpConfig::default(),
            log_format: LogFormat::default(),
            auth: AuthConfig::default(),
            rate_limit: None,
            trusted_keys: None,
        }
    }
}

/// The `[http]` table.
#[derive(Debug, Clone, PartialEq)]
pub struct HttpConfig {
    /// `Host` values accepted besides loopback names.
    pub allowed_hosts: Vec<String>,
    /// `Origin` values accepted besides loopback ones.
    pub allowed_origins: Vec<String>,
    /// The admin's statement that callers who do not log in may use plugins that have grants.
    pub grants_without_login: bool,
    pub max_sessions: usize,
    pub max_connections: usize,
    pub max_body: usize,
    /// How long a client may take to send a request's headers, and again its body.
    pub read_timeout: Duration,
}

impl HttpConfig {
    /// A name under which other machines reach the server, as through a proxy.
    pub fn public_host(&self) -> Option<&String> {
        let is_local = |host: &str| {
            format!("http://{host}")
                .parse()
                .is_ok_and(|it| is_loopback(&it))
        };
        self.allowed_hosts.iter().find(|host| !is_local(host))
    }
}

impl Default for HttpConfig {
    fn default() -> Self {
        Self {
            allowed_hosts: Vec::new(),
            allowed_origins: Vec::new(),
            grants_without_login: false,
            max_sessions: 4_096,
            max_connections: 4_096,
            max_body: 16 << 20,
            read_timeout: Duration::from_secs(30),
        }
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum LogFormat {
    #[default]
    Text,
    Json,
}

/// The `[auth]` table.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct AuthConfig {
    /// `proxy = true`: the admin's statement that only a proxy which logs callers in can connect.
    pub proxy: bool,
    pub named_proxy: Option<ProxyConfig>,
    /// No two share a name or a token, here or in the next two lists.
    pub tokens: Vec<TokenConfig>,
    pub hashed_tokens: Vec<TokenConfig<TokenDigest>>,
    pub file_tokens: Vec<TokenConfig<TokenFile>>,
    pub oauth: Option<OauthConfig>,
    /// Set when a running server's last way to log in has gone, which must not open it.
    pub still_required: bool,
    /// Set when `proxy` was in effect before, so that losing the last token does not end it.
    pub had_unnamed_proxy: bool,
    /// Set when a running server's `proxy` has gone, and nothing has taken its place.
    pub lost_proxy: bool,
}

impl AuthConfig {
    /// Whether callers log in, here or at a proxy.
    pub fn is_set(&self) -> bool {
        self.proxy || self.is_required()
    }

    /// Whether each request must show who it is from.
    pub fn is_required(&self) -> bool {
        self.still_required || self.has_login()
    }

    /// Whether there is a way for a request to show that.
    pub fn has_login(&self) -> bool {
        self.tokens.len() + self.hashed_tokens.len() + self.file_tokens.len() > 0
            || self.oauth.is_some()
            || self.named_proxy.is_some()
    }

    /// Whether a request with no token counts as coming through the proxy of `proxy = true`.
    pub fn admits_unnamed_proxy(&self) -> bool {
        self.proxy && !self.has_unused_proxy() && (!self.still_required || self.had_unnamed_proxy)
    }

    /// An OAuth client starts its login only when a request with no token is refused.
    pub fn has_unused_proxy(&self) -> bool {
        self.proxy && self.oauth.is_some()
    }

    /// The named tokens that work, however each was given.
    pub fn named_tokens(&self) -> impl Iterator<Item = TokenConfig<TokenDigest>> {
        let plain = (self.tokens.iter()).map(|it| it.with(token_digest(it.token.expose())));
        let read = (self.file_tokens.iter()).filter_map(|it| Some(it.with(it.token.digest?)));
        plain.chain(read).chain(self.hashed_tokens.iter().cloned())
    }
}

/// The `[auth.proxy]` table.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ProxyConfig {
    pub addresses: Vec<ipnet::IpNet>,
    pub user_header: http::HeaderName,
    pub groups_header: Option<http::HeaderName>,
}

/// One `[auth.tokens.NAME]` table.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct TokenConfig<T = Secret> {
    pub name: String,
    pub token: T,
    pub groups: Vec<String>,
}

impl<T> TokenConfig<T> {
    fn with(&self, token: TokenDigest) -> TokenConfig<TokenDigest> {
        TokenConfig {
            name: self.name.clone(),
            token,
            groups: self.groups.clone(),
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct TokenFile {
    /// Absolute.
    pub path: PathBuf,
    /// Absent while the file holds no usable token.
    pub digest: Option<TokenDigest>,
}

/// A shorter token could be guessed.
pub const MIN_TOKEN_LENGTH: usize = 16;

/// Tokens are looked up by their digests, so that the time taken says nothing about them.
pub type TokenDigest = [u8; 32];

pub fn token_digest(token: &str) -> TokenDigest {
    Sha256::digest(token).into()
}

/// The `[auth.oauth]` table.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct OauthConfig {
    /// A URL as it was written, since `iss` is compared as text.
    pub issuer: String,
    /// Where clients are sent to log in.
    pub authorization_server: String,
    /// The server's canonical URL, as it was written.
    pub resource: String,
    /// What tokens have in `aud`, which need not be a URL.
    pub audience: String,
    /// Absent to look it up in the issuer's metadata.
    pub jwks_url: Option<url::Url>,
    /// Public-key algorithms only, and at least one.
    pub algorithms: Vec<jsonwebtoken::Algorithm>,
    pub user_claim: String,
    pub groups_claim: String,
    pub roles_claim: String,
    /// Roles that a token must have, all of them.
    pub roles: Vec<String>,
    /// Scopes that clients are told to ask for.
    pub request_scopes: Vec<String>,
    /// Scopes that a token must have, all of them.
    pub scopes: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct RateLimit {
    pub per_second: u32,
    /// Requests that may come at once.
    pub burst: u32,
}

impl Default for RateLimit {
    /// Far above what a person's client sends, even one that completes at every keystroke.
    fn default() -> Self {
        Self {
            per_second: 100,
            burst: 200,
        }
    }
}

/// One enabled `[plugins.NAME]` table.
#[derive(Debug, Clone, PartialEq)]
pub struct PluginConfig {
    pub source: Source,
    /// A SHA-256 digest or a commit, in lower-case hex.
    pub pin: Option<String>,
    pub selection: Selection,
    /// Sent with a download from an `https` source.
    pub headers: Vec<(http::HeaderName, Secret)>,
    /// The server's, so that a plugin's config alone says what may run.
    pub trusted_keys: Option<Arc<[String]>>,
    pub exposure: Exposure,
    pub settings: Object,
    pub places: Places,
    pub limits: Limits,
    pub grants: Grants,
}

impl PluginConfig {
    /// With default limits, and no pin, settings or grants.
    pub fn new(source: Source) -> Self {
        Self {
            source,
            pin: None,
            selection: Selection::default(),
            headers: Vec::new(),
            trusted_keys: None,
            exposure: Exposure::default(),
            settings: Object::new(),
            places: Places::default(),
            limits: Limits::default(),
            grants: Grants::default(),
        }
    }
}

/// Where a plugin's settings stand in the file, since only the plugin can tell that one is wrong.
#[derive(Debug, Clone, Default)]
pub struct Places {
    pub table: Option<String>,
    pub settings: BTreeMap<String, String>,
}

impl Places {
    /// The file and line of a setting, or of the table that lacks it.
    pub fn of(&self, setting: &str) -> Option<&String> {
        self.settings.get(setting).or(self.table.as_ref())
    }
}

/// A table that has only moved is the same table, and must not reload its plugin.
impl PartialEq for Places {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

/// Where a plugin's bytes come from.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Source {
    Builtin(String),
    /// Absolute.
    Path(PathBuf),
    Remote(Remote),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Remote {
    /// Or plain HTTP to loopback. It holds no credentials.
    Https(url::Url),
    /// What follows `oci://`.
    Oci(String),
    Git(Git),
}

impl Source {
    pub fn git(&self) -> Option<&Git> {
        match self {
            Self::Remote(Remote::Git(git)) => Some(git),
            _ => None,
        }
    }

    /// The config key that holds its pin.
    pub fn pin_key(&self) -> &'static str {
        self.git().map_or("sha256", |_| "commit")
    }

    /// Whether it holds prompt files, as opposed to a component.
    pub fn is_library(&self) -> bool {
        match self {
            Self::Path(path) => path.is_dir() || is_prompt_file(&path.to_string_lossy()),
            _ => self.git().is_some(),
        }
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Builtin(name) => write!(f, "builtin:{name}"),
            Self::Path(path) => path.display().fmt(f),
            Self::Remote(remote) => remote.fmt(f),
        }
    }
}

impl fmt::Display for Remote {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            // The query may hold a token.
            Self::Https(url) => f.write_str(&url[..url::Position::AfterPath]),
            Self::Oci(reference) => write!(f, "oci://{reference}"),
            Self::Git(git) => git.fmt(f),
        }
    }
}

/// Under which names a plugin's items are served, and to whom.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Exposure {
    /// Put before each prompt's name.
    pub prefix: String,
    /// Valid globs for the prompts, resources and templates to leave out.
    pub hide: Vec<String>,
    /// The groups that may use it; absent for everyone.
    pub allow: Option<Vec<String>>,
    /// For a canary, the groups that get it in place of the plugin's own version.
    pub canary_groups: Option<Vec<String>>,
    /// Whether its native files keep their shell lines, file references, hooks and tools.
    #[serde(default)]
    pub is_trusted: bool,
}
