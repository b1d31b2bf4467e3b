//! Nothing that a plugin, caller or registry sends makes unbounded work.

use std::{fmt::Write as _, net::TcpListener, process::Stdio, thread};

use super::*;

/// A small component with so many values alive at once that optimising it takes gigabytes.
fn hard_to_optimize(more: &str) -> Vec<u8> {
    let (mut sets, mut sum) = (String::new(), String::new());
    for local in 1..=10_000 {
        write!(sets, "local.get 0 if local.get 0 local.set {local} end ").unwrap();
        write!(sum, "local.get {local} i32.add ").unwrap();
    }
    let locals = "i32 ".repeat(10_000);
    let function = format!("(param i32) (result i32) (local {locals}) {sets} local.get 0 {sum}");
    wat::parse_str(format!(
        "(component (core module (func {function}) {more}))"
    ))
    .unwrap()
}

/// The same, with an instruction that only the optimising compiler knows.
fn hard_to_compile() -> Vec<u8> {
    hard_to_optimize("(func (param v128) (result v128) local.get 0 i32x4.relaxed_trunc_f32x4_s)")
}

#[test]
fn a_plugin_that_cannot_be_optimised_goes_on_serving() {
    let project = Project::new("[plugins.x]\nsource = 'x.wasm'");
    let meals = fs::read(plugin("meal-planner")).unwrap();
    // A component's sections follow its header of eight bytes.
    project.write(
        "prompthost/x.wasm",
        [&meals, &hard_to_optimize("")[8..]].concat(),
    );
    let server = project.serve_http();
    let log = server.process.logged("goes on with slower code");
    assert_mentions(&log, &["MiB of memory"]);
    gets_a_meal(&server.client());
}

#[test]
fn compiling_stops_at_its_memory_limit_and_the_others_are_served() {
    let project = Project::new(&format!("{MEALS}[plugins.x]\nsource = 'x.wasm'"));
    project.write("prompthost/x.wasm", hard_to_compile());
    let server = project.serve_http();
    gets_a_meal(&server.client());
    let log = server.process.logged("compiling it took over");
    assert_mentions(&log, &["MiB of memory", "split its largest functions"]);
    gets_a_meal(&server.client());
}

#[cfg(target_os = "linux")]
#[test]
fn a_compiler_ends_when_its_plugin_is_removed_or_its_server_killed() {
    let config = "[plugins.x]\nsource = 'x.wasm'";
    for is_killed in [false, true] {
        let project = Project::new(config);
        project.write("prompthost/x.wasm", hard_to_compile());
        let mut server = project.serve_http();
        let mut compiler = String::new();
        eventually("a compiler runs", || {
            let tasks = fs::read_dir(format!("/proc/{}/task", server.process.child.id())).unwrap();
            let children = tasks.map(|it| fs::read_to_string(it.unwrap().path().join("children")));
            compiler = children.flatten().collect::<String>().trim().to_owned();
            let command = fs::read_to_string(format!("/proc/{compiler}/cmdline"));
            !compiler.is_empty()
                && command.is_ok_and(|it| it.contains("__compile") && !it.contains("quick"))
        });
        if is_killed {
            server.process.child.kill().unwrap();
        } else {
            // Stopped, it cannot end by reaching its limit.
            let pid = rustix::process::Pid::from_raw(compiler.parse().unwrap()).unwrap();
            rustix::process::kill_process(pid, Signal::STOP).unwrap();
            reconfigure(&project, "");
        }
        eventually("the compiler ends", || {
            let status = fs::read_to_string(format!("/proc/{compiler}/status"));
            !status.is_ok_and(|it| !it.contains("zombie"))
        });
        assert!(!server.process.log().contains("took over"));
    }
}

#[test]
fn a_plugins_patterns_share_one_budget() {
    let prompt = |count| {
        let argument = |n| format!("  a{n}: {{ pattern: '\\w{{1,200}}{n}' }}\n");
        let arguments: String = (0..count).map(argument).collect();
        format!("---\ntemplate: jinja\narguments:\n{arguments}---\nHello")
    };
    let project = Project::new("[plugins.p]\nsource = 'p'");
    project.write("prompthost/p/a.md", prompt(2));
    project.run(&["validate"]).exits(0);
    project.write("prompthost/p/a.md", prompt(40));
    let outcome = project.run(&["validate"]).exits(1);
    assert_mentions(&outcome.stdout, &["size limit of 32 MiB"]);
}

#[test]
fn what_is_too_long_to_be_real_is_refused_with_its_limit() {
    let project = Project::new(MEALS);
    let mut client = project.serve();
    let long = "a".repeat(8_000_000);
    let uri = json!({ "uri": format!("recipe://{long}/x") });
    let meal = |arguments| json!({ "name": "plan-meal", "arguments": arguments });
    let typing = json!({
        "ref": { "type": "ref/prompt", "name": "plan-meal" },
        "argument": { "name": "cuisine", "value": long },
    });
    let many = Value::from_iter((0..2_000).map(|n| (format!("a{n}"), "")));
    for (method, params, cause) in [
        ("resources/read", uri.clone(), "at most 8192 bytes"),
        ("resources/subscribe", uri.clone(), "at most 8192 bytes"),
        ("prompts/get", json!({ "name": long }), "at most 2048 bytes"),
        (
            "prompts/get",
            meal(json!({ &long: "" })),
            "at most 2048 bytes",
        ),
        ("prompts/get", meal(many), "at most 1024 arguments"),
        ("prompts/get", meal(json!({ "cuisine": long })), "india"),
        (
            "prompts/list",
            json!({ "cursor": long }),
            "at most 65536 bytes",
        ),
        ("completion/complete", typing, "at most 8192 bytes"),
    ] {
        let message = client.request(method, params).unwrap_err().message;
        assert!(message.len() < 2_000, "{method}");
        assert_mentions(&message, &[cause]);
    }
    for (name, arguments) in [
        ("read_resource", uri),
        ("list_prompts", json!({ "query": long })),
    ] {
        let params = json!({ "name": name, "arguments": arguments });
        let result = client.request("tools/call", params).unwrap();
        assert_mentions(&result.to_string(), &["at most", "\"isError\":true"]);
    }
    client.write(json!({ "jsonrpc": "2.0", "id": long, "method": "ping" }).to_string() + "\n");
    let refusal = client.receive(|it| it["error"].is_object()).to_string();
    assert!(
        refusal.len() < 2_000 && refusal.contains("at most"),
        "{refusal:.300}"
    );
}

#[cfg(target_os = "linux")]
#[test]
fn a_session_keeps_nothing_large_from_its_handshake() {
    let project = Project::new("");
    let server = project.serve_http();
    let large = "x".repeat(10 << 20);
    for round in 0..60 {
        let params = match round % 2 {
            0 => handshake(LEGACY, &large, json!({})),
            _ => handshake(
                LEGACY,
                "tests",
                json!({ "experimental": { "a": { "b": large } } }),
            ),
        };
        let body = rpc_request("initialize", params).to_string();
        server.client().post(body).has_status(200);
    }
    let resident = resident_mib(&server.process.child);
    assert!(resident < 300, "600 MiB were sent, and {resident} are kept");
}

#[test]
fn a_registrys_endless_reply_is_cut_off() {
    for (status, cause) in [(200, "over the limit of 4.0 MiB"), (500, "answered 500")] {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let source = format!("oci://{}/acme/notes:1", listener.local_addr().unwrap());
        thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let _ = stream.read(&mut [0; 4096]);
                let _ = write!(stream, "HTTP/1.1 {status} X\r\n\r\n");
                while stream.write_all(&[b' '; 4096]).is_ok() {}
            }
        });
        let outcome = Project::empty().run(&["add", &source]).exits(1);
        assert_mentions(&outcome.stderr, &[cause]);
        let module = plugin("misbehave");
        let push = ["push", module.to_str().unwrap(), &source];
        assert_mentions(
            &Project::empty().run(&push).exits(1).stderr,
            &["the registry"],
        );
        let pinned = Project::new(&remote(&source)).run(&["validate"]).exits(1);
        assert_mentions(&pinned.stdout, &["cannot be downloaded"]);
    }
}

#[test]
fn a_deadline_holds_though_the_client_reads_nothing() {
    let backend = Backend::start(|_| never());
    let extra = "limits = { time = '3s' }\ndirs = { data = 'data' }";
    let project = Project::new(&with_http("misbehave", &backend.url("/"), extra));
    project.write("prompthost/data/large", "x".repeat(7 << 20));
    let mut command = project.command(&["serve"]);
    let command = command.stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut child = command.spawn().unwrap();
    let get = |name, arguments| {
        let params = modern(json!({ "name": name, "arguments": arguments }));
        let request = rpc_request("prompts/get", params);
        writeln!(child.stdin.as_ref().unwrap(), "{request}").unwrap();
    };
    get("spin", json!({}));
    get("fetch", json!({ "url": backend.url("/") }));
    eventually("the calls run", || !backend.requests().is_empty());
    (0..12).for_each(|_| get("cat", json!({ "path": "/data/large" })));
    let mut before = String::new();
    eventually("the server is idle", || {
        thread::sleep(std::time::Duration::from_secs(2));
        let mut ps = std::process::Command::new("ps");
        let used = Outcome::of(ps.args(["-o", "time=", "-p", &child.id().to_string()]));
        let used = used.exits(0).stdout;
        std::mem::replace(&mut before, used.clone()) == used
    });
    child.kill().unwrap();
    child.wait().unwrap();
}
