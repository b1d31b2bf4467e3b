//! rmcp's `Peer`, through which a handler sends notifications and questions.
//!
//! The loop behind it numbers the questions and pairs them with the client's responses. Requests
//! skip that loop, since its two tasks for each would add a fifth to what a call costs.

use std::convert::Infallible;

use rmcp::{
    Peer, RoleServer, ServerHandler,
    model::{ClientJsonRpcMessage, GetExtensions, JsonRpcMessage, ServerJsonRpcMessage},
    transport::Transport,
};
use tokio::sync::{mpsc, oneshot};
use tokio_util::{sync::CancellationToken, task::TaskTracker};

use super::outgoing::{Kind, Outgoing, Sink, to_json};

pub struct PeerTransport {
    /// The client's responses. They end when its input does.
    pub responses: mpsc::UnboundedReceiver<ClientJsonRpcMessage>,
    /// For messages that belong to no request.
    pub notices: Sink,
    /// Cancelled after the last response, which ends whatever waits for the client.
    pub closing: CancellationToken,
    /// The peer stays open for as long as one of these may use it.
    pub calls: TaskTracker,
}

struct NoRequests;

impl ServerHandler for NoRequests {}

impl PeerTransport {
    pub fn start(self) -> Peer<RoleServer> {
        let running = rmcp::service::serve_directly(NoRequests, self, None);
        let peer = running.peer().clone();
        tokio::spawn(running.waiting());
        peer
    }
}

/// For requests that have no session, and so no way back to their client.
pub fn closed() -> Peer<RoleServer> {
    let transport = PeerTransport {
        responses: mpsc::unbounded_channel().1,
        notices: mpsc::unbounded_channel().0,
        closing: CancellationToken::new(),
        calls: TaskTracker::new(),
    };
    transport.start()
}

impl Transport<RoleServer> for PeerTransport {
    type Error = Infallible;

    /// A question that carries a [`Sink`] goes there, beside the request that caused it.
    fn send(
        &mut self,
        message: ServerJsonRpcMessage,
    ) -> impl Future<Output = Result<(), Infallible>> + Send + 'static {
        let beside = match &message {
            JsonRpcMessage::Request(question) => question.request.extensions().get::<Sink>(),
            _ => None,
        };
        let (_written, done) = oneshot::channel();
        let _ = beside.unwrap_or(&self.notices).send(Outgoing {
            json: to_json(&message),
            kind: Kind::FromServer { _written },
        });
        async move {
            let _ = done.await;
            Ok(())
        }
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        let response = self.responses.recv().await;
        if response.is_none() {
            self.closing.cancel();
            self.calls.close();
            self.calls.wait().await;
        }
        response
    }

    async fn close(&mut self) -> Result<(), Infallible> {
        Ok(())
    }
}
