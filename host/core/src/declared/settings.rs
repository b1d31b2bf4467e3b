//! Holds the admin's settings to what a plugin declares.

use serde_json::Value;

use super::arguments::{Rules, as_text, is_missing, unknown};
use crate::model::{Argument, Object, Setting, Shape, ValueKind, text::quoted};

/// A setting that is unknown, missing or invalid.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct BadSetting {
    pub name: String,
    pub message: String,
}

/// The settings as the plugin receives them: typed, with defaults filled in.
pub fn validate(rules: &Rules, declared: &[Setting], given: &Object) -> Result<Object, BadSetting> {
    if let Some(name) = given
        .keys()
        .find(|name| !declared.iter().any(|s| s.rules.name == **name))
    {
        let message = unknown(
            "setting",
            name,
            declared.iter().map(|setting| &setting.rules),
        );
        return Err(BadSetting {
            name: name.clone(),
            message,
        });
    }
    let mut settings = Object::new();
    for setting in declared {
        let name = &setting.rules.name;
        let refuse = |why| BadSetting {
            name: name.clone(),
            message: format!("setting {} {why}", quoted(name)),
        };
        let value = given
            .get(name)
            .map(|value| check(rules, setting, value.clone()));
        let value = value.transpose().map_err(refuse)?.flatten();
        match value.or(default_of(rules, setting).map_err(refuse)?) {
            Some(value) => drop(settings.insert(name.clone(), value)),
            None if setting.rules.is_required() => return Err(refuse(is_missing(&setting.rules))),
            None => {}
        }
    }
    Ok(settings)
}

pub fn default_of(rules: &Rules, setting: &Setting) -> Result<Option<Value>, String> {
    let value = match (&setting.rules.default, setting.shape) {
        (None, _) => return Ok(None),
        (Some(text), Shape::Single) if text.is_empty() => return Ok(Some("".into())),
        (Some(text), Shape::Single) => text.as_str().into(),
        (Some(json), _) => {
            serde_json::from_str(json).map_err(|_| "its default must be JSON text")?
        }
    };
    check(rules, setting, value).map_err(|why| format!("its default {why}"))
}

fn check(rules: &Rules, setting: &Setting, value: Value) -> Result<Option<Value>, String> {
    let single = |value| {
        as_text(value)?
            .map(|text| typed(rules, &setting.rules, text))
            .transpose()
    };
    match (setting.shape, value) {
        (Shape::Any, value) => Ok(Some(value)),
        (Shape::Single, value) => single(value),
        (Shape::Multiple, Value::Array(items)) => {
            let item = |item| single(item)?.ok_or_else(|| "must not hold an empty item".to_owned());
            items
                .into_iter()
                .map(item)
                .collect::<Result<_, _>>()
                .map(Some)
        }
        (Shape::Multiple, _) => Err("must be a list, in square brackets".into()),
    }
}

fn typed(rules: &Rules, argument: &Argument, text: String) -> Result<Value, String> {
    let text = rules.check(argument, text)?;
    Ok(match argument.kind {
        ValueKind::Text | ValueKind::Uri => text.into(),
        _ => serde_json::from_str(&text).unwrap_or_else(|_| text.into()),
    })
}
