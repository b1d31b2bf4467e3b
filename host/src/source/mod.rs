//! Turns a plugin's `source` into verified bytes.

mod download;
mod https;
mod oci;
mod package;
mod registry;
mod signature;
mod store;

use std::path::Path;

use anyhow::{Context as _, Result, bail, ensure};
use prompthost_core::{long_work, model::Wasm};
use prompthost_pack as pack;
use tokio::{runtime::Handle, time::Instant};

pub use self::{
    download::Progress,
    oci::push,
    package::{MAX_SIZE, Package},
    signature::{path as signature_path, sign},
    store::Store,
};
use crate::{
    builtin,
    config::{PluginConfig, Remote, Source},
    files,
};

/// Reads a plugin's bytes, and enforces its pin and the trusted keys. It blocks.
pub fn load(config: &PluginConfig) -> Result<Wasm> {
    let package = open(config)?;
    verify(config, &package)?;
    Ok(package.wasm)
}

/// Finds the bytes that `config` asks for, going to the network only if the store lacks them. It blocks.
pub fn open(config: &PluginConfig) -> Result<Package> {
    match &config.source {
        Source::Builtin(name) => Ok(builtin::load(name)?.into()),
        Source::Path(path) if path.is_dir() && config.trusted_keys.is_none() => {
            open_folder(path, config.sha256.as_deref())
        }
        Source::Path(path) => open_path(path, config.trusted_keys.is_some()),
        Source::Remote(remote) => Handle::try_current()?.block_on(open_remote(remote, config)),
    }
}

/// Reads whatever the source holds now, whatever the pin says.
pub async fn fetch(config: &PluginConfig, progress: Progress<'_>) -> Result<Package> {
    let needs_signature = config.trusted_keys.is_some();
    match &config.source {
        Source::Builtin(name) => Ok(builtin::load(name)?.into()),
        Source::Path(path) => {
            let mut package = open_path(path, needs_signature)?;
            if !needs_signature && path.is_file() {
                package.signature = signature::read_beside(path)?;
            }
            Ok(package)
        }
        Source::Remote(remote) => download(remote, None, needs_signature, progress).await,
    }
}

fn open_path(path: &Path, needs_signature: bool) -> Result<Package> {
    if path.is_dir() {
        ensure!(
            !needs_signature,
            "{} is a folder, which cannot be signed, and `trusted_keys` is set; \
             make a file with `prompthost pack`, then sign it with `prompthost sign`",
            path.display()
        );
        return pack_folder(path);
    }
    let mut package = Package::from(Wasm::new(files::read(path, MAX_SIZE)?));
    if needs_signature {
        package.signature = signature::read_beside(path)?;
    }
    Ok(package)
}

fn pack_folder(path: &Path) -> Result<Package> {
    let (wasm, files) = pack::folder(path)?;
    Ok(Package {
        files,
        ..wasm.into()
    })
}

/// A folder's digest changes with each edit and with each release of the packer, so a pinned
/// version that it no longer gives comes from the store.
fn open_folder(path: &Path, pin: Option<&str>) -> Result<Package> {
    let packed = pack_folder(path);
    let gives = |pin: &str| packed.as_ref().is_ok_and(|it| it.wasm.digest() == pin);
    let Some(Ok(stored)) = pin
        .filter(|pin| !gives(pin))
        .map(|pin| Store::open().get(pin))
    else {
        return packed;
    };
    tracing::warn!(
        "{} no longer gives its pinned version, which is served from the store; \
         review the change with `prompthost update`",
        path.display()
    );
    Ok(stored)
}

/// Takes the pinned bytes from the store, or else downloads and stores them.
pub async fn open_remote(remote: &Remote, config: &PluginConfig) -> Result<Package> {
    let pin = config
        .sha256
        .as_deref()
        .context("a remote plugin runs only when it is pinned; install it with `prompthost add`")?;
    let store = Store::open();
    // One that the trusted keys refuse may have been signed anew since it was stored.
    let refusal = match long_work::run(true, || store.get(pin)) {
        Ok(package) => match verify(config, &package) {
            Ok(_) => return Ok(package),
            Err(refusal) => refusal,
        },
        Err(absence) => absence,
    };
    let fetch = download(remote, Some(pin), config.trusted_keys.is_some(), &|_, _| {});
    let package = match fetch.await {
        Ok(package) => package,
        Err(error) => bail!("{refusal:#}, and {error:#}"),
    };
    verify(config, &package)?;
    if let Err(error) = long_work::run(true, || store.put(&package)) {
        tracing::warn!("the next start will download {remote} again: {error:#}");
    }
    Ok(package)
}

/// Enforces the pin and the trusted keys of `config`, and returns the key that signed the bytes.
pub fn verify(config: &PluginConfig, package: &Package) -> Result<Option<String>> {
    check_pin(config, package.wasm.digest())?;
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
    match &config.sha256 {
        Some(pin) if pin != digest => bail!(
            "its sha256 is {digest}, but it is pinned to {pin}; \
             restore the plugin, or review the change with `prompthost update`"
        ),
        _ => Ok(()),
    }
}

/// With a `pin`, a registry is asked for those bytes even if its tag has moved on.
async fn download(
    remote: &Remote,
    pin: Option<&str>,
    needs_signature: bool,
    progress: Progress<'_>,
) -> Result<Package> {
    let fetch = async {
        match remote {
            Remote::Https(url) => https::fetch(url, needs_signature, progress).await,
            Remote::Oci(reference) => oci::pull(reference, pin, progress).await,
        }
    };
    let package = download::in_time(Instant::now(), fetch).await;
    package.with_context(|| format!("{remote} cannot be downloaded"))
}
