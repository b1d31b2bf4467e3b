//! Routes one HTTP request: statelessly for modern clients, into its session for legacy ones.

use std::sync::Arc;

use futures::{StreamExt, stream};
use http::{
    HeaderValue, Method, StatusCode,
    header::{
        ACCESS_CONTROL_ALLOW_HEADERS, ACCESS_CONTROL_ALLOW_METHODS, ACCESS_CONTROL_ALLOW_ORIGIN,
        ACCESS_CONTROL_EXPOSE_HEADERS, ORIGIN, VARY,
    },
    request::Parts,
};
use prompthost_core::model::Caller;
use rmcp::{
    Peer, RoleServer,
    model::{ClientRequest, ErrorCode},
};
use tokio::sync::mpsc;

use super::{
    body::{self, Budget},
    connection::Connection,
    headers, notices,
    operations::{self, PATH},
    page,
    response::{self, Refusal, Response},
    sessions::{Lease, Sessions},
    site,
    skills::{self, Discovery},
};
use crate::{
    auth::{Authenticator, Credentials},
    config::ServerConfig,
    mcp::{
        backpressure::Footprint,
        client::{self, Client},
        handler::{Handler, boxed},
        outgoing::{Kind, Outgoing, encode_error},
        peer,
        revision::Revision,
        server::Server,
        transport::{
            frame::{Frame, Incoming, Request},
            session::Session,
        },
    },
};

type HttpRequest = http::Request<hyper::body::Incoming>;

pub struct Endpoint {
    pub server: Arc<Server>,
    authenticator: Arc<Authenticator>,
    sessions: Sessions,
    bodies: Budget,
    no_peer: Peer<RoleServer>,
    discovery: Discovery,
}

impl Endpoint {
    pub fn new(server: Arc<Server>, authenticator: Authenticator) -> Self {
        let authenticator = Arc::new(authenticator);
        Self {
            sessions: Sessions::new(server.clone(), authenticator.clone()),
            server,
            authenticator,
            bodies: Budget::default(),
            no_peer: peer::closed(),
            discovery: Discovery::default(),
        }
    }

    /// hyper drops this future when the client disconnects, which cancels a stateless call.
    pub async fn respond(&self, request: HttpRequest, connection: &Connection) -> Response {
        let config = self.server.live.server();
        let origin = request.headers().get(ORIGIN);
        let origin = origin.filter(|it| site::is_listed(it, &config.http));
        let origin = origin.cloned();
        let outcome = self.route(request, connection, &config).await;
        let mut response = outcome.unwrap_or_else(|refusal| {
            let response = Response::from(refusal);
            let metrics = self.server.http_metrics();
            metrics.refused(response.status().as_u16());
            response
        });
        if let Some(origin) = origin {
            allow_browser(&mut response, origin);
        }
        response
    }

    async fn route(
        &self,
        request: HttpRequest,
        connection: &Connection,
        config: &Arc<ServerConfig>,
    ) -> Result<Response, Refusal> {
        let (head, body) = request.into_parts();
        if page::serves(head.uri.path()) {
            let (server, authenticator) = (&self.server, &self.authenticator);
            return Box::pin(page::respond(server, authenticator, &head, connection)).await;
        }
        let skill = head.uri.path().strip_prefix(skills::PATH);
        if skill.is_none() && !matches!(head.uri.path().strip_prefix(PATH), Some("" | "/")) {
            return Box::pin(operations::respond(
                &self.server,
                &self.authenticator,
                &head,
                connection.address,
            ))
            .await;
        }
        site::check_site(&head, config)?;
        // A browser's preflight carries no credentials.
        if head.method == Method::OPTIONS {
            return Ok(response::empty(StatusCode::NO_CONTENT));
        }
        let caller = self
            .authenticator
            .admit(&head.headers, connection.address, config)
            .await?
            .caller;
        let caller = Arc::new(caller);
        let owner = connection.assign(&caller, config.http.max_connections)?;
        if let Some(path) = skill {
            let live = &self.server.live;
            return Box::pin(self.discovery.respond(live, &caller, &head.method, path)).await;
        }
        let credentials = || Credentials::of(&head.headers, connection.address, config);
        let response = match head.method {
            Method::POST => {
                let mut account = self.bodies.account(&owner, &config.http);
                let bytes = body::read(&head, body, &config.http, &mut account).await?;
                let (mut frame, size) = (Frame::parse(&bytes), bytes.len());
                drop(bytes);
                if let Frame::One(Incoming::Request(request)) = &mut frame {
                    request.installation = headers::installation(&head.headers);
                }
                if let Frame::Batch(messages) = &frame {
                    self.authenticator.rates.charge(
                        &caller,
                        messages.len() as u32 - 1,
                        config.rate_limit,
                    )?;
                }
                match frame {
                    Frame::One(Incoming::Request(request)) if stands_alone(&head, &request) => {
                        self.stateless(&head, request, size, &caller).await?
                    }
                    frame => {
                        self.post(&head, frame, account.lasting(size)?, &caller, credentials())
                            .await?
                    }
                }
            }
            Method::GET if is_in_session(&head) => {
                let session = self
                    .sessions
                    .find(session_id(&head)?, &caller, credentials())?;
                notices::respond(session, &head.headers, &self.server)?
            }
            Method::DELETE if is_in_session(&head) => {
                self.sessions.end(session_id(&head)?, &caller)?;
                response::empty(StatusCode::OK)
            }
            _ => {
                let message = "send a POST; GET and DELETE need a legacy client's Mcp-Session-Id";
                return Err(Refusal::new(StatusCode::METHOD_NOT_ALLOWED, message));
            }
        };
        Ok(response::stream_until(response, || {
            let (authenticator, live) = (self.authenticator.clone(), self.server.live.clone());
            let credentials = credentials();
            async move {
                authenticator.lapse(&live, &credentials, &caller).await;
            }
        }))
    }

    async fn post(
        &self,
        head: &Parts,
        frame: Frame,
        size: Footprint,
        caller: &Caller,
        credentials: Credentials,
    ) -> Result<Response, Refusal> {
        let handshake = match frame {
            Frame::One(Incoming::Invalid(id, error)) => {
                return Err(Refusal::bad_request(id, error));
            }
            Frame::One(Incoming::Ignored | Incoming::Cancel(_)) if names_modern(head) => {
                return Ok(response::empty(StatusCode::ACCEPTED));
            }
            Frame::One(Incoming::Request(Request {
                id,
                method,
                parsed: Err(error),
                ..
            })) if method == "initialize" => {
                return Err(Refusal::bad_request(Some(id), error));
            }
            Frame::One(Incoming::Request(ref request)) => match request.typed() {
                Some(ClientRequest::InitializeRequest(it)) => Some(Client::of(&it.params)),
                _ => None,
            },
            _ => None,
        };
        let Some(client) = handshake else {
            let session = self.sessions.find(session_id(head)?, caller, credentials)?;
            return in_session(session, frame, size).await;
        };
        let session = self.sessions.open(client, caller, credentials)?;
        let id = session.id().clone();
        let mut response = in_session(session, frame, size).await?;
        response.headers_mut().insert(headers::SESSION, id);
        Ok(response)
    }

    async fn stateless(
        &self,
        head: &Parts,
        request: Request,
        size: usize,
        caller: &Arc<Caller>,
    ) -> Result<Response, Refusal> {
        let checked = match &request.introduction {
            Some(it) => headers::check(&head.headers, &request, &it.version)
                .and_then(|()| it.client.as_ref().map(drop).map_err(Clone::clone)),
            None => Err(client::not_introduced()),
        };
        if let Err(error) = checked {
            return Err(Refusal::bad_request(Some(request.id), error));
        }
        if let Some(ClientRequest::SubscriptionsListenRequest(_)) = request.typed() {
            return Ok(self.listen(request, size, Caller::clone(caller)).await);
        }
        let (id, outcome) = match request.accept(None) {
            Ok((client, call)) => {
                let handler = Handler::new(&self.server, caller, client, None);
                (
                    call.id.clone(),
                    boxed(|| handler.answer(call, self.no_peer.clone())).await,
                )
            }
            Err((id, error)) => (id, Err(error)),
        };
        match outcome {
            Ok(json) => Ok(response::json(StatusCode::OK, json)),
            Err(error) if error.code == ErrorCode::METHOD_NOT_FOUND => {
                Err(Refusal::of(StatusCode::NOT_FOUND, Some(id), error))
            }
            Err(error) => Ok(response::json(
                StatusCode::OK,
                encode_error(Some(id), error),
            )),
        }
    }

    /// A listen is a session of its own, which ends with its stream.
    async fn listen(&self, request: Request, size: usize, caller: Caller) -> Response {
        let (sink, outgoing) = mpsc::unbounded_channel();
        let session = Session::open(&self.server, caller, sink.clone());
        let frame = Frame::One(Incoming::Request(request));
        session
            .deliver(
                frame,
                Footprint {
                    bytes: size,
                    share: None,
                },
                &sink,
            )
            .await;
        answer(outgoing, session).await
    }
}

fn session_id(head: &Parts) -> Result<&HeaderValue, Refusal> {
    headers::revision(&head.headers).map_err(|error| Refusal::bad_request(None, error))?;
    head.headers.get(headers::SESSION).ok_or_else(|| {
        let message = "the Mcp-Session-Id header is missing; send `initialize` to get one";
        Refusal::new(StatusCode::BAD_REQUEST, message)
    })
}

fn names_modern(head: &Parts) -> bool {
    headers::revision(&head.headers).is_ok_and(|it| it.is_some_and(Revision::is_modern))
}

fn is_in_session(head: &Parts) -> bool {
    head.headers.contains_key(headers::SESSION) && !names_modern(head)
}

/// Whether a request is of the modern kind, even if a faulty one.
fn stands_alone(head: &Parts, request: &Request) -> bool {
    match request.method.as_str() {
        _ if request.introduction.is_some() => true,
        "initialize" => false,
        "server/discover" => true,
        _ => names_modern(head),
    }
}

/// The call runs in the session's own task, so a disconnect does not cancel it.
async fn in_session(session: Lease, frame: Frame, size: Footprint) -> Result<Response, Refusal> {
    let frame = session.protocol.screen(frame);
    let messages = match frame {
        Frame::One(Incoming::Invalid(id, error)) => return Err(Refusal::bad_request(id, error)),
        Frame::One(ref message) => std::slice::from_ref(message),
        Frame::Batch(ref messages) => messages,
    };
    messages.iter().try_for_each(|it| session.admit(it))?;
    let expects_answer = messages.iter().any(Incoming::expects_answer);
    let (sink, outgoing) = mpsc::unbounded_channel();
    session.protocol.deliver(frame, size, &sink).await;
    drop(sink);
    Ok(match expects_answer {
        true => answer(outgoing, session).await,
        false => response::empty(StatusCode::ACCEPTED),
    })
}

/// Plain JSON, unless something comes before the response. `held` lives as long as the stream.
async fn answer(
    mut outgoing: mpsc::UnboundedReceiver<Outgoing>,
    held: impl Send + 'static,
) -> Response {
    let is_response = |message: &Outgoing| matches!(message.kind, Kind::Response { .. });
    let first = match outgoing.recv().await {
        Some(first) if is_response(&first) => return response::json(StatusCode::OK, first.json),
        first => first,
    };
    let rest = stream::unfold(Some((outgoing, held)), move |state| async move {
        let (mut outgoing, held) = state?;
        let message = outgoing.recv().await?;
        let state = (!is_response(&message)).then_some((outgoing, held));
        Some((message, state))
    });
    response::events(stream::iter(first).chain(rest))
}

/// Lets the scripts of an origin that the admin listed read the response.
fn allow_browser(response: &mut Response, origin: HeaderValue) {
    let headers = response.headers_mut();
    headers.insert(ACCESS_CONTROL_ALLOW_ORIGIN, origin);
    for (name, value) in [
        (VARY, "origin"),
        (ACCESS_CONTROL_ALLOW_METHODS, "GET, POST, DELETE"),
        (ACCESS_CONTROL_ALLOW_HEADERS, "authorization, *"),
        (ACCESS_CONTROL_EXPOSE_HEADERS, "*"),
    ] {
        response::set(response, name, value);
    }
}
