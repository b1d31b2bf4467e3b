//! What `$1` means in a file. Claude Code has counted from both 0 and 1, and most `$1` are prices
//! or SQL.

use std::sync::LazyLock;

use prompthost_core::model::text::quoted;
use regex::bytes::Regex;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub enum Positional {
    /// Text, though the author may have meant otherwise.
    #[default]
    Undeclared,
    Never,
    From(u32),
    /// Only at these offsets of the body, in order, as the file's hint shows.
    Hinted {
        first: u32,
        offsets: Vec<usize>,
    },
}

impl Positional {
    pub fn parse(text: &str) -> Result<Self, String> {
        match text.to_ascii_lowercase().as_str() {
            "0" => Ok(Self::From(0)),
            "1" => Ok(Self::From(1)),
            "false" => Ok(Self::Never),
            _ => Err(format!(
                "`positional` is the number of the first argument, 0 or 1, or false; not {}",
                quoted(text)
            )),
        }
    }

    /// The number of the first word, if the `$N` at this offset of the body stands for one.
    pub fn first_at(&self, offset: usize) -> Option<u32> {
        match self {
            Self::From(first) => Some(*first),
            Self::Hinted { first, offsets } => offsets.binary_search(&offset).ok().map(|_| *first),
            Self::Undeclared | Self::Never => None,
        }
    }

    /// Finds the `$N` that stand for the words which `hint` promises.
    pub fn hinted(hint: &str, body: &str) -> Self {
        let mut uses = uses(body);
        // A file with another way to its input may have `$1` only in a script that it shows.
        if body.contains("$ARGUMENTS") && uses.iter().all(|it| it.is_fenced) {
            uses.clear();
        }
        let starts_at_zero = uses.iter().any(|it| it.number == 0 && !it.is_fenced);
        let first = u32::from(!starts_at_zero);
        let promised = first..first + count_words(hint);
        uses.retain(|it| promised.contains(&it.number));
        match Vec::from_iter(uses.iter().map(|it| it.offset)) {
            offsets if offsets.is_empty() => Self::Undeclared,
            offsets => Self::Hinted { first, offsets },
        }
    }
}

/// `<file> [pull request]` has two.
fn count_words(hint: &str) -> u32 {
    let (mut words, mut depth, mut in_word) = (0, 0_u32, false);
    for c in hint.chars() {
        let is_gap = depth == 0 && (c.is_whitespace() || c == ',');
        words += u32::from(!is_gap && !in_word);
        match c {
            '[' | '<' => depth += 1,
            ']' | '>' => depth = depth.saturating_sub(1),
            _ => {}
        }
        let has_closed = depth == 0 && matches!(c, ']' | '>');
        in_word = !is_gap && !has_closed;
    }
    words
}

struct Use {
    offset: usize,
    number: u32,
    is_fenced: bool,
}

/// Each `$0` to `$9` that is neither money nor another language's own.
fn uses(body: &str) -> Vec<Use> {
    const FILLED_IN: [&str; 12] = [
        "", "!", "bash", "console", "json", "markdown", "md", "sh", "shell", "text", "yaml", "zsh",
    ];
    let (mut uses, mut start, mut language) = (Vec::new(), 0, None);
    for line in body.split_inclusive('\n') {
        let content = line.trim();
        if content.starts_with("```") || content.starts_with("~~~") {
            let named = content.trim_start_matches(['`', '~', ' ']);
            language = language.xor(Some(named.to_ascii_lowercase()));
        } else if language.as_deref().is_none_or(|it| FILLED_IN.contains(&it)) {
            uses.extend(in_line(line).into_iter().map(|(at, number)| Use {
                offset: start + at,
                number,
                is_fenced: language.is_some(),
            }));
        }
        start += line.len();
    }
    uses
}

fn in_line(line: &str) -> Vec<(usize, u32)> {
    static FOREIGN: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(
            r#"(?x-u)
              # Money
                \$\d(?:\d|[.,]\d)+ | \$\d(?:[kKMB]\b|/(?:mo|month|yr|year|day|hr|hour|user|seat)\b)
              | \$\d\ (?:per|each|an?\ (?:month|year|day|hour)|[mb]illion|USD)\b
              | \b(?i:costs?|pay|pays|paid|charges?|spends?|priced?\ (?:at|is|of)|worth)\ \$\d
              | \$\d\ ?(?:-|to|or)\ ?\$\d\d
              # SQL
              | \b(?:WHERE|VALUES|LIMIT|OFFSET|SELECT|SET|AND)\b[^`\n]*\$\d
              | \b(?:where|and|set)\ [\w.]+\ ?(?:[=<>]+|like)\ ?\$\d | \bvalues\ ?\([^)\n]*\)
              # awk, Perl and replacements
              | \b(?:g?awk|perl)\b[^'\n]*'[^'\n]*' | \.replace\([^`\n]*\$\d
              | \blocal\ \w+="?\$\d
            "#,
        )
        .expect("it is valid")
    });
    let number = |at: usize| {
        let mut rest = line[at + 1..].chars();
        let number = rest.next()?.to_digit(10)?;
        let is_whole = rest.next().is_none_or(|c| !c.is_ascii_alphanumeric());
        (is_whole && !line[..at].ends_with('\\')).then_some((at, number))
    };
    let found = memchr::memchr_iter(b'$', line.as_bytes()).filter_map(number);
    let mut found = Vec::from_iter(found);
    if !found.is_empty() {
        let mut foreign = FOREIGN.find_iter(line.as_bytes()).peekable();
        found.retain(|(at, _)| {
            while foreign.next_if(|it| it.end() <= *at).is_some() {}
            foreign.peek().is_none_or(|it| it.start() > *at)
        });
    }
    found
}
