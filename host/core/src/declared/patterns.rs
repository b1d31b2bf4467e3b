//! One plugin's regular expressions, within one budget of memory and a bound on each match.

use std::collections::HashMap;

use regex_automata::meta::Regex;
use regex_syntax::hir::{Hir, HirKind, Look};

use crate::{
    long_work,
    model::text::{escape_line, quoted},
};

/// Bytes of all compiled patterns; room for two like `\w{1,200}`, whose Unicode classes are large.
const BUDGET: usize = 32 << 20;
/// Bytes that each pattern may use while it matches, counted against the budget too.
const SCRATCH: usize = 64 << 10;
const MAX_LENGTH: usize = 4 << 10;
/// A value's bytes times its pattern's size: about a second's work at worst.
const MAX_STEPS: usize = 64 << 20;

#[derive(Default)]
pub struct Patterns {
    compiled: HashMap<String, Pattern>,
    spent: usize,
}

struct Pattern {
    regex: Regex,
    size: usize,
    longest_match: Option<usize>,
}

impl Patterns {
    /// Fails with the end of a sentence.
    pub fn add(&mut self, text: &str) -> Result<(), String> {
        if self.compiled.contains_key(text) {
            return Ok(());
        }
        let invalid = |cause: String| {
            let cause = cause.lines().last().unwrap_or_default();
            format!("its pattern {} is invalid: {cause}", quoted(text))
        };
        if text.len() > MAX_LENGTH {
            return Err(invalid(format!("it is longer than {MAX_LENGTH} bytes")));
        }
        let inner = regex_syntax::parse(text).map_err(|error| invalid(error.to_string()))?;
        let whole = Hir::concat(vec![Hir::look(Look::Start), inner, Hir::look(Look::End)]);
        let over_budget = || {
            invalid(format!(
                "the plugin's patterns exceed their size limit of {} MiB; write [a-zA-Z0-9_] for \\w, \
                 and declare a maximum length in place of a counted repetition",
                BUDGET >> 20
            ))
        };
        let left = BUDGET
            .checked_sub(self.spent + SCRATCH)
            .ok_or_else(over_budget)?;
        let config = Regex::config()
            .nfa_size_limit(Some(left))
            .hybrid_cache_capacity(SCRATCH);
        let config = config.dfa(false).onepass(false).backtrack(false);
        let regex = Regex::builder().configure(config).build_from_hir(&whole);
        let regex = regex
            .ok()
            .filter(|it| it.memory_usage() <= left)
            .ok_or_else(over_budget)?;
        self.spent += SCRATCH + regex.memory_usage();
        let (size, longest_match) = (size(&whole), whole.properties().maximum_len());
        self.compiled.insert(
            text.into(),
            Pattern {
                regex,
                size,
                longest_match,
            },
        );
        Ok(())
    }

    /// Fails with the end of a sentence that says what is allowed.
    pub fn check(&self, text: &str, value: &str) -> Result<(), String> {
        let fits = |it: &&Pattern| it.longest_match.is_none_or(|most| value.len() <= most);
        if let Some(pattern) = self.compiled.get(text).filter(fits) {
            let steps = pattern.size.saturating_mul(value.len());
            if steps > MAX_STEPS {
                let most = MAX_STEPS / pattern.size;
                return Err(format!(
                    "must have at most {most} bytes, to be checked against its pattern"
                ));
            }
            if long_work::run(steps > long_work::MANY_BYTES, || {
                pattern.regex.is_match(value)
            }) {
                return Ok(());
            }
        }
        Err(format!(
            "must match the pattern {}, not {}",
            escape_line(text),
            quoted(value)
        ))
    }
}

/// How many places of the pattern a match can be at in one moment.
fn size(pattern: &Hir) -> usize {
    match pattern.kind() {
        HirKind::Empty | HirKind::Look(_) | HirKind::Class(_) => 1,
        HirKind::Literal(literal) => literal.0.len(),
        HirKind::Capture(capture) => size(&capture.sub),
        HirKind::Repetition(repeated) => {
            let copies = repeated.max.unwrap_or(repeated.min).max(1);
            size(&repeated.sub).saturating_mul(copies as usize)
        }
        HirKind::Concat(parts) | HirKind::Alternation(parts) => {
            parts.iter().map(size).fold(0, usize::saturating_add)
        }
    }
}
