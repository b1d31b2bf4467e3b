//! The open sessions, and what is remembered of closed ones.

use std::{
    collections::{HashMap, VecDeque},
    hash::BuildHasher,
    sync::Arc,
};

use http::{HeaderValue, StatusCode};
use prompthost_core::model::Caller;

use super::session::{HttpSession, Key};
use crate::mcp::{
    client::Client,
    transport::http::{response::Refusal, session_id},
};

/// Closed sessions whose [`Fate`] is remembered.
const MAX_CLOSED: usize = 16_384;

#[derive(Default)]
pub struct Table {
    pub open: HashMap<Key, Arc<HttpSession>>,
    /// By a hash of the id and the caller's name, and the oldest first.
    closed: VecDeque<(u64, Fate)>,
}

/// What becomes of a closed session if its client comes back.
#[derive(Clone, Copy, PartialEq)]
pub enum Fate {
    /// It was deleted, or its subscriptions are lost.
    Ended,
    /// This replica is still its home.
    Resumable,
}

impl Table {
    /// A session id is not a login, so another caller's session counts as unknown.
    pub fn get(
        &self,
        id: &HeaderValue,
        caller: &Caller,
    ) -> Result<Option<Arc<HttpSession>>, Refusal> {
        let get = |name| self.open.get(&(id.clone(), name));
        match get(None).or_else(|| get(Some(caller.name().to_owned()))) {
            Some(session) if session.caller.name() != caller.name() => Err(unknown()),
            session => Ok(session.cloned()),
        }
    }

    /// What is known of a session that is not open here.
    pub fn recall(
        &self,
        id: &HeaderValue,
        caller: &Caller,
    ) -> Result<(Client, Option<Fate>), Refusal> {
        let (client, hash) = (
            session_id::client(id).ok_or_else(unknown)?,
            self.hash(id, caller),
        );
        match self.closed.iter().rfind(|it| it.0 == hash).map(|it| it.1) {
            Some(Fate::Ended) => Err(unknown()),
            fate => Ok((client, fate)),
        }
    }

    pub fn close(&mut self, session: &HttpSession) {
        // By a second call, its key may be a successor's.
        if !session.release() {
            return;
        }
        self.open.remove(&session.key);
        if session.has_subscribed() {
            self.remember(session.id(), &session.caller, Fate::Ended);
        } else if session.is_home() {
            self.remember(session.id(), &session.caller, Fate::Resumable);
        }
    }

    pub fn remember(&mut self, id: &HeaderValue, caller: &Caller, fate: Fate) {
        if self.closed.len() == MAX_CLOSED {
            self.closed.pop_front();
        }
        self.closed.push_back((self.hash(id, caller), fate));
    }

    fn hash(&self, id: &HeaderValue, caller: &Caller) -> u64 {
        self.open.hasher().hash_one((id, caller.name()))
    }
}

pub fn unknown() -> Refusal {
    let message = "unknown or expired session; send `initialize` to start a new one";
    Refusal::new(StatusCode::NOT_FOUND, message)
}
