//! Finds what a file's own tool would act on, and a plugin leaves as text or ignores.

use std::sync::LazyLock;

use prompthost_core::model::text::quoted;
use regex::Regex;

use crate::{
    dialect::Dialect,
    front_matter::Document,
    placeholders::Positional,
    report::{Remark, line_at},
};

/// Front matter that steers the client. An MCP prompt has no way to say any of it.
const CLIENT_KEYS: [&str; 12] = [
    "agent",
    "allowed-tools",
    "applyto",
    "context",
    "disallowed-tools",
    "effort",
    "handoffs",
    "hooks",
    "mcp-servers",
    "mode",
    "model",
    "tools",
];

struct Feature {
    dialects: &'static [Dialect],
    /// Its first group is the text to show.
    pattern: Regex,
    /// Whether its tool acts on it inside fenced code too.
    in_code: bool,
    consequence: &'static str,
}

fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the patterns in this file are valid")
}

static FEATURES: LazyLock<Vec<Feature>> = LazyLock::new(|| {
    use Dialect::{Fabric, Gemini, Markdown, Skill, VsCode};
    const CLAUDE: &[Dialect] = &[Markdown, Skill];
    const NOT_RUN: &str = "stays as text; the command is not run";
    const NOT_READ: &str = "stays as text; the file is not read";
    const NOT_FILLED: &str = "stays as text; only its own tool can fill it in";
    const FILE: &str = r"(?:^|\s)(@(?:[.~]{1,2}/[\w./-]*\w|[\w./-]*/[\w.-]*\.[a-zA-Z]\w*|[\w.-]+\.(?:md|json|txt|toml|ya?ml|[jt]sx?|py|rs|go)\b|\$(?:ARGUMENTS|\d)))";
    const EDITOR: &str =
        r"(\$\{(?:workspaceFolder\w*|selection|selectedText|file(?:Basename\w*|Dirname)?)\})";
    let features: [(&[Dialect], &str, bool, &str); 9] = [
        (CLAUDE, r"(?m)(?:^|\s)(!`[^`\n]+`|```!$)", true, NOT_RUN),
        (CLAUDE, FILE, false, NOT_READ),
        (CLAUDE, r"(\$\{CLAUDE_\w+\})", true, NOT_FILLED),
        (&[Gemini], r"(!\{[^}\n]*\}?)", true, NOT_RUN),
        (&[Gemini], r"(@\{[^}\n]*\})", true, NOT_READ),
        (&[VsCode], EDITOR, true, NOT_FILLED),
        (&[VsCode], r"(#tool:[\w./-]*\w)", false, NOT_FILLED),
        (
            &[VsCode],
            r"(#file:\S+|\[[^\]\n]*\]\(\.\.?/[^)\n]+\))",
            false,
            NOT_READ,
        ),
        (&[Fabric], r"(\{\{[\w:.-]+\}\})", true, NOT_FILLED),
    ];
    let feature = |(dialects, pattern, in_code, consequence)| Feature {
        dialects,
        pattern: regex(pattern),
        in_code,
        consequence,
    };
    features.into_iter().map(feature).collect()
});

/// At most one remark for each kind of loss, at its first line.
pub fn find(document: &Document, dialect: Dialect, positional: Positional) -> Vec<Remark> {
    let mut losses = Vec::from_iter(client_keys(document));
    if let Some(field) = document.field("arguments")
        && dialect != Dialect::Jinja
        && field.has_maps()
    {
        losses.push(field.problem("these are declared only in a file with `template: jinja`"));
    }
    let prose = without_fenced_code(document.body);
    let remark = |text: &str, at: usize, message: String| {
        let line = document.body_line + line_at(text, at) - 1;
        Remark::at(document.path, line, message)
    };
    for feature in FEATURES.iter().filter(|f| f.dialects.contains(&dialect)) {
        let text = if feature.in_code {
            document.body
        } else {
            &prose
        };
        let found = feature.pattern.captures_iter(text).filter_map(|c| c.get(1));
        let mut found = found.filter(|found| found.as_str() != "{{input}}");
        if let Some(first) = found.next() {
            let others = match found.count() {
                0 => String::new(),
                count => format!(" (and {count} more like it)"),
            };
            let (shown, consequence) = (quoted(first.as_str()), feature.consequence);
            losses.push(remark(
                text,
                first.start(),
                format!("{shown} {consequence}{others}"),
            ));
        }
    }
    if matches!(dialect, Dialect::Markdown | Dialect::Skill) && positional == Positional::Undeclared
    {
        // A hint promises arguments, so without `$ARGUMENTS` even a `$1` in code is suspect.
        let promised = document.field("argument-hint").is_some();
        let in_code = promised && !document.body.contains("$ARGUMENTS");
        let text = if in_code { document.body } else { &prose };
        if let Some(found) = likely_positional(text, promised) {
            let message = format!(
                "{} stays as text; if it is an argument, set `positional` to the number of the \
                 first one (0 or 1), and otherwise to false",
                quoted(found.as_str())
            );
            losses.push(remark(text, found.start(), message));
        }
    }
    losses
}

fn client_keys(document: &Document) -> Option<Remark> {
    let mut fields = Vec::from_iter(CLIENT_KEYS.iter().filter_map(|key| document.field(key)));
    fields.sort_by_key(|field| field.line);
    let keys = Vec::from_iter(fields.iter().map(|field| format!("`{}`", field.key)));
    let message = format!("{} cannot be set by an MCP prompt", keys.join(", "));
    Some(Remark::at(document.path, fields.first()?.line, message))
}

/// The first `$0` or `$1`, unless the text seems to speak of money.
fn likely_positional(text: &str, promised: bool) -> Option<regex::Match<'_>> {
    static AMOUNT: LazyLock<Regex> = LazyLock::new(|| {
        regex(r"\\?\$\d+(?:[.,]\d+|[kKMB]\b|/[a-z]| (?:per|each|an?|[mb]illion)\b)?")
    });
    let amounts = AMOUNT
        .find_iter(text)
        .filter(|found| !found.as_str().starts_with('\\'));
    let amounts = Vec::from_iter(amounts);
    let has_prices = amounts.iter().any(|amount| amount.len() > 2);
    let first = amounts
        .into_iter()
        .find(|a| matches!(a.as_str(), "$0" | "$1"));
    first.filter(|_| promised || !has_prices)
}

/// Keeps every line break, so that line numbers hold.
fn without_fenced_code(body: &str) -> String {
    let mut prose = String::with_capacity(body.len());
    let mut in_code = false;
    for line in body.lines() {
        let content = line.trim_start();
        if content.starts_with("```") || content.starts_with("~~~") {
            in_code = !in_code;
        } else if !in_code {
            prose.push_str(line);
        }
        prose.push('\n');
    }
    prose
}

/// Whether to look for what does not carry over. Serving has nobody to tell, and no time.
#[derive(Clone, Copy)]
pub enum Losses {
    Find,
    Ignore,
}
