//! The questions that a session has put to its client, and their ids.
//!
//! rmcp would number them from 0. Several replicas may ask in one session, and an answer that
//! reached the wrong one would then be taken for the answer to its own question.

use std::{collections::HashMap, ops::Range};

use parking_lot::Mutex;
use rmcp::model::RequestId;
use serde_json::Value;
use tokio::sync::oneshot;

pub struct Questions(Mutex<State>);

struct State {
    /// The ids given out so far.
    asked: Range<i64>,
    open: HashMap<i64, oneshot::Sender<Value>>,
}

impl Default for Questions {
    fn default() -> Self {
        // Some clients keep an id in 32 bits.
        let first = i64::from(getrandom::u32().unwrap_or_default() >> 2);
        Self(Mutex::new(State {
            asked: first..first,
            open: HashMap::new(),
        }))
    }
}

impl Questions {
    /// A new id, and where the result that carries it will arrive.
    pub fn open(&self) -> (RequestId, oneshot::Receiver<Value>) {
        let (sender, result) = oneshot::channel();
        let mut state = self.0.lock();
        let id = state.asked.end;
        state.asked.end += 1;
        state.open.insert(id, sender);
        (RequestId::Number(id), result)
    }

    /// Ends a question, with the client's result if there is one. Returns whether it was open.
    pub fn close(&self, id: &RequestId, result: Option<Value>) -> bool {
        let Some(sender) = number(id).and_then(|id| self.0.lock().open.remove(&id)) else {
            return false;
        };
        if let Some(result) = result {
            let _ = sender.send(result);
        }
        true
    }

    /// Whether `id` is of a question from here, open or not.
    pub fn has_asked(&self, id: &RequestId) -> bool {
        number(id).is_some_and(|id| self.0.lock().asked.contains(&id))
    }
}

/// Some clients send a number back as text.
fn number(id: &RequestId) -> Option<i64> {
    match id {
        RequestId::Number(number) => Some(*number),
        RequestId::String(text) => text.parse().ok(),
    }
}
