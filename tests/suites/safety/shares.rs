//! One caller cannot use up what all share. Backends that never answer keep what is taken.

use super::*;

fn serve(keys: &str, plugins: &str) -> (HttpServer, Project) {
    let tokens = tokens(&["greedy", "other", "slow"]);
    let project = Project::new(&format!(
        "rate_limit = false\n{keys}\n{tokens}{MEALS}{plugins}"
    ));
    let server = project.serve_http();
    let listed = caller(&server, "other").request("prompts/list", json!({}));
    assert_mentions(&listed.unwrap().to_string(), &["plan-meal"]);
    (server, project)
}

fn probe(stream: &mut TcpStream) -> u16 {
    let request = b"GET /healthz HTTP/1.1\r\nhost: x\r\n\r\n";
    stream.write_all(request).unwrap();
    status(stream)
}

#[test]
fn connections_that_have_not_logged_in_give_way() {
    let (server, _project) = serve("http = { max_connections = 4, read_timeout = '10m' }", "");
    let mut oldest = connect(&server);
    assert_eq!(probe(&mut oldest), 200);
    let _silent = Vec::from_iter((0..300).map(|_| connect(&server)));
    gets_a_meal(&caller(&server, "other"));
    assert_eq!(probe(&mut connect(&server)), 200);
    oldest.read_to_end(&mut Vec::new()).unwrap();
}

#[test]
fn a_caller_gets_a_share_of_the_connections() {
    let (server, _project) = serve("http = { max_connections = 8, read_timeout = '10m' }", "");
    let open = |_| {
        let mut stream = start(&server, "greedy", "prompts/list", json!({}));
        (status(&mut stream), stream)
    };
    let held = Vec::from_iter((0..8).map(open));
    assert!(held[0].0 == 200 && held[4..].iter().all(|it| it.0 == 503));
    gets_a_meal(&caller(&server, "other"));
}

#[test]
fn a_caller_gets_a_share_of_the_sessions_and_those_behind_a_proxy_get_all() {
    let opened = |client: HttpClient| {
        let request = rpc_request("initialize", handshake(LEGACY, "tests", json!({})));
        let replies = (0..20).map(|_| client.post(request.to_string()).status());
        replies.filter(|status| *status == 200).count()
    };
    let (server, _project) = serve("http.max_sessions = 16", "");
    assert_eq!(opened(caller(&server, "greedy")), 8);
    assert_eq!(opened(caller(&server, "other")), 4);
    let project = Project::new("rate_limit = false\nhttp.max_sessions = 16\nauth.proxy = true");
    assert_eq!(opened(project.serve_http().client()), 16);
}

#[test]
fn a_caller_gets_a_share_of_the_room_for_bodies() {
    let (server, _project) = serve("http.read_timeout = '10m'", "");
    let head = "POST /mcp HTTP/1.1\r\nhost: localhost\r\ncontent-type: application/json\r\n\
                authorization: Bearer greedy-0123456789abcdef\r\ncontent-length: 16777216\r\n\r\n";
    let unfinished = head.to_owned() + &" ".repeat((16 << 20) - 1);
    let hold = |_| {
        let mut stream = connect(&server);
        let _ = stream.write_all(unfinished.as_bytes());
        stream
    };
    let _held = Vec::from_iter((0..20).map(hold));
    // Its status is 400 once it is read whole, since it holds no message.
    let status = |name| caller(&server, name).post(" ".repeat(1 << 20)).status();
    assert_eq!(status("other"), 400);
}

/// Tables for `count` plugins that can wait for `backend`, and a call that does.
fn waiting_plugins(backend: &Backend, count: usize, minutes: usize) -> String {
    let url = backend.url("/");
    let extra = format!("limits = {{ time = '{minutes}m' }}\nhttp = [{{ url = '{url}' }}]");
    let table = |n| table(&format!("m{n}"), "misbehave", &extra);
    (0..count).map(table).collect()
}

fn wait_in(server: &HttpServer, name: &str, backend: &Backend, plugin: usize) -> Vec<TcpStream> {
    let arguments = json!({ "url": backend.url("/") });
    let params = json!({ "name": format!("m{plugin}.fetch"), "arguments": arguments });
    Vec::from_iter((0..40).map(|_| start(server, name, "prompts/get", params.clone())))
}

#[test]
fn a_caller_gets_a_share_of_a_plugin_and_a_reload_adds_none() {
    let backend = Backend::start(|_| never());
    let (server, project) = serve("", &waiting_plugins(&backend, 1, 5));
    let _first = wait_in(&server, "greedy", &backend, 0);
    eventually("half of the slots are taken", || {
        backend.requests().len() == 16
    });
    caller(&server, "other").get("ok", json!({})).unwrap();

    let config = fs::read_to_string(project.path(Project::CONFIG)).unwrap();
    reconfigure(&project, &config.replace("'5m'", "'6m'"));
    server.process.logged("reloaded");
    let _second = wait_in(&server, "greedy", &backend, 0);
    caller(&server, "other").get("ok", json!({})).unwrap();
    assert_eq!(backend.requests().len(), 16);
}

#[test]
fn every_plugin_can_get_an_instance_however_many_others_wait() {
    let backend = Backend::start(|_| never());
    let plugins = waiting_plugins(&backend, 10, 5);
    // With no login, the one caller may take all that a plugin has.
    let project = Project::new(&format!(
        "http.grants_without_login = true\n{MEALS}{plugins}"
    ));
    let server = project.serve_http();
    server.client().request("prompts/list", json!({})).unwrap();
    let _held = Vec::from_iter((0..10).map(|n| wait_in(&server, "nobody", &backend, n)));
    eventually("the pool is busy", || backend.requests().len() >= 192);
    gets_a_meal(&server.client());
    assert!(backend.requests().len() <= 192 + 10);
}

#[test]
fn a_caller_gets_a_share_of_the_instances() {
    let backend = Backend::start(|_| never());
    let (server, _project) = serve("", &waiting_plugins(&backend, 10, 5));
    let _held = Vec::from_iter((0..10).map(|n| wait_in(&server, "greedy", &backend, n)));
    eventually("half of the pool is taken", || {
        backend.requests().len() >= 128
    });
    gets_a_meal(&caller(&server, "other"));
    caller(&server, "other").get("m0.ok", json!({})).unwrap();
    assert_eq!(backend.requests().len(), 128);
}

#[test]
fn subscriptions_to_a_slow_backend_hold_up_no_others() {
    let backend = Backend::start(|request| match &*request.target {
        "/quick" => reply(200, &[], "text"),
        _ => never(),
    });
    let url = backend.url("/");
    let (server, _project) = serve("", &with_http("probe", &url, "limits = { time = '5m' }"));
    let slow = listen_to((0..100).map(|n| format!("fetch://{url}{n}")));
    let _held = start(&server, "greedy", "subscriptions/listen", slow);
    eventually("they are read", || backend.requests().len() >= 2);
    let session = caller(&server, "other").initialize(LEGACY, json!({}));
    for uri in ["recipe://india/cena".into(), format!("fetch://{url}quick")] {
        let uri = json!({ "uri": uri });
        session.request("resources/subscribe", uri).unwrap();
    }
}

#[test]
fn a_caller_gets_a_share_of_the_subscriptions() {
    let (server, _project) = serve(
        "subscription_interval = '10m'",
        &echo("a", "templates = ['x://{n}']", ""),
    );
    let listen = |name, first: usize| {
        let uris = listen_to((first..first + 1_024).map(|n| format!("x://{n}")));
        let mut events = caller(&server, name)
            .send("subscriptions/listen", uris)
            .events();
        let agreed = &events.next().unwrap()["params"]["notifications"]["resourceSubscriptions"];
        (agreed.as_array().unwrap().len(), events)
    };
    let held = [listen("greedy", 0), listen("greedy", 2_000)];
    assert!(held.iter().all(|(agreed, _)| *agreed == 1_024));
    let more = caller(&server, "greedy").send("subscriptions/listen", listen_to(["x://a".into()]));
    assert_mentions(&more.text(), &["gets a share"]);
    assert_eq!(listen("other", 0).0, 1_024);
}

#[test]
fn a_caller_who_reads_nothing_slows_only_themselves() {
    let flooding = table(
        "m",
        "misbehave",
        "limits = { time = '5m', output = '16MiB' }",
    );
    let (server, _project) = serve("http.read_timeout = '10m'", &flooding);
    let flood = json!({ "name": "flood", "arguments": { "bytes": (15 << 20).to_string() } });
    let patient = caller(&server, "slow").send("prompts/get", flood.clone());
    let unread = |_| start(&server, "greedy", "prompts/get", flood.clone());
    // More than all callers may leave unread together.
    let held = Vec::from_iter((0..30).map(unread));
    eventually("the share is taken", || {
        let is_answered = |it: &&TcpStream| {
            it.set_nonblocking(true).unwrap();
            it.peek(&mut [0]).is_ok()
        };
        held.iter().filter(is_answered).count() >= 8
    });
    let other = caller(&server, "other");
    gets_a_meal(&other);
    assert!(other.send("prompts/get", flood).has_status(200).is_whole());
    assert!(patient.is_whole());
    assert!(!server.process.log().contains("dropped a client"));
}
