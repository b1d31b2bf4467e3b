//! How often each of a plugin's prompts was asked for, in a bounded number of series.

use std::collections::{BTreeMap, HashMap, VecDeque};

use prompthost_core::model::text::shortened;

use super::audit::Subject;

/// More than one, so that a version's last calls are still scraped after an update.
const VERSIONS: usize = 3;
/// In each version, the calls of any further prompts are counted under an empty name.
const PROMPTS: usize = 1_000;
/// Of a digest, and of the version that a plugin states.
const DIGITS: usize = 12;
const VERSION_LENGTH: usize = 64;

/// The newest version is first.
#[derive(Debug, Clone, Default)]
pub struct PromptCounts(VecDeque<Version>);

#[derive(Debug, Clone)]
struct Version {
    stated: String,
    sha256: String,
    /// By prompt, and then by outcome.
    calls: HashMap<String, BTreeMap<&'static str, u64>>,
}

impl PromptCounts {
    pub fn count(&mut self, prompt: &Subject, outcome: &'static str) {
        let sha256 = prompt
            .sha256
            .and_then(|it| it.get(..DIGITS))
            .unwrap_or_default();
        let known = self.0.iter().position(|it| it.sha256 == sha256);
        if known.is_none() {
            self.0.truncate(VERSIONS - 1);
            self.0.push_front(Version {
                stated: shortened(prompt.version.unwrap_or_default(), VERSION_LENGTH).into(),
                sha256: sha256.into(),
                calls: HashMap::new(),
            });
        }
        let calls = &mut self.0[known.unwrap_or(0)].calls;
        let is_full = calls.len() >= PROMPTS;
        let outcomes = match calls.get_mut(prompt.item) {
            Some(outcomes) => outcomes,
            None => calls
                .entry(if is_full { "" } else { prompt.item }.into())
                .or_default(),
        };
        *outcomes.entry(outcome).or_default() += 1;
    }

    /// Each series' labels and count.
    pub fn rows(&self) -> impl Iterator<Item = ([(&str, &str); 4], u64)> {
        self.0.iter().flat_map(|version| {
            version.calls.iter().flat_map(move |(prompt, outcomes)| {
                outcomes.iter().map(move |(outcome, count)| {
                    let labels = [
                        ("prompt", &**prompt),
                        ("version", &version.stated),
                        ("sha256", &version.sha256),
                        ("outcome", outcome),
                    ];
                    (labels, *count)
                })
            })
        })
    }
}
