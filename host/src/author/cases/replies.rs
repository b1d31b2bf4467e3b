//! Canned HTTP replies, which stand in for the network.

use std::{collections::BTreeMap, path::PathBuf};

use anyhow::{Context, Result, bail};
use bytes::Bytes;
use http::{HeaderMap, HeaderName, Method, Response, StatusCode, header::ACCEPT};
use prompthost_core::{grants::HttpGrant, model::text::quoted};
use serde::Deserialize;
use url::Url;

use super::folder::{Folder, read_bytes};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Written {
    url: String,
    method: Option<String>,
    accept: Option<String>,
    status: Option<u16>,
    #[serde(default)]
    headers: BTreeMap<String, String>,
    body: Option<String>,
    file: Option<PathBuf>,
}

pub struct Reply {
    method: Method,
    url: Url,
    /// Some backends serve several formats at one URL.
    accept: Option<String>,
    status: StatusCode,
    headers: HeaderMap,
    body: Bytes,
}

impl Reply {
    pub(super) fn new(written: Written, folder: &Folder) -> Result<Self> {
        let url = Url::parse(&written.url)
            .ok()
            .filter(|url| matches!(url.scheme(), "http" | "https"));
        let method = written
            .method
            .as_deref()
            .unwrap_or("GET")
            .to_ascii_uppercase();
        let headers = written.headers.iter().map(|(name, value)| {
            let header = name.parse::<HeaderName>().ok().zip(value.parse().ok());
            header.with_context(|| format!("the header {} is not valid in HTTP", quoted(name)))
        });
        Ok(Self {
            accept: written.accept,
            url: url.context("`url` must be whole, as in \"https://api.example.com/items\"")?,
            method: method
                .parse()
                .ok()
                .context("`method` must be a word such as \"POST\"")?,
            status: StatusCode::from_u16(written.status.unwrap_or(200))
                .ok()
                .context("`status` must have three digits")?,
            headers: headers.collect::<Result<_>>()?,
            body: match (written.body, written.file) {
                (Some(_), Some(_)) => bail!("a reply has `body` or `file`, not both"),
                (None, Some(file)) => read_bytes(&folder.resolve(&file)?)?.into(),
                (body, None) => body.unwrap_or_default().into(),
            },
        })
    }

    /// A request may have more query parameters than the reply names.
    fn fits(&self, method: &Method, url: &Url, headers: &HeaderMap) -> bool {
        let accepts = |wanted: &String| headers.get(ACCEPT).is_some_and(|sent| sent == wanted);
        self.accept.as_ref().is_none_or(accepts)
            && (&self.method, self.url.origin(), self.url.path())
                == (method, url.origin(), url.path())
            && self
                .url
                .query_pairs()
                .all(|pair| url.query_pairs().any(|sent| sent == pair))
    }
}

#[derive(Default)]
pub struct Replies(pub Vec<Reply>);

impl Replies {
    /// Of the replies that fit, the first that names the most query parameters, and then `accept`.
    pub fn answer(
        &self,
        method: &Method,
        url: &Url,
        headers: &HeaderMap,
    ) -> Option<Response<Bytes>> {
        let fitting = self
            .0
            .iter()
            .rev()
            .filter(|reply| reply.fits(method, url, headers));
        let reply = fitting
            .max_by_key(|reply| (reply.url.query_pairs().count(), reply.accept.is_some()))?;
        let mut response = Response::new(reply.body.clone());
        (*response.status_mut(), *response.headers_mut()) = (reply.status, reply.headers.clone());
        Some(response)
    }

    /// Each reply's origin. The plugin still gets only what it also wants.
    pub fn grants(&self) -> Vec<HttpGrant> {
        let mut grants = Vec::new();
        for reply in &self.0 {
            let grant = reply.url.join("/").map(|url| HttpGrant {
                url,
                methods: vec![reply.method.clone()],
                headers: Vec::new(),
                private: false,
            });
            grants.extend(grant.ok().filter(|grant| !grants.contains(grant)));
        }
        grants
    }
}
