//! Files and their paths.

use std::{
    ffi::OsString,
    fs::{self, File},
    hash::Hash,
    io,
    os::windows::{fs::OpenOptionsExt, io::AsRawHandle},
    path::{Path, PathBuf},
    time::Duration,
};

use winapi_util::file::information;
use windows_sys::Win32::{
    Foundation::{ERROR_ACCESS_DENIED, ERROR_SHARING_VIOLATION},
    Storage::FileSystem::{
        FILE_BASIC_INFO, FILE_FLAG_BACKUP_SEMANTICS, FILE_GENERIC_READ, FILE_READ_ATTRIBUTES,
        FileBasicInfo, GetFileInformationByHandleEx,
    },
};

use super::access::succeeded;

pub const NULL_DEVICE: &str = "NUL";

/// A path at which nobody can make a folder. Any user could make `C:\dev\null`.
pub const NO_FOLDER: &str = "<none>";

/// Whether a watcher hears when the writer of a file has closed it.
pub const REPORTS_CLOSING: bool = false;

/// The path without links, as people and other programs write it: git takes none with `\\?\`.
pub fn real_path(path: &Path) -> io::Result<PathBuf> {
    let real = dunce::canonicalize(path)?;
    let shared = real.to_str().and_then(|it| it.strip_prefix(r"\\?\UNC\"));
    Ok(shared.map_or_else(|| real.clone(), |it| format!(r"\\{it}").into()))
}

/// A name or path that git has printed, which it does in UTF-8.
pub fn os_string(bytes: Vec<u8>) -> OsString {
    String::from_utf8_lossy_owned(bytes).into()
}

/// Opens whatever lies there to read, even a folder.
pub fn open(path: &Path) -> io::Result<File> {
    open_for(path, FILE_GENERIC_READ)
}

fn open_for(path: &Path, rights: u32) -> io::Result<File> {
    let mut options = File::options();
    options.custom_flags(FILE_FLAG_BACKUP_SEMANTICS);
    options.access_mode(rights).open(path)
}

/// A path that leads to this very file for as long as it is open, if it may not be renamed.
pub fn path_of(file: &File) -> io::Result<PathBuf> {
    winx::file::get_file_path(file)
}

/// Replaces whatever file is at `to`. That fails while some programs have either file open, as
/// virus scanners do for a moment, so it is tried for about a second.
pub fn rename(from: &Path, to: &Path) -> io::Result<()> {
    for pause in 0..10 {
        match fs::rename(from, to) {
            Err(error) if is_in_use(&error) => {
                std::thread::sleep(Duration::from_millis(1 << pause))
            }
            outcome => return outcome,
        }
    }
    fs::rename(from, to)
}

fn is_in_use(error: &io::Error) -> bool {
    let code = error.raw_os_error().map(i32::cast_unsigned);
    matches!(code, Some(ERROR_ACCESS_DENIED | ERROR_SHARING_VIOLATION))
}

/// There is no call for it; NTFS keeps a journal of its renames.
pub fn sync_folder(_: &Path) -> io::Result<()> {
    Ok(())
}

/// Waits for other processes that have locked the folder. Dropping the file unlocks it.
///
/// Only files can be locked, so an empty one among the user's temporary files stands for it.
pub fn lock_folder(folder: &Path) -> io::Result<File> {
    let it = information(open_for(folder, FILE_READ_ATTRIBUTES)?)?;
    let (volume, index) = (it.volume_serial_number(), it.file_index());
    let path = std::env::temp_dir().join(format!("prompthost-{volume:x}-{index:x}.lock"));
    let mut options = File::options();
    let file = (options.write(true).create(true).truncate(false)).open(path)?;
    file.lock().map(|()| file)
}

/// What differs once a file is written or replaced, and the Unix time at which that last happened.
pub fn version(path: &Path) -> io::Result<(impl Hash + use<>, u64)> {
    /// Windows counts tenths of a microsecond since 1601.
    const TICKS: u64 = 10_000_000;
    const SECONDS_TO_1970: u64 = 11_644_473_600;
    let file = open_for(path, FILE_READ_ATTRIBUTES)?;
    let mut times = FILE_BASIC_INFO::default();
    // SAFETY: the handle is open, and `times` is the structure of that class.
    succeeded(unsafe {
        let (size, into) = (size_of_val(&times) as u32, (&raw mut times).cast());
        GetFileInformationByHandleEx(file.as_raw_handle(), FileBasicInfo, into, size)
    })?;
    let it = information(&file)?;
    let identity = (it.volume_serial_number(), it.file_index());
    // FAT keeps no time of change.
    let changed = times.ChangeTime.max(times.LastWriteTime).unsigned_abs();
    let facts = (
        identity,
        it.file_size(),
        times.LastWriteTime,
        times.ChangeTime,
    );
    Ok((facts, (changed / TICKS).saturating_sub(SECONDS_TO_1970)))
}
