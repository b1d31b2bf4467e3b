//! The Python SDK, through the real binary.

use std::{
    fs,
    os::unix::fs::{MetadataExt, symlink},
    path::Path,
    process::Command,
    sync::LazyLock,
};

use prompthost_tests::*;

use crate::edit;

const HOUR: u64 = 3_600_000;

/// Installs componentize-py and the libraries that these tests import, and gives their folder.
static VENV: LazyLock<String> = LazyLock::new(|| {
    let script = "source tests/tools.sh; need_python plugin-sdk/python/tests; printf %s $venv";
    let mut install = Command::new("bash");
    install.args(["-ec", script]).current_dir(root());
    Outcome::of(&mut install).exits(0).stdout
});

/// A new project in the folder `it`, with a plugin.py from this repository and no cases.
fn project_with(source: &str) -> Project {
    let project = Project::empty();
    project.run(&["new", "it", "--lang", "python"]).exits(0);
    symlink(&*VENV, project.path("it/.venv")).unwrap();
    fs::copy(root().join(source), project.path("it/plugin.py")).unwrap();
    fs::remove_file(project.path("it/cases.toml")).unwrap();
    project
}

/// No two builds give the same bytes, so the shared cache would only grow.
fn command(project: &Project, args: &[&str]) -> Command {
    let mut command = project.command(args);
    command.env("PROMPTHOST_CACHE", project.path("cache"));
    command
}

fn build(project: &Project) -> Outcome {
    Outcome::of(&mut command(project, &["build", "it"]))
}

/// Serves what was built, with more lines for its table in the config.
fn serve(project: &Project, lines: &str) -> Client {
    let file = project.path("it/it.wasm");
    let config = format!(
        "log_format = 'json'\n[plugins.it]\nsource = '{}'\n{lines}",
        file.display()
    );
    project.write(Project::CONFIG, config);
    Client::spawn(command(project, &["serve"])).initialized()
}

/// `plugin.py:LINE` for the line that holds `text`.
fn place_of(project: &Project, text: &str) -> String {
    let source = fs::read_to_string(project.path("it/plugin.py")).unwrap();
    let line = source.lines().position(|it| it.contains(text)).unwrap();
    format!("plugin.py:{}", line + 1)
}

/// Gets a prompt that must fail, and gives the message. Only the audit line has the kind.
#[track_caller]
fn failure(client: &mut Client, name: &str, arguments: Value, kind: &str) -> String {
    let outcome = format!("\"outcome\":\"{kind}\"");
    let before = client.log().matches(&outcome).count();
    let message = client.get(name, arguments).unwrap_err().message;
    eventually(&format!("{message:?} counts as {kind}"), || {
        client.log().matches(&outcome).count() > before
    });
    assert!(!message.contains("secret"), "{message}");
    message
}

#[test]
fn the_sdk_passes_its_own_tests_natively() {
    let mut test = Command::new("python3");
    test.args(["-B", "-m", "unittest", "discover", "tests"]);
    let tested = Outcome::of(test.current_dir(root().join("plugin-sdk/python"))).exits(0);
    assert!(!tested.stderr.contains("Ran 0 tests"));
}

#[test]
fn a_plugin_can_use_the_whole_contract() {
    let project = project_with("plugin-sdk/python/tests/whole/plugin.py");
    // The check fails on the prompt that is wrong on purpose.
    let built = build(&project);
    assert!(built.stdout.contains("Wrote "), "{}", built.stderr);
    assert!(!built.stderr.contains("slower"), "{}", built.stderr);

    let backend = Backend::start(|request| match &*request.target {
        "/echo" => reply(200, &[], &request.body),
        "/down" => reply(503, &[], ""),
        "/garbled" => "nonsense\r\n\r\n".into(),
        target => reply(200, &[("X-Kind", "plain")], &format!("at {target}")),
    });
    project.write("code/a.md", "one\n");
    for args in ["init -b main", "add .", "commit -m Start"] {
        let mut git = Command::new("git");
        git.args(["-c", "user.name=Ada", "-c", "user.email=ada@example.com"]);
        Outcome::of(git.args(args.split(' ')).current_dir(project.path("code"))).exits(0);
    }
    project.write("code/a.md", "two\n");
    let (api, code) = (backend.url(""), project.path("code"));
    let lines = format!(
        "dirs.project = {{ path = '{}', git = true }}
        settings = {{ api = '{api}', sizes = [3], extra = {{ a = true }} }}
        http = [{{ url = '{api}', methods = ['POST'] }}]",
        code.display()
    );
    let mut client = serve(&project, &lines);
    messages_and_completions(&mut client);
    resources_and_skills(&mut client);
    access(&mut client);
    bugs(&project, &mut client);

    let mut ungranted = serve(&project, &format!("settings.api = '{api}'"));
    let refused = failure(&mut ungranted, "fetch", json!({"path": "a"}), "denied");
    assert_mentions(&refused, &["add an `http` grant"]);
    failure(&mut ungranted, "changes", json!({}), "denied");

    let mut client = Client::spawn(command(&project, &["serve"]));
    for (uri, hours) in [("note://a", 1), ("note://new", 2)] {
        let read = client.request("resources/read", modern(json!({"uri": uri})));
        let left = read.unwrap()["ttlMs"].as_u64().unwrap();
        assert_eq!(left.div_ceil(HOUR), hours);
    }
}

fn messages_and_completions(client: &mut Client) {
    let prompts = client.list("prompts");
    let mut prompts = prompts.as_array().unwrap().iter();
    let listed = prompts.find(|it| it["name"] == "every-kind").unwrap();
    assert_eq!(listed["title"], "Every kind");
    assert_eq!(listed["description"], "Has a message of each kind.");
    assert_eq!(each(&listed["arguments"], "name"), ["tone", "to-city"]);

    let got = client
        .get("every-kind", json!({"to-city": "Lima"}))
        .unwrap();
    assert_eq!(got["description"], "Described anew.");
    assert_eq!(got["_meta"]["b"], 2);
    let from_user = |content| json!({"role": "user", "content": content});
    let resource = |it| from_user(json!({"type": "resource", "resource": it}));
    let expected = json!([
        from_user(json!({"type": "text", "text": "DRY Lima note://a"})),
        {"role": "assistant", "content": {"type": "image", "data": "cG5n", "mimeType": "image/png"}},
        from_user(json!({"type": "audio", "data": "d2F2", "mimeType": "audio/wav",
            "annotations": {"audience": ["user"], "priority": 0.5}, "_meta": {"a": 1}})),
        resource(json!({"uri": "note://inline", "mimeType": "application/octet-stream", "blob": "/w=="})),
        from_user(json!({"type": "resource_link", "uri": "note://a", "name": "a", "title": "A", "size": 3})),
        resource(json!({"uri": "note://a?tag=x", "mimeType": "text/plain", "text": "a: ['x']"})),
    ]);
    assert_eq!(got["messages"], expected);

    let ranked = client.complete("every-kind", "to-city", "q", json!({"tone": "dry"}));
    let expected = json!({"values": ["zq", "dry"], "total": 9, "hasMore": true});
    assert_eq!(ranked.unwrap(), expected);
}

fn resources_and_skills(client: &mut Client) {
    let read = client.read("note://a?tag=x&tag=y").unwrap();
    assert_eq!(read["contents"][0]["text"], "a: ['x', 'y']");

    let (mut params, mut uris) = (json!({}), String::new());
    loop {
        let page = client.request("resources/list", params).unwrap();
        uris += &(each(&page["resources"], "uri").join(" ") + " ");
        let Some(cursor) = page.get("nextCursor") else {
            break;
        };
        params = json!({"cursor": cursor});
    }
    assert_mentions(&uris, &["skill://tidy/SKILL.md", "note://a", "note://b"]);

    let skills = client.request("skills/list", json!({})).unwrap();
    assert_eq!(each(&skills["skills"], "uri"), ["skill://tidy/SKILL.md"]);
}

fn access(client: &mut Client) {
    let mut text = |name, arguments| first_text(&client.get(name, arguments).unwrap()).to_owned();
    assert_eq!(text("configured", json!({})), "WARM [3] {'a': True}");
    assert_eq!(text("fetch", json!({"path": "a b/c"})), "at /a%20b/c");
    let exchanged = text("exchange", json!({}));
    assert_eq!(exchanged, r#"["at ", true, "plain", 10000]"#);
    let file = json!({"folder": "project", "path": "a.md"});
    assert_eq!(text("read", file), "two\n");
    let facts = "['main', 'Start', 1, 'a.md', 'modified']";
    assert_mentions(&text("changes", json!({})), &[facts, "-one\n+two\n"]);
    assert_eq!(
        text("late_imports", json!({})),
        "2026-03-03 e980 93fa xn--bcher-kva b,c 3 b Ada cafe-au-lait CEST TZif"
    );
    let log = client.logged("from logging");
    for (level, words) in [("WARN", "from the SDK"), ("ERROR", "from logging")] {
        let line = log.lines().find(|it| it.contains(words)).unwrap();
        assert_mentions(&line.to_uppercase(), &[level]);
    }

    for (name, key, value, kind, words) in [
        ("fetch", "path", "down", "unavailable", "HTTP 503"),
        ("fetch", "path", "garbled", "unavailable", "/garbled"),
        ("fetch", "path", "../a", "invalid-argument", "not allowed"),
        ("changes", "revision", "nowhere", "not-found", "nowhere"),
        (
            "read_directly",
            "path",
            "/project/b",
            "not-found",
            "/project/b",
        ),
        ("read_directly", "path", "/other/a", "denied", "not granted"),
        (
            "read_directly",
            "path",
            "a.md",
            "internal",
            "FileNotFoundError",
        ),
    ] {
        assert_mentions(&failure(client, name, json!({key: value}), kind), &[words]);
    }
    let refused = failure(
        client,
        "read",
        json!({"folder": "other", "path": "a"}),
        "denied",
    );
    assert_mentions(&refused, &["\"other\" is not granted", "`dirs`"]);
}

fn bugs(project: &Project, client: &mut Client) {
    // A function begins at its decorator.
    let start = "@plugin.prompt(\"wrong\")";
    for (how, what, line) in [
        ("none", "returned None in place of a message", start),
        ("nested", "returned int in place of a whole number", start),
        ("surrogate", "raised UnicodeEncodeError", start),
        ("exit", "raised SystemExit", "SystemExit("),
        ("library", "raised JSONDecodeError", "loads(\"secret"),
        ("recursion", "raised RecursionError", "wrong(how)"),
    ] {
        let message = failure(client, "wrong", json!({"how": how}), "internal");
        assert_mentions(
            &message,
            &[what, &format!(" at {}", place_of(project, line))],
        );
    }
    let log = client.logged("RecursionError");
    assert_mentions(&log, &["SystemExit: secret", "at json/decoder.py:"]);
}

#[test]
fn the_tracker_passes_its_cases_until_bugs_are_planted() {
    let project = project_with("plugins/tracker/python/plugin.py");
    for file in ["cases.toml", "guides/triage.md"] {
        let contents = fs::read(root().join("plugins/tracker").join(file)).unwrap();
        project.write(&format!("it/{file}"), contents);
    }
    build(&project).exits(0);
    let inspected = Outcome::of(&mut command(&project, &["inspect", "it/it.wasm"])).exits(0);
    assert!(!inspected.stdout.contains("git"), "{}", inspected.stdout);

    let source = project.path("it/plugin.py");
    edit(&source, "if cursor and not (", "if False and not (");
    let word = "next(iter(query.typed.split()), \"\")";
    edit(&source, word, "query.typed.split()[0]");
    edit(&source, "minimum=1", "minimum=0");
    let report = build(&project).exits(1).stdout;
    for (exception, line) in [
        ("ValueError", "int(cursor"),
        ("IndexError", "split()[0]"),
        ("ZeroDivisionError", "// people"),
    ] {
        let place = place_of(&project, line);
        assert_mentions(&report, &[&format!("it raised {exception} at {place}")]);
    }
}

#[test]
fn an_edit_reuses_compiled_functions_and_gives_the_same_code() {
    let project = project_with("plugins/python-example/plugin.py");
    let entries = |suffix: &str| {
        let all = fs::read_dir(project.path("cache/entries")).unwrap();
        let paths = all.map(|it| it.unwrap().path());
        Vec::from_iter(paths.filter(|it| it.extension().is_some_and(|it| it == suffix)))
    };
    let inode = |path: &Path| fs::metadata(path).unwrap().ino();
    build(&project).exits(0);
    let [functions] = entries("functions").try_into().unwrap();
    let written = inode(&functions);
    fs::remove_file(&entries("code")[0]).unwrap();

    edit(&project.path("it/plugin.py"), "Say hello", "Wave");
    build(&project).exits(0);
    assert_eq!(entries("functions"), [functions.as_path()]);
    assert_eq!(inode(&functions), written, "they were compiled again");

    let [code] = entries("code").try_into().unwrap();
    let reused = fs::read(&code).unwrap();
    fs::remove_file(&code).unwrap();
    let mut damaged = fs::read(&functions).unwrap();
    damaged[1000..2000].fill(0);
    fs::write(&functions, damaged).unwrap();
    // Unlike `get`, it asks for optimised code.
    Outcome::of(&mut command(&project, &["check", "it/it.wasm"])).exits(0);
    let get = ["get", "--plugin", "it/it.wasm", "greet", "name=Ada"];
    let greeted = Outcome::of(&mut command(&project, &get)).exits(0);
    assert_mentions(&greeted.stdout, &["Wave to Ada."]);
    assert_ne!(inode(&functions), written);
    assert!(fs::read(code).unwrap() == reused);
}

#[test]
fn what_cannot_work_is_named_by_the_build() {
    let project = project_with("plugins/python-example/plugin.py");
    let example = fs::read_to_string(project.path("it/plugin.py")).unwrap();
    let build_with = |lines: &str| {
        project.write("it/plugin.py", format!("{lines}\n{example}"));
        build(&project)
    };
    let native = "imports pydantic, which needs the native extension pydantic_core._pydantic_core";
    for (lines, words) in [
        ("from pydantic import BaseModel", native),
        (
            "import ctypes",
            "needs the module _ctypes, and Python on WASI",
        ),
        ("import absent", "needs absent, and that is not installed"),
        ("def f(:", "SyntaxError"),
        ("1 / 0", "ZeroDivisionError"),
    ] {
        assert_mentions(&build_with(lines).exits(1).stderr, &["plugin.py:1", words]);
    }
    let built = build_with("import requests\ndef f():\n    from pydantic import BaseModel");
    let sockets = "plugin.py:1 imports requests, which uses sockets";
    assert_mentions(
        &built.exits(0).stderr,
        &[sockets, &format!("plugin.py:3 {native}")],
    );

    project.write("it/prompthost.py", "");
    assert_mentions(&build(&project).exits(1).stderr, &["delete it"]);
}
