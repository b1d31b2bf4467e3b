//! Owners and access control lists. The system and its administrators count as root does on Unix.

use std::{
    fs::{self, File},
    io,
    os::windows::{
        fs::OpenOptionsExt,
        io::{AsRawHandle, FromRawHandle, OwnedHandle},
    },
    path::Path,
    ptr::null_mut,
    sync::LazyLock,
};

use tempfile::TempDir;
use windows_sys::Win32::{
    Foundation::{GENERIC_ALL, GENERIC_WRITE, LocalFree},
    Security::{
        Authorization::{
            ConvertSidToStringSidW, ConvertStringSecurityDescriptorToSecurityDescriptorW,
            GetSecurityInfo, SDDL_REVISION_1, SE_FILE_OBJECT, SetSecurityInfo,
        },
        *,
    },
    Storage::FileSystem::*,
    System::Threading::{GetCurrentProcess, OpenProcessToken},
};

/// The system, the administrators, and the two names for whoever owns a file.
const TRUSTED: [&str; 4] = ["S-1-5-18", "S-1-5-32-544", "S-1-3-0", "S-1-3-4"];
const WRITING: u32 = FILE_WRITE_DATA
    | FILE_APPEND_DATA
    | FILE_DELETE_CHILD
    | DELETE
    | WRITE_DAC
    | WRITE_OWNER
    | GENERIC_WRITE
    | GENERIC_ALL;

/// Opens a new file for writing. If `mode` gives others nothing, it inherits no rights either.
pub fn create_new(path: &Path, mode: u32) -> io::Result<File> {
    let mut options = File::options();
    options.write(true).create_new(true);
    // Nobody can open it before its rights are set.
    options.share_mode(0);
    let file = (options.access_mode(FILE_GENERIC_WRITE | WRITE_DAC)).open(path)?;
    if mode & 0o077 == 0 {
        Descriptor::private()?.apply(&file)?;
    }
    Ok(file)
}

/// Gives a file from [`create_new`] the permissions of the one that it will replace.
pub fn copy(from: &Path, to: &File) -> io::Result<()> {
    Descriptor::of(&open(from, READ_CONTROL)?)?.apply(to)
}

/// A temporary folder that only this user can read.
pub fn temporary_folder(prefix: &str) -> io::Result<TempDir> {
    let folder = tempfile::Builder::new().prefix(prefix).tempdir()?;
    restrict(folder.path()).map(|()| folder)
}

/// Makes the folder if it is missing, and fails if anyone else could put something there.
///
/// On most drives all users may rename the folders above it, so [`open_private`] relies on none.
pub fn make_private(dir: &Path) -> io::Result<()> {
    if !dir.is_dir() {
        fs::create_dir_all(dir)?;
        restrict(dir)?;
    }
    Descriptor::of(&open(dir, READ_CONTROL)?)?.check()
}

/// Opens a file in a private folder, and fails if anyone else could have written it. While it is
/// open, it cannot change, and neither it nor a folder above it can be renamed.
pub fn open_private(path: &Path) -> io::Result<File> {
    let mut options = File::options();
    options.read(true).share_mode(FILE_SHARE_READ);
    // By a link of either kind, another user could pass off any file of ours.
    let file = (options.custom_flags(FILE_FLAG_OPEN_REPARSE_POINT)).open(path)?;
    let names = winapi_util::file::information(&file)?.number_of_links();
    if names > 1 || !file.metadata()?.is_file() {
        return Err(io::Error::other("it is a link"));
    }
    Descriptor::of(&file)?.check().map(|()| file)
}

fn restrict(folder: &Path) -> io::Result<()> {
    Descriptor::private()?.apply(&open(folder, READ_CONTROL | WRITE_DAC)?)
}

fn open(path: &Path, rights: u32) -> io::Result<File> {
    let mut options = File::options();
    options.custom_flags(FILE_FLAG_BACKUP_SEMANTICS);
    options.access_mode(rights).open(path)
}

/// A security descriptor that the system has allocated.
struct Descriptor(PSECURITY_DESCRIPTOR);

impl Descriptor {
    /// All rights for this user, the system and the administrators, here and below.
    fn private() -> io::Result<Self> {
        let user = user()?;
        let text = format!("D:P(A;OICI;FA;;;{user})(A;OICI;FA;;;SY)(A;OICI;FA;;;BA)\0");
        let (text, mut made) = (Vec::from_iter(text.encode_utf16()), null_mut());
        // SAFETY: the text ends with a zero.
        succeeded(unsafe {
            ConvertStringSecurityDescriptorToSecurityDescriptorW(
                text.as_ptr(),
                SDDL_REVISION_1,
                &mut made,
                null_mut(),
            )
        })?;
        Ok(Self(made))
    }

    fn of(file: &File) -> io::Result<Self> {
        let parts = OWNER_SECURITY_INFORMATION | DACL_SECURITY_INFORMATION;
        let (mut owner, mut list, mut found) = (null_mut(), null_mut(), null_mut());
        // SAFETY: the handle is open, and each part that is asked for has a place.
        status(unsafe {
            GetSecurityInfo(
                file.as_raw_handle(),
                SE_FILE_OBJECT,
                parts,
                &mut owner,
                null_mut(),
                &mut list,
                null_mut(),
                &mut found,
            )
        })?;
        Ok(Self(found))
    }

    /// It points into the descriptor. Null allows everything to everyone, as on a FAT drive.
    fn list(&self) -> io::Result<*mut ACL> {
        let mut list = null_mut();
        // SAFETY: the descriptor is valid.
        succeeded(unsafe { GetSecurityDescriptorDacl(self.0, &mut 0, &mut list, &mut 0) })?;
        Ok(list)
    }

    fn apply(&self, file: &File) -> io::Result<()> {
        let mut control = 0;
        // SAFETY: the descriptor is valid.
        succeeded(unsafe { GetSecurityDescriptorControl(self.0, &mut control, &mut 0) })?;
        let inheriting = match control & SE_DACL_PROTECTED {
            0 => UNPROTECTED_DACL_SECURITY_INFORMATION,
            _ => PROTECTED_DACL_SECURITY_INFORMATION,
        };
        let list = self.list()?;
        // SAFETY: the handle is open, and the list lives as long as `self`.
        status(unsafe {
            SetSecurityInfo(
                file.as_raw_handle(),
                SE_FILE_OBJECT,
                DACL_SECURITY_INFORMATION | inheriting,
                null_mut(),
                null_mut(),
                list,
                null_mut(),
            )
        })
    }

    fn check(&self) -> io::Result<()> {
        /// The kinds of entry in a list that have no condition.
        const ALLOWS: u8 = 0;
        const DENIES: u8 = 1;
        let open_to_others = || io::Error::other("other users can write to it");
        let (list, mut owner) = (self.list()?, null_mut());
        // SAFETY: the descriptor is valid.
        succeeded(unsafe { GetSecurityDescriptorOwner(self.0, &mut owner, &mut 0) })?;
        if list.is_null() || owner.is_null() {
            return Err(open_to_others());
        }
        let mut writers = vec![owner];
        // SAFETY: the list and its entries live as long as `self`. An entry is read past its header
        // only if it has the layout of `ACCESS_ALLOWED_ACE`.
        unsafe {
            for index in 0..(*list).AceCount {
                let mut entry = null_mut();
                succeeded(GetAce(list, index.into(), &mut entry))?;
                let entry = entry.cast::<ACCESS_ALLOWED_ACE>();
                match (*entry).Header.AceType {
                    ALLOWS if (*entry).Mask & WRITING != 0 => {
                        writers.push((&raw mut (*entry).SidStart).cast());
                    }
                    ALLOWS | DENIES => {}
                    _ => return Err(open_to_others()),
                }
            }
        }
        for writer in writers {
            // SAFETY: it points into the descriptor.
            let writer = unsafe { text_of(writer) }?;
            if writer != user()? && !TRUSTED.contains(&&*writer) {
                return Err(open_to_others());
            }
        }
        Ok(())
    }
}

impl Drop for Descriptor {
    fn drop(&mut self) {
        // SAFETY: both functions that make one say to free it so.
        unsafe { LocalFree(self.0) };
    }
}

/// The id of the user that this process runs as.
fn user() -> io::Result<&'static str> {
    // SAFETY: the token is ours to close. The buffer is aligned, and has room for the longest id.
    static USER: LazyLock<io::Result<String>> = LazyLock::new(|| unsafe {
        let (mut token, mut buffer) = (null_mut(), [0_usize; 32]);
        succeeded(OpenProcessToken(
            GetCurrentProcess(),
            TOKEN_QUERY,
            &mut token,
        ))?;
        let _token = OwnedHandle::from_raw_handle(token);
        let (size, found) = (size_of_val(&buffer) as u32, buffer.as_mut_ptr().cast());
        succeeded(GetTokenInformation(token, TokenUser, found, size, &mut 0))?;
        text_of((*found.cast::<TOKEN_USER>()).User.Sid)
    });
    let unknown = |error| io::Error::other(format!("this user's id is unknown: {error}"));
    USER.as_deref().map_err(unknown)
}

/// # Safety
///
/// `id` must point to a valid security id.
unsafe fn text_of(id: PSID) -> io::Result<String> {
    let mut text = null_mut();
    // SAFETY: the system allocates a text that ends with a zero, and says to free it so.
    unsafe {
        succeeded(ConvertSidToStringSidW(id, &mut text))?;
        let length = (0..).take_while(|at| *text.add(*at) != 0).count();
        let copy = String::from_utf16_lossy(std::slice::from_raw_parts(text, length));
        LocalFree(text.cast());
        Ok(copy)
    }
}

pub(super) fn succeeded(outcome: i32) -> io::Result<()> {
    match outcome {
        0 => Err(io::Error::last_os_error()),
        _ => Ok(()),
    }
}

fn status(code: u32) -> io::Result<()> {
    match code {
        0 => Ok(()),
        _ => Err(io::Error::from_raw_os_error(code.cast_signed())),
    }
}
