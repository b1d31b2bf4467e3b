//! Keeps compiled functions for the next component that has the same code.
//!
//! An edit to a Python or JavaScript plugin changes only its data, since its code is the
//! interpreter. Cranelift looks each function up by a SHA-256 of everything that decides its
//! machine code, so an entry gives the very code that compiling would, whichever plugin made it.

use std::{borrow::Cow, collections::HashMap, fmt, iter};

use parking_lot::Mutex;
use sha2::{Digest, Sha256};
use wasmparser::{Parser, Payload};
use wasmtime::CacheStore;

use crate::cache::Cache;

/// Less code than this compiles too quickly to be worth a second entry.
const LEAST_CODE: usize = 512 << 10;
/// An interpreter's functions take under half this many times its code. The bound keeps one
/// component from leaving an entry that another's compiler has no room to read.
const MOST_GROWTH: usize = 16;

type Bytes = Cow<'static, [u8]>;

/// One entry of the cache, which holds all the functions of a component.
pub struct Functions {
    cache: Cache,
    key: String,
    most_bytes: usize,
    stored: HashMap<&'static [u8], &'static [u8]>,
    /// Borrowed if it was stored, and owned if it has just been compiled.
    used: Mutex<HashMap<Vec<u8>, Bytes>>,
}

impl Functions {
    /// The entry stays in memory until the process ends.
    pub fn load(wasm: &[u8]) -> Option<Self> {
        let (mut digest, mut size) = (Sha256::new(), 0);
        for payload in Parser::new(0).parse_all(wasm) {
            if let Payload::CodeSectionEntry(body) = payload.ok()? {
                digest.update(body.as_bytes());
                size += body.as_bytes().len();
            }
        }
        if size < LEAST_CODE {
            return None;
        }
        let (cache, key) = (Cache::open(), hex::encode(digest.finalize()) + ".functions");
        let mut entry = &*cache.read(&key).unwrap_or_default().leak();
        let stored = iter::from_fn(|| Some((take(&mut entry)?, take(&mut entry)?))).collect();
        Some(Self {
            cache,
            key,
            most_bytes: size * MOST_GROWTH,
            stored,
            used: Mutex::default(),
        })
    }

    /// A few new functions are not worth writing all of them again.
    pub fn save(&self) {
        let used = self.used.lock();
        let total: usize = used.values().map(|it| it.len()).sum();
        let new = used.values().filter(|it| matches!(it, Cow::Owned(_)));
        if new.map(|it| it.len()).sum::<usize>() <= total / 20 || total > self.most_bytes {
            return;
        }
        let mut entry = Vec::new();
        for part in used.iter().flat_map(|(key, code)| [&key[..], code]) {
            entry.extend_from_slice(&(part.len() as u64).to_le_bytes());
            entry.extend_from_slice(part);
        }
        self.cache.write(&self.key, &entry);
    }
}

/// Splits off a length and that many bytes.
fn take<'a>(bytes: &mut &'a [u8]) -> Option<&'a [u8]> {
    let (length, rest) = bytes.split_first_chunk()?;
    let part;
    (part, *bytes) = rest.split_at_checked(u64::from_le_bytes(*length).try_into().ok()?)?;
    Some(part)
}

impl CacheStore for Functions {
    fn get(&self, key: &[u8]) -> Option<Cow<'_, [u8]>> {
        let code = Cow::Borrowed(*self.stored.get(key)?);
        self.used.lock().insert(key.into(), code.clone());
        Some(code)
    }

    fn insert(&self, key: &[u8], code: Vec<u8>) -> bool {
        self.used.lock().insert(key.into(), code.into());
        true
    }
}

impl fmt::Debug for Functions {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.key)
    }
}
