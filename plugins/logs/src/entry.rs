//! What one line of a log says: its time, its level and its message.

use std::{borrow::Cow, ops::Range};

use crate::{
    access::{self, Request},
    json,
    level::{self, Level, Scale, Severity},
    record::Record,
    time::{Calendar, Stamp},
    trace,
    window::Window,
};

/// How far into a line of text its timestamp may start, and how far after that its level.
const TIME_WITHIN: usize = 64;
const LEVEL_WITHIN: usize = 100;
/// How long the text before a line's JSON, or before an access log's bracket, may be.
const LONGEST_PREFIX: usize = 256;
/// Lines within lines. Three are a shipper's around Docker's around a program's.
const MOST_LAYERS: u8 = 4;
/// Docker splits a longer line over several records.
const DOCKER_CHUNK: usize = 16 * 1024;

pub struct Line<'a> {
    pub stamp: Option<Stamp>,
    pub body: Body<'a>,
}

pub enum Body<'a> {
    /// Not read, since its time lies outside the window.
    Skipped,
    Fine,
    Problem(Problem<'a>),
    UnknownLevel,
    /// A level that is a number on no known scale.
    UnknownScale,
    /// Text with no level, which may be part of a stack trace.
    Plain(Cow<'a, [u8]>),
}

pub struct Problem<'a> {
    pub severity: Severity,
    pub message: Cow<'a, str>,
    pub trace: Option<Cow<'a, str>>,
}

impl<'a> Body<'a> {
    fn problem(severity: Severity, message: Cow<'a, str>) -> Self {
        Self::Problem(Problem {
            severity,
            message,
            trace: None,
        })
    }

    fn of_request(request: &Request) -> Self {
        let failed = |message: String| Self::problem(Severity::Error, message.into());
        request.failure().map_or(Self::Fine, failed)
    }

    fn into_owned(self) -> Body<'static> {
        match self {
            Self::Skipped => Body::Skipped,
            Self::Fine => Body::Fine,
            Self::Problem(problem) => Body::Problem(Problem {
                severity: problem.severity,
                message: problem.message.into_owned().into(),
                trace: problem.trace.map(|trace| trace.into_owned().into()),
            }),
            Self::UnknownLevel => Body::UnknownLevel,
            Self::UnknownScale => Body::UnknownScale,
            Self::Plain(text) => Body::Plain(text.into_owned().into()),
        }
    }
}

/// Reads the lines of one file, in order.
pub struct Parser<'a> {
    calendar: &'a Calendar,
    window: Window,
    scale: Option<Scale>,
    /// Whether a container's last line to stdout, and to stderr, goes on in its next record.
    unfinished: [bool; 2],
}

impl<'c> Parser<'c> {
    pub fn new(calendar: &'c Calendar, window: Window, scale: Option<Scale>) -> Self {
        Self {
            calendar,
            window,
            scale,
            unfinished: [false; 2],
        }
    }

    pub fn read<'a>(&mut self, line: &'a [u8]) -> Line<'a> {
        // A JSON array, or a member of indented JSON, would pass for one entry of text.
        if line.starts_with(b"[{")
            || (line.starts_with(b" ") && line.trim_ascii_start().starts_with(b"\""))
        {
            let body = Body::Plain(line.into());
            return Line { stamp: None, body };
        }
        let mut stamp = None;
        let body = self.layer(line, &mut stamp, 0);
        // JSON may have its time under a name that is not known.
        if stamp.is_none() && json_start(line).is_some() {
            stamp = self.find_time(line).map(|(stamp, _)| stamp);
        }
        Line { stamp, body }
    }

    /// Sets `stamp` unless a layer further out has: a container's runtime always names its zone.
    fn layer<'a>(&mut self, line: &'a [u8], stamp: &mut Option<Stamp>, depth: u8) -> Body<'a> {
        if depth >= MOST_LAYERS {
            Body::UnknownLevel
        } else if line.starts_with(b"{\"") {
            self.json(line, stamp, depth)
        } else {
            self.text(line, stamp, depth)
        }
    }

    fn is_outside(&self, stamp: Option<Stamp>) -> bool {
        stamp.is_some_and(|stamp| !self.window.meets(stamp.span()))
    }

    fn find_time(&self, line: &[u8]) -> Option<(Stamp, Range<usize>)> {
        let parse = |at: usize| {
            let (stamp, length) = self.calendar.parse(&line[at..])?;
            Some((stamp, at..at + length))
        };
        let starts_word = |at: &usize| {
            line[*at].is_ascii_alphanumeric() && (*at == 0 || !line[at - 1].is_ascii_alphanumeric())
        };
        let mut starts = (0..line.len().min(TIME_WITHIN)).filter(starts_word);
        starts.find_map(parse).or_else(|| {
            // An access log has a host, an address and a user first.
            let bracket = memchr::memchr(b'[', &line[..line.len().min(LONGEST_PREFIX)])?;
            parse(bracket + 1).filter(|(_, place)| line[place.end..].starts_with(b"] \""))
        })
    }

    fn text<'a>(&mut self, line: &'a [u8], stamp: &mut Option<Stamp>, depth: u8) -> Body<'a> {
        let found = self.find_time(line);
        let found = found.filter(|(_, place)| json_start(&line[..place.start]).is_none());
        *stamp = stamp.or(found.as_ref().map(|(stamp, _)| *stamp));
        if self.is_outside(*stamp) {
            return Body::Skipped;
        }
        let time = found.map_or(0..0, |(_, place)| place);
        let rest = &line[time.end..];
        let quote = memchr::memchr(b'"', rest).map(|at| time.end + at);
        // Most lines are a time and then INFO, with no request or JSON to look into.
        if (time.start, quote) == (0, None)
            && !time.is_empty()
            && let Some((Level::Fine, _)) = level::within(line, time.end..time.end + " [I".len())
        {
            return Body::Fine;
        }
        let untagged = without_tag(rest);
        let own_text = if time.is_empty() {
            Some(line)
        } else {
            untagged
        };
        if let Some(text) = own_text.filter(|text| is_part_of_trace(text)) {
            return Body::Plain(text.into());
        }
        if let Some((is_stderr, is_partial, inner)) = cri(rest) {
            return match self.goes_on(is_stderr, is_partial) {
                true => Body::Plain(Cow::default()),
                false => self.layer(inner, stamp, depth + 1),
            };
        }

        let brace = quote.and_then(|quote| brace_before(line, quote));
        let is_common_format = rest.starts_with(b"] \"");
        let request = quote
            .and_then(|quote| Request::in_text(&line[quote..]))
            .filter(|request| is_common_format || request.names_protocol());
        // Words within the JSON or the request are not the line's level.
        let head = brace.or(quote.filter(|_| request.is_some()));
        let head = &line[..head.unwrap_or(line.len())];
        let level = match level::of_klog(&line[time.start..]) {
            Some((level, length)) => Some((level, time.start + length)),
            None if is_common_format && request.is_some() => None,
            None => level::within(head, 0..time.start)
                .or_else(|| level::within(head, time.end..time.end + LEVEL_WITHIN)),
        };
        match (level, request, brace) {
            (Some((Level::Problem(severity), end)), ..) => {
                // A container's line needs no time, so one that it holds may be part of its message.
                let words = line.get(end..time.start).filter(|_| depth > 0);
                let has_words =
                    words.is_some_and(|words| words.iter().any(u8::is_ascii_alphabetic));
                let start = if has_words { end } else { end.max(time.end) };
                Body::problem(severity, message(&line[start..]))
            }
            (_, Some(request), _) => Body::of_request(&request),
            (Some((Level::Fine, _)), ..) => Body::Fine,
            (None, None, Some(brace)) => self.json(&line[brace..], stamp, depth),
            (None, None, None) if time.start > 0 && depth > 0 => Body::Plain(line.into()),
            (None, None, None) => {
                let after_time = rest.strip_prefix(b" ").unwrap_or(rest);
                Body::Plain(own_text.unwrap_or(after_time).into())
            }
        }
    }

    /// Reads only as far as it must: most lines are too old, or no problem.
    fn json<'a>(&mut self, line: &'a [u8], stamp: &mut Option<Stamp>, depth: u8) -> Body<'a> {
        let mut record = Record::default();
        record.stamp = *stamp;
        for (name, value) in json::members(line) {
            record.add(name, value, self.calendar);
            *stamp = record.stamp;
            if self.is_outside(*stamp) {
                return Body::Skipped;
            } else if stamp.is_some() && record.level(self.scale) == Some(Level::Fine) {
                break;
            }
        }
        let request = || Request::in_json(line).map(|request| Body::of_request(&request));
        let implied = record.implies_fine().then_some(Level::Fine);
        match record.level(self.scale).or(implied) {
            Some(Level::Problem(severity)) => {
                let whole = || String::from_utf8_lossy(line.trim_ascii());
                Body::Problem(Problem {
                    severity,
                    message: record.message().unwrap_or_else(whole),
                    trace: record.trace(),
                })
            }
            Some(Level::Fine) if access::may_hold_failure(line) => request().unwrap_or(Body::Fine),
            Some(Level::Fine) => Body::Fine,
            None if record.number.is_some() => Body::UnknownScale,
            None if record.states_level => Body::UnknownLevel,
            None => match record.log.and_then(json::string) {
                Some(log) => {
                    let is_partial = log.len() >= DOCKER_CHUNK && !log.ends_with('\n');
                    match self.goes_on(record.is_stderr, is_partial) {
                        true => Body::Plain(Cow::default()),
                        false => self.inner(&log, stamp, depth),
                    }
                }
                None => request().unwrap_or_else(|| match record.message() {
                    Some(text) if !text.trim().is_empty() => self.inner(&text, stamp, depth),
                    _ => Body::UnknownLevel,
                }),
            },
        }
    }

    /// A line that a string of JSON holds.
    fn inner(&mut self, text: &str, stamp: &mut Option<Stamp>, depth: u8) -> Body<'static> {
        let text = without_colors(text.as_bytes().trim_ascii_end());
        self.layer(&text, stamp, depth + 1).into_owned()
    }

    /// Whether a container's record is the rest of a line whose start has been read.
    fn goes_on(&mut self, is_stderr: bool, is_partial: bool) -> bool {
        std::mem::replace(&mut self.unfinished[usize::from(is_stderr)], is_partial)
    }
}

pub fn without_colors(text: &[u8]) -> Cow<'_, [u8]> {
    if memchr::memchr(0x1b, text).is_none() {
        return text.into();
    }
    // Stripping drops tabs too, which set off columns and indent frames.
    let columns = text.split(|&byte| byte == b'\t');
    let columns: Vec<_> = columns.map(strip_ansi_escapes::strip).collect();
    columns.join(&b'\t').into()
}

/// Frames quote code such as `except OSError as error:`, and exceptions quote other logs.
fn is_part_of_trace(line: &[u8]) -> bool {
    if trace::is_indented(line) {
        let text = line.trim_ascii_start();
        let is_in_capitals = text.iter().take(3).all(u8::is_ascii_uppercase);
        !is_in_capitals || level::within(text, 0..1).is_none()
    } else {
        trace::names_exception(line) && level::within(line, 0..1).is_none()
    }
}

/// What follows the time in Kubernetes' CRI format, such as ` stderr F db down`: whether the
/// stream is stderr, whether the line goes on, and the line.
fn cri(rest: &[u8]) -> Option<(bool, bool, &[u8])> {
    let (stream, rest) = rest.split_first_chunk()?;
    match (stream, rest) {
        (b" stdout " | b" stderr ", [tag @ (b'F' | b'P'), line @ ..]) => {
            let line = line
                .strip_prefix(b" ")
                .or(line.is_empty().then_some(line))?;
            Some((stream == b" stderr ", *tag == b'P', line))
        }
        _ => None,
    }
}

fn json_start(text: &[u8]) -> Option<usize> {
    brace_before(text, memchr::memchr(b'"', text)?)
}

fn brace_before(text: &[u8], quote: usize) -> Option<usize> {
    let prefix = text[..quote].trim_ascii_end().strip_suffix(b"{")?;
    (prefix.len() <= LONGEST_PREFIX).then_some(prefix.len())
}

/// What follows syslog's ` host program[7]: `, if `rest` starts with that.
fn without_tag(rest: &[u8]) -> Option<&[u8]> {
    let mut words = rest.splitn(4, |&byte| byte == b' ');
    matches!(words.nth(2)?, [.., b'0'..=b'9', b']', b':']).then(|| words.next().unwrap_or_default())
}

fn message(rest: &[u8]) -> Cow<'_, str> {
    let marks = rest
        .iter()
        .take_while(|byte| b" \t]):|-\",;".contains(byte));
    String::from_utf8_lossy(rest[marks.count()..].trim_ascii_end())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{time::tests::calendar, window::Timeframe};

    fn read(line: &str) -> String {
        let calendar = calendar("+00:00");
        let window = Window::recent(Timeframe::LastHour, &calendar);
        let Line { stamp, body } = Parser::new(&calendar, window, None).read(line.as_bytes());
        match body {
            _ if stamp.is_none() => "untimed".into(),
            Body::Skipped => "old".into(),
            Body::Fine => "fine".into(),
            Body::Problem(problem) => format!("{}: {}", problem.severity, problem.message),
            Body::UnknownLevel | Body::Plain(_) => "no level".into(),
            Body::UnknownScale => "no scale".into(),
        }
    }

    /// Each row is what is expected, ` <- ` and a line, with `NOW` for a recent time.
    const FORMATS: &str = r#"
error: db down <- {"log":"NOW ERROR db down\n","stream":"stderr","time":"NOW"}
error: db down <- {"log":"1999-01-01 00:00:00 IST error db down\r\n","time":"NOW"}
error: db down <- {"log":"\u001b[31mERROR\u001b[0m db down\n","time":"NOW"}
error: db down <- {"log":"{\"level\":50,\"time\":1,\"msg\":\"db down\"}\n","time":"NOW"}
error: due at NOW, not run <- {"log":"ERROR due at NOW, not run\n","time":"NOW"}
fine <- {"log":"INFO ready\n","stream":"stderr","time":"NOW"}
no level <- {"log":"listening\n","stream":"stderr","time":"NOW"}
error: db down <- NOW stderr F error db down
warning: db slow <- NOW stdout F   WARN db slow
warning: db slow <- NOW stdout F {"severity":"WARNING","message":"db slow"}
no level <- NOW stderr F     except OSError as error:
no level <- NOW stderr F db.OperationalError: FATAL: no such role
error: db down <- NOW stderr F E0101 00:10:00.000000       1 sync.go:12] db down
critical: db down <- F0101 00:10:00.000000 1 sync.go:12] db down
fine <- I0101 00:10:00.000000 1 sync.go:12] ERROR count is 0
warning: db slow <- Jan  1 00:10:00 node kubelet: W0101 00:10:00.000000 1 sync.go:12] db slow
error: lost: refused <- {"t":{"$date":"NOW"},"s":"E","msg":"lost","attr":{"error":"refused"}}
fine <- {"t":{"$date":"NOW"},"s":"D2","msg":"ping"}
no level <- {"time":"NOW","s":"F","msg":"a survey"}
error: db down <- {"log":{"level":"error"},"@timestamp":"NOW","message":"db down"}
error: x <- {"record":{"level":{"name":"ERROR"},"message":"x","time":{"timestamp":1767226200.5}}}
error: db down <- NOW api-1 {"level":50,"msg":"db down"}
error: db down <- api-1  | {"level":50,"time":"NOW","msg":"db down"}
fine <- NOW api-1 {"msg":"ERROR: none","level":"info"}
error: got {"level":"info"} <- NOW ERROR got {"level":"info"}
error: db down <- {"created":"NOW","level":"error","msg":"db down"}
error: db down <- {"time":"NOW","level":"error ","msg":"db down"}
error: db down <- NOW main [ error ] db down
error: db down <- NOW main | error   | db down
fine <- {"@t":"NOW","@mt":"ready"}
error: db down <- {"@t":"NOW","@mt":"db down","@l":"Error"}
no level <- {"time":"NOW","level":"audit","msg":"ERROR"}
no level <- NOW Alert sent to the team
fine <- NOW [7] LOG:  statement: SELECT ERROR
no scale <- {"level":1,"time":"NOW","app":"files","message":"scan done"}
no scale <- {"level":3,"time":"NOW","msg":"scan done"}
no scale <- {"level":40,"time":"NOW","message":"db down"}
error: db down <- {"short_message":"db down","timestamp":1767226200,"level":3}
error: GET /cart returned 503 <- ::1 - - [01/Jan/2026:00:10:00 +0000] "GET /cart?key=x HTTP/1.1" 503 9
fine <- error.example ::1 - - [01/Jan/2026:00:10:00 +0000] "GET /a\" 500 HTTP/1.1" 404 500 "ERROR"
fine <- ::1 - - [01/Jan/2026:00:10:00 +0000] "-" 400 0
error: GET / returned 500 <- shop.example:443 2001:db8:85a3:1:2:8a2e:370:7334 - ana@shop.example [01/Jan/2026:00:10:00 +0000] "GET / HTTP/2.0" 500 9
error: PUT /a returned 500 <- NOW stdout F INFO:     ::1:80 - "PUT /a HTTP/1.1" 500 Internal Server Error
fine <- NOW INFO sold "socks" 500 times
error: GET /a returned 502 <- {"time":"NOW","method":"GET","request":"GET /a HTTP/1.1","status":"502"}
error: GET /a returned 500 <- {"level":30,"time":"NOW","pid":1,"req":{"method":"GET","url":"/a"},"res":{"statusCode":500}}
fine <- {"time":"NOW","path":"/a","status":200,"bytes":500}
fine <- {"time":"NOW","level":"info","status":500}"#;

    fn formats() -> impl Iterator<Item = (String, String)> {
        FORMATS.trim().lines().map(|row| {
            let row = row.replace("NOW", "2026-01-01T00:10:00Z");
            let (expected, line) = row.split_once(" <- ").unwrap();
            (expected.into(), line.into())
        })
    }

    #[test]
    fn reads_containers_requests_and_nested_json() {
        for (expected, line) in formats() {
            assert_eq!(read(&line), expected, "{line}");
        }
    }

    #[test]
    fn a_line_that_is_cut_off_is_never_made_critical() {
        for (expected, line) in formats() {
            for end in 0..line.len() {
                let is_critical = read(&line[..end]).starts_with("critical");
                assert!(!is_critical || expected.starts_with("critical"), "{line}");
            }
        }
    }

    #[test]
    fn layers_have_an_end() {
        let line = "2026-01-01T00:10:00Z stdout F ".repeat(10_000) + "ERROR x";
        assert_eq!(read(&line), "no level");
    }

    #[test]
    fn reads_what_common_loggers_write() {
        for (line, expected) in [
            ("2026-01-01T00:10:00Z ERROR db down\r", "error: db down"),
            (
                "2026-01-01 00:10:00,123 - app.db - CRITICAL - db down",
                "critical: db down",
            ),
            ("[WARN] [2026-01-01 00:10:00] db slow", "warning: db slow"),
            (
                "2026/01/01 00:10:00 [error] 7#7: db down",
                "error: 7#7: db down",
            ),
            (
                "[Thu Jan 01 00:10:00.1 2026] [core:error] db down",
                "error: db down",
            ),
            (
                "Jan  1 00:10:00 web sshd[7]: fatal: db down",
                "critical: db down",
            ),
            (
                "time=2026-01-01T00:10:00Z level=error msg=down",
                "error: msg=down",
            ),
            ("2026-01-01T00:10:00Z INFO no ERROR here", "fine"),
            ("2026-01-01T00:10:00Z retrying after error", "no level"),
            ("2026-01-01T00:10:00Z GET /error: 200", "no level"),
            ("2025-12-31T23:29:59Z ERROR db down", "old"),
            ("    at main (app.js:7)", "untimed"),
            (
                r#"{"timestamp":"2026-01-01T00:10:00Z","level":"Error","message":"a \"b\""}"#,
                "error: a \"b\"",
            ),
            (
                r#"{"level":50,"time":1767226200000,"err":{"message":"down"},"msg":"db"}"#,
                "error: db: down",
            ),
            (
                r#"{"time":12,"ts":1767226200.5,"level":"warn","msg":"slow"}"#,
                "warning: slow",
            ),
            (
                r#"{"timestamp":"2026-01-01T00:10:00Z","level":"ERROR","fields":{"message":"down"}}"#,
                "error: down",
            ),
            (
                r#"{"datetime":"2026-01-01T00:10:00Z","level":500,"level_name":"CRITICAL","message":"x"}"#,
                "critical: x",
            ),
            (
                r#"{"time":"2026-01-01T00:10:00Z","level":"info","data":{"level":"error"}}"#,
                "fine",
            ),
            (
                r#"{"time":"2026-01-01T00:10:00Z","level":"error","msg":"cut sh"#,
                "error: cut sh",
            ),
            (r#"{"level":"error"}"#, "untimed"),
            (r#"[{"time":"2026-01-01T00:10:00Z"}]"#, "untimed"),
            (r#"  "time": "2026-01-01T00:10:00Z","#, "untimed"),
        ] {
            assert_eq!(read(line), expected, "{line}");
        }
    }
}
