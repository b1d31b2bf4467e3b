//! One prompt of the catalog, with all that may be written of it.

use std::{collections::HashMap, sync::Arc};

use percent_encoding::percent_decode_str;
use prompthost_core::model::{Argument, Caller, Object, Prompt};
use prompthost_pack::{PROJECT, Piece, Table};

use super::inert;
use crate::{
    catalog::{Catalog, Entry, Offer, ValidatedPlugin},
    clients::native::Syntax,
};

/// What one plugin's items may hold together. A forged table can name the same bytes many times.
const MAX_SIZE: usize = 512 << 20;

/// No plugin runs to make one, so nothing in it can have been read under a grant.
pub struct Item<'a> {
    pub name: &'a str,
    pub prompt: &'a Prompt,
    pub entry: &'a Entry,
    /// What `get_prompt` takes for it from the person's command.
    pub tool_name: String,
    /// Absent for a prompt that only the server can give.
    pub text: Option<Vec<Piece<'a>>>,
    pub front_matter: Object,
    /// A skill's files besides `SKILL.md`, by their paths in it. Those have not been checked.
    pub files: Vec<(String, &'a [u8])>,
}

/// Where the files go to other machines, no grant of this one's counts.
pub fn items(catalog: &Catalog, heeds_grants: bool) -> Vec<Item<'_>> {
    let mut sizes = HashMap::<&str, usize>::new();
    let mut items = Vec::new();
    for offer in catalog.offers() {
        let size = sizes.entry(&offer.entry.name).or_default();
        let table = offer.entry.table.as_deref().filter(|_| *size <= MAX_SIZE);
        let mut item = Item::new(
            &offer,
            table,
            catalog.name_for_user(&Caller::Local, offer.name),
        );
        if heeds_grants && item.reads_project() {
            item.text = None;
        }
        *size += item.size();
        items.push(match *size <= MAX_SIZE {
            true => item,
            false => Item::new(&offer, None, item.tool_name),
        });
    }
    items
}

impl<'a> Item<'a> {
    fn new(offer: &Offer<'a>, table: Option<&'a Table>, tool_name: String) -> Self {
        let prompt = offer.prompt;
        let folder = prompt.handling.skill_folder.as_deref().unwrap_or_default();
        let file = |uri: &&str| {
            let path = percent_decode_str(&uri[folder.len()..]).decode_utf8_lossy();
            Some((path.into_owned(), table?.file(uri)?)).filter(|(path, _)| path != "SKILL.md")
        };
        let takes_anything = |argument: &Argument| {
            let Argument {
                name, description, ..
            } = argument.clone();
            *argument
                == Argument {
                    name,
                    description,
                    ..Argument::default()
                }
        };
        let is_unchecked = matches!(&prompt.arguments[..], [only] if takes_anything(only));
        Self {
            name: offer.name,
            prompt,
            entry: offer.entry,
            tool_name,
            text: table
                .filter(|_| is_unchecked)
                .and_then(|it| it.text(&prompt.name)),
            front_matter: table
                .map(|it| it.front_matter(&prompt.name))
                .unwrap_or_default(),
            files: offer.files.iter().filter_map(file).collect(),
        }
    }

    /// Whether the server would fill in its git lines or files, which an inert file would lack.
    fn reads_project(&self) -> bool {
        let is_live = |it: &Piece| {
            matches!(
                it,
                Piece::Git(_)
                    | Piece::File {
                        is_certain: true,
                        ..
                    }
            )
        };
        let is_granted =
            |it: &Arc<ValidatedPlugin>| it.plugin.access().granted_dir(PROJECT).is_some();
        !self.is_trusted()
            && self.text.iter().flatten().any(is_live)
            && self.entry.state.as_ref().is_ok_and(is_granted)
    }

    fn size(&self) -> usize {
        let files = self.files.iter().map(|(_, bytes)| bytes.len());
        self.literals().map(str::len).chain(files).sum()
    }

    /// Its text, if a file can stand for it. Where a client picks no words out of the typed text,
    /// a command leaves that to the server, while a skill says which word goes where.
    pub fn whole_text(&self, syntax: &Syntax) -> Option<&[Piece<'a>]> {
        let pieces = self.text.as_deref()?;
        let picks_words = pieces.iter().any(|it| matches!(it, Piece::Word { .. }));
        (self.is_for_models() || syntax.has_words || !picks_words).then_some(pieces)
    }

    /// Its text in parts, with `…` for each placeholder.
    pub fn literals(&self) -> impl Iterator<Item = &'a str> {
        self.text
            .iter()
            .flatten()
            .map(|piece| piece.text().unwrap_or("…"))
    }

    /// Whether a model may pick it by its description. Any other is a command, for people to call.
    pub fn is_for_models(&self) -> bool {
        let handling = &self.prompt.handling;
        !handling.disable_model_invocation
            && (handling.skill_folder.is_some() || handling.disable_user_invocation)
    }

    pub fn is_trusted(&self) -> bool {
        self.entry.exposure.is_trusted
    }

    /// On one line, and no longer than the Agent Skills specification allows.
    pub fn description(&self) -> String {
        let written = self
            .prompt
            .description
            .as_ref()
            .or(self.prompt.title.as_ref());
        inert::line(written.map_or(self.name, String::as_str))
    }
}
