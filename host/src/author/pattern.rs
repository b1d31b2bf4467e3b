//! Makes text that a regular expression matches.

use regex_syntax::hir::{Class, Hir, HirKind};

/// Nested repetitions multiply, so the text is given up at this many bytes.
const LONGEST: usize = 64 << 10;

/// Text in which each repetition occurs as near to `repeats` times as it may. Anchors and word
/// boundaries are ignored, so the caller still has to test the result.
pub fn example(pattern: &str, repeats: u32) -> Option<String> {
    let mut text = String::new();
    write(&regex_syntax::parse(pattern).ok()?, repeats, &mut text)?;
    Some(text)
}

fn write(hir: &Hir, repeats: u32, text: &mut String) -> Option<()> {
    match hir.kind() {
        HirKind::Empty | HirKind::Look(_) => {}
        HirKind::Literal(literal) => text.push_str(str::from_utf8(&literal.0).ok()?),
        HirKind::Class(class) => text.push(member(class)?),
        HirKind::Capture(capture) => write(&capture.sub, repeats, text)?,
        HirKind::Alternation(branches) => write(branches.first()?, repeats, text)?,
        HirKind::Concat(parts) => parts
            .iter()
            .try_for_each(|part| write(part, repeats, text))?,
        HirKind::Repetition(repetition) => {
            let count = repeats
                .min(repetition.max.unwrap_or(u32::MAX))
                .max(repetition.min);
            let mut once = String::new();
            write(&repetition.sub, repeats, &mut once)?;
            (once.len().checked_mul(count as usize)? <= LONGEST).then_some(())?;
            text.push_str(&once.repeat(count as usize));
        }
    }
    (text.len() <= LONGEST).then_some(())
}

/// The plainest character of a class.
fn member(class: &Class) -> Option<char> {
    let class = match class {
        Class::Unicode(class) => class.clone(),
        Class::Bytes(class) => class.to_unicode_class()?,
    };
    let holds = |c: &char| {
        class
            .iter()
            .any(|range| (range.start()..=range.end()).contains(c))
    };
    let plain = ('a'..='z').chain('1'..='9').chain('!'..='~').find(holds);
    plain.or_else(|| Some(class.iter().next()?.start()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn examples_match_their_patterns() {
        for (pattern, expected) in [
            (r"pp_[A-Za-z0-9]+", "pp_aa"),
            (r"^(rf|bf)_\d{4}$", "rf_1111"),
            (r"@?\w{1,15}", "@aa"),
            (r"[^/]+/[α-ω]", "aa/α"),
        ] {
            assert_eq!(example(pattern, 2).as_deref(), Some(expected));
        }
    }

    #[test]
    fn an_example_past_the_limit_is_given_up() {
        assert!(example("(a{256}){256}", 1).is_some());
        assert_eq!(example("(a{256}){256}b", 1), None);
    }
}
