//! Text that is meant to be filled in, and reaches the model as it stands.

use std::sync::LazyLock;

use prompthost_core::model::text::quoted;
use regex::Regex;

use super::text::{Text, regex};
use crate::{dialect::Dialect, front_matter::Document, report::Remark};

pub fn unfilled(text: &Text, document: &Document, dialect: Dialect) -> Vec<Remark> {
    let declared = document.field("arguments").map_or("", |field| field.raw());
    let declared = declared.split(|c: char| !c.is_alphanumeric() && c != '_');
    let body = Body {
        text,
        start: text.content.len() - document.body.len(),
        dialect,
        declared: declared.collect(),
    };
    let mut remarks = text.remarks(body.dollars());
    if dialect != Dialect::Jinja {
        remarks.extend(text.remarks(body.braces()));
        // One `template: jinja` mends every tag, so the first is enough.
        remarks.extend(body.jinja().map(|(at, message)| text.remark(at, message)));
    }
    remarks
}

struct Body<'a> {
    text: &'a Text<'a>,
    /// The offset at which the front matter has ended.
    start: usize,
    dialect: Dialect,
    /// The words under `arguments` in the front matter.
    declared: Vec<&'a str>,
}

impl<'a> Body<'a> {
    /// The offset and text of each match, and its first group.
    fn matches(&self, pattern: &'static Regex) -> impl Iterator<Item = (usize, &'a str, &'a str)> {
        let body = &self.text.content[self.start..];
        pattern.captures_iter(body).filter_map(move |it| {
            let (whole, name) = (it.get_match(), it.get(1).map_or("", |name| name.as_str()));
            let is_escaped = body[..whole.start()].ends_with(['\\', '$', '{']);
            (!is_escaped).then_some((self.start + whole.start(), whole.as_str(), name))
        })
    }

    /// Such as `$ARGUMENT`, `$arguments` and `${ARGUMENTS}`.
    fn dollars(&self) -> impl Iterator<Item = (usize, String)> {
        static WORD: LazyLock<Regex> = LazyLock::new(|| regex(r"(?-u)\$\{?([A-Za-z]{4,11})\b\}?"));
        let fix = match self.dialect {
            Dialect::Jinja => "in a template, declare an argument and write `{{ name }}`",
            Dialect::Gemini => "did you mean {{args}}?",
            Dialect::VsCode => "did you mean ${input:name}?",
            _ => "did you mean $ARGUMENTS?",
        };
        let takes_dollars = !matches!(
            self.dialect,
            Dialect::Jinja | Dialect::Gemini | Dialect::VsCode
        );
        let slips = self.matches(&WORD).filter(move |&(at, written, name)| {
            let is_filled = written.starts_with("$ARGUMENTS") || self.declared.contains(&name);
            let capitals = name.to_ascii_uppercase();
            let is_close = strsim::damerau_levenshtein(&capitals, "ARGUMENTS") <= 2;
            // Programs have variables with such names.
            let is_meant = match self.text.is_code(at) {
                true => is_close && name == capitals,
                false => is_close || name == "ARGS",
            };
            is_meant && !(takes_dollars && is_filled)
        });
        slips.map(move |(at, written, _)| (at, stays(written, fix)))
    }

    /// Such as `{{ args }}` and `{{arg}}`, where the dialect has `{{args}}`.
    fn braces(&self) -> impl Iterator<Item = (usize, String)> {
        let right = ["{{", self.dialect.input(), "}}"].concat();
        let fix = format!("did you mean {right}?");
        let names = self.matches(&NAME);
        let slips =
            names.filter(move |(_, written, name)| self.is_input(name) && *written != right);
        slips.map(move |(at, written, _)| (at, stays(written, &fix)))
    }

    fn is_input(&self, name: &str) -> bool {
        matches!(self.dialect, Dialect::Gemini | Dialect::Fabric)
            && name.len() < 10
            && strsim::damerau_levenshtein(&name.to_ascii_lowercase(), self.dialect.input()) <= 1
    }

    /// The first tag of Jinja's that is not shown as an example.
    fn jinja(&self) -> Option<(usize, String)> {
        static TAG: LazyLock<Regex> = LazyLock::new(|| {
            regex(
                r"\{%[-+]? *(?:if|for|set|include|import|from|macro|filter) [^%\n]*%\}|\{\{-? *(?:embed|link|image|audio|uri|ask|user|assistant|fetch|fetch_json|git|read_file|now|today)\([^}\n]*\}\}",
            )
        });
        let is_prose = |at: usize| !self.text.is_code(at);
        let tag = self.matches(&TAG).find(|it| is_prose(it.0));
        // Fabric fills in such names itself, and blanks in capitals are for the model to fill.
        let name = self.matches(&NAME).find(|&(at, _, name)| {
            let is_variable =
                !name.contains(|c: char| c.is_ascii_uppercase()) && self.dialect != Dialect::Fabric;
            !self.is_input(name) && (self.declared.contains(&name) || is_variable && is_prose(at))
        });
        let (at, written, _) = tag.into_iter().chain(name).min()?;
        let fix = match self.dialect {
            Dialect::Gemini => "only a Markdown file can be a template",
            Dialect::Markdown | Dialect::Skill if written == "{{args}}" => {
                "did you mean $ARGUMENTS?"
            }
            _ => "to use Jinja, add `template: jinja` to the front matter",
        };
        Some((at, stays(written, fix)))
    }
}

fn stays(written: &str, fix: &str) -> String {
    format!("{} stays as text; {fix}", quoted(written))
}

/// A variable in double braces, with any filters.
static NAME: LazyLock<Regex> =
    LazyLock::new(|| regex(r"\{\{-? *([A-Za-z_][A-Za-z0-9_]*) *(?:\|[^|}\n][^}\n]*)?-?\}\}"));
