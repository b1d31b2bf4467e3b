//! Finds the names that a misspelt or partial one may stand for.

use super::words;
use crate::model::text::closest;

/// In bytes. Comparing costs the product of the lengths, and nobody mistypes anything longer.
const MAX_TYPED: usize = 200;
/// Names that are compared letter by letter, after a cheaper test has chosen them.
const COMPARED: usize = 64;

pub struct Names(Vec<Name>);

struct Name {
    item: usize,
    /// Without case, accents or punctuation.
    letters: Box<str>,
    counts: Counts,
}

/// How often each letter occurs. Some letters share a place.
struct Counts([u8; 32]);

impl Counts {
    fn of(letters: &str) -> Self {
        let mut counts = [0u8; 32];
        for c in letters.chars() {
            let count = &mut counts[c as usize % 32];
            *count = count.saturating_add(1);
        }
        Self(counts)
    }

    fn difference(&self, other: &Self) -> u32 {
        let pairs = self.0.iter().zip(&other.0);
        pairs.map(|(a, b)| u32::from(a.abs_diff(*b))).sum()
    }
}

fn letters(name: &str) -> String {
    words::split(name).map(words::fold).collect()
}

impl Names {
    pub fn new<'a>(names: impl IntoIterator<Item = &'a str>) -> Self {
        let mut all = Vec::new();
        for (item, name) in names.into_iter().enumerate() {
            // People leave out the plugin or folder that stands before a dot.
            let last = name.rsplit_once('.').map(|(_, last)| last);
            all.extend([name].into_iter().chain(last).map(letters).map(|it| Name {
                item,
                counts: Counts::of(&it),
                letters: it.into(),
            }));
        }
        Self(all)
    }

    /// The one item that `typed` most likely means.
    pub fn suggest(&self, typed: &str) -> Option<usize> {
        let likely = self.slips(typed).into_iter().next();
        likely
            .or_else(|| self.containing(typed).into_iter().next())
            .or_else(|| {
                let typed = letters(typed);
                let near = self.near(&typed);
                let meant = closest(&typed, near.iter().map(|it| &*it.letters))?;
                Some(near.iter().find(|it| *it.letters == *meant)?.item)
            })
    }

    /// Those that differ from `typed` only in case, accents and punctuation.
    pub(super) fn same(&self, typed: &str) -> Vec<usize> {
        let typed = letters(typed);
        let same = self.0.iter().filter(|it| *it.letters == *typed);
        same.filter(|_| !typed.is_empty())
            .map(|it| it.item)
            .collect()
    }

    /// Those within a few slips of `typed`, the nearest first.
    pub(super) fn slips(&self, typed: &str) -> Vec<usize> {
        let typed = letters(typed);
        let allowed = (typed.chars().count() / 4).min(3);
        let near = self.near(&typed).into_iter();
        let mut near: Vec<_> = near
            .map(|it| (strsim::osa_distance(&typed, &it.letters), it.item))
            .filter(|(distance, _)| *distance <= allowed)
            .collect();
        near.sort_unstable();
        near.into_iter().map(|(_, item)| item).collect()
    }

    /// Those that hold every word of `typed`, the shortest first.
    pub(super) fn containing(&self, typed: &str) -> Vec<usize> {
        let words: Vec<_> = words::split(typed).map(words::fold).collect();
        if typed.len() > MAX_TYPED || words.iter().all(|word| word.len() < 3) {
            return Vec::new();
        }
        let holds_all = |name: &&Name| words.iter().all(|word| name.letters.contains(word));
        let mut found: Vec<_> = self.0.iter().filter(holds_all).collect();
        found.sort_by_key(|it| it.letters.len());
        found.into_iter().map(|it| it.item).collect()
    }

    fn near(&self, typed: &str) -> Vec<&Name> {
        if typed.is_empty() || typed.len() > MAX_TYPED {
            return Vec::new();
        }
        let counts = Counts::of(typed);
        let mut near: Vec<_> = (self.0.iter().enumerate())
            .filter(|(_, name)| name.letters.len() <= 2 * MAX_TYPED)
            .map(|(at, name)| (name.counts.difference(&counts), at))
            .collect();
        if near.len() > COMPARED {
            near.select_nth_unstable(COMPARED);
            near.truncate(COMPARED);
        }
        near.sort_unstable();
        near.into_iter().map(|(_, at)| &self.0[at]).collect()
    }
}
