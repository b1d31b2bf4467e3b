//! The paths beside the MCP endpoint: probes, metrics and OAuth's metadata.

use std::net::IpAddr;

use http::{
    Method, StatusCode,
    header::{ACCESS_CONTROL_ALLOW_HEADERS, ACCESS_CONTROL_ALLOW_ORIGIN},
    request::Parts,
};

use super::{
    response::{self, Refusal, Response},
    site,
};
use crate::{
    auth::{Authenticator, METADATA_PATH},
    mcp::server::Server,
};

const PLAIN: &str = "text/plain; charset=utf-8";
const OPENMETRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

pub async fn respond(
    server: &Server,
    authenticator: &Authenticator,
    head: &Parts,
    address: IpAddr,
) -> Result<Response, Refusal> {
    let config = server.live.server();
    let nothing = || {
        Refusal::new(
            StatusCode::NOT_FOUND,
            format!("nothing is here; the MCP endpoint is {PATH}"),
        )
    };
    let path = head.uri.path();
    if path.starts_with(METADATA_PATH) {
        let metadata = authenticator
            .methods
            .under(&config)
            .metadata()
            .ok_or_else(nothing)?;
        let mut response = match head.method {
            Method::OPTIONS => response::empty(StatusCode::NO_CONTENT),
            _ => response::json(StatusCode::OK, metadata.to_string()),
        };
        // The document is public, and a client in a browser needs it before it can log in.
        response::set(&mut response, ACCESS_CONTROL_ALLOW_ORIGIN, "*");
        response::set(&mut response, ACCESS_CONTROL_ALLOW_HEADERS, "*");
        return Ok(response);
    }
    if !matches!(head.method, Method::GET | Method::HEAD) {
        return Err(nothing());
    }
    match (path, server.live.is_settled()) {
        // Probes come by whatever address the machine has, and learn nothing else.
        ("/healthz", _) | ("/readyz", true) => Ok(response::text(StatusCode::OK, PLAIN, "ok\n")),
        ("/readyz", false) => Ok(response::text(
            StatusCode::SERVICE_UNAVAILABLE,
            PLAIN,
            "loading\n",
        )),
        ("/metrics", _) => {
            site::check_scraper(head, &config)?;
            let login = authenticator.admit(&head.headers, address, &config).await?;
            let catalog = server.live.catalog().await;
            let open = (catalog.entries().chain(catalog.canaries()))
                .filter(|it| login.caller.may_use(it.exposure.allow.as_deref()));
            let metrics = server.http_metrics();
            let report = metrics.report(open.map(|it| (it.version_name(), it.state.is_ok())));
            Ok(response::text(StatusCode::OK, OPENMETRICS, report))
        }
        _ => Err(nothing()),
    }
}

/// Where the server answers.
pub const PATH: &str = "/mcp";
