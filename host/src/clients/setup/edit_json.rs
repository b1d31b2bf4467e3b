//! Edits JSON with comments, keeping every byte that the change does not concern.

use anyhow::{Context as _, Result, anyhow, ensure};
use jsonc_parser::{
    ParseOptions,
    cst::{CstInputValue, CstNode, CstObject, CstObjectProp, CstRootNode},
};
use prompthost_core::model::Object;
use serde_json::Value;

use super::description::Hook;

/// Replaces the object at `path` with what `change` makes of it. `None` stands for no object.
pub fn edit_entry(
    text: &str,
    [servers, name]: [&str; 2],
    change: impl FnOnce(Option<Object>) -> Option<Object>,
) -> Result<String> {
    edit(text, |root| {
        let table = child(root, servers)?;
        let old = table
            .as_ref()
            .map(|it| child(it, name))
            .transpose()?
            .flatten();
        let value = old.as_ref().and_then(CstObject::to_serde_value);
        match change(value.and_then(|it| serde_json::from_value(it).ok())) {
            Some(new) => {
                let table = root.object_value_or_set(servers);
                update(&table.object_value_or_set(name), &new);
            }
            None if old.is_some() => remove(root, [servers, name]),
            None => {}
        }
        Ok(())
    })
}

/// Adds our item to the hook's list, or takes it out.
pub fn edit_hook(text: &str, hook: &Hook, is_wanted: bool) -> Result<String> {
    edit(text, |root| {
        let [table, name] = hook.list;
        let list = child(root, table)?
            .map(|it| property(&it, name))
            .transpose()?;
        let list = list.flatten().map(|list| {
            let list = list.array_value();
            list.with_context(|| format!("`{table}.{name}` is not a list"))
        });
        let list = list.transpose()?;
        let is_ours = |item: &CstNode| item.to_serde_value().is_some_and(|it| (hook.is_ours)(&it));
        let ours = list.iter().flat_map(|list| list.elements()).find(is_ours);
        match (ours, list) {
            (None, _) if is_wanted => {
                let list = root.object_value_or_set(table).array_value_or_set(name);
                list.append(input(&(hook.item)()));
            }
            (Some(ours), Some(list)) if !is_wanted => {
                // The user may have put hooks of their own after ours.
                let hooks = ours.as_object().and_then(|it| it.array_value("hooks"));
                match hooks.map(|it| it.elements()).as_deref() {
                    Some([first, _, ..]) => first.clone().remove(),
                    _ => ours.remove(),
                }
                if is_empty(&list.children()) {
                    remove(root, hook.list);
                }
            }
            _ => {}
        }
        Ok(())
    })
}

fn edit(text: &str, change: impl FnOnce(&CstObject) -> Result<()>) -> Result<String> {
    let options = ParseOptions {
        allow_comments: true,
        allow_trailing_commas: true,
        allow_loose_object_property_names: false,
        allow_missing_commas: false,
        allow_single_quoted_strings: false,
        allow_hexadecimal_numbers: false,
        allow_unary_plus_numbers: false,
        allow_bare_decimal_point_numbers: false,
        allow_non_finite_numbers: false,
        allow_extended_string_escapes: false,
    };
    let document = CstRootNode::parse(text, &options);
    let document = document.map_err(|error| anyhow!("it is not valid JSON: {error}"))?;
    let root = document.object_value_or_create();
    let root = root.context("it does not hold a JSON object")?;
    let before = document.to_string();
    change(&root)?;
    let after = document.to_string();
    Ok(if after == before { text.into() } else { after })
}

/// The client would read the last of two, and the editor changes the first.
fn property(object: &CstObject, name: &str) -> Result<Option<CstObjectProp>> {
    let mut named = object.properties();
    named.retain(|it| it.decoded_name().as_deref() == Some(name));
    ensure!(named.len() < 2, "it has the key `{name}` twice");
    Ok(named.pop())
}

fn child(object: &CstObject, name: &str) -> Result<Option<CstObject>> {
    let as_object = |it: CstObjectProp| {
        let object = it.object_value();
        object.with_context(|| format!("`{name}` is not an object"))
    };
    property(object, name)?.map(as_object).transpose()
}

/// Touches only the keys that differ, so that comments beside the others stay.
fn update(object: &CstObject, new: &Object) {
    for old in object.properties() {
        if old.decoded_name().is_none_or(|it| !new.contains_key(&it)) {
            old.remove();
        }
    }
    for (key, value) in new {
        match (object.get(key), object.object_value(key), value) {
            (_, Some(inner), Value::Object(fields)) => update(&inner, fields),
            (Some(old), ..) if old.to_serde_value().as_ref() == Some(value) => {}
            (Some(old), ..) => old.set_value(input(value)),
            (None, ..) => drop(object.append(key, input(value))),
        }
    }
}

/// Removes the inner key, and then the outer one if that leaves it empty.
fn remove(root: &CstObject, [outer, inner]: [&str; 2]) {
    let Some(table) = root.object_value(outer) else {
        return;
    };
    table.get(inner).into_iter().for_each(CstObjectProp::remove);
    if is_empty(&table.children()) {
        root.get(outer).into_iter().for_each(CstObjectProp::remove);
    }
}

/// A comment counts as content.
fn is_empty(children: &[CstNode]) -> bool {
    (children.iter()).all(|it| it.is_token() || it.is_whitespace() || it.is_newline())
}

fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(flag) => (*flag).into(),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => text.into(),
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Value::Object(fields) => {
            CstInputValue::Object(fields.iter().map(|(k, v)| (k.clone(), input(v))).collect())
        }
    }
}
