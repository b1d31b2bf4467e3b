//! Tells an entry's own name from the others that its file system accepts for it.
//!
//! Many take any letter case or Unicode form, and some a short name such as `SECRET~1`. Rules and
//! plugins go by names, so only the one that a folder lists may lead to an entry.

use std::{collections::HashSet, fs::File, io};

use crate::platform::dir;

/// Bytes of paths that one call keeps, so that it need not list a folder for each entry.
const REMEMBERED: usize = 8 << 20;

/// What one call has learnt of one grant.
#[derive(Default)]
pub struct Spellings {
    /// Folders that tell upper from lower case, and entries that were listed. Only the folders'
    /// paths are empty or end with `/`.
    known: HashSet<String>,
    size: usize,
}

impl Spellings {
    /// Whether `folder`, which lies at `path` in the grant and has found `name`, spells it so.
    pub fn is_exact(&mut self, folder: &File, path: &str, name: &str) -> io::Result<bool> {
        let is_plain = name.is_ascii() && !name.contains('~');
        if is_plain && self.known.contains(path) || self.known.contains(&[path, name].concat()) {
            return Ok(true);
        }
        if is_plain && tells_case(folder, name) {
            self.remember(path.into());
            return Ok(true);
        }
        let mut is_listed = false;
        for entry in dir::entries(folder)? {
            let (listed, _) = entry?;
            is_listed |= listed == name;
            if is_listed && self.size >= REMEMBERED {
                break;
            }
            self.remember([path, &listed].concat());
        }
        Ok(is_listed)
    }

    fn remember(&mut self, path: String) {
        let size = size_of::<String>() + path.len();
        if self.size < REMEMBERED && self.known.insert(path) {
            self.size += size;
        }
    }
}

/// Looks for `name` in another case. It looks for `name` again, which may have just been deleted.
fn tells_case(folder: &File, name: &str) -> bool {
    let others = [name.to_ascii_uppercase(), name.to_ascii_lowercase()];
    let is_absent =
        |it| dir::kind(folder, it).is_err_and(|it| it.kind() == io::ErrorKind::NotFound);
    others
        .iter()
        .find(|it| *it != name)
        .is_some_and(|it| is_absent(it))
        && dir::kind(folder, name).is_ok()
}
