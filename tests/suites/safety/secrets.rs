//! Secrets stay where they are.

use std::process::Command;

use super::*;

const SKILL: &str = "---\nname: mail\ndescription: Mail\n---\nRun scripts/send.py";

/// Put together here, so that no scanner takes this file for a leak.
fn private_key() -> String {
    format!(
        "-----BEGIN {} KEY-----\nCANARY0123456789abcdef",
        "OPENSSH PRIVATE"
    )
}

#[test]
fn keys_and_credentials_are_left_out_by_name_and_by_content_and_named() {
    let project = Project::empty();
    project.write("p/mail/SKILL.md", SKILL);
    project.write("p/mail/scripts/send.py", "print(1)");
    let about_keys = "A key starts with -----BEGIN RSA PRIVATE KEY-----\n...";
    project.write("p/mail/about-keys.txt", about_keys);
    let named = [
        "credentials.json",
        "token.pickle",
        "id_rsa",
        "prod.env",
        "Server.PEM",
    ];
    for name in named {
        project.write(&format!("p/mail/{name}"), "CANARY");
    }
    project.write("p/mail/notes.txt", private_key());
    project.write(
        "p/mail/run.sh",
        format!("TOKEN=ghp_CANARY{}", "a1".repeat(15)),
    );
    project.write("p/deploy.md", private_key());
    let secrets = [&named[..], &["notes.txt", "run.sh", "deploy.md"]].concat();

    let packed = project.run(&["pack", "p", "-o", "team.wasm"]).exits(0);
    let said = packed.stdout + &packed.stderr;
    assert_mentions(&said, &secrets);
    assert_mentions(
        &said,
        &["allow_secrets", "scripts/send.py", "about-keys.txt"],
    );
    let bytes = fs::read(project.path("team.wasm")).unwrap();
    assert!(!String::from_utf8_lossy(&bytes).contains("CANARY"));

    let mut client = Client::spawn(project.command(&["serve", "p"])).initialized();
    client.read("skill://mail/about-keys.txt").unwrap();
    for name in &secrets {
        client.read(&format!("skill://mail/{name}")).unwrap_err();
        client.logged(name);
    }
}

#[test]
fn the_manifest_can_allow_one_by_name() {
    let project = Project::empty();
    project.write("p/mail/SKILL.md", SKILL);
    project.write("p/mail/test.pem", private_key());
    project.write("p/mail/real.pem", private_key());
    project.write(
        "p/prompthost-pack.toml",
        "allow_secrets = ['mail/test.pem']",
    );
    let mut client = Client::spawn(project.command(&["serve", "p"])).initialized();
    client.read("skill://mail/test.pem").unwrap();
    client.read("skill://mail/real.pem").unwrap_err();
}

#[test]
fn no_command_prints_a_variables_value() {
    let refusing = Backend::start(|_| reply(403, &[], ""));
    for config in [
        remote(&refusing.url("/${SECRET}/p.wasm?token=${SECRET}")),
        table("a", "misbehave", "dirs = { data = '${SECRET}' }"),
        table("a", "misbehave", "http = [{ url = 'no-${SECRET}' }]"),
        table(
            "a",
            "misbehave",
            "http = [{ url = 'https://example.com/${SECRET}/' }]",
        ),
        echo("a", "page_size = '${SECRET}'", ""),
        "[plugins.a]\nsource = '${SECRET}.wasm'".to_owned(),
    ] {
        let project = Project::new(&config);
        for args in [
            &["validate"][..],
            &["validate", "--json"],
            &["list"],
            &["update"],
        ] {
            let outcome = Outcome::of(project.command(args).env("SECRET", "Canary 1/x"));
            let said = (outcome.stdout + &outcome.stderr).to_lowercase();
            assert!(!said.contains("canary"), "{config}\n{args:?}: {said}");
        }
    }
}

#[test]
fn a_redirect_passes_nothing_of_the_first_url_on() {
    let second = Backend::start(|_| reply(404, &[], ""));
    let target = second.url("/p.wasm");
    let first = Backend::start(move |_| reply(302, &[("Location", &target)], ""));
    let project = Project::new(&remote(&first.url("/p.wasm?token=CANARY")));
    project.run(&["list"]);
    let requests = second.requests();
    assert!(!requests.is_empty());
    assert!(!format!("{requests:?}").contains("CANARY"));
}

#[test]
fn a_registry_cannot_redirect_to_plain_http() {
    let registry = Backend::start(|request| match &*request.target {
        "/v2/" => reply(200, &[], ""),
        _ => reply(307, &[("Location", "http://plugins.invalid/")], ""),
    });
    let source = format!("oci://127.0.0.1:{}/acme/notes:1", registry.port);
    let outcome = Project::new(&remote(&source)).run(&["validate"]).exits(1);
    assert_mentions(&outcome.stdout, &["not https"]);
}

#[test]
fn a_credential_cannot_be_read_back_in_ranges() {
    let backend = Backend::start(|request| {
        let echoed = request.headers["authorization"].as_str();
        match request.headers.get("range") {
            Some(_) => reply(206, &[], &echoed[..16]),
            None => reply(200, &[], echoed),
        }
    });
    let url = backend.url("/");
    let header = "headers = { Authorization = 'Bearer CANARY-0123456789abcdef' }";
    let project = Project::new(&(with_http("misbehave", &url, "") + header));
    let arguments = json!({ "url": url, "header": "Range: bytes=0-15" });
    let result = project.serve().get("fetch", arguments).unwrap();
    assert!(first_text(&result).starts_with("***"), "{result}");
}

#[test]
fn hide_holds_for_every_spelling_and_in_completions_and_listings() {
    let project = Project::new(&(MEALS.to_owned() + "hide = ['recipe://india/*']"));
    let mut client = project.serve();
    for uri in ["india/cena", "India/cena", "%69ndia/cena", "INDIA/Cena"] {
        client.read(&format!("recipe://{uri}")).unwrap_err();
    }
    let template = "recipe://{cuisine}/{meal_type}{?day}";
    let offered = client.complete(template, "cuisine", "", json!({})).unwrap();
    let offered = offered.to_string();
    assert!(
        offered.contains("italiana") && !offered.contains("india"),
        "{offered}"
    );
    client.read("recipe://Italiana/cena").unwrap();

    let settings = "listed = ['x://Secret/1', 'x://open/1']\nresources = ['x://SECRET/2']\n\
                    templates = ['x://{kind}/{id}']";
    let project = Project::new(&echo("a", settings, "hide = ['x://secret/*']"));
    assert_eq!(
        each(&project.serve().list("resources"), "uri"),
        ["x://open/1"]
    );
}

#[test]
fn the_host_enforces_exclude_whatever_the_plugin_asks() {
    let grant = "dirs = { data = { path = 'data', exclude = ['*.pem', '/private/'] } }";
    let project = Project::new(&table("m", "misbehave", grant));
    for path in ["open.txt", "tls.pem", "deep/tls.pem", "private/plan.txt"] {
        project.write(&format!("prompthost/data/{path}"), "text");
    }
    let link = project.path("prompthost/data/deep/link");
    std::os::unix::fs::symlink("../private/plan.txt", link).unwrap();
    let mut client = project.serve();
    let mut cat = |path| client.get("cat", json!({ "path": format!("/data/{path}") }));
    cat("open.txt").unwrap();
    for path in [
        "tls.pem",
        "TLS.PEM",
        "deep/tls.pem",
        "private/plan.txt",
        "deep/../private/plan.txt",
        "deep/link",
        ".without-ignored/tls.pem",
    ] {
        assert!(cat(path).is_err(), "{path}");
    }
    let listed = client.get("ls", json!({ "path": "/data" })).unwrap();
    let mut names = Vec::from_iter(first_text(&listed).lines());
    names.sort_unstable();
    assert_eq!(names, ["deep", "open.txt"]);
}

#[test]
fn workspace_honours_what_git_does_while_logs_reads_ignored_files() {
    let dirs = |name| format!("dirs = {{ {name} = '../repo/api' }}");
    let config = table("workspace", "workspace", &dirs("workspace"));
    let project = Project::new(&(config + &table("logs", "logs", &dirs("logs"))));
    let git = |args: &[&str]| {
        let mut git = Command::new("git");
        git.args(args).current_dir(project.path("repo"));
        git.env("HOME", project.path(""))
            .env("XDG_CONFIG_HOME", project.path(""));
        Outcome::of(&mut git).exits(0).stdout
    };
    project.write(
        "repo/.gitignore",
        "secrets.json\n*.log\n/api/local/\n!kept.log\n",
    );
    git(&["init", "-q"]);
    project.write("repo/.git/info/exclude", "mine.txt\n");
    project.write("git/ignore", "*.swp\n");
    let files = [
        "main.py",
        "secrets.json",
        "app.log",
        "kept.log",
        "local/a",
        "mine.txt",
        "a.swp",
    ];
    for file in files {
        project.write(&format!("repo/api/{file}"), "ERROR text\n");
    }
    let expected = git(&["ls-files", "--others", "--exclude-standard", "api"]);
    assert_eq!(expected, "api/kept.log\napi/main.py\n");

    let mut command = project.command(&["serve"]);
    command.env("HOME", project.path(""));
    let mut client = Client::spawn(command).initialized();
    let listed = client.list("resources");
    for file in files {
        let (uri, is_shown) = (format!("code://{file}"), expected.contains(file));
        assert_eq!(each(&listed, "uri").contains(&&*uri), is_shown, "{file}");
        assert_eq!(client.read(&uri).is_ok(), is_shown, "{file}");
    }
    let errors = client.read("logs://errors").unwrap().to_string();
    assert_mentions(&errors, &["app.log"]);
}
