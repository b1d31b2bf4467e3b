//! Plugins in a registry, in the CNCF's layout for Wasm OCI artifacts: one `application/wasm` layer.

use std::{collections::BTreeMap, time::SystemTime};

use anyhow::{Context as _, Result, anyhow, bail, ensure};
use base64::prelude::*;
use bytes::Bytes;
use oci_client::{
    Reference,
    client::{Config, ImageLayer},
    manifest::{OCI_IMAGE_MEDIA_TYPE, OciImageManifest, WASM_LAYER_MEDIA_TYPE},
};
use prompthost_core::{
    grants::policy::is_loopback,
    long_work,
    model::{Wasm, sha256},
};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::time::Instant;
use url::Url;
use wasmparser::{Parser, Payload};

use super::{
    credentials,
    download::{Progress, SILENCE, in_time},
    https,
    package::{MAX_SIZE, Package},
    registry::{Purpose, Repository},
};

const LAYER_TYPE: &str = "application/wasm";
const CONFIG_TYPE: &str = "application/vnd.wasm.config.v0+json";
/// The layout allows no second layer, so the signature is an annotation of the manifest. It is in
/// base64, since tools that copy manifests as canonical JSON leave line breaks unescaped.
const SIGNATURE_ANNOTATION: &str = "prompthost.signature.minisig";

pub async fn pull(reference: &str, pin: Option<&str>, progress: Progress<'_>) -> Result<Package> {
    let reference = &parse(reference)?;
    let repository = &mut open(reference, Purpose::Pull).await?;
    let (digest, signature) = match pin {
        None => describe(repository, reference).await?,
        Some(pin) => (
            pin.to_owned(),
            find_signature(repository, reference, pin).await,
        ),
    };
    let bytes = repository
        .blob(&format!("sha256:{digest}"), MAX_SIZE, progress)
        .await?;
    let package = Package::downloaded(bytes, signature);
    ensure!(
        package.wasm.digest() == digest,
        "the registry sent other bytes than sha256 {digest}"
    );
    Ok(package)
}

/// The digest of the component that `reference` names, and its signature.
async fn describe(
    repository: &mut Repository,
    reference: &Reference,
) -> Result<(String, Option<String>)> {
    let mut bytes = manifest(repository, version(reference)).await?;
    if let Ok(index) = serde_json::from_slice(&bytes) {
        bytes = manifest(repository, &wasm_entry(index)?).await?;
    }
    let not_wasm = || {
        format!(
            "it is not a Wasm artifact with one {LAYER_TYPE} layer; publish it with `prompthost push`"
        )
    };
    let manifest: OciImageManifest = serde_json::from_slice(&bytes).ok().with_context(not_wasm)?;
    let is_wasm = |kind: &str| [LAYER_TYPE, WASM_LAYER_MEDIA_TYPE].contains(&kind);
    let mut layers = manifest
        .layers
        .iter()
        .filter(|layer| is_wasm(&layer.media_type));
    let (Some(layer), None) = (layers.next(), layers.next()) else {
        bail!(not_wasm());
    };
    let digest = crate::config::parse_digest(&layer.digest);
    let digest = digest.context("its layer's digest is not SHA-256")?;
    let signature = manifest
        .annotations
        .unwrap_or_default()
        .remove(SIGNATURE_ANNOTATION);
    let signature =
        signature.and_then(|text| String::from_utf8(BASE64_STANDARD.decode(text).ok()?).ok());
    Ok((digest, signature))
}

/// One that is asked for by its digest is checked against it.
async fn manifest(repository: &mut Repository, name: &str) -> Result<Vec<u8>> {
    let bytes = repository.manifest(name).await?;
    ensure!(
        !name.contains(':') || name == format!("sha256:{}", sha256(&bytes)),
        "the registry sent another manifest"
    );
    Ok(bytes)
}

/// An image index, or Docker's manifest list.
#[derive(Deserialize)]
struct Index {
    manifests: Vec<Value>,
}

/// The digest of an index's manifest for Wasm. Builders list attestations beside it.
fn wasm_entry(Index { manifests }: Index) -> Result<String> {
    let is_for = |entry: &&Value, key: &str, value: &str| entry["platform"][key] == value;
    let mut found = Vec::from_iter(manifests.iter().filter(|it| is_for(it, "os", "wasip2")));
    if found.is_empty() {
        found.extend(
            manifests
                .iter()
                .filter(|it| is_for(it, "architecture", "wasm")),
        );
    }
    if found.is_empty() {
        found.extend(manifests.iter().filter(|it| it["platform"].is_null()));
    }
    let [entry] = found[..] else {
        bail!(
            "it is an image index with {} manifests for Wasm; name one as oci://REGISTRY/NAME@DIGEST",
            found.len()
        );
    };
    let digest = entry["digest"]
        .as_str()
        .and_then(crate::config::parse_digest);
    Ok(format!(
        "sha256:{}",
        digest.context("its index has a digest that is not SHA-256")?
    ))
}

/// The same repository under another tag.
pub fn with_tag(reference: &str, tag: &str) -> Result<String> {
    let reference = parse(reference)?;
    Ok(format!(
        "{}/{}:{tag}",
        reference.registry(),
        reference.repository()
    ))
}

async fn find_signature(
    repository: &mut Repository,
    reference: &Reference,
    pin: &str,
) -> Option<String> {
    for reference in [&lasting_tag(reference, pin, true), reference] {
        match describe(repository, reference).await {
            Ok((found, Some(signature))) if found == pin => return Some(signature),
            _ => {}
        }
    }
    None
}

/// Uploads a plugin with its signature.
pub async fn push(reference: &str, package: &Package) -> Result<()> {
    let reference = &parse(reference)?;
    let layers = [ImageLayer::new(
        package.wasm.bytes().to_vec(),
        LAYER_TYPE.into(),
        None,
    )];
    let config = artifact_config(&package.wasm)?;
    let annotations = package
        .signature
        .as_ref()
        .map(|text| BASE64_STANDARD.encode(text));
    let annotations = annotations.map(|text| BTreeMap::from([(SIGNATURE_ANNOTATION.into(), text)]));
    let mut manifest = OciImageManifest::build(&layers, &config, annotations);
    manifest.media_type = Some(OCI_IMAGE_MEDIA_TYPE.into());
    let manifest = Bytes::from(serde_json::to_vec(&manifest)?);
    let upload = async {
        let mut repository = open(reference, Purpose::Push).await?;
        repository.put_blob(layers[0].data.clone()).await?;
        repository.put_blob(config.data).await?;
        let digest = package.wasm.digest();
        let lasting = lasting_tag(reference, digest, package.signature.is_some());
        let put = repository
            .put_manifest(version(&lasting), manifest.clone())
            .await;
        // Where tags are immutable, an earlier push of these bytes has taken it.
        if put.is_err()
            && !describe(&mut repository, &lasting)
                .await
                .is_ok_and(|it| it.0 == digest)
        {
            return put;
        }
        // The named tag comes last, so that a failure leaves it as it was.
        repository.put_manifest(version(reference), manifest).await
    };
    in_time(Instant::now(), upload).await
}

fn parse(reference: &str) -> Result<Reference> {
    let fix = "write oci://REGISTRY/NAME:TAG, with the name in lower case";
    reference
        .parse()
        .map_err(|error| anyhow!("it is not an OCI reference ({error}); {fix}"))
}

/// A tag that keeps a version and its signature from being collected after the named tag has moved
/// on. With no suffix, registries would take it for the list of a manifest's referrers.
fn lasting_tag(reference: &Reference, digest: &str, is_signed: bool) -> Reference {
    let tag = format!(
        "sha256-{digest}.{}",
        if is_signed { "minisig" } else { "wasm" }
    );
    Reference::with_tag(
        reference.registry().into(),
        reference.repository().into(),
        tag,
    )
}

fn artifact_config(wasm: &Wasm) -> Result<Config> {
    let (mut imports, mut exports) = (Vec::new(), Vec::new());
    let mut depth = 0;
    for payload in Parser::new(0).parse_all(wasm.bytes()) {
        match payload? {
            Payload::Version { .. } => depth += 1,
            Payload::End(_) => depth -= 1,
            Payload::ComponentImportSection(section) if depth == 1 => {
                for import in section {
                    imports.push(import?.name.name);
                }
            }
            Payload::ComponentExportSection(section) if depth == 1 => {
                for export in section {
                    exports.push(export?.name.name);
                }
            }
            _ => {}
        }
    }
    let config = json!({
        "created": humantime::format_rfc3339_seconds(SystemTime::now()).to_string(),
        "architecture": "wasm",
        "os": "wasip2",
        "layerDigests": [format!("sha256:{}", wasm.digest())],
        "component": { "imports": imports, "exports": exports },
    });
    Ok(Config::new(config.to_string(), CONFIG_TYPE.into(), None))
}

async fn open(reference: &Reference, purpose: Purpose) -> Result<Repository> {
    let registry = reference.resolve_registry();
    let credentials = long_work::run(true, || credentials::find(registry));
    Repository::new(reference, scheme(registry).await?, credentials, purpose)
}

fn version(reference: &Reference) -> &str {
    reference.digest().or(reference.tag()).unwrap_or("latest")
}

/// As with Docker, only a registry on this machine may do without TLS.
async fn scheme(registry: &str) -> Result<&'static str> {
    let root = Url::parse(&format!("http://{registry}/v2/"))?;
    if !is_loopback(&root) {
        return Ok("https");
    }
    // A server that wants TLS answers a plain request with 400, or not at all.
    Ok(match https::client(SILENCE)?.get(root).send().await {
        Ok(response) if response.status() != reqwest::StatusCode::BAD_REQUEST => "http",
        _ => "https",
    })
}
