//! The keys of a plugin's table that say which prompts of a folder or a repository are served.

use std::collections::BTreeMap;

use prompthost_pack::{Layout, Selection};

use super::{
    grants::globs,
    keys,
    node::{Node, Result},
    types::Source,
};

pub fn selection(table: &Node, source: &Source) -> Result<Selection> {
    // A folder's `hide` may depend on the names that its paths give.
    let default = match source {
        Source::Path(_) => Layout::Plain,
        _ => Layout::Auto,
    };
    Ok(Selection {
        layout: table.read_or("layout", |it| it.choice(keys::LAYOUTS), default)?,
        include: table.read("include", globs)?.unwrap_or_default(),
        exclude: table.read("exclude", globs)?.unwrap_or_default(),
        rename: table.read("rename", rename)?.unwrap_or_default(),
    })
}

fn rename(table: &Node) -> Result<BTreeMap<String, String>> {
    let mut names = BTreeMap::new();
    for (old, node) in table.entries()? {
        if node.value.is_table() {
            let fix = "put quotes around a name with dots, as in \"git.fix\" = \"fix\"";
            return Err(node.error("must be text, not a table", fix));
        }
        let new = node.text()?;
        if !Selection::is_name(&new) {
            let fix = "use one word, such as \"review\"";
            return Err(node.error("is not a prompt's name", fix));
        }
        names.insert(old.to_owned(), new);
    }
    Ok(names)
}
