//! The files of `host/page`, which are served as they are written.

use http::StatusCode;

use crate::mcp::transport::http::response::{self, Response};

macro_rules! files {
    ($($name:literal),+ $(,)?) => {
        &[$(($name, include_str!(concat!("../../../../../page/", $name)))),+]
    };
}

const FILES: &[(&str, &str)] = files![
    "index.html",
    "icon.svg",
    "style.css",
    "clients.js",
    "completion.js",
    "copy.js",
    "dom.js",
    "fields.js",
    "list.js",
    "main.js",
    "messages.js",
    "plugins.js",
    "prompt.js",
    "server.js",
];

pub fn find(path: &str) -> Option<Response> {
    let name = match path.strip_prefix("/ui/") {
        Some("index.html") => return None,
        name => name.unwrap_or("index.html"),
    };
    let (_, text) = FILES.iter().find(|(it, _)| *it == name)?;
    let content_type = match name.rsplit_once('.')?.1 {
        "html" => "text/html; charset=utf-8",
        "css" => "text/css; charset=utf-8",
        "svg" => "image/svg+xml",
        _ => "text/javascript; charset=utf-8",
    };
    Some(response::text(StatusCode::OK, content_type, *text))
}
