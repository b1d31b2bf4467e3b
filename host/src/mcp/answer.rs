//! Whole JSON-RPC responses as text, with the fields and codes of each revision.

use std::time::Duration;

use rmcp::{
    ErrorData,
    model::{ErrorCode, JsonRpcError, RequestId},
};
use serde_json::json;

use super::{
    json::{Fields, Json, to_json},
    revision::Revision,
};
use crate::{
    long_work,
    model::{Error, ErrorKind, Object},
};

/// This server's name and version.
pub struct ServerInfo;

impl Fields for ServerInfo {
    fn write(&self, json: &mut Json) {
        json.key("name").word(env!("CARGO_PKG_NAME"));
        json.key("version").word(env!("CARGO_PKG_VERSION"));
    }
}

/// A result whose own fields are those of `T`.
pub struct Answer<'a, T> {
    body: T,
    result_type: &'static str,
    cache: Option<CacheHints>,
    meta: Option<&'a Object>,
}

struct CacheHints {
    ttl_ms: u64,
    cache_scope: &'static str,
}

impl<'a, T: Fields> Answer<'a, T> {
    pub fn new(body: T) -> Self {
        Self {
            body,
            result_type: "complete",
            cache: None,
            meta: None,
        }
    }

    pub fn input_required(body: T) -> Self {
        Self {
            result_type: "input_required",
            ..Self::new(body)
        }
    }

    pub fn cacheable(mut self, ttl: Duration, public: bool) -> Self {
        self.cache = Some(CacheHints {
            // The largest integer that JavaScript clients can hold.
            ttl_ms: ttl.as_millis().min((1 << 53) - 1) as u64,
            cache_scope: if public { "public" } else { "private" },
        });
        self
    }

    pub fn with_meta(mut self, meta: Option<&'a Object>) -> Self {
        self.meta = meta;
        self
    }

    /// The response to request `id`.
    pub fn encode(self, id: &RequestId, revision: Revision) -> String {
        // Room for the envelope, and for escapes in ordinary text.
        let body = self.body.size_hint();
        let mut json = Json::with_capacity(320 + body + body / 16);
        let write = |json: &mut Json| {
            json.key("jsonrpc").word("2.0");
            json.key("id").value(id);
            json.key("result").object(|json| {
                self.body.write(json);
                if revision.is_modern() {
                    self.stamp(json);
                } else {
                    json.optional("_meta", self.meta);
                }
            });
        };
        long_work::run(body > long_work::MANY_BYTES, || json.object(write));
        json.finish()
    }

    /// The fields that every modern result has.
    fn stamp(&self, json: &mut Json) {
        json.key("resultType").word(self.result_type);
        if let Some(cache) = &self.cache {
            json.key("ttlMs").value(&cache.ttl_ms);
            json.key("cacheScope").word(cache.cache_scope);
        }
        json.key("_meta").object(|json| {
            if let Some(own) = self.meta {
                own.write(json);
            }
            json.key("io.modelcontextprotocol/serverInfo")
                .object(|json| ServerInfo.write(json));
        });
    }
}

/// An error response. The id is left out where the request's could not be read.
pub fn encode_error(id: Option<RequestId>, error: ErrorData) -> String {
    to_json(&JsonRpcError::new(id, error))
}

/// A failed call with the code that `revision` gives it. `uri` is the resource asked for, if any.
pub fn wire_error(error: Error, uri: Option<&str>, revision: Revision) -> ErrorData {
    let code = match error.kind {
        ErrorKind::NotFound if uri.is_some() && !revision.is_modern() => {
            ErrorCode::RESOURCE_NOT_FOUND
        }
        ErrorKind::NotFound | ErrorKind::InvalidArgument => ErrorCode::INVALID_PARAMS,
        ErrorKind::Denied
        | ErrorKind::Unavailable
        | ErrorKind::Internal
        | ErrorKind::Trap
        | ErrorKind::Limit => ErrorCode::INTERNAL_ERROR,
    };
    ErrorData::new(code, error.message, uri.map(|uri| json!({ "uri": uri })))
}
