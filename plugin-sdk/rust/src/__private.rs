//! What the macros' output refers to. Not for authors, and free to change.

use crate::{Completion, Description, Query, ReadRequest, Reading, Reply, Result, Values};
pub use crate::{
    plugin::Exports,
    settings::{Field, setting},
    uri::{Escape, UriBuilder},
    values::Parameter,
};

pub mod bindings {
    wit_bindgen::generate!({
        world: "plugin-with-git",
        path: "wit",
        additional_derives: [PartialEq],
    });
}

pub(crate) mod wit {
    pub use super::bindings::{
        exports::prompthost::plugin::{completions, manifest, prompts, resources},
        prompthost::plugin::{git, log, types},
    };
}

/// A `#[prompt]` or `#[resource]` function. Each method gives `None` for another item's call.
pub trait Item {
    fn describe(description: Description) -> Description;

    fn get(_name: &str, _arguments: &mut Values) -> Option<Result<Reply>> {
        None
    }

    fn read(_request: &mut ReadRequest) -> Option<Result<Reading>> {
        None
    }

    fn complete(query: &Query) -> Option<Result<Completion>>;
}

/// Lets an author's function return an answer with or without a `Result` around it.
#[diagnostic::on_unimplemented(message = "`{Self}` cannot be turned into `{T}`")]
pub trait Answer<T> {
    fn into_answer(self) -> Result<T>;
}

macro_rules! answers {
    ($($answer:ty: $($given:ty),+;)+) => {$($(
        impl Answer<$answer> for $given {
            fn into_answer(self) -> Result<$answer> {
                Ok(self.into())
            }
        }
    )+)+};
}

answers! {
    Reply: Reply, crate::Messages, String, &str;
    Reading: Reading, crate::Contents, String, &str, Vec<u8>, crate::Json;
    Completion: Completion, Vec<String>;
    crate::Page: crate::Page;
}

impl<T, A: Answer<T>> Answer<T> for Result<A> {
    fn into_answer(self) -> Result<T> {
        self?.into_answer()
    }
}

pub type Object = serde_json::Map<String, crate::Json>;

pub fn unknown<T>(item: &str) -> Result<T> {
    Err(crate::Error::not_found(format!(
        "the plugin does not serve {item}"
    )))
}

pub fn take<P: Parameter>(values: &mut Values, name: &str) -> Result<P> {
    P::from_texts(name, std::iter::from_fn(|| values.take(name)))
}
