//! Refuses a template that would crash the compiler, which runs in the host.
//!
//! minijinja bounds brackets and blocks, but also recurses once for each operator in a chain and
//! for each `elif`. The limits here are about what the runtime's stack has room for. It also
//! panics at an `import` whose name is an expression.

use minijinja::{
    Environment,
    machinery::{Token, tokenize},
};

use crate::report::{Remark, line_at};

const OPERATORS: usize = 512;
const ELIFS: usize = 256;

/// Looks only at tokens, and leaves syntax errors to the compiler.
pub fn check(path: &str, text: &str, environment: &Environment) -> Result<(), Remark> {
    let (mut chain, mut branches) = (Chain::default(), Branches::default());
    let (mut import, mut starts_block) = (Import::Elsewhere, false);
    for (token, span) in tokenize(text, false, environment.syntax().clone()).map_while(Result::ok) {
        match token {
            Token::Ident("import") if starts_block => import = Import::Path,
            Token::Ident(keyword) if starts_block => branches.add(keyword),
            ref token => {
                chain.add(token);
                import = import.after(token);
            }
        }
        starts_block = matches!(token, Token::BlockStart);
        let message = if chain.length > OPERATORS {
            format!("an expression can chain {OPERATORS} operators; split it with `set`")
        } else if branches.elifs > ELIFS {
            format!("an `if` can have {ELIFS} `elif` branches; look the value up in a map")
        } else if import == Import::Misnamed {
            "`import` takes one name after `as`, of letters, digits and `_`".into()
        } else {
            continue;
        };
        let line = line_at(text, span.start_offset as usize);
        return Err(Remark::at(path, line, message));
    }
    Ok(())
}

/// The operators so far in one tag. Of the items of a list or call, only the longest counts.
#[derive(Default)]
struct Chain {
    length: usize,
    /// For each open bracket, the length at which its items start and the longest so far.
    brackets: Vec<(usize, usize)>,
}

impl Chain {
    fn add(&mut self, token: &Token) {
        match token {
            Token::BlockStart | Token::VariableStart => *self = Self::default(),
            Token::ParenOpen | Token::BracketOpen | Token::BraceOpen => {
                self.length += 1;
                self.brackets.push((self.length, self.length));
            }
            Token::Comma => {
                if let Some((start, longest)) = self.brackets.last_mut() {
                    *longest = self.length.max(*longest);
                    self.length = *start;
                }
            }
            Token::ParenClose | Token::BracketClose | Token::BraceClose => {
                let (_, longest) = self.brackets.pop().unwrap_or_default();
                self.length = self.length.max(longest);
            }
            Token::Ident("not" | "and" | "or" | "if" | "is" | "in")
            | Token::Plus
            | Token::Minus
            | Token::Mul
            | Token::Div
            | Token::FloorDiv
            | Token::Pow
            | Token::Mod
            | Token::Dot
            | Token::Tilde
            | Token::Pipe => self.length += 1,
            _ => {}
        }
    }
}

/// The `elif` branches so far of all the `if` blocks that are open.
#[derive(Default)]
struct Branches {
    elifs: usize,
    /// What `elifs` was as each opened.
    open: Vec<usize>,
}

impl Branches {
    fn add(&mut self, keyword: &str) {
        match keyword {
            "if" => self.open.push(self.elifs),
            "elif" => self.elifs += 1,
            "endif" => self.elifs = self.open.pop().unwrap_or(self.elifs),
            _ => {}
        }
    }
}

/// What comes next in `import "path" as name`.
#[derive(Clone, Copy, PartialEq)]
enum Import {
    Elsewhere,
    Path,
    Name,
    End,
    Misnamed,
}

impl Import {
    fn after(self, token: &Token) -> Self {
        const NOT_NAMES: [&str; 7] = ["true", "True", "false", "False", "none", "None", "not"];
        match (self, token) {
            (_, Token::BlockEnd) | (Self::End, Token::Ident("with" | "without")) => Self::Elsewhere,
            (Self::Path, Token::Ident("as")) => Self::Name,
            (Self::Name, Token::Ident(name)) if !NOT_NAMES.contains(name) => Self::End,
            (Self::Name | Self::End, _) => Self::Misnamed,
            _ => self,
        }
    }
}
