//! Plugins in an OCI registry.

use std::{collections::HashMap, os::unix::fs::PermissionsExt, sync::Mutex};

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

#[test]
fn podmans_login_works_and_a_missing_helper_is_named() {
    let project = Project::empty();
    let registry = Server::registry(&project);
    pack(&project, "a.wasm", "Hello.");
    let push = ["push", "a.wasm", &format!("oci://{}/a:1", registry.address)];
    log_in(&project, &registry);
    let login = fs::read(project.path("docker/config.json")).unwrap();
    project.write("docker/config.json", r#"{ "credsStore": "absent" }"#);
    let refusal = run(&project, &push).exits(1).stderr;
    assert!(
        refusal.contains("credential helper cannot be run") && !refusal.contains("docker login"),
        "{refusal}"
    );
    for place in ["run/containers/auth.json", "containers/auth.json"] {
        let file = project.write(place, &login);
        run(&project, &push).exits(0);
        fs::remove_file(file).unwrap();
    }
}

#[test]
fn an_unsigned_version_outlives_garbage_collection_and_a_tag_names_a_version() {
    let project = Project::empty();
    let registry = Server::registry(&project);
    log_in(&project, &registry);
    let tagged = |tag| format!("oci://{}/a:{tag}", registry.address);
    pack(&project, "a.wasm", "Hello, one.");
    run(&project, &["push", "a.wasm", &tagged("latest")]).exits(0);
    run(&project, &["add", &tagged("latest")]).exits(0);
    pack(&project, "a.wasm", "Hello, two.");
    for tag in ["latest", "v2"] {
        run(&project, &["push", "a.wasm", &tagged(tag)]).exits(0);
    }
    let collect = "garbage-collect --delete-untagged registry.yml";
    Outcome::of(&mut tool(&project, "docker-registry", collect)).exits(0);
    fs::remove_dir_all(project.path("data-home")).unwrap();
    assert_mentions(
        &run(&project, &["get", "greet"]).exits(0).stdout,
        &["Hello, one."],
    );
    run(&project, &["update", "--to", "v2", "--yes"]).exits(0);
    assert_greets(&project, "Hello, two.");
}

#[test]
fn an_image_index_leads_to_its_manifest_for_wasm() {
    const MANIFEST: &str = "application/vnd.oci.image.manifest.v1+json";
    const INDEX: &str = "application/vnd.oci.image.index.v1+json";
    let project = Project::empty();
    let registry = Server::registry(&project);
    log_in(&project, &registry);
    let curl = |tag: &str, options: &str| {
        let url = format!("http://{}/v2/a/manifests/{tag}", registry.address);
        let mut curl = tool(
            &project,
            "curl",
            &format!("-sf --noproxy * {options} {url} -u"),
        );
        Outcome::of(curl.arg("tester:open sesame")).exits(0).stdout
    };
    let entries = [("unknown", "unknown"), ("wasm", "wasip2")].map(|(architecture, os)| {
        pack(&project, "a.wasm", &format!("Hello, {os}."));
        run(
            &project,
            &[
                "push",
                "a.wasm",
                &format!("oci://{}/a:{os}", registry.address),
            ],
        )
        .exits(0);
        let manifest = curl(os, &format!("-H Accept:{MANIFEST}"));
        json!({
            "mediaType": MANIFEST,
            "digest": format!("sha256:{}", digest(manifest.as_bytes())),
            "size": manifest.len(),
            "platform": { "architecture": architecture, "os": os },
        })
    });
    let add = |tag: &str, entries: &[Value]| {
        let index = json!({ "schemaVersion": 2, "mediaType": INDEX, "manifests": entries });
        project.write("index.json", index.to_string());
        curl(
            tag,
            &format!("-X PUT -H Content-Type:{INDEX} --data-binary @index.json"),
        );
        run(
            &project,
            &["add", &format!("oci://{}/a:{tag}", registry.address)],
        )
    };
    assert_mentions(
        &add("other", &entries[..1]).exits(1).stderr,
        &["0 manifests for Wasm"],
    );
    add("both", &entries).exits(0);
    assert_greets(&project, "Hello, wasip2.");
}

/// `docker-registry` has no immutable tags, and no rule that leaves `/v2/` open.
#[test]
fn a_second_tag_is_pushed_where_tags_are_immutable_and_a_refusal_has_no_challenge() {
    let project = Project::empty();
    let tags = Mutex::new(HashMap::<String, String>::new());
    let registry = Backend::start(move |request| {
        let mut tags = tags.lock().unwrap();
        match (&*request.method, tags.get(&request.target)) {
            _ if request.target == "/v2/" => reply(200, &[], "{}"),
            _ if !request.headers.contains_key("authorization") => reply(403, &[], ""),
            ("POST", _) => reply(202, &[("Location", "/upload")], ""),
            ("GET", Some(manifest)) => reply(200, &[], manifest),
            (_, Some(_)) => reply(
                400,
                &[],
                r#"{"errors":[{"message":"the tag is immutable"}]}"#,
            ),
            _ if request.target.starts_with("/upload") => reply(201, &[], ""),
            _ => {
                tags.insert(request.target.clone(), request.body.clone());
                reply(201, &[], "")
            }
        }
    });
    let address = format!("127.0.0.1:{}", registry.port);
    project.write(
        "docker/config.json",
        json!({ "auths": { &address: { "auth": "YTpi" } } }).to_string(),
    );
    new_key(&project, "team");
    pack(&project, "a.wasm", "Hello.");
    run(&project, &["sign", "a.wasm", "--key", "team.key"]).exits(0);
    let push = |tag| {
        run(
            &project,
            &["push", "a.wasm", &format!("oci://{address}/a:{tag}")],
        )
    };
    push("1").exits(0);
    push("stable").exits(0);
    assert_mentions(&push("1").exits(1).stderr, &["immutable"]);
}

#[test]
fn a_busy_token_service_is_asked_again_and_then_named_as_the_cause() {
    let project = Project::empty();
    let service = Backend::start(|_| reply(429, &[("Retry-After", "0")], ""));
    let challenge = format!("Bearer realm=\"{}\"", service.url("/token"));
    let registry = Backend::start(move |_| reply(401, &[("WWW-Authenticate", &challenge)], ""));
    let refusal = run(
        &project,
        &["add", &format!("oci://127.0.0.1:{}/a:1", registry.port)],
    )
    .exits(1);
    assert!(
        refusal.stderr.contains("429") && !refusal.stderr.contains("docker login"),
        "{refusal:?}"
    );
    assert_eq!(service.requests().len(), 3);
}
