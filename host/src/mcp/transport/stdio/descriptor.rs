//! Standard input and output without a detour through other threads.
//!
//! tokio's own handles do each read and write on its blocking pool, which costs several times
//! what a request does.

use std::{
    io::{self, IoSlice},
    os::fd::{AsFd, BorrowedFd, OwnedFd},
};

use rustix::{
    buffer::spare_capacity,
    fs::{FileType, OFlags, fcntl_getfl, fcntl_setfl, fstat},
    net::{RecvFlags, SendAncillaryBuffer, SendFlags, sendmsg},
};
use tokio::{
    fs::File,
    io::{AsyncReadExt, AsyncWriteExt, Interest, unix::AsyncFd},
};

pub enum Descriptor {
    /// What Node hands its children. Each call says not to block, so no flag needs changing.
    Socket(AsyncFd<OwnedFd>),
    Pipe(AsyncFd<OwnedFd>),
    /// A file or terminal, or a pipe that the log writes to as well.
    Blocking(File),
}

/// Puts back a pipe's flags, which other processes may share.
pub struct Restore(OwnedFd, OFlags);

impl Drop for Restore {
    fn drop(&mut self) {
        let _ = fcntl_setfl(&self.0, self.1);
    }
}

impl Descriptor {
    pub fn open(fd: BorrowedFd, interest: Interest) -> io::Result<(Self, Option<Restore>)> {
        let (status, copy) = (fstat(fd)?, fd.try_clone_to_owned()?);
        // The log's writes must go on blocking, or it would lose lines.
        let is_log = fstat(io::stderr().as_fd())
            .is_ok_and(|log| (log.st_dev, log.st_ino) == (status.st_dev, status.st_ino));
        Ok(match FileType::from_raw_mode(status.st_mode) {
            FileType::Socket => (Self::Socket(register(copy, interest)?), None),
            FileType::Fifo if !is_log => {
                let restore = Restore(copy.try_clone()?, fcntl_getfl(fd)?);
                fcntl_setfl(fd, restore.1 | OFlags::NONBLOCK)?;
                let pipe = register(copy, interest)?;
                (Self::Pipe(pipe), Some(restore))
            }
            _ => (Self::Blocking(File::from_std(copy.into())), None),
        })
    }

    /// Reads into the spare capacity of `buffer`. Zero means that input has ended.
    pub async fn read(&mut self, buffer: &mut Vec<u8>) -> io::Result<usize> {
        match self {
            Self::Socket(fd) => {
                let flags = RecvFlags::DONTWAIT;
                let receive =
                    |fd: &OwnedFd| Ok(rustix::net::recv(fd, spare_capacity(buffer), flags)?.0);
                fd.async_io(Interest::READABLE, receive).await
            }
            Self::Pipe(fd) => {
                let read = |fd: &OwnedFd| Ok(rustix::io::read(fd, spare_capacity(buffer))?);
                fd.async_io(Interest::READABLE, read).await
            }
            Self::Blocking(file) => file.read_buf(buffer).await,
        }
    }

    pub async fn write_all(&mut self, mut parts: &mut [IoSlice<'_>]) -> io::Result<()> {
        while !parts.is_empty() {
            let written = match self {
                Self::Socket(fd) => {
                    let send = |fd: &OwnedFd| {
                        let mut control = SendAncillaryBuffer::default();
                        Ok(sendmsg(fd, parts, &mut control, SendFlags::DONTWAIT)?)
                    };
                    fd.async_io(Interest::WRITABLE, send).await?
                }
                Self::Pipe(fd) => {
                    let write = |fd: &OwnedFd| Ok(rustix::io::writev(fd, parts)?);
                    fd.async_io(Interest::WRITABLE, write).await?
                }
                Self::Blocking(file) => {
                    let written = file.write_vectored(parts).await?;
                    file.flush().await?;
                    written
                }
            };
            IoSlice::advance_slices(&mut parts, written);
        }
        Ok(())
    }
}

fn register(fd: OwnedFd, interest: Interest) -> io::Result<AsyncFd<OwnedFd>> {
    // SAFETY: an `OwnedFd` stays open until it is dropped, and nothing here replaces it.
    Ok(unsafe { AsyncFd::register_with_interest(fd, interest) }?)
}
