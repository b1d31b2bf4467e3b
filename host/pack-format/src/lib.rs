//! A packed library: a hash table from keys to postcard values. Pack writes it and the runtime
//! reads it.
//!
//! It starts with the number of slots, a power of two, then the slots, then the bytes that they
//! point at. Collisions take the next slot. Numbers are 32 bits, little-endian.

use serde::{Deserialize, Serialize};

pub mod address;
pub mod git_line;
#[cfg(feature = "jinja")]
pub mod jinja;
pub mod records;
pub mod text;

/// The folder in which a library reads files and git.
pub const PROJECT: &str = "project";

/// The bytes before the first slot.
pub const HEADER: usize = 4;

/// A slot holds the offset and length of a key, then of its value. An unused one is all zeros.
pub const SLOT: usize = 16;

/// What a key names, and so the type of its value.
#[derive(Clone, Copy)]
pub enum Entry {
    /// A [`records::Description`].
    Description,
    /// A [`Body`], by the prompt's name.
    Prompt,
    /// A template's text, by its path.
    Template,
    /// A [`File`], by its URI.
    Resource,
    /// A [`records::Skill`], by its URI.
    Skill,
    /// The URIs of all skills.
    Skills,
    /// A prompt's front matter as it was written, by its name. Only the host reads it.
    FrontMatter,
    /// The paths of the files behind the description's prompts, then of those behind its resources.
    /// Only the host reads it.
    Paths,
}

impl Entry {
    pub fn key(self, name: &str) -> Vec<u8> {
        [&[self as u8], name.as_bytes()].concat()
    }
}

/// The slots in which a key may lie, in the order to try them.
pub fn probe(key: &[u8], slots: usize) -> impl Iterator<Item = usize> + use<> {
    // FNV-1a, since the standard library's hashers may differ between the two sides.
    let mix = |hash: u32, byte: &u8| (hash ^ u32::from(*byte)).wrapping_mul(0x0100_0193);
    let first = key.iter().fold(0x811c_9dc5, mix) as usize % slots;
    (first..slots).chain(0..first)
}

/// How to render a prompt.
#[derive(Serialize, Deserialize)]
pub enum Body<'a> {
    /// One message from the user.
    Text(#[serde(borrow)] Vec<Piece<'a>>),
    Template {
        path: &'a str,
        /// The scheme of the library's bundled resources.
        scheme: &'a str,
        arguments: Vec<(&'a str, Type)>,
        completers: Vec<Completer<'a>>,
    },
}

/// A request whose answer completes an argument.
#[derive(Serialize, Deserialize)]
pub struct Completer<'a> {
    pub argument: &'a str,
    pub url: &'a str,
    /// The keys that lead to the values in the answer, with `.` between them.
    pub values: &'a str,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Piece<'a> {
    Text(&'a str),
    /// The value of the argument with this name.
    Argument(&'a str),
    /// One word of the prompt's only argument, or `missing` if it has too few.
    Word {
        index: u32,
        missing: &'a str,
    },
    /// The prompt's only argument after a blank line, if it was given.
    Appended,
    /// A shell line as it was written, whose command is a [`git_line::GitLine`].
    Git(&'a str),
    /// A reference to a file of the project.
    File {
        written: &'a str,
        path: &'a str,
        /// Whether it can be nothing else, such as a person's handle.
        is_certain: bool,
    },
    /// Says that the text has shell lines which are never run.
    OtherCommands,
}

impl<'a> Piece<'a> {
    /// Its text where nothing is granted, unless that depends on the arguments.
    pub fn text(&self) -> Option<&'a str> {
        match *self {
            Self::Text(text) | Self::Git(text) | Self::File { written: text, .. } => Some(text),
            Self::OtherCommands => Some(""),
            Self::Argument(_) | Self::Word { .. } | Self::Appended => None,
        }
    }
}

/// What an argument becomes in a template.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum Type {
    Text,
    Number,
    Boolean,
}

#[derive(Serialize, Deserialize)]
pub struct File<'a> {
    pub mime_type: &'a str,
    pub is_text: bool,
    #[serde(serialize_with = "as_bytes")]
    pub bytes: &'a [u8],
}

/// Serde would write a slice one byte at a time.
fn as_bytes<S: serde::Serializer>(bytes: &[u8], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_bytes(bytes)
}
