//! OpenCode.
//!
//! It asks for a prompt with `$1`, `$2` as the values, joins the texts of the answer, and runs the
//! result as a template of its own. In this order, it fills in `$N` and `$ARGUMENTS`, runs every
//! ``!`command` `` without asking, and attaches every `@file`. The template has no escapes, so we
//! break each of these up with a character that has no width.

use std::{borrow::Cow, sync::LazyLock};

use prompthost_core::model::{Object, Prompt, text::quoted};
use regex::{Captures, Regex};
use serde_json::json;

use super::{
    names::NameRules,
    native::{Commands, Format, Names, Native, Place, SHARED_SKILLS, Syntax},
    quirks::{Loses, Quirks, Typing},
    setup::{Entry, Setup, Variables, xdg_config},
};

pub const QUIRKS: Quirks = Quirks {
    name: "opencode",
    typing: Typing::Template,
    loses: Loses::AllButText,
    names: Some(NameRules::Ascii { also: &['-'] }),
};

/// Stands for the typed text until [`template`] has escaped what is around it. A plugin that
/// writes it gains nothing: each one is guarded like ours.
pub const TYPED_TEXT: &str = "\u{f8ff}typed text\u{f8ff}";

/// For a model that gets escaped text.
pub const ESCAPE_NOTICE: &str = "In prompts, a zero-width character may follow $, ! or @. \
    Leave it out of any code or command that you copy.";

pub const WORD_JOINER: &str = "\u{2060}";
/// JavaScript counts it as white space, so no file name can run through it.
pub const ZERO_WIDTH_SPACE: &str = "\u{feff}";

fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the patterns in this file are valid")
}

/// Whether these are the placeholders that OpenCode sends, also through a gateway.
pub fn are_placeholders(prompt: &Prompt, given: &Object) -> bool {
    let mut listed = prompt.listed_arguments().zip(1..);
    !given.is_empty()
        && prompt.listed_arguments().count() == given.len()
        && listed.all(|(it, n)| {
            given
                .get(&it.name)
                .is_some_and(|value| *value == format!("${n}"))
        })
}

/// A template that OpenCode turns back into `text`, with what was typed for each [`TYPED_TEXT`].
pub fn template(text: &str) -> String {
    let last_backtick = text.rfind('`');
    let (mut template, mut at) = (String::with_capacity(text.len()), 0);
    for piece in text.split(TYPED_TEXT) {
        let mut rest = piece;
        if at > 0 {
            // The typed text may be empty, or may itself start or end a pattern.
            if template.ends_with(['!', '@']) {
                template.push_str(ZERO_WIDTH_SPACE);
            }
            template.push_str("$ARGUMENTS");
            rest = close_typed_text(&mut template, piece, last_backtick >= Some(at));
        }
        template.push_str(&escape(rest));
        at += piece.len() + TYPED_TEXT.len();
    }
    template
}

/// Keeps what follows the typed text out of a command or file name that it leaves open.
/// Returns what is left of `next`.
fn close_typed_text<'a>(template: &mut String, next: &'a str, has_backtick: bool) -> &'a str {
    static CONTINUES: LazyLock<Regex> = LazyLock::new(|| regex(r#"\A(?:[^\s>"')\]},:;.]|\.\S)"#));
    if CONTINUES.is_match(next) {
        template.push_str(ZERO_WIDTH_SPACE);
    }
    // Typing `println!` opens a command, which would run up to our next backtick. Two of them end
    // it before any word of ours, and cannot start another.
    let words = next.trim_start_matches([' ', '\n', '>', '"', '\'', ')', ']', '}', ',', ':', '.']);
    if !has_backtick || words.starts_with('`') && !words.starts_with("`@") {
        return next;
    }
    template.extend([&next[..next.len() - words.len()], "``"]);
    words
}

/// `text` with nothing left in it that OpenCode would fill in, run or read.
pub fn escape(text: &str) -> Cow<'_, str> {
    // An `@` after a letter, a digit or a backtick is safe, and so are mail addresses.
    static ACTIVE: LazyLock<Regex> =
        LazyLock::new(|| regex(r"\$(?:[0-9]|ARGUMENTS)|!`|(?-u:\B)@+"));
    break_up(&ACTIVE, text)
}

/// The same for references to files alone, which other clients spell alike.
pub fn escape_files(text: &str) -> Cow<'_, str> {
    static ACTIVE: LazyLock<Regex> = LazyLock::new(|| regex(r"(?-u:\B)@+"));
    break_up(&ACTIVE, text)
}

fn break_up<'a>(active: &Regex, text: &'a str) -> Cow<'a, str> {
    active.replace_all(text, |found: &Captures| {
        let found = found.get_match();
        let (before, after) = (&text[..found.start()], &text[found.end()..]);
        let (sign, rest) = found.as_str().split_at(1);
        if sign != "@" {
            return [sign, WORD_JOINER, rest].concat();
        }
        let names_nothing = after.starts_with([' ', '\t', '\r', '\n']);
        match rest.is_empty() && (before.ends_with('`') || names_nothing) {
            true => sign.into(),
            false => [sign, ZERO_WIDTH_SPACE].concat().repeat(found.len()),
        }
    })
}

/// Says what OpenCode would run or read first, if it got `text` unescaped. Only a name that looks
/// like a file's counts, since most others are people and decorators.
pub fn first_hazard(text: &str) -> Option<String> {
    static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| regex(r"\$(?:[0-9]+|ARGUMENTS)"));
    static COMMAND: LazyLock<Regex> = LazyLock::new(|| regex(r"!`[^`]+`"));
    static FILE: LazyLock<Regex> = LazyLock::new(|| {
        regex(r"(?:\A|[^0-9A-Za-z_`])(@(?:[^\s`,]*[./$][\w./$-]*[\w/]|[A-Z]{4,}\b|[A-Z]\w+file\b))")
    });
    let filled = PLACEHOLDER.replace_all(text, "");
    let texts = [text, &filled];
    if let Some(command) = texts.iter().find_map(|text| COMMAND.find(text)) {
        return Some(format!("would run {}", quoted(command.as_str())));
    }
    let file = texts.iter().find_map(|text| FILE.captures(text))?;
    Some(format!("would read {}", quoted(&file[1])))
}

const NATIVE: Native = Native {
    skills: &SHARED_SKILLS,
    own_skills: &[Place {
        user: || Some(xdg_config()?.join("opencode/skills")),
        project: ".opencode/skills",
    }],
    commands: Some(&Commands {
        place: Place {
            user: || Some(xdg_config()?.join("opencode/commands")),
            project: ".opencode/commands",
        },
        format: Format::Markdown,
        // It expands `$&` and `$$` in the text for `$ARGUMENTS`, but not in a text that it appends.
        syntax: Syntax::SKILL,
        names: Names::AnyWord { reserved: "" },
    }),
};

pub const SETUP: Setup = Setup {
    id: "opencode",
    title: "OpenCode",
    program: "opencode",
    usual_file: "~/.config/opencode/opencode.json",
    file: || {
        // It reads both, and the first wins.
        let folder = xdg_config()?.join("opencode");
        let commented = Some(folder.join("opencode.jsonc")).filter(|file| file.exists());
        Some(commented.unwrap_or(folder.join("opencode.json")))
    },
    servers: "mcp",
    variables: Variables::Written("{env:", "}"),
    entry: |entry| match entry {
        Entry::Local(local) => {
            let command = Vec::from_iter([&local.command].into_iter().chain(&local.args));
            let mut entry = json!({ "type": "local", "command": command });
            if !local.env.is_empty() {
                entry["environment"] = json!(local.env);
            }
            Ok(entry)
        }
        Entry::Remote(remote) => remote.typed("remote"),
    },
    native: Some(NATIVE),
    ..Setup::USUAL
};

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_opencode_acts_on_is_changed() {
        for (text, expected) in [
            (
                "a@b.example, `@x`, @ home, $x, hi! `ls`",
                "a@b.example, `@x`, @ home, $x, hi! `ls`",
            ),
            (
                "It costs $5, not $ARGUMENTS",
                "It costs $·5, not $·ARGUMENTS",
            ),
            ("!`ls` !$9`ls`", "!·`ls` !$·9`ls`"),
            (
                "@a (@~/b) 看@c `@@d a@@e @@ -1",
                "@°a (@°~/b) 看@°c `@°@°d a@@°e @°@° -1",
            ),
            ("<<T>> and T.", "<<$ARGUMENTS>> and $ARGUMENTS."),
            ("!T`ls`", "!°$ARGUMENTS°`ls`"),
            ("@T.env T@b", "@°$ARGUMENTS°.env $ARGUMENTS°@°b"),
            ("```\nT\n```", "```\n$ARGUMENTS\n```"),
            ("<<T>>; ls `", "<<$ARGUMENTS>>``; ls `"),
        ] {
            let made = template(
                &text
                    .replace("NTS", "\0")
                    .replace('T', TYPED_TEXT)
                    .replace('\0', "NTS"),
            );
            let shown = made
                .replace(WORD_JOINER, "·")
                .replace(ZERO_WIDTH_SPACE, "°");
            assert_eq!(shown, expected);
        }
    }
}
