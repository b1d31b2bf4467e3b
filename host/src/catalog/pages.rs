//! Pages of the lists that come from manifests. Serving them runs no plugin.

use prompthost_core::{
    cursor::Cursor,
    model::{Caller, Page, Prompt, Resource, Result, Template},
};

use super::merged::Catalog;

impl Catalog {
    pub fn all_prompts<'a>(
        &'a self,
        caller: &Caller,
    ) -> impl Iterator<Item = &'a Prompt> + use<'a> {
        self.prompts.after(&self.mounts, caller, None)
    }

    pub fn all_templates<'a>(
        &'a self,
        caller: &Caller,
    ) -> impl Iterator<Item = &'a Template> + use<'a> {
        self.templates.after(&self.mounts, caller, None)
    }

    pub fn all_fixed_resources<'a>(
        &'a self,
        caller: &Caller,
    ) -> impl Iterator<Item = &'a Resource> + use<'a> {
        self.resources.after(&self.mounts, caller, None)
    }

    /// Those that a person may call.
    pub fn prompts(&self, caller: &Caller, cursor: Option<&str>) -> Result<Page<&Prompt>> {
        let after = Cursor::last_key(cursor, Cursor::Prompts)?;
        let rest = self.prompts.after(&self.mounts, caller, after.as_deref());
        let rest = rest.filter(|prompt| !prompt.handling.disable_user_invocation);
        Ok(self.page(rest, |last| Cursor::Prompts(last.name.clone())))
    }

    pub fn templates(&self, caller: &Caller, cursor: Option<&str>) -> Result<Page<&Template>> {
        let after = Cursor::last_key(cursor, Cursor::Templates)?;
        let rest = self.templates.after(&self.mounts, caller, after.as_deref());
        Ok(self.page(rest, |last| Cursor::Templates(last.uri_template.clone())))
    }

    pub(super) fn page<T>(
        &self,
        mut rest: impl Iterator<Item = T>,
        cursor: impl Fn(&T) -> Cursor,
    ) -> Page<T> {
        let items: Vec<_> = rest.by_ref().take(self.page_size).collect();
        let next_cursor = rest
            .next()
            .and(items.last())
            .map(|last| cursor(last).encode());
        Page { items, next_cursor }
    }
}
