//! The `dirs` grant: WASI's filesystem, read-only and without hidden entries or special files.
//!
//! Every function that takes a path to read is replaced here; wasmtime-wasi keeps those that use an
//! open descriptor, and refuses those that write. A plugin with folders runs on its own thread,
//! so these make their system calls directly.

mod resolve;
mod spelling;
pub mod view;

use std::{fs::File, io, sync::Arc};

use prompthost_core::model::text::escape_line;
use prompthost_pack::Kind;
use wasmtime::{
    StoreContextMut,
    component::{Linker, Resource},
};
use wasmtime_wasi::{
    FsPerms, OpenMode,
    filesystem::{self, Descriptor, WasiFilesystemView},
    p2::{
        FsResult, ReaddirIterator,
        bindings::filesystem::types::{
            DescriptorFlags, DescriptorType, DirectoryEntry, ErrorCode, HostDescriptor, OpenFlags,
            PathFlags,
        },
    },
};

use self::{resolve::Entry, view::View};
use super::state::State;
use crate::platform::{dir, files::NULL_DEVICE};

/// The version that wasmtime-wasi links; guests built for any 0.2 resolve to it.
const WASI: &str = "0.2.12";

type Fd = Resource<Descriptor>;
type Guest<'a> = StoreContextMut<'a, State>;

/// A folder being listed.
struct Listing {
    entries: dir::Entries,
    view: Arc<View>,
}

pub fn guard(linker: &mut Linker<State>) -> wasmtime::Result<()> {
    linker.allow_shadowing(true);
    linker
        .instance(&format!("wasi:filesystem/preopens@{WASI}"))?
        .func_wrap("get-directories", |mut guest: Guest, ()| {
            Ok((guest.data_mut().preopens()?,))
        })?;

    let mut types = linker.instance(&format!("wasi:filesystem/types@{WASI}"))?;
    types.func_wrap(
        "[method]descriptor.open-at",
        |mut guest: Guest, (fd, follow, path, how, access): (Fd, _, String, _, _)| {
            answer(guest.data_mut().open_at(&fd, follow, &path, how, access))
        },
    )?;
    types.func_wrap(
        "[method]descriptor.read-directory",
        |mut guest: Guest, (fd,): (Fd,)| answer(guest.data_mut().read_directory(&fd)),
    )?;
    types.func_wrap(
        "[method]directory-entry-stream.read-directory-entry",
        |mut guest: Guest, (stream,): (Resource<ReaddirIterator>,)| {
            let listing = guest
                .data_mut()
                .table
                .get_mut(&Resource::<Listing>::new_borrow(stream.rep()))?;
            answer(listing.next())
        },
    )?;
    types.resource(
        "directory-entry-stream",
        wasmtime::component::ResourceType::host::<ReaddirIterator>(),
        |mut guest, rep| {
            guest
                .data_mut()
                .table
                .delete(Resource::<Listing>::new_own(rep))?;
            Ok(())
        },
    )?;

    /// Resolves the path here, then lets wasmtime-wasi act on the last step alone.
    macro_rules! on_last_step {
        ($name:literal, $method:ident($($follow:ident)?)) => {
            types.func_wrap_async($name, |mut guest: Guest, (fd, $($follow,)? path): (Fd, $(on_last_step!(@flags $follow),)? String)| {
                Box::new(async move {
                    let state = guest.data_mut();
                    answer(async {
                        let entry = state.resolve(&fd, PathFlags::empty() $(| $follow)?, &path)?;
                        let parent = state.push_dir(entry.parent, Ok(entry.view))?;
                        let borrowed = Resource::new_borrow(parent.rep());
                        let result = state.filesystem().$method(borrowed, $($follow & PathFlags::empty(),)? entry.name).await;
                        state.table.delete(parent)?;
                        result
                    }.await)
                })
            })?
        };
        (@flags $follow:ident) => { PathFlags };
    }
    on_last_step!("[method]descriptor.stat-at", stat_at(follow));
    on_last_step!(
        "[method]descriptor.metadata-hash-at",
        metadata_hash_at(follow)
    );
    on_last_step!("[method]descriptor.readlink-at", readlink_at());
    linker.allow_shadowing(false);
    Ok(())
}

/// Splits a failure into an error code for the guest or a trap.
fn answer<T>(result: FsResult<T>) -> wasmtime::Result<(Result<T, ErrorCode>,)> {
    Ok((match result {
        Ok(value) => Ok(value),
        Err(error) => Err(error.downcast()?),
    },))
}

impl State {
    /// Opened on every call, so that a folder that was replaced is followed.
    fn preopens(&mut self) -> wasmtime::Result<Vec<(Fd, String)>> {
        let plugin = self.plugin.clone();
        let (mut preopens, mut closed) =
            (Vec::new(), Vec::from_iter(plugin.access.ungranted_dirs()));
        for (name, grant) in &plugin.access.dirs {
            let Ok(path) = plugin.shared.project.locate(grant) else {
                closed.push(name);
                continue;
            };
            let open = || io::Result::Ok((dir::open(&path)?, View::of(grant, &path)?));
            match open() {
                Ok((dir, view)) => {
                    preopens.push((self.push_dir(Arc::new(dir), Ok(view))?, format!("/{name}")))
                }
                Err(error) => tracing::warn!(
                    "{} cannot open its folder \"{name}\" at {}: {error}",
                    plugin.label,
                    escape_line(&path.to_string_lossy())
                ),
            }
        }
        // Runtimes list their folders for any reason at all, so only a use of one is a denial.
        for name in closed {
            let nothing = Arc::new(File::open(NULL_DEVICE)?);
            preopens.push((
                self.push_dir(nothing, Err(name.into()))?,
                format!("/{name}"),
            ));
        }
        Ok(preopens)
    }

    fn push_dir(&mut self, dir: Arc<File>, view: Result<Arc<View>, String>) -> FsResult<Fd> {
        let own = Arc::try_unwrap(dir).or_else(|shared| shared.try_clone())?;
        let dir = filesystem::Dir::new(own, FsPerms::ReadOnly, OpenMode::READ, true);
        let fd = self.table.push(Descriptor::Dir(dir))?;
        self.files.views.insert(fd.rep(), view);
        Ok(fd)
    }

    /// The entry at `path` below `fd`.
    fn resolve(&mut self, fd: &Fd, flags: PathFlags, path: &str) -> FsResult<Entry> {
        let Descriptor::Dir(base) = self.table.get(fd)? else {
            return Err(ErrorCode::NotDirectory.into());
        };
        let view = self
            .files
            .views
            .get(&fd.rep())
            .ok_or(ErrorCode::BadDescriptor)?;
        let view = view.as_ref().map_err(|name| {
            let (access, project) = (&self.plugin.access, self.plugin.shared.project);
            let no_project = access
                .dirs
                .get(name)
                .and_then(|it| project.locate(it).err());
            self.files.refusal = Some(no_project.map_or_else(|| access.deny_dir(name), Into::into));
            ErrorCode::Access
        })?;
        let follow = flags.contains(PathFlags::SYMLINK_FOLLOW);
        resolve::resolve(base.dir.clone(), view.clone(), path, follow)
    }

    fn open_at(
        &mut self,
        fd: &Fd,
        flags: PathFlags,
        path: &str,
        how: OpenFlags,
        access: DescriptorFlags,
    ) -> FsResult<Fd> {
        if how.intersects(OpenFlags::CREATE | OpenFlags::TRUNCATE)
            || access.contains(DescriptorFlags::WRITE)
        {
            return Err(ErrorCode::ReadOnly.into());
        }
        let entry = self.resolve(fd, flags, path)?;
        match entry.kind {
            Kind::Folder => {
                let dir = dir::open_folder(&entry.parent, &entry.name)?;
                let view = match entry.name.as_str() {
                    "." => entry.view,
                    name => entry.view.enter(name).or(Err(ErrorCode::Access))?,
                };
                self.push_dir(Arc::new(dir), Ok(view))
            }
            Kind::Link => Err(ErrorCode::Loop.into()),
            _ if how.contains(OpenFlags::DIRECTORY) => Err(ErrorCode::NotDirectory.into()),
            Kind::File => {
                let file = dir::open_file(&entry.parent, &entry.name)?;
                if !file.metadata()?.is_file() {
                    return Err(ErrorCode::NotPermitted.into());
                }
                let file = filesystem::File::new(file, FsPerms::ReadOnly, OpenMode::READ, true);
                Ok(self.table.push(Descriptor::File(file))?)
            }
            // Reading a FIFO or a device may never end.
            _ => Err(ErrorCode::NotPermitted.into()),
        }
    }

    fn read_directory(&mut self, fd: &Fd) -> FsResult<Resource<ReaddirIterator>> {
        let entry = self.resolve(fd, PathFlags::empty(), ".")?;
        let entries = dir::entries(&entry.parent)?;
        // The table is typed at run time, so the stream's handle can stand for a listing of ours.
        Ok(Resource::new_own(
            self.table
                .push(Listing {
                    entries,
                    view: entry.view,
                })?
                .rep(),
        ))
    }
}

impl Listing {
    fn next(&mut self) -> FsResult<Option<DirectoryEntry>> {
        for entry in &mut self.entries {
            let (name, kind) = entry?;
            if self.view.hides(&name, kind == Kind::Folder) {
                continue;
            }
            let type_ = match kind {
                Kind::File => DescriptorType::RegularFile,
                Kind::Folder => DescriptorType::Directory,
                Kind::Link => DescriptorType::SymbolicLink,
                _ => DescriptorType::Unknown,
            };
            return Ok(Some(DirectoryEntry { type_, name }));
        }
        Ok(None)
    }
}
