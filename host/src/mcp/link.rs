//! The rmcp transport of a session: parsed messages in, finished text out.
//!
//! rmcp's loop runs each request that has to wait, cancels it on request, and pairs our questions
//! with the client's responses. Its own parsing and result types are too slow for the hot path, so
//! a request crosses it as an extension of a `CustomRequest`, and an answer as ready JSON text.

use std::{collections::HashMap, convert::Infallible, sync::Arc};

use futures::future::BoxFuture;
use parking_lot::Mutex;

use rmcp::{
    ErrorData, RoleServer, Service,
    model::{
        CancelledNotification, CancelledNotificationParam, ClientJsonRpcMessage,
        ClientNotification, ClientRequest, ClientResult, CustomRequest, CustomResult,
        GetExtensions, JsonRpcMessage, RequestId, ServerConfig, ServerJsonRpcMessage, ServerResult,
    },
    service::{NotificationContext, OriginatingRequestId, RequestContext},
    transport::Transport,
};
use serde_json::Value;
use tokio::sync::{mpsc, oneshot};
use tokio_util::sync::CancellationToken;

use super::{answer::encode_error, json::to_json, load::Ticket};

/// A message for the client. Its writer drops it once it is written.
pub struct Outgoing {
    pub json: String,
    pub kind: Kind,
}

pub enum Kind {
    Response {
        id: Option<RequestId>,
        _ticket: Arc<Ticket>,
    },
    /// A notification or a question, whose sender waits for it to be written.
    Initiative { _written: oneshot::Sender<()> },
}

/// Where messages go: stdout, or the response to one HTTP request. It needs no bound of its own,
/// since every message in it holds a ticket or a waiting sender.
pub type Sink = mpsc::UnboundedSender<Outgoing>;

/// A request that could not be answered at once.
pub struct Job {
    pub id: RequestId,
    pub answer: BoxFuture<'static, String>,
    pub ticket: Arc<Ticket>,
}

pub enum Event {
    Request(Job, Sink),
    Cancel(RequestId),
    Response(RequestId, Result<Value, ErrorData>),
}

/// A job's answer in a form that rmcp's extensions can hold.
#[derive(Clone)]
struct Unfinished(Arc<Mutex<Option<BoxFuture<'static, String>>>>);

/// The rmcp service, which sees each job through.
pub struct Finisher;

impl Service<RoleServer> for Finisher {
    async fn handle_request(
        &self,
        _: ClientRequest,
        context: RequestContext<RoleServer>,
    ) -> Result<ServerResult, ErrorData> {
        let answer = context
            .extensions
            .get::<Unfinished>()
            .and_then(|it| it.0.lock().take());
        let answer = answer.expect("the link attaches a job to every request");
        // rmcp only signals a cancellation, and discards the result. Dropping the call is what stops the guest.
        let json = context
            .ct
            .run_until_cancelled(answer)
            .await
            .unwrap_or_default();
        Ok(ServerResult::CustomResult(CustomResult(Value::String(
            json,
        ))))
    }

    async fn handle_notification(
        &self,
        _: ClientNotification,
        _: NotificationContext<RoleServer>,
    ) -> Result<(), ErrorData> {
        Ok(())
    }

    /// Unused: the handshake is answered like any other call.
    fn get_info(&self) -> ServerConfig {
        ServerConfig::default()
    }
}

struct Pending {
    id: RequestId,
    sink: Sink,
    ticket: Arc<Ticket>,
}

pub struct Link {
    events: mpsc::UnboundedReceiver<Event>,
    /// For messages that belong to no request.
    notices: Sink,
    /// By a serial number that stands in for the client's id, which rmcp would lose an answer
    /// over if it were used twice.
    pending: HashMap<RequestId, Pending>,
    serial: i64,
    /// Cancelled after the last event, which ends whatever waits for the client.
    closing: CancellationToken,
}

impl Link {
    pub fn new(
        events: mpsc::UnboundedReceiver<Event>,
        notices: Sink,
        closing: CancellationToken,
    ) -> Self {
        Self {
            events,
            notices,
            pending: HashMap::new(),
            serial: 0,
            closing,
        }
    }

    fn translate(&mut self, event: Event) -> Option<ClientJsonRpcMessage> {
        Some(match event {
            Event::Request(job, sink) => {
                self.serial += 1;
                let serial = RequestId::Number(self.serial);
                let Job { id, answer, ticket } = job;
                self.pending
                    .insert(serial.clone(), Pending { id, sink, ticket });
                let mut request = CustomRequest::new("", None);
                request
                    .extensions
                    .insert(Unfinished(Arc::new(Mutex::new(Some(answer)))));
                JsonRpcMessage::request(ClientRequest::CustomRequest(request), serial)
            }
            Event::Cancel(id) => {
                let (serial, _) = self.pending.extract_if(|_, it| it.id == id).next()?;
                let params = CancelledNotificationParam::new(Some(serial), None);
                JsonRpcMessage::notification(ClientNotification::CancelledNotification(
                    CancelledNotification::new(params),
                ))
            }
            Event::Response(id, Ok(result)) => {
                JsonRpcMessage::response(ClientResult::CustomResult(CustomResult(result)), id)
            }
            Event::Response(id, Err(error)) => JsonRpcMessage::error(error, Some(id)),
        })
    }

    fn respond(&mut self, serial: &RequestId, json: impl FnOnce(&RequestId) -> String) {
        if let Some(Pending { id, sink, ticket }) = self.pending.remove(serial) {
            let json = json(&id);
            let kind = Kind::Response {
                id: Some(id),
                _ticket: ticket,
            };
            // A closed sink means that the client has gone.
            let _ = sink.send(Outgoing { json, kind });
        }
    }

    /// Sends a notification or question, beside the request that caused it if there is one.
    fn initiate(&self, message: &ServerJsonRpcMessage) -> oneshot::Receiver<()> {
        let cause = match message {
            JsonRpcMessage::Request(question) => {
                question.request.extensions().get::<OriginatingRequestId>()
            }
            _ => None,
        };
        let cause = cause.and_then(|serial| self.pending.get(&serial.0));
        let (_written, done) = oneshot::channel();
        let _ = cause.map_or(&self.notices, |it| &it.sink).send(Outgoing {
            json: to_json(message),
            kind: Kind::Initiative { _written },
        });
        done
    }
}

impl Transport<RoleServer> for Link {
    type Error = Infallible;

    fn send(
        &mut self,
        message: ServerJsonRpcMessage,
    ) -> impl Future<Output = Result<(), Infallible>> + Send + 'static {
        let mut written = None;
        match message {
            JsonRpcMessage::Response(response) => {
                if let ServerResult::CustomResult(CustomResult(Value::String(json))) =
                    response.result
                {
                    self.respond(&response.id, |_| json);
                }
            }
            // rmcp's own answer for a handler that panicked.
            JsonRpcMessage::Error(failure) => {
                if let Some(serial) = &failure.id {
                    self.respond(serial, |id| encode_error(Some(id.clone()), failure.error));
                }
            }
            message => written = Some(self.initiate(&message)),
        }
        async move {
            if let Some(written) = written {
                let _ = written.await;
            }
            Ok(())
        }
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        while let Some(event) = self.events.recv().await {
            if let Some(message) = self.translate(event) {
                return Some(message);
            }
        }
        self.closing.cancel();
        // Told that input has ended, rmcp would give the calls in flight only five seconds.
        // It asks again after each answer.
        if !self.pending.is_empty() {
            std::future::pending::<()>().await;
        }
        None
    }

    async fn close(&mut self) -> Result<(), Infallible> {
        Ok(())
    }
}
