//! Splits a Markdown file into front matter and body.
//!
//! A fifth of real front matter is not valid YAML, so each top-level key is parsed on its own and
//! only when it is wanted. A value that YAML refuses is still there as text.

use std::collections::BTreeMap;

use prompthost_core::model::{Object, text::quoted};
use serde::de::DeserializeOwned;
use serde_json::Value;
use serde_saphyr::{MessageFormatter, UserMessageFormatter};

use crate::report::{Remark, line_at};

pub struct Document<'a> {
    pub path: &'a str,
    /// The file from its front matter on, or without its leading blank lines.
    pub whole: &'a str,
    pub fields: Vec<Field<'a>>,
    pub body: &'a str,
    /// The line on which the body starts.
    pub body_line: usize,
    yaml: &'a str,
}

/// A top-level key with everything up to the next one.
pub struct Field<'a> {
    path: &'a str,
    pub key: &'a str,
    pub line: usize,
    yaml: &'a str,
}

impl<'a> Document<'a> {
    /// Generators put a comment above the front matter, which is dropped.
    pub fn parse(path: &'a str, text: &'a str) -> Result<Self, Remark> {
        let mut rest = text;
        while let Some((_, after)) =
            (rest.trim_start().strip_prefix("<!--")).and_then(|it| it.split_once("-->"))
        {
            rest = after;
        }
        let banner = &text[..text.len() - rest.len()];
        if !banner.is_empty()
            && let Ok(document) = Self::parse_from(path, rest, line_at(banner, banner.len()))
            && !document.fields.is_empty()
        {
            return Ok(document);
        }
        Self::parse_from(path, text, 1)
    }

    fn parse_from(path: &'a str, text: &'a str, line: usize) -> Result<Self, Remark> {
        let blank = text
            .split_inclusive('\n')
            .take_while(|l| l.trim().is_empty());
        let (blank_lines, start) = blank.fold((0, 0), |(n, at), line| (n + 1, at + line.len()));
        let (whole, first_line) = (&text[start..], blank_lines + line);
        let mut document = Self::bare(path, whole, first_line);
        let mut lines = whole.split_inclusive('\n');
        let Some(opening) = lines.next().filter(|line| line.trim_end() == "---") else {
            return Ok(document);
        };
        let mut starts: Vec<(&str, usize, usize)> = Vec::new();
        let (mut at, mut indent) = (opening.len(), None);
        for (line, number) in lines.zip(first_line + 1..) {
            if line.trim_end() == "---" {
                let ends = starts
                    .iter()
                    .skip(1)
                    .map(|&(_, _, start)| start)
                    .chain([at]);
                let field = |(&(key, line, start), end): (&(&'a str, usize, usize), usize)| Field {
                    path,
                    key,
                    line,
                    yaml: &whole[start..end],
                };
                document.fields = starts.iter().zip(ends).map(field).collect();
                document.yaml = &whole[opening.len()..at];
                (document.body, document.body_line) = (&whole[at + line.len()..], number + 1);
                return Ok(document);
            }
            let content = line.trim_start();
            let depth = line.len() - content.len();
            match key_of(content) {
                Some(key) if depth <= *indent.get_or_insert(depth) => {
                    starts.push((key, number, at))
                }
                // Prose under a horizontal rule.
                None if starts.is_empty() && !content.is_empty() && !content.starts_with('#') => {
                    return Ok(document);
                }
                _ => {}
            }
            at += line.len();
        }
        match starts.first() {
            Some(&(key, line, _)) if line == first_line + 1 && !key.contains(' ') => {
                let message = "the front matter that starts here never ends; close it with `---`";
                Err(Remark::at(path, first_line, message))
            }
            _ => Ok(document),
        }
    }

    /// A body with no front matter.
    pub fn bare(path: &'a str, body: &'a str, body_line: usize) -> Self {
        Self {
            path,
            whole: body,
            fields: Vec::new(),
            body,
            body_line,
            yaml: "",
        }
    }

    /// Matches in any letter case, with `_` for `-`. Of two alike, the later wins.
    pub fn field(&self, key: &str) -> Option<&Field<'a>> {
        let fold = |byte: u8| match byte {
            b'_' => b'-',
            _ => byte.to_ascii_lowercase(),
        };
        let mut fields = self.fields.iter().rev();
        fields.find(|field| field.key.bytes().map(fold).eq(key.bytes()))
    }

    /// The front matter as it was written, if it has more than a name and a description.
    pub fn further_yaml(&self) -> Option<&'a str> {
        let is_further = |field: &Field| !matches!(field.key, "name" | "description");
        self.fields.iter().any(is_further).then_some(self.yaml)
    }

    /// A key's value as text, unless it is missing or empty.
    pub fn text(&self, key: &str) -> Option<String> {
        Some(self.field(key)?.text()).filter(|text| !text.is_empty())
    }

    /// A key's value as true or false, in the spellings that people and YAML 1.1 use.
    pub fn flag(&self, key: &str) -> Result<Option<bool>, Remark> {
        let Some(field) = self.field(key) else {
            return Ok(None);
        };
        match field.text().to_lowercase().as_str() {
            "" => Ok(None),
            "true" | "yes" | "on" | "1" => Ok(Some(true)),
            "false" | "no" | "off" | "0" => Ok(Some(false)),
            other => Err(field.problem(format!("write true or false, not {}", quoted(other)))),
        }
    }

    /// The file with front matter that any YAML parser reads as its author meant it, and that
    /// front matter as JSON. `name` and `description` replace the ones that it has.
    pub fn mended(&self, name: Option<&str>, description: Option<&str>) -> (String, Object) {
        let meant = |key: &str| match key {
            "name" => name.map(Into::into).or_else(|| self.text(key)),
            "description" => description.map(Into::into),
            _ => None,
        };
        // YAML ends a value at ` #`, and takes `2024` for a number.
        let is_as_meant = |key: &str, value: &Value| {
            meant(key).is_none_or(|meant| value.as_str().map(str::trim) == Some(&meant))
        };
        if let Ok(json) = from_yaml::<Object>(self.yaml)
            && json.iter().all(|(key, value)| is_as_meant(key, value))
        {
            return (self.whole.into(), json);
        }
        if self.fields.is_empty() {
            return (self.whole.into(), Object::new());
        }
        let value = |field: &Field| match field.parse() {
            Ok(value) if is_as_meant(field.key, &value) => value,
            _ => meant(field.key).unwrap_or_else(|| field.text()).into(),
        };
        let json = Object::from_iter(self.fields.iter().map(|it| (it.key.into(), value(it))));
        // JSON values are YAML too.
        let lines = json.iter().map(|(key, value)| format!("{key}: {value}\n"));
        (
            format!("---\n{}---\n{}", String::from_iter(lines), self.body),
            json,
        )
    }
}

/// The key of a line such as `key: value`.
fn key_of(line: &str) -> Option<&str> {
    let (key, value) = line.split_once(':')?;
    let key = key.trim_end().trim_matches(['"', '\'']);
    let is_word = key.starts_with(|c: char| c.is_alphanumeric() || matches!(c, '_' | '$'))
        && (key.chars()).all(|c| c.is_alphanumeric() || "_$-./ ".contains(c));
    (is_word && !value.starts_with("//")).then_some(key)
}

impl Field<'_> {
    /// Everything after the colon.
    pub fn raw(&self) -> &str {
        self.yaml.split_once(':').map_or("", |(_, raw)| raw.trim())
    }

    pub fn parse<T: DeserializeOwned>(&self) -> Result<T, Remark> {
        let mut parsed: BTreeMap<String, T> = from_yaml(self.yaml).map_err(|error| {
            let below = error.location().map_or(0, |at| at.line().saturating_sub(1));
            let cause = UserMessageFormatter.format_message(error.without_snippet());
            let message = format!("in `{}`: {cause}", self.key);
            Remark::at(self.path, self.line + below as usize, message)
        })?;
        let value = parsed.remove(self.key);
        value.ok_or_else(|| self.problem("it needs a value"))
    }

    /// The value as its author meant it to be read: `[a] [b]` and `Fix: issue #1` are text.
    pub fn text(&self) -> String {
        let raw = self.raw();
        let is_plain = !raw.starts_with(['"', '\'', '|', '>', '#']) && !raw.contains('\n');
        if !is_plain && let Ok(text) = self.parse::<Option<String>>() {
            return text.unwrap_or_default().trim().to_owned();
        }
        let lines = raw.lines().map(str::trim).filter(|l| !l.starts_with("# "));
        let lines = lines.map(|line| line.split(" # ").next().unwrap_or_default().trim_end());
        let text = lines.collect::<Vec<_>>().join(" ");
        match text.trim() {
            "null" | "~" => String::new(),
            text => text.to_owned(),
        }
    }

    /// Whether the value is a map, or a list of maps.
    pub fn has_maps(&self) -> bool {
        (self.parse::<Value>()).is_ok_and(|v| v.is_object() || v[0].is_object())
    }

    pub fn problem(&self, cause: impl std::fmt::Display) -> Remark {
        Remark::at(self.path, self.line, format!("in `{}`: {cause}", self.key))
    }
}

fn from_yaml<T: DeserializeOwned>(yaml: &str) -> Result<T, serde_saphyr::Error> {
    // As in YAML 1.2, `no` is a word.
    serde_saphyr::from_str_with_options(yaml, serde_saphyr::options! { strict_booleans: true })
}
