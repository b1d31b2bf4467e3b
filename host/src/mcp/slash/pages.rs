//! Pages of `prompts/list`, kept as JSON: with thousands of prompts, writing it is all the work.

use std::{
    collections::VecDeque,
    sync::{Arc, Weak},
};

use parking_lot::Mutex;
use serde_json::value::{RawValue, to_raw_value};

use super::listing;
use crate::{
    catalog::Catalog,
    clients::Quirks,
    model::{Caller, Result},
};

/// Pages kept. Each may be megabytes, and most servers only ever need one.
const KEPT: usize = 8;

#[derive(Default)]
pub struct PromptList(Mutex<VecDeque<Arc<PromptPage>>>);

pub struct PromptPage {
    pub items: Box<RawValue>,
    pub next_cursor: Option<String>,
    catalog: Weak<Catalog>,
    /// The caller, the client's name among the quirks, and the cursor.
    key: (Caller, &'static str, Option<String>),
}

impl PromptList {
    pub fn page(
        &self,
        catalog: &Arc<Catalog>,
        caller: &Caller,
        quirks: &Quirks,
        cursor: Option<&str>,
    ) -> Result<Arc<PromptPage>> {
        let source = Arc::downgrade(catalog);
        let key = (caller.clone(), quirks.name, cursor.map(str::to_owned));
        let is_current = |page: &Arc<PromptPage>| page.catalog.ptr_eq(&source);
        if let Some(page) = self
            .0
            .lock()
            .iter()
            .find(|it| is_current(it) && it.key == key)
        {
            return Ok(page.clone());
        }
        let page = catalog.prompts(caller, cursor)?;
        let aliases = listing::aliases(catalog, caller, quirks);
        let items = page.items.iter().map(|prompt| {
            let name = aliases.get(&*prompt.name).unwrap_or(&prompt.name);
            listing::entry(prompt, name, quirks.typing)
        });
        let items: Vec<_> = items.collect();
        let page = Arc::new(PromptPage {
            items: to_raw_value(&items).expect("prompts have only strings as keys"),
            next_cursor: page.next_cursor,
            catalog: source.clone(),
            key,
        });
        let mut kept = self.0.lock();
        kept.retain(is_current);
        kept.push_front(page.clone());
        kept.truncate(KEPT);
        Ok(page)
    }
}
