//! One file of the folder.

use std::{
    fs,
    io::{self, Read},
    path::PathBuf,
};

use crate::{
    report::{MANIFEST, Remark, line_at},
    secrets,
};

/// A file that may be packed.
#[derive(Clone)]
pub struct Source {
    /// Within the folder, with `/` and composed characters on every system.
    pub path: String,
    pub disk: PathBuf,
    /// Whether the manifest allows it whatever it holds.
    pub may_be_secret: bool,
}

impl Source {
    pub fn bytes(&self) -> Result<Vec<u8>, Remark> {
        let read = || {
            let file = fs::File::open(&self.disk)?;
            let size = file.metadata()?.len();
            if size > FILE_SIZE {
                return Err(io::Error::other(format!(
                    "it is larger than {} MiB; shrink it, or add it to `exclude` in {MANIFEST}",
                    FILE_SIZE >> 20
                )));
            }
            let mut bytes = Vec::with_capacity(size as usize + 1);
            file.take(FILE_SIZE).read_to_end(&mut bytes)?;
            Ok(bytes)
        };
        let bytes =
            read().map_err(|error| Remark::new(&self.path, format!("cannot read it: {error}")))?;
        match secrets::by_content(&bytes).filter(|_| !self.may_be_secret) {
            Some(reason) => Err(Remark::secret(&self.path, reason)),
            None => Ok(bytes),
        }
    }

    /// The text without a BOM, and with plain line ends.
    pub fn text(&self) -> Result<String, Remark> {
        let mut text = String::from_utf8(self.bytes()?).map_err(|error| {
            let line = line_at(error.as_bytes(), error.utf8_error().valid_up_to());
            Remark::at(
                &self.path,
                line,
                "this is not UTF-8; save the file as UTF-8",
            )
        })?;
        if let Some(at) = memchr::memchr(0, text.as_bytes()) {
            let message = "this holds a zero byte, as UTF-16 does; save the file as UTF-8";
            return Err(Remark::at(&self.path, line_at(&text, at), message));
        }
        if text.starts_with('\u{feff}') {
            text.remove(0);
        }
        if memchr::memchr(b'\r', text.as_bytes()).is_some() {
            // A lone CR ends lines only in a file that has no other line ends.
            let line_end = if text.contains('\n') { "\r\n" } else { "\r" };
            text = text.replace(line_end, "\n");
        }
        Ok(text)
    }
}

/// The Skills extension's size for a whole skill, and twice what a call returns by default.
pub const FILE_SIZE: u64 = 16 << 20;
