//! The `http` grant: checks each request and redirect, adds the grant's headers, and caps the rest.

pub mod recent;
mod secrets;
pub mod transport;

use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering::Relaxed},
};

use bytes::Bytes;
use http::{HeaderMap, HeaderValue, Method, Request, Response, StatusCode, header};
use http_body::Frame;
use http_body_util::{BodyExt, Full, StreamBody};
use prompthost_core::grants::HttpGrant;
use tokio::{
    sync::Semaphore,
    time::{Instant, timeout_at},
};
use url::Url;
use wasmtime_wasi_http::{Error, RequestOptions, WasiBody, WasiHttpHooks};

pub use self::transport::{Responder, Transport};
use self::{
    recent::{Answer, Key},
    secrets::Mask,
};
use super::environment::Environment;

const REDIRECTS: usize = 10;
// Over all the requests of one call.
const BYTES_SENT: usize = 8 << 20;
const BYTES_RECEIVED: usize = 64 << 20;
const REQUESTS_AT_ONCE: usize = 16;

/// Some backends obey these in place of the request's own method, host or path.
const OVERRIDES: [&str; 8] = [
    "x-http-method-override",
    "x-http-method",
    "x-method-override",
    "x-forwarded-host",
    "x-host",
    "forwarded",
    "x-original-url",
    "x-rewrite-url",
];

/// One call's use of the network.
pub struct Session(Arc<Allowance>);

struct Allowance {
    plugin: Arc<Environment>,
    deadline: Instant,
    is_completing: bool,
    sent: AtomicUsize,
    received: AtomicUsize,
    requests: Semaphore,
}

type Pending<T> = Box<dyn Future<Output = Result<T, Error>> + Send>;

impl Session {
    /// Requests end a little before the call's `deadline`, so that the plugin can say which
    /// backend was slow.
    pub fn new(plugin: Arc<Environment>, deadline: Instant, is_completing: bool) -> Self {
        Self(Arc::new(Allowance {
            deadline: deadline - deadline.saturating_duration_since(Instant::now()) / 10,
            plugin,
            is_completing,
            sent: AtomicUsize::new(0),
            received: AtomicUsize::new(0),
            requests: Semaphore::new(REQUESTS_AT_ONCE),
        }))
    }
}

impl WasiHttpHooks for Session {
    fn set_host_header(&mut self) -> bool {
        false
    }

    fn send_request(
        &mut self,
        request: Request<WasiBody>,
        options: Option<RequestOptions>,
        _: Pending<()>,
    ) -> Pending<(Response<WasiBody>, Pending<()>)> {
        let allowance = self.0.clone();
        let patience = options.and_then(|options| options.first_byte_timeout);
        let own_deadline = patience.and_then(|patience| Instant::now().checked_add(patience));
        let deadline = own_deadline.map_or(allowance.deadline, |own| own.min(allowance.deadline));
        let may_reuse = allowance.is_completing && request.method() == Method::GET;
        let key = may_reuse.then(|| (request.uri().clone(), request.headers().clone()));
        Box::new(async move {
            let response = match key.as_ref().and_then(|it| allowance.plugin.recent.get(it)) {
                Some((headers, body)) => {
                    let body = Full::new(body).map_err(|never| match never {});
                    let mut response = Response::new(body.boxed_unsync());
                    *response.headers_mut() = headers;
                    response
                }
                None => {
                    let fetched = timeout_at(deadline, allowance.fetch(request)).await;
                    allowance.deliver(fetched.map_err(|_| Error::HttpResponseTimeout)??, key)
                }
            };
            Ok((response, Box::new(async { Ok(()) }) as Pending<()>))
        })
    }
}

impl Allowance {
    async fn fetch(&self, request: Request<WasiBody>) -> Result<reqwest::Response, Error> {
        let access = &self.plugin.access;
        let (parts, body) = request.into_parts();
        let (mut method, mut headers) = (parts.method, parts.headers);
        let mut url =
            Url::parse(&parts.uri.to_string()).map_err(|_| Error::HttpRequestUriInvalid)?;
        let mut grant = access
            .may_fetch(&method, &url)
            .ok_or(Error::HttpRequestDenied)?;
        let mut body = self.collect(body).await?;
        remove_reserved(&mut headers, access.http_grants());

        let _turn = self.requests.acquire().await;
        for _ in 0..=REDIRECTS {
            let sent = with_granted(headers.clone(), grant)?;
            let transport = &self.plugin.shared.transport;
            let response = transport
                .send(method.clone(), &url, sent, body.clone(), grant.private)
                .await;
            if matches!(response, Err(Error::DestinationIpProhibited)) {
                access.deny_private(grant);
            }
            let response = response?;
            let Some(next) = redirect_target(&response, &url) else {
                return Ok(response);
            };
            let status = response.status().as_u16();
            if (status == 303 && method != Method::HEAD) || (status < 303 && method == Method::POST)
            {
                (method, body) = (Method::GET, Bytes::new());
                headers.remove(header::CONTENT_TYPE);
            }
            if next.origin() != url.origin() {
                headers.remove(header::AUTHORIZATION);
                headers.remove(header::COOKIE);
            }
            url = next;
            grant = access
                .may_fetch(&method, &url)
                .ok_or(Error::HttpRequestDenied)?;
        }
        Err(Error::LoopDetected)
    }

    /// A request's whole body, since a redirect may need it again.
    async fn collect(&self, mut body: WasiBody) -> Result<Bytes, Error> {
        let mut bytes = Vec::new();
        while let Some(frame) = body.frame().await.transpose()? {
            let data = frame.into_data().unwrap_or_default();
            if !spend(&self.sent, data.len(), BYTES_SENT) {
                return Err(Error::HttpRequestBodySize(Some(BYTES_SENT as u64)));
            }
            bytes.extend_from_slice(&data);
        }
        Ok(bytes.into())
    }

    /// Streams a response to the guest, capped and masked. Under a `key` it may be kept too.
    fn deliver(
        self: Arc<Self>,
        mut source: reqwest::Response,
        key: Option<Key>,
    ) -> Response<WasiBody> {
        let mask = Mask::new(self.plugin.access.http_grants());
        let (status, mut headers) = (source.status(), std::mem::take(source.headers_mut()));
        if !mask.is_empty() {
            // A backend may trade the admin's credential for a session.
            headers.remove(header::SET_COOKIE);
            for value in headers.values_mut() {
                let mut bytes = value.as_bytes().to_vec();
                mask.apply(&mut bytes);
                *value = HeaderValue::from_bytes(&bytes).unwrap_or(HeaderValue::from_static(""));
            }
        }
        let copy = key.and_then(|key| Answer::start(key, status, &headers));
        let chunks = futures::stream::try_unfold(Some((self, source, mask, copy)), |state| async {
            let Some((allowance, mut source, mut mask, copy)) = state else {
                return Ok(None);
            };
            let next = timeout_at(allowance.deadline, source.chunk()).await;
            let Some(chunk) = next
                .map_err(|_| Error::ConnectionReadTimeout)?
                .map_err(transport::classify)?
            else {
                let last = mask.finish();
                if let Some(whole) = copy.and_then(|it| it.with(&last)) {
                    allowance.plugin.recent.keep(whole);
                }
                return Ok(Some((Frame::data(last), None)));
            };
            if !spend(&allowance.received, chunk.len(), BYTES_RECEIVED) {
                return Err(Error::HttpResponseBodySize(Some(BYTES_RECEIVED as u64)));
            }
            let chunk = mask.push(chunk);
            let copy = copy.and_then(|it| it.with(&chunk));
            Ok(Some((
                Frame::data(chunk),
                Some((allowance, source, mask, copy)),
            )))
        });
        let mut response = Response::new(StreamBody::new(chunks).boxed_unsync());
        (*response.status_mut(), *response.headers_mut()) = (status, headers);
        response
    }
}

fn spend(used: &AtomicUsize, bytes: usize, limit: usize) -> bool {
    used.fetch_add(bytes, Relaxed) + bytes <= limit
}

/// Removes the headers that are the host's to set. wasi:http has already refused `Host`.
fn remove_reserved(headers: &mut HeaderMap, grants: &[HttpGrant]) {
    headers.remove(header::CONTENT_LENGTH);
    for name in OVERRIDES {
        headers.remove(name);
    }
    for (name, _) in grants.iter().flat_map(|grant| &grant.headers) {
        headers.remove(name);
        // A response that is compressed, or cut into ranges, could not be masked.
        for name in [header::ACCEPT_ENCODING, header::RANGE, header::IF_RANGE] {
            headers.remove(name);
        }
        headers.remove("request-range");
    }
}

fn with_granted(mut headers: HeaderMap, grant: &HttpGrant) -> Result<HeaderMap, Error> {
    for (name, secret) in &grant.headers {
        let mut value = HeaderValue::from_bytes(secret.expose().as_bytes())
            .map_err(|_| Error::ConfigurationError)?;
        value.set_sensitive(true);
        headers.insert(name, value);
    }
    Ok(headers)
}

fn redirect_target(response: &reqwest::Response, base: &Url) -> Option<Url> {
    let moved = matches!(
        response.status(),
        StatusCode::MOVED_PERMANENTLY
            | StatusCode::FOUND
            | StatusCode::SEE_OTHER
            | StatusCode::TEMPORARY_REDIRECT
            | StatusCode::PERMANENT_REDIRECT
    );
    let location = response.headers().get(header::LOCATION).filter(|_| moved)?;
    base.join(str::from_utf8(location.as_bytes()).ok()?).ok()
}
