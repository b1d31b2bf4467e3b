//! One test runs every starter, since their tools and the compiles after them are slow.

use std::{fs, process::Command};

use prompthost_tests::*;

/// Each language with the command that runs its starter's own test, and what that then prints.
const LANGUAGES: [(&str, &[&str], &str); 3] = [
    ("rust", &["cargo", "test"], "1 passed"),
    ("python", &["python3", "-m", "unittest"], "Ran 1 test"),
    ("typescript", &["npm", "test"], "pass 1"),
];

#[test]
fn every_starter_builds_and_one_server_serves_them_all() {
    let tools = Outcome::of(&mut Command::new(root().join("tests/suites/kit/path"))).exits(0);
    let project = Project::empty();
    let run = |mut command: Command, folder: &str| {
        command
            .current_dir(project.path(folder))
            .env("PATH", &tools.stdout)
            .env("CARGO_TARGET_DIR", root().join("target/test-starter"))
            // No two builds give the same bytes, so the shared cache would only grow.
            .env("PROMPTHOST_CACHE", project.path("cache"));
        Outcome::of(&mut command).exits(0)
    };
    let build_and_check = |name: &str| {
        run(project.command(&["build"]), name);
        let file = format!("{name}/{name}.wasm");
        let report = run(project.command(&["check", &file, "--json"]), "");
        assert_eq!(report.json()["ok"], true);
        file
    };

    project.run(&["new", "in-markdown"]).exits(0);
    let mut files = vec![build_and_check("in-markdown")];
    for (language, test, passed) in LANGUAGES {
        let name = format!("in-{language}");
        project.run(&["new", &name, "--lang", language]).exits(0);
        if language == "typescript" {
            let mut install = Command::new("npm");
            install.args(["install", "--no-audit", "--no-fund"]);
            run(install, &name);
        }
        let mut command = Command::new(test[0]);
        command.args(&test[1..]).env("PYTHONPATH", ".prompthost");
        let tested = run(command, &name);
        assert_mentions(&(tested.stdout + &tested.stderr), &[passed]);
        files.push(build_and_check(&name));
    }
    let size = fs::metadata(project.path(&files[1])).unwrap().len();
    assert!(size < 100_000, "the Rust starter takes {size} bytes");

    let mut serve = project.command(&["serve"]);
    serve
        .args(&files)
        .env("PROMPTHOST_CACHE", project.path("cache"));
    let mut client = Client::spawn(serve).initialized();
    let explained = client.get("explain", json!({"arguments": "tides"}));
    assert_mentions(first_text(&explained.unwrap()), &["tides"]);
    for (language, ..) in LANGUAGES {
        let greet = format!("in-{language}.greet");
        let greeted = client.get(&greet, json!({"name": "世界 🌍"})).unwrap();
        assert_eq!(first_text(&greeted), "Say hello to 世界 🌍.");
        let read = client.read(&format!("in-{language}://greetings/a%20b"));
        assert_eq!(read.unwrap()["contents"][0]["text"], "Hello, a b!");
        let completed = client.complete(&greet, "name", "al", json!({})).unwrap();
        assert_eq!(completed["values"], json!(["Alan"]));
    }
}
