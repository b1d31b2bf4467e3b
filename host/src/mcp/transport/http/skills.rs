//! The skills at `/.well-known/agent-skills/`, for installers that speak no MCP.

use std::{
    sync::{Arc, Weak},
    time::Instant,
};

use http::{
    Method, StatusCode,
    header::{ALLOW, CACHE_CONTROL, X_CONTENT_TYPE_OPTIONS},
};
use prompthost_core::model::{Caller, ErrorKind};
use tokio::{sync::Mutex, task::spawn_blocking};

use super::response::{self, Refusal, Response};
use crate::{catalog::Catalog, loader::Live, native::Skills, telemetry::audit};

pub const PATH: &str = "/.well-known/agent-skills/";

/// Made for each catalog at the first request that it serves.
#[derive(Default)]
pub struct Discovery(Arc<Mutex<Vec<Made>>>);

type Made = (Weak<Catalog>, Arc<Skills>);

impl Discovery {
    /// `path` is what follows [`PATH`].
    pub async fn respond(
        &self,
        live: &Live,
        caller: &Caller,
        method: &Method,
        path: &str,
    ) -> Result<Response, Refusal> {
        if !matches!(*method, Method::GET | Method::HEAD) {
            let mut refusal = response::empty(StatusCode::METHOD_NOT_ALLOWED);
            response::set(&mut refusal, ALLOW, "GET, HEAD");
            return Ok(refusal);
        }
        let (start, catalog) = (Instant::now(), live.settled().await.for_caller(caller));
        let skills = self.skills(&catalog).await?;
        let skill = skills.find(caller, path);
        let found = match skill {
            Some(it) => Some(response::text(
                StatusCode::OK,
                it.content_type,
                it.bytes.clone(),
            )),
            None if matches!(path, "" | "index.json") => {
                Some(response::json(StatusCode::OK, skills.index(caller)))
            }
            None => None,
        };
        if audit::covers(caller) {
            let owner = skill.and_then(|it| catalog.prompt_owner(caller, &it.prompt));
            let outcome = audit::outcome(found.is_none().then_some(ErrorKind::NotFound));
            let subject = owner.map(|owner| catalog.subject(owner));
            audit::record(caller, "agent-skills", subject, outcome, start.elapsed());
        }
        let missing = || {
            Refusal::new(
                StatusCode::NOT_FOUND,
                format!("no such skill; see {PATH}index.json"),
            )
        };
        let mut response = found.ok_or_else(missing)?;
        // What a caller gets depends on their groups.
        response::set(&mut response, CACHE_CONTROL, "private, no-cache");
        response::set(&mut response, X_CONTENT_TYPE_OPTIONS, "nosniff");
        Ok(response)
    }

    async fn skills(&self, catalog: &Arc<Catalog>) -> Result<Arc<Skills>, Refusal> {
        let mut made = self.0.clone().lock_owned().await;
        made.retain(|(of, _)| of.strong_count() > 0);
        if let Some((_, skills)) = made
            .iter()
            .find(|(of, _)| of.as_ptr() == Arc::as_ptr(catalog))
        {
            return Ok(skills.clone());
        }
        let catalog = catalog.clone();
        // The lock goes along, so that callers who hang up cannot start this work many times over.
        let making = spawn_blocking(move || {
            let skills = Arc::new(Skills::of(&catalog)?);
            made.push((Arc::downgrade(&catalog), skills.clone()));
            Ok(skills)
        });
        making
            .await
            .map_err(anyhow::Error::from)
            .flatten()
            .map_err(|error| {
                tracing::error!("the skills cannot be published: {error:#}");
                Refusal::new(
                    StatusCode::INTERNAL_SERVER_ERROR,
                    "the skills cannot be published",
                )
            })
    }
}
