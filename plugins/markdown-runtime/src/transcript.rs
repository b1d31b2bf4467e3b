//! Collects a template's messages as it runs.
//!
//! Text is only ever appended here, never searched for markers. A message starts or a role changes
//! only when the template calls a function, so no value can do either.

use std::{cell::RefCell, io, mem, ops::Range};

use crate::{
    done,
    exports::prompthost::plugin::prompts::{Content, Message, Question, Reply},
    message,
    prompthost::plugin::types::Role,
};

pub struct Transcript {
    messages: Vec<Message>,
    role: Role,
    text: Vec<u8>,
    /// From the first value in `text` to the end of the last. Trimming stops there.
    values: Option<Range<usize>>,
    question: Option<Question>,
}

thread_local! {
    // minijinja's functions cannot borrow, and an instance renders only once.
    static CURRENT: RefCell<Transcript> = const {
        RefCell::new(Transcript {
            messages: Vec::new(),
            role: Role::User,
            text: Vec::new(),
            values: None,
            question: None,
        })
    };
}

pub fn with<T>(action: impl FnOnce(&mut Transcript) -> T) -> T {
    CURRENT.with_borrow_mut(action)
}

/// Keeps whatever `write` adds from being trimmed: indented code must stay indented.
pub fn protect<T>(write: impl FnOnce() -> T) -> T {
    let start = with(|transcript| transcript.text.len());
    let result = write();
    with(|transcript| {
        let end = transcript.text.len();
        if end > start {
            transcript.values.get_or_insert(start..end).end = end;
        }
    });
    result
}

impl Transcript {
    pub fn start(&mut self, role: Role) {
        self.end_text();
        self.role = role;
    }

    pub fn add(&mut self, content: Content) {
        self.end_text();
        self.messages.push(message(self.role, content));
    }

    /// The first question wins, since later ones may depend on its answer.
    pub fn ask(&mut self, question: Question) {
        self.question.get_or_insert(question);
    }

    pub fn question(&mut self) -> Option<Reply> {
        self.question.take().map(Reply::Ask)
    }

    pub fn finish(&mut self) -> Reply {
        self.end_text();
        done(mem::take(&mut self.messages))
    }

    /// Makes a message of the text so far, without the blank lines around it.
    fn end_text(&mut self) {
        let mut text = mem::take(&mut self.text);
        let indented = text.len() - text.trim_ascii_start().len();
        let first_line = text[..indented].iter().rposition(|&byte| byte == b'\n');
        let mut kept = first_line.map_or(0, |at| at + 1)..text.trim_ascii_end().len();
        if let Some(values) = self.values.take() {
            kept = kept.start.min(values.start)..kept.end.max(values.end);
        }
        if !kept.is_empty() {
            text.truncate(kept.end);
            text.drain(..kept.start);
            let text = String::from_utf8_lossy_owned(text);
            self.messages.push(message(self.role, Content::Text(text)));
        }
    }
}

/// Where the template's output goes.
pub struct Writer;

impl io::Write for Writer {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        with(|transcript| transcript.text.write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
