//! Turns the line typed after a slash command into a prompt's arguments.
//!
//! Words fill the arguments in order, and the rest of the line goes, untouched, to the one that
//! takes free text. `docs/clients.md` gives the rules with examples.

use super::arguments::Rules;
use crate::model::{Argument, Object, Prompt, ValueKind, text::fold_case};

/// Last words of the names that authors give to a long text.
const LONG_TEXT_NAMES: [&str; 20] = [
    "args",
    "arguments",
    "body",
    "code",
    "content",
    "context",
    "description",
    "details",
    "diff",
    "draft",
    "error",
    "input",
    "instructions",
    "message",
    "notes",
    "prompt",
    "query",
    "question",
    "snippet",
    "text",
];

#[derive(Debug, PartialEq)]
pub struct Split {
    pub arguments: Object,
    /// The end of the line, where no argument could take it.
    pub surplus: String,
}

impl From<Object> for Split {
    fn from(arguments: Object) -> Self {
        let surplus = String::new();
        Self { arguments, surplus }
    }
}

/// The argument that takes the rest of a line: the declared one, or else the likeliest.
pub fn free_text(prompt: &Prompt) -> Option<&Argument> {
    let arguments = prompt.listed_arguments();
    let texts = arguments.filter(|it| it.kind == ValueKind::Text && it.choices.is_empty());
    // Of equals, this takes the last.
    texts.max_by_key(|argument| {
        let name = argument.name.to_lowercase();
        let last_word = name.rsplit(['_', '-', ' ', '.']).next().unwrap_or_default();
        (
            prompt.handling.free_text.as_ref() == Some(&argument.name),
            argument.suggestions.is_empty() && argument.pattern.is_none(),
            LONG_TEXT_NAMES.contains(&last_word),
            argument.is_required(),
            argument.default.is_none(),
        )
    })
}

pub fn split(prompt: &Prompt, rules: &Rules, line: &str, mut arguments: Object) -> Split {
    let mut rest = line;
    let free = free_text(prompt);
    // The only argument gets the line exactly, whatever it looks like.
    if free.is_none() || prompt.arguments.len() > 1 {
        for _ in &prompt.arguments {
            let Some((argument, value, after)) = by_name(prompt, rest) else {
                break;
            };
            arguments.insert(argument.name.clone(), value.into());
            rest = after;
        }
    }
    let is_open = |argument: &&Argument| !arguments.contains_key(&argument.name);
    let open: Vec<_> = prompt.listed_arguments().filter(is_open).collect();
    let free = open.iter().position(|it| Some(*it) == free);
    let is_all_words = open.len() > 1 && free.is_some_and(|at| is_quoted(rest, at, open.len()));
    let free = free.filter(|_| !is_all_words);
    for (index, argument) in open.iter().enumerate() {
        let Some((value, after)) = offered(argument, rest).or_else(|| word(rest)) else {
            break;
        };
        let takes_it = match free {
            None => true,
            Some(at) if index == at => false,
            Some(_) if argument.is_required() => true,
            Some(at) if after.is_empty() && open[at].is_required() => false,
            Some(at) if value.is_empty() => index < at,
            Some(at) => is_meant_for(argument, rules, value).unwrap_or(index < at),
        };
        if takes_it {
            arguments.insert(argument.name.clone(), value.into());
            rest = after;
        }
    }
    if let Some(at) = free.filter(|_| !rest.is_empty()) {
        arguments.insert(open[at].name.clone(), std::mem::take(&mut rest).into());
    }
    let surplus = rest.trim().to_owned();
    Split { arguments, surplus }
}

/// Whether an optional argument, and not the free text, should get `value`.
/// `None` where nothing that the argument declares can tell.
fn is_meant_for(argument: &Argument, rules: &Rules, value: &str) -> Option<bool> {
    if argument.kind != ValueKind::Text || !argument.choices.is_empty() {
        return Some(rules.check(argument, value.into()).is_ok());
    }
    if !argument.suggestions.is_empty() {
        return Some(argument.offers(value));
    }
    rules.check(argument, value.into()).err().map(|_| false)
}

/// Whether the line has a word at most for each of `count` arguments, with double quotes around
/// the one at `position`. The quotes then say where the free text ends.
fn is_quoted(mut line: &str, position: usize, count: usize) -> bool {
    let mut has_quotes = false;
    for index in 0..count {
        let Some((value, after)) = word(line) else {
            break;
        };
        has_quotes |=
            index == position && line.trim_start().starts_with('"') && !value.contains(['"', '\n']);
        line = after;
    }
    has_quotes && line.trim().is_empty()
}

/// A leading `--name=value`.
fn by_name<'a>(prompt: &'a Prompt, line: &'a str) -> Option<(&'a Argument, &'a str, &'a str)> {
    let (name, rest) = line.trim_start().strip_prefix("--")?.split_once('=')?;
    let argument = prompt.arguments.iter().find(|it| it.name == name)?;
    match word(rest).filter(|_| !rest.starts_with(char::is_whitespace)) {
        Some((value, after)) => Some((argument, value, after)),
        None => Some((argument, "", after_gap(rest))),
    }
}

/// The longest of the argument's choices and suggestions of several words that starts the line.
fn offered<'a>(argument: &'a Argument, line: &'a str) -> Option<(&'a str, &'a str)> {
    let line = line.trim_start();
    let values = argument.choices.iter().chain(&argument.suggestions);
    let values = values
        .map(|it| it.value.as_str())
        .filter(|it| it.contains(' '));
    let starts_line = |value: &'a str| {
        let (start, after) = line.split_at_checked(value.len())?;
        (ends_word(after) && fold_case(start) == fold_case(value))
            .then(|| (value, after_gap(after)))
    };
    values.filter_map(starts_line).max_by_key(|it| it.0.len())
}

/// The first word, or run in quotes, and what follows. Only a quote that starts a word and is
/// closed at the end of one counts, because people type sentences with apostrophes.
fn word(line: &str) -> Option<(&str, &str)> {
    let line = Some(line.trim_start()).filter(|line| !line.is_empty())?;
    let quotes = [('"', '"'), ('\'', '\''), ('“', '”')];
    let in_quotes = quotes.into_iter().find_map(|(opening, closing)| {
        let inside = line.strip_prefix(opening)?;
        let ends = inside.match_indices(closing);
        let mut ends = ends.map(|(at, quote)| (&inside[..at], &inside[at + quote.len()..]));
        ends.find(|(_, after)| ends_word(after))
    });
    let end = line.find(char::is_whitespace).unwrap_or(line.len());
    let (value, after) = in_quotes.unwrap_or(line.split_at(end));
    Some((value, after_gap(after)))
}

fn ends_word(after: &str) -> bool {
    after.chars().next().is_none_or(char::is_whitespace)
}

/// Skips the space after a word. A text that starts on a later line keeps its indentation.
fn after_gap(text: &str) -> &str {
    let gap = &text[..text.len() - text.trim_start().len()];
    &text[gap.rfind('\n').map_or(gap.len(), |at| at + 1)..]
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    /// The values in declared order and then the surplus, with `|` between them.
    fn filled(arguments: &Value, line: &str) -> String {
        let prompt: Prompt = serde_json::from_value(json!({ "arguments": arguments })).unwrap();
        let split = split(&prompt, &Rules::default(), line, Object::new());
        let value = |it: &Argument| split.arguments.get(&it.name).and_then(Value::as_str);
        let values = prompt.arguments.iter().map(|it| value(it).unwrap_or("-"));
        Vec::from_iter(values.chain([&*split.surplus])).join("|")
    }

    #[test]
    fn words_fill_arguments_and_the_free_text_takes_the_rest() {
        let values = |all: &[&str]| Value::from_iter(all.iter().map(|it| json!({ "value": it })));
        let required = |name| json!({ "name": name, "presence": "required" });
        let language = json!({ "name": "language", "suggestions": values(&["rust", "go test"]) });
        let city = json!({
            "name": "city", "presence": "required", "choices": values(&["New", "New York"]),
        });
        let days = json!({ "name": "days", "kind": "integer" });
        let only = json!([{ "name": "text" }]);
        let two = json!([required("priority"), required("title")]);
        let code_last = json!([required("language"), { "name": "code" }]);
        let code_first = json!([{ "name": "code" }, language]);
        let topic = json!([required("topic"), { "name": "tone" }]);
        let toned = json!([{ "name": "tone" }, required("text")]);
        let trip = json!([city, days]);
        for (arguments, line, expected) in [
            (&only, "\"it's\"  --text=a\n", "\"it's\"  --text=a\n|"),
            (&only, "", "-|"),
            (&two, "high the  page hangs", "high|the  page hangs|"),
            (&two, "\"New York\" 3 days", "New York|3 days|"),
            (&two, "'New York' \"3 days\"", "New York|3 days|"),
            (&two, "“New York”\u{3000}it's far", "New York|it's far|"),
            (&two, "\"a b", "\"a|b|"),
            (&two, "--title=\"a b\" low", "low|a b|"),
            (&two, "--other=1 x", "--other=1|x|"),
            (
                &code_last,
                "python \n\n  if x:\n\ty",
                "python|  if x:\n\ty|",
            ),
            (
                &code_last,
                "js \"use strict\"; f()",
                "js|\"use strict\"; f()|",
            ),
            (&code_last, "js \"a\" + \"b\"", "js|\"a\" + \"b\"|"),
            (&code_first, "def f(): pass", "def f(): pass|-|"),
            (&code_first, "Rust fn f() {}", "fn f() {}|Rust|"),
            (&code_first, "GO TEST func f()", "func f()|go test|"),
            (&code_first, "\"x = 1\" lua", "x = 1|lua|"),
            (&code_first, "--language=lua x = 1", "x = 1|lua|"),
            (&topic, "the future of work", "the future of work|-|"),
            (&toned, "hello", "-|hello|"),
            (&toned, "curt hello there", "curt|hello there|"),
            (&toned, "\"\" hello there", "|hello there|"),
            (&trip, "new york 3 by train", "New York|3|by train"),
            (&trip, "New many", "New|many|"),
            (&json!([]), " and be brief ", "and be brief"),
        ] {
            assert_eq!(filled(arguments, line), expected, "{line:?}");
        }
    }
}
