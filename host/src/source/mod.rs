//! Turns a plugin's `source` into verified bytes.

mod credentials;
mod download;
mod folder;
mod git;
mod history;
mod https;
mod oci;
mod package;
mod registry;
mod signature;
mod store;

use std::{path::Path, sync::Arc};

use anyhow::{Context as _, Result, bail, ensure};
use prompthost_core::{long_work, model::Wasm};
use prompthost_pack::Audience;
use tokio::{runtime::Handle, time::Instant};

pub use self::{
    download::Progress,
    git::{references, wait_for_fetches},
    history::{History, Version},
    oci::{push, with_tag},
    package::{MAX_SIZE, Package},
    signature::{new_key, path as signature_path, public_key_path, sign},
    store::Store,
};
use self::{
    git::{Objects, Pinned, Prompts},
    package::{Commit, Original},
};
use crate::{
    builtin,
    config::{Git, PluginConfig, Remote, Source},
    files,
};

/// Reads a plugin's bytes for the local user, and enforces its pin and the trusted keys. It blocks.
pub fn load(config: &PluginConfig) -> Result<Package> {
    let package = open(config, Audience::Local)?;
    verify(config, &package)?;
    Ok(package)
}

/// Finds the bytes that `config` asks for, going to the network only if the store lacks them. It blocks.
pub fn open(config: &PluginConfig, audience: Audience) -> Result<Package> {
    let pin = config.pin.as_deref();
    // A pinned folder is still served once it has been moved or deleted.
    let is_stored = || pin.is_some_and(|pin| Store::open().has_files(pin));
    let is_library = config.source.is_library() || is_stored();
    check_kind(config, is_library)?;
    match &config.source {
        Source::Builtin(name) => Ok(builtin::load(name)?.into()),
        Source::Path(path) if is_library => folder::open(path, pin, &config.selection, audience),
        Source::Path(path) => open_file(path, config.trusted_keys.is_some()),
        Source::Remote(remote) => Handle::try_current()?.block_on(open_remote(remote, config)),
    }
}

/// Reads whatever the source holds now. A repository also tells what has come since the pin.
pub async fn fetch(
    config: &PluginConfig,
    audience: Audience,
    progress: Progress<'_>,
) -> Result<Package> {
    let is_library = config.source.is_library();
    check_kind(config, is_library)?;
    match &config.source {
        Source::Builtin(name) => Ok(builtin::load(name)?.into()),
        Source::Path(path) if is_library => folder::read(path, &config.selection, audience),
        Source::Path(path) => open_file(path, true),
        Source::Remote(remote) => download(remote, config, None, progress).await,
    }
}

/// Refuses what the config asks of a library and only a component can give, and the reverse.
fn check_kind(config: &PluginConfig, is_library: bool) -> Result<()> {
    let source = &config.source;
    let what = source
        .git()
        .map_or("a folder or file of prompts", |_| "a repository");
    ensure!(
        !is_library || config.trusted_keys.is_none(),
        "{source} is {what}, which cannot be signed, and `trusted_keys` is set; \
         make a file with `prompthost pack`, then sign it with `prompthost sign`"
    );
    let is_missing = matches!(source, Source::Path(path) if !path.exists());
    ensure!(
        is_library || is_missing || !config.selection.has_rules(),
        "{source} is a component, so `include`, `exclude` and `rename` do not apply to it; \
         use `hide` and `prefix`"
    );
    Ok(())
}

fn open_file(path: &Path, with_signature: bool) -> Result<Package> {
    let mut package = Package::from(Wasm::new(files::read(path, MAX_SIZE)?));
    if with_signature {
        package.signature = signature::read_beside(path)?;
    }
    Ok(package)
}

/// Takes the pinned bytes from the store, or else downloads and stores them.
pub async fn open_remote(remote: &Remote, config: &PluginConfig) -> Result<Package> {
    check_kind(config, config.source.is_library())?;
    let pin = config
        .pin
        .as_deref()
        .context("a remote plugin runs only when it is pinned; install it with `prompthost add`")?;
    let store = Store::open();
    let refusal = match remote {
        Remote::Git(git) => match store.commit(pin, &git.path) {
            Ok(objects) => match pack_commit(&objects, pin, git, config) {
                Err(damage) if objects.is_damaged() => damage,
                packed => return packed,
            },
            Err(absence) => absence,
        },
        // One that the trusted keys refuse may have been signed anew since it was stored.
        _ => match long_work::run(true, || store.get(pin)) {
            Ok(package) => match verify(config, &package) {
                Ok(_) => return Ok(package),
                Err(refusal) => refusal,
            },
            Err(absence) => absence,
        },
    };
    let package = match download(remote, config, Some(pin), &|_, _| {}).await {
        Ok(package) => package,
        Err(error) => bail!("{refusal:#}, and {error:#}"),
    };
    verify(config, &package)?;
    if let Err(error) = long_work::run(true, || store.put(&package)) {
        tracing::warn!("the next start will download {remote} again: {error:#}");
    }
    Ok(package)
}

fn pack_commit(
    objects: &Arc<Objects>,
    id: &str,
    git: &Git,
    config: &PluginConfig,
) -> Result<Package> {
    long_work::run(true, || {
        let (packed, subject) = git::pack(objects, id, &git.path, &config.selection)?;
        let commit = Commit {
            objects: objects.clone(),
            path: git.path.clone(),
            subject,
            is_tag: false,
            log: Vec::new(),
        };
        anyhow::Ok(Package {
            pin: id.into(),
            original: Original::Commit(commit),
            ..Package::of_library(packed)?
        })
    })
    .with_context(|| format!("{git} cannot be served"))
}

/// Enforces the pin and the trusted keys of `config`, and returns the key that signed the bytes.
pub fn verify(config: &PluginConfig, package: &Package) -> Result<Option<String>> {
    // A folder may also be pinned by the component that it packs to.
    if config.pin.as_deref() != Some(package.wasm.digest()) {
        check_pin(config, &package.pin)?;
    }
    let signer = |keys| signature::signer(keys, package);
    required_keys(config).map(signer).transpose()
}

/// Like [`verify`], for bytes that were verified before and are no longer at hand.
pub fn permit(config: &PluginConfig, digest: &str, signer: Option<&str>) -> Result<()> {
    check_pin(config, digest)?;
    let has_signer = |keys: &[String]| keys.iter().any(|key| Some(key.as_str()) == signer);
    ensure!(
        required_keys(config).is_none_or(has_signer),
        "no key in `trusted_keys` signed it"
    );
    Ok(())
}

/// Built-in plugins are as trustworthy as the binary that holds them.
fn required_keys(config: &PluginConfig) -> Option<&[String]> {
    let keys = config.trusted_keys.as_deref();
    keys.filter(|_| !matches!(config.source, Source::Builtin(_)))
}

fn check_pin(config: &PluginConfig, digest: &str) -> Result<()> {
    match &config.pin {
        Some(pin) if pin != digest => bail!(
            "its {} is {digest}, but it is pinned to {pin}; \
             restore the plugin, or review the change with `prompthost update`",
            config.source.pin_key()
        ),
        _ => Ok(()),
    }
}

/// With a `pin`, a registry or a repository is asked for that version, and nobody is asked for a password.
async fn download(
    remote: &Remote,
    config: &PluginConfig,
    pin: Option<&str>,
    progress: Progress<'_>,
) -> Result<Package> {
    let (start, failed) = (Instant::now(), || format!("{remote} cannot be downloaded"));
    match remote {
        Remote::Https(url) => {
            let fetch = https::fetch(
                url,
                &config.headers,
                config.trusted_keys.is_some(),
                progress,
            );
            download::in_time(start, fetch).await.with_context(failed)
        }
        Remote::Oci(reference) => {
            let fetch = oci::pull(reference, pin, progress);
            download::in_time(start, fetch).await.with_context(failed)
        }
        Remote::Git(git) => {
            let wanted = pin.or(git.reference.as_deref()).unwrap_or("HEAD");
            let pinned = |id| Pinned {
                id,
                objects: Store::open()
                    .commit(id, &git.path)
                    .ok()
                    .filter(|it| it.is_sound()),
            };
            let (since, prompts) = match pin {
                Some(_) => (None, Prompts::Never),
                None => (config.pin.as_deref().map(pinned), Prompts::Allowed),
            };
            let fetch = git::fetch(git, wanted, since, prompts, progress);
            let fetched = download::in_time(start, fetch).await.with_context(failed)?;
            let mut package = pack_commit(&fetched.objects, &fetched.id, git, config)?;
            if let Original::Commit(commit) = &mut package.original {
                (commit.is_tag, commit.log) = (fetched.is_tag, fetched.log);
            }
            Ok(package)
        }
    }
}
