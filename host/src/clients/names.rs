//! Other names for the prompts that a client could not call, or could not tell apart.

use std::{
    borrow::Cow,
    collections::{HashMap, HashSet},
};

use prompthost_core::model::sha256;

use super::setup::SERVER;

#[derive(Debug)]
pub enum NameRules {
    /// The command ends at white space, and the client's own commands, listed with spaces between
    /// them, hide ours.
    OneWord { reserved: &'static str },
    /// Each character but these, `_` and the ASCII letters and digits becomes `_`.
    Ascii { also: &'static [char] },
    /// A prompt and a file of one name are both renamed. The function gives the files' names.
    BesideFiles(fn() -> HashSet<String>),
}

impl NameRules {
    /// The new name of each prompt that needs one. `is_taken` says whether a name leads to a prompt.
    pub fn aliases<'a>(
        &self,
        names: impl Iterator<Item = &'a str>,
        is_taken: impl Fn(&str) -> bool,
    ) -> HashMap<&'a str, String> {
        let files = match self {
            Self::BesideFiles(names) => names(),
            _ => HashSet::new(),
        };
        let callable = |name: &'a str| match files.contains(name) {
            true => format!("{SERVER}.{name}").into(),
            false => self.callable(name),
        };
        let candidates: Vec<_> = names.map(|name| (name, callable(name))).collect();
        let mut uses: HashMap<Cow<str>, usize> = HashMap::new();
        for (_, candidate) in &candidates {
            *uses.entry(self.shown(candidate)).or_default() += 1;
        }
        let mut aliases = HashMap::new();
        for (name, candidate) in &candidates {
            let shown = self.shown(candidate);
            let is_free = uses[&shown] == 1 && (candidate == name || !is_taken(candidate));
            if shown == *name || is_free && candidate == name {
                continue;
            }
            let mut alias = candidate.to_string();
            let mut is_free = is_free;
            while !is_free {
                // From the name alone, so that it stays the same as other prompts come and go.
                alias.extend(["-", &sha256(name)[..6]]);
                is_free = !uses.contains_key(&self.shown(&alias)) && !is_taken(&alias);
            }
            aliases.insert(*name, alias);
        }
        aliases
    }

    /// The nearest name that a person can read and type in the client.
    fn callable<'a>(&self, name: &'a str) -> Cow<'a, str> {
        match self {
            Self::OneWord { .. } if name.contains(char::is_whitespace) => {
                Vec::from_iter(name.split_whitespace()).join("-").into()
            }
            Self::OneWord { reserved } if reserved.split(' ').any(|own| own == name) => {
                format!("{SERVER}.{name}").into()
            }
            Self::Ascii { .. } if !name.is_ascii() => {
                let latin = deunicode::deunicode(name).to_lowercase();
                let words = latin.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
                let words = Vec::from_iter(words.filter(|word| !word.is_empty()));
                if words.is_empty() {
                    "prompt".into()
                } else {
                    words.join("-").into()
                }
            }
            _ => name.into(),
        }
    }

    /// What the client makes of a name.
    fn shown<'a>(&self, name: &'a str) -> Cow<'a, str> {
        let Self::Ascii { also } = self else {
            return name.into();
        };
        let is_lost = |c: char| !c.is_ascii_alphanumeric() && c != '_' && !also.contains(&c);
        match name.contains(is_lost) {
            true => name.replace(is_lost, "_").into(),
            false => name.into(),
        }
    }
}
