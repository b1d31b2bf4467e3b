//! Characters that a model reads and a person does not see.

use std::{fmt, sync::LazyLock};

use prompthost_core::model::text::quoted;
use regex::{Match, Regex};

static RUNS: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"[\p{Default_Ignorable_Code_Point}\p{Cc}\p{Zl}\p{Zp}--[\t\n]]+")
        .expect("the pattern is valid")
});

fn runs(text: &str) -> impl Iterator<Item = Match<'_>> {
    RUNS.find_iter(text).filter(|run| !is_spelling(text, run))
}

/// Emoji, Persian and the Indic scripts are spelled with a joiner or selector after a character.
fn is_spelling(text: &str, run: &Match) -> bool {
    const MARKS: [&str; 5] = [
        "\u{200c}",
        "\u{200d}",
        "\u{fe0e}",
        "\u{fe0f}",
        "\u{fe0f}\u{200d}",
    ];
    const KEYCAP: char = '\u{20e3}';
    MARKS.contains(&run.as_str())
        && (text[..run.start()].ends_with(|c: char| !c.is_ascii())
            || text[run.end()..].starts_with(KEYCAP))
}

/// Invisible characters in a row.
pub struct Run<'a> {
    pub text: &'a str,
    pub line: usize,
}

impl fmt::Display for Run<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let code = self.text.chars().next().map_or(0, u32::from);
        write!(f, "the invisible U+{code:04X}")?;
        // Each of Unicode's tags stands for a character of ASCII, and a model can read them.
        let ascii = |c: char| {
            u8::try_from(u32::from(c).checked_sub(0xe0000)?)
                .ok()
                .filter(u8::is_ascii)
        };
        let spelled = String::from_iter(self.text.chars().filter_map(ascii).map(char::from));
        if spelled.len() > 1 {
            write!(f, ", in tags that spell {}", quoted(&spelled))?;
        }
        Ok(())
    }
}

pub fn find(text: &str) -> impl Iterator<Item = Run<'_>> {
    let is_line_end = |run: &Match| run.as_str() == "\r" && text[run.end()..].starts_with('\n');
    let (mut line, mut done) = (1, 0);
    runs(text)
        .filter(move |run| !is_line_end(run))
        .map(move |run| {
            line += memchr::memchr_iter(b'\n', &text.as_bytes()[done..run.start()]).count();
            done = run.start();
            Run {
                text: run.as_str(),
                line,
            }
        })
}

/// Writes each of them as an escape, such as `\u{200b}`. Line feeds and tabs stay.
pub fn reveal(text: &str) -> String {
    let (mut shown, mut done) = (String::with_capacity(text.len()), 0);
    for run in runs(text) {
        shown.push_str(&text[done..run.start()]);
        shown.extend(run.as_str().escape_default());
        done = run.end();
    }
    shown + &text[done..]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ordinary_spelling_and_line_ends_are_not_invisible() {
        for text in [
            "a\r\nb\tc",
            "👩\u{200d}💻 ❤\u{fe0f}\u{200d}🔥 1\u{fe0f}\u{20e3}",
            "می\u{200c}روم",
        ] {
            assert_eq!(find(text).count(), 0, "{text:?}");
        }
    }

    #[test]
    fn hidden_text_is_found_and_shown() {
        for hidden in [
            "\u{200b}",
            "\u{200d}",
            "\u{202e}",
            "\u{e0041}",
            "\u{feff}",
            "\u{1b}",
            "\r",
        ] {
            let text = format!("one\nt{hidden}wo");
            assert_eq!(find(&text).next().unwrap().line, 2, "{text:?}");
            assert_eq!(
                reveal(&text),
                format!("one\nt{}wo", hidden.escape_default())
            );
        }
        assert_eq!(find("🙂\u{fe0f}\u{fe0f}").count(), 1);
    }
}
