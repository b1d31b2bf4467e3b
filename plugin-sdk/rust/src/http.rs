//! Requests to URLs that are [wanted](crate::Want::http) and granted.
//!
//! The host follows redirects and adds the grant's headers. An error says whether the request
//! was denied, or the backend is down, slow, rate-limited or talking nonsense.
//!
//! ```
//! # use prompthost_sdk::prelude::*;
//! # prompthost_sdk::testing::http(|_| http::Response::new(200, r#"{"name":"Ana"}"#));
//! let id = 7;
//! let user: Json = http::get_json(url!("https://example.com/users/{id}")).unwrap();
//! assert_eq!(user["name"], "Ana");
//! ```

use serde::de::DeserializeOwned;

use crate::{Error, Result, Url, sys};

/// GETs a URL, and fails unless the status is 2xx.
///
/// ```
/// # use prompthost_sdk::prelude::*;
/// # prompthost_sdk::testing::http(|_| http::Response::new(503, ""));
/// assert_eq!(http::get("https://example.com/").unwrap_err().kind(), ErrorKind::Unavailable);
/// ```
pub fn get(url: impl Into<Url>) -> Result<Response> {
    Request::get(url).send()?.success()
}

/// GETs a URL and reads its JSON.
///
/// ```
/// # use prompthost_sdk::prelude::*;
/// # prompthost_sdk::testing::http(|_| http::Response::new(200, "[1, 2]"));
/// let ids: Vec<u32> = http::get_json("https://example.com/ids").unwrap();
/// assert_eq!(ids, [1, 2]);
/// ```
pub fn get_json<T: DeserializeOwned>(url: impl Into<Url>) -> Result<T> {
    Request::get(url)
        .header("accept", "application/json")
        .send()?
        .success()?
        .json()
}

/// A request with a method, headers or body of its own.
///
/// ```
/// # use prompthost_sdk::prelude::*;
/// # prompthost_sdk::testing::http(|_| http::Response::new(200, "a,b"));
/// let response = http::Request::get("https://example.com/").header("accept", "text/csv").send();
/// assert_eq!(response.unwrap().text(), "a,b");
/// ```
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Request {
    /// Such as `GET`.
    pub method: String,
    /// Where it goes.
    pub url: Url,
    /// Names and values.
    pub headers: Vec<(String, String)>,
    /// Empty if it has none.
    pub body: Vec<u8>,
    limit: usize,
}

impl Request {
    /// A request with any method. The grant must list those beyond GET and HEAD.
    ///
    /// ```
    /// let request = prompthost_sdk::http::Request::new("HEAD", "https://example.com/");
    /// ```
    pub fn new(method: &str, url: impl Into<Url>) -> Self {
        Self {
            method: method.into(),
            url: url.into(),
            headers: Vec::new(),
            body: Vec::new(),
            limit: usize::MAX,
        }
    }

    /// A GET request.
    ///
    /// ```
    /// assert_eq!(prompthost_sdk::http::Request::get("https://example.com/").method, "GET");
    /// ```
    pub fn get(url: impl Into<Url>) -> Self {
        Self::new("GET", url)
    }

    /// Adds a header. Secrets belong in the grant's `headers`, where the plugin never sees them.
    ///
    /// ```
    /// let request = prompthost_sdk::http::Request::get("https://example.com/").header("accept", "*/*");
    /// ```
    pub fn header(mut self, name: &str, value: &str) -> Self {
        self.headers.push((name.into(), value.into()));
        self
    }

    /// Sets the body.
    ///
    /// ```
    /// let request = prompthost_sdk::http::Request::new("POST", "https://example.com/").body("q=rice");
    /// ```
    pub fn body(mut self, body: impl Into<Vec<u8>>) -> Self {
        self.body = body.into();
        self
    }

    /// Reads at most this many bytes of the answer; [`Response::is_cut`] tells if there were more.
    ///
    /// ```
    /// # use prompthost_sdk::prelude::*;
    /// # prompthost_sdk::testing::http(|_| http::Response::new(200, "abcdef"));
    /// let response = http::Request::get("https://example.com/").limit(3).send().unwrap();
    /// assert_eq!((response.text().as_str(), response.is_cut), ("abc", true));
    /// ```
    pub fn limit(mut self, bytes: usize) -> Self {
        self.limit = bytes;
        self
    }

    /// Sends it and waits for the answer, whatever its status.
    ///
    /// ```
    /// # use prompthost_sdk::prelude::*;
    /// # prompthost_sdk::testing::http(|_| http::Response::new(404, ""));
    /// assert_eq!(http::Request::get("https://example.com/").send().unwrap().status, 404);
    /// ```
    pub fn send(self) -> Result<Response> {
        self.start()?.wait()
    }

    /// Sends it without waiting, so that several requests can be under way together.
    ///
    /// ```
    /// # use prompthost_sdk::prelude::*;
    /// # prompthost_sdk::testing::http(|request| http::Response::new(200, request.url.to_string()));
    /// let first = http::Request::get("https://example.com/1").start().unwrap();
    /// let second = http::Request::get("https://example.com/2").start().unwrap();
    /// assert_ne!(first.wait().unwrap().body, second.wait().unwrap().body);
    /// ```
    pub fn start(self) -> Result<Pending> {
        // Clients see errors, and a query may hold what they should not.
        let place = self
            .url
            .text
            .split(['?', '#'])
            .next()
            .unwrap_or_default()
            .to_owned();
        if self.url.climbs {
            return Err(Error::invalid_argument(format!(
                "\".\" and \"..\" are not allowed in {place}"
            )));
        }
        let exchange = sys::Exchange::start(&self).map_err(|fault| explain(fault, &place))?;
        Ok(Pending {
            exchange,
            place,
            limit: self.limit,
        })
    }
}

/// A request that is under way.
///
/// ```
/// # use prompthost_sdk::prelude::*;
/// # prompthost_sdk::testing::http(|_| http::Response::new(200, ""));
/// let pending: http::Pending = http::Request::get("https://example.com/").start().unwrap();
/// ```
#[derive(Debug)]
#[must_use]
pub struct Pending {
    exchange: sys::Exchange,
    place: String,
    limit: usize,
}

impl Pending {
    /// Waits for the answer, whatever its status.
    ///
    /// ```
    /// # use prompthost_sdk::prelude::*;
    /// # prompthost_sdk::testing::http(|_| http::Response::new(204, ""));
    /// let pending = http::Request::get("https://example.com/").start().unwrap();
    /// assert_eq!(pending.wait().unwrap().status, 204);
    /// ```
    pub fn wait(self) -> Result<Response> {
        let mut response = self
            .exchange
            .finish(self.limit)
            .map_err(|fault| explain(fault, &self.place))?;
        response.is_cut = response.body.len() > self.limit;
        response.body.truncate(self.limit);
        response.place = self.place;
        Ok(response)
    }
}

/// Why no answer came.
#[cfg_attr(
    not(target_family = "wasm"),
    expect(dead_code, reason = "only a real host fails so")
)]
pub(crate) enum Fault {
    NotGranted,
    ForbiddenAddress,
    BadRequest(&'static str),
    Down(String),
    Slow,
    TooLarge,
    Nonsense(&'static str),
}

fn explain(fault: Fault, place: &str) -> Error {
    match fault {
        Fault::NotGranted => Error::denied(format!(
            "the request to {place} is not granted; add an `http` grant for it to the plugin's config"
        )),
        Fault::ForbiddenAddress => Error::denied(format!(
            "the request to {place} is denied, because the name leads to a private address; set `private = true` in its `http` grant"
        )),
        Fault::BadRequest(part) => {
            Error::invalid_argument(format!("the request to {place} has an invalid {part}"))
        }
        Fault::Down(cause) => {
            Error::unavailable(format!("the backend at {place} is down: {cause}"))
        }
        Fault::Slow => {
            Error::unavailable(format!("the backend at {place} is too slow: it timed out"))
        }
        Fault::TooLarge => Error::unavailable(format!(
            "the answer from {place} is too large for the host's size limit"
        )),
        Fault::Nonsense(cause) => nonsense(place, &cause),
    }
}

fn nonsense(place: &str, cause: &dyn std::fmt::Display) -> Error {
    Error::unavailable(format!("the backend at {place} returned nonsense: {cause}"))
}

/// A backend's answer.
///
/// ```
/// let response = prompthost_sdk::http::Response::new(200, "ok");
/// assert_eq!((response.status, response.body.as_slice()), (200, &b"ok"[..]));
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Response {
    /// The HTTP status.
    pub status: u16,
    /// Names and values.
    pub headers: Vec<(String, String)>,
    /// The body's bytes.
    pub body: Vec<u8>,
    /// Whether the body went on past the request's [limit](Request::limit).
    pub is_cut: bool,
    place: String,
}

impl Response {
    /// An answer for a test's stand-in to give.
    ///
    /// ```
    /// # use prompthost_sdk::prelude::*;
    /// prompthost_sdk::testing::http(|_| http::Response::new(200, "{}"));
    /// ```
    pub fn new(status: u16, body: impl Into<Vec<u8>>) -> Self {
        Self {
            status,
            headers: Vec::new(),
            body: body.into(),
            is_cut: false,
            place: String::new(),
        }
    }

    /// The first header with this name, in any letter case.
    ///
    /// ```
    /// let mut response = prompthost_sdk::http::Response::new(200, "");
    /// response.headers.push(("etag".into(), "\"1\"".into()));
    /// assert_eq!(response.header("ETag"), Some("\"1\""));
    /// ```
    pub fn header(&self, name: &str) -> Option<&str> {
        let found = self
            .headers
            .iter()
            .find(|(key, _)| key.eq_ignore_ascii_case(name));
        found.map(|(_, value)| value.as_str())
    }

    /// Turns any status but 2xx into an error that says what it means.
    ///
    /// ```
    /// let error = prompthost_sdk::http::Response::new(429, "").success().unwrap_err();
    /// assert!(error.to_string().contains("rate-limited"));
    /// ```
    pub fn success(self) -> Result<Self> {
        let (status, place) = (self.status, &self.place);
        Err(match status {
            200..=299 => return Ok(self),
            401 | 403 => Error::denied(format!(
                "the backend at {place} denied access (HTTP {status}); check the `headers` of its `http` grant"
            )),
            404 | 410 => Error::not_found(format!("{place} was not found (HTTP {status})")),
            408 | 504 => explain(Fault::Slow, place),
            429 => {
                let retry = match self.header("retry-after") {
                    Some(seconds) if seconds.parse::<u32>().is_ok() => format!("in {seconds} s"),
                    _ => "later".into(),
                };
                Error::unavailable(format!(
                    "the backend at {place} has rate-limited this client; try again {retry}"
                ))
            }
            500.. => explain(Fault::Down(format!("HTTP {status}")), place),
            _ => Error::internal(format!(
                "the backend at {place} refused the request (HTTP {status})"
            )),
        })
    }

    /// The body as text. Bytes that are not UTF-8 become U+FFFD.
    ///
    /// ```
    /// assert_eq!(prompthost_sdk::http::Response::new(200, "año").text(), "año");
    /// ```
    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.body).into_owned()
    }

    /// The body as JSON of the expected shape.
    ///
    /// ```
    /// let error = prompthost_sdk::http::Response::new(200, "<html>").json::<Vec<u32>>().unwrap_err();
    /// assert!(error.to_string().contains("nonsense"));
    /// ```
    pub fn json<T: DeserializeOwned>(&self) -> Result<T> {
        serde_json::from_slice(&self.body).map_err(|error| {
            nonsense(
                &self.place,
                &format_args!("not the JSON expected ({error})"),
            )
        })
    }
}
