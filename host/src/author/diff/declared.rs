//! The differences between two descriptions.

use std::collections::{HashMap, HashSet};

use prompthost_core::model::Object;
use serde_json::{Value, json};

use super::changes::{Change, Kind};
use crate::author::items::{Area, Item};

pub struct Version<'a> {
    pub items: Vec<Item>,
    /// What the text that is compared gives as an item's fields. A change that a reviewer has thus
    /// seen there is not printed again.
    pub stated: &'a dyn Fn(&Item) -> Option<Object>,
}

pub fn changes(old: &Version, new: &Version) -> Vec<Change> {
    let [before, after] = [old, new].map(|version| numbered(&version.items));
    let [old_items, new_items] =
        [&before, &after].map(|items| HashMap::<_, _>::from_iter(items.iter().copied()));
    let has_owner = |items: &HashMap<Key, &Item>, item: &Item| {
        (item.owner.as_deref()).is_none_or(|owner| items.contains_key(&(owner, 0)))
    };
    // The resource comes or goes with a file, which is listed.
    let is_file = |item: &Item, own: &Version, other: &Version| {
        item.area == Area::Resources
            && (other.stated)(item).is_none()
            && (own.stated)(item).is_some()
    };
    let mut changes = Vec::new();
    for (key, item) in &before {
        if !new_items.contains_key(key) && has_owner(&new_items, item) && !is_file(item, old, new) {
            let breaking = matches!(item.area, Area::Prompts | Area::Settings);
            changes.push(change(Kind::Removed, item, String::new(), breaking));
        }
    }
    for (key, item) in &after {
        let Some(earlier) = old_items.get(key) else {
            let detail = added_fields(item, (new.stated)(item).unwrap_or_default());
            let has_owner = has_owner(&old_items, item);
            if !detail.is_empty() || has_owner && !is_file(item, new, old) {
                let breaking = item.is_required && has_owner;
                changes.push(change(Kind::Added, item, detail, breaking));
            }
            continue;
        };
        let mut detail = new_order(earlier, item);
        let breaking = item.is_required && !earlier.is_required;
        if earlier.fields != item.fields {
            let stated = (old.stated)(earlier).zip((new.stated)(item));
            let stated = stated.filter(|_| !breaking).unwrap_or_default();
            detail += &changed_fields((&earlier.fields, &item.fields), stated);
        }
        if !detail.is_empty() {
            changes.push(change(Kind::Changed, item, detail, breaking));
        }
    }
    changes
}

/// A subject, and how many items before this one have it too. Two wants may be alike.
type Key<'a> = (&'a str, usize);

fn numbered(items: &[Item]) -> Vec<(Key<'_>, &Item)> {
    let mut counts = HashMap::new();
    let keyed = items.iter().map(|item| {
        let count = counts.entry(&item.subject).and_modify(|it| *it += 1);
        ((item.subject.as_str(), *count.or_insert(0)), item)
    });
    keyed.collect()
}

fn change(kind: Kind, item: &Item, detail: String, breaking: bool) -> Change {
    Change {
        breaking,
        ..Change::new(item.area, kind, item.subject.clone(), detail)
    }
}

fn added_fields(item: &Item, stated: Object) -> String {
    // A template's body, read as plain text, would have `insertsOnly`.
    let is_given = |key: &&String| *key != "insertsOnly" || item.fields.contains_key(*key);
    differing(&item.fields, &stated)
        .filter(is_given)
        .map(|key| format!("{key}: {}\n", shown(item.fields.get(key))))
        .collect()
}

fn changed_fields((before, after): (&Object, &Object), stated: (Object, Object)) -> String {
    let is_news = |key: &&String| {
        (before.get(*key), after.get(*key)) != (stated.0.get(*key), stated.1.get(*key))
    };
    let line = |key: &String| {
        let (before, after) = (shown(before.get(key)), shown(after.get(key)));
        format!("{key}: {before} -> {after}\n")
    };
    differing(before, after).filter(is_news).map(line).collect()
}

/// Some clients fill in arguments by position. One that is added at the end moves no other.
fn new_order(before: &Item, after: &Item) -> String {
    let remaining = HashSet::<_>::from_iter(&after.arguments);
    let kept = before.arguments.iter().filter(|it| remaining.contains(it));
    if kept.zip(&after.arguments).all(|(old, new)| old == new) {
        return String::new();
    }
    let (before, after) = (json!(before.arguments), json!(after.arguments));
    format!("order of the arguments: {before} -> {after}\n")
}

fn differing<'a>(one: &'a Object, other: &'a Object) -> impl Iterator<Item = &'a String> {
    let others = other.keys().filter(|key| !one.contains_key(*key));
    (one.keys().chain(others)).filter(|key| one.get(*key) != other.get(*key))
}

fn shown(value: Option<&Value>) -> String {
    value.map_or("none".into(), Value::to_string)
}
