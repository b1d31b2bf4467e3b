//! A packed library: a hash table from keys to postcard values. Pack writes it and the runtime
//! reads it.
//!
//! It starts with the number of slots, a power of two, then the slots, then the bytes that they
//! point at. Collisions take the next slot. Numbers are 32 bits, little-endian.

use serde::{Deserialize, Serialize};

#[cfg(feature = "jinja")]
pub mod jinja;
pub mod records;
pub mod text;

/// The runtime's function that pack replaces with one that copies from the library.
pub const COPY_FUNCTION: &str = "prompthost_copy_from_library";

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
    },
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
