//! The answers that a plugin's completers got lately, so that not every key press is a request.
//!
//! All its callers share them, since a request carries only the plugin's own credentials. They go
//! when its grants change.

use std::{collections::VecDeque, time::Duration};

use bytes::Bytes;
use http::{HeaderMap, StatusCode, Uri, header};
use parking_lot::Mutex;
use tokio::time::Instant;

const BYTES: usize = 4 << 20;
const ANSWERS: usize = 32;
const LONGEST: Duration = Duration::from_secs(60);

/// A GET request.
pub type Key = (Uri, HeaderMap);

/// The oldest first.
#[derive(Default)]
pub struct Recent(Mutex<VecDeque<Answer>>);

pub struct Answer {
    key: Key,
    expires: Instant,
    headers: HeaderMap,
    body: Vec<u8>,
}

impl Answer {
    /// With no body yet. Absent unless the backend says that it may be reused.
    pub fn start(key: Key, status: StatusCode, headers: &HeaderMap) -> Option<Self> {
        let values = headers.get_all(header::CACHE_CONTROL).iter();
        let rules = values
            .filter_map(|it| it.to_str().ok())
            .flat_map(|it| it.split(','));
        let rules = Vec::from_iter(rules.map(|it| it.trim().to_ascii_lowercase()));
        let is_refused = rules
            .iter()
            .any(|it| it == "no-store" || it.starts_with("no-cache"));
        let seconds = rules
            .iter()
            .find_map(|it| it.strip_prefix("max-age=")?.parse().ok())?;
        (status == StatusCode::OK && !is_refused).then(|| Self {
            key,
            expires: Instant::now() + LONGEST.min(Duration::from_secs(seconds)),
            headers: headers.clone(),
            body: Vec::new(),
        })
    }

    /// Absent once it is too large to keep.
    pub fn with(mut self, chunk: &[u8]) -> Option<Self> {
        self.body.extend_from_slice(chunk);
        (self.body.len() <= BYTES).then_some(self)
    }
}

impl Recent {
    pub fn get(&self, key: &Key) -> Option<(HeaderMap, Bytes)> {
        let mut answers = self.0.lock();
        answers.retain(|it| it.expires > Instant::now());
        let found = answers.iter().find(|it| it.key == *key)?;
        Some((found.headers.clone(), found.body.clone().into()))
    }

    pub fn keep(&self, answer: Answer) {
        let mut answers = self.0.lock();
        answers.push_back(answer);
        while answers.len() > ANSWERS
            || answers.iter().map(|it| it.body.len()).sum::<usize>() > BYTES
        {
            answers.pop_front();
        }
    }
}
