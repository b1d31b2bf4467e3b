//! JSON objects and named values, and how large names and URIs may be.

use serde_json::Value;

/// A JSON object.
pub type Object = serde_json::Map<String, Value>;

/// The levels of a plugin's `meta`. Clients parse it inside a larger message, within their own limits.
pub const META_DEPTH: usize = 32;

/// Whether `object` nests no deeper than [`META_DEPTH`].
pub fn is_shallow(object: &Object) -> bool {
    fn fits(value: &Value, depth: usize) -> bool {
        match value {
            Value::Array(items) => depth > 0 && items.iter().all(|item| fits(item, depth - 1)),
            Value::Object(map) => depth > 0 && map.values().all(|item| fits(item, depth - 1)),
            _ => true,
        }
    }
    object.values().all(|value| fits(value, META_DEPTH - 1))
}

/// Bytes of a URI, and of a cursor or a value being completed.
pub const MAX_URI: usize = 8 << 10;

/// Bytes of a name or an id.
pub const MAX_NAME: usize = 1 << 10;

/// Named values in order, such as a prompt's validated arguments.
pub type Values = Vec<(String, String)>;
