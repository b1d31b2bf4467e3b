//! The web page's data shows nobody more than MCP would. `tests/page` drives the page itself.

use std::{
    io::{BufRead, BufReader},
    process::{Child, Stdio},
};

use super::*;

const DATA: [&str; 5] = [
    "prompts",
    "prompt?name=open",
    "plugins",
    "clients?url=https://mcp.example.com/mcp",
    "changes",
];

fn project(extra: &str) -> Project {
    let project = Project::empty();
    let template = "---\ntemplate: jinja\n---\n{# a remark #}Shown{% if false %} unused{% endif %}";
    for (path, text) in [
        ("team/open.md", "Open $ARGUMENTS"),
        ("team/hidden.md", "Hidden text"),
        ("team/template.md", template),
        (
            "team/tool.md",
            "---\nuser-invocable: false\n---\nFor models",
        ),
        ("plain/simple.md", template),
        ("payroll/salaries.md", "Salaries"),
    ] {
        project.write(&format!("prompthost/{path}"), text);
    }
    let plugins = "[plugins.team]\nsource = 'team'\nhide = ['hidden']\n\
        [plugins.plain]\nsource = 'plain'\n\
        [plugins.payroll]\nsource = 'payroll'\nallow = ['finance']\n\
        [plugins.lost]\nsource = 'lost.wasm'\n";
    let config = format!("{extra}\n{}{plugins}", tokens(&["first"]));
    project.write(Project::CONFIG, config);
    project
}

fn fetch(client: &HttpClient, path: &str) -> HttpReply {
    let mut client = client.clone();
    client.url = client.url.replace("/mcp", path);
    client.exchange(Method::GET, "")
}

fn data(client: &HttpClient, path: &str) -> Value {
    fetch(client, &format!("/ui/{path}")).has_status(200).json()
}

#[test]
fn only_the_static_files_need_no_login() {
    let project = project("");
    let server = project.serve_http();
    let (stranger, first) = (server.client(), caller(&server, "first"));
    let shell = fetch(&stranger, "/").has_status(200);
    let policy = shell.header("content-security-policy").unwrap();
    assert_mentions(policy, &["default-src 'none'", "frame-ancestors 'none'"]);
    assert!(!policy.contains("unsafe"));
    for path in DATA.map(|it| format!("/ui/{it}")) {
        fetch(&stranger, &path).has_status(401);
        fetch(&first.with("host", "other.example.com"), &path).has_status(403);
        fetch(&first.with("origin", "https://other.example.com"), &path).has_status(403);
        let reply = fetch(&first, &path).has_status(200);
        assert_eq!(reply.header("cache-control"), Some("no-store"));
        assert_eq!(reply.header("set-cookie"), None);
    }
    let metrics = fetch(&first, "/metrics").text();
    assert_mentions(&metrics, &["refusals_total{status=\"401\"} 5"]);
}

#[test]
fn the_pages_own_origin_needs_no_entry_in_the_config() {
    let project = project("http.allowed_hosts = ['mcp.example.com']");
    let server = project.serve_http();
    let client = caller(&server, "first").with("host", "mcp.example.com");
    for (origin, site, status) in [
        ("https://mcp.example.com", None, 200),
        ("https://mcp.example.com:8443", Some("same-origin"), 200),
        ("https://mcp.example.com:8443", Some("same-site"), 403),
        ("https://mcp.example.com:8443", None, 403),
        ("http://mcp.example.com", Some("cross-site"), 403),
    ] {
        let client = client.with("origin", origin);
        let client = site.map_or(client.clone(), |it| client.with("sec-fetch-site", it));
        client.send("prompts/list", json!({})).has_status(status);
    }
}

#[test]
fn a_caller_learns_nothing_that_mcp_withholds() {
    let project = project("");
    let server = project.serve_http();
    let first = caller(&server, "first");
    let listed = first.request("prompts/list", json!({})).unwrap();
    let names = each(&listed["prompts"], "name");
    assert_eq!(names, ["open", "simple", "template"]);
    assert_eq!(each(&data(&first, "prompts")["prompts"], "name"), names);
    for query in ["q=hidden", "q=salaries", "q=tool", "plugin=payroll"] {
        assert_eq!(data(&first, &format!("prompts?{query}"))["total"], 0);
    }
    for name in ["hidden", "team.hidden", "payroll.salaries", "tool"] {
        fetch(&first, &format!("/ui/prompt?name={name}")).has_status(404);
    }
    let plugins = &data(&first, "plugins")["plugins"];
    assert_eq!(each(plugins, "name"), ["lost", "plain", "team"]);
    assert_eq!(plugins[0]["isReady"], false);
    assert_eq!(plugins[2]["prompts"], 2);

    let all = json!(DATA.map(|path| data(&first, path))).to_string();
    let folder = project.path("").display().to_string();
    for text in [&*folder, "lost.wasm", "payroll", "finance", "hidden"] {
        assert!(!all.contains(text), "{text} is in {all}");
    }
    assert_eq!(data(&first, "prompt?name=template")["wording"], Value::Null);
    let simple = data(&first, "prompt?name=simple")["wording"].to_string();
    assert!(simple.contains("Shown") && !simple.contains("remark"));
}

#[test]
fn a_change_to_a_restricted_plugin_goes_unnoticed() {
    let project = project("");
    let server = project.serve_http();
    let first = caller(&server, "first");
    let before = data(&first, "changes");
    project.write("prompthost/payroll/salaries.md", "Raised");
    server.process.logged("reloaded");
    assert_eq!(data(&first, "changes"), before);
    project.write("prompthost/team/open.md", "Edited");
    let seen = before["state"].as_str().unwrap();
    assert_ne!(data(&first, &format!("changes?seen={seen}")), before);
}

#[test]
fn reading_is_audited_and_counts_against_the_rate() {
    let project = project("log_format = 'json'\nrate_limit = { per_second = 1, burst = 3 }");
    let server = project.serve_http();
    let first = caller(&server, "first");
    data(&first, "prompt?name=open");
    let log = server.process.logged("page/read");
    let line = log.lines().find(|it| it.contains("page/read")).unwrap();
    assert_mentions(line, &["token:first", "\"open\"", "\"team\""]);
    eventually("it is refused", || {
        fetch(&first, "/ui/prompts").status() == 429
    });
}

#[test]
fn bad_requests_are_explained() {
    let project = project("");
    let server = project.serve_http();
    let first = caller(&server, "first");
    let long = format!("prompts?q={}", "a".repeat(9_000));
    for (path, status, cause) in [
        ("prompts?page=-1", 400, "`page`"),
        (&*long, 414, "fewer words"),
        ("clients?url=javascript:x", 400, "`url`"),
        ("prompt?name=%ff%00", 404, "unknown prompt"),
        ("tsconfig.json", 404, "the page is at /"),
    ] {
        let reply = fetch(&first, &format!("/ui/{path}")).has_status(status);
        assert_mentions(&reply.text(), &[cause]);
    }
    let last = data(&first, &format!("prompts?page={}", u64::MAX));
    assert_eq!(last["page"], 0);
    let root = HttpClient::new(&format!("http://{}/", server.address));
    assert_mentions(&root.post("{}").has_status(405).text(), &["/mcp"]);
}

struct Ui(Child);

impl Drop for Ui {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

/// A client with no login, and the token.
fn ui(project: &Project) -> (Ui, HttpClient, String) {
    let mut command = project.command(&["ui", "--no-open"]);
    command.stdout(Stdio::piped()).stderr(Stdio::null());
    let (mut ui, mut line) = (Ui(command.spawn().unwrap()), String::new());
    let mut stdout = BufReader::new(ui.0.stdout.take().unwrap());
    stdout.read_line(&mut line).unwrap();
    let (url, token) = line.trim().split_once("#token=").unwrap();
    assert!(url.starts_with("http://127.0.0.1:"));
    (ui, HttpClient::new(&format!("{url}mcp")), token.into())
}

#[test]
fn ui_admits_only_its_own_token_and_then_shows_everything() {
    let project = project("");
    let ((_ui, stranger, token), (_other_ui, _, other)) = (ui(&project), ui(&project));
    let bearer = |token: &str| stranger.with("authorization", &format!("Bearer {token}"));
    let configured = bearer("first-0123456789abcdef");
    for client in [&stranger, &configured, &bearer(&other), &bearer("")] {
        client.send("prompts/list", json!({})).has_status(401);
        for path in ["/ui/plugins", "/metrics", "/.well-known/agent-skills/"] {
            fetch(client, path).has_status(401);
        }
    }
    let owner = bearer(&token);
    let salaries = owner.get("salaries", json!({})).unwrap();
    assert_eq!(first_text(&salaries), "Salaries");
    let template = data(&owner, "prompt?name=template").to_string();
    assert_mentions(&template, &["unused"]);
    let plugins = data(&owner, "plugins").to_string();
    assert_mentions(&plugins, &["lost.wasm", "finance"]);
}
