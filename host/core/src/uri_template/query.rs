//! Matches a query by its keys, so that their order does not matter.

use super::{
    escapes::decode,
    parse::{Capture, Operator, Part, Variable},
    pattern::Pattern,
};

/// A template from its query on.
#[derive(Debug, Clone)]
pub struct Query {
    parameters: Vec<(String, Expected)>,
    fragment: Pattern,
    /// `{?a}{&b}` without `a` expands to `&b=1`, with no `?` before it.
    may_lack_mark: bool,
}

#[derive(Debug, Clone)]
enum Expected {
    /// `{?key}` or `key={name}`, which is optional.
    Variable(Variable),
    /// A value with literal text in it, which is required.
    Pattern(Pattern),
}

impl Query {
    /// Takes the query and what follows it from `parts`. A query that is not made of keys and
    /// values, such as `?{x,y}` or `?url={+url}`, stays there, to be matched in its written order.
    /// So does one whose start other text could be taken for, as in `&a=1{&a}`.
    pub fn split_off(parts: &mut Vec<Part>) -> Option<Self> {
        let mut head = parts.clone();
        let fragment = split_at_mark(&mut head, '#', |op| op == Operator::Fragment);
        let query = split_at_mark(&mut head, '?', Operator::is_query);
        let parameters = parameters(&query).filter(|found| !found.is_empty())?;
        let continues = |part: &Part| {
            part.operator() == Some(Operator::Continuation)
                || part.literal().is_some_and(|text| text.starts_with('&'))
        };
        let keyed = Self {
            parameters,
            fragment: Pattern::new(&fragment),
            may_lack_mark: query[0].literal().is_none() && query.iter().any(continues),
        };
        let starts_early = |text: &str| keyed.start(text) < text.len();
        let hides_start = head.iter().filter_map(Part::literal).any(starts_early)
            || query[1..].iter().any(Part::has_query_mark);
        if keyed.may_lack_mark && hides_start {
            return None;
        }
        *parts = head;
        Some(keyed)
    }

    /// Where the path of normalized `text` ends.
    pub fn start(&self, text: &str) -> usize {
        let end = text.find(['?', '#']).unwrap_or(text.len());
        if !self.may_lack_mark || text[end..].starts_with('?') {
            return end;
        }
        let starts_parameter = |at: &usize| {
            let keys = self.parameters.iter().map(|(key, _)| key);
            keys.filter_map(|key| text[at + 1..].strip_prefix(key))
                .any(|rest| rest.starts_with('='))
        };
        let mut ampersands = text[..end].match_indices('&').map(|(at, _)| at);
        ampersands.find(starts_parameter).unwrap_or(end)
    }

    /// Matches the text from [`start`](Self::start) on.
    pub fn matches(&self, text: &str) -> Option<Vec<Capture<'_>>> {
        let (query, fragment) = text.split_at(text.find('#').unwrap_or(text.len()));
        let mut captures = self.fragment.matches(fragment)?;
        let mut seen = vec![false; self.parameters.len()];
        let pairs = query.strip_prefix('?').unwrap_or(query).split('&');
        for pair in pairs.filter(|pair| !pair.is_empty()) {
            let (key, value) = pair.split_once('=').unwrap_or((pair, ""));
            let known = || (0..seen.len()).filter(|index| self.parameters[*index].0 == key);
            // A template may repeat a key, as in `?tag={first}&tag={second}`.
            let index = known()
                .find(|i| !seen[*i])
                .or_else(|| known().next_back())?;
            seen[index] = true;
            match &self.parameters[index].1 {
                Expected::Variable(variable) => captures.push((variable, decode(value).into())),
                Expected::Pattern(pattern) => captures.extend(pattern.matches(value)?),
            }
        }
        let satisfied = |((_, expected), seen): (&(String, Expected), bool)| {
            seen || matches!(expected, Expected::Variable(_))
        };
        let whole = self.parameters.iter().zip(seen).all(satisfied);
        whole.then_some(captures)
    }
}

/// Splits before the first literal `mark`, or the first expression that `starts` accepts.
fn split_at_mark(parts: &mut Vec<Part>, mark: char, starts: fn(Operator) -> bool) -> Vec<Part> {
    let found = parts.iter().position(|part| match part {
        Part::Literal(text) => text.contains(mark),
        Part::Expression(operator, _) => starts(*operator),
    });
    let mut tail = parts.split_off(found.unwrap_or(parts.len()));
    if let Some(Part::Literal(text)) = tail.first_mut() {
        let before = text.find(mark).unwrap_or(0);
        parts.push(Part::Literal(text.drain(..before).collect()));
    }
    tail
}

fn parameters(query: &[Part]) -> Option<Vec<(String, Expected)>> {
    let mut written: Vec<(String, Vec<Part>)> = Vec::new();
    // Whether the last key has had its `=`, so that what comes next is its value.
    let mut in_value = false;
    for (index, part) in query.iter().enumerate() {
        match part {
            Part::Expression(operator, variables) if operator.is_query() => {
                let value = |v: &Variable| vec![Part::Expression(*operator, vec![v.clone()])];
                written.extend(variables.iter().map(|v| (v.key(), value(v))));
                in_value = false;
            }
            Part::Expression(Operator::Simple, _) if in_value => {
                written.last_mut()?.1.push(part.clone());
            }
            Part::Expression(..) => return None,
            Part::Literal(text) => {
                let mut pieces = text
                    .strip_prefix('?')
                    .filter(|_| index == 0)
                    .unwrap_or(text)
                    .split('&');
                if index > 0 {
                    written.last_mut()?.1.extend(literal(pieces.next()?));
                }
                for piece in pieces {
                    in_value = piece.contains('=');
                    let (key, value) = piece.split_once('=').unwrap_or((piece, ""));
                    if !piece.is_empty() {
                        written.push((key.to_owned(), Vec::from_iter(literal(value))));
                    }
                }
            }
        }
    }
    let expected = |value: Vec<Part>| match &value[..] {
        [Part::Expression(operator, variables)]
            if variables.len() == 1 && (operator.is_query() || !variables[0].explode) =>
        {
            Expected::Variable(variables[0].clone())
        }
        _ => Expected::Pattern(Pattern::new(&value)),
    };
    let parameters = written.into_iter();
    Some(parameters.map(|(key, v)| (key, expected(v))).collect())
}

fn literal(text: &str) -> Option<Part> {
    (!text.is_empty()).then(|| Part::Literal(text.to_owned()))
}
