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
    #[arg(
        value_name = "FILE",
        required_unless_present = "new_key",
        conflicts_with = "new_key"
    )]
    plugin: Option<PathBuf>,
    /// Make the secret key, and its public key beside it, in place of signing
    #[arg(long)]
    new_key: bool,
    /// The secret key, in minisign's format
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
    /// Leave the new key unencrypted
    #[arg(long, requires = "new_key", conflicts_with = "password_stdin")]
    no_password: bool,
}

pub fn run(args: &Args) -> Result<()> {
    let key = config::resolve(&args.key, Path::new(""));
    let public_key = match &args.plugin {
        Some(plugin) => sign(plugin, &key, args)?,
        None => new_key(&key, args)?,
    };
    Ok(output::line(format!("trusted_keys = [\"{public_key}\"]"))?)
}

fn new_key(key: &Path, args: &Args) -> Result<String> {
    let public = source::public_key_path(key);
    if let Some(taken) = [key, &public]
        .into_iter()
        .find(|it| it.symlink_metadata().is_ok())
    {
        bail!(Usage(format!(
            "{} exists, and is never replaced; name another key with --key",
            taken.display()
        )));
    }
    if public == key {
        bail!(Usage(
            "the ending .pub is for the public key; give --key another".into()
        ));
    }
    let password = match args.no_password {
        true => Some(String::new()),
        false => password(
            args.password_stdin,
            "give a password with --password-stdin, or say --no-password",
        )?,
    };
    // A variable that was not set must not leave a key unprotected.
    if !args.no_password && password.as_deref() == Some("") {
        bail!(Usage(
            "the password is empty; give one, or say --no-password".into()
        ));
    }
    let public_key = source::new_key(key, password)?;
    output::line(format!("wrote {} and {}", key.display(), public.display()))?;
    Ok(public_key)
}

fn sign(plugin: &Path, key: &Path, args: &Args) -> Result<String> {
    if Source::Path(plugin.into()).is_library() {
        bail!(Usage(
            "a folder or file of prompts cannot be signed; make a file of it with `prompthost pack`".into()
        ));
    }
    if !key.exists() {
        let fix = "name one with --key, or make one with `prompthost sign --new-key`";
        bail!(Usage(format!(
            "there is no secret key at {}; {fix}",
            key.display()
        )));
    }
    let wasm = source::load(&PluginConfig::new(Source::Path(plugin.into())))?.wasm;
    let signed = source::sign(&wasm, key, || {
        password(
            args.password_stdin,
            "the key is encrypted; give its password with --password-stdin",
        )
    })?;
    let path = source::signature_path(plugin);
    files::write_atomically(&path, signed.signature.as_bytes(), 0o644)?;
    output::line(format!("wrote {}", path.display()))?;
    Ok(signed.public_key)
}

/// `None` has it asked for on the terminal.
fn password(from_stdin: bool, without_terminal: &str) -> Result<Option<String>> {
    if from_stdin {
        return Ok(Some(
            io::stdin().lines().next().transpose()?.unwrap_or_default(),
        ));
    }
    if !io::stdin().is_terminal() {
        bail!(Usage(without_terminal.into()));
    }
    Ok(None)
}
