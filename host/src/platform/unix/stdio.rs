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
    event::{PollFd, PollFlags, poll},
    fs::{FileType, OFlags, fcntl_getfl, fcntl_setfl, fstat},
    io::retry_on_intr,
    net::{RecvFlags, SendAncillaryBuffer, SendFlags, sendmsg},
};
use tokio::{
    fs::File,
    io::{AsyncReadExt, AsyncWriteExt, Interest, unix::AsyncFd},
    sync::oneshot,
};

pub enum Stream {
    /// What Node hands its children. Each call says not to block, so no flag needs changing.
    Socket(AsyncFd<OwnedFd>),
    /// Also a socket on macOS, which ignores `MSG_DONTWAIT` when it sends.
    Pipe(AsyncFd<OwnedFd>),
    /// A file or terminal, or a pipe that the log writes to as well.
    Blocking(File),
}

/// Puts back the flags of pipes, which other processes may share.
#[derive(Default)]
pub struct Restore(Vec<(OwnedFd, OFlags)>);

impl Drop for Restore {
    fn drop(&mut self) {
        // Input and output may be one socket.
        for (fd, flags) in self.0.iter().rev() {
            let _ = fcntl_setfl(fd, *flags);
        }
    }
}

/// Standard input and standard output.
pub fn open() -> io::Result<(Stream, Stream, Restore)> {
    let mut restore = Restore::default();
    let input = Stream::open(io::stdin().as_fd(), Interest::READABLE, &mut restore)?;
    let output = Stream::open(io::stdout().as_fd(), Interest::WRITABLE, &mut restore)?;
    Ok((input, output, restore))
}

/// Ends when nobody can read standard output any more, so that no call is worth finishing.
/// It takes a thread, because the writer notices only when it has something to write.
pub fn reader_gone() -> io::Result<impl Future<Output = ()>> {
    let (gone, receiver) = oneshot::channel();
    std::thread::Builder::new().spawn(move || {
        let output = io::stdout();
        // A hang-up or an error is reported whatever is asked for.
        let mut watched = [PollFd::new(&output, PollFlags::empty())];
        if retry_on_intr(|| poll(&mut watched, None)).is_ok()
            && watched[0]
                .revents()
                .intersects(PollFlags::HUP | PollFlags::ERR)
        {
            let _ = gone.send(());
        }
    })?;
    Ok(async {
        if receiver.await.is_err() {
            std::future::pending().await
        }
    })
}

impl Stream {
    fn open(fd: BorrowedFd, interest: Interest, restore: &mut Restore) -> io::Result<Self> {
        let (status, copy) = (fstat(fd)?, fd.try_clone_to_owned()?);
        // The log's writes must go on blocking, or it would lose lines.
        let is_log = fstat(io::stderr().as_fd())
            .is_ok_and(|log| (log.st_dev, log.st_ino) == (status.st_dev, status.st_ino));
        Ok(match FileType::from_raw_mode(status.st_mode) {
            FileType::Socket if cfg!(target_os = "linux") => {
                Self::Socket(register(copy, interest)?)
            }
            FileType::Socket | FileType::Fifo if !is_log => {
                let flags = fcntl_getfl(fd)?;
                restore.0.push((copy.try_clone()?, flags));
                fcntl_setfl(fd, flags | OFlags::NONBLOCK)?;
                Self::Pipe(register(copy, interest)?)
            }
            _ => Self::Blocking(File::from_std(copy.into())),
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
