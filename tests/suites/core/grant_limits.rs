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

/// Whether a plugin finds each of two paths, once `fill` has made its folder `data`.
fn finds(paths: [String; 2], fill: impl FnOnce(&Project)) -> [bool; 2] {
    let project = Project::new(&table("probe", "probe", "dirs = { data = '../data' }"));
    project.write("data/link0", "");
    fill(&project);
    let mut client = project.serve();
    let looks = paths.map(|path| client.get("look", json!({ "path": path })));
    looks.map(|it| first_text(&it.unwrap()).contains("stat"))
}

#[test]
fn the_length_of_a_path() {
    let long = |bytes: usize| format!(".{}link0", "/".repeat(bytes - ".link0".len()));
    assert_eq!(finds([4_096, 4_097].map(long), |_| {}), [true, false]);
}

#[test]
fn the_depth_of_a_path() {
    let paths = [128, 129].map(|levels| "d/".repeat(levels) + "a");
    let found = finds(paths.clone(), |project| {
        for path in paths {
            project.write(&format!("data/{path}"), "");
        }
    });
    assert_eq!(found, [true, false]);
}

#[test]
fn the_symlinks_of_a_path() {
    let found = finds(["link40".into(), "link41".into()], |project| {
        for n in 1..=41 {
            let link = project.path(&format!("data/link{n}"));
            symlink(format!("link{}", n - 1), link).unwrap();
        }
    });
    assert_eq!(found, [true, false]);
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
