//! One file of the library.

use std::{collections::BTreeMap, io};

use anyhow::ensure;
use prompthost_core::model::text::is_lfs_pointer;
use serde::{Deserialize, Serialize};

use crate::{
    report::{Remark, line_at},
    secrets,
    volume::{Content, FILE_SIZE},
};

/// All that one library's files may hold, so that the component stays below `source::MAX_SIZE`.
const TOTAL_SIZE: u64 = 200 << 20;

/// By path.
pub type Sources = BTreeMap<String, Source>;

/// A file that may be packed.
#[derive(Clone)]
pub struct Source {
    /// Within the folder, with `/` and composed characters on every system.
    pub path: String,
    /// Or why a snapshot has left it out.
    pub content: Result<Content, Remark>,
    /// Whether the manifest allows it whatever it holds.
    pub may_be_secret: bool,
    pub personal: Option<Personal>,
}

/// Why a file is for the local user alone. Snapshots store it.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Personal {
    /// The path of the ignored entry or of the link, which is the file or a folder above it.
    pub entry: String,
    pub is_link: bool,
}

impl Source {
    pub fn bytes(&self) -> Result<Vec<u8>, Remark> {
        let bytes = self.content.clone()?.read().map_err(|error| {
            let message = match error.kind() {
                io::ErrorKind::FileTooLarge => format!(
                    "it is larger than {} MiB; shrink it, or add it to `exclude`",
                    FILE_SIZE >> 20
                ),
                _ => format!("cannot read it: {error}"),
            };
            Remark::new(&self.path, message)
        })?;
        if is_lfs_pointer(&bytes) {
            let message = "it is a Git LFS pointer, not the file; in a clone, run `git lfs pull`";
            return Err(Remark::new(&self.path, message));
        }
        // The patterns would miss a key in UTF-16.
        let wide = encoding_rs::Encoding::for_bom(&bytes).map(|(it, _)| it.decode(&bytes).0);
        let searched = wide.as_ref().map_or(&bytes[..], |text| text.as_bytes());
        match secrets::by_content(searched).filter(|_| !self.may_be_secret) {
            Some(reason) => Err(Remark::secret(&self.path, reason)),
            None => Ok(bytes),
        }
    }

    /// The text without a BOM, and with plain line ends.
    pub fn text(&self) -> Result<String, Remark> {
        let bytes = self.bytes()?;
        let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
        let zero = memchr::memchr(0, text.as_bytes());
        let fault = zero.or_else(|| is_malformed.then(|| text.find('\u{fffd}'))?);
        if let Some(at) = fault {
            let message = "this is not UTF-8; save the file as UTF-8";
            return Err(Remark::at(&self.path, line_at(&*text, at), message));
        }
        if memchr::memchr(b'\r', text.as_bytes()).is_none() {
            return Ok(text.into_owned());
        }
        // A lone CR ends lines only in a file that has no other line ends.
        let line_end = if text.contains('\n') { "\r\n" } else { "\r" };
        Ok(text.replace(line_end, "\n"))
    }
}

/// The files below `folder`, which is empty or ends with `/`.
pub fn under<'a>(sources: &'a Sources, folder: &'a str) -> impl Iterator<Item = &'a Source> {
    let from = sources.range(folder.to_owned()..).map(|(_, source)| source);
    from.take_while(move |source| source.path.starts_with(folder))
}

/// A file that is too large by itself is not read, so it does not count.
pub fn check_total<'a>(sources: impl Iterator<Item = &'a Source>) -> anyhow::Result<()> {
    let sizes = sources
        .flat_map(|source| &source.content)
        .map(|it| it.size());
    ensure!(
        sizes.filter(|size| *size <= FILE_SIZE).sum::<u64>() <= TOTAL_SIZE,
        "the files to pack hold more than {} MiB; split the folder, or add some to `exclude`",
        TOTAL_SIZE >> 20
    );
    Ok(())
}
