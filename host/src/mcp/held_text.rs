//! The text that Claude Code's hook hands over just before the client asks for the prompt.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use parking_lot::Mutex;
use prompthost_core::model::Caller;

use crate::{
    clients::claude_code,
    shares::{Claim, Share, Shares},
};

/// The request follows within milliseconds, unless the user's other hooks are slow.
const LIFETIME: Duration = Duration::from_secs(10);
/// Bytes in all. A text counts as [`SMALLEST`] at least, which bounds their number too.
const CAPACITY: usize = 64 << 20;
const SMALLEST: usize = 64 << 10;

#[derive(Default)]
pub struct HeldTexts {
    all: Mutex<Vec<Held>>,
    shares: Arc<Shares>,
}

/// One person: whoever started this process, or one installation of a caller.
#[derive(PartialEq, Eq)]
pub struct Typist {
    caller: Caller,
    installation: Option<Arc<str>>,
}

struct Held {
    typist: Typist,
    command: String,
    text: String,
    since: Instant,
    _share: Share,
}

impl Typist {
    pub fn new(caller: &Caller, installation: &Option<Arc<str>>) -> Option<Self> {
        (*caller == Caller::Local || installation.is_some()).then(|| Self {
            caller: caller.clone(),
            installation: installation.clone(),
        })
    }
}

impl HeldTexts {
    pub fn hold(&self, typist: Typist, command: String, text: String) {
        let mut all = self.all.lock();
        // One process has one window, so there a new command means that the last was given up.
        all.retain(|it| it.since.elapsed() < LIFETIME && it.typist.caller != Caller::Local);
        let amount = SMALLEST.max(command.len() + text.len());
        let claim = Claim::new(&typist.caller.owner(), amount, CAPACITY);
        if let Some(_share) = self.shares.try_take(claim) {
            all.push(Held {
                typist,
                command,
                text,
                since: Instant::now(),
                _share,
            });
        }
    }

    /// Gives up everything held for this prompt, and returns the text if just one `fits`.
    /// Two windows of one installation may have typed the same first words.
    pub fn take(
        &self,
        typist: &Typist,
        prompt: &str,
        fits: impl Fn(&str) -> bool,
    ) -> Option<String> {
        let is_for_this =
            |it: &Held| it.typist == *typist && claude_code::is_command_of(&it.command, prompt);
        let mut all = self.all.lock();
        all.retain(|it| it.since.elapsed() < LIFETIME);
        let taken: Vec<_> = all.extract_if(.., |it| is_for_this(it)).collect();
        drop(all);
        let mut texts = taken.into_iter().map(|it| it.text).filter(|it| fits(it));
        texts
            .next()
            .filter(|first| texts.all(|other| other == *first))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn typist(name: &str) -> Typist {
        let (name, groups) = (name.to_owned(), Vec::new());
        Typist::new(&Caller::User { name, groups }, &Some("installation".into())).unwrap()
    }

    #[test]
    fn text_is_held_for_ten_seconds() {
        for (seconds, is_kept) in [(9, true), (10, false)] {
            let held = HeldTexts::default();
            held.hold(typist("a"), "mcp__x__say".into(), "text".into());
            held.all.lock()[0].since -= Duration::from_secs(seconds);
            assert_eq!(held.take(&typist("a"), "say", |_| true).is_some(), is_kept);
        }
    }

    #[test]
    fn a_caller_who_sends_too_much_loses_only_their_own() {
        let held = HeldTexts::default();
        held.hold(typist("quiet"), "mcp__x__say".into(), "text".into());
        for _ in 0..9 {
            held.hold(typist("loud"), "mcp__x__say".into(), "x".repeat(8 << 20));
        }
        assert_eq!(held.all.lock().len(), 4);
        assert_eq!(
            held.take(&typist("quiet"), "say", |_| true).unwrap(),
            "text"
        );
    }
}
