//! The lines of access logs, where the status stands for a level.

use crate::json;

pub struct Request<'a> {
    method: &'a [u8],
    /// It may go on with a query and the protocol.
    target: &'a [u8],
    status: &'a [u8],
}

impl<'a> Request<'a> {
    /// From text that starts like `"GET /cart HTTP/1.1" 503`.
    pub fn in_text(text: &'a [u8]) -> Option<Self> {
        let (quoted, rest) = json::split_value(text);
        let status = rest.strip_prefix(b" ")?.split(|&byte| byte == b' ').next();
        Some(Self {
            method: b"",
            target: json::unquoted(quoted),
            status: status.filter(|status| is_status(status))?,
        })
    }

    /// From an object that has a status, and a method or a path.
    pub fn in_json(object: &'a [u8]) -> Option<Self> {
        let [method, target, status] = Default::default();
        let mut request = Self {
            method,
            target,
            status,
        };
        request.collect(object, 0);
        let is_request = !request.method.is_empty() || !request.target.is_empty();
        (is_request && !request.status.is_empty()).then_some(request)
    }

    fn collect(&mut self, object: &'a [u8], depth: u8) {
        for (name, value) in json::members(object) {
            let bare = json::unquoted(value);
            match name.rsplit(|&byte| byte == b'.').next().unwrap_or(name) {
                // ECS goes deepest, with `http.response.status_code`.
                b"req" | b"res" | b"request" | b"response" | b"http" | b"httpRequest" | b"url"
                    if value.starts_with(b"{") =>
                {
                    if depth < 2 {
                        self.collect(value, depth + 1);
                    }
                }
                b"status" | b"status_code" | b"statusCode" | b"response_code"
                | b"DownstreamStatus"
                    if is_status(bare) =>
                {
                    self.status = bare;
                }
                b"method" | b"request_method" | b"requestMethod" | b"RequestMethod" => {
                    self.method = bare;
                }
                b"request" | b"path" | b"uri" | b"url" | b"request_uri" | b"requestUrl"
                | b"RequestPath" => self.target = bare,
                _ => {}
            }
        }
    }

    pub fn names_protocol(&self) -> bool {
        let last = self.target.rsplit(|&byte| byte == b' ').next();
        last.is_some_and(|word| word.starts_with(b"HTTP/"))
    }

    /// The message, if the server was at fault. The query is left out, since it differs from one
    /// request to the next and may hold a token.
    pub fn failure(&self) -> Option<String> {
        self.status.strip_prefix(b"5")?;
        let [method, target, status] =
            [self.method, self.target, self.status].map(String::from_utf8_lossy);
        let target = target.split('?').next()?.split(" HTTP/").next()?;
        let target = target.strip_prefix(&*method).unwrap_or(target).trim();
        let request = format!("{method} {target}");
        Some(format!("{} returned {status}", request.trim()))
    }
}

fn is_status(text: &[u8]) -> bool {
    matches!(text, [b'1'..=b'5', b'0'..=b'9', b'0'..=b'9'])
}

/// A quick test, which spares most lines of JSON the search for a status.
pub fn may_hold_failure(json: &[u8]) -> bool {
    memchr::memchr_iter(b'5', json).any(|at| {
        matches!(
            json[at.saturating_sub(1)..],
            [
                b':' | b'"' | b' ',
                _,
                b'0'..=b'9',
                b'0'..=b'9',
                b',' | b'}' | b'"' | b' ',
                ..
            ]
        )
    })
}
