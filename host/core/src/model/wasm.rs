//! A plugin's bytes.

use std::ops::Range;

use bytes::Bytes;
use sha2::{Digest, Sha256};

/// A component's bytes with their digest.
#[derive(Debug, Clone)]
pub struct Wasm {
    bytes: Bytes,
    digest: String,
}

impl Wasm {
    pub fn new(bytes: impl Into<Bytes>) -> Self {
        let bytes = bytes.into();
        Self {
            digest: sha256(&bytes),
            bytes,
        }
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// A part of the bytes, without a copy.
    pub fn slice(&self, range: Range<usize>) -> Bytes {
        self.bytes.slice(range)
    }

    /// SHA-256, in lower-case hex.
    pub fn digest(&self) -> &str {
        &self.digest
    }
}

/// SHA-256, in lower-case hex.
pub fn sha256(bytes: impl AsRef<[u8]>) -> String {
    hex::encode(Sha256::digest(bytes))
}
