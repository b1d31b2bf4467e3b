//! RFC 6570 URI templates, and the way back from a URI to its variables.
//!
//! The RFC defines only expansion. Matching accepts whatever expansion produces from text and
//! lists, and what people type instead: unescaped characters, and a query in any order.

mod escapes;
mod expand;
mod parse;
mod pattern;
mod query;
#[cfg(test)]
mod tests;

use parse::Part;
use pattern::Pattern;
use query::Query;

use self::parse::Capture;
pub use self::{escapes::normalize, parse::TemplateError};
use crate::model::Values;

/// A template that URIs can be matched against.
#[derive(Debug, Clone)]
pub struct UriTemplate {
    parts: Vec<Part>,
    /// With its colon; empty if the template does not start with one.
    scheme: String,
    /// What follows the scheme, up to `query` if there is one.
    head: Pattern,
    query: Option<Query>,
}

impl UriTemplate {
    /// Refuses a template that is malformed or whose variables cannot be told apart.
    pub fn parse(text: &str) -> Result<Self, TemplateError> {
        let parts = parse::parts(text)?;
        let mut rest = parts.clone();
        let scheme = take_scheme(&mut rest);
        let query = Query::split_off(&mut rest);
        Ok(Self {
            parts,
            scheme,
            head: Pattern::new(&rest),
            query,
        })
    }

    /// Each name once, in the order written.
    pub fn variables(&self) -> impl Iterator<Item = &str> {
        let names = || {
            let variables = self.parts.iter().flat_map(Part::variables);
            variables.map(|variable| variable.name.as_str())
        };
        names()
            .enumerate()
            .filter(move |(index, name)| !names().take(*index).any(|earlier| earlier == *name))
            .map(|(_, name)| name)
    }

    /// The characters outside expressions, however they are escaped.
    pub fn literal_len(&self) -> usize {
        let literals = self.parts.iter().filter_map(Part::literal);
        literals
            .map(|text| escapes::decode(text).chars().count())
            .sum()
    }

    /// The variables that `uri` holds, decoded once, in the template's order.
    ///
    /// `{/path*}` gives one value, `a/b/c`; any other exploded variable gives one for each item.
    /// A query key that the template lacks, or two values for one variable, is no match: to guess
    /// would answer for a resource that was not asked for.
    pub fn matches(&self, uri: &str) -> Option<Values> {
        let (scheme, rest) = uri.split_at_checked(self.scheme.len())?;
        if !scheme.eq_ignore_ascii_case(&self.scheme) {
            return None;
        }
        let rest = escapes::normalize(rest)?;
        let head_len = self.query.as_ref().map_or(rest.len(), |q| q.start(&rest));
        let (head, tail) = rest.split_at(head_len);
        let mut captures = self.head.matches(head)?;
        if let Some(query) = &self.query {
            captures.extend(query.matches(tail)?);
        }
        self.reconcile(&captures)
    }

    /// Fills in `values`, shaped as [`matches`](Self::matches) returns them.
    pub fn expand(&self, values: &[(String, String)]) -> String {
        expand::expand(&self.parts, values)
    }

    /// Checks that a variable used in several places, as in `{id:2}/{id}`, has one value.
    fn reconcile(&self, captures: &[Capture<'_>]) -> Option<Values> {
        let mut values = Values::new();
        for name in self.variables() {
            let found = || captures.iter().filter(|(place, _)| place.name == name);
            let Some((place, longest)) = found().max_by_key(|(_, value)| value.len()) else {
                continue;
            };
            if place.explode {
                values.extend(found().map(|(_, item)| (name.to_owned(), item.clone())));
            } else if found().all(|(place, value)| place.cut(longest) == value) {
                values.push((name.to_owned(), longest.clone()));
            } else {
                return None;
            }
        }
        Some(values)
    }
}

/// What comes before the first colon of a URI or template; empty if it has none.
pub fn scheme(uri: &str) -> &str {
    uri.split_once(':').map_or("", |(scheme, _)| scheme)
}

pub fn has_scheme(uri: &str) -> bool {
    let scheme = scheme(uri);
    scheme.starts_with(|c: char| c.is_ascii_alphabetic())
        && scheme
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || b"+-.".contains(&byte))
}

/// Schemes are compared apart from the rest, because their letter case means nothing.
fn take_scheme(parts: &mut [Part]) -> String {
    let Some(Part::Literal(text)) = parts.first_mut() else {
        return String::new();
    };
    match text.find(|c: char| !c.is_ascii_alphanumeric() && !"+-.".contains(c)) {
        Some(end) if text[end..].starts_with(':') => text.drain(..=end).collect(),
        _ => String::new(),
    }
}
