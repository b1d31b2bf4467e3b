//! Holds values to their declarations, the same way for every guest language.

use serde_json::Value;

use super::patterns::Patterns;
use crate::{
    model::{
        Argument, Error, Object, Result, ValueKind, Values, same_but_for_case,
        text::{closest, quoted, some_of},
    },
    uri_template::has_scheme,
};

/// The checks for one plugin's arguments, variables and settings.
#[derive(Default)]
pub struct Rules {
    patterns: Patterns,
}

impl Rules {
    /// Prepares to check `argument`, or says why no value could pass.
    pub(super) fn learn(&mut self, argument: &Argument) -> Result<(), String> {
        if let Some(pattern) = &argument.pattern {
            self.patterns.add(pattern)?;
        }
        let crossed = argument
            .minimum
            .zip(argument.maximum)
            .is_some_and(|(low, high)| low > high)
            || argument
                .min_length
                .zip(argument.max_length)
                .is_some_and(|(low, high)| low > high);
        if crossed {
            Err("its lower bound is above its upper bound".into())
        } else {
            Ok(())
        }
    }

    /// The value as the plugin should receive it, or the end of a sentence that says what is allowed.
    pub fn check(&self, argument: &Argument, value: String) -> Result<String, String> {
        if !argument.choices.is_empty() {
            return choose(argument, value);
        }
        let value = canonical(argument, value)?;
        if argument.min_length.is_some() || argument.max_length.is_some() {
            let length = value.chars().count() as f64;
            let bounds = (
                argument.min_length.map(f64::from),
                argument.max_length.map(f64::from),
            );
            within(length, bounds)
                .map_err(|range| format!("must have {range} characters, not {length}"))?;
        }
        if let Some(pattern) = &argument.pattern {
            self.patterns.check(pattern, &value)?;
        }
        Ok(value)
    }

    /// A prompt's arguments as clients send them, to what its plugin receives.
    /// `localize` respells a URI for the plugin.
    pub fn bind_arguments(
        &self,
        declared: &[Argument],
        given: Object,
        localize: impl Fn(&mut String),
    ) -> Result<Values> {
        let mut values = Vec::with_capacity(given.len());
        for (name, value) in given {
            let text = as_text(value)
                .map_err(|why| Error::invalid(format!("argument {} {why}", quoted(&name))))?;
            let Some(text) = text else { continue };
            if !declared.iter().any(|argument| argument.name == name) {
                return Err(Error::invalid(unknown("argument", &name, declared.iter())));
            }
            values.push((name, text));
        }
        self.bind("argument", declared, values, localize)
    }

    /// Puts values in declared order, checked, with defaults for those that are absent or empty.
    pub fn bind(
        &self,
        what: &str,
        declared: &[Argument],
        mut given: Values,
        localize: impl Fn(&mut String),
    ) -> Result<Values> {
        let mut bound = Vec::with_capacity(declared.len());
        for argument in declared {
            let refuse = |why| Error::invalid(format!("{what} {} {why}", quoted(&argument.name)));
            let before = bound.len();
            for (name, mut value) in given.extract_if(.., |(name, _)| *name == argument.name) {
                if argument.kind == ValueKind::Uri {
                    localize(&mut value);
                }
                if !value.is_empty() {
                    bound.push((name, self.check(argument, value).map_err(refuse)?));
                }
            }
            match &argument.default {
                _ if bound.len() > before => {}
                Some(default) if default.is_empty() => {
                    bound.push((argument.name.clone(), String::new()))
                }
                Some(default) => {
                    bound.push((
                        argument.name.clone(),
                        self.check(argument, default.clone()).map_err(refuse)?,
                    ));
                }
                None if argument.is_required() => return Err(refuse(is_missing(argument))),
                None => {}
            }
        }
        Ok(bound)
    }
}

/// A JSON value as text; `None` where it counts as absent.
pub fn as_text(value: Value) -> Result<Option<String>, String> {
    match value {
        Value::Null => Ok(None),
        Value::String(text) => Ok(Some(text).filter(|text| !text.is_empty())),
        Value::Bool(_) | Value::Number(_) => Ok(Some(value.to_string())),
        Value::Array(_) | Value::Object(_) => Err("must be text, a number or a boolean".into()),
    }
}

pub fn unknown<'a>(
    what: &str,
    name: &str,
    declared: impl ExactSizeIterator<Item = &'a Argument> + Clone,
) -> String {
    let names = declared.map(|argument| argument.name.as_str());
    let hint =
        closest(name, names.clone()).map(|near| format!(" (did you mean {}?)", quoted(near)));
    let allowed = if names.len() == 0 {
        "it takes none".into()
    } else {
        format!("it takes {}", some_of(names))
    };
    format!(
        "unknown {what} {}{}; {allowed}",
        quoted(name),
        hint.unwrap_or_default()
    )
}

pub fn is_missing(argument: &Argument) -> String {
    match &argument.description {
        _ if !argument.choices.is_empty() => {
            format!("is required; it must be one of {}", choices(argument))
        }
        Some(description) => format!("is required: {description}"),
        None => "is required".into(),
    }
}

fn choices(argument: &Argument) -> String {
    some_of(argument.choices.iter().map(|choice| &choice.value))
}

fn choose(argument: &Argument, value: String) -> Result<String, String> {
    if argument.choices.iter().any(|choice| choice.value == value) {
        return Ok(value);
    }
    let mut matches = argument
        .choices
        .iter()
        .filter(same_but_for_case(value.trim()));
    match (matches.next(), matches.next()) {
        (Some(choice), None) => Ok(choice.value.clone()),
        _ => Err(format!(
            "must be one of {}, not {}",
            choices(argument),
            quoted(&value)
        )),
    }
}

fn canonical(argument: &Argument, value: String) -> Result<String, String> {
    let not = |wanted: &str| format!("must be {wanted}, not {}", quoted(&value));
    let in_range = |number: f64| {
        within(number, (argument.minimum, argument.maximum)).map_err(|range| not(&range))
    };
    match argument.kind {
        ValueKind::Text => Ok(value),
        ValueKind::Integer => {
            // Some JSON encoders write every number with a fraction.
            let digits = value.trim().strip_suffix(".0").unwrap_or(value.trim());
            let number: i64 = digits.parse().map_err(|_| not("a whole number"))?;
            in_range(number as f64).map(|()| number.to_string())
        }
        ValueKind::Number => {
            let number = value
                .trim()
                .parse()
                .ok()
                .filter(|number: &f64| number.is_finite());
            let number = number.ok_or_else(|| not("a number such as 1.5"))?;
            in_range(number).map(|()| number.to_string())
        }
        ValueKind::Boolean => match value.trim().to_ascii_lowercase().as_str() {
            word @ ("true" | "false") => Ok(word.to_owned()),
            _ => Err(not("true or false")),
        },
        ValueKind::Uri if has_scheme(&value) && !value.contains(char::is_control) => Ok(value),
        ValueKind::Uri => Err(not("a URI that starts with a scheme")),
    }
}

/// Fails with the range in words.
fn within(number: f64, bounds: (Option<f64>, Option<f64>)) -> Result<(), String> {
    match bounds {
        (Some(low), Some(high)) if number < low || number > high => {
            Err(format!("from {low} to {high}"))
        }
        (Some(low), None) if number < low => Err(format!("at least {low}")),
        (None, Some(high)) if number > high => Err(format!("at most {high}")),
        _ => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Choice;

    fn check(argument: &Argument, value: &str) -> Result<String, String> {
        let mut rules = Rules::default();
        rules.learn(argument)?;
        rules.check(argument, value.to_owned())
    }

    #[test]
    fn a_pattern_cannot_close_the_group_that_anchors_it() {
        let argument = Argument {
            pattern: Some("a)|(b".into()),
            ..Argument::default()
        };
        assert!(check(&argument, "az").unwrap_err().contains("is invalid"));
    }

    #[test]
    fn values_arrive_in_one_spelling_or_are_refused_with_what_is_allowed() {
        let of = |kind| Argument {
            kind,
            ..Argument::default()
        };
        let people = Argument {
            minimum: Some(1.0),
            maximum: Some(9.0),
            ..of(ValueKind::Integer)
        };
        let short = Argument {
            min_length: Some(2),
            max_length: Some(3),
            ..of(ValueKind::Text)
        };
        let code = Argument {
            pattern: Some("a|[0-9]+".into()),
            ..of(ValueKind::Text)
        };
        let choices = ["miércoles", "Straße", "x", "X"].map(|value| Choice {
            value: value.into(),
            title: None,
        });
        let day = Argument {
            choices: choices.into(),
            ..of(ValueKind::Text)
        };
        let cases: [(&Argument, &str, Result<&str, &str>); 21] = [
            (&people, " +07", Ok("7")),
            (&people, "3.0", Ok("3")),
            (&people, "0", Err("from 1 to 9")),
            (&people, "2.5", Err("a whole number")),
            (&people, "99999999999999999999", Err("a whole number")),
            (&of(ValueKind::Number), "1e2", Ok("100")),
            (&of(ValueKind::Number), "NaN", Err("a number")),
            (&of(ValueKind::Number), "1,5", Err("such as 1.5")),
            (&of(ValueKind::Boolean), "TRUE", Ok("true")),
            (&of(ValueKind::Boolean), "1", Err("true or false")),
            (&of(ValueKind::Uri), "plan://x", Ok("plan://x")),
            (&of(ValueKind::Uri), "/plan:x", Err("a URI")),
            (&short, "日本語", Ok("日本語")),
            (&short, "abcd", Err("from 2 to 3 characters, not 4")),
            (&code, "123", Ok("123")),
            (&code, "a1", Err("the pattern a|[0-9]+")),
            (&code, "123\n", Err("the pattern")),
            (&day, "MIE\u{301}RCOLES", Ok("miércoles")),
            (&day, "STRASSE", Ok("Straße")),
            (&day, "X", Ok("X")),
            (&day, "lunes", Err("one of miércoles, Straße, x, X")),
        ];
        for (argument, value, expected) in cases {
            match (check(argument, value), expected) {
                (Ok(got), Ok(wanted)) => assert_eq!(got, wanted),
                (Err(got), Err(wanted)) => assert!(got.contains(wanted), "{value:?}: {got}"),
                (got, _) => panic!("{value:?} gave {got:?}"),
            }
        }
    }

    #[test]
    fn a_refusal_shows_choices_as_text() {
        let value = "Go\u{e}\n".into();
        let argument = Argument {
            choices: vec![crate::model::Choice { value, title: None }],
            ..Argument::default()
        };
        assert!(check(&argument, "x").unwrap_err().contains(r"Go\u{e}\n"));
    }
}
