//! Messages on their way to a client.

use std::sync::Arc;

use prompthost_core::long_work;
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
    to_json_of_size(message, 0)
}

/// `size` is about how many bytes it will take.
pub fn to_json_of_size(message: &impl Serialize, size: usize) -> String {
    /// More than any answer under the default output limit.
    const HUGE: usize = 16 << 20;
    const ROOM: usize = 4 << 10;
    let mut json = Vec::with_capacity(ROOM);
    // The faster writer reserves six times each text's size, which a huge answer cannot afford.
    let is_written = long_work::run(size > long_work::MANY_BYTES, || match size < HUGE {
        true => sonic_rs::to_writer(&mut json, message).is_ok(),
        false => serde_json::to_writer(&mut json, message).is_ok(),
    });
    // Only the length counts against a client that does not read.
    json.shrink_to(json.len() + 2 * ROOM);
    assert!(is_written, "messages have only strings as keys");
    // SAFETY: both writers emit only UTF-8, on which their own `to_string` relies in the same way.
    unsafe { String::from_utf8_unchecked(json) }
}

/// An error response. The id is left out where the request's could not be read.
pub fn encode_error(id: Option<RequestId>, error: ErrorData) -> String {
    to_json(&JsonRpcError::new(id, error))
}
