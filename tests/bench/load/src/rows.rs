//! What the benchmark measures.

use crate::work::{LEGACY, MODERN, Work};

pub struct Row {
    pub id: &'static str,
    pub title: &'static str,
    pub measure: Measure,
    pub transport: Transport,
    pub revision: &'static str,
    pub field: Field,
}

#[derive(Clone, Copy)]
pub enum Measure {
    Throughput {
        in_flight: usize,
    },
    /// The time to the first answer, then memory and CPU at rest.
    Start,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Transport {
    Stdio,
    Http,
}

/// Who takes part in a row.
pub enum Field {
    /// prompthost and these peers, doing the same.
    Peers(&'static [Server], Content, Work),
    /// prompthost alone, in set-ups that are each compared with the first.
    Variants(&'static [(&'static str, Content, Work)]),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Server {
    Prompthost,
    Baseline,
    HyperMcp,
    TypeScript,
    FastMcp,
    Rmcp,
}

impl Server {
    pub fn name(self) -> &'static str {
        match self {
            Self::Prompthost => "prompthost",
            Self::Baseline => "baseline",
            Self::HyperMcp => "hyper-mcp",
            Self::TypeScript => "TypeScript SDK",
            Self::FastMcp => "FastMCP",
            Self::Rmcp => "rmcp alone",
        }
    }
}

/// What a server is given to serve.
#[derive(Clone, Copy, PartialEq)]
pub enum Content {
    /// This component, or the peer's version of it.
    Plugin(&'static str),
    /// `bench` behind a bearer token, with metrics and the audit log on.
    Guarded,
    /// This many distinct copies of `bench`.
    Copies(usize),
    /// A long list of prompts.
    Listing,
    /// This many Markdown prompts, packed.
    Folder(u64),
}

const BENCH: Content = Content::Plugin("bench");
const STDIO_PEERS: &[Server] = &[Server::HyperMcp, Server::TypeScript];
/// For the rows that also show what the protocol's library takes by itself.
const WITH_RMCP: &[Server] = &[Server::HyperMcp, Server::TypeScript, Server::Rmcp];
const HTTP_PEERS: &[Server] = &[Server::TypeScript, Server::FastMcp];

const fn stdio(id: &'static str, title: &'static str, field: Field) -> Row {
    let measure = Measure::Throughput { in_flight: 32 };
    // hyper-mcp speaks no later revision.
    Row {
        id,
        title,
        measure,
        transport: Transport::Stdio,
        revision: LEGACY,
        field,
    }
}

const fn http(id: &'static str, title: &'static str, field: Field) -> Row {
    Row {
        transport: Transport::Http,
        revision: MODERN,
        ..stdio(id, title, field)
    }
}

const fn peers(work: Work) -> Field {
    Field::Peers(STDIO_PEERS, BENCH, work)
}

pub const ROWS: &[Row] = &[
    stdio(
        "review",
        "stdio `review`",
        Field::Peers(WITH_RMCP, BENCH, Work::Review),
    ),
    stdio(
        "plan",
        "stdio `plan`",
        Field::Peers(WITH_RMCP, BENCH, Work::Plan),
    ),
    Row {
        revision: MODERN,
        ..stdio(
            "modern",
            "stdio `review`, 2026-07-28",
            Field::Peers(&[Server::TypeScript], BENCH, Work::Review),
        )
    },
    http(
        "http",
        "HTTP `review`",
        Field::Peers(HTTP_PEERS, BENCH, Work::Review),
    ),
    Row {
        revision: LEGACY,
        ..http(
            "sessions",
            "HTTP `review`, legacy sessions",
            Field::Peers(HTTP_PEERS, BENCH, Work::Review),
        )
    },
    http(
        "python",
        "HTTP `greet`, written in Python",
        Field::Peers(
            &[Server::FastMcp],
            Content::Plugin("python-example"),
            Work::Greet,
        ),
    ),
    stdio("read", "resource read", peers(Work::Read)),
    stdio("complete", "completion", peers(Work::Complete)),
    stdio(
        "list",
        "`prompts/list` of 1,000",
        Field::Peers(STDIO_PEERS, Content::Listing, Work::List),
    ),
    Row {
        measure: Measure::Throughput { in_flight: 1 },
        ..stdio("single", "`review`, one in flight", peers(Work::Review))
    },
    Row {
        measure: Measure::Start,
        ..stdio("start", "1 plugin", peers(Work::Review))
    },
    Row {
        measure: Measure::Start,
        ..stdio(
            "many",
            "200 plugins",
            Field::Peers(&[Server::HyperMcp], Content::Copies(200), Work::Review),
        )
    },
    http(
        "guarded",
        "HTTP `review`, auth, metrics and audit",
        Field::Variants(&[
            ("off", BENCH, Work::Review),
            ("on", Content::Guarded, Work::Review),
        ]),
    ),
    stdio(
        "languages",
        "a prompt by its plugin's language",
        Field::Variants(&[
            ("Rust", BENCH, Work::Review),
            ("Python", Content::Plugin("python-example"), Work::Greet),
            (
                "TypeScript",
                Content::Plugin("typescript-example"),
                Work::Greet,
            ),
        ]),
    ),
    stdio(
        "packed",
        "a prompt from a packed folder",
        Field::Variants(&[
            ("10 prompts", Content::Folder(10), Work::Packed(10)),
            (
                "10,000 prompts",
                Content::Folder(10_000),
                Work::Packed(10_000),
            ),
        ]),
    ),
];
