//! Plugins in an OCI registry.

use std::os::unix::fs::PermissionsExt;

use super::{
    servers::{Server, log_in, online},
    *,
};

fn run(project: &Project, args: &[&str]) -> Outcome {
    Outcome::of(&mut online(project, args))
}

#[test]
fn a_plugin_is_packed_signed_pushed_added_served_updated_and_rolled_back() {
    let project = Project::empty();
    let key = new_key(&project, "team");
    project.write(Project::CONFIG, format!("trusted_keys = ['{key}']\n"));
    let registry = Server::registry(&project);
    log_in(&project, &registry);
    let reference = format!("oci://{}/team/notes:latest", registry.address);
    let publish = |text| {
        let digest = pack(&project, "notes.wasm", text);
        run(&project, &["sign", "notes.wasm", "--key", "team.key"]).exits(0);
        let pushed = run(&project, &["push", "notes.wasm", &reference]).exits(0);
        assert_mentions(&pushed.stdout, &[&digest, "(signed)"]);
        digest
    };

    let first = publish("Hello, one.");
    run(&project, &["add", &reference]).exits(0);
    assert_mentions(&config(&project), &["[plugins.notes]", &reference, &first]);
    let mut client = Client::spawn(online(&project, &["serve"])).initialized();
    let mut comes_to_greet = |text| {
        eventually(&format!("the server says {text}"), || {
            client
                .get("greet", json!({}))
                .is_ok_and(|result| first_text(&result) == text)
        });
    };
    comes_to_greet("Hello, one.");

    let second = publish("Hello, two.");
    let unconfirmed = run(&project, &["update", "notes"]).exits(1);
    assert_mentions(&unconfirmed.stdout, &["-Hello, one.", "+Hello, two."]);
    assert_mentions(&unconfirmed.stderr, &["--yes"]);
    assert_mentions(&config(&project), &[&first]);
    run(&project, &["update", "notes", "--yes"]).exits(0);
    assert_mentions(&config(&project), &[&second]);
    comes_to_greet("Hello, two.");

    run(
        &project,
        &["update", "notes", "--to", &first[..12], "--yes"],
    )
    .exits(0);
    comes_to_greet("Hello, one.");

    // Another replica, with an empty store, gets the pinned bytes although the tag has moved on.
    fs::remove_dir_all(project.path("data-home")).unwrap();
    assert_mentions(
        &run(&project, &["get", "greet"]).exits(0).stdout,
        &["Hello, one."],
    );

    drop(registry);
    assert_greets(&project, "Hello, one.");
    flip_a_byte(&stored(&project, &first));
    assert_mentions(
        &run(&project, &["get", "greet"]).exits(1).stderr,
        &["does not match its sha256"],
    );
}

#[test]
fn what_is_pushed_is_a_standard_wasm_artifact() {
    let project = Project::empty();
    let registry = Server::registry(&project);
    log_in(&project, &registry);
    let digest = format!("sha256:{}", pack(&project, "a.wasm", "Hello."));
    run(
        &project,
        &["push", "a.wasm", &format!("oci://{}/a:1", registry.address)],
    )
    .exits(0);

    let get = |path: String| -> Value {
        let url = format!("http://{}/v2/a/{path}", registry.address);
        let accept = "Accept:application/vnd.oci.image.manifest.v1+json";
        let mut curl = tool(
            &project,
            "curl",
            &format!("-sf --noproxy * -H {accept} {url} -u"),
        );
        Outcome::of(curl.arg("tester:open sesame")).exits(0).json()
    };
    let manifest = get("manifests/1".into());
    assert_eq!(
        manifest["config"]["mediaType"],
        "application/vnd.wasm.config.v0+json"
    );
    assert_eq!(each(&manifest["layers"], "mediaType"), ["application/wasm"]);
    assert_eq!(each(&manifest["layers"], "digest"), [&digest]);
    let config = get(format!(
        "blobs/{}",
        manifest["config"]["digest"].as_str().unwrap()
    ));
    assert_eq!([&config["architecture"], &config["os"]], ["wasm", "wasip2"]);
    assert_eq!(config["layerDigests"], json!([digest]));
    assert_mentions(
        &config["component"]["exports"].to_string(),
        &["prompthost:plugin/manifest"],
    );
}

#[test]
fn a_registry_needs_the_login_that_docker_has() {
    let project = Project::empty();
    let registry = Server::registry(&project);
    pack(&project, "a.wasm", "Hello.");
    let reference = format!("oci://{}/a:1", registry.address);
    for args in [&["push", "a.wasm", &reference][..], &["add", &reference]] {
        assert_mentions(&run(&project, args).exits(1).stderr, &["docker login"]);
    }

    project.write("docker/config.json", r#"{ "credsStore": "tests" }"#);
    let answer = r#"{ "Username": "tester", "Secret": "open sesame" }"#;
    let script = format!("#!/bin/sh\nread -r server\necho '{answer}'\n");
    let helper = project.write("bin/docker-credential-tests", script);
    fs::set_permissions(helper, fs::Permissions::from_mode(0o755)).unwrap();
    let with_helper =
        |args: &[&str]| Outcome::of(online(&project, args).env("PATH", project.path("bin")));
    with_helper(&["push", "a.wasm", &reference]).exits(0);
    let unknown = with_helper(&["add", &reference.replace("a:1", "a:2")]).exits(1);
    assert_mentions(&unknown.stderr, &["a:2", "manifest unknown"]);
    with_helper(&["add", &reference]).exits(0);
    assert_greets(&project, "Hello.");
}

#[test]
fn a_token_service_lets_anyone_pull_and_only_a_login_push() {
    let project = Project::empty();
    let (registry, service) = Server::registry_with_tokens(&project);
    pack(&project, "a.wasm", "Hello.");
    let reference = format!("oci://{}/a:1", registry.address);
    let push = ["push", "a.wasm", &reference];
    assert_mentions(&run(&project, &push).exits(1).stderr, &["docker login"]);
    log_in(&project, &registry);
    run(&project, &push).exits(0);
    fs::remove_file(project.path("docker/config.json")).unwrap();
    run(&project, &["add", &reference]).exits(0);
    assert_greets(&project, "Hello.");
    let asked = service.requests().pop().unwrap().target;
    assert_eq!(asked, "/token?scope=repository%3Aa%3Apull&service=tests");
}
