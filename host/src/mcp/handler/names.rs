//! The names under which a client or a model knows a prompt, where they differ from the catalog's.

use std::collections::HashMap;

use prompthost_core::model::Caller;

use super::context::Handler;
use crate::{
    catalog::Catalog,
    clients::{Quirks, setup::SERVER},
};

/// By its own name, the one that a prompt is listed under for this client, if that differs.
pub fn aliases<'a>(
    catalog: &'a Catalog,
    caller: &Caller,
    quirks: &Quirks,
) -> HashMap<&'a str, String> {
    let Some(rules) = &quirks.names else {
        return HashMap::new();
    };
    let names = catalog.all_prompts(caller).map(|it| it.name.as_str());
    rules.aliases(names, |name| catalog.prompt(caller, name).is_some())
}

/// The catalog's name for one that this client was listed.
pub fn from_client<'a>(handler: &Handler, catalog: &'a Catalog, name: &'a str) -> &'a str {
    let (caller, quirks) = (&handler.caller, handler.client.quirks);
    if quirks.names.is_none() || catalog.prompt(caller, name).is_some() {
        return name;
    }
    let mut aliases = aliases(catalog, caller, quirks).into_iter();
    aliases
        .find(|(_, alias)| alias == name)
        .map_or(name, |(own, _)| own)
}

/// The catalog's name for a prompt, which a model may spell as the user's slash command.
pub fn from_model<'a>(handler: &Handler, catalog: &'a Catalog, name: &'a str) -> &'a str {
    let bare = name.rsplit_once('#').map_or(name, |(bare, _)| bare);
    let is_known = |name: &&str| catalog.prompt(&handler.caller, name).is_some();
    [name, bare].into_iter().find(is_known).unwrap_or_else(|| {
        let command = name.trim_start_matches('/');
        let prefixes = [format!("mcp__{SERVER}__"), format!("{SERVER}:")];
        let unprefixed = prefixes.iter().find_map(|it| command.strip_prefix(it));
        from_client(handler, catalog, unprefixed.unwrap_or(command))
    })
}
