//! The one route that every call takes, whatever its transport.

use std::{panic::AssertUnwindSafe, pin::pin};

use futures::FutureExt;
use prompthost_core::{
    long_work,
    model::{ErrorKind, text::quoted},
};
use rmcp::{
    ErrorData, Peer, RoleServer, Service,
    model::{
        ClientRequest, ErrorCode, JsonRpcResponse, JsonRpcVersion2_0, RequestId, RequestMetaObject,
        ServerResult, SubscriptionFilter,
    },
    service::RequestContext,
};

use super::{content, context::Handler, limits, observation::Observation, subject};
use crate::mcp::outgoing::to_json;

/// A request that has been read.
pub struct Call {
    pub id: RequestId,
    pub method: &'static str,
    pub meta: RequestMetaObject,
    pub request: ClientRequest,
}

impl Handler {
    /// Returns the whole JSON-RPC response. Dropping the future cancels the call.
    pub async fn answer(&self, call: Call, peer: Peer<RoleServer>) -> Result<String, ErrorData> {
        let guarded = pin!(AssertUnwindSafe(self.respond(call, peer)).catch_unwind());
        // A call runs only while its caller, and its session, keep up with reading answers.
        let owner = self.caller.owner();
        let paced = pin!(self.server.unread.pace(&owner, guarded));
        let outcome = match &self.session {
            Some(session) => session.channel.backpressure.pace(paced).await,
            None => paced.await,
        };
        outcome.unwrap_or_else(|_| Err(ErrorData::internal_error("the server panicked", None)))
    }

    async fn respond(&self, call: Call, peer: Peer<RoleServer>) -> Result<String, ErrorData> {
        let Call {
            id,
            method,
            meta,
            request,
        } = call;
        limits::check(&request)?;
        if !self.server.live.is_settled() {
            Box::pin(subject::wait_for_plugins(self, &request)).await;
        }
        let observation = Observation::start(self, method, &request).await;
        let mut context = RequestContext::new(id.clone(), peer);
        context.meta = meta;
        let outcome = self.dispatch(request, context).await;
        if let Some(observation) = observation {
            let by_rmcp = outcome.as_ref().err().map(|error| match error.code {
                ErrorCode::INTERNAL_ERROR => ErrorKind::Internal,
                _ => ErrorKind::InvalidArgument,
            });
            observation.end(self.failure.get().copied().or(by_rmcp));
        }
        let mut result = outcome.map_err(|error| match error.code {
            ErrorCode::METHOD_NOT_FOUND => unknown_method(method),
            _ => error,
        })?;
        if self.client.revision.is_modern() {
            content::name_the_server(&mut result);
        }
        let is_long = content::size(&result) > long_work::MANY_BYTES;
        let jsonrpc = JsonRpcVersion2_0;
        Ok(long_work::run(is_long, || {
            to_json(&JsonRpcResponse {
                jsonrpc,
                id,
                result,
            })
        }))
    }

    async fn dispatch(
        &self,
        mut request: ClientRequest,
        context: RequestContext<RoleServer>,
    ) -> Result<ServerResult, ErrorData> {
        // rmcp acknowledges a listen before it calls the handler, and no later change may be missed.
        if let ClientRequest::SubscriptionsListenRequest(listen) = &mut request {
            Box::pin(self.start_listening(&mut listen.params.notifications)).await?;
        }
        self.handle_request(request, context).await
    }

    /// Subscribes to the resources of `filter` that exist, and takes the others out of it.
    async fn start_listening(&self, filter: &mut SubscriptionFilter) -> Result<(), ErrorData> {
        let place = self.session().and_then(|session| session.start_waiting());
        let place = place.map_err(|error| self.fail(error))?;
        let listener = self.server.changes.listener(&self.caller);
        if let Some(uris) = &mut filter.resource_subscriptions {
            listener
                .subscribe_all(uris)
                .await
                .map_err(|error| self.fail(error))?;
        }
        self.listening.get_or_init(|| (listener, place));
        Ok(())
    }
}

pub fn unknown_method(method: &str) -> ErrorData {
    let message = format!("unknown method {}", quoted(method));
    ErrorData::new(ErrorCode::METHOD_NOT_FOUND, message, None)
}
