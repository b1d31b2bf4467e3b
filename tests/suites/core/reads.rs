//! Matching templates, and reusing readings.

use super::*;

#[test]
fn templates_are_listed_as_written_and_their_variables_are_decoded_once() {
    let templates = [
        "repo://{owner}/{repo}/contents{/path*}",
        "x://f/{+path}",
        "x://p{?page,limit}",
        "x://v/{v}",
    ];
    let (mut client, _project) = serve(&[echo("a", &format!("templates = {templates:?}"), "")]);
    assert_eq!(
        each(&client.list("resources/templates"), "uriTemplate"),
        templates
    );
    for (uri, variables) in [
        ("x://v/a%20b", json!({ "v": "a b" })),
        ("x://v/a%2520b", json!({ "v": "a%20b" })),
        ("X://v/A", json!({ "v": "A" })),
        ("x://p", json!({})),
        ("x://p?limit=5", json!({ "limit": "5" })),
        ("x://p?limit=5&page=2", json!({ "page": "2", "limit": "5" })),
        ("x://f/a/b/c.txt", json!({ "path": "a/b/c.txt" })),
        (
            "repo://o/r/contents/src/a.rs",
            json!({ "owner": "o", "repo": "r", "path": "src/a.rs" }),
        ),
    ] {
        assert_eq!(echoed(client.read(uri))["variables"], variables, "{uri}");
    }
    let error = client.read("x://v/a/b").unwrap_err();
    assert_eq!(
        (error.code, &error.data["uri"]),
        (NOT_FOUND, &json!("x://v/a/b"))
    );
}

#[test]
fn the_more_literal_claim_wins_whichever_was_declared_first() {
    let mut templates = ["r://users/{id}", "r://{type}/{id}", "r://{+all}"];
    for _ in 0..2 {
        let (mut client, _project) = serve(&[echo(
            "a",
            &format!("resources = ['r://users/me']\ntemplates = {templates:?}"),
            "",
        )]);
        for (uri, template) in [
            ("r://users/1", "r://users/{id}"),
            ("r://teams/1", "r://{type}/{id}"),
            ("r://a/b/c", "r://{+all}"),
        ] {
            assert_eq!(echoed(client.read(uri))["template"], template);
        }
        assert_eq!(echoed(client.read("r://users/me"))["variables"], json!({}));
        templates.reverse();
    }
}

#[test]
fn a_reading_is_reused_for_its_time_to_live_by_its_own_plugin_only() {
    let settings =
        |ttl: u32| format!("prompts = ['p']\ntemplates = ['x://{{id}}']\nttl_ms = {ttl}");
    let (mut client, _project) = serve(&[
        echo("a", &settings(600_000), ""),
        echo("b", &settings(600_000), ""),
        echo("brief", &settings(1), ""),
    ]);
    let first = echoed(client.read("a+x://1"));
    assert_eq!(echoed(client.read("a+x://1")), first);
    assert_ne!(echoed(client.read("a+x://2"))["nonce"], first["nonce"]);
    assert_eq!(echoed(client.read("b+x://1"))["label"], "b");

    let embedded = client.get("a.p", json!({ "embed": "x://1" })).unwrap();
    assert_eq!(
        embedded["messages"][1]["content"]["resource"]["text"]
            .as_str()
            .unwrap()
            .parse::<Value>()
            .unwrap(),
        first
    );
    assert_fails(
        client.get("b.p", json!({ "embed": "a+x://1" })),
        INTERNAL_ERROR,
        &["embeds"],
    );

    let brief = echoed(client.read("brief+x://1"));
    eventually("the reading expires", || {
        echoed(client.read("brief+x://1")) != brief
    });
}

#[test]
fn no_reading_outlives_its_catalog() {
    let config = echo("a", "templates = ['x://{id}']\nttl_ms = 600000", "");
    let (mut client, project) = serve(std::slice::from_ref(&config));
    let before = echoed(client.read("x://1"));
    project.write(
        Project::CONFIG,
        config + &echo("b", "prompts = ['new']", ""),
    );
    eventually("the config is reloaded", || {
        client.get("new", json!({})).is_ok()
    });
    assert_ne!(echoed(client.read("x://1")), before);
}

#[test]
fn concurrent_reads_of_one_uri_run_once_even_if_the_first_is_cancelled() {
    let gate = Gate::default();
    let backend = gate.backend("done");
    let (mut client, _project) = serve(&[with_http("probe", &backend.url("/"), "")]);
    let uri = json!({ "uri": format!("fetch://{}", backend.url("/slow")) });
    let read = |client: &mut Client| client.send("resources/read", uri.clone());

    let first = read(&mut client);
    eventually("the first read reaches the backend", || {
        backend.requests().len() == 1
    });
    let others: Vec<_> = (0..10).map(|_| read(&mut client)).collect();
    client.get("ambient", json!({})).unwrap();
    assert_eq!(backend.requests().len(), 1);
    client.notify("notifications/cancelled", json!({ "requestId": first }));
    eventually("another read takes over", || backend.requests().len() == 2);
    gate.open();
    for id in others {
        assert_eq!(client.wait(id).unwrap()["contents"][0]["text"], "done");
    }
    assert_eq!(backend.requests().len(), 2);
}
