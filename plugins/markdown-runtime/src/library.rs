//! Looks entries up in the library.
//!
//! The library is a passive data segment, outside this instance's memory. A call copies in only
//! the entry that it needs, so a large library costs it no memory and nothing to reset.

use std::hint::black_box;

use serde::Deserialize;

use crate::prompthost::plugin::types::{ErrorKind, Failure};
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
    let [slots] = numbers(0);
    if slots == 0 {
        return Err(damaged());
    }
    for slot in probe(&key, slots) {
        let [key_at, key_length, at, length] = numbers(HEADER + slot * SLOT);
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

fn numbers<const N: usize>(offset: usize) -> [usize; N] {
    let mut numbers = [[0; 4]; N];
    copy(offset, numbers.as_flattened_mut());
    numbers.map(|bytes| u32::from_le_bytes(bytes) as usize)
}

fn bytes(offset: usize, length: usize) -> Vec<u8> {
    let mut bytes = vec![0; length];
    copy(offset, &mut bytes);
    bytes
}

fn copy(offset: usize, into: &mut [u8]) {
    // Through an opaque pointer, so that the compiler assumes nothing from the empty body.
    let copy = black_box(prompthost_copy_from_library as extern "C" fn(*mut u8, usize, usize));
    copy(into.as_mut_ptr(), offset, into.len());
}

/// Pack replaces this body with `memory.init`, which Rust cannot spell.
// SAFETY: nothing else in the component has this name.
#[unsafe(no_mangle)]
extern "C" fn prompthost_copy_from_library(into: *mut u8, offset: usize, length: usize) {
    // Keeps the function from being merged with another empty one.
    black_box((into, offset, length));
}
