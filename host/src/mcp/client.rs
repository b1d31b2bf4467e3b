//! What is known about the client behind a request.

use std::{borrow::Cow, sync::Arc};

use rmcp::{ErrorData, model::ErrorCode};
use serde::{Deserialize, de::IgnoredAny};
use serde_json::{json, value::RawValue};

use super::revision::Revision;
use crate::{
    clients::{Loses, Quirks},
    config::ServerConfig,
    model::{
        MAX_NAME,
        text::{quoted, shortened},
    },
};

#[derive(Debug, Clone)]
pub struct Client {
    pub revision: Revision,
    /// As the client gives it, so fit for working around quirks and for nothing else.
    pub name: Arc<str>,
    pub quirks: &'static Quirks,
    /// Whether it can show the user a form.
    pub has_forms: bool,
    /// Over HTTP, the random value that `connect` gave this copy of the client.
    pub installation: Option<Arc<str>>,
}

impl Client {
    pub fn new(revision: Revision, info: Option<Info>, capabilities: Capabilities) -> Self {
        // An empty `elicitation` object means forms; one with only `url` does not.
        let has_forms = capabilities
            .elicitation
            .is_some_and(|modes| modes.form.is_some() || modes.url.is_none());
        let name: Arc<str> = info
            .map(|info| shortened(&info.name, MAX_NAME).into())
            .unwrap_or_default();
        Self {
            revision,
            quirks: Quirks::of(&name),
            name,
            installation: None,
            has_forms: has_forms && revision.has_elicitation(),
        }
    }

    /// A legacy client that has not introduced itself yet.
    pub fn unknown() -> Self {
        Self::new(Revision::NEWEST_LEGACY, None, Capabilities::default())
    }

    /// The parts of a prompt that it would keep from its model.
    pub fn loses(&self, config: &ServerConfig) -> Loses {
        let is_me = |name: &String| name.eq_ignore_ascii_case(&self.name);
        match (&config.single_message_clients, self.quirks.loses) {
            (Some(names), _) if names.iter().any(is_me) => Loses::AllButText,
            (Some(_), Loses::AllButTextByDefault) => Loses::Nothing,
            (_, loses) => loses,
        }
    }
}

#[derive(Deserialize)]
pub struct Info<'a> {
    #[serde(borrow)]
    name: Cow<'a, str>,
}

#[derive(Default, Deserialize)]
pub struct Capabilities {
    elicitation: Option<ElicitationModes>,
}

#[derive(Deserialize)]
struct ElicitationModes {
    form: Option<IgnoredAny>,
    url: Option<IgnoredAny>,
}

/// What a modern request says of its client, in `_meta`.
#[derive(Debug)]
pub struct Introduction {
    pub version: Cow<'static, str>,
    pub client: Result<Client, ErrorData>,
}

#[derive(Deserialize)]
struct Meta<'a> {
    #[serde(borrow, rename = "io.modelcontextprotocol/protocolVersion")]
    version: Option<&'a RawValue>,
    #[serde(borrow, rename = "io.modelcontextprotocol/clientCapabilities")]
    capabilities: Option<&'a RawValue>,
    #[serde(borrow, rename = "io.modelcontextprotocol/clientInfo")]
    info: Option<&'a RawValue>,
}

impl Introduction {
    /// Reads `_meta`. Without a version there, the request is a legacy one.
    pub fn read(meta: &RawValue) -> Option<Self> {
        fn part<'a, T: Deserialize<'a>>(raw: Option<&'a RawValue>) -> Option<T> {
            serde_json::from_str(raw?.get()).ok()
        }
        let meta: Meta = part(Some(meta))?;
        let version: String = shortened(&part::<String>(meta.version)?, MAX_NAME).into();
        let Some(revision) = Revision::parse(&version) else {
            return Some(Self {
                client: Err(unsupported(&version)),
                version: version.into(),
            });
        };
        let client = part(meta.capabilities)
            .map(|capabilities| Client::new(revision, part(meta.info), capabilities))
            .ok_or_else(|| missing_meta("io.modelcontextprotocol/clientCapabilities"));
        Some(Self {
            version: revision.as_str().into(),
            client,
        })
    }
}

pub fn unsupported(version: &str) -> ErrorData {
    ErrorData::new(
        ErrorCode::UNSUPPORTED_PROTOCOL_VERSION,
        format!("unsupported protocol version {}", quoted(version)),
        Some(json!({ "supported": Revision::ALL, "requested": version })),
    )
}

/// The error for a request that follows no handshake and names no revision.
pub fn not_introduced() -> ErrorData {
    missing_meta(
        "io.modelcontextprotocol/protocolVersion and io.modelcontextprotocol/clientCapabilities \
         (a client of 2025-11-25 or older sends `initialize` first instead)",
    )
}

fn missing_meta(keys: &str) -> ErrorData {
    ErrorData::invalid_params(format!("the request's `_meta` needs {keys}"), None)
}
