//! Reads one prompt file.

use std::{collections::HashSet, sync::Arc};

use prompthost_core::{
    declared::Declarations,
    model::{
        Manifest, Prompt, ValueKind,
        text::{quoted, shortened},
    },
};
use prompthost_pack_format::{Body, Piece, Type};
use serde::Deserialize;
use toml::Spanned;

use crate::{
    dialect::{Dialect, Paperwork, paperwork, prompt_name},
    front_matter::Document,
    losses::{self, Losses},
    placeholders::{Positional, Syntax, name_after_dollar},
    report::{Remark, line_at},
    settings::Settings,
    source::Source,
    template::declare,
};

/// As much of a first line as a client's menu shows.
const SUMMARY_LENGTH: usize = 200;

/// More names than a person could give words for.
const WORD_NAMES: usize = 64;

pub struct Draft {
    pub dialect: Dialect,
    pub listing: Prompt,
    /// An encoded [`Body`].
    pub body: Vec<u8>,
    pub losses: Vec<Remark>,
}

pub enum Verdict {
    Prompt(Box<Draft>),
    Skipped(&'static str),
}

/// A file whose path says that it may be a prompt.
pub struct Candidate<'a> {
    pub source: &'a Source,
    pub dialect: Dialect,
    /// The part of the path that names the prompt.
    pub stem: &'a str,
    pub settings: &'a Settings,
    pub losses: Losses,
}

const PAPERWORK: Verdict = Verdict::Skipped("about the repository, not a prompt");

impl Candidate<'_> {
    pub fn read(&self) -> Result<Verdict, Remark> {
        if self.dialect == Dialect::Gemini {
            return self.read_toml();
        }
        let paperwork = match self.dialect {
            Dialect::Markdown => paperwork(self.stem),
            _ => Paperwork::No,
        };
        if paperwork == Paperwork::Certain {
            return Ok(PAPERWORK);
        }
        let text = self.source.text()?;
        let document = Document::parse(&self.source.path, &text)?;
        if paperwork == Paperwork::Likely && document.fields.is_empty() {
            return Ok(Verdict::Skipped(
                "named like a README, licence or changelog; front matter would make it a prompt",
            ));
        }
        self.draft(&document, document.text("description"))
    }

    fn read_toml(&self) -> Result<Verdict, Remark> {
        #[derive(Deserialize)]
        struct Command {
            prompt: Option<Spanned<String>>,
            description: Option<String>,
        }
        const OTHER: Verdict = Verdict::Skipped("TOML without a `prompt` key");
        let (path, text) = (&self.source.path, self.source.text()?);
        let sets_prompt = |line: &str| {
            let key = line.split_once('=').map(|(key, _)| key.trim());
            key.is_some_and(|key| key.trim_matches(['"', '\'']) == "prompt")
        };
        // Other programs' files are not ours to find fault with.
        if !text.lines().any(sets_prompt) {
            return Ok(OTHER);
        }
        let command: Command = toml::from_str(&text).map_err(|error| {
            let line = line_at(&text, error.span().map_or(0, |span| span.start));
            Remark::at(path, line, error.message())
        })?;
        let Some(prompt) = command.prompt else {
            return Ok(OTHER);
        };
        // TOML drops a line break that follows the opening quotes.
        let written = text.get(prompt.span()).unwrap_or_default();
        let dropped = written.starts_with("\"\"\"\n") || written.starts_with("'''\n");
        let line = line_at(&text, prompt.span().start) + usize::from(dropped);
        let description = command.description.filter(|text| !text.trim().is_empty());
        let body = prompt.get_ref();
        let mut outcome = self.draft(&Document::bare(path, body, line), description)?;
        // Where escapes add or join lines, only the prompt's first is known.
        let breaks = |text: &str| text.matches('\n').count();
        if let Verdict::Prompt(draft) = &mut outcome
            && breaks(written) != breaks(body) + usize::from(dropped)
        {
            for loss in &mut draft.losses {
                loss.line = Some(line);
            }
        }
        Ok(outcome)
    }

    fn draft(&self, document: &Document, description: Option<String>) -> Result<Verdict, Remark> {
        if document.body.trim().is_empty() {
            return Ok(Verdict::Skipped("its text is empty"));
        }
        let title = document.text("title").or_else(|| document.text("name"));
        let name = match self.stem {
            // A skill at the top has no folder of its own to be named after.
            "" => prompt_name(&document.text("name").unwrap_or_else(|| "skill".into())),
            stem => prompt_name(stem),
        };
        let mut listing = Prompt {
            name,
            title,
            description: description.or_else(|| summary(document.body)),
            ..Prompt::default()
        };
        let mut positional = self.settings.positional;
        let (dialect, body) = if is_template(document)? {
            declare::read(document, &mut listing)?;
            (Dialect::Jinja, self.template_body(&listing))
        } else {
            if let Some(field) = document.field("positional") {
                positional = Positional::parse(&field.text())
                    .map_err(|why| Remark::at(document.path, field.line, why))?;
            }
            let syntax = Syntax {
                dialect: self.dialect,
                positional,
                names: &word_names(document),
            };
            let hint = hint(document);
            let pieces;
            (pieces, listing.arguments) = syntax.split(document.body, hint);
            let picks_words = pieces.iter().any(|it| matches!(it, Piece::Word { .. }));
            listing.handling.inserts_only = listing.arguments.len() == 1 && !picks_words;
            (self.dialect, postcard::to_allocvec(&Body::Text(pieces)))
        };
        let handling = &mut listing.handling;
        handling.disable_model_invocation |=
            document.flag("disable-model-invocation")? == Some(true);
        handling.disable_user_invocation |= document.flag("user-invocable")? == Some(false);
        let losses = match self.losses {
            Losses::Find => losses::find(document, dialect, positional),
            Losses::Ignore => Vec::new(),
        };
        Ok(Verdict::Prompt(Box::new(Draft {
            dialect,
            listing: accepted(listing, document)?,
            body: body.map_err(|error| Remark::new(document.path, error.to_string()))?,
            losses,
        })))
    }

    fn template_body(&self, listing: &Prompt) -> postcard::Result<Vec<u8>> {
        let arguments = listing.arguments.iter().map(|argument| {
            let kind = match argument.kind {
                ValueKind::Text | ValueKind::Uri => Type::Text,
                ValueKind::Integer | ValueKind::Number => Type::Number,
                ValueKind::Boolean => Type::Boolean,
            };
            (argument.name.as_str(), kind)
        });
        postcard::to_allocvec(&Body::Template {
            path: &self.source.path,
            scheme: &self.settings.name,
            arguments: arguments.collect(),
        })
    }
}

/// Other tools use the key too, so only a near miss is an error.
fn is_template(document: &Document) -> Result<bool, Remark> {
    let Some(field) = document.field("template") else {
        return Ok(false);
    };
    match field.text().to_lowercase().as_str() {
        "jinja" | "jinja2" | "minijinja" => Ok(true),
        text if strsim::damerau_levenshtein(text, "jinja") == 1 => {
            Err(field.problem(format!("write `jinja`, not {}", quoted(text))))
        }
        _ => Ok(false),
    }
}

/// Holds the prompt to the host's own rules now, while its file is known.
fn accepted(listing: Prompt, document: &Document) -> Result<Prompt, Remark> {
    let manifest = Arc::new(Manifest {
        prompts: vec![listing],
        ..Manifest::default()
    });
    if let Err(flaw) = Declarations::new(manifest.clone()) {
        let line = document.field("arguments").map_or(1, |field| field.line);
        return Err(Remark::at(document.path, line, flaw.message));
    }
    Ok(Arc::unwrap_or_clone(manifest).prompts.remove(0))
}

/// Claude Code's `arguments`: a list of names, or names with spaces between them. Many files put
/// free text there, which is told apart by the body not using each of its words.
fn word_names(document: &Document) -> Vec<String> {
    let Some(field) = document.field("arguments") else {
        return Vec::new();
    };
    let body = document.body;
    let dollars = body.match_indices('$').map(|(at, _)| &body[at..]);
    let used: HashSet<_> = dollars.filter_map(name_after_dollar).collect();
    let names = field.parse().unwrap_or_else(|_| {
        let words = Vec::from_iter(field.text().split_whitespace().map(String::from));
        let all_used = words.iter().all(|word| used.contains(word.as_str()));
        if all_used { words } else { Vec::new() }
    });
    let is_name = |name: &String| name.starts_with(|c: char| c.is_alphabetic() || c == '_');
    if names.len() <= WORD_NAMES && names.iter().all(is_name) {
        names
    } else {
        Vec::new()
    }
}

/// What the file says of its input.
fn hint(document: &Document) -> Option<String> {
    document.text("argument-hint").or_else(|| {
        let field = document.field("arguments").filter(|f| !f.has_maps())?;
        let names = field.parse::<Vec<String>>();
        let text = names.map_or_else(|_| field.text(), |names| names.join(" "));
        Some(text).filter(|text| !text.is_empty())
    })
}

/// The first heading or line with words in it.
fn summary(body: &str) -> Option<String> {
    let is_markup = |line: &&str| {
        ["<!--", "{%", "{#", "{{", "```"]
            .iter()
            .any(|m| line.starts_with(m))
    };
    let lines = body.lines().map(str::trim).filter(|line| !is_markup(line));
    let mut lines = lines.map(|line| line.trim_start_matches('#').trim_start());
    let line = lines.find(|line| line.contains(char::is_alphanumeric))?;
    Some(shortened(line, SUMMARY_LENGTH).into())
}
