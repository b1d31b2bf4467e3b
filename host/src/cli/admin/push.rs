//! `prompthost push`

use std::path::Path;

use anyhow::{Context as _, Result, bail};
use prompthost_pack::Audience;

use super::review;
use crate::{
    cli::{options::Usage, output},
    config::{PluginConfig, Remote, Source},
    source,
};

#[derive(clap::Args)]
pub struct Args {
    /// A .wasm file, whose .minisig goes with it, or a folder of prompts
    plugin: String,
    /// oci://REGISTRY/NAME:TAG
    destination: String,
}

pub async fn run(args: Args) -> Result<()> {
    let here = Path::new("");
    let Source::Remote(Remote::Oci(reference)) = Source::parse(&args.destination, here)? else {
        bail!(Usage(
            "the destination must be oci://REGISTRY/NAME:TAG".into()
        ));
    };
    let config = PluginConfig::new(Source::parse(&args.plugin, here)?);
    let package = review::fetch(&config, Audience::Shared).await?;
    if let Some(account) = &package.account {
        account.refuse_problems()?;
        account.lines().iter().try_for_each(output::line)?;
    }
    review::try_out(&config.source.default_name(), &package.wasm, &config).await?;
    let pushed = source::push(&reference, &package).await;
    pushed.with_context(|| format!("nothing was pushed to oci://{reference}"))?;
    let signed = if package.signature.is_some() {
        "signed"
    } else {
        "unsigned"
    };
    output::line(format!("pushed oci://{reference} ({signed})"))?;
    Ok(output::line(format!("sha256 {}", package.wasm.digest()))?)
}
