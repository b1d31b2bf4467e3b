//! How answers count towards the output limit.

use super::{
    basics::Object,
    content::{Content, Contents, Draft, Message, Reading, Rendering, Skill, SkillFile},
    manifest::{Annotations, Icon, Resource},
    request::{Completion, Page},
};

/// Charged for each item of a list, so that a flood of empty items counts too.
const ITEM_OVERHEAD: usize = 32;

/// The bytes of text and data in a value, before any encoding for the wire.
pub trait Size {
    fn size(&self) -> usize;
}

impl Size for String {
    fn size(&self) -> usize {
        self.len()
    }
}

impl Size for Object {
    fn size(&self) -> usize {
        serde_json::to_string(self).map_or(0, |json| json.len())
    }
}

impl<T: Size> Size for Option<T> {
    fn size(&self) -> usize {
        self.as_ref().map_or(0, T::size)
    }
}

impl<T: Size> Size for Box<T> {
    fn size(&self) -> usize {
        T::size(self)
    }
}

impl<T: Size> Size for Vec<T> {
    fn size(&self) -> usize {
        self.iter().map(|item| ITEM_OVERHEAD + item.size()).sum()
    }
}

macro_rules! sum_of_fields {
    ($($type:ty: $($field:ident),+;)+) => {$(
        impl Size for $type {
            fn size(&self) -> usize {
                0 $(+ self.$field.size())+
            }
        }
    )+};
}

sum_of_fields! {
    Annotations: last_modified;
    Icon: src, mime_type, sizes;
    Resource: uri, name, title, description, mime_type, icons, annotations, meta;
    Reading: contents;
    Message<Draft>: content, annotations, meta;
    Message<Content>: content, annotations, meta;
    Rendering<Draft>: description, messages, meta;
    Rendering<Content>: description, messages, meta;
    Completion: values;
    Skill: uri, front_matter, files, meta;
    SkillFile: uri, digest;
}

impl Size for Contents {
    fn size(&self) -> usize {
        self.uri.len() + self.mime_type.size() + self.body.as_bytes().len() + self.meta.size()
    }
}

impl Size for Content {
    fn size(&self) -> usize {
        match self {
            Self::Text(text) => text.len(),
            Self::Image(media) | Self::Audio(media) => media.data.len() + media.mime_type.len(),
            Self::Resource(contents) => contents.size(),
            Self::Link(resource) => resource.size(),
        }
    }
}

impl Size for Draft {
    fn size(&self) -> usize {
        match self {
            Self::Ready(content) => content.size(),
            Self::Embed { uri, .. } => uri.len(),
        }
    }
}

impl Size for Page<Resource> {
    fn size(&self) -> usize {
        self.items.size()
    }
}
