//! The terms of one call to a plugin, and what it can answer.

use std::sync::Arc;

use prompthost_core::model::{Completion, Draft, Rendering};
use tokio::time::Instant;

use crate::shares::Owner;

/// What a guest can ask of its `context`.
pub trait Context: Send + Sync {
    /// A JSON object.
    fn settings(&self) -> &str;
    /// Turns one of the plugin's own URIs into the one that clients use.
    fn publish(&self, uri: &mut String);
}

/// The terms of one call.
pub struct Call {
    /// Absent during `describe`.
    pub context: Option<Arc<dyn Context>>,
    pub owner: Owner,
    pub deadline: Instant,
    /// Whether it belongs to a request that is already under way, which a full queue does not refuse.
    pub follow_up: bool,
}

/// An optional interface of the contract.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Interface {
    Prompts,
    Resources,
    Completions,
    Skills,
}

/// A prompt's answer as it leaves the guest.
pub enum PromptReply {
    Done(Rendering<Draft>),
    Ask {
        message: String,
        arguments: Vec<String>,
    },
}

/// A completer's answer.
pub enum Offer {
    /// For the host to filter and order.
    Candidates(Vec<String>),
    Ranked(Completion),
}
