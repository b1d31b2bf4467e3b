//! What is compiled when the cache is empty, by which compiler, and how often.

use std::{fs, process::Command};

use super::*;

const QUICK: &str = "compiling quick code";
const OPTIMIZED: &str = "compiling optimised code";

/// With a cache of its own, and a log that tells of each compilation.
fn command(project: &Project, arguments: &[&str]) -> Command {
    let mut command = project.command(arguments);
    command.env("PROMPTHOST_CACHE", project.path("cache"));
    command.env("PROMPTHOST_LOG", "debug");
    command
}

fn start(project: &Project) -> Client {
    Client::spawn(command(project, &["serve"])).initialized()
}

fn compilations(log: &str) -> [usize; 2] {
    [QUICK, OPTIMIZED].map(|it| log.matches(it).count())
}

#[test]
fn a_server_answers_from_quick_code_and_then_from_optimised_code_under_the_same_limits() {
    let project = Project::new(&table("bad", "misbehave", "limits = { time = '2s' }"));
    let failures = [
        ("spin", "time limit"),
        ("hog", "memory limit"),
        ("recurse", "stack limit"),
        ("panic", "crashed"),
    ];
    let mut log = String::new();
    for (prompt, cause) in failures {
        let failed = Outcome::of(&mut command(&project, &["get", prompt])).exits(1);
        assert_mentions(&failed.stderr, &[cause]);
        log += &failed.stderr;
    }
    assert_eq!(compilations(&log), [1, 0]);

    let mut client = start(&project);
    let before = client.get("ok", json!({})).unwrap();
    client.logged("plugin \"bad\" runs optimised code");
    assert_eq!(client.get("ok", json!({})).unwrap(), before);
    for (prompt, cause) in failures {
        assert_fails(client.get(prompt, json!({})), INTERNAL_ERROR, &[cause]);
    }
    assert_eq!(compilations(&client.log()), [0, 1]);

    let validated = Outcome::of(&mut command(&project, &["validate"])).exits(0);
    assert_eq!(compilations(&validated.stderr), [0, 0]);
}

#[test]
fn servers_that_start_together_compile_once() {
    let project = Project::new(&table("bench", "bench", ""));
    let mut clients = [(); 4].map(|()| Client::spawn(command(&project, &["serve"])));
    let mut log = String::new();
    for client in &mut clients {
        client.initialize("2025-11-25", "test", json!({}));
        client.get("review", json!({ "code": "x" })).unwrap();
        client.logged("runs optimised code");
        log += &client.log();
    }
    assert_eq!(compilations(&log), [1, 1]);
    assert!(!log.contains("cache"), "{log}");
    let entries = fs::read_dir(project.path("cache/entries")).unwrap();
    let paths = Vec::from_iter(entries.map(|it| it.unwrap().path()));
    let count = |kind| {
        paths
            .iter()
            .filter(|it| it.extension() == Some(kind))
            .count()
    };
    assert_eq!(["code", "manifest"].map(|it| count(it.as_ref())), [2, 1]);
}

#[test]
fn folders_share_their_runtime_and_an_edit_compiles_nothing() {
    let project = Project::new("plugins.a.source = 'a'\nplugins.b.source = 'b'");
    let write = |file: &str, text: &str| {
        let text = format!("---\ntemplate: jinja\n---\n{{{{ '{text}' | upper }}}}");
        project.write(&format!("prompthost/{file}.md"), text);
    };
    write("a/first", "one");
    write("b/second", "two");
    let mut client = start(&project);
    let mut text = |name| first_text(&client.get(name, json!({})).unwrap()).to_owned();
    assert_eq!([text("first"), text("second")], ["ONE", "TWO"]);
    write("a/first", "three");
    eventually("the edit is served", || text("first") == "THREE");
    assert_eq!(text("second"), "TWO");
    assert_eq!(compilations(&client.log())[0], 1);
}

#[test]
fn what_the_quick_compiler_lacks_is_optimised_at_once() {
    let project = Project::new("plugins.x.source = 'x.wasm'");
    let relaxed = "(func (param v128) (result v128) local.get 0 i32x4.relaxed_trunc_f32x4_s)";
    let module = wat::parse_str(format!("(component (core module {relaxed}))")).unwrap();
    // A component's sections follow its header of eight bytes.
    let bytes = [&fs::read(plugin("bench")).unwrap()[..], &module[8..]].concat();
    project.write("prompthost/x.wasm", bytes);
    let got = Outcome::of(&mut command(&project, &["get", "review", "code=x"])).exits(0);
    assert_eq!(compilations(&got.stderr), [1, 1]);
}

#[test]
fn a_runtime_without_its_library_says_so() {
    let project = Project::empty();
    let runtime = root().join("host/pack/runtimes/markdown-runtime.wasm");
    let listed = project.run(&["list", "--plugin", runtime.to_str().unwrap()]);
    assert_mentions(&listed.exits(1).stderr, &["no usable library"]);
}

/// Releases used to pack the library into the runtime's own data. This file is never rebuilt.
#[test]
fn a_library_that_lies_within_its_runtime_still_serves() {
    let project = Project::empty();
    let frozen = root().join("tests/frozen/embedded-library.wasm");
    let frozen = frozen.to_str().unwrap();
    let got = project.run(&["get", "--plugin", frozen, "greet", "arguments=Ada"]);
    assert_mentions(&got.exits(0).stdout, &["Greet Ada warmly."]);
    let inspected = project.run(&["inspect", "--text", frozen]);
    assert_mentions(
        &(inspected.stdout + &inspected.stderr),
        &["another release"],
    );
}
