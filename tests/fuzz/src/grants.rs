//! The input is a granted URL, then on a second line a reference from it, as in a redirect.
//! Nothing is fetched or resolved.

use percent_encoding::percent_decode;
use url::{Position, Url};

use prompthost_core::grants::policy::{Prefix, without_private_parts};

pub fn check(input: &str) {
    let (granted, reference) = input.split_once('\n').unwrap_or((input, ""));
    let Some(granted) = Url::parse(granted).ok().filter(is_grant) else {
        return;
    };
    let prefix = Prefix(&granted);
    let folder = granted.as_str().trim_end_matches('/');
    for inside in [granted.as_str(), &format!("{folder}/a/b.json?c=../d")] {
        assert!(prefix.covers(&inside.parse().unwrap()), "{inside}");
    }

    let Ok(url) = granted.join(reference) else {
        return;
    };
    let shown = without_private_parts(&url);
    assert_eq!((shown.username(), shown.password()), ("", None));
    assert_eq!(&shown[Position::AfterPath..], "");
    if !prefix.covers(&url) {
        return;
    }
    assert_eq!(url[..Position::BeforePath], granted[..Position::BeforePath]);
    for backend in Backend::all() {
        let (top, path) = (backend.route(granted.path()), backend.route(url.path()));
        assert!(
            path.starts_with(&top),
            "{backend:?} leaves {granted} for {url}"
        );
    }
}

/// What the config accepts.
fn is_grant(url: &Url) -> bool {
    matches!(url.scheme(), "http" | "https")
        && url[Position::BeforeUsername..Position::BeforeHost].is_empty()
        && url[Position::AfterPath..].is_empty()
}

/// One of the ways in which servers, and proxies before them, read a path.
#[derive(Debug)]
struct Backend {
    decodings: usize,
    splits_at_backslash: bool,
    drops_parameters: bool,
}

impl Backend {
    fn all() -> impl Iterator<Item = Self> {
        (0..12).map(|n| Self {
            decodings: n / 4,
            splits_at_backslash: n & 1 != 0,
            drops_parameters: n & 2 != 0,
        })
    }

    fn route(&self, path: &str) -> Vec<Vec<u8>> {
        let decode = |bytes: &[u8]| Vec::from_iter(percent_decode(bytes));
        let path = (0..self.decodings).fold(path.as_bytes().to_vec(), |path, _| decode(&path));
        let mut route = Vec::new();
        for segment in path.split(|b| *b == b'/' || (*b == b'\\' && self.splits_at_backslash)) {
            let mut parts = segment.split(|b| *b == b';' && self.drops_parameters);
            match parts.next().unwrap_or_default() {
                b"" | b"." => {}
                b".." => drop(route.pop()),
                name if self.decodings == 0 => route.push(decode(name)),
                name => route.push(name.to_vec()),
            }
        }
        route
    }
}
