//! Opaque cursors. Each names the last item served rather than counting, and refers to nothing in
//! memory, so it holds across reloads and replicas.

use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use serde::{Deserialize, Serialize};

use crate::model::{Error, Result};

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub enum Cursor {
    Prompts(String),
    Templates(String),
    Skills(String),
    FixedResources(String),
    ListedResources(Position),
}

/// A place in the lists that plugins page themselves.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Position {
    pub plugin: String,
    /// The plugin's own cursor for the page to resume.
    pub page: Option<String>,
    /// Items of that page that were served already.
    pub skip: usize,
}

impl Cursor {
    pub fn encode(&self) -> String {
        URL_SAFE_NO_PAD.encode(serde_json::to_vec(self).expect("text and numbers always serialize"))
    }

    /// Takes only what [`encode`](Self::encode) writes: with a key damaged, a cursor would
    /// otherwise lead to another page.
    pub fn decode(text: Option<&str>) -> Result<Option<Self>> {
        let parse = |text: &str| {
            let cursor: Self = serde_json::from_slice(&URL_SAFE_NO_PAD.decode(text).ok()?).ok()?;
            (cursor.encode() == text).then_some(cursor)
        };
        text.filter(|text| !text.is_empty())
            .map(|text| parse(text).ok_or_else(invalid))
            .transpose()
    }

    /// The last key served, from a cursor of the list that `list` makes cursors for.
    pub fn last_key(text: Option<&str>, list: fn(String) -> Self) -> Result<Option<String>> {
        match Self::decode(text)? {
            None => Ok(None),
            Some(cursor) => match &cursor {
                Self::Prompts(key) | Self::Templates(key) | Self::Skills(key)
                    if list(key.clone()) == cursor =>
                {
                    Ok(Some(key.clone()))
                }
                _ => Err(invalid()),
            },
        }
    }
}

pub fn invalid() -> Error {
    Error::invalid(
        "invalid cursor; pass the `nextCursor` of this list's last page, or none to start again",
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_damaged_cursor_is_refused() {
        let decode = |key: &str| {
            let json = format!(r#"{{"ListedResources":{{"plugin":"a","{key}":"2","skip":1}}}}"#);
            Cursor::decode(Some(&URL_SAFE_NO_PAD.encode(json)))
        };
        assert!(decode("page").is_ok());
        assert_eq!(decode("p%ge"), Err(invalid()));
    }
}
