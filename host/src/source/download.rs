//! The limits that every download shares.

use std::{pin::pin, time::Duration};

use anyhow::{Context as _, Result, anyhow, ensure};
use bytes::Bytes;
use bytesize::ByteSize;
use futures::{Stream, StreamExt};
use tokio::time::{Instant, timeout_at};

/// How long a server may take to accept a connection, or stay silent on one.
pub const SILENCE: Duration = Duration::from_secs(20);
/// Enough for the largest plugin at 4 Mbit/s.
pub const TIME: Duration = Duration::from_mins(10);

/// Is told the bytes received so far, and the total if that is known.
pub type Progress<'a> = &'a (dyn Fn(u64, Option<u64>) + Sync);

pub async fn in_time<T>(start: Instant, transfer: impl Future<Output = Result<T>>) -> Result<T> {
    let late = |_| anyhow!("it took over {}", humantime::format_duration(TIME));
    timeout_at(start + TIME, transfer).await.map_err(late)?
}

/// Gathers a body, and stops as soon as it is known to be over `limit`.
pub async fn gather<E: std::error::Error + Send + Sync + 'static>(
    body: impl Stream<Item = Result<Bytes, E>>,
    length: Option<u64>,
    limit: u64,
    progress: Progress<'_>,
) -> Result<Vec<u8>> {
    let check = |size: u64| {
        ensure!(size <= limit, "it is over the limit of {}", ByteSize(limit));
        Ok(())
    };
    check(length.unwrap_or(0))?;
    let mut body = pin!(body);
    let mut bytes = Vec::new();
    while let Some(chunk) = body.next().await {
        let chunk = chunk.context("the download broke off")?;
        check((bytes.len() + chunk.len()) as u64)?;
        bytes.extend_from_slice(&chunk);
        progress(bytes.len() as u64, length);
    }
    Ok(bytes)
}

#[cfg(test)]
mod tests {
    use std::io;

    use super::*;

    #[tokio::test]
    async fn a_body_of_unknown_length_stops_just_past_the_limit() {
        let endless = || futures::stream::repeat_with(|| io::Result::Ok(Bytes::from("x")));
        let whole = gather(endless().take(10), None, 10, &|_, _| {}).await;
        assert_eq!(whole.unwrap().len(), 10);
        let error = gather(endless(), None, 10, &|_, _| {}).await.unwrap_err();
        assert_eq!(error.to_string(), "it is over the limit of 10 B");
    }

    #[tokio::test]
    async fn a_transfer_ends_after_ten_minutes() {
        let begun = |seconds| Instant::now() - Duration::from_secs(seconds);
        let pausing = async {
            tokio::time::sleep(Duration::from_millis(5)).await;
            Ok(())
        };
        in_time(begun(590), pausing).await.unwrap();
        let slow = async {
            tokio::time::sleep(Duration::from_secs(1)).await;
            Ok(())
        };
        let error = in_time(begun(600), slow).await.unwrap_err();
        assert_eq!(error.to_string(), "it took over 10m");
    }
}
