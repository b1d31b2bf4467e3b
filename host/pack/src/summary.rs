//! A description for a file that has none.

use prompthost_core::model::text::shortened;

use crate::dialect::Dialect;

/// As much of a first line as a client's menu shows.
const LENGTH: usize = 200;

/// Headings that name a part of the prompt, and so say nothing about it.
const PARTS: [&str; 22] = [
    "and",
    "arguments",
    "background",
    "context",
    "description",
    "goal",
    "goals",
    "identity",
    "input",
    "instructions",
    "introduction",
    "objective",
    "output",
    "overview",
    "prompt",
    "purpose",
    "role",
    "steps",
    "system",
    "task",
    "usage",
    "your",
];

/// The first heading or line that says more than the prompt's `name`.
pub fn summary(body: &str, name: &str, dialect: Dialect) -> Option<String> {
    const MARKUP: [&str; 6] = ["<!--", "{%", "{#", "{{", "```", "$ARGUMENTS"];
    let is_text = |line: &&str| {
        line.contains(char::is_alphanumeric) && !MARKUP.iter().any(|it| line.starts_with(it))
    };
    let mut lines = body.lines().map(str::trim).filter(is_text);
    let name = letters(name.rsplit('.').next().unwrap_or_default());
    let repeats_name = |line: &str| line.starts_with('#') && letters(line) == name;
    let telling = lines
        .clone()
        .filter(|line| !names_a_part(line) && !repeats_name(line));
    let found = match dialect {
        Dialect::Fabric => purpose(telling.clone()),
        _ => None,
    };
    let line = found.or(telling.clone().next()).or(lines.next())?;
    Some(shortened(line.trim_start_matches(['#', ' ']), LENGTH).into())
}

fn letters(text: &str) -> String {
    text.to_lowercase()
        .replace(|c: char| !c.is_alphanumeric(), "")
}

fn names_a_part(line: &str) -> bool {
    let words = line.split(|c: char| !c.is_alphanumeric());
    let mut words = words.filter(|word| !word.is_empty());
    line.starts_with('#') && words.all(|word| PARTS.iter().any(|it| it.eq_ignore_ascii_case(word)))
}

/// A fabric pattern starts by telling the model who it is, and only then what to do.
fn purpose<'a>(lines: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    const SENTENCES_TRIED: usize = 12;
    const FILLER: [&str; 6] = [
        "deep breath",
        "step back",
        "step by step",
        "step-by-step",
        " IQ",
        "meticulous",
    ];
    const DEEDS: [&str; 8] = [
        " that ", " who ", " at ", " in ", " on ", " to ", " for ", " with ",
    ];
    let prose = lines.filter(|line| !line.starts_with(['#', '/']));
    let sentences =
        prose.flat_map(|line| line.trim_start_matches(['-', ' ']).split_inclusive(". "));
    let says_what_it_does = |sentence: &&str| {
        !FILLER.iter().any(|it| sentence.contains(it))
            && (!sentence.starts_with("You are") || DEEDS.iter().any(|it| sentence.contains(it)))
    };
    let found = sentences.take(SENTENCES_TRIED).find(says_what_it_does);
    found.map(str::trim_end)
}
