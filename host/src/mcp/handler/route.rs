//! The one route that every call takes, whatever its transport.

use std::{panic::AssertUnwindSafe, pin::pin};

use futures::FutureExt;
use prompthost_core::{
    long_work::MANY_BYTES,
    model::{self, ErrorKind, text::quoted},
};
use rmcp::{
    ErrorData, Peer, RoleServer, Service,
    model::{
        ClientRequest, ErrorCode, JsonRpcResponse, JsonRpcVersion2_0, RequestId, RequestMetaObject,
        SubscriptionFilter,
    },
    service::RequestContext,
};

use super::{content, context::Handler, limits, observation::Observation, subject};
use crate::mcp::outgoing::to_json_of_size;

/// A request that has been read.
pub struct Call {
    pub id: RequestId,
    pub method: &'static str,
    pub meta: RequestMetaObject,
    pub request: Box<ClientRequest>,
}

impl Handler {
    /// Returns the whole JSON-RPC response. Dropping the future cancels the call.
    pub async fn answer(&self, call: Call, peer: Peer<RoleServer>) -> Result<String, ErrorData> {
        let responding = pin!(self.respond(call, peer));
        let guarded = pin!(AssertUnwindSafe(responding).catch_unwind());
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
            mut request,
        } = call;
        limits::check(&request)?;
        if !self.server.live.is_settled() {
            Box::pin(subject::wait_for_plugins(self, &request)).await;
        }
        let observation = Observation::start(self, method, &request).await;
        let mut context = RequestContext::new(id.clone(), peer);
        context.meta = meta;
        // rmcp acknowledges a listen before it calls the handler, and no later change may be missed.
        let ready = match &mut *request {
            ClientRequest::SubscriptionsListenRequest(it) => {
                Box::pin(self.start_listening(&mut it.params.notifications)).await
            }
            _ => Ok(()),
        };
        let outcome = match ready {
            Ok(()) => self.handle_request(*request, context).await,
            Err(error) => Err(self.fail(error)),
        };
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
        let (size, jsonrpc) = (content::size(&result), JsonRpcVersion2_0);
        // Counted before it is written out, or any number of large answers could be in that step.
        if let Some(session) = self.session.as_ref().filter(|_| size > MANY_BYTES) {
            session.permit.answered(size);
        }
        let response = JsonRpcResponse {
            jsonrpc,
            id,
            result,
        };
        Ok(to_json_of_size(&response, size))
    }

    /// Subscribes to the resources of `filter` that exist, and takes the others out of it.
    async fn start_listening(&self, filter: &mut SubscriptionFilter) -> model::Result<()> {
        let place = self.session()?.start_waiting()?;
        let listener = self.server.changes.listener(&self.caller);
        if let Some(uris) = &mut filter.resource_subscriptions {
            listener.subscribe_all(uris).await?;
        }
        self.listening.get_or_init(|| (listener, place));
        Ok(())
    }
}

pub fn unknown_method(method: &str) -> ErrorData {
    let message = format!("unknown method {}", quoted(method));
    ErrorData::new(ErrorCode::METHOD_NOT_FOUND, message, None)
}
