//! `prompthost sign`

use std::{
    io::{self, IsTerminal},
    path::{Path, PathBuf},
};

use anyhow::{Result, bail};

use crate::{
    cli::{options::Usage, output},
    config::{self, PluginConfig, Source},
    files, source,
};

#[derive(clap::Args)]
pub struct Args {
    /// A .wasm file; its signature is written to FILE.minisig
    #[arg(value_name = "FILE")]
    plugin: PathBuf,
    /// The secret key, as `minisign -G` makes it
    #[arg(
        long,
        short,
        short_alias = 's',
        value_name = "FILE",
        default_value = "~/.minisign/minisign.key"
    )]
    key: PathBuf,
    /// Read the key's password from standard input
    #[arg(long)]
    password_stdin: bool,
}

pub fn run(args: &Args) -> Result<()> {
    if Source::Path(args.plugin.clone()).is_library() {
        bail!(Usage(
            "a folder or file of prompts cannot be signed; make a file of it with `prompthost pack`".into()
        ));
    }
    let key = config::resolve(&args.key, Path::new(""));
    if !key.exists() {
        let fix = "name one with --key, or make one with `minisign -G`";
        bail!(Usage(format!(
            "there is no secret key at {}; {fix}",
            key.display()
        )));
    }
    let wasm = source::load(&PluginConfig::new(Source::Path(args.plugin.clone())))?.wasm;
    let signed = source::sign(&wasm, &key, || password(args.password_stdin))?;
    let path = source::signature_path(&args.plugin);
    files::write_atomically(&path, signed.signature.as_bytes(), 0o644)?;
    output::line(format!("wrote {}", path.display()))?;
    Ok(output::line(format!(
        "trusted_keys = [\"{}\"]",
        signed.public_key
    ))?)
}

/// `None` has it asked for on the terminal.
fn password(from_stdin: bool) -> Result<Option<String>> {
    if from_stdin {
        return Ok(Some(
            io::stdin().lines().next().transpose()?.unwrap_or_default(),
        ));
    }
    if !io::stdin().is_terminal() {
        bail!(Usage(
            "the key is encrypted; give its password with --password-stdin".into()
        ));
    }
    Ok(None)
}
