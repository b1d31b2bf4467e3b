//! What the `wide` row serves, what it asks, and what the answers must be.

use std::{fs, ops::Range, path::PathBuf};

use anyhow::Result;
use serde_json::{Value, json};

use super::{Lab, channel::prompt};
use crate::{stage::table, work::packed_body};

/// What the prompt `edited` says until its file is edited.
pub const MARK: &str = "not-yet-edited";

/// Makes a scene at this many times the usual size.
type Build = fn(&Lab, usize) -> Result<Scene>;

pub const ALL: &[(&str, Build)] = &[
    ("100 plugins", plugins),
    ("1,000 of each in one plugin", one_plugin),
    ("folder of 1,000 prompts", folder),
    ("payloads", payloads),
    ("100 connections", connections),
];

#[derive(Default)]
pub struct Scene {
    pub config: String,
    pub probes: Vec<Probe>,
    /// The file that holds [`MARK`]. With one, starts and reloads are timed too.
    pub edited: Option<PathBuf>,
    pub connections: usize,
}

pub struct Probe {
    pub title: &'static str,
    pub method: &'static str,
    pub params: Value,
    pub expect: Expect,
}

pub enum Expect {
    /// So many under this key, in all pages together.
    Items(&'static str, usize),
    /// The text at this JSON pointer holds that.
    Holds(&'static str, String),
}

const MESSAGE: &str = "/messages/0/content/text";

fn probe(title: &'static str, method: &'static str, params: Value, expect: Expect) -> Probe {
    Probe {
        title,
        method,
        params,
        expect,
    }
}

fn list(method: &'static str, key: &'static str, count: usize) -> Probe {
    probe(method, method, json!({}), Expect::Items(key, count))
}

fn get(title: &'static str, name: &str, arguments: Value, text: &str) -> Probe {
    probe(
        title,
        "prompts/get",
        prompt(name, arguments),
        Expect::Holds(MESSAGE, text.into()),
    )
}

fn read(title: &'static str, uri: &str, text: &str) -> Probe {
    probe(
        title,
        "resources/read",
        json!({ "uri": uri }),
        Expect::Holds("/contents/0/text", text.into()),
    )
}

fn complete(title: &'static str, target: Value, name: &str, typed: &str, first: &str) -> Probe {
    let params = json!({ "ref": target, "argument": { "name": name, "value": typed } });
    probe(
        title,
        "completion/complete",
        params,
        Expect::Holds("/completion/values/0", first.into()),
    )
}

fn tool(name: &'static str, arguments: Value, text: &str) -> Probe {
    probe(
        name,
        "tools/call",
        prompt(name, arguments),
        Expect::Holds("/content/0/text", text.into()),
    )
}

/// An `echo` plugin with a prompt, a template and a resource for each number.
fn echo(lab: &Lab, name: &str, numbers: Range<usize>, resources_key: &str) -> String {
    let each = |pattern: &str| {
        Value::from_iter(
            numbers
                .clone()
                .map(|n| pattern.replace('#', &n.to_string())),
        )
    };
    format!(
        "{}settings = {{ label = '{name}', prompts = {}, templates = {}, {resources_key} = {} }}\n",
        lab.enable(name, "echo"),
        each("prompt-#"),
        each("item://set-#/{id}"),
        each("item://set-#/first"),
    )
}

/// Serves `config` beside a plugin whose settings are edited.
fn with_edits(lab: &Lab, config: String, probes: Vec<Probe>) -> Result<Scene> {
    let settings = format!("settings = {{ label = '{MARK}', prompts = ['edited'] }}\n");
    let config = config + &lab.enable("edited", "echo") + &settings;
    Ok(Scene {
        config,
        probes,
        edited: Some(lab.config.clone()),
        ..Scene::default()
    })
}

/// Each has ten prompts and templates, and lists ten resources when it is asked.
fn plugins(lab: &Lab, scale: usize) -> Result<Scene> {
    let count = 1_000 * scale;
    let config =
        (0..count / 10).map(|n| echo(lab, &format!("p{n}"), n * 10..n * 10 + 10, "listed"));
    let template = json!({ "type": "ref/resource", "uri": "item://set-999/{id}" });
    let probes = vec![
        list("prompts/list", "prompts", count + 1),
        list("resources/list", "resources", count),
        list("resources/templates/list", "resourceTemplates", count),
        get(
            "prompts/get",
            "prompt-999",
            json!({ "text": "hello" }),
            "hello",
        ),
        read("resources/read", "item://set-999/seven", "seven"),
        complete("completion", template, "id", "s", "p99"),
        tool(
            "list_prompts",
            json!({ "query": "prompt-999" }),
            "prompt-999",
        ),
        tool(
            "list_resources",
            json!({ "query": "set-999/first" }),
            "set-999/first",
        ),
        tool(
            "get_prompt",
            prompt("prompt-999", json!({ "text": "hello" })),
            "hello",
        ),
        tool(
            "read_resource",
            json!({ "uri": "item://set-999/seven" }),
            "seven",
        ),
    ];
    with_edits(lab, config.collect(), probes)
}

fn one_plugin(lab: &Lab, scale: usize) -> Result<Scene> {
    let count = 1_000 * scale;
    let probes = vec![
        list("resources/list", "resources", count),
        read(
            "resources/read, in which the fixture parses them all",
            "item://set-999/seven",
            "seven",
        ),
    ];
    with_edits(lab, echo(lab, "large", 0..count, "resources"), probes)
}

/// One prompt in ten is a skill.
fn folder(lab: &Lab, scale: usize) -> Result<Scene> {
    let (count, folder) = (1_000 * scale, lab.folder.join(format!("prompts-{scale}")));
    for number in 0..count {
        let name = format!("prompt-{number}");
        let file = if number % 10 == 0 { "/SKILL.md" } else { ".md" };
        let body = packed_body(number as u64, "$ARGUMENTS");
        let text = format!("---\nname: {name}\ndescription: Checklist {number}\n---\n{body}\n");
        keep(lab, folder.join(name + file), &text)?;
    }
    let edited = folder.join("edited.md");
    lab.write(&edited, MARK)?;
    let skill = "skill://prompt-990/SKILL.md";
    let probes = vec![
        list("prompts/list", "prompts", count + 1),
        get(
            "prompts/get",
            "prompt-999",
            json!({ "arguments": "it" }),
            &packed_body(999, "it"),
        ),
        list("skills/list", "skills", count / 10),
        probe(
            "skills/get",
            "skills/get",
            json!({ "uri": skill }),
            Expect::Holds("/skill/uri", skill.into()),
        ),
        read("resources/read", skill, &packed_body(990, "$ARGUMENTS")),
    ];
    Ok(Scene {
        config: table("folder", &folder),
        probes,
        edited: Some(edited),
        ..Scene::default()
    })
}

fn payloads(lab: &Lab, scale: usize) -> Result<Scene> {
    let lines = |bytes: usize| "let text = \"héllo\";\n".repeat(bytes * scale / 21);
    let (argument, resource) = (lines(100_000), lines(500_000));
    let tree = lab.folder.join(format!("tree-{scale}"));
    let (file, files) = (lines(400_000), lab.folder.join(format!("files-{scale}")));
    keep(lab, tree.join("large.txt"), &file)?;
    keep(lab, files.join("large.txt"), &resource)?;
    keep(
        lab,
        files.join("prompthost-pack.toml"),
        "name = 'files'\nresources = ['large.txt']\n",
    )?;
    for number in 0..5_000 * scale {
        let file = format!(
            "part{}/module{}/file{number}.rs",
            number / 1_000,
            number / 10
        );
        keep(lab, tree.join(file), "")?;
    }
    let config = [
        "http.grants_without_login = true\n".into(),
        lab.enable("bench", "bench"),
        table("files", &files),
        echo(lab, "echo", 0..1, "resources") + "embeds = ['files']\n",
        lab.enable("workspace", "workspace") + &format!("dirs.workspace = {}\n", json!(tree)),
    ];
    let uris: Vec<_> = (0..100 * scale)
        .map(|n| format!("item://set-0/{n}"))
        .collect();
    let embed = |title, uris: &str, expect| {
        probe(
            title,
            "prompts/get",
            prompt("prompt-0", json!({ "embed": uris })),
            expect,
        )
    };
    let target = json!({ "type": "ref/prompt", "name": "code-review" });
    let probes = vec![
        get(
            "an argument of 100 KB",
            "review",
            json!({ "code": argument }),
            &argument,
        ),
        read("a file of 400 KB", "code://large.txt", &file),
        read("a resource of 500 KB", "files://large.txt", &resource),
        embed(
            "that resource, embedded",
            "files://large.txt",
            Expect::Holds("/messages/1/content/resource/text", resource),
        ),
        embed(
            "100 embeds",
            &uris.join(" "),
            Expect::Items("messages", uris.len() + 1),
        ),
        complete(
            "a file's name among 500 folders of 10",
            target,
            "file_path",
            "file4999.",
            "part4/module499/file4999.rs",
        ),
    ];
    Ok(Scene {
        config: config.concat(),
        probes,
        ..Scene::default()
    })
}

fn connections(lab: &Lab, scale: usize) -> Result<Scene> {
    Ok(Scene {
        config: lab.enable("bench", "bench"),
        connections: 100 * scale,
        ..Scene::default()
    })
}

/// Writes a file unless an earlier run has.
fn keep(lab: &Lab, file: PathBuf, text: &str) -> Result<()> {
    match fs::read(&file) {
        Ok(bytes) if bytes == text.as_bytes() => Ok(()),
        _ => lab.write(&file, text),
    }
}
