//! The web page.

use std::sync::Arc;

use http::{StatusCode, request::Parts};

use super::{
    connection::Connection,
    response::{Refusal, Response},
};
use crate::{auth::Authenticator, mcp::server::Server};

#[derive(Default)]
pub struct Page {}

impl Page {
    pub fn serves(path: &str) -> bool {
        path == "/" || path.starts_with("/ui/")
    }

    pub async fn respond(
        &self,
        _: &Arc<Server>,
        _: &Arc<Authenticator>,
        _: &Parts,
        _: &Connection,
    ) -> Result<Response, Refusal> {
        Err(Refusal::new(
            StatusCode::NOT_FOUND,
            "nothing is here; the MCP endpoint is /mcp",
        ))
    }
}
