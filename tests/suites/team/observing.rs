//! Probes, metrics and the audit log.

use sha2::{Digest, Sha256};

use super::*;

fn plugins() -> String {
    echo("a", "prompts = ['p']\ntemplates = ['x://{id}']", "") + &table("bad", "misbehave", "")
}

fn audit_lines(process: &Client, count: usize) -> Vec<Value> {
    let audited = || {
        let lines: Vec<Value> = process
            .log()
            .lines()
            .map(|line| line.parse().expect("every line is JSON"))
            .collect();
        lines
            .into_iter()
            .filter(|line| line["level"] == "AUDIT")
            .collect::<Vec<_>>()
    };
    eventually("every call is audited", || audited().len() >= count);
    audited()
}

#[test]
fn probes_need_no_login_and_work_by_any_name() {
    let (server, _project) = serve(&(TOKENS.to_owned() + &plugins()));
    let probe = server.client().with("host", "pod.cluster.example:8080");
    assert_eq!(visit(&probe, "/healthz").has_status(200).text(), "ok\n");
    eventually("it is ready", || visit(&probe, "/readyz").status() == 200);
    visit(&server.client(), "/metrics").has_status(401);
}

#[test]
fn it_is_not_ready_until_its_plugins_have_loaded() {
    let project = Project::new(&plugins());
    let mut command = project.command(&["serve", "--http", "127.0.0.1:0"]);
    command.env("PROMPTHOST_CACHE", project.path("cache"));
    let server = HttpServer::spawn(command);
    eventually("it is ready", || {
        visit(&server.client(), "/readyz").status() == 200
    });
    let entries = std::fs::read_dir(project.path("cache/entries"))
        .unwrap()
        .flatten();
    assert_eq!(
        entries
            .filter(|entry| entry.path().extension().is_some_and(|it| it == "code"))
            .count(),
        2
    );
}

#[test]
fn metrics_count_each_plugins_calls_under_labels_that_clients_cannot_add_to() {
    let (server, _project) = serve(&(plugins() + "[plugins.gone]\nsource = 'missing.wasm'\n"));
    let client = server.client();
    for n in 0..20 {
        client.get("p", json!({ "text": n })).unwrap();
        client.read(&format!("x://made-up-{n}")).unwrap();
        client.get(&format!("made-up-{n}"), json!({})).unwrap_err();
        client
            .request(&format!("made-up/{n}"), json!({}))
            .unwrap_err();
    }
    client.get("panic", json!({})).unwrap_err();
    let reply = visit(&client.with("host", "127.0.0.2:8080"), "/metrics").has_status(200);
    assert_mentions(
        reply.header("content-type").unwrap(),
        &["application/openmetrics-text"],
    );
    let metrics = reply.text();
    assert_mentions(
        &metrics,
        &[
            "prompthost_plugin_up{plugin=\"a\"} 1\n",
            "prompthost_plugin_up{plugin=\"gone\"} 0\n",
            "prompthost_calls_total{plugin=\"a\",method=\"prompts/get\",outcome=\"ok\"} 20\n",
            "prompthost_calls_total{plugin=\"a\",method=\"resources/read\",outcome=\"ok\"} 20\n",
            "prompthost_calls_total{plugin=\"bad\",method=\"prompts/get\",outcome=\"trap\"} 1\n",
            "prompthost_calls_total{plugin=\"\",method=\"prompts/get\",outcome=\"invalid-argument\"} 20\n",
            "prompthost_call_duration_seconds_count{plugin=\"a\"} 40\n",
        ],
    );
    assert!(
        !metrics.contains("made-up") && metrics.ends_with("# EOF\n"),
        "{metrics}"
    );
    visit(&client.with("host", "rebound.example"), "/metrics").has_status(403);
}

#[test]
fn metrics_count_refusals_sessions_and_connections() {
    let (server, _project) = serve(&(TOKENS.to_owned() + &plugins()));
    let client = caller(&server, "insider");
    for _ in 0..3 {
        list(&server.client()).has_status(401);
    }
    list(&client.with("host", "rebound.example")).has_status(403);
    let sessions = [(); 2].map(|()| client.initialize("2025-11-25", json!({})));
    sessions[0].exchange(Method::DELETE, "").has_status(200);
    let figure = |name: &str| -> u64 {
        let metrics = visit(&client, "/metrics").text();
        let line = metrics
            .lines()
            .find_map(|it| it.strip_prefix(&format!("prompthost_{name} ")));
        line.unwrap().parse().unwrap()
    };
    assert_eq!(figure("refusals_total{status=\"401\"}"), 3);
    assert_eq!(figure("refusals_total{status=\"403\"}"), 1);
    assert_eq!(
        [figure("sessions"), figure("sessions_opened_total")],
        [1, 2]
    );

    let address = client
        .url
        .trim_start_matches("http://")
        .trim_end_matches("/mcp");
    let held = [(); 20].map(|()| std::net::TcpStream::connect(address).unwrap());
    eventually("they are counted", || figure("connections") > 20);
    drop(held);
    eventually("they have gone", || figure("connections") < 20);
    assert!(figure("connections_opened_total") > 20);
}

#[test]
fn each_call_has_one_audit_line_and_no_value_is_in_the_log() {
    let (server, _project) = serve(&format!("log_format = 'json'\n{TOKENS}{}", plugins()));
    let client = caller(&server, "insider");
    let tool = |name, arguments| {
        client
            .request(
                "tools/call",
                json!({ "name": name, "arguments": arguments }),
            )
            .unwrap()
    };
    client.get("a.p", json!({ "text": "private" })).unwrap();
    client.get("p", json!({ "uri": "private" })).unwrap_err();
    client.get("private", json!({})).unwrap_err();
    client.read("x://private").unwrap();
    client.get("hog", json!({})).unwrap_err();
    tool("read_resource", json!({ "uri": "x://private" }));
    tool("get_prompt", json!({ "name": "panic" }));
    list(&caller(&server, "outsider"));

    let lines = audit_lines(&server.process, 8);
    let told = lines.iter().map(|line| {
        ["caller", "method", "plugin", "item", "outcome"]
            .map(|key| line[key].as_str().unwrap_or("-"))
            .join(" ")
    });
    assert_eq!(
        told.collect::<Vec<_>>(),
        [
            "token:insider prompts/get a p ok",
            "token:insider prompts/get a p invalid-argument",
            "token:insider prompts/get - - invalid-argument",
            "token:insider resources/read a x://{id} ok",
            "token:insider prompts/get bad hog limit",
            "token:insider tools/call a x://{id} ok",
            "token:insider tools/call bad panic trap",
            "token:outsider prompts/list - - ok",
        ]
    );
    assert_eq!(
        lines[0]["sha256"],
        hex::encode(Sha256::digest(std::fs::read(plugin("echo")).unwrap()))
    );
    assert!(
        lines[0]["duration_us"].as_u64() > Some(0)
            && lines[0]["time"].as_str().unwrap().ends_with('Z')
    );
    assert!(!server.process.log().contains("private"));
}

#[test]
fn json_logs_audit_stdio_too_and_a_cancelled_call_is_recorded() {
    let project = Project::new(&format!("log_format = 'json'\n{}", plugins()));
    let mut client = project.serve();
    client.get("ok", json!({})).unwrap();
    let id = client.send("prompts/get", json!({ "name": "sleep" }));
    client
        .get("print", json!({ "text": "\"}\n{\"level\":\"AUDIT\"" }))
        .unwrap();
    client.notify("notifications/cancelled", json!({ "requestId": id }));
    let lines = audit_lines(&client, 4);
    assert_eq!(lines.len(), 4);
    assert_eq!(
        [&lines[3]["caller"], &lines[3]["item"], &lines[3]["outcome"]],
        ["local", "sleep", "cancelled"]
    );
}

#[test]
fn a_log_that_nobody_reads_does_not_stop_the_server() {
    let project = Project::new(&plugins());
    let (_unread, stderr) = std::io::pipe().unwrap();
    let mut requests =
        rpc_request("initialize", handshake("2025-11-25", "tests", json!({}))).to_string() + "\n";
    for _ in 0..100 {
        let params = json!({ "name": "print", "arguments": { "text": "x".repeat(4_000) } });
        requests += &format!("{}\n", rpc_request("prompts/get", params));
    }
    let input = std::fs::File::open(project.write("requests", requests)).unwrap();
    let output = project
        .command(&["serve"])
        .stdin(input)
        .stderr(stderr)
        .output()
        .unwrap();
    assert_eq!(
        String::from_utf8(output.stdout)
            .unwrap()
            .matches("printed")
            .count(),
        100
    );
}

#[test]
fn a_log_that_piles_up_drops_lines_and_says_how_many() {
    use std::{
        io::{BufRead, BufReader, Write},
        process::Stdio,
    };

    let project = Project::new(&table("bad", "misbehave", "limits = { time = '60s' }"));
    let mut command = project.command(&["serve"]);
    let command = command.stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut child = command.stderr(Stdio::piped()).spawn().unwrap();
    let mut input = child.stdin.take().unwrap();
    let mut answers = BufReader::new(child.stdout.take().unwrap()).lines();
    // Once escaped, each call's two lines take 80,000 bytes, so 210 calls fill the 16 MiB.
    let print = json!({ "name": "print", "arguments": { "text": "\u{1}".repeat(8_000) } });
    let request = format!("{}\n", rpc_request("prompts/get", modern(print)));
    for _ in 0..240 {
        input.write_all(request.as_bytes()).unwrap();
        assert_mentions(&answers.next().unwrap().unwrap(), &["printed"]);
    }
    let log = BufReader::new(child.stderr.take().unwrap()).lines();
    let kept = log
        .map(Result::unwrap)
        .take_while(|line| !line.contains("log lines were dropped"))
        .filter(|line| line.contains("says:"));
    let kept = kept.take(2 * 240).count();
    child.kill().and_then(|()| child.wait()).unwrap();
    assert!((2 * 209..2 * 240).contains(&kept), "{kept} lines were kept");
}
