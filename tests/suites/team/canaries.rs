//! A canary gives some groups another version, and nobody else notices.

use super::*;

/// A canary of the `echo` plugin `name` for the group `ops`, which differs by its settings.
fn canary(name: &str, settings: &str) -> String {
    let source = plugin("echo");
    format!(
        "\n[plugins.{name}.canary]\nsource = '{}'\nallow = ['ops']\n\
         [plugins.{name}.canary.settings]\nlabel = 'new'\n{settings}\n",
        source.display()
    )
}

fn names(client: &HttpClient) -> Vec<String> {
    let listed = client.request("prompts/list", json!({})).unwrap();
    Vec::from_iter(
        each(&listed["prompts"], "name")
            .into_iter()
            .map(String::from),
    )
}

fn label(text: &Value) -> String {
    let report: Value = text.as_str().unwrap().parse().unwrap();
    report["label"].as_str().unwrap().into()
}

fn label_of_prompt(client: &HttpClient, name: &str) -> String {
    label(&client.get(name, json!({})).unwrap()["messages"][0]["content"]["text"])
}

#[test]
fn clashes_embeds_and_cached_reads_are_those_of_each_version() {
    let cached = "resources = ['x://1']\nttl_ms = 600000\npublic = true";
    let stable = [
        TOKENS,
        &echo("a", &format!("prompts = ['p']\n{cached}"), ""),
        &echo("b", "prompts = ['q']", "embeds = ['a']"),
    ]
    .concat();
    let new = canary("a", &format!("prompts = ['p', 'q']\n{cached}"));
    let (server, project) = serve(&(stable + &new));
    let [insider, outsider] = ["insider", "outsider"].map(|name| caller(&server, name));

    assert_eq!(names(&insider), ["a.q", "b.q", "p"]);
    assert_eq!(names(&outsider), ["p", "q"]);
    for (client, version) in [(&insider, "new"), (&outsider, "a"), (&insider, "new")] {
        assert_eq!(label_of_prompt(client, "p"), version);
        let [read, again] = [(); 2].map(|()| client.read("x://1").unwrap()["contents"].take());
        assert_eq!((label(&read[0]["text"]), &read), (version.into(), &again));
        let got = client.get("b.q", json!({ "embed": "x://1" })).unwrap();
        assert_eq!(
            label(&got["messages"][1]["content"]["resource"]["text"]),
            version
        );
    }
    outsider.get("a.q", json!({})).unwrap_err();

    let local = project.run(&["get", "p"]).exits(0).stdout;
    assert_mentions(&local, &[r#""label":"a""#]);
    assert_mentions(
        &project.run(&["validate"]).exits(0).stdout,
        &[
            "a (canary for ops) 0.1.0: ok",
            "\n    clash: prompt \"q\" between a, b",
        ],
    );
}

#[test]
fn it_reaches_only_callers_whom_the_plugin_admits() {
    let (server, _project) = serve(
        &[
            TOKENS,
            &echo("a", "prompts = ['p']", "allow = ['others']"),
            &echo("b", "prompts = ['q']", ""),
            &canary("a", "prompts = ['p', 'q']"),
        ]
        .concat(),
    );
    let insider = caller(&server, "insider");
    assert_eq!(names(&insider), ["q"]);
    insider.get("p", json!({})).unwrap_err();
}

#[test]
fn callers_get_each_combination_of_canaries() {
    let mut config = String::new();
    for (bit, name) in ["a", "b", "c", "d", "e"].into_iter().enumerate() {
        let prompts = format!("prompts = ['{name}']");
        config += &echo(name, &prompts, "");
        config += &canary(name, &prompts).replace("'ops'", &format!("'{bit}'"));
    }
    // More combinations than are kept.
    for n in 0..32 {
        let groups = Vec::from_iter(
            (0..5)
                .filter(|bit| n >> bit & 1 == 1)
                .map(|it| it.to_string()),
        );
        config +=
            &format!("[auth.tokens.n{n}]\ntoken = '{n}-0123456789abcdef'\ngroups = {groups:?}\n");
    }
    let (server, _project) = serve(&config);
    names(&caller(&server, "0"));
    for n in (0..32).chain([1]) {
        let client = caller(&server, &n.to_string());
        for (bit, name) in ["a", "b", "c", "d", "e"].into_iter().enumerate() {
            let version = if n >> bit & 1 == 1 { "new" } else { name };
            assert_eq!(label_of_prompt(&client, name), version, "caller {n}");
        }
    }
}

#[test]
fn it_has_the_plugins_grants_limits_and_hiding() {
    let project = Project::empty();
    project.write("prompthost/data/note", "granted");
    let own = "dirs.data = 'data'\nlimits.time = '300ms'\nhide = ['ok']\nprefix = 'x-'";
    let canary = format!(
        "canary = {{ source = '{}', allow = ['ops'] }}",
        plugin("misbehave").display()
    );
    project.write(
        Project::CONFIG,
        TOKENS.to_owned() + &table("a", "echo", &format!("{own}\n{canary}")),
    );
    let server = project.serve_http();
    let insider = caller(&server, "insider");
    assert!(!names(&insider).contains(&"x-ok".into()));
    let read = insider.get("x-cat", json!({ "path": "/data/note" }));
    assert_eq!(first_text(&read.unwrap()), "granted");
    assert_mentions(
        &insider.get("x-sleep", json!({})).unwrap_err().message,
        &["300ms"],
    );
}

#[test]
fn one_that_fails_leaves_its_groups_with_the_plugins_own_version() {
    let source = format!("source = '{}'", plugin("echo").display());
    let pin = format!("sha256 = '{}'", "0".repeat(64));
    for (lines, status, cause) in [
        (
            "source = 'missing.wasm'\nallow = ['ops']".to_owned(),
            1,
            "missing.wasm",
        ),
        (format!("{source}\n{pin}\nallow = ['ops']"), 1, "pinned to"),
        (
            "source = 'https://example.com/a.wasm'\nallow = ['ops']".into(),
            2,
            "sha256",
        ),
        (source.clone(), 2, "allow"),
        (format!("{source}\nallow = []"), 2, "is empty"),
        (
            format!("{source}\nallow = ['ops']\nembeds = ['b']"),
            2,
            "embeds",
        ),
    ] {
        let stable = echo("a", "prompts = ['p']", "");
        let (server, project) = serve(&format!("{TOKENS}{stable}\n[plugins.a.canary]\n{lines}"));
        let insider = caller(&server, "insider");
        assert_eq!(names(&insider), ["p"]);
        assert_eq!(label_of_prompt(&insider, "p"), "a");
        assert_mentions(
            &server
                .process
                .logged("the canary of plugin \"a\" did not load"),
            &[cause],
        );
        assert_mentions(
            &project.run(&["validate"]).exits(status).stdout,
            &["a 0.1.0: ok", cause],
        );
    }
}

#[test]
fn only_its_groups_are_told_of_changes() {
    let config = |prompts| TOKENS.to_owned() + &echo("a", &format!("prompts = {prompts}"), "");
    let (server, project) = serve(&config("['p']"));
    names(&caller(&server, "insider"));
    let [mut insider, mut outsider] = ["insider", "outsider"].map(|name| {
        caller(&server, name)
            .initialize("2025-11-25", json!({}))
            .notifications()
    });
    let new = canary("a", "prompts = ['p']\nresources = ['x://new']");
    project.write(Project::CONFIG, config("['p']") + &new);
    assert_eq!(
        insider.next().unwrap()["method"],
        "notifications/resources/list_changed"
    );
    project.write(Project::CONFIG, config("['p', 'q']") + &new);
    assert_eq!(
        outsider.next().unwrap()["method"],
        "notifications/prompts/list_changed"
    );
}

#[test]
fn the_audit_log_and_the_metrics_tell_the_versions_apart() {
    let stable = echo("a", "prompts = ['p']", "");
    let new = canary("a", "prompts = ['p']");
    let (server, _project) = serve(&format!("log_format = 'json'\n{TOKENS}{stable}{new}"));
    names(&caller(&server, "insider"));
    for name in ["insider", "insider", "outsider"] {
        label_of_prompt(&caller(&server, name), "p");
    }
    assert_mentions(
        &visit(&caller(&server, "outsider"), "/metrics").text(),
        &[
            "prompthost_plugin_up{plugin=\"a\",canary=\"true\"} 1\n",
            "calls_total{plugin=\"a\",canary=\"true\",method=\"prompts/get\",outcome=\"ok\"} 2\n",
            "calls_total{plugin=\"a\",method=\"prompts/get\",outcome=\"ok\"} 1\n",
            "prompt_calls_total{plugin=\"a\",canary=\"true\",prompt=\"p\",version=\"0.1.0\",sha256=",
        ],
    );
    let log = server.process.logged("token:outsider");
    let lines = log.lines().map(|line| line.parse::<Value>().unwrap());
    let marks = lines
        .filter(|line| line["item"] == "p")
        .map(|line| line["canary"].clone());
    assert_eq!(
        Vec::from_iter(marks),
        [json!(true), json!(true), Value::Null]
    );
}

#[test]
fn the_commands_start_drop_and_promote_one_with_no_failed_request() {
    let project = Project::new(&format!("rate_limit = false\n{TOKENS}"));
    let skill = |text| format!("---\nname: greet\ndescription: {text}\n---\n{text}");
    project.write("library/greet/SKILL.md", skill("One"));
    project.run(&["add", "library", "--name", "team"]).exits(0);
    let server = project.serve_http();
    let clients = ["insider", "outsider"].map(|name| caller(&server, name));
    let is_served = |words: [&str; 2]| {
        eventually(&format!("they get {words:?}"), || {
            clients.iter().zip(words).all(|(client, word)| {
                first_text(&client.get("greet", json!({})).unwrap()).contains(word)
            })
        });
        for (client, word) in clients.iter().zip(words) {
            let index = visit(client, "/.well-known/agent-skills/index.json").json();
            assert_eq!(index["skills"][0]["description"], word);
        }
    };
    is_served(["One", "One"]);
    std::thread::scope(|scope| {
        let commands = scope.spawn(|| {
            let start = ["update", "team", "--canary", "ops", "--yes"];
            project.write("library/greet/SKILL.md", skill("Two"));
            project.run(&start).exits(0);
            is_served(["Two", "One"]);
            project.run(&["remove", "team", "--canary"]).exits(0);
            is_served(["One", "One"]);
            project.run(&start).exits(0);
            project.write("library/greet/SKILL.md", skill("Three"));
            project.run(&start).exits(0);
            is_served(["Three", "One"]);
            project.run(&["promote", "team"]).exits(0);
            is_served(["Three", "Three"]);
        });
        while !commands.is_finished() {
            clients
                .iter()
                .for_each(|it| drop(it.get("greet", json!({})).unwrap()));
        }
    });
}
