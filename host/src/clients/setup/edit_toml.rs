//! Edits TOML, keeping every line that the change does not concern.

use anyhow::{Context as _, Result, anyhow, ensure};
use prompthost_core::model::Object;
use serde_json::Value;
use toml_edit::{DocumentMut, Item, Table, TableLike};

/// Replaces the table at `path` with what `change` makes of it. `None` stands for no table.
pub fn edit_entry(
    text: &str,
    [servers, name]: [&str; 2],
    change: impl FnOnce(Option<Object>) -> Option<Object>,
) -> Result<String> {
    // The parser's own message quotes the line, which may hold a token.
    let mut document: DocumentMut = text.parse().map_err(|error: toml_edit::TomlError| {
        let before = &text[..error.span().map_or(0, |span| span.start)];
        let line = before.split('\n').count();
        anyhow!("it is not valid TOML: {} on line {line}", error.message())
    })?;
    let values: Value = toml::from_str(text)?;
    let (table, old) = (&values[servers], &values[servers][name]);
    for (key, value) in [(servers, table), (name, old)] {
        ensure!(
            value.is_null() || value.is_object(),
            "`{key}` is not a table"
        );
    }
    let old = old.as_object();
    let new = change(old.cloned());
    if new.as_ref() == old {
        return Ok(text.into());
    }
    let mut implicit = Table::new();
    implicit.set_implicit(true);
    let table = document.entry(servers).or_insert(implicit.into());
    let is_inline = table.is_inline_table();
    let table = table
        .as_table_like_mut()
        .context("the servers are not a table")?;
    match new {
        Some(new) => {
            let blank = match is_inline {
                true => Item::Value(toml_edit::InlineTable::new().into()),
                false => Item::Table(Table::new()),
            };
            if let Some(entry) = table.entry(name).or_insert(blank).as_table_like_mut() {
                update(entry, old.unwrap_or(&Object::new()), &new);
            }
        }
        None => {
            // Comments above the table may be about the whole file.
            let removed = table.remove(name).unwrap_or_default();
            let above = removed
                .as_table()
                .and_then(|it| it.decor().prefix()?.as_str());
            if let Some(comments) = above.filter(|it| it.contains('#')) {
                let trailing = document.trailing().as_str().unwrap_or_default();
                document.set_trailing(format!("{comments}{trailing}"));
            }
        }
    }
    let new = document.to_string();
    Ok(match text.contains("\r\n") {
        true => new.replace("\r\n", "\n").replace('\n', "\r\n"),
        false => new,
    })
}

/// Touches only the keys that differ, so that comments beside the others stay.
fn update(table: &mut dyn TableLike, old: &Object, new: &Object) {
    for key in old.keys().filter(|key| !new.contains_key(*key)) {
        table.remove(key);
    }
    for (key, value) in new
        .iter()
        .filter(|(key, value)| old.get(*key) != Some(value))
    {
        match (
            table.get_mut(key).and_then(Item::as_table_like_mut),
            old.get(key),
            value,
        ) {
            (Some(inner), Some(Value::Object(old)), Value::Object(new)) => update(inner, old, new),
            _ => drop(table.insert(key, Item::Value(input(value)))),
        }
    }
}

/// Our entries hold only text and whole numbers, and lists and tables of them.
fn input(value: &Value) -> toml_edit::Value {
    match value {
        Value::Array(items) => items.iter().map(input).collect(),
        Value::Object(fields) => fields.iter().map(|(key, it)| (key, input(it))).collect(),
        Value::Number(number) => number.as_i64().unwrap_or_default().into(),
        text => text.as_str().unwrap_or_default().into(),
    }
}
