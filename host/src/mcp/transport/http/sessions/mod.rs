//! The sessions of legacy HTTP clients.
//!
//! Any replica serves a session's requests, knowing only its id. Its subscriptions and its stream
//! are with one replica, its *home*: at first the one that took the handshake. Other replicas answer
//! 404 to what needs them, so that a proxy tries the next, or the client starts a new session.

mod session;
mod table;

use std::{sync::Arc, time::Duration};

use http::{HeaderValue, StatusCode};
use parking_lot::Mutex;
use prompthost_core::model::Caller;

pub use self::session::Lease;
use self::{
    session::{HttpSession, Key},
    table::{Fate, Table, unknown},
};
use super::{response::Refusal, session_id};
use crate::{
    auth::{Authenticator, Credentials, Lapse},
    loader::Live,
    mcp::{client::Client, server::Server},
    shares::{Claim, Shares},
};

/// A session is put away after this long with no request and no open stream.
const MAX_IDLE: Duration = Duration::from_secs(3600);
/// When there is no room, one idle for this long gives way. Most clients never say goodbye.
const IDLE_WHEN_FULL: Duration = Duration::from_secs(60);

/// How long a session outlasts its OAuth token.
const TIME_TO_RENEW: Duration = Duration::from_secs(30);

pub struct Sessions {
    server: Arc<Server>,
    authenticator: Arc<Authenticator>,
    table: Arc<Mutex<Table>>,
    shares: Arc<Shares>,
}

impl Sessions {
    pub fn new(server: Arc<Server>, authenticator: Arc<Authenticator>) -> Self {
        Self {
            server,
            authenticator,
            table: Arc::default(),
            shares: Arc::default(),
        }
    }

    /// Starts a session for a handshake.
    pub fn open(
        &self,
        client: Client,
        caller: &Caller,
        credentials: Credentials,
    ) -> Result<Lease, Refusal> {
        let key = (session_id::new(&client), None);
        self.insert(&mut self.table.lock(), key, client, caller, credentials)
    }

    /// The session of that id, which is made anew if another process began it or it was put away.
    pub fn find(
        &self,
        id: &HeaderValue,
        caller: &Caller,
        credentials: Credentials,
    ) -> Result<Lease, Refusal> {
        let mut table = self.table.lock();
        if let Some(session) = table.get(id, caller)? {
            if session.caller == *caller {
                if *session.credentials.borrow() != credentials {
                    session.credentials.send_replace(credentials);
                }
                return Ok(Lease::new(session));
            }
            // A renewed token has other groups, and nothing may go on under the old ones.
            table.close(&session);
        }
        let (client, fate) = table.recall(id, caller)?;
        // A copy, since the request's own would keep its connection's whole buffer.
        let id = HeaderValue::from_bytes(id.as_bytes()).map_err(|_| unknown())?;
        let key = (id, Some(caller.name().to_owned()));
        let session = self.insert(&mut table, key, client, caller, credentials)?;
        session.resume(fate == Some(Fate::Resumable));
        Ok(session)
    }

    /// Ends a session on this replica. The others put theirs away once it is idle.
    pub fn end(&self, id: &HeaderValue, caller: &Caller) -> Result<(), Refusal> {
        let mut table = self.table.lock();
        match table.get(id, caller)? {
            Some(session) => table.close(&session),
            None => drop(table.recall(id, caller)?),
        }
        table.remember(id, caller, Fate::Ended);
        Ok(())
    }

    fn insert(
        &self,
        table: &mut Table,
        key: Key,
        client: Client,
        caller: &Caller,
        credentials: Credentials,
    ) -> Result<Lease, Refusal> {
        let capacity = self.server.live.server().http.max_sessions;
        let claim = Claim::new(&caller.owner(), 1, capacity);
        let share = self.shares.try_take(claim.clone()).or_else(|| {
            let is_greedy = self.shares.is_over_share(&claim);
            let rivals = (table.open.values()).filter(|it| !is_greedy || it.caller == *caller);
            let idlest = rivals.max_by_key(|session| session.idle());
            let idlest = idlest.filter(|it| it.idle() >= IDLE_WHEN_FULL)?.clone();
            table.close(&idlest);
            Some(self.shares.count(claim))
        });
        let Some(share) = share else {
            let message =
                "too many sessions; one caller gets a share of `max_sessions` under [http]";
            return Err(Refusal::new(StatusCode::SERVICE_UNAVAILABLE, message));
        };
        let session = HttpSession::open(
            &self.server,
            key.clone(),
            client,
            caller,
            credentials,
            share,
        );
        table.open.insert(key, session.clone());
        tokio::spawn(expire(
            session.clone(),
            self.table.clone(),
            self.authenticator.clone(),
            self.server.live.clone(),
        ));
        Ok(Lease::new(session))
    }
}

/// Closes the session, and so ends its subscriptions, once it is idle or its caller can no longer log in.
async fn expire(
    session: Arc<HttpSession>,
    table: Arc<Mutex<Table>>,
    authenticator: Arc<Authenticator>,
    live: Live,
) {
    let idling = async {
        while let Some(rest) = MAX_IDLE.checked_sub(session.idle()) {
            tokio::time::sleep(rest).await;
        }
    };
    let lapse = async {
        let mut renewals = session.credentials.subscribe();
        loop {
            let credentials = renewals.borrow_and_update().clone();
            let lapsing = async {
                if authenticator
                    .lapse(&live, &credentials, &session.caller)
                    .await
                    == Lapse::Expired
                {
                    tokio::time::sleep(TIME_TO_RENEW).await;
                }
            };
            tokio::select! {
                () = lapsing => return,
                _ = renewals.changed() => {}
            }
        }
    };
    tokio::select! {
        () = idling => {}
        () = lapse => {}
        () = session.protocol.closing().cancelled() => {}
    }
    table.lock().close(&session);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{config::Config, loader::Transport};

    fn sessions(max_sessions: usize) -> Sessions {
        let mut config = Config::default();
        config.server.http.max_sessions = max_sessions;
        let server = Server::new(Live::start(config, Transport::Http));
        Sessions::new(server, Authenticator::new(false).into())
    }

    fn credentials(sessions: &Sessions) -> Credentials {
        let config = sessions.server.live.server();
        Credentials::of(&Default::default(), [127, 0, 0, 1].into(), &config)
    }

    fn open(sessions: &Sessions) -> Result<Lease, Refusal> {
        sessions.open(Client::unknown(), &Caller::Anonymous, credentials(sessions))
    }

    /// Opens a session that was last used so many seconds ago.
    fn idle_for(seconds: u64, sessions: &Sessions) -> Arc<HttpSession> {
        let session = open(sessions).ok().unwrap().0.clone();
        session.usage.lock().last -= Duration::from_secs(seconds);
        session
    }

    fn is_known(sessions: &Sessions, session: &HttpSession) -> bool {
        sessions.table.lock().open.contains_key(&session.key)
    }

    #[tokio::test]
    async fn a_session_is_put_away_after_an_idle_hour_unless_it_has_a_stream() {
        let sessions = sessions(3);
        let [recent, streaming, old] =
            [3_590, 3_601, 3_601].map(|seconds| idle_for(seconds, &sessions));
        let _stream = Lease::new(streaming.clone()).notices();
        // Each session's task takes its first look.
        tokio::time::sleep(Duration::from_millis(1)).await;
        assert_eq!(
            [recent, streaming, old].map(|session| is_known(&sessions, &session)),
            [true, true, false]
        );
    }

    #[tokio::test]
    async fn when_there_is_no_room_a_session_idle_for_a_minute_gives_way() {
        let sessions = sessions(2);
        let [recent, old] = [50, 60].map(|seconds| idle_for(seconds, &sessions));
        assert!(open(&sessions).is_ok());
        assert!(!is_known(&sessions, &old) && old.protocol.closing().is_cancelled());
        assert!(open(&sessions).is_err());
        assert!(is_known(&sessions, &recent));
    }

    #[tokio::test]
    async fn a_session_that_was_put_away_goes_on_unless_it_had_subscribed() {
        let sessions = sessions(2);
        let [plain, subscriber] = [3_601; 2].map(|seconds| idle_for(seconds, &sessions));
        subscriber.usage.lock().has_subscribed = true;
        tokio::time::sleep(Duration::from_millis(1)).await;
        let find = |it: &HttpSession| {
            assert!(!is_known(&sessions, it));
            (sessions.find(it.id(), &Caller::Anonymous, credentials(&sessions))).ok()
        };
        assert_eq!(find(&plain).unwrap().take_stream(false).ok(), Some(true));
        assert!(find(&subscriber).is_none());
    }
}
