//! Sends one permitted request, over pooled connections to addresses that were checked.

use std::{
    error::Error as StdError,
    io,
    net::SocketAddr,
    sync::{Arc, OnceLock},
};

use bytes::Bytes;
use http::{HeaderMap, Method};
use hyper_util::client::proxy::matcher::Matcher;
use prompthost_core::grants::policy::is_global;
use reqwest::{
    Client,
    dns::{Addrs, Name, Resolve, Resolving},
};
use url::Url;
use wasmtime_wasi_http::Error;

/// Answers a request in place of the network; `None` stands for a backend that is down.
pub type Responder =
    Arc<dyn Fn(&Method, &Url, &HeaderMap) -> Option<http::Response<Bytes>> + Send + Sync>;

pub enum Transport {
    Network(Box<Network>),
    Canned(Responder),
}

/// Made at first use, since reading the system's CA store would slow every start.
#[derive(Default)]
pub struct Network {
    proxies: OnceLock<Matcher>,
    // Two pools, so that a grant without `private` never reuses a connection made under one with it.
    global_only: OnceLock<Option<Client>>,
    anywhere: OnceLock<Option<Client>>,
}

impl Transport {
    pub fn network() -> Self {
        Self::Network(Box::default())
    }

    pub async fn send(
        &self,
        method: Method,
        url: &Url,
        headers: HeaderMap,
        body: Bytes,
        private: bool,
    ) -> Result<reqwest::Response, Error> {
        let network = match self {
            Self::Canned(respond) => {
                return respond(&method, url, &headers)
                    .map(Into::into)
                    .ok_or(Error::ConnectionRefused);
            }
            Self::Network(network) => network,
        };
        let client = network.client(url, private).await?;
        let mut request = client.request(method, url.clone()).headers(headers);
        if !body.is_empty() {
            request = request.body(body);
        }
        request.send().await.map_err(classify)
    }
}

impl Network {
    async fn client(&self, url: &Url, private: bool) -> Result<&Client, Error> {
        // A grant that names an address consents to it.
        let checked_name = url.domain().filter(|_| !private);
        let uri = url
            .as_str()
            .parse()
            .map_err(|_| Error::HttpRequestUriInvalid)?;
        let proxied = self
            .proxies
            .get_or_init(Matcher::from_system)
            .intercept(&uri)
            .is_some();
        let client = match checked_name {
            Some(_) if !proxied => self
                .global_only
                .get_or_init(|| build(Client::builder().no_proxy().dns_resolver(GlobalOnly))),
            _ => {
                // A proxy resolves names itself, and may know some that this machine does not.
                if let Some(name) = checked_name
                    && let Err(Lookup::Private) = lookup_global(name).await
                {
                    return Err(Error::DestinationIpProhibited);
                }
                self.anywhere.get_or_init(|| build(Client::builder()))
            }
        };
        client.as_ref().ok_or(Error::ConfigurationError)
    }
}

fn build(builder: reqwest::ClientBuilder) -> Option<Client> {
    let builder = builder
        .redirect(reqwest::redirect::Policy::none())
        .user_agent(crate::USER_AGENT);
    let failed = |error| {
        tracing::error!(
            "cannot set up HTTP for plugins: {:#}",
            anyhow::Error::from(error)
        )
    };
    builder.build().map_err(failed).ok()
}

#[derive(Debug, thiserror::Error)]
enum Lookup {
    #[error("the name resolves to a private address")]
    Private,
    #[error("the name does not resolve: {0}")]
    Failed(io::Error),
}

async fn lookup_global(name: &str) -> Result<Vec<SocketAddr>, Lookup> {
    let addresses: Vec<_> = tokio::net::lookup_host((name, 0))
        .await
        .map_err(Lookup::Failed)?
        .collect();
    if addresses.iter().all(|address| is_global(address.ip())) {
        Ok(addresses)
    } else {
        Err(Lookup::Private)
    }
}

/// The client connects to exactly the addresses that this returns, so a name cannot change between
/// the check and the connection.
struct GlobalOnly;

impl Resolve for GlobalOnly {
    fn resolve(&self, name: Name) -> Resolving {
        Box::pin(
            async move { Ok(Box::new(lookup_global(name.as_str()).await?.into_iter()) as Addrs) },
        )
    }
}

/// The WASI error for a failed request. It carries no text, so nothing of the request can leak.
pub fn classify(error: reqwest::Error) -> Error {
    let error = error.without_url();
    let causes = || std::iter::successors(error.source(), |cause| (*cause).source());
    match causes().find_map(|cause| cause.downcast_ref::<Lookup>()) {
        Some(Lookup::Private) => return Error::DestinationIpProhibited,
        Some(Lookup::Failed(_)) => {
            return Error::DnsError {
                rcode: None,
                info_code: None,
            };
        }
        None => {}
    }
    let says = |text: &str| causes().any(|cause| cause.to_string().contains(text));
    if error.is_timeout() {
        Error::ConnectionTimeout
    } else if says("dns error") {
        Error::DnsError {
            rcode: None,
            info_code: None,
        }
    } else if says("certificate") {
        Error::TlsCertificateError
    } else if error.is_connect() {
        Error::ConnectionRefused
    } else if error.is_body() || error.is_decode() {
        Error::HttpResponseIncomplete
    } else {
        Error::ConnectionTerminated
    }
}
