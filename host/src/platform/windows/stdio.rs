//! The pipes that clients hand over cannot be waited on, so each read and write takes a thread.

use std::{
    io::{self, IoSlice},
    os::windows::io::{AsHandle, BorrowedHandle},
};

use tokio::{
    fs::File,
    io::{AsyncReadExt, AsyncWriteExt},
};

pub struct Stream(File);

/// Nothing was changed that would have to be put back.
pub struct Restore;

/// Standard input and standard output.
pub fn open() -> io::Result<(Stream, Stream, Restore)> {
    let copy = |it: BorrowedHandle| {
        let file = std::fs::File::from(it.try_clone_to_owned()?);
        io::Result::Ok(Stream(file.into()))
    };
    let input = copy(io::stdin().as_handle())?;
    Ok((input, copy(io::stdout().as_handle())?, Restore))
}

/// Only a write shows that nobody reads standard output any more.
pub fn reader_gone() -> io::Result<impl Future<Output = ()>> {
    Ok(std::future::pending())
}

impl Stream {
    /// Reads into the spare capacity of `buffer`. Zero means that input has ended.
    pub async fn read(&mut self, buffer: &mut Vec<u8>) -> io::Result<usize> {
        self.0.read_buf(buffer).await
    }

    pub async fn write_all(&mut self, mut parts: &mut [IoSlice<'_>]) -> io::Result<()> {
        while !parts.is_empty() {
            let written = self.0.write_vectored(parts).await?;
            IoSlice::advance_slices(&mut parts, written);
        }
        self.0.flush().await
    }
}
