//! Builds the index, and ranks its items for a query.

use std::{collections::HashMap, mem};

use rank_bm25::{Builder, Params, Variant};

use super::{
    limits::{MAX_QUERY, start_of},
    names::Names,
    words::{self, Kind, Term},
};

/// How many times a term counts in each part of an item.
const IN_NAME: usize = 6;
const IN_SUMMARY: usize = 3;
const IN_DETAILS: usize = 1;
/// How often one word counts in an item's details, so that repeating it does not outweigh a name.
const MAX_REPEATS: usize = 3;
/// Plain BM25, in the variant that gives every match a score above zero however few items there
/// are. `k1` is the usual one, scaled to the counts above.
const PARAMS: Params = Params {
    k1: 4.0,
    b: 0.75,
    variant: Variant::Plus { delta: 0.0 },
};
/// Bytes of each text that are indexed.
const MAX_TEXT: usize = 4 << 10;
/// The weight of a term that the person may have meant, beside one that they typed.
const GUESS: f64 = 0.5;
/// Terms that are tried in the place of one word.
const MAX_GUESSES: usize = 8;
/// Words of one query for which others are tried.
const MAX_GUESSED: usize = 8;

/// What is searched of an item.
pub struct Document<'a> {
    pub name: &'a str,
    /// Such as its title and description.
    pub summary: Vec<&'a str>,
    /// Whatever says less of its purpose, such as a prompt's arguments and text.
    pub details: Vec<&'a str>,
}

pub struct Index {
    names: Names,
    /// `None` if there are no items.
    scorer: Option<rank_bm25::Index>,
    /// Every term with its id, in order.
    vocabulary: Vec<(Box<str>, u32)>,
}

impl Index {
    pub fn new(documents: &[Document]) -> Self {
        let scorer = build(documents).ok();
        let mut vocabulary = Vec::new();
        if let Some(scorer) = &scorer {
            let with_id = |(term, _): (&str, f64)| Some((term.into(), scorer.term_id(term)?));
            vocabulary.extend(scorer.idf().filter_map(with_id));
            vocabulary.sort_unstable();
        }
        Self {
            names: Names::new(documents.iter().map(|it| it.name)),
            scorer,
            vocabulary,
        }
    }

    /// The items that match any word of `query`, the best first.
    pub fn search(&self, query: &str) -> Vec<usize> {
        let Some(scorer) = &self.scorer else {
            return Vec::new();
        };
        let query = start_of(query, MAX_QUERY);
        let terms = sought(query);
        let is_unknown = |term: &Term| scorer.term_id(&term.text).is_none();
        let mut scores = vec![0.0; scorer.corpus_size()];
        let mut guessed = 0;
        for term in &terms {
            let id = scorer.term_id(&term.text);
            // In a short query, a word that exists may still be the start of another.
            let is_doubtful = term.kind == Kind::Word && (id.is_none() || terms.len() <= 2);
            let mut choices = Vec::from_iter(id.map(|id| (id, weight(term))));
            if is_doubtful && guessed < MAX_GUESSED {
                guessed += 1;
                choices.extend(self.guesses(scorer, &term.text, id));
            }
            add_best(scorer, &choices, &mut scores);
        }
        for id in joined(query).filter_map(|term| scorer.term_id(&term.text)) {
            scorer.add_term(Some(id), &mut scores);
        }

        let mut ranked: Vec<_> = (scores.into_iter().enumerate())
            .filter(|(_, score)| *score > 0.0)
            .collect();
        ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
        let has_unknown = terms.iter().any(is_unknown);
        let mut found = self.names.same(query);
        if has_unknown {
            found.extend(self.names.slips(query));
        }
        let (ranked, partial) = (
            ranked.into_iter().map(|(item, _)| item),
            self.partial(query),
        );
        // One word that exists is more likely meant as that word than as a piece of a name.
        if has_unknown || terms.len() > 1 {
            found.extend(partial.into_iter().chain(ranked));
        } else {
            found.extend(ranked.chain(partial));
        }
        let mut seen = vec![false; scorer.corpus_size()];
        found.retain(|item| !mem::replace(&mut seen[*item], true));
        found
    }

    /// The names that `query` may be a part of.
    fn partial(&self, query: &str) -> Vec<usize> {
        match query.trim().contains(char::is_whitespace) {
            true => Vec::new(),
            false => self.names.containing(query),
        }
    }

    /// The terms that start with `word`, and for a word that nothing has, those spelt much like it.
    fn guesses(&self, scorer: &rank_bm25::Index, word: &str, id: Option<u32>) -> Vec<(u32, f64)> {
        let mut found: Vec<_> = self.starting_with(word).map(|(_, id)| *id).collect();
        found.retain(|other| Some(*other) != id);
        let length = word.chars().count();
        if id.is_none() && length >= 4 && word.chars().all(char::is_alphabetic) {
            let allowed = if length < 8 { 1 } else { 2 };
            let is_slip = |term: &str| {
                // A slip in a word's ending also keeps that ending from being removed.
                term.len() >= 4 && word.starts_with(term) && word.len() - term.len() <= 4
                    || term.chars().count().abs_diff(length) <= allowed
                        && strsim::osa_distance(word, term) <= allowed
            };
            // The first letter is seldom wrong, and trusting it saves most of the work.
            let alike = self.starting_with(&word[..word.ceil_char_boundary(1)]);
            found.extend(alike.filter(|(term, _)| is_slip(term)).map(|(_, id)| *id));
        }
        let rarity = |id: u32| scorer.term_idf(id);
        found.sort_by(|a, b| rarity(*a).total_cmp(&rarity(*b)).then(a.cmp(b)));
        found.dedup();
        found.truncate(MAX_GUESSES);
        // A guess must not win by being rarer than what was typed, or than the likeliest guess.
        let most = id.or(found.first().copied()).map_or(0.0, rarity);
        let weighed = |id| (id, GUESS * (most / rarity(id)).min(1.0));
        found.into_iter().map(weighed).collect()
    }

    fn starting_with(&self, start: &str) -> impl Iterator<Item = &(Box<str>, u32)> {
        let from = self.vocabulary.partition_point(|(term, _)| **term < *start);
        (self.vocabulary[from..].iter()).take_while(move |(term, _)| term.starts_with(start))
    }
}

fn build(documents: &[Document]) -> Result<rank_bm25::Index, rank_bm25::Error> {
    let mut builder = Builder::new(PARAMS);
    // Stemming is the slow step, and most words come again and again.
    let mut known = HashMap::new();
    let mut repeats = HashMap::new();
    for document in documents {
        let name = runs(document.name).flat_map(|run| [run].into_iter().chain(words::parts(run)));
        let summary = document.summary.iter().flat_map(|text| runs(text));
        let details = document.details.iter().flat_map(|text| runs(text));
        repeats.clear();
        let details = details.filter(|run| {
            let count = repeats.entry(*run).or_insert(0);
            *count += 1;
            *count <= MAX_REPEATS
        });
        let all = (name.map(|run| (run, IN_NAME)))
            .chain(summary.map(|run| (run, IN_SUMMARY)))
            .chain(details.map(|run| (run, IN_DETAILS)));
        for (run, times) in all {
            let terms: &Vec<_> = match run.is_ascii() {
                true => known.entry(run).or_insert_with(|| words::terms(run)),
                false => &words::terms(run),
            };
            let counts = |term: &&Term| match term.kind {
                Kind::StopWord => times == IN_NAME,
                Kind::Character => times != IN_DETAILS,
                Kind::Word | Kind::Pair => true,
            };
            for term in terms.iter().filter(counts) {
                (0..times).try_for_each(|_| builder.push_token(&term.text))?;
            }
        }
        builder.end_document()?;
    }
    builder.build()
}

fn runs(text: &str) -> impl Iterator<Item = &str> {
    words::split(start_of(text, MAX_TEXT))
}

/// Each term once, in an order that is not the query's. Stop words count only if they are all.
fn sought(query: &str) -> Vec<Term> {
    let mut terms: Vec<_> = words::split(query).flat_map(words::terms).collect();
    if terms.iter().any(|term| term.kind != Kind::StopWord) {
        terms.retain(|term| term.kind != Kind::StopWord);
    }
    terms.sort_by(|a, b| a.text.cmp(&b.text));
    terms.dedup_by(|a, b| a.text == b.text);
    terms
}

/// Neighbours as one word, so that "set up" finds "setup".
fn joined(query: &str) -> impl Iterator<Item = Term> {
    let pairs = words::split(query).zip(words::split(query).skip(1));
    pairs
        .map(|(first, second)| [first, second].concat())
        .filter(|word| word.len() >= 5 && word.is_ascii())
        .flat_map(|word| words::terms(&word))
}

fn weight(term: &Term) -> f64 {
    // A character is a part of many words that have little to do with each other.
    if term.kind == Kind::Character {
        0.3
    } else {
        1.0
    }
}

/// Gives each item the score of the one among `choices` that suits it best.
fn add_best(scorer: &rank_bm25::Index, choices: &[(u32, f64)], scores: &mut [f64]) {
    if choices.is_empty() {
        return;
    }
    let (mut best, mut one) = (vec![0.0_f64; scores.len()], vec![0.0; scores.len()]);
    for (id, weight) in choices {
        scorer.scores_into(&[Some(*id)], &mut one);
        for (best, score) in best.iter_mut().zip(&one) {
            *best = best.max(score * weight);
        }
    }
    for (score, best) in scores.iter_mut().zip(best) {
        *score += best;
    }
}
