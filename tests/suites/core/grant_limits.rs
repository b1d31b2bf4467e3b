//! The limits on what a grant allows: each at its limit, and just past it.

use std::{
    sync::{
        Arc, Barrier,
        atomic::{AtomicUsize, Ordering::SeqCst},
    },
    time::Duration,
};

use super::*;

const PATIENT: &str = "limits = { time = '60s' }";

#[test]
fn the_length_and_depth_of_a_path() {
    let project = Project::new(&table("probe", "probe", "dirs = { data = '../data' }"));
    let deep = |levels: usize| "d/".repeat(levels) + "a";
    for path in [deep(128), deep(129), "file".into()] {
        project.write(&format!("data/{path}"), "");
    }
    let long = |bytes: usize| format!(".{}file", "/".repeat(bytes - ".file".len()));
    let mut client = project.serve();
    let mut finds = |path: &str| {
        first_text(&client.get("look", json!({ "path": path })).unwrap()).contains("stat")
    };
    for (what, within, past) in [
        ("length", long(4_096), long(4_097)),
        ("depth", deep(128), deep(129)),
    ] {
        assert_eq!([finds(&within), finds(&past)], [true, false], "{what}");
    }
}

#[test]
fn the_symlinks_of_a_path() {
    let project = Project::new(&table("probe", "probe", "dirs = { data = '../data' }"));
    project.write("data/link0", "");
    for n in 1..=41 {
        symlink(
            format!("link{}", n - 1),
            project.path(&format!("data/link{n}")),
        )
        .unwrap();
    }
    let mut client = project.serve();
    let looks = ["link40", "link41"].map(|path| client.get("look", json!({ "path": path })));
    assert_eq!(
        looks.map(|it| first_text(&it.unwrap()).contains("stat")),
        [true, false]
    );
}

#[test]
fn redirects() {
    let backend = Backend::start(|request| match request.target[1..].parse::<u8>().unwrap() {
        0 => reply(200, &[], ""),
        left => reply(302, &[("Location", &format!("/{}", left - 1))], ""),
    });
    let (mut client, _project) = serve(&[with_http("misbehave", &backend.url("/"), PATIENT)]);
    let mut fetch = |path| client.get("fetch", json!({ "url": backend.url(path) }));
    fetch("/10").unwrap();
    assert_fails(fetch("/11"), INTERNAL_ERROR, &["too many redirects"]);
}

#[test]
fn headers_that_a_guest_sets() {
    let backend = Backend::start(|_| reply(200, &[], ""));
    let (mut client, _project) = serve(&[with_http("misbehave", &backend.url("/"), PATIENT)]);
    let mut fetch = |bytes: usize| {
        let header = format!("x: {}", "x".repeat(bytes - 1));
        client.get(
            "fetch",
            json!({ "url": backend.url("/"), "header": header }),
        )
    };
    // Each header also counts for the hundred or so bytes that hold it.
    fetch((64 << 10) - 256).unwrap();
    assert_fails(
        fetch((64 << 10) + 1),
        INTERNAL_ERROR,
        &["size of fields exceeds limit"],
    );
    assert_eq!(backend.requests().len(), 1);
}

#[test]
fn requests_at_once_in_one_call() {
    let (open, most) = (AtomicUsize::new(0), Arc::new(AtomicUsize::new(0)));
    let (wave, peak) = (Barrier::new(16), most.clone());
    let backend = Backend::start(move |_| {
        peak.fetch_max(open.fetch_add(1, SeqCst) + 1, SeqCst);
        wave.wait();
        // Time for a seventeenth to arrive, if it has been sent.
        std::thread::sleep(Duration::from_millis(200));
        open.fetch_sub(1, SeqCst);
        reply(200, &[], "")
    });
    let (mut client, _project) = serve(&[with_http("sized", &backend.url("/"), PATIENT)]);
    let requests = json!({ "size": 32, "url": backend.url("/") });
    client.get("requests", requests).unwrap();
    assert_eq!(most.load(SeqCst), 16);
}

#[test]
fn denials_in_the_log() {
    let backend = Backend::start(|_| reply(200, &[], ""));
    let (mut client, _project) = serve(&[table("bad", "misbehave", "")]);
    for n in 0..101 {
        let url = backend.url(&format!("/{n}"));
        client.get("fetch", json!({ "url": url })).unwrap_err();
    }
    client.get("print", json!({ "text": "the end" })).unwrap();
    assert_eq!(
        client.logged("the end").matches("may not fetch").count(),
        100
    );
}

#[test]
fn the_shortest_credential_that_is_masked() {
    let backend = Backend::start(|request| reply(200, &[], &request.headers["x-api-key"]));
    for (key, seen) in [("12345678", "********"), ("1234567", "1234567")] {
        let grant = with_http("misbehave", &backend.url("/"), PATIENT);
        let (mut client, _project) =
            serve(&[grant, format!("headers = {{ X-Api-Key = '{key}' }}")]);
        let echoed = client.get("fetch", json!({ "url": backend.url("/") }));
        assert_eq!(first_text(&echoed.unwrap()), seen);
    }
}
