//! One session: its stream, and whether this replica is its home.

use std::{ops::Deref, sync::Arc, time::Duration};

use futures::{Stream, StreamExt, stream};
use http::{HeaderValue, StatusCode};
use parking_lot::Mutex;
use prompthost_core::model::Caller;
use tokio::{
    sync::{mpsc, watch},
    time::Instant,
};
use tokio_util::sync::CancellationToken;

use crate::{
    auth::Credentials,
    mcp::{
        client::Client,
        outgoing::Outgoing,
        revision::Revision,
        server::Server,
        transport::{frame::Incoming, http::response::Refusal, session::Session},
    },
    shares::Share,
    telemetry::Counted,
};

/// The id and, unless the handshake was here, the caller's name. Only the replica that took the
/// handshake knows whose an id is. Elsewhere each caller who sends it gets a session of their own.
pub type Key = (HeaderValue, Option<String>);

pub struct HttpSession {
    pub(super) key: Key,
    pub protocol: Session,
    pub revision: Revision,
    pub(super) caller: Caller,
    /// That with which the caller last logged in.
    pub(super) credentials: watch::Sender<Credentials>,
    share: Mutex<Option<(Share, Counted)>>,
    /// Messages that belong to no request wait here for the client's GET.
    notices: tokio::sync::Mutex<mpsc::UnboundedReceiver<Outgoing>>,
    pub(super) usage: Mutex<Usage>,
}

pub(super) struct Usage {
    leases: usize,
    pub last: Instant,
    /// Ends the newest GET stream.
    stream: CancellationToken,
    is_home: bool,
    pub has_subscribed: bool,
    /// Whether lists may have changed with no notice kept for the client.
    has_gap: bool,
}

impl HttpSession {
    pub(super) fn open(
        server: &Arc<Server>,
        key: Key,
        client: Client,
        caller: &Caller,
        credentials: Credentials,
        share: Share,
    ) -> Arc<Self> {
        let counted = server.http_metrics().sessions.count();
        let (sink, notices) = mpsc::unbounded_channel();
        let session = Arc::new(Self {
            key,
            protocol: Session::open(server, caller.clone(), sink),
            revision: client.revision,
            caller: caller.clone(),
            credentials: watch::Sender::new(credentials),
            share: Some((share, counted)).into(),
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
        session
    }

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

    /// Ends its work and frees its share. Says whether it was still open.
    pub(super) fn release(&self) -> bool {
        self.protocol.closing().cancel();
        self.share.lock().take().is_some()
    }

    pub(super) fn is_home(&self) -> bool {
        self.usage.lock().is_home
    }

    /// Marks it as one that began elsewhere or earlier, and so may have missed a notice.
    pub(super) fn resume(&self, is_home: bool) {
        let mut usage = self.usage.lock();
        (usage.is_home, usage.has_gap) = (is_home, true);
    }

    pub(super) fn idle(&self) -> Duration {
        let usage = self.usage.lock();
        match usage.leases {
            0 => usage.last.elapsed(),
            _ => Duration::ZERO,
        }
    }
}

/// A session in use, which therefore does not expire.
pub struct Lease(pub(super) Arc<HttpSession>);

impl Lease {
    pub(super) fn new(session: Arc<HttpSession>) -> Self {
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

fn away_from_home() -> Refusal {
    let message = "this session's subscriptions and stream are on another replica, or were lost in \
                   a restart; send `initialize` to start a new session";
    Refusal::new(StatusCode::NOT_FOUND, message)
}
