//! Finds the version that `update` moves to.

use anyhow::{Result, bail};
use prompthost_core::model::text::quoted;
use prompthost_pack::{Audience, Layout};
use tokio::task::spawn_blocking;

use super::{
    address::{self, Within},
    review,
};
use crate::{
    cli::options::{Usage, path_text},
    config::{Draft, Git, Installed, PluginConfig, Remote, Source, Written, parse_digest},
    source::{self, Package, Store, Version},
};

#[derive(clap::Args)]
pub struct Wanted {
    /// Change to this sha256, commit or tag
    #[arg(long, value_name = "VERSION", conflicts_with_all = ["source", "reference", "path"])]
    to: Option<String>,
    /// Move to another source
    #[arg(long)]
    source: Option<String>,
    #[command(flatten)]
    within: Within,
}

impl Wanted {
    /// Whether it asks for anything but the source's newest version.
    pub fn is_given(&self) -> bool {
        self.to.is_some() || self.source.is_some() || self.within.is_given()
    }
}

pub struct Target {
    pub package: Package,
    /// What it was found with.
    pub config: PluginConfig,
    pub change: SourceChange,
    /// Whether it was named by its pin, or has been accepted before, so that it needs no consent.
    pub is_exact: bool,
}

pub enum SourceChange {
    /// Back to `update_from` if there is one, and otherwise none.
    Origin,
    To(Written),
    /// Only some of a repository's keys.
    Within(Vec<(&'static str, String)>),
    /// The file at a path holds only its newest version, so an old one is served from the store.
    Stored(String),
}

impl Target {
    pub async fn find(installed: &Installed, wanted: &Wanted, history: &[Version]) -> Result<Self> {
        let mut config = installed.config.clone();
        config.source = installed.update_from.clone().unwrap_or(config.source);
        let mut target = match &wanted.to {
            Some(name) => Self::named(config, name, history).await?,
            None => Self::newest(config, wanted).await?,
        };
        target.config.pin = Some(target.package.pin.clone());
        source::verify(&target.config, &target.package)?;
        Ok(target)
    }

    /// The store's copy of the pinned version, if its own file now holds other bytes.
    pub async fn rescued(config: &PluginConfig) -> Result<Option<Self>> {
        if config.pin.is_none() || !matches!(config.source, Source::Path(_)) {
            return Ok(None);
        }
        let target = Self::pinned(config.clone()).await?;
        Ok(matches!(target.change, SourceChange::Stored(_)).then_some(target))
    }

    async fn newest(mut config: PluginConfig, wanted: &Wanted) -> Result<Self> {
        let mut change = SourceChange::Origin;
        if let Some(typed) = &wanted.source {
            let source = address::parse(typed, &wanted.within).await?;
            change = SourceChange::To(review::written(&source, typed)?);
            move_to(&mut config, source);
        } else if wanted.within.is_given() {
            let Source::Remote(Remote::Git(git)) = &mut config.source else {
                bail!(Usage("--ref and --path need a git repository".into()));
            };
            wanted.within.apply(git);
            let keys = [
                ("ref", &wanted.within.reference),
                ("path", &wanted.within.path),
            ];
            let keys = keys
                .into_iter()
                .filter_map(|(key, text)| Some((key, text.clone()?)));
            change = SourceChange::Within(keys.collect());
        }
        Ok(Self {
            package: review::fetch(&config, Audience::Local).await?,
            config,
            change,
            is_exact: false,
        })
    }

    async fn named(mut config: PluginConfig, name: &str, history: &[Version]) -> Result<Self> {
        if let Some(pin) = known_pin(name, &config.source, history) {
            config.pin = Some(pin);
            return Self::pinned(config).await;
        }
        let mut change = SourceChange::Origin;
        match &mut config.source {
            Source::Remote(Remote::Git(git)) => {
                let unusable = |cause| Usage(format!("--to {}: {cause}", quoted(name)));
                let name = Git::parse_reference(name).map_err(unusable)?;
                let followed = git.reference.replace(name.clone());
                // Going on to follow the old tag would undo this at the next update.
                if (history.iter()).any(|it| it.is_tag && it.reference == followed) {
                    change = SourceChange::Within(vec![("ref", name)]);
                }
            }
            Source::Remote(Remote::Oci(reference)) => {
                *reference = source::with_tag(reference, name)?;
            }
            _ => bail!(Usage(format!(
                "{} does not name one version in the store; give its sha256, or at least the \
                 first {SHORTEST} digits, which `prompthost history` lists",
                quoted(name)
            ))),
        }
        let package = review::fetch(&config, Audience::Local).await?;
        let is_named = name.len() >= SHORTEST && package.pin.starts_with(name);
        Ok(Self {
            is_exact: is_named || history.iter().any(|it| it.pin == package.pin),
            package,
            config,
            change,
        })
    }

    async fn pinned(mut config: PluginConfig) -> Result<Self> {
        let (package, change) = match load(&config).await {
            Ok(package) => (package, SourceChange::Origin),
            Err(error) if matches!(config.source, Source::Remote(_)) => return Err(error),
            Err(_) => {
                let (store, digest) = (Store::open(), config.pin.as_deref().unwrap_or_default());
                let copy = path_text(&store.path(digest)?)?;
                (store.get(digest)?, SourceChange::Stored(copy))
            }
        };
        if let Source::Remote(Remote::Git(git)) = &mut config.source {
            git.reference = None;
        }
        Ok(Self {
            package,
            config,
            change,
            is_exact: true,
        })
    }

    /// Writes the new source and pin into the plugin's table.
    pub fn apply(&self, name: &str, draft: &mut Draft) -> Result<()> {
        let update_from = draft.written(name, "update_from")?;
        match (&self.change, update_from) {
            (SourceChange::Stored(copy), origin) => {
                let origin = origin.or(draft.written(name, "source")?);
                draft.set(name, "update_from", origin.unwrap_or_default())?;
                draft.set(name, "source", copy)?;
            }
            (SourceChange::To(written), _) => self.replace_source(written, name, draft)?,
            (SourceChange::Within(keys), _) => {
                (keys.iter()).try_for_each(|(key, text)| draft.set(name, key, text))?;
            }
            (SourceChange::Origin, Some(origin)) => {
                draft.set(name, "source", origin)?;
                draft.unset(name, "update_from")?;
            }
            (SourceChange::Origin, None) => {}
        }
        draft.set(name, self.config.source.pin_key(), &self.package.pin)
    }

    fn replace_source(&self, written: &Written, name: &str, draft: &mut Draft) -> Result<()> {
        let config = &self.config;
        for (key, text) in written {
            match text {
                Some(text) => draft.set(name, key, text)?,
                None => draft.unset(name, key)?,
            }
        }
        if config.source.is_library() {
            draft.set(name, "layout", config.selection.layout.name())?;
        }
        let stays = |key: &&str| {
            *key == config.source.pin_key() || *key == "headers" && !config.headers.is_empty()
        };
        let stale = ["update_from", "sha256", "commit", "headers"].into_iter();
        stale
            .filter(|key| !stays(key))
            .try_for_each(|key| draft.unset(name, key))
    }
}

/// Keeps only what of the old table fits the new source.
fn move_to(config: &mut PluginConfig, source: Source) {
    let origin = |source: &Source| match source {
        Source::Remote(Remote::Https(url)) => Some(url.origin()),
        _ => None,
    };
    if origin(&source) != origin(&config.source) {
        config.headers.clear();
    }
    if !config.source.is_library() {
        config.selection.layout = Layout::Auto;
    }
    if config.source.git().is_none() {
        config.pin = None;
    }
    config.source = source;
}

/// Fewer digits would soon name the wrong version.
const SHORTEST: usize = 7;

/// The one pin that `start` is short for.
fn known_pin(start: &str, source: &Source, history: &[Version]) -> Option<String> {
    let mut pins = Vec::from_iter(history.iter().map(|version| version.pin.clone()));
    if source.git().is_none() {
        pins = Store::open().digests();
        pins.extend(parse_digest(start));
    }
    let start = start.trim().to_ascii_lowercase();
    let start = start.strip_prefix("sha256:").unwrap_or(&start);
    pins.retain(|pin| start.len() >= SHORTEST && pin.starts_with(start));
    pins.dedup();
    pins.pop().filter(|_| pins.is_empty())
}

/// The bytes that a server would run for `config`.
pub async fn load(config: &PluginConfig) -> Result<Package> {
    let config = config.clone();
    spawn_blocking(move || source::load(&config)).await?
}
