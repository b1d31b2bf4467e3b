//! The parameters in a request's URL.

use std::{borrow::Cow, collections::HashMap};

use http::{StatusCode, Uri};

use crate::mcp::transport::http::response::Refusal;

/// Far more than any name or search, and the most that nginx passes by default.
const LONGEST: usize = 8 << 10;

pub struct Query<'a>(HashMap<Cow<'a, str>, Cow<'a, str>>);

impl<'a> Query<'a> {
    pub fn of(uri: &'a Uri) -> Result<Self, Refusal> {
        let text = uri.query().unwrap_or_default();
        if text.len() > LONGEST {
            let message = format!("the query is over {LONGEST} bytes; use fewer words");
            return Err(Refusal::new(StatusCode::URI_TOO_LONG, message));
        }
        Ok(Self(url::form_urlencoded::parse(text.as_bytes()).collect()))
    }

    /// Empty if it is absent.
    pub fn get(&self, name: &str) -> &str {
        self.0.get(name).map_or("", |value| value)
    }
}
