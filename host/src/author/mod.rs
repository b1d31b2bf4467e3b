//! The author's tools: scaffolding, the conformance rules, authors' own cases, `inspect` and `diff`.
//! No check reaches the network, or any folder but the fixtures that a cases file names.

mod cases;
mod check;
mod diff;
mod findings;
mod harness;
mod hazards;
mod inspect;
mod invisible;
mod junit;
mod pattern;
mod report;
mod rule;
mod rules;
mod run_cases;
mod samples;
pub mod scaffold;
mod transcript;

pub use self::{
    cases::{Cases, Snapshots},
    check::check,
    diff::{diff, diff_with_cases},
    hazards::hazards,
    inspect::{Inspection, inspect},
};
