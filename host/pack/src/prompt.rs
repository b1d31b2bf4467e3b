//! Reads one prompt file.

use std::{collections::HashSet, sync::Arc};

use prompthost_core::{
    declared::Declarations,
    model::{Manifest, Prompt, ValueKind, text::quoted},
};
use prompthost_pack_format::{Body, Completer, Piece, Type};
use serde::Deserialize;
use toml::Spanned;

use crate::{
    context::{Context, Reach},
    dialect::{Dialect, Paperwork, paperwork, prompt_name, split, without_suffix},
    front_matter::Document,
    layout::Chosen,
    losses,
    placeholders::{Syntax, name_after_dollar},
    positional::Positional,
    report::{Remark, line_at},
    settings::Settings,
    skill,
    source::Sources,
    summary::summary,
    template::declare::{self, Request},
};

/// More names than a person could give words for.
const WORD_NAMES: usize = 64;

pub struct Draft {
    pub dialect: Dialect,
    pub listing: Prompt,
    /// An encoded [`Body`].
    pub body: Vec<u8>,
    pub front_matter: Option<String>,
    pub losses: Vec<Remark>,
    pub reach: Reach,
    pub needs_project: Option<Remark>,
}

impl Draft {
    /// `place` is where the file first needs the project.
    pub fn set_reach(&mut self, reach: Reach, place: Remark) {
        let what = match (reach.git, reach.files) {
            (true, true) => "git and files",
            (true, false) => "git",
            (false, _) => "files",
        };
        let message = format!("reads {what} of the project");
        self.needs_project = reach.wants_project().then_some(Remark { message, ..place });
        self.reach = reach;
    }
}

pub enum Verdict {
    Prompt(Box<Draft>),
    Skipped(&'static str),
}

/// A chosen file, with what it is read by.
pub struct Candidate<'a> {
    pub file: &'a Chosen<'a>,
    pub settings: &'a Settings,
    pub sources: &'a Sources,
    /// The names of the library's agents.
    pub agents: &'a HashSet<&'a str>,
}

impl Candidate<'_> {
    pub fn read(&self) -> Result<Verdict, Remark> {
        let file = self.file;
        if file.dialect == Dialect::Gemini {
            return self.read_toml();
        }
        let text = file.source.text()?;
        let mut document = Document::parse(&file.source.path, &text)?;
        let description = document.text("description");
        // A skill may be no more than its description and its files.
        if file.dialect == Dialect::Skill && document.body.trim().is_empty() {
            document.body = description.as_deref().unwrap_or_default();
        }
        // Among a tool's commands, `changelog.md` is one of them.
        let is_command = file.origin.is_some() && without_suffix(file.stem, "readme").is_none();
        let may_be_paperwork = file.dialect == Dialect::Markdown && !is_command;
        if may_be_paperwork
            && paperwork(file.stem) == Paperwork::Likely
            && document.fields.is_empty()
        {
            return Ok(Verdict::Skipped(
                "named like a README, licence or changelog; front matter would make it a prompt",
            ));
        }
        self.draft(&document, description.clone())
    }

    fn read_toml(&self) -> Result<Verdict, Remark> {
        #[derive(Deserialize)]
        struct Command {
            prompt: Option<Spanned<String>>,
            description: Option<String>,
        }
        const OTHER: Verdict = Verdict::Skipped("TOML without a `prompt` key");
        let (path, text) = (&self.file.source.path, self.file.source.text()?);
        let sets_prompt = |line: &str| {
            let key = line.split_once('=').map(|(key, _)| key.trim());
            key.is_some_and(|key| key.trim_matches(['"', '\'']) == "prompt")
        };
        // Other programs' files are not ours to find fault with.
        if !text.lines().any(sets_prompt) {
            return Ok(OTHER);
        }
        let command: Command =
            toml::from_str(&text).map_err(|error| Remark::of_toml(path, &text, &error))?;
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
            for loss in draft.losses.iter_mut().chain(&mut draft.needs_project) {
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
        let name = self.name(document);
        let mut listing = Prompt {
            description: description.or_else(|| summary(document.body, &name, self.file.dialect)),
            name,
            title,
            ..Prompt::default()
        };
        let mut positional = self.settings.positional.clone();
        let dialect = if is_template(document)? {
            Dialect::Jinja
        } else {
            self.file.dialect
        };
        let is_own = |path: &str| {
            dialect == Dialect::Skill
                && self
                    .sources
                    .contains_key(&[split(document.path).0, path].concat())
        };
        let context = Context::find(document.body, dialect, is_own);
        let body = if dialect == Dialect::Jinja {
            let requests = declare::read(document, &mut listing, self.settings)?;
            self.template_body(&listing, &requests)
        } else {
            if let Some(field) = document.field("positional") {
                positional = Positional::parse(&field.text())
                    .map_err(|why| Remark::at(document.path, field.line, why))?;
            }
            let hint = hint(document);
            if let (Positional::Undeclared, Some(hint)) = (&positional, &hint) {
                positional = Positional::hinted(hint, document.body);
            }
            let syntax = Syntax {
                dialect: self.file.dialect,
                positional: &positional,
                names: &word_names(document),
            };
            let pieces;
            (pieces, listing.arguments) = syntax.split(document.body, hint);
            let picks_words = pieces.iter().any(|it| matches!(it, Piece::Word { .. }));
            listing.handling.inserts_only = listing.arguments.len() == 1 && !picks_words;
            postcard::to_vec(&Body::Text(context.split(pieces))).map_err(Into::into)
        };
        let handling = &mut listing.handling;
        handling.disable_model_invocation |=
            document.flag("disable-model-invocation")? == Some(true);
        handling.disable_user_invocation |= document.flag("user-invocable")? == Some(false);
        let losses = losses::find(document, dialect, &positional, &context, self.agents);
        let mut draft = Box::new(Draft {
            dialect,
            listing: accepted(listing, document)?,
            body: body.map_err(|error| Remark::new(document.path, error.to_string()))?,
            front_matter: document
                .further_yaml()
                .filter(|_| dialect != Dialect::Jinja)
                .map(Into::into),
            losses,
            reach: Reach::default(),
            needs_project: None,
        });
        if let Some(first) = context
            .first()
            .or(context.reach.other_commands.then_some(0))
        {
            let line = document.body_line + line_at(document.body, first) - 1;
            draft.set_reach(context.reach, Remark::at(document.path, line, ""));
        }
        Ok(Verdict::Prompt(draft))
    }

    fn name(&self, document: &Document) -> String {
        let Chosen { dialect, stem, .. } = *self.file;
        let takes_own_name = self.file.origin.is_some();
        match (dialect, document.text("name")) {
            (Dialect::Skill, name) if takes_own_name => skill::own_name(name, stem),
            (Dialect::VsCode, Some(name)) if takes_own_name => prompt_name(&name),
            // A skill at the top has no folder of its own to be named after.
            (_, name) if stem.is_empty() => prompt_name(name.as_deref().unwrap_or("skill")),
            _ => prompt_name(stem),
        }
    }

    fn template_body(&self, listing: &Prompt, requests: &[Request]) -> anyhow::Result<Vec<u8>> {
        let completers = requests.iter().map(|it| Completer {
            argument: &it.argument,
            url: &it.url,
            values: &it.values,
        });
        let arguments = listing.arguments.iter().map(|argument| {
            let kind = match argument.kind {
                ValueKind::Text | ValueKind::Uri => Type::Text,
                ValueKind::Integer | ValueKind::Number => Type::Number,
                ValueKind::Boolean => Type::Boolean,
            };
            (argument.name.as_str(), kind)
        });
        Ok(postcard::to_vec(&Body::Template {
            path: &self.file.source.path,
            scheme: &self.settings.name,
            arguments: arguments.collect(),
            completers: completers.collect(),
        })?)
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
/// free text there, which is told apart by its small words, and by the body using none of it.
fn word_names(document: &Document) -> Vec<String> {
    let Some(field) = document.field("arguments") else {
        return Vec::new();
    };
    let body = document.body;
    let dollars = body.match_indices('$').map(|(at, _)| &body[at..]);
    let used: HashSet<_> = dollars.filter_map(name_after_dollar).collect();
    let names = field.parse().unwrap_or_else(|_| {
        let words = Vec::from_iter(field.text().split_whitespace().map(String::from));
        const PROSE: [&str; 10] = [
            "a", "an", "and", "for", "in", "of", "or", "the", "to", "with",
        ];
        let is_used = |word: &String| used.contains(word.as_str());
        let is_prose = |word: &String| PROSE.contains(&&*word.to_lowercase()) && !is_used(word);
        let are_names = words.iter().any(is_used) && !words.iter().any(is_prose);
        if are_names { words } else { Vec::new() }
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
