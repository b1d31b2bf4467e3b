//! The tracker example, in each language, with the grants of a command line.

use prompthost_tests::*;

const LANGUAGES: [&str; 3] = ["rust", "python", "typescript"];

fn backend() -> Backend {
    Backend::start(|request| match request.target.as_str() {
        _ if request
            .headers
            .get("authorization")
            .is_none_or(|it| it != "Bearer dummy-token") =>
        {
            reply(401, &[], "")
        }
        "/tickets/A" => reply(200, &[], r#"{"key":"A","title":"Año nuevo","hours":4}"#),
        "/tickets?page=1" => reply(
            200,
            &[],
            r#"{"tickets":[{"key":"A","title":"a"}],"more":true}"#,
        ),
        "/tickets?page=2" => reply(200, &[], r#"{"tickets":[{"key":"B","title":"b"}]}"#),
        "/search?q=a" => reply(200, &[], r#"{"tickets":[{"key":"A","title":"a"}]}"#),
        _ => reply(503, &[], ""),
    })
}

#[test]
fn each_language_passes_the_same_cases() {
    let cases = root().join("plugins/tracker/cases.toml");
    for language in LANGUAGES {
        let wasm = plugin(&format!("tracker-{language}"));
        let words = [
            "check",
            wasm.to_str().unwrap(),
            "--cases",
            cases.to_str().unwrap(),
        ];
        assert_mentions(
            &Project::empty().run(&words).exits(0).stdout,
            &["0 skipped; cases: 5 of 5 passed"],
        );
    }
}

#[test]
fn the_python_and_typescript_ones_are_short() {
    for file in ["python/plugin.py", "typescript/plugin.ts"] {
        let source = std::fs::read_to_string(root().join("plugins/tracker").join(file)).unwrap();
        assert!(source.lines().count() < 60, "{file}");
    }
}

#[test]
fn a_command_line_gives_grants_and_a_denial_differs_from_a_dead_backend() {
    let (project, backend) = (Project::empty(), backend());
    project.write("guides/triage.md", "The guide");
    let url = backend.url("");
    let setting = format!("api_url={url}");
    let http = [
        "--http",
        &url,
        "--http-header",
        "Authorization: Bearer ${TOKEN}",
    ];
    for language in LANGUAGES {
        let wasm = plugin(&format!("tracker-{language}"));
        let run = |line: &str, grants: &[&str]| {
            let mut command = project.command(&Vec::from_iter(line.split(' ')));
            command
                .arg("--plugin")
                .arg(&wasm)
                .args(["--set", &setting])
                .args(grants);
            Outcome::of(command.env("TOKEN", "dummy-token"))
        };
        let triage = run(
            "get triage key=A team=Web people=2 --dir guides=guides",
            &http,
        );
        assert_mentions(
            &triage.exits(0).stdout,
            &["2 hours each", "ano-nuevo", "The guide", "# A: Año nuevo"],
        );
        assert_eq!(run("complete triage key a", &http).exits(0).stdout, "A\n");
        assert_mentions(
            &run("list", &http).exits(0).stdout,
            &["ticket://A", "ticket://B"],
        );

        let no_folder = run("get triage key=A team=Web", &http).exits(1);
        assert_mentions(&no_folder.stderr, &["\"guides\" is not granted"]);
        let denied = run("read ticket://A", &[]).exits(1).stderr;
        assert!(
            denied.contains("is not granted") && !denied.contains("may not read"),
            "{denied}"
        );
        let dead = run("read ticket://B", &http).exits(1).stderr;
        assert!(dead.contains("503") && !dead.contains("granted"), "{dead}");
    }
    let alone = project
        .run(&["read", "ticket://A", "--http", &url])
        .exits(2);
    assert_mentions(&alone.stderr, &["--plugin"]);
}
