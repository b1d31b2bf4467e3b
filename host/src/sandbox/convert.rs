//! From the WIT's types to the host's own, checking what the WIT cannot express.

use std::time::Duration;

use prompthost_core::model::{text::quoted, *};
use prompthost_wit::{completions, manifest, prompts, resources, skills, types};

use super::call::{Offer, PromptReply};

/// What is wrong with a guest's answer.
type Checked<T> = std::result::Result<T, String>;

pub trait FromGuest<W>: Sized {
    fn from_guest(value: W) -> Checked<Self>;
}

impl<W, T: FromGuest<W>> FromGuest<Vec<W>> for Vec<T> {
    fn from_guest(values: Vec<W>) -> Checked<Self> {
        // `collect` would move each of these large values several times more.
        let mut converted = Self::with_capacity(values.len());
        for value in values {
            converted.push(T::from_guest(value)?);
        }
        Ok(converted)
    }
}

impl<W, T: FromGuest<W>> FromGuest<Option<W>> for Option<T> {
    #[inline(always)]
    fn from_guest(value: Option<W>) -> Checked<Self> {
        value.map(T::from_guest).transpose()
    }
}

impl<W, T: FromGuest<W>> FromGuest<W> for Box<T>
where
    W: Boxed,
{
    fn from_guest(value: W) -> Checked<Self> {
        T::from_guest(value).map(Box::new)
    }
}

/// Rare, large parts of a message.
pub trait Boxed {}
impl Boxed for types::Annotations {}
impl Boxed for types::ResourceInfo {}

impl FromGuest<String> for Object {
    fn from_guest(json: String) -> Checked<Self> {
        let object: Self = serde_json::from_str(&json)
            .map_err(|_| format!("{} is not a JSON object", quoted(&json)))?;
        if !is_shallow(&object) {
            return Err(format!(
                "{} nests more than {} deep",
                quoted(&json),
                META_DEPTH
            ));
        }
        Ok(object)
    }
}

/// Enums whose cases have the same names on both sides.
macro_rules! same_cases {
    ($($from:ty => $to:ty { $($case:ident),+ })+) => {$(
        impl FromGuest<$from> for $to {
            fn from_guest(value: $from) -> Checked<Self> {
                Ok(match value { $(<$from>::$case => Self::$case),+ })
            }
        }
    )+};
}

same_cases! {
    types::ErrorKind => ErrorKind { InvalidArgument, NotFound, Denied, Unavailable, Internal }
    types::Role => Role { User, Assistant }
    types::Theme => Theme { Light, Dark }
    types::ValueKind => ValueKind { Text, Integer, Number, Boolean, Uri }
    types::Presence => Presence { Required, Optional, OnDemand }
    manifest::Shape => Shape { Single, Multiple, Any }
}

/// Records whose fields have the same names on both sides: those before the `;` move as they are.
macro_rules! same_fields {
    ($($from:ty => $to:ty { $($moved:ident),*; $($converted:ident),* })+) => {$(
        impl FromGuest<$from> for $to {
            #[inline(always)]
            fn from_guest(value: $from) -> Checked<Self> {
                Ok(Self {
                    $($moved: value.$moved,)*
                    $($converted: FromGuest::from_guest(value.$converted)?,)*
                })
            }
        }
    )+};
}

same_fields! {
    types::Icon => Icon { src, mime_type, sizes; theme }
    types::Choice => Choice { value, title; }
    types::Argument => Argument {
        name, title, description, default, min_length, max_length, pattern;
        presence, kind, minimum, maximum, choices, suggestions
    }
    types::ResourceInfo => Resource {
        uri, name, title, description, mime_type, size; icons, annotations, meta
    }
    types::Template => Template {
        uri_template, name, title, description, mime_type; variables, icons, annotations, meta
    }
    types::Contents => Contents { uri, mime_type; body, meta }
    manifest::Setting => Setting { ; rules, shape }
    manifest::Want => Want { reason; capability }
    manifest::Description => Manifest {
        name, version, description, lists_resources; settings, wants, prompts, resources, templates
    }
    prompts::Media => Media { data, mime_type; }
    prompts::Message => Message<Draft> { ; role, content, annotations, meta }
    prompts::Rendering => Rendering<Draft> { description; messages, meta }
    completions::Ranking => Completion { values, total, has_more; }
    skills::SkillFile => SkillFile { uri, digest, size; }
    skills::Skill => Skill { uri; front_matter, files, meta }
}

impl FromGuest<types::Prompt> for Prompt {
    fn from_guest(value: types::Prompt) -> Checked<Self> {
        let mut prompt = Self {
            name: value.name,
            title: value.title,
            description: value.description,
            arguments: FromGuest::from_guest(value.arguments)?,
            icons: FromGuest::from_guest(value.icons)?,
            meta: FromGuest::from_guest(value.meta)?,
            handling: Handling::default(),
        };
        prompt.take_handling()?;
        Ok(prompt)
    }
}

impl FromGuest<f64> for f64 {
    fn from_guest(number: f64) -> Checked<Self> {
        if number.is_finite() {
            Ok(number)
        } else {
            Err(format!("{number} is not a finite number"))
        }
    }
}

impl FromGuest<types::Annotations> for Annotations {
    fn from_guest(
        types::Annotations {
            audience,
            priority,
            last_modified,
        }: types::Annotations,
    ) -> Checked<Self> {
        if let Some(priority) = priority.filter(|priority| !(0.0..=1.0).contains(priority)) {
            return Err(format!(
                "a priority must lie between 0 and 1, not {priority}"
            ));
        }
        Ok(Self {
            audience: FromGuest::from_guest(audience)?,
            priority,
            last_modified,
        })
    }
}

impl FromGuest<types::Body> for Body {
    fn from_guest(body: types::Body) -> Checked<Self> {
        Ok(match body {
            types::Body::Text(text) => Self::Text(text),
            types::Body::Blob(bytes) => Self::Blob(bytes),
        })
    }
}

impl FromGuest<manifest::Capability> for Capability {
    fn from_guest(capability: manifest::Capability) -> Checked<Self> {
        Ok(match capability {
            manifest::Capability::Dir(name) => Self::Dir(name),
            manifest::Capability::Http(manifest::HttpAccess {
                url,
                methods,
                headers,
            }) => Self::Http {
                url,
                methods,
                headers,
            },
            manifest::Capability::Embeds(plugin) => Self::Embeds(plugin),
        })
    }
}

impl FromGuest<prompts::Content> for Draft {
    #[inline(always)]
    fn from_guest(content: prompts::Content) -> Checked<Self> {
        Ok(Self::Ready(match content {
            prompts::Content::Text(text) => Content::Text(text),
            prompts::Content::Image(media) => Content::Image(FromGuest::from_guest(media)?),
            prompts::Content::Audio(media) => Content::Audio(FromGuest::from_guest(media)?),
            prompts::Content::Inline(inline) => Content::Resource(FromGuest::from_guest(inline)?),
            prompts::Content::Link(link) => Content::Link(FromGuest::from_guest(link)?),
            prompts::Content::Embed(prompts::Embed { uri, optional }) => {
                return Ok(Self::Embed { uri, optional });
            }
        }))
    }
}

impl FromGuest<prompts::Reply> for PromptReply {
    fn from_guest(reply: prompts::Reply) -> Checked<Self> {
        Ok(match reply {
            prompts::Reply::Done(rendering) => Self::Done(FromGuest::from_guest(rendering)?),
            prompts::Reply::Ask(prompts::Question { message, arguments }) => {
                Self::Ask { message, arguments }
            }
        })
    }
}

impl FromGuest<resources::Reading> for Reading {
    fn from_guest(reading: resources::Reading) -> Checked<Self> {
        // Longer than any server runs, and short enough for every client's clock arithmetic.
        const LONGEST_TTL: Duration = Duration::from_secs(365 * 24 * 60 * 60);
        if reading.contents.is_empty() {
            return Err("a read must give contents or fail with `not-found`".into());
        }
        Ok(Self {
            contents: FromGuest::from_guest(reading.contents)?,
            ttl: Duration::from_millis(reading.ttl_ms).min(LONGEST_TTL),
            public: reading.scope == resources::CacheScope::Public,
        })
    }
}

impl FromGuest<resources::Page> for Page<Resource> {
    fn from_guest(page: resources::Page) -> Checked<Self> {
        // It travels inside the cursor that clients send back.
        const CURSOR_LENGTH: usize = 4 << 10;
        if page.next_cursor.size() > CURSOR_LENGTH {
            return Err(format!("a cursor may hold at most {CURSOR_LENGTH} bytes"));
        }
        Ok(Self {
            items: FromGuest::from_guest(page.resources)?,
            next_cursor: page.next_cursor,
        })
    }
}

impl FromGuest<completions::Offer> for Offer {
    fn from_guest(offer: completions::Offer) -> Checked<Self> {
        Ok(match offer {
            completions::Offer::Candidates(values) => Self::Candidates(values),
            completions::Offer::Ranked(ranking) => Self::Ranked(FromGuest::from_guest(ranking)?),
        })
    }
}

impl Size for PromptReply {
    fn size(&self) -> usize {
        match self {
            Self::Done(rendering) => rendering.size(),
            Self::Ask { message, arguments } => message.size() + arguments.size(),
        }
    }
}

impl Size for Offer {
    fn size(&self) -> usize {
        match self {
            Self::Candidates(values) => values.size(),
            Self::Ranked(completion) => completion.size(),
        }
    }
}
