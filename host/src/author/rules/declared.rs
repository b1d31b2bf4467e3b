//! The rules that need only the plugin's description.

use std::{collections::HashSet, fmt::Display};

use prompthost_core::{
    declared::{Declarations, Flaw, FlawKind, Rules},
    model::{
        Argument, Capability, Manifest, Prompt, ValueKind, Want, is_plugin_name, text::quoted,
    },
};

use super::content;
use crate::author::{findings::Findings, harness::Harness, rule::Rule};

/// `flaw` is the first mistake that made the host refuse the plugin.
pub fn check(manifest: &std::sync::Arc<Manifest>, flaw: Option<&Flaw>, findings: &mut Findings) {
    refusal(flaw, findings);
    let fault = if !is_plugin_name(&manifest.name) {
        Some(format!(
            "its name {} does not match [a-z][a-z0-9-]*",
            quoted(&manifest.name)
        ))
    } else {
        manifest
            .version
            .trim()
            .is_empty()
            .then(|| "it has no version".into())
    };
    findings.judge(Rule::Names, PLUGIN, fault);
    content::text(findings, PLUGIN, "its description", &manifest.description);

    for prompt in &manifest.prompts {
        let subject = format!("prompt {}", quoted(&prompt.name));
        content::labels(
            findings,
            &subject,
            &prompt.name,
            &prompt.title,
            &prompt.description,
        );
        content::icons(findings, &subject, &prompt.icons);
        findings.judge(Rule::ClientNames, &subject, awkward_name(&prompt.name));
        findings.judge(Rule::ClientArguments, &subject, awkward_arguments(prompt));
    }
    for resource in &manifest.resources {
        content::listing(
            findings,
            format!("resource {}", quoted(&resource.uri)),
            resource,
        );
    }
    for template in &manifest.templates {
        let subject = format!("template {}", quoted(&template.uri_template));
        content::labels(
            findings,
            &subject,
            &template.name,
            &template.title,
            &template.description,
        );
        content::icons(findings, &subject, &template.icons);
        content::mime_type(findings, &subject, template.mime_type.as_deref(), None);
    }
    for want in &manifest.wants {
        findings.judge(Rule::Wants, &want.capability, unclear_want(want));
        content::text(findings, &want.capability, "its reason", &want.reason);
    }

    let Ok(declarations) = Declarations::new(manifest.clone()) else {
        return;
    };
    let prompts = manifest
        .prompts
        .iter()
        .map(|prompt| ("prompt", &prompt.name, &prompt.arguments));
    let templates = manifest
        .templates
        .iter()
        .map(|template| ("template", &template.uri_template, &template.variables));
    for (what, name, arguments) in prompts.chain(templates) {
        for argument in arguments {
            let subject = format!(
                "{what} {}, argument {}",
                quoted(name),
                quoted(&argument.name)
            );
            check_argument(findings, subject, argument, &declarations.rules);
        }
    }
    for setting in &manifest.settings {
        let subject = format!("setting {}", quoted(&setting.rules.name));
        check_argument(findings, subject, &setting.rules, &declarations.rules);
    }
}

/// The host stops at the first flaw, so the rules for the other kinds have not run in full.
fn refusal(flaw: Option<&Flaw>, findings: &mut Findings) {
    for (kind, rule) in [
        (FlawKind::Export, Rule::Exports),
        (FlawKind::Name, Rule::Names),
        (FlawKind::Uri, Rule::Uris),
        (FlawKind::Template, Rule::Templates),
        (FlawKind::Argument, Rule::Arguments),
        (FlawKind::Want, Rule::Wants),
    ] {
        match flaw {
            None => findings.pass(rule, PLUGIN),
            Some(flaw) if flaw.kind == kind => findings.fail(rule, "its description", flaw),
            Some(_) => findings.skip(rule, PLUGIN, "its declarations are invalid"),
        }
    }
}

fn check_argument(
    findings: &mut Findings,
    subject: impl Display,
    argument: &Argument,
    rules: &Rules,
) {
    content::labels(
        findings,
        &subject,
        &argument.name,
        &argument.title,
        &argument.description,
    );
    // The host takes a choice on trust, so hold each to the other rules here.
    let open = Argument {
        choices: Vec::new(),
        suggestions: Vec::new(),
        ..argument.clone()
    };
    for (what, offered, held_to) in [
        ("choice", &argument.choices, &open),
        ("suggestion", &argument.suggestions, argument),
    ] {
        let mut seen = HashSet::new();
        for choice in offered {
            let fault = match rules.check(held_to, choice.value.clone()) {
                Err(why) => Some(format!("a {what} {why}")),
                Ok(value) if value.is_empty() => {
                    Some(format!("a {what} is empty, which counts as absent"))
                }
                Ok(value) => (!seen.insert(value))
                    .then(|| format!("the {what} {} is given twice", quoted(&choice.value))),
            };
            findings.judge(Rule::Arguments, &subject, fault);
            content::text(findings, &subject, &format!("a {what}"), &choice.value);
        }
    }
}

fn unclear_want(want: &Want) -> Option<String> {
    if want.reason.trim().is_empty() {
        return Some("it gives no reason".into());
    }
    match &want.capability {
        Capability::Http {
            methods, headers, ..
        } => {
            let method = methods
                .iter()
                .find(|method| method.parse::<http::Method>().is_err());
            let header = headers
                .iter()
                .find(|header| header.parse::<http::HeaderName>().is_err());
            method
                .or(header)
                .map(|name| format!("{} is not the name of a method or header", quoted(name)))
        }
        Capability::Embeds(name) if name != "*" && !is_plugin_name(name) => {
            Some("that is not a plugin's name".into())
        }
        _ => None,
    }
}

fn awkward_name(name: &str) -> Option<String> {
    let awkward = name
        .chars()
        .find(|c| !c.is_ascii_alphanumeric() && !"_.-".contains(*c))?;
    Some(format!("its name holds {awkward:?}"))
}

fn awkward_arguments(prompt: &Prompt) -> Option<String> {
    let takes_any_word = |it: &&Argument| {
        !it.is_required()
            && it.kind == ValueKind::Text
            && it.choices.is_empty()
            && it.suggestions.is_empty()
    };
    let mut from_optional = prompt
        .listed_arguments()
        .skip_while(|it| !takes_any_word(it));
    let late = from_optional.find(|argument| argument.is_required())?;
    Some(format!(
        "it lists {} arguments; the required {} follows an optional one",
        prompt.listed_arguments().count(),
        quoted(&late.name)
    ))
}

pub const PLUGIN: &str = "the plugin";

pub fn undeclared_capabilities(harness: &Harness, findings: &mut Findings) {
    let rule = Rule::UndeclaredCapabilities;
    findings.pass(rule, PLUGIN);
    for denial in harness.validated.plugin.access().denials() {
        if !denial.declared {
            findings.fail(
                rule,
                denial.action,
                "it tried this, which none of its wants covers",
            );
        }
    }
}
