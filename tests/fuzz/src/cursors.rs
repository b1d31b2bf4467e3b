//! The input is a key, a cursor as a client sends it, and the inside of one.

use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};

use prompthost_core::{
    cursor::{Cursor, Position},
    model::ErrorKind,
};

/// Those whose cursor is the last key served.
const LISTS: [fn(String) -> Cursor; 3] = [Cursor::Prompts, Cursor::Templates, Cursor::Skills];

pub fn check(input: &str) {
    comes_back_to_its_own_list(input);
    is_ours_or_refused(input);
    is_ours_or_refused(&URL_SAFE_NO_PAD.encode(input));
}

fn comes_back_to_its_own_list(key: &str) {
    let (plugin, page) = key.split_once('\n').unzip();
    let position = Position {
        plugin: plugin.unwrap_or(key).into(),
        page: page.map(Into::into),
        skip: key.parse().unwrap_or(key.len()),
    };
    let resources = [
        Cursor::FixedResources(key.into()),
        Cursor::ListedResources(position),
    ];
    let cursors = LISTS.map(|list| list(key.into())).into_iter();
    for (made_for, cursor) in cursors.chain(resources).enumerate() {
        let text = cursor.encode();
        assert_eq!(Cursor::decode(Some(&text)), Ok(Some(cursor)));
        for (index, list) in LISTS.into_iter().enumerate() {
            let found = Cursor::last_key(Some(&text), list).ok();
            assert_eq!(found, (index == made_for).then(|| Some(key.into())));
        }
    }
}

/// Cursors are not signed, so ours means one that the host could have written.
fn is_ours_or_refused(text: &str) {
    match Cursor::decode(Some(text)) {
        Ok(None) => assert_eq!(text, ""),
        Ok(Some(cursor)) => assert_eq!(cursor.encode(), text, "{cursor:?} has two spellings"),
        Err(error) => assert_eq!(error.kind, ErrorKind::InvalidArgument),
    }
}
