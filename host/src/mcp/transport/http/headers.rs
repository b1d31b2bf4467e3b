//! MCP's own headers, which must agree with the body since proxies route by them.

use std::sync::Arc;

use base64::{Engine, engine::general_purpose::STANDARD};
use http::{HeaderMap, HeaderName};
use prompthost_core::model::text::quoted;
use rmcp::{
    ErrorData,
    model::ClientRequest,
    transport::common::http_header::{BASE64_HEADER_PREFIX, BASE64_HEADER_SUFFIX},
};

use crate::{
    clients::claude_code::INSTALLATION_HEADER,
    mcp::{client, revision::Revision, transport::frame::Request},
};

pub const SESSION: HeaderName = HeaderName::from_static("mcp-session-id");
const VERSION: HeaderName = HeaderName::from_static("mcp-protocol-version");
const METHOD: HeaderName = HeaderName::from_static("mcp-method");
const NAME: HeaderName = HeaderName::from_static("mcp-name");

/// The revision that the headers name, if any.
pub fn revision(headers: &HeaderMap) -> Result<Option<Revision>, ErrorData> {
    let parse = |text| Revision::parse(text).ok_or_else(|| client::unsupported(text));
    single(headers, &VERSION)?.map(parse).transpose()
}

/// A short value is ignored, since someone else could guess it.
pub fn installation(headers: &HeaderMap) -> Option<Arc<str>> {
    let value = headers.get(INSTALLATION_HEADER)?.to_str().ok()?;
    (32..=128).contains(&value.len()).then(|| value.into())
}

/// Checks the headers of a request that names its revision in `_meta`.
pub fn check(headers: &HeaderMap, request: &Request, version: &str) -> Result<(), ErrorData> {
    expect(&VERSION, single(headers, &VERSION)?, version)?;
    if !Revision::parse(version).is_some_and(Revision::is_modern) {
        return Ok(());
    }
    expect(&METHOD, single(headers, &METHOD)?, &request.method)?;
    let subject: &str = match request.typed() {
        Some(ClientRequest::GetPromptRequest(it)) => &it.params.name,
        Some(ClientRequest::CallToolRequest(it)) => &it.params.name,
        Some(ClientRequest::ReadResourceRequest(it)) => &it.params.uri,
        _ => return Ok(()),
    };
    let name = single(headers, &NAME)?;
    let encoded = name
        .and_then(|name| name.strip_prefix(BASE64_HEADER_PREFIX))
        .and_then(|name| name.strip_suffix(BASE64_HEADER_SUFFIX));
    let Some(encoded) = encoded else {
        return expect(&NAME, name, subject);
    };
    let decoded = STANDARD.decode(encoded).ok();
    match decoded.and_then(|bytes| String::from_utf8(bytes).ok()) {
        Some(name) => expect(&NAME, Some(&name), subject),
        None => Err(mismatch(&NAME, "is not UTF-8 text in Base64")),
    }
}

fn single<'a>(headers: &'a HeaderMap, name: &HeaderName) -> Result<Option<&'a str>, ErrorData> {
    let mut values = headers.get_all(name).iter();
    match (values.next().map(|value| value.to_str()), values.next()) {
        (None, _) => Ok(None),
        (Some(Ok(text)), None) => Ok(Some(text)),
        (Some(Err(_)), None) => Err(mismatch(name, "must be ASCII")),
        (Some(_), Some(_)) => Err(mismatch(name, "is given twice")),
    }
}

fn expect(name: &HeaderName, found: Option<&str>, in_body: &str) -> Result<(), ErrorData> {
    let flaw = match found {
        Some(found) if found == in_body => return Ok(()),
        Some(found) => format!("is {}", quoted(found)),
        None => "is missing".to_owned(),
    };
    let in_body = quoted(in_body);
    Err(mismatch(
        name,
        &format!("{flaw}, but the body has {in_body}"),
    ))
}

fn mismatch(name: &HeaderName, flaw: &str) -> ErrorData {
    ErrorData::header_mismatch(format!("the header {name} {flaw}"), None)
}
