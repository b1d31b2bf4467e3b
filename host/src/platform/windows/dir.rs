//! Each name is looked up relative to a folder's handle. A junction counts as a link.

use std::{
    fs::{self, File},
    io,
    path::{Component, Path},
};

use cap_primitives::fs::{OpenOptions, OpenOptionsExt};
use prompthost_pack::Kind;
use windows_sys::Win32::Storage::FileSystem::{
    FILE_FLAG_BACKUP_SEMANTICS, FILE_FLAG_OPEN_REPARSE_POINT, FILE_READ_ATTRIBUTES,
    FILE_SHARE_READ, FILE_SHARE_WRITE,
};

/// Whether the system takes this for the name of one entry, and for nothing else: not for a path,
/// a drive, a stream, a pattern or a device, and not for the same name without its last characters.
pub fn is_name(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or_default();
    let stem = stem.trim_end_matches(' ').to_ascii_uppercase();
    let port = stem.strip_prefix("COM").or(stem.strip_prefix("LPT"));
    let is_device = ["CON", "PRN", "AUX", "NUL", "CONIN$", "CONOUT$"].contains(&&*stem)
        || port.is_some_and(|it| matches!(it.parse(), Ok('0'..='9' | '¹' | '²' | '³')));
    !is_device
        && !name.ends_with(['.', ' '])
        && !name.contains(|c: char| c < ' ' || r#"<>:"/\|?*"#.contains(c))
}

/// Whether a file of this name could turn out to be one that has a longer name, as `PROGRA~1` does.
pub fn may_be_short_name(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or_default();
    let number = stem.rsplit_once('~').map(|(_, it)| it.parse::<u32>());
    stem.chars().count() <= 8 && matches!(number, Some(Ok(_)))
}

/// Opens the first folder, following any links on the way to it.
pub fn open(path: &Path) -> io::Result<File> {
    let ambient = cap_primitives::ambient_authority();
    cap_primitives::fs::open_ambient_dir(path, ambient)
}

pub fn kind(dir: &File, name: &str) -> io::Result<Kind> {
    let entry = open_entry(dir, name, options().access_mode(FILE_READ_ATTRIBUTES))?;
    Ok(entry.metadata()?.file_type().into())
}

/// A link's target, with `/` between its parts. It starts with `/` if it is absolute, as a
/// junction's always is.
pub fn read_link(dir: &File, name: &str) -> io::Result<String> {
    let target = cap_primitives::fs::read_link_contents(dir, name.as_ref())?;
    let has_drive = matches!(target.components().next(), Some(Component::Prefix(_)));
    let text = target.to_str().ok_or(io::ErrorKind::InvalidData)?;
    Ok([if has_drive { "/" } else { "" }, &text.replace('\\', "/")].concat())
}

/// `name` may be `.`. Nobody can rename the folder while it is open, so [`entries`] can go by its path.
pub fn open_folder(dir: &File, name: &str) -> io::Result<File> {
    if name == "." {
        return dir.try_clone();
    }
    let sharing = FILE_SHARE_READ | FILE_SHARE_WRITE;
    let folder = open_entry(dir, name, options().share_mode(sharing))?;
    match folder.metadata()?.is_dir() {
        true => Ok(folder),
        false => Err(io::ErrorKind::NotADirectory.into()),
    }
}

/// If a link has just taken the file's place, this opens the link and not its target.
pub fn open_file(dir: &File, name: &str) -> io::Result<File> {
    open_entry(dir, name, &options())
}

fn options() -> OpenOptions {
    let mut options = OpenOptions::new();
    options.custom_flags(FILE_FLAG_BACKUP_SEMANTICS | FILE_FLAG_OPEN_REPARSE_POINT);
    options.read(true).clone()
}

fn open_entry(dir: &File, name: &str, options: &OpenOptions) -> io::Result<File> {
    if !is_name(name) {
        return Err(io::ErrorKind::NotFound.into());
    }
    cap_primitives::fs::open(dir, name.as_ref(), options)
}

/// The entries whose names are Unicode.
pub struct Entries(fs::ReadDir);

/// The library's own listing drops the path's `\\?\`, which breaks it on a network share.
pub fn entries(dir: &File) -> io::Result<Entries> {
    fs::read_dir(winx::file::get_file_path(dir)?).map(Entries)
}

impl Iterator for Entries {
    type Item = io::Result<(String, Kind)>;

    fn next(&mut self) -> Option<Self::Item> {
        let described = |entry: io::Result<fs::DirEntry>| {
            let entry = entry?;
            let kind = entry.file_type()?.into();
            Ok(entry.file_name().into_string().ok().map(|it| (it, kind)))
        };
        self.0.find_map(|entry| described(entry).transpose())
    }
}
