//! A session's way back to its client, for notices and questions.

use std::sync::{Arc, OnceLock};

use prompthost_core::model::{Error, ErrorKind, Result};
use rmcp::{
    Peer, RoleServer,
    model::{
        CancelledNotification, CancelledNotificationParam, JsonRpcMessage,
        PromptListChangedNotification, RequestId, ResourceListChangedNotification,
        ResourceUpdatedNotification, ResourceUpdatedNotificationParam, ServerNotification,
        ServerRequest, ToolListChangedNotification,
    },
};
use serde_json::Value;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio_util::sync::CancellationToken;

use super::{
    backpressure::{Backpressure, Permit},
    changes::{Listener, Notice},
    outgoing::Sink,
    peer,
    questions::Questions,
};

/// Open questions and listens in one session.
const MAX_WAITING: usize = 256;
/// Each keeps its request, so a larger one than this counts as several.
const PLACE: usize = 1 << 20;

pub struct Channel {
    pub peer: Peer<RoleServer>,
    pub backpressure: Arc<Backpressure>,
    /// Cancelled when nothing more will come from the client.
    pub closing: CancellationToken,
    pub questions: Questions,
    waiting: Arc<Semaphore>,
    /// A legacy client's subscriptions, which last as long as its session.
    listener: OnceLock<Arc<Listener>>,
}

impl Channel {
    pub fn new(peer: Peer<RoleServer>, closing: CancellationToken) -> Self {
        Self {
            peer,
            backpressure: Arc::default(),
            closing,
            questions: Questions::default(),
            waiting: Arc::new(Semaphore::new(MAX_WAITING)),
            listener: OnceLock::new(),
        }
    }

    /// The session's listener. From the first call on, its notices go to the client.
    pub fn listener(&self, new: impl FnOnce() -> Listener) -> &Listener {
        self.listener.get_or_init(|| {
            let listener = Arc::new(new());
            let (source, peer) = (listener.clone(), self.peer.clone());
            let forward = async move {
                loop {
                    let _ = peer.send_notification(source.next().await.into()).await;
                }
            };
            tokio::spawn(self.closing.clone().run_until_cancelled_owned(forward));
            listener
        })
    }
}

/// One request's part in its session.
pub struct InSession {
    pub channel: Arc<Channel>,
    pub permit: Arc<Permit>,
    /// Where its answer will go.
    pub sink: Sink,
}

impl InSession {
    /// Puts a question to the client, beside the request that caused it. `None` if no result comes.
    pub async fn ask(&self, question: ServerRequest) -> Result<Option<Value>> {
        let place = Some(self.start_waiting()?);
        let exchange = async {
            let (id, result) = self.channel.questions.open();
            let written = peer::send(&self.sink, &JsonRpcMessage::request(question, id.clone()));
            let session = self;
            let _form = OpenForm { session, id, place };
            let _ = written.await;
            result.await.ok()
        };
        let outcome = self.channel.closing.run_until_cancelled(exchange).await;
        Ok(outcome.flatten())
    }

    /// Moves this request from those in flight to those that wait for the client.
    pub fn start_waiting(&self) -> Result<OwnedSemaphorePermit> {
        let places = self.permit.size.div_ceil(PLACE).clamp(1, MAX_WAITING) as u32;
        let place = self.channel.waiting.clone().try_acquire_many_owned(places);
        let place = place.map_err(|_| {
            let message = format!(
                "this client already has {MAX_WAITING} open questions and listens, counting a \
                 request once for each MiB; end one first"
            );
            Error::new(ErrorKind::Unavailable, message)
        })?;
        self.permit.release();
        Ok(place)
    }
}

/// Tells the client to close a form whose answer is no longer awaited.
struct OpenForm<'a> {
    session: &'a InSession,
    id: RequestId,
    place: Option<OwnedSemaphorePermit>,
}

impl Drop for OpenForm<'_> {
    fn drop(&mut self) {
        if self.session.channel.questions.close(&self.id, None) {
            let params = CancelledNotificationParam::new(Some(self.id.clone()), None);
            let notice = JsonRpcMessage::notification(CancelledNotification::new(params).into());
            let (written, place) = (peer::send(&self.session.sink, &notice), self.place.take());
            tokio::spawn(async move {
                let _ = written.await;
                drop(place);
            });
        }
    }
}

impl From<Notice> for ServerNotification {
    fn from(notice: Notice) -> Self {
        match notice {
            Notice::Prompts => PromptListChangedNotification::default().into(),
            Notice::Resources => ResourceListChangedNotification::default().into(),
            Notice::Tools => ToolListChangedNotification::default().into(),
            Notice::Updated(uri) => {
                ResourceUpdatedNotification::new(ResourceUpdatedNotificationParam::new(uri)).into()
            }
        }
    }
}
