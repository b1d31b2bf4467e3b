//! Plugins at a URL, with their signatures beside them.

use std::time::Duration;

use anyhow::{Context as _, Result, bail, ensure};
use futures::TryStreamExt;
use prompthost_core::grants::{Secret, policy::is_loopback};
use reqwest::{
    Client, StatusCode,
    header::{HeaderName, LOCATION},
    redirect::Policy,
};
use url::Url;

use super::{
    download::{Progress, SILENCE, gather},
    package::{MAX_SIZE, Package},
    signature,
};

const MAX_REDIRECTS: usize = 10;

type Headers = [(HeaderName, Secret)];

/// It follows redirects, and drops `Authorization` when one leads to another server.
pub fn client(silence: Duration) -> Result<Client> {
    let redirects =
        Policy::custom(
            |attempt| match check_redirect(attempt.previous(), attempt.url()) {
                Ok(()) => attempt.follow(),
                Err(refusal) => attempt.error(refusal),
            },
        );
    client_with(redirects, silence)
}

fn client_with(redirects: Policy, silence: Duration) -> Result<Client> {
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

fn check_redirect(previous: &[Url], next: &Url) -> Result<()> {
    let is_plain_and_local = |url: &Url| url.scheme() == "http" && is_loopback(url);
    ensure!(
        next.scheme() == "https" || previous.iter().chain([next]).all(is_plain_and_local),
        "it redirects to a URL that is not https"
    );
    ensure!(
        previous.len() <= MAX_REDIRECTS,
        "it redirects over {MAX_REDIRECTS} times"
    );
    Ok(())
}

pub async fn fetch(
    url: &Url,
    headers: &Headers,
    needs_signature: bool,
    progress: Progress<'_>,
) -> Result<Package> {
    let client = client_with(Policy::none(), SILENCE)?;
    let bytes = get(&client, url, headers, MAX_SIZE, progress).await?;
    let bytes = bytes.context("the server answered 404 Not Found")?;
    let mut beside = url.clone();
    beside.set_path(&[url.path(), signature::SUFFIX].concat());
    let signature = match get(&client, &beside, headers, signature::MAX_SIZE, &|_, _| {}).await {
        Ok(bytes) => bytes.map(|bytes| String::from_utf8_lossy(&bytes).into_owned()),
        Err(error) if needs_signature => return Err(error.context("its signature is missing")),
        // Servers refuse a file that is not there in many ways.
        Err(_) => None,
    };
    Ok(Package::downloaded(bytes, signature))
}

/// Redirects are followed here, since the client would take a header such as `Private-Token` along
/// to any server. Errors leave the URL out, since its query may hold a token.
async fn get(
    client: &Client,
    url: &Url,
    headers: &Headers,
    limit: u64,
    progress: Progress<'_>,
) -> Result<Option<Vec<u8>>> {
    let (mut previous, mut next) = (Vec::new(), url.clone());
    loop {
        let mut request = client.get(next.clone());
        for (name, value) in headers.iter().filter(|_| next.origin() == url.origin()) {
            request = request.header(name, value.expose());
        }
        let response = request.send().await.map_err(reqwest::Error::without_url)?;
        let place = response.headers().get(LOCATION);
        let place = place.and_then(|it| next.join(it.to_str().ok()?).ok());
        match (response.status(), place) {
            (StatusCode::OK, _) => return Ok(Some(body(response, limit, progress).await?)),
            (StatusCode::NOT_FOUND, _) => return Ok(None),
            (status, Some(place)) if status.is_redirection() => {
                previous.push(std::mem::replace(&mut next, place));
                check_redirect(&previous, &next)?;
            }
            (status @ (StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN), _) => {
                bail!(
                    "the server answered {status}; give a credential with --header, or under `headers`"
                )
            }
            (status, _) => bail!("the server answered {status}"),
        }
    }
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
            let outcome = get(&client, &url.parse().unwrap(), &[], 10, &|_, _| {}).await;
            let error = format!("{:#}", outcome.unwrap_err());
            assert!(error.contains("timed out"), "{error}");
            assert!(!server.is_finished());
        }
    }
}
