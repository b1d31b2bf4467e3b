//! Completing values that cannot be declared in advance.

use crate::{__private::wit::completions as wit, Scalar, Values};

/// What the user is typing.
///
/// ```
/// # use prompthost_sdk::prelude::*;
/// fn cities(query: &Query) -> Vec<String> {
///     match query.known::<String>("country").as_deref() {
///         Some("Peru") => vec!["Cusco".into(), "Lima".into()],
///         _ => Vec::new(),
///     }
/// }
/// assert_eq!(cities(&Query::typing("L").given("country", "Peru")).len(), 2);
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Query {
    /// The prompt's name or the template's text.
    pub target: String,
    /// Whether the target is a template.
    pub is_template: bool,
    /// The name of the argument or variable.
    pub argument: String,
    /// The text so far.
    pub typed: String,
    /// The other arguments that the user has filled in. They may be invalid.
    pub context: Values,
}

impl Query {
    /// Another argument, if the user has filled it in and it is a `T`.
    ///
    /// ```
    /// let query = prompthost_sdk::Query::typing("").given("year", "soon");
    /// assert_eq!(query.known::<u16>("year"), None);
    /// ```
    pub fn known<T: Scalar>(&self, name: &str) -> Option<T> {
        T::from_text(self.context.get(name)?.into())
    }

    /// A query for testing a completer.
    ///
    /// ```
    /// assert_eq!(prompthost_sdk::Query::typing("ita").typed, "ita");
    /// ```
    pub fn typing(typed: &str) -> Self {
        Self {
            typed: typed.into(),
            ..Self::default()
        }
    }

    /// Fills in another argument, for testing a completer.
    ///
    /// ```
    /// assert_eq!(prompthost_sdk::Query::typing("").given("year", "2026").known("year"), Some(2026));
    /// ```
    #[must_use]
    pub fn given(mut self, name: &str, value: &str) -> Self {
        self.context.0.push((name.into(), value.into()));
        self
    }
}

/// A completer's answer. A `Vec<String>` converts to [`Completion::candidates`].
///
/// ```
/// # use prompthost_sdk::prelude::*;
/// fn branches(_: &Query) -> Completion {
///     Completion::candidates(["main", "release"])
/// }
/// ```
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Completion(pub(crate) wit::Offer);

impl Completion {
    /// Every possible value. The host keeps those that match, prefix matches first, ignoring
    /// case and accents.
    ///
    /// ```
    /// let days = prompthost_sdk::Completion::candidates(["lunes", "martes", "miércoles"]);
    /// ```
    pub fn candidates(values: impl IntoIterator<Item: Into<String>>) -> Self {
        Self(wit::Offer::Candidates(
            values.into_iter().map(Into::into).collect(),
        ))
    }

    /// Every match, best first. The host serves the first 100 as they are.
    ///
    /// ```
    /// let newest_first = prompthost_sdk::Completion::ranked(["v2.0", "v1.9"]);
    /// ```
    pub fn ranked(values: impl IntoIterator<Item: Into<String>>) -> Self {
        Self::ranking(values, None, false)
    }

    /// The best matches, when there are more. Give their total if you know it.
    ///
    /// ```
    /// let some = prompthost_sdk::Completion::partial(["src/a.rs", "src/b.rs"], Some(4_000));
    /// ```
    pub fn partial(values: impl IntoIterator<Item: Into<String>>, total: Option<u32>) -> Self {
        Self::ranking(values, total, true)
    }

    fn ranking(
        values: impl IntoIterator<Item: Into<String>>,
        total: Option<u32>,
        has_more: bool,
    ) -> Self {
        let values = values.into_iter().map(Into::into).collect();
        Self(wit::Offer::Ranked(wit::Ranking {
            values,
            total,
            has_more,
        }))
    }
}

impl From<Vec<String>> for Completion {
    fn from(values: Vec<String>) -> Self {
        Self(wit::Offer::Candidates(values))
    }
}
