//! Files through `wasi:filesystem`.

use std::sync::LazyLock;

use wasip2::filesystem::{
    preopens,
    types::{Descriptor, DescriptorFlags, DescriptorType, ErrorCode, OpenFlags, PathFlags},
};

use crate::fs::{Entry, Fault, Kind, Metadata};

fn granted(dir: &str) -> Result<&'static Descriptor, Fault> {
    static DIRS: LazyLock<Vec<(Descriptor, String)>> = LazyLock::new(preopens::get_directories);
    let found = DIRS
        .iter()
        .find(|(_, path)| path.trim_start_matches('/') == dir);
    found
        .map(|(descriptor, _)| descriptor)
        .ok_or(Fault::NotGranted)
}

fn open(base: &Descriptor, path: &str, flags: OpenFlags) -> Result<Descriptor, Fault> {
    base.open_at(
        PathFlags::SYMLINK_FOLLOW,
        path,
        flags,
        DescriptorFlags::READ,
    )
    .map_err(fault)
}

fn fault(code: ErrorCode) -> Fault {
    match code {
        ErrorCode::NoEntry | ErrorCode::NotDirectory => Fault::Absent,
        ErrorCode::Access | ErrorCode::NotPermitted => Fault::Forbidden,
        ErrorCode::IsDirectory => Fault::IsDir,
        ErrorCode::Invalid
        | ErrorCode::IllegalByteSequence
        | ErrorCode::Loop
        | ErrorCode::NameTooLong => Fault::BadPath,
        other => Fault::Other(other.name().into()),
    }
}

fn kind(of: DescriptorType) -> Kind {
    match of {
        DescriptorType::RegularFile => Kind::File,
        DescriptorType::Directory => Kind::Dir,
        DescriptorType::SymbolicLink => Kind::Symlink,
        _ => Kind::Other,
    }
}

#[derive(Debug)]
pub(crate) struct File(Descriptor);

impl File {
    pub fn open(dir: &str, path: &str) -> Result<Self, Fault> {
        open(granted(dir)?, path, OpenFlags::empty()).map(Self)
    }

    pub fn read_at(&self, offset: u64, most: usize) -> Result<Vec<u8>, Fault> {
        match self.0.read(most as u64, offset) {
            Ok((bytes, _)) => Ok(bytes),
            // What wasmtime answers when a folder is read as a file.
            Err(ErrorCode::BadDescriptor) => Err(Fault::IsDir),
            Err(code) => Err(fault(code)),
        }
    }

    pub fn size(&self) -> Result<u64, Fault> {
        Ok(self.0.stat().map_err(fault)?.size)
    }
}

pub(crate) fn metadata(dir: &str, path: &str) -> Result<Metadata, Fault> {
    let stat = granted(dir)?
        .stat_at(PathFlags::SYMLINK_FOLLOW, path)
        .map_err(fault)?;
    let modified = stat
        .data_modification_timestamp
        .map(super::host::system_time);
    Ok(Metadata {
        kind: kind(stat.type_),
        size: stat.size,
        modified,
    })
}

pub(crate) fn read_link(dir: &str, path: &str) -> Result<String, Fault> {
    granted(dir)?.readlink_at(path).map_err(fault)
}

#[derive(Debug)]
pub(crate) struct Dir(Descriptor);

impl Dir {
    pub fn open(dir: &str, path: &str) -> Result<Self, Fault> {
        open(granted(dir)?, path, OpenFlags::DIRECTORY).map(Self)
    }

    pub fn child(&self, name: &str) -> Result<Self, Fault> {
        open(&self.0, name, OpenFlags::DIRECTORY).map(Self)
    }

    pub fn entries(&self) -> Result<Vec<Entry>, Fault> {
        let stream = self.0.read_directory().map_err(fault)?;
        let mut entries = Vec::new();
        while let Some(entry) = stream.read_directory_entry().map_err(fault)? {
            entries.push(Entry {
                name: entry.name,
                kind: kind(entry.type_),
            });
        }
        Ok(entries)
    }
}
