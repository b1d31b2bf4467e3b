//! Looks entries up in the library.
//!
//! The library stays in the host, outside this instance's memory. A call copies in only
//! the entry that it needs, so a large library costs it no memory and nothing to reset.

use serde::Deserialize;

use crate::prompthost::plugin::{
    library,
    types::{ErrorKind, Failure},
};
use prompthost_pack_format::{Entry, HEADER, SLOT, probe};

pub type Result<T> = std::result::Result<T, Failure>;

pub fn failure(kind: ErrorKind, message: impl Into<String>) -> Failure {
    Failure {
        kind,
        message: message.into(),
    }
}

#[cfg(feature = "full")]
pub fn from_sdk(error: prompthost_sdk::Error) -> Failure {
    use prompthost_sdk::ErrorKind as Sdk;
    let kind = match error.kind() {
        Sdk::InvalidArgument => ErrorKind::InvalidArgument,
        Sdk::NotFound => ErrorKind::NotFound,
        Sdk::Denied => ErrorKind::Denied,
        Sdk::Unavailable => ErrorKind::Unavailable,
        Sdk::Internal => ErrorKind::Internal,
    };
    failure(kind, error.to_string())
}

pub fn damaged() -> Failure {
    let message = "it holds no usable library; make it with `prompthost pack`";
    failure(ErrorKind::Internal, message)
}

pub fn find(entry: Entry, name: &str) -> Result<Vec<u8>> {
    let key = entry.key(name);
    let [slots] = numbers(0)?;
    if slots == 0 {
        return Err(damaged());
    }
    for slot in probe(&key, slots) {
        let [key_at, key_length, at, length] = numbers(HEADER + slot * SLOT)?;
        if key_length == 0 {
            break;
        }
        if key_length == key.len() && bytes(key_at, key_length) == key {
            return Ok(bytes(at, length));
        }
    }
    let message = ["the library does not hold ", name].concat();
    Err(failure(ErrorKind::NotFound, message))
}

pub fn decode<'a, T: Deserialize<'a>>(stored: &'a [u8]) -> Result<T> {
    postcard::from_bytes(stored).map_err(|_| damaged())
}

fn numbers<const N: usize>(offset: usize) -> Result<[usize; N]> {
    let stored = bytes(offset, N * 4);
    let numbers: &[[u8; 4]; N] = stored.as_chunks().0.try_into().map_err(|_| damaged())?;
    Ok(numbers.map(|bytes| u32::from_le_bytes(bytes) as usize))
}

/// Fewer than `length` if the library is cut short.
fn bytes(offset: usize, length: usize) -> Vec<u8> {
    let read = |done: usize| library::read((offset + done) as u32, (length - done) as u32);
    let mut bytes = read(0);
    bytes.reserve_exact(length - bytes.len());
    while bytes.len() < length
        && let more @ [_, ..] = &read(bytes.len())[..]
    {
        bytes.extend_from_slice(more);
    }
    bytes
}
