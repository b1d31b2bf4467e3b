//! The sessions of legacy HTTP clients.
//!
//! Any replica serves a session's requests, knowing only its id. Its subscriptions and its stream
//! are with one replica, its *home*: at first the one that took the handshake. Other replicas answer
//! 404 to what needs them, so that a proxy tries the next, or the client starts a new session.

use std::{
    collections::{HashMap, VecDeque},
    hash::BuildHasher,
    ops::Deref,
    sync::Arc,
    time::Duration,
};

use futures::{Stream, StreamExt, stream};
use http::{HeaderValue, StatusCode};
use parking_lot::Mutex;
use prompthost_core::model::Caller;
use tokio::{
    sync::{mpsc, watch},
    time::Instant,
};
use tokio_util::sync::CancellationToken;

use super::{response::Refusal, session_id};
use crate::{
    auth::{Authenticator, Credentials, Lapse},
    loader::Live,
    mcp::{
        client::Client,
        outgoing::Outgoing,
        revision::Revision,
        server::Server,
        transport::{frame::Incoming, session::Session},
    },
    shares::{Claim, Share, Shares},
    telemetry::Counted,
};

/// A session is put away after this long with no request and no open stream.
const MAX_IDLE: Duration = Duration::from_secs(3600);
/// When there is no room, one idle for this long gives way. Most clients never say goodbye.
const IDLE_WHEN_FULL: Duration = Duration::from_secs(60);

/// How long a session outlasts its OAuth token.
const TIME_TO_RENEW: Duration = Duration::from_secs(30);

/// Closed sessions whose [`Fate`] is remembered.
const MAX_CLOSED: usize = 16_384;

pub struct Sessions {
    server: Arc<Server>,
    authenticator: Arc<Authenticator>,
    table: Arc<Mutex<Table>>,
    shares: Arc<Shares>,
}

/// The id and, unless the handshake was here, the caller's name. Only the replica that took the
/// handshake knows whose an id is. Elsewhere each caller who sends it gets a session of their own.
type Key = (HeaderValue, Option<String>);

#[derive(Default)]
struct Table {
    open: HashMap<Key, Arc<HttpSession>>,
    /// By a hash of the id and the caller's name, and the oldest first.
    closed: VecDeque<(u64, Fate)>,
}

/// What becomes of a closed session if its client comes back.
#[derive(Clone, Copy, PartialEq)]
enum Fate {
    /// It was deleted, or its subscriptions are lost.
    Ended,
    /// This replica is still its home.
    Resumable,
}

pub struct HttpSession {
    key: Key,
    pub protocol: Session,
    pub revision: Revision,
    caller: Caller,
    /// That with which the caller last logged in.
    credentials: watch::Sender<Credentials>,
    share: Mutex<Option<(Share, Counted)>>,
    /// Messages that belong to no request wait here for the client's GET.
    notices: tokio::sync::Mutex<mpsc::UnboundedReceiver<Outgoing>>,
    usage: Mutex<Usage>,
}

struct Usage {
    leases: usize,
    last: Instant,
    /// Ends the newest GET stream.
    stream: CancellationToken,
    is_home: bool,
    has_subscribed: bool,
    /// Whether lists may have changed with no notice kept for the client.
    has_gap: bool,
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
            session.close(&mut table);
        }
        let (client, fate) = table.recall(id, caller)?;
        // A copy, since the request's own would keep its connection's whole buffer.
        let id = HeaderValue::from_bytes(id.as_bytes()).map_err(|_| unknown())?;
        let key = (id, Some(caller.name().to_owned()));
        let session = self.insert(&mut table, key, client, caller, credentials)?;
        let mut usage = session.usage.lock();
        (usage.is_home, usage.has_gap) = (fate == Some(Fate::Resumable), true);
        drop(usage);
        Ok(session)
    }

    /// Ends a session on this replica. The others put theirs away once it is idle.
    pub fn end(&self, id: &HeaderValue, caller: &Caller) -> Result<(), Refusal> {
        let mut table = self.table.lock();
        match table.get(id, caller)? {
            Some(session) => session.close(&mut table),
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
            idlest.close(table);
            Some(self.shares.count(claim))
        });
        if share.is_none() {
            let message =
                "too many sessions; one caller gets a share of `max_sessions` under [http]";
            return Err(Refusal::new(StatusCode::SERVICE_UNAVAILABLE, message));
        }
        let metrics = self.server.http_metrics();
        let (sink, notices) = mpsc::unbounded_channel();
        let session = Arc::new(HttpSession {
            key: key.clone(),
            protocol: Session::open(&self.server, caller.clone(), sink),
            revision: client.revision,
            caller: caller.clone(),
            credentials: watch::Sender::new(credentials),
            share: share.map(|it| (it, metrics.sessions.count())).into(),
            notices: notices.into(),
            usage: Mutex::new(Usage {
                leases: 0,
                last: Instant::now(),
                stream: CancellationToken::new(),
                is_home: true,
                has_subscribed: false,
                has_gap: false,
            }),
        });
        session.protocol.introduce(client);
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

impl Table {
    /// A session id is not a login, so another caller's session counts as unknown.
    fn get(&self, id: &HeaderValue, caller: &Caller) -> Result<Option<Arc<HttpSession>>, Refusal> {
        let get = |name| self.open.get(&(id.clone(), name));
        match get(None).or_else(|| get(Some(caller.name().to_owned()))) {
            Some(session) if session.caller.name() != caller.name() => Err(unknown()),
            session => Ok(session.cloned()),
        }
    }

    /// What is known of a session that is not open here.
    fn recall(&self, id: &HeaderValue, caller: &Caller) -> Result<(Client, Option<Fate>), Refusal> {
        let (client, hash) = (
            session_id::client(id).ok_or_else(unknown)?,
            self.hash(id, caller),
        );
        match self.closed.iter().rfind(|it| it.0 == hash).map(|it| it.1) {
            Some(Fate::Ended) => Err(unknown()),
            fate => Ok((client, fate)),
        }
    }

    fn remember(&mut self, id: &HeaderValue, caller: &Caller, fate: Fate) {
        if self.closed.len() == MAX_CLOSED {
            self.closed.pop_front();
        }
        self.closed.push_back((self.hash(id, caller), fate));
    }

    fn hash(&self, id: &HeaderValue, caller: &Caller) -> u64 {
        self.open.hasher().hash_one((id, caller.name()))
    }
}

fn unknown() -> Refusal {
    let message = "unknown or expired session; send `initialize` to start a new one";
    Refusal::new(StatusCode::NOT_FOUND, message)
}

fn away_from_home() -> Refusal {
    let message = "this session's subscriptions and stream are on another replica, or were lost in \
                   a restart; send `initialize` to start a new session";
    Refusal::new(StatusCode::NOT_FOUND, message)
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
    session.close(&mut table.lock());
}

impl HttpSession {
    pub fn id(&self) -> &HeaderValue {
        &self.key.0
    }

    /// Refuses a message that only another replica could act on.
    pub fn admit(&self, message: &Incoming) -> Result<(), Refusal> {
        match message {
            Incoming::Request(request)
                if matches!(
                    &*request.method,
                    "resources/subscribe" | "resources/unsubscribe"
                ) =>
            {
                let mut usage = self.usage.lock();
                // A closing session may have released its stream already.
                if !usage.is_home || self.protocol.closing().is_cancelled() {
                    return Err(away_from_home());
                }
                usage.has_subscribed |= request.method == "resources/subscribe";
                Ok(())
            }
            Incoming::Response(id, _) if !self.protocol.has_asked(id) => {
                let message = "this answers a question from another replica, or from before a \
                               restart; get the prompt again and pass the answer with its arguments";
                Err(Refusal::new(StatusCode::NOT_FOUND, message))
            }
            _ => Ok(()),
        }
    }

    /// Readies the session for a stream, and returns whether the client may have missed a notice.
    pub fn take_stream(&self, is_released: bool) -> Result<bool, Refusal> {
        let mut usage = self.usage.lock();
        usage.is_home |= is_released;
        if !usage.is_home {
            return Err(away_from_home());
        }
        self.protocol.follow_changes();
        Ok(std::mem::take(&mut usage.has_gap))
    }

    pub fn has_subscribed(&self) -> bool {
        self.usage.lock().has_subscribed
    }

    fn close(&self, table: &mut Table) {
        self.protocol.closing().cancel();
        // By a second call, its key may be a successor's.
        if self.share.lock().take().is_none() {
            return;
        }
        table.open.remove(&self.key);
        let usage = self.usage.lock();
        if usage.has_subscribed {
            table.remember(self.id(), &self.caller, Fate::Ended);
        } else if usage.is_home {
            table.remember(self.id(), &self.caller, Fate::Resumable);
        }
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

impl Clone for Lease {
    fn clone(&self) -> Self {
        Self::new(self.0.clone())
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
