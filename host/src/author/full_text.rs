//! All that a plugin declares and, for a library, all that it can say.

use std::fmt;

use prompthost_core::model::{Wasm, text::escape_line};
use prompthost_pack::{SourceFile, unpack};
use serde::Serialize;

use super::{
    inspect::Inspection,
    invisible::reveal,
    items,
    source_file::{further_facts, heading},
};

/// It displays as text and serializes as JSON.
#[derive(Serialize)]
pub struct FullText<'a> {
    #[serde(flatten)]
    inspection: &'a Inspection,
    sources: Option<Vec<SourceFile<'a>>>,
    /// The URLs of a library's wants, as it writes them.
    urls: Vec<String>,
    /// Why there are no sources.
    limit: Option<String>,
}

impl<'a> FullText<'a> {
    pub fn new(inspection: &'a Inspection, wasm: &'a Wasm) -> Self {
        let (sources, urls, limit) = match unpack(wasm) {
            Ok(library) => (Some(library.files), library.urls, None),
            Err(why) => (None, Vec::new(), Some(format!("the plugin {why}"))),
        };
        Self {
            inspection,
            sources,
            urls,
            limit,
        }
    }
}

impl fmt::Display for FullText<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let line = |text: &str| reveal(&escape_line(text));
        write!(f, "{}\n\ndeclarations", self.inspection)?;
        for item in items::all(self.inspection.manifest(), &self.urls) {
            write!(f, "\n  {}", line(&item.subject))?;
            for (key, value) in &item.fields {
                write!(f, "\n      {key}: {}", line(&value.to_string()))?;
            }
        }
        if let Some(limit) = &self.limit {
            return write!(f, "\n\nits text cannot be shown\n  {limit}");
        }
        write!(f, "\n\nsource files")?;
        for file in self.sources.iter().flatten() {
            write!(f, "\n\n  {}", line(&heading(file)))?;
            further_facts(file).try_for_each(|fact| write!(f, "\n      ({})", line(&fact)))?;
            // The bar keeps a file's text from posing as a line of ours.
            let text = reveal(file.text.as_deref().unwrap_or_default());
            (text.lines()).try_for_each(|text| write!(f, "\n      | {text}"))?;
        }
        Ok(())
    }
}
