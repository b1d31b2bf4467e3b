//! Turns text into the terms that are indexed and sought.

use std::{collections::HashSet, sync::LazyLock};

use frostem::{Algorithm, Stemmer};
use unicode_normalization::{UnicodeNormalization, char::is_combining_mark};

use crate::model::text::fold_accents;

/// In bytes. Anything longer is data, such as Base64.
const MAX_WORD: usize = 64;

static STOP_WORDS: LazyLock<HashSet<&str>> =
    LazyLock::new(|| stop_words::get("en").iter().copied().collect());

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Word,
    /// Such as "the".
    StopWord,
    /// One character of a script without spaces.
    Character,
    /// Two that stand together, which is most often a word or a part of one.
    Pair,
}

pub struct Term {
    pub text: String,
    pub kind: Kind,
}

/// The runs of letters and digits.
pub fn split(text: &str) -> impl Iterator<Item = &str> {
    let is_break = |c: char| !c.is_alphanumeric() && (c.is_ascii() || !is_combining_mark(c));
    text.split(is_break).filter(|run| !run.is_empty())
}

/// The parts of a run such as `reviewPR2`, if it has several.
pub fn parts(run: &str) -> Vec<&str> {
    let (mut parts, mut start) = (Vec::new(), 0);
    for (before, (at, c)) in run.chars().zip(run.char_indices().skip(1)) {
        if before.is_lowercase() && c.is_uppercase() || before.is_numeric() != c.is_numeric() {
            parts.push(&run[start..at]);
            start = at;
        }
    }
    if start > 0 {
        parts.push(&run[start..]);
    }
    parts
}

/// Without case or accents. Folding takes Korean syllables apart, so they are composed again.
pub fn fold(run: &str) -> String {
    match fold_accents(run) {
        folded if folded.is_ascii() => folded,
        folded => folded.nfc().collect(),
    }
}

/// A run has one term, unless some of it is in a script without spaces.
pub fn terms(run: &str) -> Vec<Term> {
    let chars: Vec<_> = fold(run).chars().collect();
    let mut terms = Vec::new();
    for stretch in chars.chunk_by(|a, b| is_unspaced(*a) == is_unspaced(*b)) {
        if is_unspaced(stretch[0]) {
            for (width, kind) in [(1, Kind::Character), (2, Kind::Pair)] {
                let texts = stretch.windows(width).map(String::from_iter);
                terms.extend(texts.map(|text| Term { text, kind }));
            }
        } else if let word = String::from_iter(stretch)
            && word.len() <= MAX_WORD
        {
            terms.push(Term {
                text: stem(&word),
                kind: match STOP_WORDS.contains(word.as_str()) {
                    true => Kind::StopWord,
                    false => Kind::Word,
                },
            });
        }
    }
    terms
}

/// Snowball knows the ending of "summarize" but not that of "summarise".
fn stem(word: &str) -> String {
    const ENDINGS: [&str; 8] = ["e", "es", "ed", "er", "ers", "ing", "ation", "ations"];
    let respelt = word.rmatch_indices('s').find_map(|(at, _)| {
        let (start, ending) = (&word[..at], &word[at + 1..]);
        let is_british = at >= 5 && start.ends_with(['i', 'y']) && ENDINGS.contains(&ending);
        is_british.then(|| format!("{start}z{ending}"))
    });
    let word = respelt.as_deref().unwrap_or(word);
    Stemmer::new(Algorithm::English).stem(word).into_owned()
}

/// Korean has spaces, but joins its particles to the words.
fn is_unspaced(c: char) -> bool {
    matches!(c,
        '\u{0e00}'..='\u{0eff}' // Thai, Lao
        | '\u{1000}'..='\u{109f}' // Myanmar
        | '\u{1780}'..='\u{17ff}' // Khmer
        | '\u{3005}'..='\u{30ff}' // kana
        | '\u{3400}'..='\u{9fff}' | '\u{20000}'..='\u{3ffff}' // Han
        | '\u{ac00}'..='\u{d7a3}' // Hangul
    )
}
