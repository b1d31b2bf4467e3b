//! Plugins at an https URL.

use super::{
    servers::{Server, online},
    *,
};

fn run(project: &Project, args: &[&str]) -> Outcome {
    Outcome::of(online(project, args).env("SSL_CERT_FILE", project.path("ca.pem")))
}

fn respond(project: &Project, name: &str, head: &str, body: &[u8]) {
    let head = format!("HTTP/1.1 {head}\r\nConnection: close\r\n\r\n");
    project.write(&format!("www/{name}"), [head.as_bytes(), body].concat());
}

fn offer(project: &Project, file: &str) {
    let bytes = fs::read(project.path(file)).unwrap();
    respond(
        project,
        file,
        &format!("200 OK\r\nContent-Length: {}", bytes.len()),
        &bytes,
    );
}

#[test]
fn a_signed_plugin_is_added_and_then_served_offline() {
    let project = Project::empty();
    project.write(
        Project::CONFIG,
        format!("trusted_keys = ['{}']", new_key(&project, "team")),
    );
    let server = Server::https(&project);
    let url = format!("https://{}/www/a.wasm", server.address);
    pack(&project, "a.wasm", "Hello.");
    offer(&project, "a.wasm");
    respond(
        &project,
        "a.wasm.minisig",
        "404 Not Found\r\nContent-Length: 0",
        b"",
    );
    assert_mentions(
        &run(&project, &["add", &url]).exits(1).stderr,
        &["no signature"],
    );

    run(&project, &["sign", "a.wasm", "--key", "team.key"]).exits(0);
    offer(&project, "a.wasm.minisig");
    let distrusted = Outcome::of(&mut online(&project, &["add", &url])).exits(1);
    assert_mentions(&distrusted.stderr, &["certificate"]);
    run(&project, &["add", &url]).exits(0);
    drop(server);
    assert_greets(&project, "Hello.");
}

#[test]
fn a_server_downloads_only_what_matches_the_pin() {
    let project = Project::empty();
    let server = Server::https(&project);
    let pin = pack(&project, "a.wasm", "Hello.");
    let url = format!("https://{}/www/a.wasm", server.address);
    project.write(
        Project::CONFIG,
        format!("plugins.a = {{ source = '{url}', sha256 = '{pin}' }}"),
    );
    flip_a_byte(&project.path("a.wasm"));
    offer(&project, "a.wasm");
    assert_mentions(
        &run(&project, &["get", "greet"]).exits(1).stderr,
        &["pinned to", &pin],
    );
    assert!(!project.path("data-home").exists());

    pack(&project, "a.wasm", "Hello.");
    offer(&project, "a.wasm");
    run(&project, &["get", "greet"]).exits(0);
    flip_a_byte(&stored(&project, &pin));
    assert_mentions(
        &run(&project, &["get", "greet"]).exits(0).stdout,
        &["Hello."],
    );
    assert_eq!(digest(&fs::read(stored(&project, &pin)).unwrap()), pin);
}

#[test]
fn a_bad_download_names_its_cause_and_changes_nothing() {
    let project = Project::empty();
    let server = Server::https(&project);
    let url = format!("https://{}/www/a.wasm", server.address);
    let too_long = format!("200 OK\r\nContent-Length: {}", (256 << 20) + 1);
    for (head, cause) in [
        ("404 Not Found", "404"),
        ("503 Service Unavailable", "503"),
        ("200 OK\r\nContent-Length: 6", "not a WebAssembly file"),
        ("200 OK\r\nContent-Length: 7", "broke off"),
        (&too_long, "over the limit of 256.0 MiB"),
        (&format!("302 Found\r\nLocation: {url}"), "over 10 times"),
        ("302 Found\r\nLocation: http://127.0.0.1:1/", "not https"),
        ("401 Unauthorized", "--header"),
        (
            "302 Found\r\nLocation: http://plugins.invalid/",
            "not https",
        ),
    ] {
        respond(&project, "a.wasm", head, b"<html>");
        assert_mentions(&run(&project, &["add", &url]).exits(1).stderr, &[cause]);
    }
    assert!(!project.path(Project::CONFIG).exists() && !project.path("data-home").exists());
}

#[test]
fn a_download_follows_ten_redirects() {
    let project = Project::empty();
    let server = Server::https(&project);
    pack(&project, "0.wasm", "Hello.");
    offer(&project, "0.wasm");
    for n in 1..=11 {
        let head = format!("302 Found\r\nLocation: {}.wasm", n - 1);
        respond(&project, &format!("{n}.wasm"), &head, b"");
    }
    let add = |n| {
        let url = format!("https://{}/www/{n}.wasm", server.address);
        run(&project, &["add", &url, "--name", "a"])
    };
    assert_mentions(&add(11).exits(1).stderr, &["over 10 times"]);
    add(10).exits(0);
}

#[test]
fn a_signature_past_its_size_is_refused_from_a_file_or_a_url() {
    let project = Project::empty();
    let keys = format!("trusted_keys = ['{}']", new_key(&project, "team"));
    project.write(Project::CONFIG, keys);
    let server = Server::https(&project);
    let url = format!("https://{}/www/a.wasm", server.address);
    pack(&project, "a.wasm", "Hello.");
    offer(&project, "a.wasm");
    for (size, cause) in [
        (64 << 10, "not in minisign's format"),
        ((64 << 10) + 1, "over the limit of 64.0 KiB"),
    ] {
        project.write("a.wasm.minisig", "x".repeat(size));
        offer(&project, "a.wasm.minisig");
        for source in ["a.wasm", &url] {
            assert_mentions(&run(&project, &["add", source]).exits(1).stderr, &[cause]);
        }
    }
}

#[test]
fn a_header_opens_a_private_download_and_follows_no_redirect_to_another_server() {
    let project = Project::empty();
    let storage = Server::https(&project);
    pack(&project, "a.wasm", "Hello.");
    offer(&project, "a.wasm");
    let file = format!("https://{}/www/a.wasm", storage.address);
    let other = Backend::start(move |_| reply(302, &[("Location", &file)], ""));
    let next = other.url("/a.wasm");
    let forge = Backend::start(move |request| match request.headers.get("private-token") {
        Some(token) if token == "open sesame" && request.target == "/a.wasm" => {
            reply(302, &[("Location", &next)], "")
        }
        _ => reply(401, &[], ""),
    });
    let run = |args: &[&str]| {
        let mut command = online(&project, args);
        command.env("SSL_CERT_FILE", project.path("ca.pem"));
        Outcome::of(command.env("FORGE_TOKEN", "open sesame"))
    };
    let url = forge.url("/a.wasm");
    run(&["add", &url]).exits(1);
    run(&["add", &url, "--header", "Private-Token: ${FORGE_TOKEN}"]).exits(0);
    assert_mentions(&config(&project), &["${FORGE_TOKEN}"]);
    fs::remove_dir_all(project.path("data-home")).unwrap();
    run(&["get", "greet"]).exits(0);
    run(&["update", "--source", &other.url("/b.wasm"), "--yes"]).exits(0);
    assert!(!config(&project).contains("headers"));
    assert!(
        other
            .requests()
            .iter()
            .all(|it| !it.headers.contains_key("private-token"))
    );
}
