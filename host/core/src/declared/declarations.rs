//! Checks what a plugin declares, once, and prepares it for use.

use std::{collections::HashSet, sync::Arc};

use super::{arguments::Rules, settings, typed_line::free_text};
use crate::{
    model::{Argument, Capability, MAX_NAME, MAX_URI, Manifest, Prompt, Template, text::quoted},
    uri_template::{UriTemplate, has_scheme},
};

/// More would make no usable form, and validating a call compares each with each.
const ARGUMENTS: usize = 256;
/// A value that is not spelled exactly is compared with each.
const CHOICES: usize = 10_000;
/// Each request of the plugin's is compared with each.
const WANTS: usize = 1_000;

/// A mistake in what a plugin declares.
#[derive(Debug, Clone, thiserror::Error)]
#[error("{message}")]
pub struct Flaw {
    pub kind: FlawKind,
    pub message: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FlawKind {
    Export,
    Name,
    Uri,
    Template,
    Argument,
    Want,
}

impl FlawKind {
    pub fn unless(self, holds: bool, message: impl FnOnce() -> String) -> Result<(), Flaw> {
        if holds {
            Ok(())
        } else {
            Err(Flaw {
                kind: self,
                message: message(),
            })
        }
    }
}

/// A valid manifest.
#[derive(Default)]
pub struct Declarations {
    pub manifest: Arc<Manifest>,
    pub rules: Rules,
    /// One for each of the manifest's templates.
    pub routes: Vec<Route>,
}

pub struct Route {
    pub template: UriTemplate,
    /// Rules for every variable, declared or not.
    pub variables: Vec<Argument>,
}

impl Declarations {
    pub fn new(manifest: Arc<Manifest>) -> Result<Self, Flaw> {
        let mut rules = Rules::default();
        let prompts = manifest.prompts.iter().map(|prompt| &prompt.name);
        check_names(FlawKind::Name, "prompt", prompts)?;
        for prompt in &manifest.prompts {
            learn(&mut rules, &prompt.arguments)
                .and_then(|()| check_free_text(prompt))
                .map_err(within("prompt", &prompt.name))?;
        }
        check_names(
            FlawKind::Uri,
            "resource",
            manifest.resources.iter().map(|resource| &resource.uri),
        )?;
        for resource in &manifest.resources {
            FlawKind::Uri.unless(has_scheme(&resource.uri), || {
                format!(
                    "resource {} must start with a scheme, such as `docs://`",
                    quoted(&resource.uri)
                )
            })?;
        }
        let templates = manifest.templates.iter();
        check_names(
            FlawKind::Template,
            "template",
            templates.clone().map(|t| &t.uri_template),
        )?;
        let routes = templates
            .map(|template| {
                route(&mut rules, template).map_err(within("template", &template.uri_template))
            })
            .collect::<Result<_, _>>()?;
        check_names(
            FlawKind::Name,
            "setting",
            manifest.settings.iter().map(|setting| &setting.rules.name),
        )?;
        for setting in &manifest.settings {
            let learnt = rules
                .learn(&setting.rules)
                .and_then(|()| settings::default_of(&rules, setting));
            learnt.map_err(|message| {
                within("setting", &setting.rules.name)(Flaw {
                    kind: FlawKind::Argument,
                    message,
                })
            })?;
        }
        FlawKind::Want.unless(manifest.wants.len() <= WANTS, || {
            format!("it has more than {WANTS} wants")
        })?;
        manifest
            .wants
            .iter()
            .try_for_each(|want| check_want(&want.capability))?;
        Ok(Self {
            manifest,
            rules,
            routes,
        })
    }
}

fn within<'a>(what: &'a str, name: &'a str) -> impl Fn(Flaw) -> Flaw + 'a {
    move |flaw| Flaw {
        message: format!("{what} {}: {}", quoted(name), flaw.message),
        ..flaw
    }
}

fn check_names<'a>(
    kind: FlawKind,
    what: &str,
    names: impl Iterator<Item = &'a String>,
) -> Result<(), Flaw> {
    let mut seen = HashSet::with_capacity(names.size_hint().0);
    let most = if matches!(kind, FlawKind::Uri | FlawKind::Template) {
        MAX_URI
    } else {
        MAX_NAME
    };
    for name in names {
        kind.unless(name.len() <= most, || {
            format!("{what} {} is longer than {most} bytes", quoted(name))
        })?;
        kind.unless(!name.is_empty() && !name.contains(char::is_control), || {
            format!(
                "{what} {} must not be empty or hold control characters",
                quoted(name)
            )
        })?;
        kind.unless(seen.insert(name), || {
            format!("{what} {} is declared twice", quoted(name))
        })?;
    }
    Ok(())
}

fn learn(rules: &mut Rules, arguments: &[Argument]) -> Result<(), Flaw> {
    let kind = FlawKind::Argument;
    kind.unless(arguments.len() <= ARGUMENTS, || {
        format!("it has more than {ARGUMENTS} arguments")
    })?;
    for argument in arguments {
        let offered = argument.choices.len() + argument.suggestions.len();
        kind.unless(offered <= CHOICES, || {
            format!(
                "argument {} offers more than {CHOICES} values; complete them as it runs",
                quoted(&argument.name)
            )
        })?;
    }
    check_names(
        kind,
        "argument",
        arguments.iter().map(|argument| &argument.name),
    )?;
    arguments.iter().try_for_each(|argument| {
        let default = |rules: &Rules| match argument.default.clone().filter(|text| !text.is_empty())
        {
            Some(text) => rules
                .check(argument, text)
                .map(drop)
                .map_err(|why| format!("its default {why}")),
            None => Ok(()),
        };
        let learnt = rules.learn(argument).and_then(|()| default(rules));
        learnt.map_err(|message| within("argument", &argument.name)(Flaw { kind, message }))
    })
}

fn check_free_text(prompt: &Prompt) -> Result<(), Flaw> {
    let Some(name) = &prompt.handling.free_text else {
        return Ok(());
    };
    let is_named = free_text(prompt).is_some_and(|argument| argument.name == *name);
    FlawKind::Argument.unless(is_named, || {
        let name = quoted(name);
        format!("its free text, {name}, must be a listed argument that takes any text")
    })
}

fn route(rules: &mut Rules, declared: &Template) -> Result<Route, Flaw> {
    let kind = FlawKind::Template;
    kind.unless(has_scheme(&declared.uri_template), || {
        "it must start with a literal scheme, such as `docs://`".into()
    })?;
    let template = UriTemplate::parse(&declared.uri_template).map_err(|error| Flaw {
        kind,
        message: error.to_string(),
    })?;
    learn(rules, &declared.variables)?;
    for variable in &declared.variables {
        kind.unless(
            template.variables().any(|name| name == variable.name),
            || format!("it has no variable {}", quoted(&variable.name)),
        )?;
    }
    let rules_for = |name: &str| {
        let found = declared
            .variables
            .iter()
            .find(|variable| variable.name == name);
        found.cloned().unwrap_or_else(|| Argument {
            name: name.to_owned(),
            ..Argument::default()
        })
    };
    Ok(Route {
        variables: template.variables().map(rules_for).collect(),
        template,
    })
}

fn check_want(capability: &Capability) -> Result<(), Flaw> {
    match capability {
        Capability::Dir(name) => {
            FlawKind::Want.unless(!name.is_empty() && !name.contains('/'), || {
                format!(
                    "the folder that it wants, {}, must be a name without `/`",
                    quoted(name)
                )
            })
        }
        Capability::Http { url, .. } => {
            let is_web =
                url::Url::parse(url).is_ok_and(|url| matches!(url.scheme(), "http" | "https"));
            FlawKind::Want.unless(url == "*" || is_web, || {
                format!(
                    "the URL that it wants, {}, must start with http:// or https://, or be `*`",
                    quoted(url)
                )
            })
        }
        Capability::Git(_) | Capability::Embeds(_) => Ok(()),
    }
}
