//! Plugins at a URL, with their signatures beside them.

use std::time::Duration;

use anyhow::{Context as _, Result, ensure};
use futures::TryStreamExt;
use prompthost_core::grants::policy::is_loopback;
use reqwest::{Client, StatusCode, redirect::Policy};
use url::Url;

use super::{
    download::{self, Progress, SILENCE, gather},
    package::{MAX_SIZE, Package},
    signature,
};

const MAX_REDIRECTS: usize = 10;

pub fn client(silence: Duration) -> Result<Client> {
    let redirects = Policy::custom(|attempt| {
        let local = attempt.previous().iter().all(is_loopback) && is_loopback(attempt.url());
        if attempt.url().scheme() != "https" && !local {
            attempt.error("it redirects to a URL that is not https")
        } else if attempt.previous().len() > MAX_REDIRECTS {
            attempt.error(format!("it redirects over {MAX_REDIRECTS} times"))
        } else {
            attempt.follow()
        }
    });
    let builder = Client::builder()
        .user_agent(crate::USER_AGENT)
        // The URL's query may hold a token.
        .referer(false)
        .redirect(redirects);
    Ok(builder
        .connect_timeout(silence.min(SILENCE))
        .read_timeout(silence)
        .build()?)
}

pub async fn fetch(url: &Url, needs_signature: bool, progress: Progress<'_>) -> Result<Package> {
    let client = client(SILENCE)?;
    let bytes = get(&client, url, MAX_SIZE, progress).await?;
    let bytes = bytes.context("the server answered 404 Not Found")?;
    let mut beside = url.clone();
    beside.set_path(&[url.path(), signature::SUFFIX].concat());
    let signature = match get(&client, &beside, signature::MAX_SIZE, &|_, _| {}).await {
        Ok(bytes) => bytes.map(|bytes| String::from_utf8_lossy(&bytes).into_owned()),
        Err(error) if needs_signature => return Err(error.context("its signature is missing")),
        // Servers refuse a file that is not there in many ways.
        Err(_) => None,
    };
    Ok(download::package(bytes, signature))
}

/// Errors leave the URL out, since its query may hold a token.
async fn get(
    client: &Client,
    url: &Url,
    limit: u64,
    progress: Progress<'_>,
) -> Result<Option<Vec<u8>>> {
    let response = client.get(url.clone()).send().await;
    let response = response.map_err(reqwest::Error::without_url)?;
    let status = response.status();
    if status == StatusCode::NOT_FOUND {
        return Ok(None);
    }
    ensure!(status == StatusCode::OK, "the server answered {status}");
    Ok(Some(body(response, limit, progress).await?))
}

pub async fn body(
    response: reqwest::Response,
    limit: u64,
    progress: Progress<'_>,
) -> Result<Vec<u8>> {
    let length = response.content_length();
    let body = response.bytes_stream().map_err(reqwest::Error::without_url);
    gather(body, length, limit, progress).await
}

#[cfg(test)]
mod tests {
    use tokio::{
        io::{AsyncReadExt, AsyncWriteExt},
        net::TcpListener,
    };

    use super::*;

    #[tokio::test]
    async fn a_server_that_falls_silent_is_given_up() {
        for start in ["", "HTTP/1.1 200 OK\r\nContent-Length: 10\r\n\r\nhalf"] {
            let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
            let url = format!("http://{}/", listener.local_addr().unwrap());
            let server = tokio::spawn(async move {
                let (mut stream, _) = listener.accept().await.unwrap();
                stream.read_u8().await.unwrap();
                stream.write_all(start.as_bytes()).await.unwrap();
                tokio::time::sleep(SILENCE).await;
            });
            let client = client(Duration::from_millis(100)).unwrap();
            let outcome = get(&client, &url.parse().unwrap(), 10, &|_, _| {}).await;
            let error = format!("{:#}", outcome.unwrap_err());
            assert!(error.contains("timed out"), "{error}");
            assert!(!server.is_finished());
        }
    }
}
