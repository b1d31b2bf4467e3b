//! A session's way back to its client, for notices and questions.

use std::sync::{Arc, OnceLock};

use prompthost_core::model::{Error, ErrorKind, Result};
use rmcp::{
    Peer, RoleServer,
    model::{
        ClientResult, CustomResult, GetExtensions, PromptListChangedNotification,
        ResourceListChangedNotification, ResourceUpdatedNotification,
        ResourceUpdatedNotificationParam, ServerNotification, ServerRequest,
        ToolListChangedNotification,
    },
    service::{PeerRequestOptions, RequestHandle},
};
use serde_json::Value;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio_util::sync::CancellationToken;

use super::{
    backpressure::{Backpressure, Permit},
    changes::{Listener, Notice},
    outgoing::Sink,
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
    /// Puts a question to the client. `None` if no result comes.
    pub async fn ask(&self, mut question: ServerRequest) -> Result<Option<Value>> {
        let place = self.start_waiting()?;
        question.extensions_mut().insert(self.sink.clone());
        let exchange = async {
            let (peer, options) = (&self.channel.peer, PeerRequestOptions::no_options());
            let handle = peer.send_cancellable_request(question, options).await;
            let mut form = OpenForm(Some((handle.ok()?, place)));
            let response = (&mut form.0.as_mut()?.0.rx).await;
            form.0 = None;
            match response {
                Ok(Ok(ClientResult::CustomResult(CustomResult(result)))) => Some(result),
                _ => None,
            }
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
struct OpenForm(Option<(RequestHandle<RoleServer>, OwnedSemaphorePermit)>);

impl Drop for OpenForm {
    fn drop(&mut self) {
        if let Some((handle, place)) = self.0.take() {
            tokio::spawn(async move {
                let _ = handle.cancel(None).await;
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
