//! The TypeScript SDK, through the real binary.

use std::{fs, path::PathBuf, process::Command};

use prompthost_tests::*;

use crate::edit;

const FIXTURE: &str = "plugin-sdk/typescript/tests";
const TRACKER: &str = "plugins/tracker/typescript";

/// Runs the script that installs and builds the repository's TypeScript projects.
fn script(args: &[&str]) -> Outcome {
    let mut script = Command::new(root().join(FIXTURE).join("project"));
    Outcome::of(script.args(args).current_dir(root())).exits(0)
}

/// A copy of one of them in `project`, with its packages.
fn copy(folder: &str, project: &Project) -> PathBuf {
    let copy = project.path("copy");
    script(&["copy", folder, copy.to_str().unwrap()]);
    copy
}

fn run_with_node(project: &Project, mut command: Command) -> Outcome {
    let path = script(&["path"]);
    // No two builds give the same bytes, so the shared cache would only grow.
    command.env("PROMPTHOST_CACHE", project.path("cache"));
    Outcome::of(command.env("PATH", path.stdout))
}

/// `FILE:LINE` for the line of a project's file that holds `text`.
fn place(folder: impl Into<PathBuf>, file: &str, text: &str) -> String {
    let source = fs::read_to_string(root().join(folder.into()).join(file)).unwrap();
    let index = source.lines().position(|line| line.contains(text)).unwrap();
    format!("{file}:{}", index + 1)
}

/// Echoes each request, unless its path asks for a status or for no answer.
fn backend() -> Backend {
    Backend::start(|request| match request.target.strip_prefix("/status/") {
        Some(status) => reply(status[..3].parse().unwrap(), &[], ""),
        None if request.target == "/hang" => never(),
        None => {
            let Request { method, target, .. } = request;
            let kind = request.headers.get("content-type");
            let echo = json!(format!("{method} {target} {kind:?} {}", request.body));
            reply(200, &[("x-kind", "echo")], &echo.to_string())
        }
    })
}

/// A config for the plugin that uses all of the SDK, with the folder `files` and a backend.
fn fixture(backend: &Backend) -> Project {
    let wasm = root().join("target/plugins/typescript-sdk.wasm");
    script(&["build", FIXTURE, wasm.to_str().unwrap()]);
    let (source, url) = (wasm.display(), backend.url(""));
    let project = Project::new(&format!(
        "[plugins.all]\nsource = '{source}'\n\
         settings = {{ backend = '{url}', beta = true, extra = {{ a = [1] }} }}\n\
         dirs.project = {{ path = '../files', git = true }}\n\
         http = [{{ url = '{url}', methods = ['GET', 'POST'] }}]"
    ));
    project.write("files/a.txt", "año\n");
    project.write("files/b/c.bin", [255]);
    project
}

fn json_of(answer: Answer) -> Value {
    serde_json::from_str(first_text(&answer.unwrap())).unwrap()
}

#[test]
fn a_plugins_own_tests_run_natively() {
    assert_mentions(&script(&["run", FIXTURE, "test"]).stdout, &["fail 0"]);
}

#[test]
fn the_examples_are_small_and_offer_only_what_they_use() {
    let project = Project::empty();
    for name in ["typescript-example", "tracker-typescript"] {
        let file = plugin(name);
        let size = fs::metadata(&file).unwrap().len();
        assert!(size < 4_000_000, "{name} takes {size} bytes");
        let bytes = fs::read(&file).unwrap();
        let text = String::from_utf8_lossy(&bytes);
        assert!(text.contains("prompthost:plugin/prompts@"));
        assert!(!text.contains("prompthost:plugin/git@"));
        assert!(!text.contains("prompthost:plugin/skills@"));
    }
    let (tracker, cases) = (
        plugin("tracker-typescript"),
        root().join("plugins/tracker/cases.toml"),
    );
    let mut check = project.command(&["check"]);
    Outcome::of(check.arg(tracker).arg("--cases").arg(cases)).exits(0);
}

#[test]
fn web_apis_and_libraries_give_what_they_give_in_node() {
    let backend = backend();
    let project = fixture(&backend);
    let mut node = Command::new("node");
    let print = "console.log(await (await import('./probes.ts')).probe(process.argv[1]))";
    node.args(["--eval", print, &backend.url("")])
        .current_dir(copy(FIXTURE, &project));
    let expected = run_with_node(&project, node).exits(0).json();
    assert_eq!(
        expected["ky"],
        r#""POST /ky?b=2 Some(\"application/json\") {\"a\":1}""#
    );

    let mut client = project.serve();
    let answer = client.get("probe", json!({}));
    assert!(answer.is_ok(), "{answer:?}\n{}", client.log());
    let found = json_of(answer);
    for (name, value) in expected.as_object().unwrap() {
        assert_eq!(&found[name], value, "{name}");
    }
    let [first, second] = [(); 2].map(|()| client.get("dice", json!({})).unwrap());
    for message in 0..2 {
        assert_ne!(first["messages"][message], second["messages"][message]);
    }
}

#[test]
fn it_covers_the_contract() {
    let backend = backend();
    let project = fixture(&backend);
    let mut client = project.serve();

    let kinds = client.get("kinds", json!({})).unwrap();
    assert_eq!(kinds["description"], "Every kind.");
    assert_eq!(kinds["_meta"]["example.com/count"], 7);
    assert_eq!(kinds["messages"][1]["role"], "assistant");
    for (index, pointer, value) in [
        (0, "/text", json!("half a pair: \u{fffd}")),
        (1, "/text", json!("note://a")),
        (1, "/annotations/priority", json!(0.5)),
        (2, "/data", json!("AQID")),
        (3, "/mimeType", json!("audio/wav")),
        (4, "/resource/text", json!("given")),
        (5, "/size", json!(3)),
        (6, "/resource/text", json!("a b: 3")),
    ] {
        let content = &kinds["messages"][index]["content"];
        assert_eq!(content.pointer(pointer), Some(&value), "{content}");
    }

    let asked = client.get("typed", json!({"size": "large"})).unwrap_err();
    assert_mentions(&asked.message, &["How much?", "budget"]);
    let settings = json!({
        "backend": backend.url(""), "retries": 2, "labels": ["bug"], "extra": {"a": [1]}, "beta": true,
    });
    assert_eq!(
        json_of(client.get("typed", json!({"size": "LARGE", "budget": "1.5"}))),
        json!([{"size": "large", "loud": false, "budget": 1.5}, settings])
    );
    assert_eq!(json_of(client.get("beta", json!({}))), settings);
    let cities = client.complete("typed", "city", "q", json!({"size": "small"}));
    assert_eq!(cities.unwrap()["values"], json!(["small", "z", "a"]));

    let parts = client.read("parts://all").unwrap();
    assert_eq!(parts["contents"][0]["text"], "one");
    assert_eq!(parts["contents"][1]["blob"], "/w==");
    let (mut listed, mut page) = (String::new(), json!({}));
    loop {
        let answer = client.request("resources/list", page).unwrap();
        listed += &each(&answer["resources"], "uri").join(" ");
        match answer.get("nextCursor") {
            Some(cursor) => page = json!({"cursor": cursor}),
            None => break,
        }
    }
    assert_mentions(&listed, &["note://first", "note://second"]);

    let skills = client.request("skills/list", json!({})).unwrap();
    assert_eq!(each(&skills["skills"], "uri"), ["skill://review/SKILL.md"]);
    let list = client.read("skill://review/more/the%20list.md").unwrap();
    assert_eq!(list["contents"][0]["text"], "- años\n");
    // As `sha256sum` gives it.
    let digest = "b6ccc287ed781b8e229ff68b758c9a0acc7212a287a73feb735746c5e0ff4d4d";
    assert_mentions(&skills.to_string(), &[digest]);

    let mut modern_client = Client::spawn(project.command(&["serve"]));
    let read = modern_client.request("resources/read", modern(json!({"uri": "note://a"})));
    let ttl = read.unwrap()["ttlMs"].as_u64().unwrap();
    assert!((1..=60_000).contains(&ttl), "{ttl}");
}

#[test]
fn it_reads_files_and_git() {
    let project = fixture(&backend());
    for words in ["init -b main", "add .", "commit -m Start"] {
        let mut git = Command::new("git");
        git.args(["-c", "user.name=Tests", "-c", "user.email=t@example.com"])
            .args(words.split(' '))
            .env("GIT_CONFIG_GLOBAL", "/dev/null");
        Outcome::of(git.current_dir(project.path("files"))).exits(0);
    }
    project.write("files/a.txt", "años\n");
    let mut client = project.serve();
    assert_eq!(
        json_of(client.get("files", json!({}))),
        json!([
            ["/project/a.txt", "/project/b/c.bin"],
            6,
            [0xc3, 0xb1],
            [true, false],
            ["granted", "not-granted"]
        ])
    );
    let changes = client.get("changes", json!({})).unwrap();
    let text = |index: usize| {
        changes["messages"][index]["content"]["text"]
            .as_str()
            .unwrap()
    };
    assert_eq!(
        text(0),
        r#"["main",["main"],[{"path":"a.txt","unstaged":"modified"}]]"#
    );
    assert_eq!(text(1), "Start Start");
    assert_mentions(text(2), &["-año\n+años\n"]);
    assert_mentions(text(3), &["leaves out \"a.txt\""]);
}

#[test]
fn a_denial_a_dead_backend_and_a_bug_look_different() {
    let (stranger, backend) = (backend(), backend());
    let project = fixture(&backend);
    let mut client = project.serve();
    for (prompt, arguments, words) in [
        (
            "request",
            json!({"base": stranger.url(""), "path": "a"}),
            "/a is not granted",
        ),
        ("request", json!({"path": "status/503"}), "/503 is down"),
        ("request", json!({"path": "a/.."}), "not allowed"),
        (
            "file",
            json!({"path": "/other/a"}),
            "\"other\" is not granted",
        ),
        ("file", json!({"path": "/project/c"}), "does not exist"),
        ("file", json!({"path": "/project/b"}), "is a folder"),
        ("file", json!({"path": "/project/b/c.bin"}), "not UTF-8"),
    ] {
        assert_mentions(
            &client.get(prompt, arguments).unwrap_err().message,
            &[words],
        );
    }
    assert!(stranger.requests().is_empty());

    let declared = place(FIXTURE, "plugin.ts", "const mistake =");
    for (name, kind, logged) in [
        ("property", "TypeError", "'length' of undefined"),
        ("parsing", "SyntaxError", "secret"),
        ("library", "ZodError", "ZodError: ["),
        ("afterAwait", "RangeError", "zero"),
        ("inTimer", "SyntaxError", "BigInt literal"),
        ("ownClass", "Unplanned", "Unplanned: secret"),
        ("number", "RangeError", "toLocaleString cannot"),
        ("bigint", "RangeError", "toLocaleString cannot"),
        ("date", "RangeError", "toLocaleDateString cannot"),
        ("order", "RangeError", "localeCompare cannot"),
        ("casing", "RangeError", "toLocaleLowerCase cannot"),
    ] {
        let message = client
            .get("mistake", json!({"name": name}))
            .unwrap_err()
            .message;
        let place = place(FIXTURE, "mistakes.ts", &format!("  {name}:"));
        assert!(
            message.ends_with(&format!("it raised {kind} at {place}")),
            "{name}: {message}"
        );
        assert!(!message.contains("secret"), "{message}");
        client.logged(logged);
        client.logged(&place);
    }
    for (name, logged) in [
        ("nothing", "but is undefined"),
        ("wrongItem", "[1] of the prompt's answer must be text"),
        ("notAnError", "secret"),
        ("forever", "nothing is left to settle"),
    ] {
        let message = client
            .get("mistake", json!({"name": name}))
            .unwrap_err()
            .message;
        assert!(message.ends_with(&declared), "{name}: {message}");
        client.logged(logged);
    }
}

#[test]
fn what_cannot_work_is_named_at_build_time() {
    let project = Project::empty();
    let copy = copy(TRACKER, &project);
    let library = |name: &str, file: &str, text: &str| {
        project.write(&format!("copy/node_modules/{name}/{file}"), text);
        project.write(&format!("copy/node_modules/{name}/package.json"), "{}");
    };
    library("spawner", "index.js", "require('child_process')");
    library("addon", "index.js", "require('./addon.node')");
    library("addon", "addon.node", "");
    library("local", "index.js", "exports.f = () => Intl.Collator()");
    library(
        "careful",
        "index.js",
        "exports.f = () => typeof Buffer == 'function' && Buffer.of()",
    );
    let build = |source: &str| {
        fs::write(copy.join("plugin.ts"), source).unwrap();
        run_with_node(&project, project.command(&["build", "copy"]))
            .exits(1)
            .stderr
    };
    assert_mentions(
        &build("import 'spawner';\nimport 'node:fs';\nimport 'addon';\nimport 'absent';"),
        &[
            "the library spawner cannot work in a plugin: it needs Node's own child_process",
            "plugin.ts:2: a plugin has none of Node's modules, such as node:fs",
            "import { fs } from \"prompthost\"",
            "the library addon cannot work in a plugin: it is a native add-on",
            "plugin.ts:4: absent is not installed",
        ],
    );
    let said = build("import 'local';\nimport 'careful';\nawait fetch('https://example.com');");
    assert_mentions(
        &said,
        &[
            "warning: the library local (node_modules/local/index.js:1) uses Intl",
            "fetch works only in a call",
            "plugin.ts:3",
        ],
    );
    assert!(!said.contains("careful"), "{said}");
    fs::remove_dir_all(copy.join("node_modules")).unwrap();
    assert_mentions(&build(""), &["npm install"]);
}

#[test]
fn check_finds_each_planted_bug_on_its_line() {
    let project = Project::empty();
    let copy = copy(TRACKER, &project);
    let bugs = [
        (
            r#"if (!/^\d{1,5}$/.test(cursor)) throw new Failure("invalid-argument", "that is no page");"#,
            "cursor = BigInt(cursor).toString();",
        ),
        (
            r#"typed.match(/\S+/)?.[0] ?? """#,
            r"typed.match(/\S+/)![0]",
        ),
        (
            "Math.floor(hours / people)",
            "BigInt(hours) / BigInt(people)",
        ),
    ];
    edit(&copy.join("plugin.ts"), "minimum: 1", "minimum: 0");
    for (right, wrong) in bugs {
        edit(&copy.join("plugin.ts"), right, wrong);
    }
    let shared = root().join("plugins/tracker");
    for file in ["cases.toml", "guides/triage.md"] {
        project.write(
            &format!("copy/{file}"),
            fs::read(shared.join(file)).unwrap(),
        );
    }
    let report = run_with_node(&project, project.command(&["build", "copy"])).exits(1);
    for (_, wrong) in bugs {
        assert_mentions(&report.stdout, &[&place(&copy, "plugin.ts", wrong)]);
    }
}
