//! One set of values for a call, and which of them were only guessed.

use std::fmt;

use percent_encoding::percent_decode_str;
use prompthost_core::{
    model::{Values, text::quoted},
    uri_template::scheme,
};

#[derive(Debug, Clone, Default)]
pub struct Sample {
    pub values: Values,
    /// Those that nobody promised would work, so that the plugin may fairly refuse them.
    guesses: Vec<String>,
}

impl Sample {
    pub fn is_guessed(&self) -> bool {
        !self.guesses.is_empty()
    }

    /// Whether a guess went into this URI.
    pub fn guessed_part_of(&self, uri: &str) -> bool {
        let decoded = percent_decode_str(uri).decode_utf8_lossy();
        self.guesses
            .iter()
            .any(|guess| decoded.contains(guess) || uri.contains(guess))
    }

    /// Whether a guess went into the scheme of this URI, or stands where that should be.
    pub fn guessed_scheme_of(&self, uri: &str) -> bool {
        let mut guesses = self.guesses.iter();
        scheme(uri).is_empty()
            || guesses.any(|guess| uri.starts_with(guess) || scheme(uri).contains(guess))
    }

    pub fn add(&mut self, name: &str, candidate: &Candidate) {
        self.values.retain(|(given, _)| given != name);
        self.values.push((name.to_owned(), candidate.value.clone()));
        self.guesses
            .extend(candidate.guessed.then(|| candidate.value.clone()));
    }

    /// The values of all the other arguments.
    pub fn without(&self, name: &str) -> Values {
        self.values
            .iter()
            .filter(|(given, _)| given != name)
            .cloned()
            .collect()
    }
}

impl From<Values> for Sample {
    fn from(values: Values) -> Self {
        Self {
            values,
            guesses: Vec::new(),
        }
    }
}

impl fmt::Display for Sample {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.values.is_empty() {
            return f.write_str("with no arguments");
        }
        f.write_str("with")?;
        self.values
            .iter()
            .try_for_each(|(name, value)| write!(f, " {name}={}", quoted(value)))
    }
}

#[derive(Debug, Clone)]
pub struct Candidate {
    pub value: String,
    pub guessed: bool,
}

impl Candidate {
    /// The answer to a question for which no value can be made up.
    pub const BLANK: Self = Self {
        value: String::new(),
        guessed: true,
    };
}
