//! Puts a template's values into a URL or a URI.

use minijinja::Value;
use prompthost_pack_format::address::{self, Part};
use prompthost_sdk::__private::{Escape, UriBuilder};

pub fn texts(values: &[Value]) -> Vec<String> {
    values.iter().map(ToString::to_string).collect()
}

/// Escapes each of `values` into the place of a `{}`.
pub fn fill(start: &str, written: &str, values: &[String]) -> UriBuilder {
    let mut values = values.iter();
    address::parts(written).fold(
        UriBuilder::start().literal(start),
        |built, part| match part {
            Part::Text(text) => built.literal(text),
            Part::Value { keeps_slashes } => {
                let escape = if keeps_slashes {
                    Escape::AllButSlashes
                } else {
                    Escape::All
                };
                built.value(&values.next().map_or("", String::as_str), escape)
            }
        },
    )
}
