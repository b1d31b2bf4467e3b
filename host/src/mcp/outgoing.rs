//! Messages on their way to a client.

use std::sync::Arc;

use rmcp::{
    ErrorData,
    model::{JsonRpcError, RequestId},
};
use serde::Serialize;
use tokio::sync::{mpsc, oneshot};

use super::backpressure::Permit;

/// Its writer drops it once it is written.
pub struct Outgoing {
    pub json: String,
    pub kind: Kind,
}

pub enum Kind {
    Response {
        id: Option<RequestId>,
        _permit: Arc<Permit>,
    },
    /// A notification or a question, whose sender waits for it to be written.
    FromServer { _written: oneshot::Sender<()> },
}

/// Where messages go: stdout, or the response to one HTTP request. It needs no bound of its own,
/// since every message in it holds a permit or a waiting sender.
pub type Sink = mpsc::UnboundedSender<Outgoing>;

pub fn to_json(message: &impl Serialize) -> String {
    let mut json = sonic_rs::to_string(message).expect("messages have only strings as keys");
    // The writer reserves six times a text's size, and only the length counts against a client.
    json.shrink_to(8 << 10);
    json
}

/// An error response. The id is left out where the request's could not be read.
pub fn encode_error(id: Option<RequestId>, error: ErrorData) -> String {
    to_json(&JsonRpcError::new(id, error))
}
