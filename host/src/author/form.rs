//! Treats prompts and templates alike, since both take arguments.

use std::fmt;

use prompthost_core::{
    declared::Route,
    model::{Argument, Caller, Prompt, Target, Template, Values, text::quoted},
};

use super::{
    cases::case::{Call, Case, Owner},
    harness::Harness,
};

#[derive(Clone, Copy)]
pub enum Form<'a> {
    Prompt(&'a Prompt),
    Template(&'a Template, &'a Route),
}

impl<'a> Form<'a> {
    pub fn all(harness: &'a Harness) -> impl Iterator<Item = Self> {
        let manifest = harness.manifest();
        let templates = manifest
            .templates
            .iter()
            .zip(&harness.validated.declarations.routes);
        let templates = templates.map(|(template, route)| Self::Template(template, route));
        manifest.prompts.iter().map(Self::Prompt).chain(templates)
    }

    /// The form that a case calls or completes, and the values that it gives.
    pub fn of_case(harness: &'a Harness, case: &Case) -> Option<(Self, Values)> {
        let target = match &case.call {
            Call::Get(name)
            | Call::Complete {
                owner: Owner::Prompt(name),
                ..
            } => Target::Prompt(name),
            Call::Complete {
                owner: Owner::Template(text),
                ..
            } => Target::Template(text),
            Call::Read(uri) => Target::Template(
                &harness
                    .catalog
                    .template_of(&Caller::Local, uri)?
                    .uri_template,
            ),
        };
        let form = Self::all(harness).find(|form| form.target() == target)?;
        match (form, &case.call) {
            (Self::Template(_, route), Call::Read(uri)) => {
                Some((form, route.template.matches(uri)?))
            }
            _ => Some((form, case.values())),
        }
    }

    /// How reports name one of its arguments.
    pub fn subject(self, argument: &Argument) -> String {
        format!("{self}, argument {}", quoted(&argument.name))
    }

    pub fn target(self) -> Target<'a> {
        match self {
            Self::Prompt(prompt) => Target::Prompt(&prompt.name),
            Self::Template(template, _) => Target::Template(&template.uri_template),
        }
    }

    pub fn arguments(self) -> &'a [Argument] {
        match self {
            Self::Prompt(prompt) => &prompt.arguments,
            Self::Template(_, route) => &route.variables,
        }
    }

    /// Whatever its declaration says, only a named variable such as `{?page}` leaves no hole in a URI.
    pub fn needs(self, argument: &Argument) -> bool {
        let leaves_hole = |route: &Route| {
            let uri = route
                .template
                .expand(&[(argument.name.clone(), "\0".into())]);
            !uri.contains(&format!("{}=%00", argument.name))
        };
        argument.is_required() || matches!(self, Self::Template(_, route) if leaves_hole(route))
    }
}

impl fmt::Display for Form<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.target() {
            Target::Prompt(name) => write!(f, "prompt {}", quoted(name)),
            Target::Template(text) => write!(f, "template {}", quoted(text)),
        }
    }
}
