//! rmcp's `Peer`, through which a handler sends notifications.
//!
//! Requests skip the loop behind it, since its two tasks for each would add a fifth to what a call
//! costs.

use std::convert::Infallible;

use rmcp::{
    Peer, RoleServer, ServerHandler,
    model::{ClientJsonRpcMessage, ServerJsonRpcMessage},
    transport::Transport,
};
use tokio::sync::{mpsc, oneshot};
use tokio_util::{sync::CancellationToken, task::TaskTracker};

use super::outgoing::{Kind, Outgoing, Sink, to_json};

pub struct PeerTransport {
    /// Cancelled when the session is dropped.
    pub dropped: CancellationToken,
    /// For messages that belong to no request.
    pub notices: Sink,
    /// Cancelled in turn, which ends whatever waits for the client.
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
    let dropped = CancellationToken::new();
    dropped.cancel();
    let transport = PeerTransport {
        dropped,
        notices: mpsc::unbounded_channel().0,
        closing: CancellationToken::new(),
        calls: TaskTracker::new(),
    };
    transport.start()
}

/// Sends a notification or a question. The receiver returns once it has been written.
pub fn send(sink: &Sink, message: &ServerJsonRpcMessage) -> oneshot::Receiver<()> {
    let (_written, done) = oneshot::channel();
    let _ = sink.send(Outgoing {
        json: to_json(message),
        kind: Kind::FromServer { _written },
    });
    done
}

impl Transport<RoleServer> for PeerTransport {
    type Error = Infallible;

    fn send(
        &mut self,
        message: ServerJsonRpcMessage,
    ) -> impl Future<Output = Result<(), Infallible>> + Send + 'static {
        let done = send(&self.notices, &message);
        async move {
            let _ = done.await;
            Ok(())
        }
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        self.dropped.cancelled().await;
        self.closing.cancel();
        self.calls.close();
        self.calls.wait().await;
        None
    }

    async fn close(&mut self) -> Result<(), Infallible> {
        Ok(())
    }
}
