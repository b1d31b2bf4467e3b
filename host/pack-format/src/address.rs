//! The URLs and URIs that a template writes, as in `{api}/tickets/{}`.

/// The setting that a URL starts with, and the rest of the URL.
pub fn split_setting(url: &str) -> Option<(&str, &str)> {
    let (name, rest) = url.strip_prefix('{')?.split_once('}')?;
    (!matches!(name, "" | "+")).then_some((name, rest))
}

pub enum Part<'a> {
    Text(&'a str),
    /// `{}`, or `{+}` to keep its slashes.
    Value {
        keeps_slashes: bool,
    },
}

pub fn parts(mut rest: &str) -> impl Iterator<Item = Part<'_>> {
    std::iter::from_fn(move || {
        let part;
        (part, rest) = if let Some(after) = rest.strip_prefix("{}") {
            (
                Part::Value {
                    keeps_slashes: false,
                },
                after,
            )
        } else if let Some(after) = rest.strip_prefix("{+}") {
            (
                Part::Value {
                    keeps_slashes: true,
                },
                after,
            )
        } else {
            let first = rest.chars().next()?.len_utf8();
            let (text, after) =
                rest.split_at(rest[first..].find('{').map_or(rest.len(), |at| first + at));
            (Part::Text(text), after)
        };
        Some(part)
    })
}

/// How many values it takes.
pub fn values_in(address: &str) -> usize {
    parts(address)
        .filter(|it| matches!(it, Part::Value { .. }))
        .count()
}
