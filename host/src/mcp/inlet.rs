//! The way into a session, shared by stdio and HTTP: the handshake, batches and back-pressure.

use std::sync::Arc;

use arc_swap::ArcSwapOption;
use futures::{FutureExt, future::poll_immediate};
use rmcp::{ErrorData, model::RequestId};
use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;

use super::{
    answer::encode_error,
    call::Call,
    client::Client,
    frame::{self, Accepted, Frame, Incoming},
    link::{Event, Finisher, Job, Kind, Link, Outgoing, Sink},
    load::{Footprint, Load, Ticket},
    server::Server,
    session::Session,
};
use crate::model::Caller;

/// Bytes of the answers to one batch.
const MAX_BATCH_ANSWER: usize = 32 << 20;

/// Dropping it ends the session, once every request delivered has its answer.
pub struct Inlet {
    session: Arc<Session>,
    events: mpsc::UnboundedSender<Event>,
    load: Arc<Load>,
    handshake: ArcSwapOption<Client>,
    closing: CancellationToken,
}

impl Inlet {
    /// Starts a session. Messages that belong to no request go to `notices`.
    pub fn open(server: &Arc<Server>, caller: Caller, notices: Sink) -> Self {
        let (events, receiver) = mpsc::unbounded_channel();
        let load = Arc::<Load>::default();
        let closing = server.stopping.child_token();
        let link = Link::new(receiver, notices, closing.clone());
        let running = rmcp::service::serve_directly(Finisher, link, None);
        let peer = running.peer().clone();
        let session = Session::new(server.clone(), caller, peer, load.clone(), closing.clone());
        tokio::spawn(running.waiting());
        Self {
            session: Arc::new(session),
            events,
            load,
            handshake: ArcSwapOption::empty(),
            closing,
        }
    }

    /// Cancelled when nothing more will come from the client. Cancel it to say so.
    pub fn closing(&self) -> &CancellationToken {
        &self.closing
    }

    /// Waits until every answer so far has been written.
    pub async fn flushed(&self) {
        self.load.idle().await;
    }

    /// Refuses a batch unless the session's revision has them.
    pub fn screen(&self, frame: Frame) -> Frame {
        let revision = self.handshake.load().as_ref().map(|it| it.revision);
        match frame {
            Frame::Batch(_) if !revision.is_some_and(|it| it.has_batches()) => {
                let message = "only a session of MCP 2025-03-26 may send batches";
                Frame::One(frame::invalid(None, message))
            }
            frame => frame,
        }
    }

    /// Takes a frame whose answer goes to `sink`, once there is room for it.
    pub async fn deliver(&self, frame: Frame, size: Footprint, sink: &Sink) {
        match self.screen(frame) {
            Frame::One(message) => self.take(message, size, sink).await,
            Frame::Batch(messages) => {
                self.load.room().await;
                let (parts, receiver) = mpsc::unbounded_channel();
                tokio::spawn(gather(receiver, sink.clone(), self.load.clone()));
                let share = Footprint {
                    bytes: size.bytes / messages.len(),
                    ..size
                };
                for message in messages {
                    self.take(message, share.clone(), &parts).await;
                }
            }
        }
    }

    async fn take(&self, message: Incoming, size: Footprint, sink: &Sink) {
        let event = match message {
            Incoming::Ignored => return,
            Incoming::Cancel(id) => Event::Cancel(id),
            Incoming::Response(id, outcome) => Event::Response(id, outcome),
            Incoming::Invalid(id, error) => return self.refuse(id, error, sink).await,
            Incoming::Request(request) => {
                let (id, accepted) = request.accept(self.handshake.load().as_deref());
                match accepted {
                    Err(error) => return self.refuse(Some(id), error, sink).await,
                    Ok(request) => {
                        self.note_handshake(&request);
                        self.load.room().await;
                        let ticket = self.load.ticket(size);
                        let session = self.session.clone();
                        let mut answer =
                            session.answer(id.clone(), request, ticket.clone()).boxed();
                        // Most calls never wait, and a task would add a fifth to what they cost.
                        match poll_immediate(&mut answer).await {
                            Some(json) => return send(sink, Some(id), json, ticket),
                            None => Event::Request(Job { id, answer, ticket }, sink.clone()),
                        }
                    }
                }
            }
        };
        let _ = self.events.send(event);
    }

    /// Done here, in order, since a client may send further requests without waiting. A gateway
    /// that shares one process among its clients sends a handshake for each.
    fn note_handshake(&self, request: &Accepted) {
        if let Call::Initialize(client) = &request.call {
            self.handshake.store(Some(Arc::new(client.clone())));
        }
    }

    async fn refuse(&self, id: Option<RequestId>, error: ErrorData, sink: &Sink) {
        self.load.room().await;
        let json = encode_error(id.clone(), error);
        respond(sink, id, json, self.load.ticket(Footprint::default()));
    }
}

fn respond(sink: &Sink, id: Option<RequestId>, json: String, ticket: Arc<Ticket>) {
    ticket.answered(json.len());
    send(sink, id, json, ticket);
}

fn send(sink: &Sink, id: Option<RequestId>, json: String, ticket: Arc<Ticket>) {
    let kind = Kind::Response {
        id,
        _ticket: ticket,
    };
    let _ = sink.send(Outgoing { json, kind });
}

/// Joins the answers to a batch into one array.
async fn gather(mut parts: mpsc::UnboundedReceiver<Outgoing>, sink: Sink, load: Arc<Load>) {
    let mut array = String::new();
    while let Some(part) = parts.recv().await {
        let Kind::Response { id, .. } = &part.kind else {
            let _ = sink.send(part);
            continue;
        };
        array.push(if array.is_empty() { '[' } else { ',' });
        if array.len() + part.json.len() <= MAX_BATCH_ANSWER {
            array.push_str(&part.json);
        } else {
            let limit = MAX_BATCH_ANSWER >> 20;
            let message = format!("the batch's answers exceed {limit} MiB; send this by itself");
            let error = ErrorData::internal_error(message, None);
            array.push_str(&encode_error(id.clone(), error));
        }
    }
    if !array.is_empty() {
        array.push(']');
        respond(&sink, None, array, load.ticket(Footprint::default()));
    }
}
