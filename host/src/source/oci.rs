//! Plugins in a registry, in the CNCF's layout for Wasm OCI artifacts: one `application/wasm` layer.

use std::{collections::BTreeMap, time::SystemTime};

use anyhow::{Context as _, Result, anyhow, bail, ensure};
use base64::prelude::*;
use bytes::Bytes;
use docker_credential::{CredentialRetrievalError, DockerCredential};
use oci_client::{
    Reference,
    client::{Config, ImageLayer},
    manifest::{OCI_IMAGE_MEDIA_TYPE, OciImageManifest, WASM_LAYER_MEDIA_TYPE},
    secrets::RegistryAuth,
};
use prompthost_core::{
    grants::policy::is_loopback,
    long_work,
    model::{Wasm, sha256},
};
use serde_json::json;
use tokio::time::Instant;
use url::Url;
use wasmparser::{Parser, Payload};

use super::{
    download::{self, Progress, SILENCE, in_time},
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
    let package = download::package(bytes, signature);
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
    let bytes = repository.manifest(version(reference)).await?;
    if let Some(digest) = reference.digest() {
        ensure!(
            digest == format!("sha256:{}", sha256(&bytes)),
            "the registry sent another manifest"
        );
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

async fn find_signature(
    repository: &mut Repository,
    reference: &Reference,
    pin: &str,
) -> Option<String> {
    for reference in [&lasting_tag(reference, &format!("sha256:{pin}")), reference] {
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
        // The named tag comes last, so that a failure leaves it as it was.
        let lasting = lasting_tag(reference, &layers[0].sha256_digest());
        let lasting = package.signature.as_ref().map(|_| &lasting);
        for reference in lasting.into_iter().chain([reference]) {
            repository
                .put_manifest(version(reference), manifest.clone())
                .await?;
        }
        Ok(())
    };
    in_time(Instant::now(), upload).await
}

fn parse(reference: &str) -> Result<Reference> {
    let fix = "write oci://REGISTRY/NAME:TAG, with the name in lower case";
    reference
        .parse()
        .map_err(|error| anyhow!("it is not an OCI reference ({error}); {fix}"))
}

/// A tag that keeps a signed version's manifest within reach after the named tag has moved on.
fn lasting_tag(reference: &Reference, digest: &str) -> Reference {
    let tag = format!("{}.minisig", digest.replace(':', "-"));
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
    let credentials = long_work::run(true, || credentials(registry));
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

/// What `docker login` stored, directly or through a credential helper.
fn credentials(registry: &str) -> RegistryAuth {
    use CredentialRetrievalError::{ConfigNotFound, ConfigReadError, NoCredentialConfigured};
    let server = match registry {
        "index.docker.io" => "https://index.docker.io/v1/",
        other => other,
    };
    match docker_credential::get_credential(server) {
        Ok(DockerCredential::UsernamePassword(user, password)) => {
            RegistryAuth::Basic(user, password)
        }
        // Azure, the main issuer of identity tokens, takes one as the password of this user.
        Ok(DockerCredential::IdentityToken(token)) => {
            RegistryAuth::Basic("00000000-0000-0000-0000-000000000000".into(), token)
        }
        Err(ConfigNotFound | ConfigReadError | NoCredentialConfigured) => RegistryAuth::Anonymous,
        // A helper also fails when it merely has nothing stored, and its output may hold secrets.
        Err(_) => {
            tracing::debug!("Docker's credential helper gave nothing for {registry}");
            RegistryAuth::Anonymous
        }
    }
}
