//! The author's tools: scaffolding, the conformance rules, authors' own cases, `inspect` and `diff`.
//! No check reaches the network, or any folder but the fixtures that a cases file names.

mod cases;
mod check;
mod diff;
mod failed_call;
mod findings;
mod fixtures;
mod form;
mod full_text;
mod harness;
mod hazards;
mod inspect;
mod invisible;
mod items;
mod junit;
mod pattern;
mod report;
mod rule;
mod rules;
mod run_cases;
mod sample;
mod sampler;
pub mod scaffold;
mod source_file;
mod transcript;

pub use self::{
    cases::{Cases, Snapshots},
    check::check,
    diff::{diff, diff_with_cases},
    full_text::FullText,
    hazards::hazards,
    inspect::{Inspection, inspect},
};
