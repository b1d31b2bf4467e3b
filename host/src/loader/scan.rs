//! One look at the config, its tokens' files and the plugins' files, with watches set for the next change.

use std::time::{Duration, Instant};

use super::{
    stamp::{Stamp, Visit},
    watch::{ChangeSignal, Watch},
};
use crate::config::{self, Config, VersionName};

/// How long a config that is open for writing, or empty, is taken to be half-written. Part of a
/// config is often valid, and would drop every plugin and `hide` that comes later in the file.
const WRITER_PATIENCE: Duration = Duration::from_secs(3);
/// How often to look where the system has no watches to spare.
const POLL_INTERVAL: Duration = Duration::from_secs(2);

pub struct Scanner {
    /// The newest that parsed.
    pub config: Config,
    signal: ChangeSignal,
    watch: Option<Watch>,
    unfinished_since: Option<Instant>,
    /// What the log has already been told.
    complaints: Vec<String>,
}

impl Scanner {
    pub fn new(config: Config, signal: ChangeSignal) -> Self {
        Self {
            config,
            signal,
            watch: None,
            unfinished_since: None,
            complaints: Vec::new(),
        }
    }

    /// Brings `config` up to date, and returns each plugin's stamp. It blocks.
    pub fn scan(&mut self) -> Vec<(VersionName, Stamp)> {
        let mut watch = Watch::new(self.signal.clone());
        let mut complaints = self.read_config(&mut watch);
        complaints.extend(self.read_token_files(&mut watch));
        let mut visit = |visit: Visit<'_>| match visit {
            Visit::Path(path) => drop(watch.path(path)),
            Visit::Folder(path) => watch.folder(path),
        };
        let stamps = self.config.versions().filter_map(|(name, config)| {
            let stamp = Stamp::visiting(config.as_ref().ok()?, &mut visit);
            Some((name, stamp))
        });
        let stamps = stamps.collect();
        complaints.extend(watch.failure().map(|error| {
            format!(
                "files cannot be watched ({error}), so they are checked every {POLL_INTERVAL:?}"
            )
        }));
        for complaint in complaints.iter().filter(|c| !self.complaints.contains(c)) {
            tracing::error!("{complaint}");
        }
        self.complaints = complaints;
        self.watch = Some(watch);
        stamps
    }

    /// When to scan again even if nothing is heard.
    pub fn next_look(&self) -> Option<Instant> {
        let deaf = self.watch.as_ref().and_then(Watch::failure);
        let poll = deaf.map(|_| Instant::now() + POLL_INTERVAL);
        let patience = self.unfinished_since.map(|since| since + WRITER_PATIENCE);
        poll.or(patience)
    }

    /// Reads them once they are watched, so that no change is missed. A token is thus revoked
    /// even while the config does not parse.
    fn read_token_files(&mut self, watch: &mut Watch) -> Vec<String> {
        let auth = &mut self.config.server.auth;
        for named in &auth.file_tokens {
            watch.path(&named.token.path);
        }
        let errors = auth.reread_token_files().into_iter();
        Vec::from_iter(errors.map(|error| format!("a token no longer works: {error}")))
    }

    /// Returns what is wrong with the file.
    fn read_config(&mut self, watch: &mut Watch) -> Vec<String> {
        let unfinished_since = self.unfinished_since.take();
        let Some(path) = self.config.path.clone().or(self.config.awaited.clone()) else {
            return Vec::new();
        };
        // A pipe, as in `--config <(...)`, can be read only once.
        if path.metadata().is_ok_and(|m| !m.is_file() && !m.is_dir()) {
            return Vec::new();
        }
        watch.config(&path);
        if self.config.path.is_none() && !path.exists() {
            return Vec::new();
        }
        let text = config::read_text(&path);
        if text.as_deref() == Ok("") || self.signal.config_is_being_written() {
            let since = unfinished_since.unwrap_or_else(Instant::now);
            if since.elapsed() < WRITER_PATIENCE {
                self.unfinished_since = Some(since);
                return Vec::new();
            }
            self.signal.stop_waiting_for_writer();
        }
        match text.and_then(|text| Config::parse_over(&path, &text, &self.config.server)) {
            Ok((config, errors)) => {
                self.config = config;
                let complain =
                    |error| format!("the rest of the config applies, but not this: {error}");
                let auth = &self.config.server.auth;
                let is_closed = auth.still_required && !auth.admits_unnamed_proxy();
                let closed = (is_closed || auth.lost_proxy).then(|| {
                    "nobody can log in, so HTTP requests are refused; add a token under [auth], \
                     or restart the server to run it without that login"
                        .to_owned()
                });
                errors.iter().map(complain).chain(closed).collect()
            }
            Err(error) => vec![format!("keeping the previous config: {error}")],
        }
    }
}
