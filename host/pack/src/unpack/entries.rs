//! Decodes a whole table, including what its description does not mention.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use prompthost_pack_format::{Body, Entry, File, records};
use serde::Deserialize;

use crate::slots::Slots;

pub struct Entries<'a> {
    pub description: records::Description,
    /// Those of the description's prompts, then those of its resources.
    pub paths: Vec<&'a str>,
    pub prompts: BTreeMap<&'a str, Body<'a>>,
    pub front_matter: BTreeMap<&'a str, &'a str>,
    pub templates: BTreeMap<&'a str, &'a str>,
    /// Each with its URIs, of which a nested skill's file has several.
    pub files: Vec<(File<'a>, Vec<&'a str>)>,
    pub skills: BTreeMap<&'a str, records::Skill>,
}

impl<'a> Entries<'a> {
    /// Absent if the table holds anything that would be left unread.
    pub fn read(table: &'a [u8]) -> Option<Self> {
        let mut unread = Unread {
            entries: BTreeMap::from_iter(Slots::new(table)?.all()?),
            room: table.len(),
        };
        let listed: BTreeSet<&str> = unread.only(Entry::Skills)?;
        let entries = Self {
            description: unread.only(Entry::Description)?,
            paths: unread.only(Entry::Paths)?,
            prompts: unread.each(Entry::Prompt)?,
            front_matter: unread.each(Entry::FrontMatter)?,
            templates: unread.each(Entry::Template)?,
            files: unread.files()?,
            skills: unread.each(Entry::Skill)?,
        };
        let has_prompt = |name| entries.prompts.contains_key(name);
        let is_whole = unread.entries.is_empty()
            && listed.iter().eq(entries.skills.keys())
            && entries.front_matter.keys().all(has_prompt);
        is_whole.then_some(entries)
    }
}

struct Unread<'a> {
    entries: BTreeMap<&'a [u8], &'a [u8]>,
    /// How many more bytes may be decoded. A forged table can name the same bytes many times.
    room: usize,
}

impl<'a> Unread<'a> {
    fn only<T: Deserialize<'a>>(&mut self, entry: Entry) -> Option<T> {
        let value = self.entries.remove(&entry.key("")[..])?;
        self.decode(value)
    }

    fn each<T: Deserialize<'a>>(&mut self, entry: Entry) -> Option<BTreeMap<&'a str, T>> {
        let taken = self.take(entry)?.into_iter();
        taken
            .map(|(name, value)| Some((name, self.decode(value)?)))
            .collect()
    }

    fn files(&mut self) -> Option<Vec<(File<'a>, Vec<&'a str>)>> {
        let (mut files, mut known) = (Vec::new(), HashMap::new());
        for (uri, value) in self.take(Entry::Resource)? {
            let at = *known.entry(value.as_ptr_range()).or_insert(files.len());
            if at == files.len() {
                files.push((self.decode(value)?, Vec::new()));
            }
            files[at].1.push(uri);
        }
        Some(files)
    }

    fn take(&mut self, entry: Entry) -> Option<Vec<(&'a str, &'a [u8])>> {
        let taken = self.entries.extract_if(.., |key, _| key[0] == entry as u8);
        taken
            .map(|(key, value)| Some((str::from_utf8(&key[1..]).ok()?, value)))
            .collect()
    }

    fn decode<T: Deserialize<'a>>(&mut self, value: &'a [u8]) -> Option<T> {
        self.room = self.room.checked_sub(value.len())?;
        postcard::from_bytes(value).ok()
    }
}
