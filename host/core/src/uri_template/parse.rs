//! A template's syntax.

use super::escapes;
use crate::model::text::quoted;

/// Matching costs the URI's length times the template's, so these bound the second factor.
pub const MAX_LENGTH: usize = 8 << 10;
pub const MAX_VARIABLES: usize = 128;

/// Why a template is refused, and what to write instead.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct TemplateError(String);

fn refuse<T>(message: impl Into<String>) -> Result<T, TemplateError> {
    Err(TemplateError(message.into()))
}

#[derive(Debug, Clone)]
pub enum Part {
    /// Normalized, and never beside another literal.
    Literal(String),
    Expression(Operator, Vec<Variable>),
}

impl Part {
    pub fn literal(&self) -> Option<&str> {
        match self {
            Self::Literal(text) => Some(text),
            Self::Expression(..) => None,
        }
    }

    pub fn operator(&self) -> Option<Operator> {
        match self {
            Self::Literal(_) => None,
            Self::Expression(operator, _) => Some(*operator),
        }
    }

    /// Whether it can put a `?` of its own into a URI.
    pub fn has_query_mark(&self) -> bool {
        self.operator() == Some(Operator::Query)
            || self.literal().is_some_and(|text| text.contains('?'))
    }

    pub fn variables(&self) -> &[Variable] {
        match self {
            Self::Literal(_) => &[],
            Self::Expression(_, variables) => variables,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Operator {
    Simple,
    Reserved,
    Fragment,
    Label,
    Path,
    Parameter,
    Query,
    Continuation,
}

/// The table of RFC 6570, appendix A.
impl Operator {
    pub fn first(self) -> &'static str {
        match self {
            Self::Simple | Self::Reserved => "",
            Self::Fragment => "#",
            Self::Query => "?",
            _ => self.separator(),
        }
    }

    pub fn separator(self) -> &'static str {
        match self {
            Self::Simple | Self::Reserved | Self::Fragment => ",",
            Self::Label => ".",
            Self::Path => "/",
            Self::Parameter => ";",
            Self::Query | Self::Continuation => "&",
        }
    }

    pub fn is_named(self) -> bool {
        self == Self::Parameter || self.is_query()
    }

    pub fn is_query(self) -> bool {
        matches!(self, Self::Query | Self::Continuation)
    }

    pub fn keeps_reserved(self) -> bool {
        matches!(self, Self::Reserved | Self::Fragment)
    }
}

#[derive(Debug, Clone)]
pub struct Variable {
    pub name: String,
    /// The `:3` modifier.
    pub max_chars: Option<usize>,
    /// The `*` modifier.
    pub explode: bool,
}

impl Variable {
    /// As much of `value` as this place shows.
    pub fn cut<'v>(&self, value: &'v str) -> &'v str {
        let end = self.max_chars.and_then(|max| value.char_indices().nth(max));
        end.map_or(value, |(end, _)| &value[..end])
    }

    /// The name as a normalized URI spells it.
    pub fn key(&self) -> String {
        escapes::normalize(&self.name).map_or_else(|| self.name.clone(), Into::into)
    }
}

pub fn parts(template: &str) -> Result<Vec<Part>, TemplateError> {
    if template.len() > MAX_LENGTH {
        return refuse(format!("it is over {MAX_LENGTH} bytes long; shorten it"));
    }
    let mut parts = Vec::new();
    let mut rest = template;
    while !rest.is_empty() {
        if let Some(opened) = rest.strip_prefix('{') {
            let Some((body, after)) = opened.split_once('}') else {
                return refuse("a `{` is never closed; add `}`, or write %7B for a brace");
            };
            parts.push(expression(body)?);
            rest = after;
        } else {
            let (text, after) = rest.split_at(rest.find('{').unwrap_or(rest.len()));
            parts.push(literal(text)?);
            rest = after;
        }
    }
    check_variables(&parts)?;
    check_order(&parts)?;
    Ok(parts)
}

fn literal(text: &str) -> Result<Part, TemplateError> {
    if text.contains('}') {
        return refuse("a `}` closes nothing; remove it, or write %7D for a brace");
    }
    if text.contains(char::is_control) {
        return refuse("it holds a control character, such as a line break; remove it");
    }
    match escapes::normalize(text) {
        Some(normal) => Ok(Part::Literal(normal.into_owned())),
        None => refuse("its percent escapes are not UTF-8; write the characters themselves"),
    }
}

fn expression(body: &str) -> Result<Part, TemplateError> {
    let (operator, list) = match body.split_at_checked(1) {
        Some(("+", list)) => (Operator::Reserved, list),
        Some(("#", list)) => (Operator::Fragment, list),
        Some((".", list)) => (Operator::Label, list),
        Some(("/", list)) => (Operator::Path, list),
        Some((";", list)) => (Operator::Parameter, list),
        Some(("?", list)) => (Operator::Query, list),
        Some(("&", list)) => (Operator::Continuation, list),
        _ => (Operator::Simple, body),
    };
    let variables: Vec<_> = list.split(',').map(variable).collect::<Result<_, _>>()?;
    // Such a name is text in the URI, and is held to the same rules.
    for variable in variables.iter().filter(|_| operator.is_named()) {
        literal(&variable.name)?;
    }
    Ok(Part::Expression(operator, variables))
}

fn variable(text: &str) -> Result<Variable, TemplateError> {
    let (name, max_chars, explode) = match (text.split_once(':'), text.strip_suffix('*')) {
        (Some((name, digits)), _) => match digits.parse() {
            Ok(max @ 1..=9999) if !digits.starts_with(['0', '+']) => (name, Some(max), false),
            _ => {
                return refuse(format!(
                    "{} has a bad modifier; only a length from 1 to 9999 may follow the colon",
                    quoted(text)
                ));
            }
        },
        (None, Some(name)) => (name, None, true),
        (None, None) => (text, None, false),
    };
    if !name.split('.').all(is_word) {
        return refuse(format!(
            "{} is not a variable name; use ASCII letters, digits and `_`, as in {{user_id}}",
            quoted(name)
        ));
    }
    Ok(Variable {
        name: name.to_owned(),
        max_chars,
        explode,
    })
}

fn is_word(word: &str) -> bool {
    let bytes = word.as_bytes();
    let allowed = |(index, byte): (usize, &u8)| {
        byte.is_ascii_alphanumeric()
            || *byte == b'_'
            || escapes::leading_escape(&bytes[index..]).is_some()
    };
    !word.is_empty() && bytes.iter().enumerate().all(allowed)
}

fn check_variables(parts: &[Part]) -> Result<(), TemplateError> {
    let variables = || parts.iter().flat_map(Part::variables);
    if variables().count() > MAX_VARIABLES {
        return refuse(format!(
            "it has over {MAX_VARIABLES} variables; split it into several templates"
        ));
    }
    for Variable { name, .. } in variables().filter(|variable| variable.explode) {
        if variables().filter(|other| other.name == *name).count() > 1 {
            return refuse(format!(
                "the list `{name}` is used twice; give each place its own name"
            ));
        }
    }
    Ok(())
}

fn check_order(parts: &[Part]) -> Result<(), TemplateError> {
    for (index, pair) in parts.windows(2).enumerate() {
        let (before, part) = (&pair[0], &pair[1]);
        let unmarked = part.operator().is_some_and(|op| op.first().is_empty());
        if let (true, [.., left], [right, ..]) = (unmarked, before.variables(), part.variables()) {
            return refuse(format!(
                "nothing shows where `{0}` ends and `{1}` begins; \
                 put text between them, as in {{{0}}}/{{{1}}}",
                left.name, right.name
            ));
        }
        if part.operator() == Some(Operator::Query)
            && parts[..=index].iter().any(Part::has_query_mark)
        {
            return refuse("it starts a query twice; write the later one as {&name}");
        }
        let may_follow_query = match part {
            Part::Literal(text) => text.starts_with(['&', '#']),
            Part::Expression(op, _) => matches!(op, Operator::Continuation | Operator::Fragment),
        };
        if before.operator().is_some_and(Operator::is_query) && !may_follow_query {
            return refuse("the path goes on after the query; move {?name} to the end");
        }
    }
    Ok(())
}

/// A value found in a URI, with the place in the template that it filled.
pub type Capture<'t> = (&'t Variable, String);
