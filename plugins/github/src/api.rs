//! GitHub's REST API for one repository: headers, paging and errors.

use jiff::Timestamp;
use prompthost_sdk::prelude::*;
use serde::de::DeserializeOwned;

pub const PUBLIC_API: &str = "https://api.github.com";
const JSON: &str = "application/vnd.github+json";
/// GitHub asks for requests one after another, and more would not fit the default time limit.
const MOST_PAGES: usize = 5;
/// In characters.
const LONGEST_REASON: usize = 500;

#[derive(Settings)]
pub struct Config {
    /// The repository, as owner/name.
    #[arg(pattern = "[A-Za-z0-9_-]+/[A-Za-z0-9_.-]+")]
    pub repo: String,
    /// The REST API's root; for GitHub Enterprise Server, https://HOST/api/v3.
    #[arg(default = "https://api.github.com", pattern = "https?://[^?#]+")]
    api_url: String,
}

/// The items of a paged list.
pub struct List<T> {
    pub items: Vec<T>,
    /// Whether GitHub has more.
    pub is_cut: bool,
}

impl Config {
    /// Where the repository's routes start, with a closing slash.
    pub fn prefix(&self) -> String {
        format!(
            "{}/repos/{}/",
            self.api_url.trim_end_matches('/'),
            self.repo
        )
    }

    pub fn send(&self, url: Url) -> Result<http::Response> {
        self.send_for(url, JSON, usize::MAX)
    }

    /// Reads at most `limit` bytes of the answer.
    pub fn send_for(&self, url: Url, media_type: &str, limit: usize) -> Result<http::Response> {
        http::Request::get(url)
            .header("accept", media_type)
            .header(
                "user-agent",
                concat!("prompthost-github/", env!("CARGO_PKG_VERSION")),
            )
            .header("x-github-api-version", "2022-11-28")
            .limit(limit)
            .send()
            .map_err(|error| self.explain_refusal(error))
    }

    /// The host refuses a redirect just as it does a first request. GitHub redirects an old name
    /// to `/repositories/ID/`, which this plugin does not want, so no further grant would help.
    fn explain_refusal(&self, error: Error) -> Error {
        let message = error.to_string();
        let Some((request, _)) = message.split_once(" is not granted") else {
            return error;
        };
        Error::denied(format!(
            "{request} is not granted, or GitHub redirected it. If {} was renamed or moved, put \
             its new name in both the setting `repo` and the `http` grant. Otherwise grant {}, in \
             the same letter case as `repo`",
            self.repo,
            self.prefix(),
        ))
    }

    /// Turns a failure into an error that says which, with GitHub's own reason. `what` names the
    /// thing asked for.
    pub fn success(&self, response: http::Response, what: &str) -> Result<http::Response> {
        if (200..300).contains(&response.status) {
            return Ok(response);
        }
        let reason = reason(&response);
        let needed = response.header("x-accepted-github-permissions");
        let outcome = match (response.status, needed) {
            _ if is_rate_limited(&response) => Err(Error::unavailable(format!(
                "GitHub has rate-limited this client; try again {}",
                retry_time(&response)
            ))),
            (403, Some(needed)) if !needed.is_empty() => Err(Error::denied(format!(
                "access to {what} is denied (HTTP 403); the token needs the permissions {}",
                one_line(needed)
            ))),
            (404, _) if reason.is_some() => {
                Err(Error::not_found(format!("no {what} in {}", self.repo)))
            }
            (404, _) => Err(Error::not_found(format!(
                "GitHub found no {what} in {}; a private repository needs a token in the grant's Authorization header",
                self.repo
            ))),
            _ => response.success(),
        };
        outcome.map_err(|error| match reason {
            Some(reason) => error.context(format_args!("GitHub says \"{reason}\"")),
            None => error,
        })
    }

    /// For when an answer must be quick.
    pub fn first_page<T: DeserializeOwned>(&self, route: Url, what: &str) -> Result<List<T>> {
        let answer = self.success(self.send(route)?, what)?;
        Ok(List {
            items: answer.json()?,
            is_cut: answer.header("link").and_then(next_query).is_some(),
        })
    }

    /// Follows a list from its first response. `items` takes the items out of one page.
    pub fn follow<P: DeserializeOwned, T>(
        &self,
        route: &Url,
        mut response: http::Response,
        what: &str,
        mut items: impl FnMut(P) -> Vec<T>,
    ) -> Result<List<T>> {
        let mut list = List {
            items: Vec::new(),
            is_cut: false,
        };
        for page in 1.. {
            let answer = self.success(response, what)?;
            list.items.append(&mut items(answer.json()?));
            let next = answer.header("link").and_then(next_query);
            list.is_cut = next.is_some();
            let Some(query) = next.filter(|_| page < MOST_PAGES) else {
                break;
            };
            let route = route.to_string();
            response = self.send(url!(
                "{:raw}?{query:raw}",
                route.split('?').next().unwrap_or_default()
            ))?;
        }
        Ok(list)
    }

    pub fn list_of<P: DeserializeOwned, T>(
        &self,
        route: Url,
        what: &str,
        items: impl FnMut(P) -> Vec<T>,
    ) -> Result<List<T>> {
        self.follow(&route, self.send(route.clone())?, what, items)
    }

    pub fn list<T: DeserializeOwned>(&self, route: Url, what: &str) -> Result<List<T>> {
        self.list_of(route, what, |items| items)
    }
}

pub fn is_rate_limited(response: &http::Response) -> bool {
    matches!(response.status, 403 | 429)
        && (is_spent(response)
            || response.header("retry-after").is_some()
            || response.text().contains("rate limit"))
}

fn is_spent(response: &http::Response) -> bool {
    response.header("x-ratelimit-remaining") == Some("0")
}

fn retry_time(response: &http::Response) -> String {
    let number = |name| response.header(name)?.parse::<u32>().ok();
    let reset = number("x-ratelimit-reset").and_then(|it| Timestamp::from_second(it.into()).ok());
    match (number("retry-after"), reset) {
        (Some(seconds), _) => format!("in {seconds} s"),
        (None, Some(reset)) if is_spent(response) => format!("after {reset}"),
        _ => "in a minute".into(),
    }
}

/// The `message` of a failure and those of its `errors`, unless they only repeat the status.
pub fn reason(response: &http::Response) -> Option<String> {
    let body: Json = response.json().ok()?;
    let details = body["errors"].as_array().into_iter().flatten();
    let details = details.filter_map(|error| error.as_str().or(error["message"].as_str()));
    let parts: Vec<_> = body["message"]
        .as_str()
        .into_iter()
        .chain(details)
        .collect();
    Some(one_line(&parts.join("; "))).filter(|reason| !matches!(&**reason, "" | "Not Found"))
}

/// Someone else's words, fit to stand between quotes in a message.
fn one_line(text: &str) -> String {
    let mut characters = text.trim().chars().map(|character| match character {
        '"' => '\'',
        _ if character.is_control() => ' ',
        _ => character,
    });
    let mut line: String = characters.by_ref().take(LONGEST_REASON).collect();
    line.extend(characters.next().map(|_| '…'));
    line
}

/// The query of a `Link` header's next page. Its path may be `/repositories/ID/...`, which a grant
/// for one repository does not cover.
fn next_query(header: &str) -> Option<&str> {
    let mut links = header.split('<').filter_map(|link| link.split_once('>'));
    let (url, _) = links.find(|(_, parameters)| parameters.contains("rel=\"next\""))?;
    Some(url.split_once('?')?.1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn takes_only_the_query_of_the_next_link() {
        let link = |page, rel| {
            format!("<https://api.github.com/repositories/1/tags?a=b,c&page={page}>; rel=\"{rel}\"")
        };
        assert_eq!(
            next_query(&[link(1, "prev"), link(3, "next"), link(9, "last")].join(", ")),
            Some("a=b,c&page=3")
        );
        assert_eq!(
            next_query(&[link(8, "prev"), link(1, "first")].join(", ")),
            None
        );
    }
}
