//! Requests through `wasi:http`.

use wasip2::{
    http::{
        outgoing_handler,
        types::{
            ErrorCode, Fields, FutureIncomingResponse, IncomingBody, Method, OutgoingBody,
            OutgoingRequest, Scheme, http_error_code,
        },
    },
    io::streams::StreamError,
};

use crate::http::{Fault, Request, Response};

/// The most that `blocking-write-and-flush` takes.
const WRITE_CHUNK: usize = 4096;
const READ_CHUNK: u64 = 64 * 1024;

#[derive(Debug)]
pub(crate) struct Exchange(FutureIncomingResponse);

impl Exchange {
    pub fn start(request: &Request) -> Result<Self, Fault> {
        let outgoing = outgoing(request)?;
        let body = outgoing.body().map_err(|()| Fault::BadRequest("body"))?;
        let answer = outgoing_handler::handle(outgoing, None).map_err(fault)?;
        // If the host has given up on the request, writing fails, and the answer says why.
        if let Ok(stream) = body.write() {
            let _ = request
                .body
                .chunks(WRITE_CHUNK)
                .try_for_each(|chunk| stream.blocking_write_and_flush(chunk));
        }
        let _ = OutgoingBody::finish(body, None);
        Ok(Self(answer))
    }

    /// Waits for the answer, and stops reading once its body is longer than `limit`.
    pub fn finish(self, limit: usize) -> Result<Response, Fault> {
        self.0.subscribe().block();
        let incoming = self
            .0
            .get()
            .and_then(Result::ok)
            .ok_or(Fault::Nonsense("no answer"))?
            .map_err(fault)?;
        let mut response = Response::new(incoming.status(), Vec::new());
        for (name, value) in incoming.headers().entries() {
            response
                .headers
                .push((name, String::from_utf8_lossy(&value).into_owned()));
        }
        let body = incoming
            .consume()
            .map_err(|()| Fault::Nonsense("no body"))?;
        response.body = read(&body, limit)?;
        Ok(response)
    }
}

fn outgoing(request: &Request) -> Result<OutgoingRequest, Fault> {
    let bad_url = |()| Fault::BadRequest("URL");
    let url = request.url.text.split('#').next().unwrap_or_default();
    let (scheme, rest) = match url.split_once("://") {
        Some((scheme, rest)) if scheme.eq_ignore_ascii_case("https") => (Scheme::Https, rest),
        Some((scheme, rest)) if scheme.eq_ignore_ascii_case("http") => (Scheme::Http, rest),
        _ => return Err(Fault::BadRequest("scheme; use http:// or https://")),
    };
    let (authority, path) = rest.split_at(rest.find(['/', '?']).unwrap_or(rest.len()));
    let slash = if path.starts_with('/') { "" } else { "/" };

    let mut headers: Vec<_> = request
        .headers
        .iter()
        .map(|(name, value)| (name.clone(), value.clone().into_bytes()))
        .collect();
    if !request.body.is_empty() {
        headers.push((
            "content-length".into(),
            request.body.len().to_string().into_bytes(),
        ));
    }
    let outgoing =
        OutgoingRequest::new(Fields::from_list(&headers).map_err(|_| Fault::BadRequest("header"))?);
    outgoing
        .set_method(&Method::Other(request.method.clone()))
        .map_err(|()| Fault::BadRequest("method"))?;
    outgoing.set_scheme(Some(&scheme)).map_err(bad_url)?;
    outgoing.set_authority(Some(authority)).map_err(bad_url)?;
    outgoing
        .set_path_with_query(Some(&format!("{slash}{path}")))
        .map_err(bad_url)?;
    Ok(outgoing)
}

fn read(body: &IncomingBody, limit: usize) -> Result<Vec<u8>, Fault> {
    let stream = body.stream().map_err(|()| Fault::Nonsense("no body"))?;
    let mut bytes = Vec::new();
    while bytes.len() <= limit {
        match stream.blocking_read(READ_CHUNK) {
            Ok(chunk) => bytes.extend_from_slice(&chunk),
            Err(StreamError::Closed) => break,
            Err(StreamError::LastOperationFailed(error)) => {
                return Err(fault(
                    http_error_code(&error).unwrap_or(ErrorCode::HttpResponseIncomplete),
                ));
            }
        }
    }
    Ok(bytes)
}

fn fault(code: ErrorCode) -> Fault {
    use ErrorCode::*;
    let down = |cause: &str| Fault::Down(cause.into());
    match code {
        HttpRequestDenied => Fault::NotGranted,
        DestinationIpProhibited => Fault::ForbiddenAddress,
        DnsTimeout
        | ConnectionTimeout
        | ConnectionReadTimeout
        | ConnectionWriteTimeout
        | HttpResponseTimeout => Fault::Slow,
        HttpResponseBodySize(_) => Fault::TooLarge,
        HttpRequestUriInvalid | HttpRequestUriTooLong => Fault::BadRequest("URL"),
        HttpRequestMethodInvalid => Fault::BadRequest("method"),
        HttpRequestBodySize(_) | HttpRequestLengthRequired => Fault::BadRequest("body size"),
        HttpRequestHeaderSize(_) | HttpRequestHeaderSectionSize(_) => {
            Fault::BadRequest("header size")
        }
        DnsError(_) | DestinationNotFound => down("its name does not resolve"),
        ConnectionRefused => down("it refused the connection"),
        ConnectionTerminated | HttpResponseIncomplete => down("it broke off the connection"),
        TlsProtocolError | TlsAlertReceived(_) => down("TLS failed"),
        TlsCertificateError => down("its certificate is not trusted"),
        LoopDetected => Fault::Nonsense("too many redirects"),
        HttpProtocolError | HttpResponseTransferCoding(_) | HttpResponseContentCoding(_) => {
            Fault::Nonsense("not valid HTTP")
        }
        HttpResponseHeaderSize(_) | HttpResponseHeaderSectionSize(_) => {
            Fault::Nonsense("oversized headers")
        }
        InternalError(Some(cause)) => Fault::Down(cause),
        _ => down("it cannot be reached"),
    }
}
