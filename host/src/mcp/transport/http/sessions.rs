//! The sessions of legacy HTTP clients.

use std::{collections::HashMap, ops::Deref, sync::Arc, time::Duration};

use futures::{Stream, StreamExt, stream};
use http::{HeaderValue, StatusCode};
use parking_lot::Mutex;
use prompthost_core::model::Caller;
use rmcp::transport::common::server_side_http::session_id;
use tokio::{
    sync::{mpsc, watch},
    time::Instant,
};
use tokio_util::sync::CancellationToken;

use super::response::Refusal;
use crate::{
    auth::{Authenticator, Credentials, Lapse},
    loader::Live,
    mcp::{outgoing::Outgoing, server::Server, transport::session::Session},
    shares::{Claim, Share, Shares},
};

/// A session ends after this long with no request and no open stream.
const MAX_IDLE: Duration = Duration::from_secs(3600);
/// When there is no room, one idle for this long gives way. Most clients never say goodbye.
const IDLE_WHEN_FULL: Duration = Duration::from_secs(60);

/// How long a session outlasts its OAuth token.
const TIME_TO_RENEW: Duration = Duration::from_secs(30);

type Table = HashMap<HeaderValue, Arc<HttpSession>>;

#[derive(Default)]
pub struct Sessions {
    table: Arc<Mutex<Table>>,
    shares: Arc<Shares>,
}

pub struct HttpSession {
    pub id: HeaderValue,
    pub protocol: Session,
    caller: Caller,
    /// That with which the caller last logged in.
    credentials: watch::Sender<Credentials>,
    share: Mutex<Option<Share>>,
    /// Messages that belong to no request wait here for the client's GET.
    notices: tokio::sync::Mutex<mpsc::UnboundedReceiver<Outgoing>>,
    usage: Mutex<Usage>,
}

struct Usage {
    leases: usize,
    last: Instant,
    /// Ends the newest GET stream.
    stream: CancellationToken,
}

impl Sessions {
    pub fn open(
        &self,
        server: &Arc<Server>,
        authenticator: &Arc<Authenticator>,
        caller: Caller,
        credentials: Credentials,
    ) -> Result<Lease, Refusal> {
        let mut table = self.table.lock();
        let capacity = server.live.server().http.max_sessions;
        let claim = Claim::new(&caller.owner(), 1, capacity);
        let share = self.shares.try_take(claim.clone()).or_else(|| {
            let is_greedy = self.shares.is_over_share(&claim);
            let rivals = table
                .values()
                .filter(|it| !is_greedy || it.caller == caller);
            let idlest = rivals.max_by_key(|session| session.idle());
            let idlest = idlest.filter(|it| it.idle() >= IDLE_WHEN_FULL)?.clone();
            idlest.close(&mut table);
            Some(self.shares.count(claim))
        });
        if share.is_none() {
            let message =
                "too many sessions; one caller gets a share of `max_sessions` under [http]";
            return Err(Refusal::new(StatusCode::SERVICE_UNAVAILABLE, message));
        }
        let (sink, notices) = mpsc::unbounded_channel();
        let session = Arc::new(HttpSession {
            id: HeaderValue::from_str(&session_id()).expect("a UUID is ASCII"),
            protocol: Session::open(server, caller.clone(), sink),
            caller,
            credentials: watch::Sender::new(credentials),
            share: share.into(),
            notices: notices.into(),
            usage: Mutex::new(Usage {
                leases: 0,
                last: Instant::now(),
                stream: CancellationToken::new(),
            }),
        });
        table.insert(session.id.clone(), session.clone());
        tokio::spawn(expire(
            session.clone(),
            self.table.clone(),
            authenticator.clone(),
            server.live.clone(),
        ));
        Ok(Lease::new(session))
    }

    /// A session id is not a login, so another caller's session counts as unknown.
    pub fn find(
        &self,
        id: &HeaderValue,
        caller: &Caller,
        credentials: Credentials,
    ) -> Result<Lease, Refusal> {
        let session = self.table.lock().get(id).cloned();
        let session = session
            .filter(|session| session.caller == *caller)
            .ok_or_else(|| {
                let message = "unknown or expired session; send `initialize` to start a new one";
                Refusal::new(StatusCode::NOT_FOUND, message)
            })?;
        if *session.credentials.borrow() != credentials {
            session.credentials.send_replace(credentials);
        }
        Ok(Lease::new(session))
    }

    pub fn end(&self, session: &HttpSession) {
        session.close(&mut self.table.lock());
    }
}

/// Ends the session, and so its subscriptions, once it is idle or its caller can no longer log in.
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
    session.close(&mut table.lock());
}

impl HttpSession {
    fn close(&self, table: &mut Table) {
        self.protocol.closing().cancel();
        self.share.lock().take();
        table.remove(&self.id);
    }

    fn idle(&self) -> Duration {
        let usage = self.usage.lock();
        match usage.leases {
            0 => usage.last.elapsed(),
            _ => Duration::ZERO,
        }
    }
}

/// A session in use, which therefore does not expire.
pub struct Lease(Arc<HttpSession>);

impl Lease {
    fn new(session: Arc<HttpSession>) -> Self {
        session.usage.lock().leases += 1;
        Self(session)
    }

    /// The session's notices. This ends any earlier stream, whose connection may be dead.
    pub fn notices(self) -> impl Stream<Item = Outgoing> + Send + 'static {
        let replaced = self.protocol.closing().child_token();
        std::mem::replace(&mut self.usage.lock().stream, replaced.clone()).cancel();
        let next = |lease: Self| async move {
            let message = lease.notices.lock().await.recv().await?;
            Some((message, lease))
        };
        stream::unfold(self, next).take_until(replaced.cancelled_owned())
    }
}

impl Deref for Lease {
    type Target = HttpSession;

    fn deref(&self) -> &HttpSession {
        &self.0
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        let mut usage = self.usage.lock();
        usage.leases -= 1;
        usage.last = Instant::now();
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{config::Config, loader::Transport};

    fn server(max_sessions: usize) -> Arc<Server> {
        let mut config = Config::default();
        config.server.http.max_sessions = max_sessions;
        Server::new(Live::start(config, Transport::Http))
    }

    fn open(sessions: &Sessions, server: &Arc<Server>) -> Result<Lease, Refusal> {
        sessions.open(
            server,
            &Authenticator::new(false).into(),
            Caller::Anonymous,
            Credentials::of(
                &Default::default(),
                [127, 0, 0, 1].into(),
                &server.live.server(),
            ),
        )
    }

    /// Opens a session that was last used so many seconds ago.
    fn idle_for(seconds: u64, sessions: &Sessions, server: &Arc<Server>) -> Arc<HttpSession> {
        let session = open(sessions, server).ok().unwrap().0.clone();
        session.usage.lock().last -= Duration::from_secs(seconds);
        session
    }

    fn is_known(sessions: &Sessions, session: &HttpSession) -> bool {
        sessions.table.lock().contains_key(&session.id)
    }

    #[tokio::test]
    async fn a_session_ends_after_an_idle_hour_unless_it_has_a_stream() {
        let (sessions, server) = (Sessions::default(), server(3));
        let [recent, streaming, old] =
            [3_590, 3_601, 3_601].map(|seconds| idle_for(seconds, &sessions, &server));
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
        let (sessions, server) = (Sessions::default(), server(2));
        let [recent, old] = [50, 60].map(|seconds| idle_for(seconds, &sessions, &server));
        assert!(open(&sessions, &server).is_ok());
        assert!(!is_known(&sessions, &old) && old.protocol.closing().is_cancelled());
        assert!(open(&sessions, &server).is_err());
        assert!(is_known(&sessions, &recent));
    }
}
