//! Finds what a file's own tool would act on, and a plugin leaves as text or ignores.

use std::{
    cell::LazyCell,
    collections::HashSet,
    ops::Range,
    sync::{LazyLock, OnceLock},
};

use prompthost_core::model::text::quoted;
use regex::Regex;

use crate::{
    context::{Context, fenced_code, is_within},
    dialect::Dialect,
    front_matter::Document,
    positional::Positional,
    report::{Remark, Topic, line_at},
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
    topic: Topic,
    /// Text that each match holds. Most libraries so never pay for compiling the pattern.
    sign: &'static str,
    /// Its first group is the text to show.
    pattern: &'static str,
    /// Whether its tool acts on it inside fenced code too.
    in_code: bool,
}

fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the patterns in this file are valid")
}

const FEATURES: [Feature; 16] = {
    use Dialect::{Fabric, Gemini, Markdown, Skill, VsCode};
    use Topic::{FileReference, Placeholder, ShellLine, Subagent};
    const CLAUDE: &[Dialect] = &[Markdown, Skill];
    const FILE: &str = r"(?:^|\s)(@(?:[.~]{1,2}/[\w./-]*\w|[\w./-]*/[\w.-]*\.[a-zA-Z]\w*|[\w.-]+\.(?:md|json|txt|toml|ya?ml|[jt]sx?|py|rs|go)(?-u:\b)|\$(?:ARGUMENTS|\d)))";
    const EDITOR: &str =
        r"(?-u)(\$\{(?:workspaceFolder\w*|selection|selectedText|file(?:Basename\w*|Dirname)?)\})";
    const SUBAGENT: &str = r#"(?-u)(subagent_type(?:["']? ?[=:] ?["'`]?[\w:-]+["'`]?)?)"#;
    const fn feature(
        dialects: &'static [Dialect],
        topic: Topic,
        sign: &'static str,
        pattern: &'static str,
        in_code: bool,
    ) -> Feature {
        Feature {
            dialects,
            topic,
            sign,
            pattern,
            in_code,
        }
    }
    [
        feature(CLAUDE, ShellLine, "!`", r"(?:^|\s)(!`[^`\n]+`)", true),
        feature(CLAUDE, ShellLine, "```!", r"(?m)(```!)$", true),
        feature(CLAUDE, FileReference, "@", FILE, false),
        feature(CLAUDE, Subagent, "subagent_type", SUBAGENT, true),
        feature(
            CLAUDE,
            Placeholder,
            "${CLAUDE_",
            r"(?-u)(\$\{CLAUDE_\w+\})",
            true,
        ),
        feature(CLAUDE, Placeholder, "{{args}}", r"(\{\{args\}\})", false),
        feature(
            CLAUDE,
            Placeholder,
            "${input:",
            r"(\$\{input:[^}\n]*\})",
            false,
        ),
        feature(CLAUDE, Placeholder, "${", EDITOR, false),
        feature(
            &[Gemini, VsCode],
            Placeholder,
            "$ARGUMENTS",
            r"(\$ARGUMENTS)",
            true,
        ),
        feature(&[Gemini], ShellLine, "!{", r"(!\{[^}\n]*\}?)", true),
        feature(&[Gemini], FileReference, "@{", r"(@\{[^}\n]*\})", true),
        feature(&[VsCode], Placeholder, "${", EDITOR, true),
        feature(
            &[VsCode],
            Placeholder,
            "#tool:",
            r"(?-u)(#tool:[\w./-]*\w)",
            false,
        ),
        feature(&[VsCode], FileReference, "#file:", r"(#file:\S+)", false),
        feature(
            &[VsCode],
            FileReference,
            "](.",
            r"(\[[^\]\n]*\]\(\.\.?/[^)\n]+\))",
            false,
        ),
        feature(
            &[Fabric],
            Placeholder,
            "{{",
            r"(?-u)(\{\{[\w:.-]+\}\})",
            true,
        ),
    ]
};

fn consequence(topic: Topic) -> &'static str {
    match topic {
        Topic::ShellLine => "stays as text; the command is not run",
        Topic::FileReference => "stays as text; the file is not read",
        Topic::Subagent => "calls for a subagent, which the client may not have",
        _ => "stays as text; only its own tool can fill it in",
    }
}

/// At most one remark for each kind of loss, at its first line.
pub fn find(
    document: &Document,
    dialect: Dialect,
    positional: &Positional,
    context: &Context,
    agents: &HashSet<&str>,
) -> Vec<Remark> {
    static PATTERNS: [OnceLock<Regex>; FEATURES.len()] = [const { OnceLock::new() }; _];
    let mut losses = Vec::from_iter(client_keys(document));
    if let Some(field) = document.field("arguments")
        && dialect != Dialect::Jinja
        && field.has_maps()
    {
        let problem = field.problem("these are declared only in a file with `template: jinja`");
        losses.push(problem.about(Topic::Placeholder));
    }
    let body = document.body;
    let code = LazyCell::new(|| fenced_code(body));
    let has = |sign: &str| memchr::memmem::find(body.as_bytes(), sign.as_bytes()).is_some();
    let remark = |at: usize, topic: Topic, message: String| {
        let line = document.body_line + line_at(body, at) - 1;
        Remark::at(document.path, line, message).about(topic)
    };
    for (feature, pattern) in FEATURES.iter().zip(&PATTERNS) {
        if !feature.dialects.contains(&dialect) || !has(feature.sign) {
            continue;
        }
        let pattern = pattern.get_or_init(|| regex(feature.pattern));
        let found = pattern.captures_iter(body).filter_map(|c| c.get(1));
        let mut found = found.filter(|found| {
            found.as_str() != "{{input}}"
                && !context.has(found.start())
                && (feature.in_code || !is_within(&code, found.start()))
        });
        if let Some(first) = found.next() {
            let others = match found.count() {
                0 => String::new(),
                count => format!(" (and {count} more like it)"),
            };
            let (shown, consequence) = (quoted(first.as_str()), consequence(feature.topic));
            let message = format!("{shown} {consequence}{others}");
            losses.push(remark(first.start(), feature.topic, message));
        }
    }
    let has_subagent = losses.iter().any(|it| it.topic == Topic::Subagent);
    if let Some((at, name)) = named_agent(body, agents).filter(|_| !has_subagent) {
        let message = format!("{} {}", quoted(name), consequence(Topic::Subagent));
        losses.push(remark(at, Topic::Subagent, message));
    }
    let is_claudes = matches!(dialect, Dialect::Markdown | Dialect::Skill);
    if is_claudes && *positional == Positional::Undeclared && (has("$0") || has("$1")) {
        let is_hinted = document.field("argument-hint").is_some();
        if let Some(found) = likely_positional(body, &code).filter(|_| !is_hinted) {
            let message = format!(
                "{} stays as text; if it is an argument, add an `argument-hint`, and otherwise \
                 set `positional` to false",
                quoted(found.as_str())
            );
            losses.push(remark(found.start(), Topic::Placeholder, message));
        }
    }
    losses
}

/// The first of the library's `agents` that is named just before the word "agent".
fn named_agent<'a>(body: &'a str, agents: &HashSet<&str>) -> Option<(usize, &'a str)> {
    agents.iter().next()?;
    memchr::memmem::find_iter(body.as_bytes(), "agent").find_map(|at| {
        let before = &body[..at];
        let before = before.strip_suffix("sub").unwrap_or(before);
        let before = before.strip_suffix(' ')?.trim_end_matches(['`', '*', '"']);
        let name = before.rsplit([' ', '\n', '`', '*', '"', ':']).next()?;
        agents.contains(name).then_some((at, name))
    })
}

/// A skill's script reaches the client as a resource, and not as a file on its disk.
pub fn is_script(path: &str) -> bool {
    const ENDINGS: [&str; 8] = [".py", ".sh", ".js", ".mjs", ".cjs", ".ts", ".ps1", ".rb"];
    path.starts_with("scripts/") || ENDINGS.iter().any(|ending| path.ends_with(ending))
}

fn client_keys(document: &Document) -> Option<Remark> {
    let mut fields = Vec::from_iter(CLIENT_KEYS.iter().filter_map(|key| document.field(key)));
    fields.sort_by_key(|field| field.line);
    let keys = Vec::from_iter(fields.iter().map(|field| format!("`{}`", field.key)));
    let message = format!("{} cannot be set by an MCP prompt", keys.join(", "));
    Some(Remark::at(document.path, fields.first()?.line, message).about(Topic::ClientKey))
}

/// The first `$0` or `$1`, unless the text seems to speak of money.
fn likely_positional<'a>(text: &'a str, code: &[Range<usize>]) -> Option<regex::Match<'a>> {
    static AMOUNT: LazyLock<Regex> = LazyLock::new(|| {
        regex(r"\\?\$\d+(?:[.,]\d+|[kKMB]\b|/[a-z]| (?:per|each|an?|[mb]illion)\b)?")
    });
    let amounts = AMOUNT
        .find_iter(text)
        .filter(|found| !found.as_str().starts_with('\\') && !is_within(code, found.start()));
    let amounts = Vec::from_iter(amounts);
    let has_prices = amounts.iter().any(|amount| amount.len() > 2);
    let first = amounts
        .into_iter()
        .find(|a| matches!(a.as_str(), "$0" | "$1"));
    first.filter(|_| !has_prices)
}
