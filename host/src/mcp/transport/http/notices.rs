//! A legacy session's stream of notices, and how it moves to another replica.
//!
//! Only the session's home serves the stream, since no other replica can tell whether there are
//! subscriptions to miss. A home that stops with none says so in the id of a last event. The client
//! sends that id as `Last-Event-ID` when it reconnects, and whichever replica it reaches takes over.

use futures::{StreamExt, stream};
use http::HeaderMap;
use rmcp::model::{ServerJsonRpcMessage, ServerNotification};
use uuid::Uuid;

use super::{
    response::{self, Refusal, Response},
    sessions::Lease,
};
use crate::mcp::{changes::Notice, outgoing::to_json, revision::Revision, server::Server};

/// Starts the id of the event with which a home lets go.
const RELEASED: &str = "released-";

pub fn respond(session: Lease, headers: &HeaderMap, server: &Server) -> Result<Response, Refusal> {
    let last = headers.get("last-event-id");
    let is_released = last.is_some_and(|it| it.as_bytes().starts_with(RELEASED.as_bytes()));
    let mut first = String::new();
    if session.take_stream(is_released)? {
        let tools = server.live.server().tools.then_some(Notice::Tools);
        for notice in [Notice::Prompts, Notice::Resources]
            .into_iter()
            .chain(tools)
        {
            // An id takes the place of the one that released the session, which is good only once.
            first += &format!("id: {}\n{}", Uuid::new_v4(), event(notice));
        }
    }
    let (ending, stopping) = (session.clone(), server.stopping.clone());
    let last = async move {
        (stopping.is_cancelled() && !ending.has_subscribed()).then(|| release(ending.revision))
    };
    let notices = session.notices().map(|it| response::event(&it.json));
    let first = stream::iter((!first.is_empty()).then_some(first));
    let last = stream::once(last).flat_map(stream::iter);
    Ok(response::event_stream(first.chain(notices).chain(last)))
}

fn release(revision: Revision) -> String {
    let rest = match revision.has_empty_events() {
        true => "data:\n\n".to_owned(),
        false => event(Notice::Prompts),
    };
    // The official clients try twice, and a lone server must be back by then.
    format!("id: {RELEASED}{}\nretry: 1500\n{rest}", Uuid::new_v4())
}

fn event(notice: Notice) -> String {
    let message = ServerJsonRpcMessage::notification(ServerNotification::from(notice));
    response::event(&to_json(&message))
}
