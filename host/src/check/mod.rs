//! The author's tools: the conformance rules, authors' own cases, `inspect` and `diff`.
//! None of them reaches the network, or any folder but the fixtures that a cases file names.

mod audit;
mod cases;
mod diff;
mod hazards;
mod inspect;
mod invisible;
mod junit;
mod ledger;
mod pattern;
mod report;
mod rules;
mod samples;
mod stage;
mod transcript;

pub use self::{
    audit::check,
    cases::{Cases, Snapshots},
    diff::{diff, diff_with_cases},
    hazards::hazards,
    inspect::{Inspection, inspect},
};
