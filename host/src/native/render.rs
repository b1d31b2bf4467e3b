//! Writes an item as one client's command, or as a skill.

use std::borrow::Cow;

use prompthost_core::model::Object;
use prompthost_pack::Piece;
use serde_json::{Value, json};

use super::{inert, item::Item, skill_files};
use crate::clients::native::{Commands, Format, Syntax};

/// By their paths in the client's folder. The one that the client loads comes last.
pub type Files<'a> = Vec<(String, Cow<'a, [u8]>)>;

/// Stands where the typed text would, for a client that gives it to the model apart from the prompt.
const TYPED_TEXT: &str = "the text that the user typed with this command";

/// The only keys of a plugin's own that an inert file has. They are text for people.
const ALLOWED_KEYS: [&str; 2] = ["license", "compatibility"];

/// `name` is the prompt's, in JSON, and `text` says where the model finds the typed text.
pub fn call_the_tool(name: &str, text: &str) -> String {
    format!(
        "Call the get_prompt tool of the prompthost MCP server with `name` set to {name}, and \
         `text` set to {text}, copied exactly. Then do what its result says, as if I had written \
         that. If it fails, tell me why."
    )
}

/// An item on its way to one folder.
pub struct Render<'r, 'a> {
    pub item: &'r Item<'a>,
    pub name: &'r str,
    pub is_trusted: bool,
}

impl<'r, 'a> Render<'r, 'a> {
    pub fn new(item: &'r Item<'a>, name: &'r str) -> Self {
        Self {
            item,
            name,
            is_trusted: item.is_trusted(),
        }
    }

    /// A folder with a `SKILL.md`. `extra` is a file that the client needs beside it.
    pub fn skill(&self, syntax: &Syntax, extra: Option<(&str, &'static str)>) -> Files<'a> {
        let (mut files, note) = self.other_files();
        if let Some((path, text)) = extra {
            let path = format!("{}/{path}", self.name);
            files.retain(|(own, _)| *own != path);
            files.push((path, text.as_bytes().into()));
        }
        let text = self.front_matter(true) + &self.body(syntax, &note);
        files.push((format!("{}/SKILL.md", self.name), text.into_bytes().into()));
        files
    }

    /// A skill's files with no `SKILL.md`, which no client lists. A command refers to them.
    pub fn other_files(&self) -> (Files<'a>, String) {
        let files = skill_files::sort(self.item, self.is_trusted);
        let note = match files.renamed.first() {
            Some(path) => {
                format!("Some files here have `.txt` added to their names, as {path} has.")
            }
            None => String::new(),
        };
        let placed =
            |(path, bytes): (String, &'a [u8])| (format!("{}/{path}", self.name), bytes.into());
        (files.kept.into_iter().map(placed).collect(), note)
    }

    /// `folder` is where [`Self::other_files`] lie, as the model can read it.
    pub fn command(&self, commands: &Commands, folder: &str) -> Files<'a> {
        let body = || {
            let (files, note) = self.other_files();
            let note = match files.is_empty() {
                true => note,
                false => format!("The files that this refers to are in {folder}. {note}"),
            };
            self.body(&commands.syntax, note.trim_end())
        };
        let (ending, text) = match commands.format {
            Format::Skill(extra) => return self.skill(&commands.syntax, extra),
            Format::Markdown => ("md", self.front_matter(false) + &body()),
            Format::Toml => {
                let [description, prompt] =
                    [self.item.description(), body()].map(toml::Value::from);
                (
                    "toml",
                    format!("description = {description}\nprompt = {prompt}\n"),
                )
            }
        };
        vec![(format!("{}.{ending}", self.name), text.into_bytes().into())]
    }

    fn front_matter(&self, is_skill: bool) -> String {
        let (item, mut keys) = (self.item, Object::new());
        keys.extend(is_skill.then(|| ("name".into(), self.name.into())));
        keys.insert("description".into(), item.description().into());
        let arguments = item
            .prompt
            .listed_arguments()
            .map(|it| format!("[{}]", it.name));
        let hint = match (&item.text, item.front_matter.get("argument-hint")) {
            (Some(_), None) => String::new(),
            (_, Some(_)) => item
                .prompt
                .arguments
                .iter()
                .flat_map(|it| it.description.clone())
                .collect(),
            (None, None) => Vec::from_iter(arguments).join(" "),
        };
        keys.extend(
            (!hint.is_empty()).then(|| ("argument-hint".into(), inert::line(&hint).into())),
        );
        keys.extend(
            (!item.is_for_models()).then(|| ("disable-model-invocation".into(), true.into())),
        );
        let is_hidden = item.prompt.handling.disable_user_invocation;
        keys.extend(is_hidden.then(|| ("user-invocable".into(), false.into())));
        for (key, value) in &item.front_matter {
            let value = match value {
                _ if self.is_trusted && steers_client(key) => value.clone(),
                Value::String(text) if ALLOWED_KEYS.contains(&&**key) => inert::line(text).into(),
                _ => continue,
            };
            keys.entry(key).or_insert(value);
        }
        // JSON is YAML too. Some clients end the front matter at any `---`, even within a line.
        let line = |(key, value): (&String, &Value)| {
            format!("{key}: {}\n", value.to_string().replace("---", r"-\u002d-"))
        };
        format!("---\n{}---\n", String::from_iter(keys.iter().map(line)))
    }

    /// The prompt itself, or else the way to it.
    fn body(&self, syntax: &Syntax, note: &str) -> String {
        let item = self.item;
        let mut body = Body::new(syntax, self.is_trusted);
        match item.whole_text(syntax) {
            Some(pieces) => {
                // Only through the placeholder can the typed text reach a shell line.
                let has_shell = || {
                    item.literals()
                        .any(|it| it.contains("!`") || it.contains("!{"))
                };
                let is_in_place = syntax.is_exact || self.is_trusted && has_shell();
                body.add_pieces(pieces, syntax.placeholder.filter(|_| is_in_place));
            }
            None => {
                body.pending = call_the_tool(&json!(item.tool_name).to_string(), TYPED_TEXT) + "\n"
            }
        }
        body.finish(note)
    }
}

/// Whether a key of the plugin's is one that only a trusted file has.
pub fn steers_client(key: &str) -> bool {
    const OURS: [&str; 10] = [
        "argument-hint",
        "arguments",
        "description",
        "disable-model-invocation",
        "metadata",
        "name",
        "positional",
        "template",
        "title",
        "user-invocable",
    ];
    let is_word = key
        .chars()
        .all(|c| c.is_ascii_alphanumeric() || matches!(c, '-' | '_'));
    is_word && !OURS.contains(&key) && !ALLOWED_KEYS.contains(&key)
}

/// A prompt's text as it is put together.
struct Body<'s> {
    syntax: &'s Syntax,
    is_trusted: bool,
    done: String,
    /// What has come since the last placeholder, and has not been made inert yet.
    pending: String,
    is_changed: bool,
}

impl<'s> Body<'s> {
    fn new(syntax: &'s Syntax, is_trusted: bool) -> Self {
        Self {
            syntax,
            is_trusted,
            done: String::new(),
            pending: String::new(),
            is_changed: false,
        }
    }

    fn add_pieces(&mut self, pieces: &[Piece], placeholder: Option<&str>) {
        for piece in pieces {
            match (*piece, placeholder) {
                // Each client adds the typed text by itself.
                (Piece::Appended, _) => {}
                (Piece::Argument(_), Some(placeholder)) => self.add_placeholder(placeholder),
                (Piece::Argument(_), None) => self.pending += &format!("({TYPED_TEXT})"),
                (Piece::Word { index, .. }, Some(_)) if self.syntax.has_words => {
                    self.add_placeholder(&format!("$ARGUMENTS[{index}]"));
                }
                (Piece::Word { index, .. }, _) => {
                    self.pending += &format!("(word {} of {TYPED_TEXT})", u64::from(index) + 1);
                }
                _ => self.pending += piece.text().unwrap_or_default(),
            }
        }
    }

    fn add_placeholder(&mut self, placeholder: &str) {
        self.flush();
        if !self.is_trusted {
            self.done += inert::before_placeholder(&self.done);
        }
        self.done += placeholder;
    }

    fn flush(&mut self) {
        let pending = std::mem::take(&mut self.pending);
        if self.is_trusted {
            return self.done += &pending;
        }
        if !self.done.is_empty() {
            self.done += inert::after_placeholder(&pending);
        }
        let text = inert::text(&pending, self.syntax);
        self.is_changed |= text.len() != pending.len();
        self.done += &text;
    }

    fn finish(mut self, note: &str) -> String {
        if !note.is_empty() {
            self.pending += &format!("\n\n{note}\n");
        }
        self.flush();
        match self.is_changed {
            true => format!("{}\n\n{}\n", self.done.trim_end(), inert::NOTICE),
            false => self.done,
        }
    }
}
