//! Files that save work at the next start. Losing or damaging any of them costs only time.

use std::{
    fs::{self, File},
    io::{self, BufRead, BufReader, Read, Write},
    path::{Path, PathBuf},
    sync::atomic::{AtomicU64, Ordering},
};

use crate::{
    files,
    platform::{self, access},
};

/// Room for dozens of the largest plugins, whose compiled code takes about 40 MB.
const CAPACITY: u64 = 2 << 30;
/// Sizing the folder means listing it, so it is done only this often, in bytes written.
const PRUNE_INTERVAL: u64 = CAPACITY / 8;
const CHECKSUM_LEN: u64 = 4;

pub const VARIABLE: &str = "PROMPTHOST_CACHE";

/// The folder that [`VARIABLE`] names, or else one in the user's cache folder.
pub fn root() -> Option<PathBuf> {
    let named = std::env::var_os(VARIABLE).filter(|dir| !dir.is_empty());
    named.map(PathBuf::from).or_else(platform::folders::cache)
}

/// A private folder of checksummed entries. Without a usable folder every lookup misses.
pub struct Cache {
    dir: Option<PathBuf>,
    written: AtomicU64,
}

impl Cache {
    pub fn open() -> Self {
        let dir = root().map(|root| root.join("entries")).filter(|dir| {
            // It holds native code, so nobody else may be able to put anything there.
            let made = access::make_private(dir);
            if let Err(error) = &made {
                tracing::warn!(
                    "plugins compile at every start, since the cache {} is unusable: {error}; \
                     set {VARIABLE} to a folder of your own",
                    dir.display()
                );
            }
            made.is_ok()
        });
        Self {
            dir,
            written: AtomicU64::new(PRUNE_INTERVAL),
        }
    }

    /// An entry's bytes, if it is there and whole.
    pub fn read(&self, key: &str) -> Option<Vec<u8>> {
        let mut bytes = Vec::new();
        verify(&self.dir.as_ref()?.join(key), |chunk| {
            bytes.extend_from_slice(chunk)
        })
        .ok()?;
        Some(bytes)
    }

    /// Gives `load` a path to the very file that was found whole. A checksum follows the entry's
    /// bytes in it.
    pub fn with_verified<T>(&self, key: &str, load: impl FnOnce(&Path) -> Option<T>) -> Option<T> {
        let file = verify(&self.dir.as_ref()?.join(key), |_| {}).ok()?;
        load(&platform::files::path_of(&file).ok()?)
    }

    /// A file for processes to lock while they make an entry, so that only one does the work.
    pub fn lock_file(&self, key: &str) -> Option<File> {
        let path = self.dir.as_ref()?.join(format!("{key}.lock"));
        // Whoever can read it can lock it. It is opened anew, since Windows shares no new file.
        drop(access::create_new(&path, 0o600));
        File::options().write(true).open(path).ok()
    }

    /// Stores an entry atomically, so that processes can share the folder.
    pub fn write(&self, key: &str, bytes: &[u8]) {
        let Some(dir) = &self.dir else { return };
        let store = || {
            if self
                .written
                .fetch_add(bytes.len() as u64, Ordering::Relaxed)
                >= PRUNE_INTERVAL
            {
                self.written.store(0, Ordering::Relaxed);
                prune(dir, CAPACITY)?;
            }
            let mut file = files::draft_in(dir, 0o600)?;
            file.write_all(bytes)?;
            file.write_all(&crc32fast::hash(bytes).to_le_bytes())?;
            files::put_in_place(file, &dir.join(key))
        };
        if let Err(error) = store() {
            tracing::warn!("cannot write to the cache {}: {error}", dir.display());
        }
    }
}

fn verify(path: &Path, mut sink: impl FnMut(&[u8])) -> io::Result<File> {
    let file = access::open_private(path)?;
    let length = file.metadata()?.len().saturating_sub(CHECKSUM_LEN);
    let mut body = BufReader::with_capacity(32 << 10, &file).take(length);
    let mut hasher = crc32fast::Hasher::new();
    while let chunk @ [_, ..] = body.fill_buf()? {
        hasher.update(chunk);
        sink(chunk);
        let used = chunk.len();
        body.consume(used);
    }
    let mut checksum = [0; CHECKSUM_LEN as usize];
    body.into_inner().read_exact(&mut checksum)?;
    if checksum != hasher.finalize().to_le_bytes() {
        return Err(io::ErrorKind::InvalidData.into());
    }
    Ok(file)
}

/// Removes the entries that were read longest ago until the rest fit.
fn prune(dir: &Path, capacity: u64) -> io::Result<()> {
    let mut entries: Vec<_> = fs::read_dir(dir)?
        .flatten()
        .filter_map(|entry| Some((entry.metadata().ok()?, entry.path())))
        .collect();
    entries.sort_by_key(|(metadata, _)| std::cmp::Reverse(metadata.accessed().ok()));
    let mut total = 0;
    for (metadata, path) in entries {
        total += metadata.len();
        if total > capacity {
            // Another process may have removed it first.
            let _ = fs::remove_file(path);
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::time::{Duration, SystemTime};

    use super::*;

    #[test]
    fn pruning_keeps_the_most_recently_read_entries() {
        let dir = tempfile::tempdir().unwrap();
        for (name, age) in [("old", 300), ("new", 100), ("middle", 200)] {
            let file = File::create(dir.path().join(name)).unwrap();
            file.set_len(10).unwrap();
            let read = SystemTime::now() - Duration::from_secs(age);
            file.set_times(fs::FileTimes::new().set_accessed(read))
                .unwrap();
        }
        prune(dir.path(), 25).unwrap();
        let kept = ["old", "middle", "new"].map(|name| dir.path().join(name).exists());
        assert_eq!(kept, [false, true, true]);
    }
}
