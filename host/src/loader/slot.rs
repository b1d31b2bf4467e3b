//! One enabled plugin: what the config asks of it, and what can be served meanwhile.

use std::{sync::Arc, time::Duration};

use prompthost_core::model::text::escape_block;
use prompthost_pack::Account;
use tokio::{task::AbortHandle, time::Instant};

use super::{
    job::{Attempt, LastGood},
    last_known::{Key, LastKnown},
    stamp::Stamp,
};
use crate::{
    catalog::{Entry, Failure},
    config::{ConfigError, Exposure, PluginConfig, VersionName},
};

const FIRST_PAUSE: Duration = Duration::from_secs(1);
const LONGEST_PAUSE: Duration = Duration::from_mins(5);

pub struct Slot {
    pub key: Key,
    /// From the newest config.
    pub wanted: Result<PluginConfig, ConfigError>,
    /// Kept through a failure too, in case the config is mended before the file is.
    pub good: Option<LastGood>,
    /// Why `good` is not served.
    failure: Option<String>,
    /// Why `good` is served in place of the present bytes.
    fallback_cause: Option<String>,
    pub last_known: Option<LastKnown>,
    /// Whether `last_known` has changed since it was written to the cache.
    pub unsaved: bool,
    pub stamp: Stamp,
    pub job: Option<AbortHandle>,
    /// When a download that failed is tried again.
    pub retry_at: Option<Instant>,
    next_pause: Duration,
    /// The trouble that the log has already been told of.
    reported: Option<String>,
    /// Likewise for a library.
    reported_account: Option<Arc<Account>>,
}

impl Slot {
    pub fn new(key: Key, wanted: Result<PluginConfig, ConfigError>) -> Self {
        Self {
            key,
            failure: wanted.as_ref().err().map(ToString::to_string),
            wanted,
            good: None,
            fallback_cause: None,
            last_known: None,
            unsaved: false,
            stamp: Stamp::default(),
            job: None,
            retry_at: None,
            next_pause: FIRST_PAUSE,
            reported: None,
            reported_account: None,
        }
    }

    /// Takes a new table, and applies at once whatever it revokes. Says whether a job is due.
    pub fn reconfigure(
        &mut self,
        wanted: Result<PluginConfig, ConfigError>,
        canary: Option<&Self>,
    ) -> bool {
        // The catalog alone applies `prefix`, `hide` and `allow`.
        if let (Ok(old), Ok(new)) = (&mut self.wanted, &wanted)
            && old.exposure != new.exposure
        {
            old.exposure = new.exposure.clone();
            self.note_offer();
        }
        if self.wanted == wanted {
            return false;
        }
        self.stop();
        (self.retry_at, self.next_pause) = (None, FIRST_PAUSE);
        self.wanted = wanted;
        // A promoted canary is served at once, so that no request falls into a gap.
        if let Some(good) = canary
            .zip(self.wanted.as_ref().ok())
            .and_then(|(it, config)| it.serving(config))
        {
            (self.good, self.failure) = (Some(good.clone()), None);
        }
        match (&self.wanted, &mut self.good) {
            (Err(error), _) => self.failure = Some(error.to_string()),
            (Ok(config), Some(good)) => {
                good.apply_grants(config);
                if good.check(config).is_err() {
                    self.failure = Some("its new version is still loading".into());
                }
            }
            (Ok(_), None) => {}
        }
        true
    }

    /// What it serves, if that is the very version that `config` asks for.
    fn serving(&self, config: &PluginConfig) -> Option<&LastGood> {
        let good = self.good.as_ref().filter(|_| self.failure.is_none())?;
        let own = &good.config;
        ((&own.source, &own.pin, &own.selection, &own.settings)
            == (
                &config.source,
                &config.pin,
                &config.selection,
                &config.settings,
            ))
            .then_some(good)
    }

    pub fn finish(&mut self, attempt: Attempt) {
        self.job = None;
        self.stamp = attempt.stamp;
        self.fallback_cause = attempt.fallback_cause.map(|error| format!("{error:#}"));
        if attempt.is_transient {
            self.retry_at = Some(Instant::now() + self.next_pause);
            self.next_pause = LONGEST_PAUSE.min(2 * self.next_pause);
        }
        match attempt.result {
            Ok(good) => {
                self.good = Some(good);
                self.failure = None;
                self.note_offer();
            }
            Err(error) => self.failure = Some(format!("{error:#}")),
        }
    }

    fn note_offer(&mut self) {
        if let (Some(good), Ok(config)) = (&self.good, &self.wanted) {
            self.unsaved = true;
            self.last_known = Some(LastKnown {
                manifest: good.validated.plugin.manifest().clone(),
                exposure: config.exposure.clone(),
            });
        }
    }

    fn stop(&mut self) {
        if let Some(job) = self.job.take() {
            job.abort();
        }
    }

    /// `None` for a plugin that is loading for the first time. One that has loaded before, if only
    /// in an earlier process, keeps its names meanwhile.
    pub fn entry(&self, name: &VersionName) -> Option<Entry> {
        let last_known = self.last_known.as_ref().map(|last| last.manifest.clone());
        let state = match (&self.failure, &self.good) {
            (Some(cause), _) => Err(Failure {
                cause: cause.clone(),
                last_known,
            }),
            (None, Some(good)) => Ok(good.validated.clone()),
            (None, None) => Err(Failure {
                cause: "it is still loading".into(),
                last_known: Some(last_known?),
            }),
        };
        let exposure = match &self.wanted {
            Ok(config) => config.exposure.clone(),
            // Nobody can tell whom a broken table admits, so those who log in see nothing of it.
            Err(_) => Exposure {
                allow: Some(Vec::new()),
                ..self
                    .last_known
                    .clone()
                    .map(|last| last.exposure)
                    .unwrap_or_default()
            },
        };
        Some(Entry {
            name: name.plugin.clone(),
            is_canary: name.is_canary,
            exposure,
            source: self.wanted.as_ref().ok().map(|it| it.source.to_string()),
            fallback_cause: self.fallback_cause.clone(),
            account: self.account(),
            table: self
                .good
                .as_ref()
                .and_then(|good| good.validated.table.clone()),
            state,
        })
    }

    fn account(&self) -> Option<Arc<Account>> {
        self.good
            .as_ref()
            .filter(|_| self.failure.is_none())?
            .account
            .clone()
    }

    /// Logs the plugin's trouble, once.
    pub fn report(&mut self, name: &VersionName) {
        let is_new = |it: &Arc<_>| {
            !self
                .reported_account
                .iter()
                .any(|told| Arc::ptr_eq(told, it))
        };
        if let Some(account) = self.account().filter(is_new) {
            let told = self.reported_account.replace(account.clone());
            let told = told.unwrap_or_default();
            if account.warnings() != told.warnings() {
                warn_of(name, &account);
            }
            let told = told.notes();
            for note in account.notes().iter().filter(|note| !told.contains(note)) {
                tracing::info!("{name}: {note}");
            }
        }
        let trouble = self.failure.as_ref().or(self.fallback_cause.as_ref());
        if self.job.is_some() || trouble == self.reported.as_ref() {
            return;
        }
        match trouble {
            Some(cause) if self.failure.is_some() => report_failure(name, cause),
            Some(cause) => tracing::warn!(
                "{name} keeps its last good version: {}",
                escape_block(cause)
            ),
            None => tracing::info!("{name} loads again"),
        }
        self.reported = trouble.cloned();
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        self.stop();
    }
}

pub fn report_failure(name: &VersionName, cause: &str) {
    tracing::error!("{name} did not load: {}", escape_block(cause));
}

pub fn warn_of(name: &VersionName, account: &Account) {
    for warning in account.warnings() {
        tracing::warn!("{name}: {warning}");
    }
}
