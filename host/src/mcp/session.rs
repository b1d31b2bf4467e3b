//! A session's requests, and everything that needs a way back to the client.

use std::{
    panic::AssertUnwindSafe,
    pin::pin,
    sync::{Arc, OnceLock},
};

use futures::FutureExt;
use rmcp::{
    ErrorData, Peer, RoleServer,
    model::{
        ClientResult, CustomNotification, CustomRequest, CustomResult, RequestId,
        ServerNotification, ServerRequest, SubscriptionFilter,
    },
    service::{PeerRequestOptions, RequestHandle},
};
use serde_json::{Value, json};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio_util::sync::CancellationToken;

use super::{
    answer::encode_error,
    changes::{Listener, Notice},
    frame::Accepted,
    load::{Load, Ticket},
    server::{Origin, Server},
};
use crate::{
    model::{Caller, Error, ErrorKind, Object, Result},
    shares::Owner,
};

/// Open questions and listens in one session.
const MAX_WAITING: usize = 256;
/// Each keeps its request, so a larger one than this counts as several.
const PLACE: usize = 1 << 20;

pub struct Session {
    server: Arc<Server>,
    caller: Caller,
    owner: Owner,
    peer: Peer<RoleServer>,
    load: Arc<Load>,
    closing: CancellationToken,
    waiting: Arc<Semaphore>,
    /// A legacy client's subscriptions, which last as long as its session.
    listener: OnceLock<Arc<Listener>>,
}

impl Session {
    pub fn new(
        server: Arc<Server>,
        caller: Caller,
        peer: Peer<RoleServer>,
        load: Arc<Load>,
        closing: CancellationToken,
    ) -> Self {
        Self {
            server,
            owner: caller.owner(),
            caller,
            peer,
            load,
            closing,
            waiting: Arc::new(Semaphore::new(MAX_WAITING)),
            listener: OnceLock::new(),
        }
    }

    /// The whole response to a request.
    pub async fn answer(
        self: Arc<Self>,
        id: RequestId,
        request: Accepted,
        ticket: Arc<Ticket>,
    ) -> String {
        let origin = Origin {
            id: &id,
            caller: &self.caller,
            client: &request.client,
            channel: Some(Channel {
                session: &self,
                ticket: &ticket,
            }),
        };
        let call = pin!(AssertUnwindSafe(self.server.call(request.call, &origin)).catch_unwind());
        let outcome = self
            .load
            .pace(pin!(self.server.unread.pace(&self.owner, call)))
            .await;
        let outcome =
            outcome.unwrap_or_else(|_| Err(ErrorData::internal_error("the server panicked", None)));
        let json = outcome.unwrap_or_else(|error| encode_error(Some(id.clone()), error));
        ticket.answered(json.len());
        json
    }
}

/// One request's way back to its client.
#[derive(Clone, Copy)]
pub struct Channel<'a> {
    session: &'a Session,
    ticket: &'a Ticket,
}

impl<'a> Channel<'a> {
    /// The session's listener. From the first call on, its notices go to the client.
    pub fn listener(self) -> &'a Listener {
        let session = self.session;
        session.listener.get_or_init(|| {
            let listener = Arc::new(session.server.changes.listener(&session.caller));
            let (source, peer) = (listener.clone(), session.peer.clone());
            tokio::spawn(
                session
                    .closing
                    .clone()
                    .run_until_cancelled_owned(async move {
                        loop {
                            announce(&peer, source.next().await, None).await;
                        }
                    }),
            );
            listener
        })
    }

    /// Serves `subscriptions/listen` until the session closes. Returns the result's `_meta`.
    pub async fn listen(self, id: &RequestId, mut filter: SubscriptionFilter) -> Result<Object> {
        let _place = self.start_waiting()?;
        let listener = self.session.server.changes.listener(&self.session.caller);
        if let Some(uris) = &mut filter.resource_subscriptions {
            listener.subscribe_all(uris).await?;
        }
        let key = "io.modelcontextprotocol/subscriptionId".to_owned();
        let meta = Object::from_iter([(key, json!(id))]);
        let params = json!({ "notifications": filter, "_meta": meta });
        let method = "notifications/subscriptions/acknowledged";
        notify(&self.session.peer, method, Some(params)).await;
        let forward = async {
            loop {
                let notice = listener.next().await;
                let wanted = match notice {
                    Notice::Prompts => filter.prompts_list_changed,
                    Notice::Resources => filter.resources_list_changed,
                    Notice::Tools => filter.tools_list_changed,
                    Notice::Updated(_) => Some(true),
                };
                if wanted == Some(true) {
                    announce(&self.session.peer, notice, Some(&meta)).await;
                }
            }
        };
        self.session.closing.run_until_cancelled(forward).await;
        Ok(meta)
    }

    /// Sends `elicitation/create`. `None` if no result comes.
    pub async fn elicit(self, params: Value) -> Result<Option<Value>> {
        let place = self.start_waiting()?;
        let exchange = async {
            // From here on rmcp runs this request, and so knows which one the question belongs to.
            tokio::task::yield_now().await;
            let request = CustomRequest::new("elicitation/create", Some(params));
            let request = ServerRequest::CustomRequest(request);
            let options = PeerRequestOptions::no_options();
            let handle = self
                .session
                .peer
                .send_cancellable_request(request, options)
                .await;
            let mut form = OpenForm(Some((handle.ok()?, place)));
            let response = (&mut form.0.as_mut()?.0.rx).await;
            form.0 = None;
            match response {
                Ok(Ok(ClientResult::CustomResult(CustomResult(result)))) => Some(result),
                _ => None,
            }
        };
        let outcome = self.session.closing.run_until_cancelled(exchange).await;
        Ok(outcome.flatten())
    }

    /// Moves this request from those in flight to those that wait for the client.
    fn start_waiting(self) -> Result<OwnedSemaphorePermit> {
        let places = self.ticket.size.div_ceil(PLACE).clamp(1, MAX_WAITING) as u32;
        let place = self.session.waiting.clone().try_acquire_many_owned(places);
        let place = place.map_err(|_| {
            let message = format!(
                "this client already has {MAX_WAITING} open questions and listens, counting a \
                 request once for each MiB; end one first"
            );
            Error::new(ErrorKind::Unavailable, message)
        })?;
        self.ticket.release();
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

async fn announce(peer: &Peer<RoleServer>, notice: Notice, meta: Option<&Object>) {
    let (method, mut params) = match notice {
        Notice::Prompts => ("notifications/prompts/list_changed", None),
        Notice::Resources => ("notifications/resources/list_changed", None),
        Notice::Tools => ("notifications/tools/list_changed", None),
        Notice::Updated(uri) => (
            "notifications/resources/updated",
            Some(json!({ "uri": uri })),
        ),
    };
    if let Some(meta) = meta {
        params.get_or_insert_default()["_meta"] = json!(meta);
    }
    notify(peer, method, params).await;
}

/// Returns once the notification is written, or the client has gone.
async fn notify(peer: &Peer<RoleServer>, method: &str, params: Option<Value>) {
    let notification = CustomNotification::new(method, params);
    let notification = ServerNotification::CustomNotification(notification);
    let _ = peer.send_notification(notification).await;
}
