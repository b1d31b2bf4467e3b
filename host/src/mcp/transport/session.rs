//! A session, on stdio or HTTP: its handshake, batches, back-pressure and cancellations.

use std::{collections::HashMap, sync::Arc};

use arc_swap::ArcSwapOption;
use futures::future::poll_immediate;
use parking_lot::Mutex;
use prompthost_core::model::Caller;
use rmcp::{
    ErrorData,
    model::{ClientRequest, RequestId},
};
use tokio::{
    sync::mpsc,
    task::{self, AbortHandle},
};
use tokio_util::{
    sync::{CancellationToken, DropGuard},
    task::TaskTracker,
};

use super::frame::{self, Frame, Incoming};
use crate::mcp::{
    backpressure::{Backpressure, Footprint, Permit},
    channel::{Channel, InSession},
    client::Client,
    handler::{Call, Handler, boxed},
    outgoing::{Kind, Outgoing, Sink, encode_error},
    peer::PeerTransport,
    server::Server,
};

/// Bytes of the answers to one batch.
const MAX_BATCH_ANSWER: usize = 32 << 20;

/// Dropping it ends the session, once every request delivered has its answer.
pub struct Session {
    server: Arc<Server>,
    caller: Arc<Caller>,
    channel: Arc<Channel>,
    handshake: ArcSwapOption<Client>,
    _dropped: DropGuard,
    /// The calls that could not be answered at once.
    calls: TaskTracker,
    /// By their tasks, since a client may use one id twice.
    cancellable: Arc<Mutex<HashMap<task::Id, (RequestId, AbortHandle)>>>,
}

impl Session {
    /// Messages that belong to no request go to `notices`.
    pub fn open(server: &Arc<Server>, caller: Caller, notices: Sink) -> Self {
        let dropped = CancellationToken::new();
        let (closing, calls) = (server.stopping.child_token(), TaskTracker::new());
        let transport = PeerTransport {
            dropped: dropped.clone(),
            notices,
            closing: closing.clone(),
            calls: calls.clone(),
        };
        Self {
            server: server.clone(),
            caller: caller.into(),
            channel: Channel::new(transport.start(), closing).into(),
            handshake: ArcSwapOption::empty(),
            _dropped: dropped.drop_guard(),
            calls,
            cancellable: Arc::default(),
        }
    }

    /// Takes `client` as introduced, though its handshake may have gone to another process.
    pub fn introduce(&self, client: Client) {
        self.handshake.store(Some(Arc::new(client)));
    }

    /// Sends notices of changed lists from now on, as a handshake would have it do.
    pub fn follow_changes(&self) {
        (self.channel).listener(|| self.server.changes.listener(&self.caller));
    }

    /// Whether `id` is of a question that this process put to the client.
    pub fn has_asked(&self, id: &RequestId) -> bool {
        self.channel.questions.has_asked(id)
    }

    /// Cancelled when nothing more will come from the client. Cancel it to say so.
    pub fn closing(&self) -> &CancellationToken {
        &self.channel.closing
    }

    /// Waits until every answer so far has been written.
    pub async fn flushed(&self) {
        self.channel.backpressure.idle().await;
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
                let backpressure = &self.channel.backpressure;
                backpressure.room().await;
                let (parts, receiver) = mpsc::unbounded_channel();
                tokio::spawn(gather(receiver, sink.clone(), backpressure.clone()));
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
        match message {
            Incoming::Ignored => {}
            Incoming::Invalid(id, error) => self.refuse(id, error, sink).await,
            Incoming::Request(request) => {
                let accepted = request.accept(self.handshake.load().as_deref());
                match accepted {
                    Ok((client, call)) => self.start(client, call, size, sink).await,
                    Err((id, error)) => self.refuse(Some(id), error, sink).await,
                }
            }
            // Dropping the call is what stops its guest.
            Incoming::Cancel(id) => {
                let mut calls = self.cancellable.lock();
                let mut named = calls.extract_if(|_, it| it.0 == id);
                named.next().inspect(|(_, (_, call))| call.abort());
            }
            Incoming::Response(id, outcome) => {
                self.channel.questions.close(&id, outcome.ok());
            }
        }
    }

    async fn start(&self, client: Client, call: Call, size: Footprint, sink: &Sink) {
        // Noted here, in order, since a client may send further requests without waiting. A gateway
        // that shares one process among its clients sends a handshake for each.
        if let ClientRequest::InitializeRequest(_) = *call.request {
            self.introduce(client.clone());
        }
        self.channel.backpressure.room().await;
        let session = InSession {
            channel: self.channel.clone(),
            permit: self.channel.backpressure.permit(size),
            sink: sink.clone(),
        };
        let handler = Handler::new(&self.server, &self.caller, client, Some(session));
        let (id, peer) = (call.id.clone(), self.channel.peer.clone());
        let mut answering = boxed(|| async move {
            let id = Some(call.id.clone());
            let json = handler.answer(call, peer).await;
            let json = json.unwrap_or_else(|error| encode_error(id.clone(), error));
            let InSession { sink, permit, .. } = handler.session.expect("it was given one");
            move || respond(&sink, id, json, permit)
        });
        // Most calls never wait, and a task would add a fifth to what they cost.
        if let Some(send) = poll_immediate(&mut answering).await {
            return send();
        }
        let (all, mut cancellable) = (self.cancellable.clone(), self.cancellable.lock());
        let call = self.calls.spawn(async move {
            let send = answering.await;
            // Aborting comes too late for a task that is in its last step.
            if all.lock().remove(&task::id()).is_some() {
                send();
            }
        });
        cancellable.insert(call.id(), (id, call.abort_handle()));
    }

    async fn refuse(&self, id: Option<RequestId>, error: ErrorData, sink: &Sink) {
        let backpressure = &self.channel.backpressure;
        backpressure.room().await;
        let json = encode_error(id.clone(), error);
        respond(sink, id, json, backpressure.permit(Footprint::default()));
    }
}

fn respond(sink: &Sink, id: Option<RequestId>, json: String, _permit: Arc<Permit>) {
    _permit.answered(json.len());
    let kind = Kind::Response { id, _permit };
    // A closed sink means that the client has gone.
    let _ = sink.send(Outgoing { json, kind });
}

/// Joins the answers to a batch into one array.
async fn gather(
    mut parts: mpsc::UnboundedReceiver<Outgoing>,
    sink: Sink,
    backpressure: Arc<Backpressure>,
) {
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
        respond(
            &sink,
            None,
            array,
            backpressure.permit(Footprint::default()),
        );
    }
}
