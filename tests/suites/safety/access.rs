//! Access fails closed.

use std::{thread::sleep, time::Duration};

use super::*;

#[test]
fn no_edit_turns_login_off() {
    for edit in ["[auth]\n", "", "[auth]\nproxy = true\n", "[auth.tokens]\n"] {
        let project = Project::new(&(tokens(&["first"]) + MEALS));
        let server = project.serve_http();
        gets_a_meal(&caller(&server, "first"));
        reconfigure(&project, &(edit.to_owned() + MEALS));
        server.process.logged("nobody can log in");
        for client in [caller(&server, "first"), server.client()] {
            eventually("it is refused", || {
                client.send("prompts/list", json!({})).status() == 401
            });
        }
        reconfigure(&project, &(tokens(&["second"]) + MEALS));
        eventually("a new token works", || {
            let reply = caller(&server, "second").send("prompts/list", json!({}));
            reply.status() == 200
        });
    }
}

#[test]
fn no_edit_stops_a_proxy_having_to_name_its_users() {
    for edit in ["", "[auth]\nproxy = true\n"] {
        let project = Project::new(&format!("auth.proxy.addresses = ['127.0.0.1']\n{MEALS}"));
        let server = project.serve_http();
        let user = server.client().with("x-forwarded-user", "ada");
        gets_a_meal(&user);
        reconfigure(&project, &(edit.to_owned() + MEALS));
        eventually("it is refused", || {
            user.send("prompts/list", json!({})).status() == 401
        });
    }
}

#[test]
fn a_public_host_name_needs_a_login_at_the_start_and_after_an_edit() {
    let public = "[http]\nallowed_hosts = ['mcp.example.com']\n";
    let refusal = Project::new(public).run(&["serve", "--http", "127.0.0.1:0"]);
    assert_mentions(&refusal.exits(2).stderr, &["mcp.example.com", "[auth"]);

    let project = Project::new(MEALS);
    let server = project.serve_http();
    gets_a_meal(&server.client());
    reconfigure(&project, &(public.to_owned() + MEALS));
    eventually("the server closes", || {
        server.client().send("prompts/list", json!({})).status() == 503
    });
}

#[test]
fn over_http_a_grant_needs_a_login_or_the_admins_word() {
    let granted = table("files", "misbehave", "dirs = { data = 'data' }") + MEALS;
    let project = Project::new(&granted);
    project.write("prompthost/data/note", "private");
    let note = json!({ "path": "/data/note" });
    let server = project.serve_http();
    gets_a_meal(&server.client());
    server.process.logged("`grants_without_login = true`");
    server.client().get("cat", note.clone()).unwrap_err();
    project.serve().get("cat", note.clone()).unwrap();

    for fix in ["http.grants_without_login = true\n", &tokens(&["first"])] {
        let project = Project::new(&granted);
        project.write("prompthost/data/note", "private");
        let server = project.serve_http();
        gets_a_meal(&server.client());
        reconfigure(&project, &(fix.to_owned() + &granted));
        eventually("it is served", || {
            caller(&server, "first").get("cat", note.clone()).is_ok()
        });
    }
}

#[test]
fn revoking_a_caller_ends_their_polling_and_frees_their_sessions() {
    let backend = Backend::start(|_| reply(200, &[], "same"));
    let url = backend.url("/");
    let config = |names| {
        let keys = "subscription_interval = '10ms'\nhttp.max_sessions = 1\n";
        keys.to_owned() + &tokens(names) + &with_http("probe", &url, "")
    };
    let project = Project::new(&config(&["first", "second"]));
    let server = project.serve_http();
    let session = caller(&server, "first").initialize(LEGACY, json!({}));
    let uri = json!({ "uri": format!("fetch://{url}") });
    session.request("resources/subscribe", uri).unwrap();
    eventually("it is polled", || backend.requests().len() > 5);

    reconfigure(&project, &config(&["second"]));
    eventually("polling stops", || {
        let before = backend.requests().len();
        sleep(Duration::from_millis(500));
        backend.requests().len() == before
    });
    caller(&server, "second").initialize(LEGACY, json!({}));
}

#[test]
fn a_deleted_plugin_file_is_no_longer_served() {
    let project = Project::new("[plugins.m]\nsource = 'm.wasm'");
    let file = project.write("prompthost/m.wasm", fs::read(plugin("misbehave")).unwrap());
    let mut client = project.serve();
    client.get("ok", json!({})).unwrap();
    fs::remove_file(file).unwrap();
    eventually("it is gone", || client.get("ok", json!({})).is_err());
}

#[test]
fn a_deleted_prompt_is_no_longer_served_though_another_file_is_broken() {
    let project = Project::new("[plugins.team]\nsource = 'team'");
    let withdrawn = project.write("prompthost/team/withdrawn.md", "Old advice.");
    project.write("prompthost/team/kept.md", "Advice.");
    let mut client = project.serve();
    client.get("withdrawn", json!({})).unwrap();
    project.write(
        "prompthost/team/kept.md",
        "---\ntemplate: jinja\n---\n{% if",
    );
    fs::remove_file(withdrawn).unwrap();
    eventually("it is gone", || client.get("withdrawn", json!({})).is_err());
}

#[test]
fn a_guard_that_cannot_be_built_stops_its_plugin() {
    let dirs = "dirs = { data = { path = 'data', exclude = ['[z-a]'] } }";
    for guard in ["hide = ['[z-a]']", dirs] {
        let project = Project::new(&table("m", "misbehave", ""));
        project.write("prompthost/data/note", "");
        let mut client = project.serve();
        client.get("ok", json!({})).unwrap();
        reconfigure(&project, &table("m", "misbehave", guard));
        eventually("it is stopped", || client.get("ok", json!({})).is_err());
    }
}
