//! What differs between the five revisions.

use prompthost_tests::*;

use crate::{echo, fixture, fresh, get, session};

const LEGACY: [&str; 4] = ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"];

#[test]
fn the_handshake_agrees_on_a_legacy_revision() {
    let project = echo("", "");
    let others = [(MODERN, "2025-11-25"), ("1999-01-01", "2025-11-25")];
    for (wanted, agreed) in LEGACY.map(|it| (it, it)).into_iter().chain(others) {
        let mut client = fresh(&project);
        let result = client.initialize(wanted, "tests", json!({}));
        assert_eq!(result["protocolVersion"], agreed);
        assert_eq!(result["capabilities"]["resources"]["subscribe"], true);
        let again = client.request("initialize", handshake(wanted, "tests", json!({})));
        assert_eq!(again.unwrap(), result);
    }
}

#[test]
fn a_modern_request_must_introduce_itself() {
    let project = echo("", "prompts = ['say']");
    let mut client = fresh(&project);
    let version = |it: &str| json!({ "_meta": { "io.modelcontextprotocol/protocolVersion": it } });
    for (params, cause) in [
        (json!({}), "initialize"),
        (version(MODERN), "clientCapabilities"),
    ] {
        let error = client.request("prompts/list", params).unwrap_err();
        assert_eq!(error.code, -32602);
        assert_mentions(&error.message, &[cause]);
    }
    let error = client.request("prompts/list", modern(version("2099-01-01")));
    let error = error.unwrap_err();
    assert_eq!(error.code, -32022);
    assert_eq!(error.data["requested"], "2099-01-01");

    let found = client
        .request("server/discover", modern(json!({})))
        .unwrap();
    assert_eq!(found["supportedVersions"], error.data["supported"]);
    assert_eq!(found["supportedVersions"].as_array().unwrap().len(), 5);
    let server = &found["_meta"]["io.modelcontextprotocol/serverInfo"];
    assert_eq!(server["name"], "prompthost");
    // The probe leaves the choice of era open.
    assert!(client.initialized().get("say", json!({})).is_ok());
}

#[test]
fn each_era_has_its_own_methods() {
    let project = echo("", "resources = ['x://a']");
    let mut client = project.serve();
    for method in ["ping", "resources/subscribe", "resources/unsubscribe"] {
        let params = json!({ "uri": "x://a" });
        assert_eq!(client.request(method, params.clone()), Ok(json!({})));
        assert_eq!(
            client.request(method, modern(params)).unwrap_err().code,
            -32601
        );
    }
    let listen = client.request("subscriptions/listen", json!({ "notifications": {} }));
    assert_eq!(listen.unwrap_err().code, -32601);
}

#[test]
fn error_codes() {
    let project = fixture("misbehave", "");
    let mut client = project.serve();
    let unknown_ref = json!({
        "ref": { "type": "ref/prompt", "name": "nope" },
        "argument": { "name": "a", "value": "" },
    });
    for (method, params, legacy_code, modern_code) in [
        ("prompts/get", get("nope", json!({})), -32602, -32602),
        (
            "prompts/get",
            get("sleep", json!({ "ms": "x" })),
            -32602,
            -32602,
        ),
        ("prompts/get", get("panic", json!({})), -32603, -32603),
        ("prompts/list", json!({ "cursor": "junk" }), -32602, -32602),
        ("tools/list", json!({ "cursor": "junk" }), -32602, -32602),
        ("completion/complete", unknown_ref, -32602, -32602),
        (
            "resources/read",
            json!({ "uri": "x://nope" }),
            -32002,
            -32602,
        ),
        (
            "skills/get",
            json!({ "uri": "skill://nope/SKILL.md" }),
            -32602,
            -32602,
        ),
    ] {
        for (params, code) in [(params.clone(), legacy_code), (modern(params), modern_code)] {
            let error = client.request(method, params).unwrap_err();
            assert_eq!(error.code, code, "{method}: {error:?}");
            if method == "resources/read" {
                assert_eq!(error.data["uri"], "x://nope");
            }
        }
    }
}

#[test]
fn only_modern_results_carry_a_type_and_cache_hints() {
    let project = echo("", "resources = ['x://a'], ttl_ms = 1500, public = true");
    let mut client = project.serve();
    for (method, ttl, scope) in [
        ("prompts/list", 0, "public"),
        ("resources/templates/list", 0, "public"),
        ("tools/list", 0, "public"),
        ("resources/list", 0, "private"),
        ("skills/list", 0, "private"),
        ("resources/read", 1_500, "public"),
    ] {
        let params = json!({ "uri": "x://a" });
        let old = client.request(method, params.clone()).unwrap();
        assert_eq!(old.as_object().unwrap().len(), 1, "{old}");
        let new = client.request(method, modern(params)).unwrap();
        assert_eq!(new["resultType"], "complete");
        assert_eq!(new["cacheScope"], scope, "{method}");
        // A reading from the cache has only the rest of its time.
        let left = new["ttlMs"].as_u64().unwrap();
        assert!(left <= ttl && (left > 0) == (ttl > 0), "{method}: {left}");
    }
}

#[test]
fn content_that_a_revision_lacks_is_converted() {
    let project = fixture("conformance", "");
    let mut sounds = Vec::new();
    for revision in LEGACY {
        let mut client = session(&project, revision, "tests", json!({}));
        let mut content = |prompt: &str, index: usize| {
            client.get(prompt, json!({})).unwrap()["messages"][index]["content"].take()
        };
        let audio = content("test_prompt_with_audio", 0);
        if revision < "2025-03-26" {
            assert_eq!(audio["resource"]["mimeType"], "audio/wav");
            sounds.push(audio["resource"]["blob"].as_str().unwrap().to_owned());
        } else {
            assert_eq!(audio["type"], "audio");
            sounds.push(audio["data"].as_str().unwrap().to_owned());
        }
        let link = content("test_prompt_with_link", 1);
        if revision < "2025-06-18" {
            let parts = ["test://static-text", "Static text", "A text resource."];
            assert_mentions(link["text"].as_str().unwrap(), &parts);
        } else {
            assert_eq!(link["type"], "resource_link");
            assert_eq!(link["uri"], "test://static-text");
        }
    }
    assert!(
        sounds
            .iter()
            .all(|it| it.starts_with("UklGR") && *it == sounds[0])
    );
}

#[test]
fn titles_icons_annotations_and_meta_reach_the_client() {
    let project = fixture("conformance", "");
    let mut client = project.serve();
    let prompts = client.list("prompts");
    let mut prompts = prompts.as_array().unwrap().iter();
    let listed = prompts
        .find(|it| it["title"] == "Decorated prompt")
        .unwrap();
    assert_eq!(listed["icons"][0]["sizes"], json!(["48x48"]));
    assert_eq!(listed["_meta"], json!({ "example.com/on": "prompt" }));
    let topic =
        json!({ "name": "topic", "title": "Topic", "description": "Any text.", "required": false });
    assert_eq!(listed["arguments"], json!([topic]));
    let template = &client.list("resources/templates")[0];
    assert_eq!(template["annotations"]["priority"], 0.5);
    assert!(template["variables"].is_null());

    let params = modern(get("test_prompt_with_metadata", json!({})));
    let result = client.request("prompts/get", params).unwrap();
    assert_eq!(result["_meta"]["example.com/on"], "result");
    let content = &result["messages"][0]["content"];
    assert_eq!(content["annotations"]["audience"], json!(["user"]));
    assert_eq!(content["_meta"]["example.com/on"], "content");
    assert_eq!(result["messages"][1]["role"], "assistant");
}

#[test]
fn every_list_pages_to_its_end() {
    let project = echo(
        "page_size = 2",
        "prompts = ['a', 'b', 'c'], templates = ['t://a/{x}', 't://b/{x}', 't://c/{x}'], \
         resources = ['r://a'], listed = ['t://a/1', 't://a/2']",
    );
    let mut client = project.serve();
    for (method, key) in [
        ("prompts/list", "prompts"),
        ("resources/templates/list", "resourceTemplates"),
        ("resources/list", "resources"),
    ] {
        let (mut names, mut params) = (std::collections::BTreeSet::new(), json!({}));
        loop {
            let page = client.request(method, params).unwrap();
            let listed = each(&page[key], "name");
            assert!(listed.len() <= 2);
            assert!(listed.into_iter().all(|name| names.insert(name.to_owned())));
            let Some(cursor) = page.get("nextCursor") else {
                break;
            };
            params = json!({ "cursor": cursor.as_str().unwrap() });
        }
        assert_eq!(names.len(), 3, "{method}");
    }
}

#[test]
fn a_list_is_never_one_that_was_made_for_another_client() {
    let project = echo("", "prompts = ['say']");
    let mut client = project.serve();
    let info = json!({ "name": "Zed", "version": "1" });
    let as_zed = modern(json!({ "_meta": { "io.modelcontextprotocol/clientInfo": info } }));
    let usual = client.list("prompts");
    let special = client.request("prompts/list", as_zed).unwrap();
    assert_ne!(special["prompts"], usual);
    assert_eq!(special["cacheScope"], "private");
    assert_eq!(client.list("prompts"), usual);
}

#[test]
fn completion_gets_its_context() {
    let project = echo("", "label = 'e', prompts = ['say']");
    let known = json!({ "link": "earlier" });
    let found = project
        .serve()
        .complete("say", "text", "ty", known)
        .unwrap();
    assert_eq!(
        found["values"],
        json!(["e", "say", "text", "ty", "earlier"])
    );
    assert_eq!(found["hasMore"], false);
}
