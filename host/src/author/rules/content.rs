//! The rules for text, URIs and MIME types, wherever they appear.

use std::fmt::Display;

use mime_guess::Mime;
use prompthost_core::{
    model::{Body, Contents, Icon, Resource, text::quoted},
    uri_template::scheme,
};

use crate::author::{
    findings::Findings,
    invisible::{self, Run},
    rule::Rule,
};

/// `what` names the text within its subject.
pub fn text(findings: &mut Findings, subject: impl Display, what: &str, text: &str) {
    let is_new = |run: &Run| {
        !run.text
            .starts_with(|c| findings.invisible_in_files.contains(&c))
    };
    let run = invisible::find(text).find(is_new);
    let fault = run.map(|run| format!("{what} holds {run} on line {}", run.line));
    findings.judge(Rule::InvisibleCharacters, subject, fault);
}

pub fn labels(
    findings: &mut Findings,
    subject: impl Display,
    name: &str,
    title: &Option<String>,
    description: &Option<String>,
) {
    findings.judge(
        Rule::Names,
        &subject,
        name.trim().is_empty().then_some("it has no name"),
    );
    text(findings, &subject, "its name", name);
    text(
        findings,
        &subject,
        "its title",
        title.as_deref().unwrap_or_default(),
    );
    text(
        findings,
        &subject,
        "its description",
        description.as_deref().unwrap_or_default(),
    );
}

/// Letters of any script are let through, as clients accept them.
fn uri(findings: &mut Findings, subject: impl Display, uri: &str) {
    let is_illegal = |c: &char| c.is_whitespace() || c.is_control() || "\"<>\\^`{|}".contains(*c);
    let fault = if url::Url::parse(&format!("{}://host", scheme(uri))).is_err() {
        Some(format!("{} has no scheme", quoted(uri)))
    } else {
        uri.chars()
            .find(is_illegal)
            .map(|c| format!("{} holds {c:?}", quoted(uri)))
    };
    findings.judge(Rule::Uris, subject, fault);
}

/// `family` is what must come before the slash.
pub fn mime_type(
    findings: &mut Findings,
    subject: impl Display,
    mime_type: Option<&str>,
    family: Option<&str>,
) {
    let Some(text) = mime_type else { return };
    let is_concrete = |mime: &Mime| {
        ![mime.type_(), mime.subtype()]
            .iter()
            .any(|part| matches!(part.as_str(), "" | "*"))
    };
    let fault = match (text.parse().ok().filter(is_concrete), family) {
        (None, _) => Some(format!("{} is not a MIME type", quoted(text))),
        (Some(mime), Some(family)) if mime.type_() != family => {
            Some(format!("{} is not an {family} type", quoted(text)))
        }
        _ => None,
    };
    findings.judge(Rule::MimeTypes, subject, fault);
}

pub fn icons(findings: &mut Findings, subject: impl Display, icons: &[Icon]) {
    for icon in icons {
        let is_safe =
            url::Url::parse(&icon.src).is_ok_and(|url| matches!(url.scheme(), "https" | "data"));
        let fault = (!is_safe).then(|| {
            format!(
                "the icon {} is not an https: or data: URI",
                quoted(&icon.src)
            )
        });
        findings.judge(Rule::Uris, &subject, fault);
        mime_type(findings, &subject, icon.mime_type.as_deref(), Some("image"));
    }
}

/// A resource as it is listed or linked.
pub fn listing(findings: &mut Findings, subject: impl Display, resource: &Resource) {
    uri(findings, &subject, &resource.uri);
    labels(
        findings,
        &subject,
        &resource.name,
        &resource.title,
        &resource.description,
    );
    mime_type(findings, &subject, resource.mime_type.as_deref(), None);
    icons(findings, &subject, &resource.icons);
}

pub fn contents(findings: &mut Findings, subject: impl Display, contents: &Contents) {
    uri(findings, &subject, &contents.uri);
    mime_type(findings, &subject, contents.mime_type.as_deref(), None);
    if let Body::Text(body) = &contents.body {
        // A file may start with a byte order mark.
        let body = body.strip_prefix('\u{feff}').unwrap_or(body);
        text(
            findings,
            &subject,
            &format!("the text of {}", quoted(&contents.uri)),
            body,
        );
    }
}
