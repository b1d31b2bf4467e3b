//! The input is a value, then on each line a key and its text. Most keys add to the last argument.

use std::sync::Arc;

use prompthost_core::{
    declared::{Declarations, Rules, settings, typed_line},
    model::{
        Argument, Capability, Choice, Manifest, Object, Presence, Prompt, Resource, Setting, Shape,
        Template, ValueKind, Want,
    },
};

pub fn check(input: &str) {
    let (value, lines) = input.split_once('\n').unwrap_or((input, ""));
    let declarations = match Declarations::new(Arc::new(manifest(lines))) {
        Ok(declarations) => declarations,
        Err(flaw) => return is_one_short_line(&flaw.message),
    };
    let (manifest, rules) = (&declarations.manifest, &declarations.rules);
    let variables = declarations.routes.iter().flat_map(|it| &it.variables);
    let arguments = manifest.prompts.iter().flat_map(|it| &it.arguments);
    for argument in arguments.chain(variables) {
        is_checked(rules, argument, value);
        if let Some(default) = argument.default.as_ref().filter(|it| !it.is_empty()) {
            let checked = rules.check(argument, default.clone());
            checked.expect("a default that no call could use was accepted");
        }
    }
    for prompt in &manifest.prompts {
        let split = typed_line::split(prompt, rules, value, Object::new());
        assert!(value.contains(&split.surplus));
        let declares = |name: &String| prompt.arguments.iter().any(|it| it.name == *name);
        assert!(split.arguments.keys().all(declares));
        if let Err(error) = rules.bind_arguments(&prompt.arguments, split.arguments, |_| {}) {
            is_one_short_line(&error.message);
        }
    }
    let given = serde_json::from_str(value).unwrap_or_else(|_| value.into());
    let names = manifest.settings.iter().map(|it| it.rules.name.clone());
    let given = names.zip(std::iter::repeat(given)).collect();
    match settings::validate(rules, &manifest.settings, &given) {
        // An empty choice is a value when it is chosen, and counts as absent when it is given.
        Ok(typed) if typed.values().any(has_empty_text) => {}
        Ok(typed) => assert_eq!(
            settings::validate(rules, &manifest.settings, &typed).unwrap(),
            typed
        ),
        Err(bad) => is_one_short_line(&bad.message),
    }
}

fn has_empty_text(value: &serde_json::Value) -> bool {
    value == ""
        || value
            .as_array()
            .is_some_and(|it| it.iter().any(has_empty_text))
}

/// What a plugin receives meets its declaration, so checking it again changes nothing.
fn is_checked(rules: &Rules, argument: &Argument, value: &str) {
    match rules.check(argument, value.into()) {
        Ok(passed) => {
            assert_eq!(rules.check(argument, passed.clone()).as_ref(), Ok(&passed));
            let choices = &argument.choices;
            assert!(choices.is_empty() || choices.iter().any(|it| it.value == passed));
        }
        Err(why) => is_one_short_line(&why),
    }
}

/// It reaches terminals, logs and models.
fn is_one_short_line(message: &str) {
    assert!(!message.contains(char::is_control), "{message:?}");
    assert!(message.len() < 16 << 10, "{message:?}");
}

fn manifest(lines: &str) -> Manifest {
    let mut manifest = Manifest::default();
    // Backwards, so that each part is whole when the line that opens it comes.
    let (mut argument, mut arguments) = (Argument::default(), Vec::new());
    let mut free_text = None;
    for line in lines.split('\n').rev() {
        let (key, text) = line.split_once(' ').unwrap_or((line, ""));
        let name = text.to_owned();
        let mut named = |name| Argument {
            name,
            ..std::mem::take(&mut argument)
        };
        let mut want = |capability| {
            let reason = String::new();
            manifest.wants.push(Want { capability, reason });
        };
        match key {
            "argument" => arguments.insert(0, named(name)),
            "single" | "multiple" | "any" => manifest.settings.push(Setting {
                rules: named(name),
                shape: serde_json::from_value::<Shape>(key.into()).unwrap(),
            }),
            "prompt" => {
                let mut prompt = Prompt::default();
                (prompt.name, prompt.arguments) = (name, std::mem::take(&mut arguments));
                prompt.handling.free_text = free_text.take();
                manifest.prompts.push(prompt);
            }
            "template" => manifest.templates.push(Template {
                uri_template: name,
                variables: std::mem::take(&mut arguments),
                ..Template::default()
            }),
            "resource" => manifest.resources.push(Resource {
                uri: name,
                ..Resource::default()
            }),
            "free" => free_text = Some(name),
            "dir" => want(Capability::Dir(name)),
            "http" => want(Capability::Http {
                url: name,
                methods: Vec::new(),
                headers: Vec::new(),
            }),
            _ => set(&mut argument, key, name),
        }
    }
    manifest
}

fn set(argument: &mut Argument, key: &str, value: String) {
    match key {
        "default" => argument.default = Some(value),
        "pattern" => argument.pattern = Some(value),
        "min" => argument.minimum = value.parse().ok(),
        "max" => argument.maximum = value.parse().ok(),
        "shortest" => argument.min_length = value.parse().ok(),
        "longest" => argument.max_length = value.parse().ok(),
        "choice" => argument.choices.push(Choice { value, title: None }),
        "suggest" => argument.suggestions.push(Choice { value, title: None }),
        "required" => argument.presence = Presence::Required,
        "asked" => argument.presence = Presence::OnDemand,
        "integer" => argument.kind = ValueKind::Integer,
        "number" => argument.kind = ValueKind::Number,
        "boolean" => argument.kind = ValueKind::Boolean,
        "uri" => argument.kind = ValueKind::Uri,
        _ => {}
    }
}
