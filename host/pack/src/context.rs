//! Finds the git lines and file references of a prompt, which the project's grant brings to life.

use std::{ops::Range, sync::LazyLock};

use prompthost_pack_format::{Piece, git_line::GitLine};
use regex::Regex;

use crate::dialect::Dialect;

/// A word with one of these endings is meant as a file, and not as a person or a decorator.
const ENDINGS: &str = "c cfg conf cpp cs css csv env go h html ini java js json jsx key kt lock log md \
                       mdx pem php py rb rs sh sql swift toml ts tsx txt xml yaml yml";

/// What prompts need from outside their library.
#[derive(Clone, Copy, Default)]
pub struct Reach {
    pub files: bool,
    pub git: bool,
    pub clock: bool,
    /// Whether they have commands that only the model can run.
    pub other_commands: bool,
}

impl Reach {
    pub fn wants_project(self) -> bool {
        self.files || self.git
    }

    pub fn add(&mut self, other: Self) {
        self.files |= other.files;
        self.clock |= other.clock;
        self.git |= other.git;
        self.other_commands |= other.other_commands;
    }
}

pub struct Context<'a> {
    body: &'a str,
    /// In order.
    found: Vec<(Range<usize>, Piece<'a>)>,
    pub reach: Reach,
}

impl<'a> Context<'a> {
    /// `is_own` tells the paths of a skill's own files, which are not the project's.
    pub fn find(body: &'a str, dialect: Dialect, is_own: impl Fn(&str) -> bool) -> Self {
        static CLAUDE: LazyLock<Regex> = LazyLock::new(|| regex(r"(?m)(?:^|\s)(!`[^`\n]+`|```!$)"));
        static GEMINI: LazyLock<Regex> = LazyLock::new(|| regex(r"(!\{[^}\n]*\}?)"));
        let mut context = Self {
            body,
            found: Vec::new(),
            reach: Reach::default(),
        };
        let has = |sign: &str| memchr::memmem::find(body.as_bytes(), sign.as_bytes()).is_some();
        match dialect {
            Dialect::Markdown | Dialect::Skill => {
                if has("!`") || has("```!") {
                    context.add_commands(&CLAUDE);
                }
                context.add_mentions("@", is_own);
            }
            Dialect::Gemini => {
                if has("!{") {
                    context.add_commands(&GEMINI);
                }
                context.add_braced_files();
            }
            Dialect::VsCode => context.add_mentions("#file:", is_own),
            _ => {}
        }
        context.found.sort_by_key(|(range, _)| range.start);
        context
            .found
            .dedup_by(|(later, _), (earlier, _)| later.start < earlier.end);
        context
    }

    fn add_commands(&mut self, pattern: &Regex) {
        for found in pattern.captures_iter(self.body).filter_map(|it| it.get(1)) {
            let command = found.as_str()[2..].strip_suffix(['`', '}']);
            match command.and_then(GitLine::of_shell) {
                Some(_) => {
                    self.reach.git = true;
                    self.found.push((found.range(), Piece::Git(found.as_str())));
                }
                None => self.reach.other_commands = true,
            }
        }
    }

    /// Each word outside fenced code that starts with `sign`.
    fn add_mentions(&mut self, sign: &str, is_own: impl Fn(&str) -> bool) {
        let body = self.body;
        let mut code = None;
        for at in memchr::memmem::find_iter(body.as_bytes(), sign) {
            if body[..at]
                .chars()
                .next_back()
                .is_some_and(|c| !c.is_whitespace())
            {
                continue;
            }
            let rest = &body[at + sign.len()..];
            let end = rest.find(|c: char| !c.is_alphanumeric() && !"._/-".contains(c));
            let (path, after) = rest.split_at(end.unwrap_or(rest.len()));
            let code: &Vec<_> = code.get_or_insert_with(|| fenced_code(body));
            let path = path.trim_end_matches('.');
            // Typed text chooses no file.
            if !after.starts_with(['$', '{'])
                && !is_within(code, at)
                && !is_own(path.trim_start_matches("./"))
            {
                self.add_file(
                    at..at + sign.len() + path.len(),
                    path,
                    sign != "@" || is_file_name(path),
                );
            }
        }
    }

    fn add_braced_files(&mut self) {
        static FILE: LazyLock<Regex> = LazyLock::new(|| regex(r"@\{([^{}\n]+)\}"));
        let body = self.body;
        for found in body
            .contains("@{")
            .then(|| FILE.captures_iter(body))
            .into_iter()
            .flatten()
        {
            self.add_file(
                found.get_match().range(),
                found.extract::<1>().1[0].trim(),
                true,
            );
        }
    }

    fn add_file(&mut self, range: Range<usize>, path: &'a str, is_certain: bool) {
        let path = path.trim_start_matches("./");
        if path.is_empty() || path.starts_with(['/', '~']) || path.starts_with("..") {
            return;
        }
        self.reach.files |= is_certain;
        let written = &self.body[range.clone()];
        self.found.push((
            range,
            Piece::File {
                written,
                path,
                is_certain,
            },
        ));
    }

    /// Whether one of them starts at this offset of the body.
    pub fn has(&self, offset: usize) -> bool {
        self.found
            .binary_search_by_key(&offset, |(range, _)| range.start)
            .is_ok()
    }

    /// The offset of the first that needs the project.
    pub fn first(&self) -> Option<usize> {
        let is_certain = |it: &&(_, Piece)| {
            !matches!(
                it.1,
                Piece::File {
                    is_certain: false,
                    ..
                }
            )
        };
        self.found
            .iter()
            .find(is_certain)
            .map(|(range, _)| range.start)
    }

    /// Splits the text among the body's `pieces` at each of them.
    pub fn split(&self, pieces: Vec<Piece<'a>>) -> Vec<Piece<'a>> {
        let (mut all, mut found) = (
            Vec::with_capacity(pieces.len()),
            self.found.iter().peekable(),
        );
        for piece in pieces {
            let Some(mut text) = piece.text().and_then(|it| self.body.substr_range(it)) else {
                all.push(piece);
                continue;
            };
            while let Some((range, inner)) = found.next_if(|(range, _)| range.end <= text.end) {
                if range.start >= text.start {
                    all.extend([Piece::Text(&self.body[text.start..range.start]), *inner]);
                    text.start = range.end;
                }
            }
            all.push(Piece::Text(&self.body[text]));
        }
        all.extend(self.reach.other_commands.then_some(Piece::OtherCommands));
        all
    }
}

fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the patterns in this file are valid")
}

fn is_file_name(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or_default();
    let ending = name.rsplit_once('.').map(|(_, ending)| ending);
    let is_word = |ending: &&str| ending.starts_with(|c: char| c.is_ascii_alphabetic());
    path.starts_with("./") && !name.is_empty()
        || ending.filter(is_word).is_some_and(|ending| {
            path.starts_with('.') || path.contains('/') || ENDINGS.split(' ').any(|it| it == ending)
        })
}

/// The lines of each fenced block, with its fences.
pub fn fenced_code(body: &str) -> Vec<Range<usize>> {
    let (mut blocks, mut start, mut at) = (Vec::new(), None, 0);
    for line in body.split_inclusive('\n') {
        let content = line.trim_start();
        if content.starts_with("```") || content.starts_with("~~~") {
            match start.take() {
                Some(start) => blocks.push(start..at + line.len()),
                None => start = Some(at),
            }
        }
        at += line.len();
    }
    blocks.extend(start.map(|start| start..at));
    blocks
}

pub fn is_within(blocks: &[Range<usize>], offset: usize) -> bool {
    let next = blocks.partition_point(|it| it.end <= offset);
    blocks.get(next).is_some_and(|it| it.contains(&offset))
}
