//! What templates can read: requests, files, git, settings and the date.

use super::*;

const TICKET: &str = r#"{"key":"API-7","title":"Login fails","body":null,"comments":[{"author":"ana","text":"{{ 1 }}"}]}"#;

fn tracker() -> Backend {
    Backend::start(|request| match request.target.as_str() {
        "/api/tickets/API-7" => reply(200, &[], TICKET),
        "/api/search?q=log%20in%26" => {
            reply(200, &[], r#"{"tickets":[{"key":"API-7"},{"key":"API-9"}]}"#)
        }
        "/api/text" => reply(200, &[], "plain"),
        _ => reply(404, &[], ""),
    })
}

/// The fenced blocks under the guide's heading.
fn guide() -> Vec<String> {
    let page = fs::read_to_string(root().join("docs/context.md")).unwrap();
    let section = page
        .split("\n## ")
        .find(|it| it.starts_with("A prompt for a ticket"))
        .unwrap();
    let blocks = section.split("```").skip(1).step_by(2);
    blocks
        .map(|it| it.split_once('\n').unwrap().1.into())
        .collect()
}

#[test]
fn the_guide_to_a_ticket_prompt_works() {
    let (developer, backend) = (Developer::new(), tracker());
    fs::remove_file(developer.path(Project::CONFIG)).unwrap();
    let blocks = guide()
        .into_iter()
        .map(|it| it.replace("https://tracker.example.com", &backend.url("")));
    let [prompt, manifest, commands, cases] = Vec::from_iter(blocks).try_into().unwrap();
    assert!(prompt.lines().count() < 20);
    developer.0.write("tickets/ticket.md", prompt);
    developer.0.write("tickets/prompthost-pack.toml", manifest);
    developer.0.write("tickets/cases.toml", cases);
    let mut output = String::new();
    for line in commands.lines() {
        output += &developer
            .run("", &Vec::from_iter(line.split(' ').skip(1)))
            .exits(0)
            .stdout;
    }
    assert_mentions(&output, &["Login fails", "ana: {{ 1 }}"]);
    let report = developer
        .run("", &["check", "./tickets", "--json"])
        .exits(0)
        .json();
    assert!(
        report.to_string().contains("\"passed\"") && !report.to_string().contains("\"failed\":1")
    );

    let mut client = developer.serve("");
    let offered = client
        .complete("ticket", "id", "log in&", json!({}))
        .unwrap();
    assert_eq!(offered["values"], json!(["API-7", "API-9"]));
    assert_mentions(
        &client
            .get("ticket", json!({ "id": "a/x?y#z" }))
            .unwrap_err()
            .message,
        &["was not found"],
    );
    assert_eq!(
        backend.requests().last().unwrap().target,
        "/api/tickets/a%2Fx%3Fy%23z"
    );
    assert_mentions(
        &client
            .get("ticket", json!({ "id": ".." }))
            .unwrap_err()
            .message,
        &["are not allowed"],
    );
}

fn template(body: &str) -> String {
    format!("---\ntemplate: jinja\narguments: {{ it: {{ required: true }} }}\n---\n{body}")
}

const MANIFEST: &str = "[settings]\napi = { required = true }\nsize = { type = 'integer', default = 2 }\n[[http]]\nurl = '{api}/'";

#[test]
fn a_template_reads_settings_files_git_and_the_date() {
    let (developer, backend) = (Developer::started(), tracker());
    developer.0.write("lib/prompthost-pack.toml", MANIFEST);
    let body = "{{ settings.size + 1 }} {{ fetch('{api}/{}', 'text') }} {{ read_file(it) | trim }} {{ git('log --format=%s -{} -- {}', settings.size, it) }}";
    developer.0.write("lib/a.md", template(body));
    let api = backend.url("/api");
    let config = |http: &str| {
        let table =
            format!("[plugins.lib]\nsource = '../lib'\nsettings.api = '{api}/'\n{GRANT}\n{http}");
        developer.0.write(Project::CONFIG, table);
    };
    config(&format!("http = [{{ url = '{api}' }}]"));
    let get = |path| developer.run("repo", &["get", "a", &format!("it={path}")]);
    assert_eq!(get("b.txt").exits(0).stdout, "[user]\n3 plain b First\n");
    assert_mentions(
        &get(".git/config").exits(1).stderr,
        &["no such file, or hides it"],
    );
    config("");
    assert_mentions(&get("b.txt").exits(1).stderr, &["is not granted"]);

    developer.0.write(
        "lib/date.md",
        template("{{ today() }} {{ today(-1) }} {{ now() }}"),
    );
    developer.0.write("lib/first/b.txt", "old");
    developer.0.write(
        "lib/cases.toml",
        "now = 2026-03-01T12:00:00Z\nsettings.api = 'https://a.example'\ndirs.project = 'first'\n\
         git.project.commits = [{ files = 'first', message = 'Made' }]\n\
         [[http]]\nurl = 'https://a.example/text'\nbody = 'canned'\n\
         [[case]]\nprompt = 'date'\narguments.it = 'x'\ncontains = '2026-03-01 2026-02-28 2026-03-01T12:00:00Z'\n\
         [[case]]\nprompt = 'a'\narguments.it = 'b.txt'\ncontains = '3 canned old Made'",
    );
    developer.run("", &["check", "./lib"]).exits(0);
}

#[test]
fn an_argument_completes_from_another_plugins_template_under_the_grant_to_embed_it() {
    let developer = Developer::started();
    developer.sh("repo", "echo odd >'src/a #1.txt'");
    developer
        .0
        .write("lib/prompthost-pack.toml", "embeds = ['workspace']");
    let front = "template: jinja\narguments:\n  file: { complete: { template: 'code://{+path}' } }";
    developer.0.write(
        "lib/a.md",
        format!("---\n{front}\n---\n{{{{ embed('code://{{+}}', file) }}}}"),
    );
    let serve = |embeds| {
        let workspace =
            "[plugins.workspace]\nsource = 'builtin:workspace'\ndirs.workspace.current = true";
        developer.0.write(
            Project::CONFIG,
            format!("{workspace}\n[plugins.lib]\nsource = '../lib'\nembeds = {embeds}"),
        );
        developer.serve("repo")
    };
    let values = |client: &mut Client| {
        client.complete("a", "file", "src/", json!({})).unwrap()["values"].take()
    };
    let mut client = serve("['workspace']");
    assert_eq!(values(&mut client), json!(["src/a #1.txt", "src/a.txt"]));
    assert_eq!(
        all_text(&client.get("a", json!({ "file": "src/a #1.txt" })).unwrap()),
        "odd\n"
    );
    assert_eq!(values(&mut serve("[]")), json!([]));
}

#[test]
fn a_completers_answer_is_reused_only_by_completers_and_only_if_the_backend_allows() {
    for (rule, requests) in [
        ("private, Max-Age=60", 2),
        ("max-age=60, no-store", 3),
        ("max-age=0", 3),
        ("public", 3),
    ] {
        let backend =
            Backend::start(move |_| reply(200, &[("Cache-Control", rule)], r#"["ab", "ac", 7]"#));
        let url = backend.url("/all");
        let project = Project::new(&format!(
            "plugins.lib = {{ source = '../lib', http = [{{ url = '{url}' }}] }}"
        ));
        project.write(
            "lib/prompthost-pack.toml",
            format!("http = [{{ url = '{url}' }}]"),
        );
        let front =
            format!("template: jinja\narguments:\n  it: {{ complete: {{ url: '{url}' }} }}");
        project.write(
            "lib/a.md",
            format!("---\n{front}\n---\n{{{{ fetch_json('{url}') }}}}"),
        );
        let mut client = project.serve();
        for (typed, values) in [("", json!(["ab", "ac", "7"])), ("ac", json!(["ac"]))] {
            assert_eq!(
                client.complete("a", "it", typed, json!({})).unwrap()["values"],
                values
            );
        }
        client.get("a", json!({})).unwrap();
        assert_eq!(backend.requests().len(), requests, "{rule}");
    }
}

#[test]
fn pack_finds_each_mistake_at_its_line() {
    let complete = |how: &str| {
        format!("---\ntemplate: jinja\narguments:\n  it: {{ complete: {how} }}\n---\nx")
    };
    let hidden = |call: &str| template(&format!("{{% if it %}}\n{{{{ {call} }}}}{{% endif %}}"));
    for (text, cause) in [
        (
            hidden("fetch('https://b.example/')"),
            "a.md:6: \"https://b.example/\" is not wanted",
        ),
        (
            hidden("fetch('{api}/' ~ it)"),
            "a.md:6: `fetch` takes one quoted text",
        ),
        (hidden("fetch_json(it)"), "takes one quoted text"),
        (
            hidden("fetch('{api}/{}/{}', [it, 1] | join(','))"),
            "has 2 `{}`, but `fetch` is given 1",
        ),
        (
            hidden("fetch('{api}/{it}')"),
            "write `{}` where a value goes",
        ),
        (hidden("fetch('{apy}/a')"), "did you mean \"api\""),
        (hidden("settings.sise"), "did you mean \"size\""),
        (hidden("git('push')"), "none of the read-only forms"),
        (
            hidden("git('log --format={}', it)"),
            "none of the read-only forms",
        ),
        (hidden("read_file()"), "takes one path"),
        (
            complete("{ url: 'https://b.example/{}' }"),
            "a.md:3: in `arguments`: \"https://b.example/{}\" is not wanted",
        ),
        (complete("{ template: 'code://{path}' }"), "under `embeds`"),
        (complete("{ values: a }"), "either `template`, or `url`"),
    ] {
        let project = Project::empty();
        project.write("lib/prompthost-pack.toml", MANIFEST);
        project.write("lib/a.md", text);
        assert_mentions(
            &project
                .run(&["pack", "lib", "-o", "a.wasm"])
                .exits(1)
                .stderr,
            &[cause],
        );
    }
    for (manifest, cause) in [
        (
            "\n[[http]]\nurl = 'ftp://a'",
            "prompthost-pack.toml:2: \"ftp://a\" must start with",
        ),
        (
            "[settings]\na = { type = 'integer', default = 'x' }",
            "prompthost-pack.toml:2:",
        ),
        ("[settings]\na = { requierd = true }", "requierd"),
    ] {
        let project = Project::empty();
        project.write("lib/prompthost-pack.toml", manifest);
        project.write("lib/a.md", "x");
        assert_mentions(
            &project
                .run(&["pack", "lib", "-o", "a.wasm"])
                .exits(1)
                .stderr,
            &[cause],
        );
    }
}
