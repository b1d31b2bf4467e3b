//! Loads plugins into the real sandbox, with fixtures in place of folders and the network.

use std::{sync::Arc, time::Duration};

use parking_lot::Mutex;
use prompthost_core::{
    grants::Grants,
    model::{Error, Object, Wasm},
};

use super::{
    cases::Cases,
    failed_call::{CallResult, FailedCall, with_log},
};
use crate::{
    config::{PluginConfig, Source},
    sandbox::{Plugin, Sandbox},
};

/// What stands in for the network, the admin's folders and the clock.
#[derive(Clone)]
pub struct Fixtures {
    sandbox: Arc<Sandbox>,
    grants: Grants,
    unanswered: Arc<Mutex<Option<String>>>,
}

impl Fixtures {
    pub fn new(cases: &Cases, now: Option<Duration>) -> anyhow::Result<Self> {
        let unanswered = Arc::new(Mutex::new(None));
        let (replies, record) = (cases.replies.clone(), unanswered.clone());
        let respond = move |method: &http::Method, url: &url::Url, headers: &http::HeaderMap| {
            let reply = replies.answer(method, url, headers);
            if reply.is_none() {
                *record.lock() = Some(format!("{method} {url}"));
            }
            reply
        };
        Ok(Self {
            sandbox: Sandbox::with_responder(Arc::new(respond), now)?,
            grants: Grants {
                dirs: cases.dirs.clone(),
                http: cases.replies.grants(),
                embeds: Vec::new(),
            },
            unanswered,
        })
    }

    /// Compiles and describes a plugin under the default limits.
    pub async fn load(&self, name: &str, wasm: &Wasm, settings: &Object) -> anyhow::Result<Plugin> {
        let config = PluginConfig {
            settings: settings.clone(),
            grants: self.grants.clone(),
            // The sandbox is given the bytes, and never looks at the source.
            ..PluginConfig::new(Source::Builtin(name.to_owned()))
        };
        self.sandbox.load(name, wasm.clone(), &config).await
    }

    /// Like [`Self::load`], but a `describe` that ran and failed gives a [`FailedCall`].
    pub async fn describe(
        &self,
        name: &str,
        wasm: &Wasm,
        settings: &Object,
    ) -> anyhow::Result<CallResult<Plugin>> {
        match with_log(self.load(name, wasm, settings), |error| {
            error.downcast_ref().map(|error: &Error| error.kind)
        })
        .await
        {
            (Ok(plugin), _) => Ok(Ok(plugin)),
            (Err(error), log) => Ok(Err(FailedCall {
                log,
                ..FailedCall::from(error.downcast::<Error>()?)
            })),
        }
    }

    /// The latest request that no canned reply matched, since this was last asked.
    pub fn take_unanswered(&self) -> Option<String> {
        self.unanswered.lock().take()
    }
}
