//! What is known about the client behind a request.

use std::sync::Arc;

use prompthost_core::model::{
    MAX_NAME,
    text::{quoted, shortened},
};
use rmcp::{
    ErrorData,
    model::{ElicitationCapability, ErrorCode, InitializeRequestParams, RequestMetaObject},
};
use serde_json::{Value, json};

use super::revision::Revision;
use crate::{
    clients::{Loses, Quirks},
    config::ServerConfig,
};

const VERSION: &str = "io.modelcontextprotocol/protocolVersion";
const CAPABILITIES: &str = "io.modelcontextprotocol/clientCapabilities";
const INFO: &str = "io.modelcontextprotocol/clientInfo";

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
    pub fn new(revision: Revision, name: &str, has_forms: bool) -> Self {
        Self {
            revision,
            quirks: Quirks::of(name),
            name: shortened(name, MAX_NAME).into(),
            installation: None,
            has_forms: has_forms && revision.has_elicitation(),
        }
    }

    pub fn of(handshake: &InitializeRequestParams) -> Self {
        Self::new(
            Revision::negotiate(handshake.protocol_version.as_str()),
            &handshake.client_info.name,
            has_forms(handshake.capabilities.elicitation.as_ref()),
        )
    }

    /// A legacy client that has not introduced itself yet.
    pub fn unknown() -> Self {
        Self::new(Revision::NEWEST_LEGACY, "", false)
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

/// An empty `elicitation` object means forms; one with only `url` does not.
fn has_forms(elicitation: Option<&ElicitationCapability>) -> bool {
    elicitation.is_some_and(|it| it.form.is_some() || it.url.is_none())
}

/// What a modern request says of its client, in `_meta`.
#[derive(Debug)]
pub struct Introduction {
    pub version: String,
    pub client: Result<Client, ErrorData>,
}

impl Introduction {
    /// Without a version in `_meta`, the request is a legacy one.
    pub fn read(meta: &mut RequestMetaObject) -> Option<Self> {
        let version = shortened(meta.get(VERSION)?.as_str()?, MAX_NAME).into_owned();
        // rmcp would refuse the request for a fault in a capability that this server never uses.
        if let Some(Value::Object(offered)) = meta.get_mut(CAPABILITIES) {
            offered.retain(|name, _| name == "elicitation");
        }
        let revision = Revision::parse(&version).ok_or_else(|| unsupported(&version));
        let client = revision.and_then(|revision| {
            let offered = meta.client_capabilities();
            let offered = offered.ok_or_else(|| missing_meta(CAPABILITIES))?;
            let name = meta.get(INFO).and_then(|info| info["name"].as_str());
            Ok(Client::new(
                revision,
                name.unwrap_or_default(),
                has_forms(offered.elicitation.as_ref()),
            ))
        });
        Some(Self { version, client })
    }
}

pub fn unsupported(version: &str) -> ErrorData {
    ErrorData::new(
        ErrorCode::UNSUPPORTED_PROTOCOL_VERSION,
        format!("unsupported protocol version {}", quoted(version)),
        Some(json!({ "supported": Revision::ALL.map(Revision::version), "requested": version })),
    )
}

/// The error for a request that follows no handshake and names no revision.
pub fn not_introduced() -> ErrorData {
    missing_meta(&format!(
        "{VERSION} and {CAPABILITIES} (a client of 2025-11-25 or older sends `initialize` first instead)"
    ))
}

fn missing_meta(keys: &str) -> ErrorData {
    ErrorData::invalid_params(format!("the request's `_meta` needs {keys}"), None)
}
