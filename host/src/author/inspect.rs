//! What a plugin is, offers and asks for, from its description alone.

use std::{
    collections::{BTreeMap, BTreeSet},
    fmt,
    path::Path,
    sync::Arc,
};

use prompthost_core::model::{
    Argument, Capability, Manifest, Object, Presence, Setting, Shape, ValueKind,
    text::{escape_line, quoted},
};
use serde::Serialize;
use serde_json::Value;

use super::{invisible::reveal, items::capability};
use crate::{
    config::Source,
    sandbox::{Interface, Plugin, config_lines},
};

const RESOURCES_SHOWN: usize = 50;

/// It displays as text and serializes as JSON.
#[derive(Debug, Serialize)]
pub struct Inspection {
    sha256: String,
    #[serde(flatten)]
    manifest: Arc<Manifest>,
    exports: Vec<&'static str>,
    /// TOML that gives the plugin the required settings and the grants that it lacks.
    config: String,
    /// Whether the text leaves out a long list of resources, as a library's skills have.
    #[serde(skip)]
    is_brief: bool,
}

/// With a `source`, the config lines are a whole table that enables the plugin, pinned.
/// They leave out the settings that are `configured` already.
pub fn inspect(plugin: &Plugin, source: Option<&str>, configured: &Object) -> Inspection {
    let interfaces = [
        (Interface::Prompts, "prompts"),
        (Interface::Resources, "resources"),
        (Interface::Completions, "completions"),
        (Interface::Skills, "skills"),
    ];
    let exports = interfaces
        .into_iter()
        .filter(|(interface, _)| plugin.exports(*interface));
    Inspection {
        sha256: plugin.digest().to_owned(),
        manifest: plugin.manifest().clone(),
        exports: exports.map(|(_, name)| name).collect(),
        config: config(plugin, source, configured),
        is_brief: source.is_none(),
    }
}

/// Keys come before tables and each table comes once, so that the lines are valid together.
fn config(plugin: &Plugin, source: Option<&str>, configured: &Object) -> String {
    let (name, manifest) = (plugin.name(), plugin.manifest());
    let string = |text: &str| Value::from(text).to_string();
    let mut lines = Vec::new();
    if let Some(source) = source {
        lines.push(format!("source = {}", string(&source.replace("${", "$${"))));
        // A folder changes with each edit, and a built-in plugin with each release.
        match Source::Path(source.into()) {
            local if local.is_library() => lines.push("layout = \"auto\"".into()),
            _ if Path::new(source).is_file() => {
                lines.push(format!("sha256 = {}", string(plugin.digest())));
            }
            _ => {}
        }
    }
    let (mut embeds, mut dirs, mut http) = (BTreeSet::new(), BTreeMap::new(), Vec::new());
    for want in plugin.access().ungranted() {
        let own = config_lines(name, &want.capability);
        match &want.capability {
            Capability::Embeds(other) => {
                embeds.insert(string(if other == "*" { "other-plugin" } else { other }));
            }
            // The want for git comes later, and its line grants both.
            Capability::Dir(dir) | Capability::Git(dir) => {
                dirs.insert(dir, String::from_iter(own.lines().skip(1)));
            }
            Capability::Http { .. } => http.push(format!("\n{own}")),
        }
    }
    if !embeds.is_empty() {
        lines.push(format!("embeds = [{}]", Vec::from_iter(embeds).join(", ")));
    }
    if !lines.is_empty() {
        lines.insert(0, format!("[plugins.{name}]"));
    }
    let required = manifest
        .settings
        .iter()
        .filter(|it| it.rules.is_required() && !configured.contains_key(&it.rules.name));
    let settings = required.map(|setting| {
        let blank = if setting.shape == Shape::Multiple {
            "[]"
        } else {
            "\"\""
        };
        format!(
            "{} = {blank} # fill this in",
            toml_edit::Key::new(&setting.rules.name)
        )
    });
    for (table, keys) in [
        ("settings", settings.collect()),
        ("dirs", dirs.into_values().collect::<Vec<_>>()),
    ] {
        if !keys.is_empty() {
            lines.push(format!("\n[plugins.{name}.{table}]"));
            lines.extend(keys);
        }
    }
    lines.extend(http);
    lines.join("\n").trim_start().to_owned()
}

impl Inspection {
    pub(super) fn manifest(&self) -> &Manifest {
        &self.manifest
    }
}

impl fmt::Display for Inspection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let manifest = &self.manifest;
        let mut lines = vec![
            format!("{} {}", manifest.name, manifest.version),
            manifest.description.clone(),
            format!("sha256 {}", self.sha256),
            format!(
                "exports {}",
                [&["manifest"], &self.exports[..]].concat().join(", ")
            ),
        ];
        let mut section = |title: &str, items: Vec<String>| {
            if !items.is_empty() {
                lines.extend([String::new(), title.to_owned()]);
                lines.extend(items);
            }
        };
        let with_arguments = |name: &str, description: &Option<String>, arguments: &[Argument]| {
            let arguments = arguments
                .iter()
                .map(|argument| format!("    {}", described(argument, "")));
            [item(name, description.as_deref())]
                .into_iter()
                .chain(arguments)
                .collect::<Vec<_>>()
        };
        let prompts = manifest.prompts.iter();
        section(
            "prompts",
            prompts
                .flat_map(|p| with_arguments(&p.name, &p.description, &p.arguments))
                .collect(),
        );
        let fixed = manifest
            .resources
            .iter()
            .map(|resource| item(&resource.uri, resource.description.as_deref()));
        let listed = manifest
            .lists_resources
            .then(|| item("(whatever it lists as it runs)", None));
        let mut resources = Vec::from_iter(fixed);
        if self.is_brief && resources.len() > RESOURCES_SHOWN {
            let more = resources.drain(RESOURCES_SHOWN..).len();
            resources.push(format!("  and {more} more, which --json lists"));
        }
        resources.extend(listed);
        section("resources", resources);
        let templates = manifest.templates.iter();
        section(
            "templates",
            templates
                .flat_map(|t| with_arguments(&t.uri_template, &t.description, &t.variables))
                .collect(),
        );
        section("settings", manifest.settings.iter().map(setting).collect());
        let wants = manifest
            .wants
            .iter()
            .map(|want| item(&capability(&want.capability), Some(&want.reason)));
        let nothing = manifest
            .wants
            .is_empty()
            .then(|| item("nothing: no folders, network or other plugins", None));
        section("wants", wants.chain(nothing).collect());

        // Each line is escaped on its own, so that a plugin's text cannot pose as a line of ours.
        let text: Vec<_> = lines
            .iter()
            .map(|line| reveal(&escape_line(line)))
            .collect();
        f.write_str(&text.join("\n"))?;
        if !self.config.is_empty() {
            write!(f, "\n\n# for prompthost.toml\n{}", reveal(&self.config))?;
        }
        Ok(())
    }
}

fn item(name: &str, description: Option<&str>) -> String {
    match description.filter(|text| !text.is_empty()) {
        Some(text) => format!("  {name}: {}", one_line(text)),
        None => format!("  {name}"),
    }
}

fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

fn setting(setting: &Setting) -> String {
    let shape = match setting.shape {
        Shape::Single => "",
        Shape::Multiple => "a list",
        Shape::Any => "any value",
    };
    format!("  {}", described(&setting.rules, shape))
}

/// Such as `people (integer, at least 1, default "2"): How many people eat.`
fn described(argument: &Argument, shape: &str) -> String {
    let presence = match argument.presence {
        Presence::OnDemand => "on demand",
        _ if argument.is_required() => "required",
        _ if argument.default.is_none() => "optional",
        _ => "",
    };
    let kind = match argument.kind {
        ValueKind::Text => "",
        ValueKind::Integer => "integer",
        ValueKind::Number => "number",
        ValueKind::Boolean => "boolean",
        ValueKind::Uri => "URI",
    };
    let choices: Vec<_> = argument
        .choices
        .iter()
        .map(|choice| choice.value.as_str())
        .collect();
    let mut facts = [presence, shape, kind, &choices.join(" | ")]
        .map(str::to_owned)
        .to_vec();
    facts.extend(argument.minimum.map(|least| format!("at least {least}")));
    facts.extend(argument.maximum.map(|most| format!("at most {most}")));
    facts.extend(
        argument
            .min_length
            .map(|least| format!("at least {least} characters")),
    );
    facts.extend(
        argument
            .max_length
            .map(|most| format!("at most {most} characters")),
    );
    facts.extend(
        argument
            .pattern
            .as_ref()
            .map(|pattern| format!("matching {pattern}")),
    );
    facts.extend(
        argument
            .default
            .as_deref()
            .map(|default| format!("default {}", quoted(default))),
    );
    facts.retain(|fact| !fact.is_empty());
    let head = format!("{} ({})", argument.name, facts.join(", "));
    item(&head, argument.description.as_deref())
        .trim_start()
        .to_owned()
}
