//! Signatures in minisign's format.

use std::{
    fs,
    io::{Cursor, Write},
    path::{Path, PathBuf},
};

use anyhow::{Context as _, Result, anyhow};
use base64::prelude::*;
use minisign::{KeyAlgorithm, KeyPair, PublicKey, SecretKey, SecretKeyBox, SignatureBox};
use prompthost_core::model::Wasm;

use super::package::Package;
use crate::{files, platform::access};

pub const SUFFIX: &str = ".minisig";
/// Minisign's longest comments come to 9 KiB.
pub const MAX_SIZE: u64 = 64 << 10;

/// Where the signature of the file at `plugin` lies.
pub fn path(plugin: &Path) -> PathBuf {
    let mut path = plugin.as_os_str().to_owned();
    path.push(SUFFIX);
    path.into()
}

pub fn read_beside(plugin: &Path) -> Result<Option<String>> {
    let path = path(plugin);
    let bytes = path
        .exists()
        .then(|| files::read(&path, MAX_SIZE))
        .transpose()?;
    Ok(bytes.map(|bytes| String::from_utf8_lossy(&bytes).into_owned()))
}

/// The one of `keys` that signed the package.
pub fn signer(keys: &[String], package: &Package) -> Result<String> {
    let text = package.signature.as_ref().context(
        "it has no signature, and `trusted_keys` is set; sign it with `prompthost sign`",
    )?;
    let signature = SignatureBox::from_string(text).map_err(|error| {
        anyhow!("its signature is not in minisign's format ({error}); sign it again")
    })?;
    let mut keys = keys
        .iter()
        .filter_map(|text| Some((text, PublicKey::from_base64(text).ok()?)));
    let (text, key) = keys
        .find(|(_, key)| key.keynum() == signature.keynum())
        .with_context(|| {
            let id: Vec<u8> = signature.keynum().iter().rev().copied().collect();
            format!(
                "its signature is by the key {}, which is not in `trusted_keys`; \
             add that key if you trust it, or sign it with one of yours",
                hex::encode_upper(id)
            )
        })?;
    // Legacy signatures are those of minisign before 0.10, and the program still accepts them.
    let (quiet, echo, allow_legacy) = (true, false, true);
    let bytes = Cursor::new(package.wasm.bytes());
    minisign::verify(&key, &signature, bytes, quiet, echo, allow_legacy).map_err(|_| {
        anyhow!(
            "its signature does not match its bytes: one of them has changed since it was signed"
        )
    })?;
    Ok(text.clone())
}

/// Makes a secret key in `key_file`, which must be new, and its public key beside it. Gives the
/// public key. `password` is as for [`sign`], and an empty one leaves the key unencrypted.
pub fn new_key(key_file: &Path, password: Option<String>) -> Result<String> {
    let pair = match password {
        Some(empty) if empty.is_empty() => {
            KeyPair::generate_unencrypted_keypair(KeyAlgorithm::Ed25519)
        }
        _ => KeyPair::generate_encrypted_keypair(KeyAlgorithm::Ed25519, password),
    };
    let pair = pair.context("no key was made")?;
    for (path, text, mode) in [
        (key_file, pair.sk.to_box(None)?.into_string(), 0o600),
        (
            &public_key_path(key_file),
            pair.pk.to_box()?.into_string(),
            0o644,
        ),
    ] {
        let write = || {
            path.parent().map(fs::create_dir_all).transpose()?;
            let mut file = access::create_new(path, mode)?;
            file.write_all(text.as_bytes())
                .and_then(|()| file.sync_all())
        };
        write().with_context(|| format!("cannot write {}", path.display()))?;
    }
    Ok(pair.pk.to_base64())
}

pub fn public_key_path(key_file: &Path) -> PathBuf {
    key_file.with_extension("pub")
}

/// A signature's text, and the public key that verifies it.
pub struct Signed {
    pub signature: String,
    pub public_key: String,
}

/// Signs with the secret key in `key_file`. If that is encrypted, `password` is called, and may
/// return `None` to have it asked for on the terminal.
pub fn sign(
    wasm: &Wasm,
    key_file: &Path,
    password: impl FnOnce() -> Result<Option<String>>,
) -> Result<Signed> {
    let text = String::from_utf8_lossy(&files::read(key_file, MAX_SIZE)?).into_owned();
    let unusable = |error| {
        anyhow!(
            "the secret key {} cannot be used: {error}",
            key_file.display()
        )
    };
    let encoded = text.lines().nth(1).unwrap_or_default().trim();
    let bytes = BASE64_STANDARD.decode(encoded).unwrap_or_default();
    let mut key = SecretKey::from_bytes(&bytes).map_err(unusable)?;
    if key.is_encrypted() {
        key = SecretKey::from_box(SecretKeyBox::from(text), password()?).map_err(unusable)?;
    }
    let public_key = PublicKey::from_secret_key(&key).map_err(unusable)?;
    let signature = minisign::sign(Some(&public_key), &key, wasm.bytes(), None, None);
    Ok(Signed {
        signature: signature.map_err(unusable)?.into_string(),
        public_key: public_key.to_base64(),
    })
}
