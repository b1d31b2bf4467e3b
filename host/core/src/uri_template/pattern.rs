//! Matches literals and variables in their written order, in linear time.
//!
//! A backward pass notes where each step could start with all later steps still matching. The
//! forward pass then never has to take a choice back.

use super::{
    escapes::{decode, is_boundary, is_reserved},
    parse::{Capture, Operator, Part, Variable},
};

#[derive(Debug, Clone)]
pub struct Pattern(Vec<Step>);

/// Fixed text, then perhaps a value.
#[derive(Debug, Clone)]
struct Step {
    lead: String,
    slot: Option<Slot>,
}

#[derive(Debug, Clone)]
struct Slot {
    operator: Operator,
    variable: Variable,
    last_in_expression: bool,
}

/// Which unescaped characters a value may hold.
#[derive(Clone, Copy, PartialEq)]
enum Spelling {
    /// Only those that expansion leaves unescaped.
    Expanded,
    /// Also those that people do not bother to escape, as in `user://ada@example.com`.
    Typed,
}

impl Pattern {
    pub fn new(parts: &[Part]) -> Self {
        let mut steps = Vec::new();
        for part in parts {
            match part {
                Part::Literal(text) => steps.push(Step {
                    lead: text.clone(),
                    slot: None,
                }),
                Part::Expression(operator, variables) => steps.extend(
                    (0..variables.len()).map(|index| Step::variable(*operator, variables, index)),
                ),
            }
        }
        Self(steps)
    }

    /// `text` is normalized. Where it can be divided in several ways, earlier variables take more.
    pub fn matches(&self, text: &str) -> Option<Vec<Capture<'_>>> {
        // Most templates that a URI is tried against fail here, at little cost.
        let mut literals = self.0.iter().filter(|step| step.slot.is_none());
        literals.try_fold(text, |rest, step| Some(rest.split_once(&step.lead)?.1))?;
        self.divide(text, Spelling::Expanded)
            .or_else(|| self.divide(text, Spelling::Typed))
    }

    fn divide(&self, text: &str, spelling: Spelling) -> Option<Vec<Capture<'_>>> {
        let starts = self.starts(text, spelling);
        let mut captures = Vec::new();
        let mut at = 0;
        for (index, step) in self.0.iter().enumerate() {
            if !starts[index].contains(at) {
                if step.is_optional() {
                    continue;
                }
                return None;
            }
            at += step.lead.len();
            let Some(slot) = &step.slot else { continue };
            let furthest = slot.furthest_end(text, at, spelling);
            // The nearest step that can follow does, so `{name}{.ext}` leaves the extension.
            let mut following = index + 1..=self.next_required(index + 1);
            let end = following
                .find_map(|next| (at..=furthest).rfind(|end| starts[next].contains(*end)))?;
            slot.capture(&text[at..end], &mut captures)?;
            at = end;
        }
        (at == text.len()).then_some(captures)
    }

    fn next_required(&self, from: usize) -> usize {
        let optional = self.0[from..].iter().take_while(|step| step.is_optional());
        from + optional.count()
    }

    /// For each step, and then for the end, the positions at which it can be present.
    fn starts(&self, text: &str, spelling: Spelling) -> Vec<Positions> {
        let mut end = Positions::none(text);
        end.insert(text.len());
        let mut rest = end.clone();
        let mut rows = vec![end];
        for step in self.0.iter().rev() {
            let row = step.starts(text, &rest, spelling);
            if step.is_optional() {
                rest.add(&row);
            } else {
                rest.0.clone_from(&row.0);
            }
            rows.push(row);
        }
        rows.reverse();
        rows
    }
}

impl Step {
    fn variable(operator: Operator, variables: &[Variable], index: usize) -> Self {
        let variable = variables[index].clone();
        let mut lead = String::from(match index {
            0 => operator.first(),
            _ => operator.separator(),
        });
        if operator.is_named() {
            lead.push_str(&variable.key());
        }
        let slot = Some(Slot {
            operator,
            variable,
            last_in_expression: index + 1 == variables.len(),
        });
        Self { lead, slot }
    }

    /// An undefined variable takes its lead with it.
    fn is_optional(&self) -> bool {
        self.slot.is_some() && !self.lead.is_empty()
    }

    /// Where this step can start, given the positions from which the later ones match.
    fn starts(&self, text: &str, rest: &Positions, spelling: Spelling) -> Positions {
        let mut starts = Positions::none(text);
        // The fewest characters that a value starting here must take.
        let mut shortest = None;
        for at in (0..=text.len()).rev().filter(|at| is_boundary(text, *at)) {
            shortest = match (&self.slot, shortest) {
                _ if rest.contains(at) => Some(0),
                (Some(slot), Some(chars)) if slot.holds(text.as_bytes()[at], spelling) => {
                    Some(chars + 1)
                }
                _ => None,
            };
            let room = self.slot.as_ref().map_or(0, |slot| slot.room(&text[at..]));
            if shortest.is_some_and(|chars| chars <= room)
                && text[..at].ends_with(&self.lead)
                && is_boundary(text, at - self.lead.len())
            {
                starts.insert(at - self.lead.len());
            }
        }
        starts
    }
}

impl Slot {
    /// Whether the value can hold the character or escape that starts with `byte`.
    fn holds(&self, byte: u8, spelling: Spelling) -> bool {
        let operator = self.operator;
        if operator.separator().as_bytes() == [byte] {
            if self.variable.explode {
                return true;
            }
            if !self.last_in_expression || operator.is_named() {
                return false;
            }
        }
        match byte {
            _ if operator.keeps_reserved() => true,
            b'/' | b'?' | b'#' => false,
            b'=' if operator.is_named() => true,
            _ => spelling == Spelling::Typed || !is_reserved(byte),
        }
    }

    /// The most characters that the value can take of `text`. A named one includes its `=`.
    fn room(&self, text: &str) -> usize {
        let max = self.variable.max_chars.unwrap_or(usize::MAX);
        match (self.operator.is_named(), text.starts_with('=')) {
            (false, _) => max,
            (true, true) => max.saturating_add(1),
            (true, false) => 0,
        }
    }

    fn furthest_end(&self, text: &str, start: usize, spelling: Spelling) -> usize {
        let room = self.room(&text[start..]);
        (start..text.len())
            .filter(|at| is_boundary(text, *at))
            .enumerate()
            .find(|(taken, at)| *taken == room || !self.holds(text.as_bytes()[*at], spelling))
            .map_or(text.len(), |(_, at)| at)
    }

    fn capture<'t>(&'t self, text: &str, captures: &mut Vec<Capture<'t>>) -> Option<()> {
        let is_list = self.variable.explode && self.operator != Operator::Path;
        let items = text.splitn(
            if is_list { usize::MAX } else { 1 },
            self.operator.separator(),
        );
        for (index, mut item) in items.enumerate() {
            if self.operator.is_named() {
                if index > 0 {
                    item = item.strip_prefix(&self.variable.key())?;
                }
                if !item.is_empty() {
                    item = item.strip_prefix('=')?;
                }
            }
            captures.push((&self.variable, decode(item).into_owned()));
        }
        Some(())
    }
}

/// A set of offsets into a text, at one bit each.
#[derive(Clone)]
struct Positions(Vec<u64>);

impl Positions {
    fn none(text: &str) -> Self {
        Self(vec![0; text.len() / 64 + 1])
    }

    fn insert(&mut self, at: usize) {
        self.0[at / 64] |= 1 << (at % 64);
    }

    fn contains(&self, at: usize) -> bool {
        self.0[at / 64] & (1 << (at % 64)) != 0
    }

    fn add(&mut self, other: &Self) {
        for (word, other) in self.0.iter_mut().zip(&other.0) {
            *word |= other;
        }
    }
}
