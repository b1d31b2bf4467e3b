//! Reads a cases file.

use std::{
    collections::{BTreeMap, HashSet},
    path::{Path, PathBuf},
    sync::Arc,
    time::{Duration, UNIX_EPOCH},
};

use anyhow::{Context, Result, bail};
use prompthost_core::model::text::mistyped;
use prompthost_core::{
    grants::DirGrant,
    model::{
        Object,
        text::{fold_case, quoted},
    },
};
use serde::Deserialize;
use toml::{
    Spanned,
    value::{Datetime, Offset},
};

use super::{
    case::{self, Case, json, object},
    folder::{Folder, read_text},
    replies::{self, Replies},
    repository,
};
use crate::author::{
    findings::Findings,
    report::Status,
    rule::{Rule, Severity},
};

/// A valid cases file. The default is an empty one.
#[derive(Default)]
pub struct Cases {
    /// The plugin's settings in every call, unless a case overrides some.
    pub settings: Object,
    pub now: Option<Duration>,
    pub dirs: BTreeMap<String, DirGrant>,
    /// Where those of `dirs` lie that have git. Each is deleted when it is dropped.
    _repositories: Vec<tempfile::TempDir>,
    pub replies: Arc<Replies>,
    pub allowed: Vec<Rule>,
    pub cases: Vec<Case>,
    pub folder: Folder,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Written {
    settings: toml::Table,
    now: Option<Spanned<toml::Value>>,
    allow: Vec<Spanned<String>>,
    dirs: BTreeMap<String, Spanned<PathBuf>>,
    git: BTreeMap<String, Spanned<repository::Written>>,
    http: Vec<Spanned<replies::Written>>,
    case: Vec<Spanned<case::Written>>,
}

impl Cases {
    /// The cases file that goes with a plugin's `.wasm` file or folder, if there is one.
    pub fn find(plugin: &Path) -> Option<PathBuf> {
        let folder = if plugin.is_dir() {
            plugin
        } else {
            plugin.parent()?
        };
        Some(folder.join("cases.toml")).filter(|path| path.symlink_metadata().is_ok())
    }

    pub fn read(path: &Path) -> Result<Self> {
        let shown = path.display();
        let text = read_text(path)?;
        let written: Written = toml::from_str(&text).map_err(|error| {
            let before = &text[..error.span().map_or(0, |span| span.start)];
            let line = text.lines().nth(before.matches('\n').count());
            let fix = line.and_then(mistyped).map(|fix| format!(" ({fix})"));
            let fix = fix.unwrap_or_default();
            anyhow::Error::new(error).context(format!("{shown} is not a valid cases file{fix}"))
        })?;
        let folder = Folder(
            std::path::absolute(path)?
                .parent()
                .unwrap_or(Path::new("/"))
                .canonicalize()?,
        );
        let breaks: Vec<_> = memchr::memchr_iter(b'\n', text.as_bytes()).collect();
        let line = |offset: usize| breaks.partition_point(|at| *at < offset) + 1;
        let at = |offset: usize| format!("{shown}:{}", line(offset));
        macro_rules! placed {
            ($read:expr) => {
                |item: Spanned<_>| {
                    let offset = item.span().start;
                    $read(item.into_inner()).with_context(|| at(offset))
                }
            };
        }

        let dirs = written
            .dirs
            .into_iter()
            .map(|(name, path)| Ok((name, placed!(|path| folder.grant(path))(path)?)));
        let mut dirs: BTreeMap<String, DirGrant> = dirs.collect::<Result<_>>()?;
        let mut repositories = Vec::new();
        for (name, history) in written.git {
            let mut build = |history: repository::Written| {
                let missing = || format!("give the files of {} under [dirs]", quoted(&name));
                let grant = dirs.get_mut(&name).with_context(missing)?;
                let top = history.build(grant.path.as_ref().with_context(missing)?, &folder)?;
                (grant.path, grant.git) = (Some(top.path().into()), true);
                anyhow::Ok(top)
            };
            repositories.push(placed!(build)(history)?);
        }
        let replies = written
            .http
            .into_iter()
            .map(placed!(|reply| replies::Reply::new(reply, &folder)));
        let mut snapshots = HashSet::new();
        let cases = written.case.into_iter().map(|written| {
            let offset = written.span().start;
            let case = Case::new(written.into_inner(), line(offset)).with_context(|| at(offset))?;
            if let Some(name) = case
                .expected
                .snapshot
                .as_ref()
                .filter(|name| !snapshots.insert(fold_case(name)))
            {
                bail!(
                    "{}: an earlier case has the snapshot {} too; rename one",
                    at(offset),
                    quoted(name)
                );
            }
            Ok(case)
        });
        Ok(Self {
            settings: object(written.settings),
            now: written.now.map(placed!(time)).transpose()?,
            dirs,
            _repositories: repositories,
            replies: Arc::new(Replies(replies.collect::<Result<_>>()?)),
            allowed: written
                .allow
                .into_iter()
                .map(placed!(warning))
                .collect::<Result<_>>()?,
            cases: cases.collect::<Result<_>>()?,
            folder,
        })
    }

    pub fn skip_all(&self, why: &str, findings: &mut Findings) {
        for case in &self.cases {
            findings.case(&case.name, Status::Skipped, Some(why.to_owned()));
        }
    }
}

/// A time that names no zone is in UTC.
pub fn time(value: toml::Value) -> Result<Duration> {
    let since_1970 = || {
        let mut time: Datetime = json(value).as_str()?.parse().ok()?;
        let minutes_ahead = match time.offset.take() {
            Some(Offset::Custom { minutes }) => i64::from(minutes),
            _ => 0,
        };
        let as_utc = humantime::parse_rfc3339_weak(&time.to_string()).ok()?;
        let seconds = as_utc.duration_since(UNIX_EPOCH).ok()?.as_secs();
        seconds.checked_add_signed(-60 * minutes_ahead)
    };
    let seconds = since_1970();
    seconds
        .map(Duration::from_secs)
        .context("`now` must be a time after 1970, as in now = 2026-03-01T12:00:00Z")
}

fn warning(id: String) -> Result<Rule> {
    let warnings = || {
        Rule::ALL
            .iter()
            .filter(|rule| rule.definition().severity == Severity::Warning)
    };
    warnings()
        .find(|rule| rule.definition().id == id)
        .copied()
        .with_context(|| {
            let ids: Vec<_> = warnings().map(|rule| rule.definition().id).collect();
            format!(
                "`allow` cannot hold {}; the warnings are {}",
                quoted(&id),
                ids.join(", ")
            )
        })
}
