//! Files that are not usable plugins, and plugins that declare nonsense.

use std::fs;

use super::*;

/// Asserts that the plugin in `bad` is reported with `cause` while another one serves.
#[track_caller]
fn assert_skipped(project: &Project, bad: &str, cause: &[&str]) {
    project.write(
        Project::CONFIG,
        [bad, &echo("good", "prompts = ['p']", "")].concat(),
    );
    let mut client = project.serve();
    assert_eq!(each(&client.list("prompts"), "name"), ["p"]);
    client.get("p", json!({})).unwrap();
    assert_mentions(&client.logged("plugin \"bad\" did not load"), cause);
    let message = assert_fails(
        client.get("bad.x", json!({})),
        INTERNAL_ERROR,
        &["\"bad\" is unavailable"],
    );
    assert!(
        !message.contains('/'),
        "clients get no host paths: {message}"
    );
    assert_mentions(&project.run(&["validate"]).exits(1).stdout, cause);
}

#[test]
fn a_file_that_is_no_plugin_is_named_with_its_cause() {
    let whole = fs::read(plugin("bench")).unwrap();
    let exporting = |name: &str| {
        wat::parse_str(format!(
            "(component (instance $i) (export \"{name}\" (instance $i)))"
        ))
        .unwrap()
    };
    let importing = "(component (import \"other:thing/else\" (instance (export \"f\" (func))))
                     (instance $i) (export \"prompthost:plugin/manifest@1.0.0\" (instance $i)))";
    for (bytes, cause) in [
        (Vec::new(), "empty"),
        (whole[..whole.len() / 2].to_vec(), "truncated"),
        (
            b"\x7fELF precompiled code".to_vec(),
            "not a WebAssembly file",
        ),
        (
            wat::parse_str("(module)").unwrap(),
            "core WebAssembly module",
        ),
        (exporting("other:thing/else"), "not a prompthost plugin"),
        (
            exporting("prompthost:plugin/manifest@2.0.0"),
            "another version of the plugin interface",
        ),
        (
            exporting("prompthost:plugin/manifest@1.0.0"),
            "`describe` does not match",
        ),
        (wat::parse_str(importing).unwrap(), "other:thing/else"),
    ] {
        let project = Project::empty();
        project.write("prompthost/bad.wasm", bytes);
        assert_skipped(&project, "[plugins.bad]\nsource = 'bad.wasm'\n", &[cause]);
    }
    assert_skipped(
        &Project::empty(),
        "[plugins.bad]\nsource = 'missing.wasm'\n",
        &["missing.wasm"],
    );
}

#[test]
fn invalid_declarations_and_settings_stop_their_plugin_alone() {
    for (settings, cause) in [
        (
            "prompts = ['x', 'x']",
            &["prompt \"x\" is declared twice"][..],
        ),
        ("prompts = [\"a\\nb\"]", &["control characters"]),
        (
            "resources = ['no-scheme']",
            &["\"no-scheme\" must start with a scheme"],
        ),
        ("templates = ['{scheme}://x']", &["literal scheme"]),
        ("templates = ['x://{open']", &["x://{open"]),
        (
            "promts = ['x']",
            &[
                "prompthost.toml:6: unknown setting \"promts\"",
                "did you mean \"prompts\"",
            ],
        ),
    ] {
        assert_skipped(&Project::empty(), &echo("bad", settings, ""), cause);
    }
}

#[test]
fn the_first_list_from_a_cold_cache_is_whole() {
    let project = Project::new(
        &[
            table("a", "bench", ""),
            table("b", "misbehave", ""),
            echo("c", "prompts = ['p']", ""),
        ]
        .concat(),
    );
    let mut command = project.command(&["serve"]);
    command.env("PROMPTHOST_CACHE", project.path("cold"));
    let prompts = Client::spawn(command).initialized().list("prompts");
    let names = each(&prompts, "name");
    assert!(
        ["review", "ok", "p"]
            .iter()
            .all(|name| names.contains(name)),
        "{names:?}"
    );
}

/// This component was built when version 1 of the contract froze, and is never rebuilt.
#[test]
fn a_plugin_built_for_the_first_release_still_serves() {
    let frozen = root().join("tests/frozen/echo-1.0.0.wasm");
    let settings = "label = 'old', prompts = ['p'], templates = ['x://{id}'], listed = ['x://1']";
    let (mut client, _project) = serve(&[format!(
        "[plugins.old]\nsource = {frozen:?}\nsettings = {{ {settings} }}\n"
    )]);
    assert_eq!(
        echoed(client.get("p", json!({ "text": "hi" })))["arguments"],
        json!({ "text": "hi" })
    );
    assert_eq!(
        echoed(client.read("x://7"))["variables"],
        json!({ "id": "7" })
    );
    assert_eq!(each(&client.list("resources"), "uri"), ["x://1"]);
    assert_eq!(
        client.complete("p", "text", "t", json!({})).unwrap()["values"],
        json!(["old", "p", "text", "t"])
    );
}

#[test]
fn a_component_past_a_limit_is_named_with_it() {
    let bad = "[plugins.bad]\nsource = 'bad.wasm'\n";
    let project = Project::empty();
    let file = fs::File::create(project.write("prompthost/bad.wasm", "")).unwrap();
    file.set_len((256 << 20) + 1).unwrap();
    assert_skipped(&project, bad, &["over the limit of 256.0 MiB"]);

    let write = |contents: &str, instances: usize| {
        let instances = "(core instance (instantiate $m))".repeat(instances);
        let text = format!("(component (core module $m {contents}) {instances})");
        project.write("prompthost/bad.wasm", wat::parse_str(text).unwrap());
    };
    for (within, past, limit) in [
        (("(memory 1)", 4), ("(memory 1)", 5), "maximum of 4"),
        (
            ("(table 1 funcref)", 8),
            ("(table 1 funcref)", 9),
            "maximum of 8",
        ),
        (
            ("(table 100000 funcref)", 1),
            ("(table 100001 funcref)", 1),
            "limit of 100000",
        ),
        (("", 200), ("", 201), "maximum of 200"),
    ] {
        write(within.0, within.1);
        let outcome = project.run(&["validate"]).exits(1);
        assert_mentions(&outcome.stdout, &["not a prompthost plugin"]);
        write(past.0, past.1);
        assert_skipped(&project, bad, &["more than the sandbox allows", limit]);
    }
}

#[test]
fn a_declaration_past_a_limit_is_named_with_it() {
    // Each prompt has six arguments beside those that it asks for.
    let arguments = |count: usize| {
        let asked: Vec<_> = (6..count).map(|n| format!("a{n}")).collect();
        echo("bad", &format!("prompts = ['x']\nask = {asked:?}"), "")
    };
    let pattern = |length: usize| {
        let settings = format!(r"settings = {{ prompts = 1, pattern = '\w{{1,{length}}}' }}");
        table("bad", "sized", &settings)
    };
    for (within, past, cause) in [
        (arguments(256), arguments(257), "more than 256 arguments"),
        (pattern(200), pattern(800), "size limit of 32 MiB"),
    ] {
        let project = Project::new(&within);
        project.run(&["list"]).exits(0);
        assert_skipped(&project, &past, &[cause]);
    }
}

#[test]
fn a_description_past_its_size_is_refused() {
    let extra = "limits = { time = '60s' }\nsettings = { prompts = 64, description = 1048576 }";
    let project = Project::new(&table("bad", "sized", extra));
    let outcome = project.run(&["validate"]).exits(1);
    assert_mentions(&outcome.stdout, &["`describe` gave more than 64 MiB"]);
}
