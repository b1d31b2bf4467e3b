//! What the handler knows of the call that it answers.

use std::{
    pin::Pin,
    sync::{Arc, OnceLock},
};

use prompthost_core::model::{Caller, Error, ErrorKind, Result};
use rmcp::{ErrorData, model::ErrorCode};
use serde_json::json;
use tokio::sync::OwnedSemaphorePermit;

use crate::{
    catalog::Catalog,
    config::ServerConfig,
    mcp::{changes::Listener, channel::InSession, client::Client, server::Server},
};

/// One is made for each call.
pub struct Handler {
    pub(super) server: Arc<Server>,
    pub(super) caller: Arc<Caller>,
    pub(super) client: Client,
    /// Absent for a stateless HTTP request, which gets one response and nothing else.
    pub session: Option<InSession>,
    /// Why the call failed, which neither its code nor a failure sent as a result would tell.
    pub(super) failure: OnceLock<ErrorKind>,
    /// The subscriptions of a listen, and its place among the calls that wait.
    pub(super) listening: OnceLock<(Listener, OwnedSemaphorePermit)>,
}

impl Handler {
    pub fn new(
        server: &Arc<Server>,
        caller: &Arc<Caller>,
        client: Client,
        session: Option<InSession>,
    ) -> Self {
        Self {
            server: server.clone(),
            caller: caller.clone(),
            client,
            session,
            failure: OnceLock::new(),
            listening: OnceLock::new(),
        }
    }

    pub(super) fn config(&self) -> Arc<ServerConfig> {
        self.server.live.server()
    }

    pub(super) async fn catalog(&self) -> Arc<Catalog> {
        self.server.live.catalog_for(&self.caller).await
    }

    pub(super) fn session(&self) -> Result<&InSession> {
        let message = "this method needs a session; send `initialize` first";
        self.session.as_ref().ok_or_else(|| Error::invalid(message))
    }

    /// A legacy session's subscriptions.
    pub(super) fn listener(&self) -> Result<&Listener> {
        let new = || self.server.changes.listener(&self.caller);
        Ok(self.session()?.channel.listener(new))
    }

    /// Records that the call failed, and gives the error for the client.
    pub(super) fn fail(&self, error: Error) -> ErrorData {
        let code = match self.failure.get_or_init(|| error.kind) {
            ErrorKind::NotFound | ErrorKind::InvalidArgument => ErrorCode::INVALID_PARAMS,
            ErrorKind::Denied
            | ErrorKind::Unavailable
            | ErrorKind::Internal
            | ErrorKind::Trap
            | ErrorKind::Limit => ErrorCode::INTERNAL_ERROR,
        };
        ErrorData::new(code, error.message, None)
    }

    /// The same for a call about a resource. rmcp changes the code for a modern client.
    pub(super) fn fail_at(&self, uri: &str, error: Error) -> ErrorData {
        let is_absent = error.kind == ErrorKind::NotFound;
        let mut error = self.fail(error);
        error.data = Some(json!({ "uri": uri }));
        if is_absent {
            error.code = ErrorCode::RESOURCE_NOT_FOUND;
        }
        error
    }
}

/// Like `Box::pin`, but the future is made in its place, so that its kilobytes are not copied.
pub fn boxed<F: Future>(make: impl FnOnce() -> F) -> Pin<Box<F>> {
    Box::into_pin(Box::write(Box::new_uninit(), make()))
}
