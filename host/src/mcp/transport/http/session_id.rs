//! A session's id, from which any replica can learn what the client said in its handshake.
//!
//! It is not signed: it holds only what a client could as well send in `initialize`, and says
//! nothing of who logged in. A checksum tells it from one that is damaged or another server's.

use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use http::HeaderValue;
use prompthost_core::model::text::shortened;
use uuid::Uuid;

use crate::mcp::{client::Client, revision::Revision};

/// Characters of the client's name. Proxies allow a response's headers only a few kilobytes.
const NAME_LENGTH: usize = 128;
/// Bytes, and above what [`new`] can give.
const MAX_LENGTH: usize = 1 << 10;

/// `RANDOM.REVISION.FORMS.NAME.CHECKSUM`
pub fn new(client: &Client) -> HeaderValue {
    let (revision, forms) = (client.revision.version(), u8::from(client.has_forms));
    let name = URL_SAFE_NO_PAD.encode(&*shortened(&client.name, NAME_LENGTH));
    let fields = format!("{}.{revision}.{forms}.{name}", Uuid::new_v4());
    let id = format!("{fields}.{}", checksum(&fields));
    HeaderValue::try_from(id).expect("every part is ASCII")
}

/// The client that was given `id`.
pub fn client(id: &HeaderValue) -> Option<Client> {
    let id = id.to_str().ok().filter(|it| it.len() <= MAX_LENGTH)?;
    let (fields, sum) = id.rsplit_once('.')?;
    let [_, revision, forms, name] = Vec::from_iter(fields.split('.'))[..] else {
        return None;
    };
    let revision = Revision::parse(revision).filter(|it| !it.is_modern())?;
    let name = String::from_utf8(URL_SAFE_NO_PAD.decode(name).ok()?).ok()?;
    (sum == checksum(fields)).then(|| Client::new(revision, &name, forms == "1"))
}

fn checksum(fields: &str) -> String {
    format!("{:08x}", crc32fast::hash(fields.as_bytes()))
}
