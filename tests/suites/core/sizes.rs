//! The sizes of what a plugin gives: each at its limit, and just past it.

use super::*;

fn sized(settings: &str) -> (Client, Project) {
    let extra = format!("limits = {{ time = '60s' }}\nsettings = {{ {settings} }}");
    serve(&[table("sized", "sized", &extra)])
}

#[test]
fn an_errors_message() {
    let (mut client, _project) = sized("");
    for size in [4_096, 4_097] {
        let error = client.get("error", json!({ "size": size })).unwrap_err();
        assert_eq!(error.message.matches('#').count(), 4_096);
    }
}

#[test]
fn a_value_that_an_error_quotes() {
    let (mut client, _project) = sized("");
    for (length, end) in [(200, "\""), (201, "…\"")] {
        let answer = client.get(&"é".repeat(length), json!({}));
        let quoted = format!("\"{}{end}", "é".repeat(200));
        assert_fails(answer, INVALID_PARAMS, &[&quoted]);
    }
}

#[test]
fn nesting_in_meta() {
    let (mut client, _project) = sized("");
    client.get("meta", json!({ "size": 32 })).unwrap();
    assert_fails(
        client.get("meta", json!({ "size": 33 })),
        INTERNAL_ERROR,
        &["\"sized\"", "nests more than 32 deep"],
    );
}

#[test]
fn a_plugins_own_cursor() {
    let (mut client, _project) = sized("cursor = 4096");
    assert_eq!(each(&client.list("resources"), "name"), ["first", "second"]);
    let (mut client, _project) = sized("cursor = 4097");
    assert_eq!(client.list("resources"), json!([]));
    client.logged("a cursor may hold at most 4096 bytes");
}

#[test]
fn what_a_call_prints() {
    let project = Project::new(&table("bad", "misbehave", ""));
    // It prints each line twice, with its line end.
    for (length, times, is_cut) in [
        (1, 100, false),
        (1, 101, true),
        (8_191, 1, false),
        (8_192, 1, true),
    ] {
        let mut client = project.serve();
        let lines = json!({ "text": "x".repeat(length), "times": times });
        client.get("print", lines).unwrap();
        client.get("print", json!({ "text": "the end" })).unwrap();
        let log = client.logged("the end");
        assert_eq!(log.contains("the rest was dropped"), is_cut, "{log}");
        assert_eq!(log.matches("says: x").count(), 2 * times.min(100));
    }
}

#[test]
fn a_readings_time_to_live() {
    const YEAR_MS: u64 = 365 * 24 * 3_600_000;
    let settings = format!("resources = ['x://a']\nttl_ms = {}", YEAR_MS + 1);
    let project = Project::new(&echo("a", &settings, ""));
    let reading = project.serve_http().client().read("x://a").unwrap();
    assert_eq!(reading["ttlMs"], YEAR_MS);
}

#[test]
fn cached_readings() {
    let (mut client, _project) = sized("");
    let mut nonce = |uri: &String| {
        client.read(uri).unwrap()["contents"][0]["text"]
            .as_str()
            .unwrap()[..16]
            .to_owned()
    };
    // These come to 8 KiB less than 64 MiB, and each entry costs some 600 bytes more.
    let large = (0..8).map(|name| format!("sized://{}/{name}", (8 << 20) - 1_024));
    let mut kept: Vec<_> = large.map(|uri| (nonce(&uri), uri)).collect();
    assert!(kept.iter().all(|(first, uri)| nonce(uri) == *first));

    let one_more = "sized://8192/more".to_owned();
    kept.insert(0, (nonce(&one_more), one_more));
    assert!(kept.iter().any(|(first, uri)| nonce(uri) != *first));
}
