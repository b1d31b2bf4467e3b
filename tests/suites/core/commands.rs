//! `list`, `get`, `read`, `complete` and `validate`.

use super::*;

#[test]
fn with_no_config_the_commands_use_the_built_in_plugins() {
    let project = Project::empty();
    let list = project.run(&["list"]).exits(0).stdout;
    assert_mentions(
        &list,
        &[
            "weekly-meal-plan(cuisine, people?=2)",
            "recipe://{cuisine}/{meal_type}{?day}",
        ],
    );
    let plan = project
        .run(&["get", "weekly-meal-plan", "cuisine=india", "people=3"])
        .exits(0)
        .stdout;
    assert_mentions(
        &plan,
        &["[user]\n", "plan semanal", "[resource recipe://india/cena"],
    );
    assert_eq!(
        project
            .run(&["complete", "plan-meal", "cuisine", "ita"])
            .exits(0)
            .stdout,
        "italiana\n"
    );
    assert_eq!(
        project
            .run(&["complete", "plan://{cuisine}{?people}", "cuisine", "ja"])
            .stdout,
        "japonesa\n"
    );
    assert_mentions(
        &project.run(&["validate"]).exits(0).stdout,
        &["built-in", "meal-planner"],
    );
}

#[test]
fn the_commands_and_the_server_give_the_same_results() {
    let project = Project::empty();
    let mut client = project.serve();
    let got = project
        .run(&[
            "get",
            "plan-meal",
            "cuisine=india",
            "meal_type=cena",
            "--json",
        ])
        .exits(0)
        .json();
    assert_eq!(
        got["messages"],
        client
            .get(
                "plan-meal",
                json!({ "cuisine": "india", "meal_type": "cena" })
            )
            .unwrap()["messages"]
    );

    let read = client.read("recipe://india/cena").unwrap();
    assert_eq!(
        project
            .run(&["read", "recipe://india/cena", "--json"])
            .exits(0)
            .json()["contents"],
        read["contents"]
    );
    assert_eq!(
        project
            .run(&["read", "recipe://india/cena"])
            .exits(0)
            .stdout,
        read["contents"][0]["text"]
    );

    let listed = project.run(&["list", "--json"]).exits(0).json();
    assert_eq!(
        each(&listed["prompts"], "name"),
        each(&client.list("prompts"), "name")
    );
    let completed = project
        .run(&["complete", "plan-meal", "cuisine", "--json"])
        .exits(0)
        .json();
    assert_eq!(
        completed["completion"],
        client
            .complete("plan-meal", "cuisine", "", json!({}))
            .unwrap()
    );
}

#[test]
fn a_named_plugin_is_used_alone() {
    let project = Project::new(&echo("a", "prompts = ['p']", ""));
    let bench = plugin("bench");
    let bench = bench.to_str().unwrap();
    let listed = project
        .run(&["list", "--plugin", bench, "--json"])
        .exits(0)
        .json();
    assert_eq!(each(&listed["prompts"], "name"), ["plan", "review"]);
    let got = project
        .run(&[
            "get",
            "--plugin",
            bench,
            "bench.review",
            "code=a=b",
            "language=c",
        ])
        .exits(0);
    assert_eq!(got.stdout, "[user]\nReview this c code:\na=b\n");
    project
        .run(&["list", "--plugin", bench, "--config", Project::CONFIG])
        .exits(2);
    assert_mentions(
        &project
            .run(&["list", "--plugin", "missing.wasm"])
            .exits(1)
            .stderr,
        &["missing.wasm"],
    );
}

#[test]
fn the_exit_status_tells_a_failed_request_from_wrong_usage() {
    let project = Project::new(&echo("a", "prompts = ['p']\nask = ['topic']", ""));
    for (args, code, cause) in [
        (&["get", "nope"][..], 1, "unknown prompt"),
        (&["get", "p"], 1, "topic=…"),
        (&["read", "x://nope"], 1, "x://nope"),
        (&["get", "p", "text"], 2, "NAME=VALUE"),
        (&["get", "p", "text=a", "text=b"], 2, "twice"),
        (&["list", "--config", "missing.toml"], 2, "missing.toml"),
    ] {
        let outcome = project.run(args).exits(code);
        assert_mentions(&outcome.stderr, &[cause]);
        assert_eq!(outcome.stdout, "");
    }
    project.run(&["get", "p", "topic=owls"]).exits(0);
}

#[test]
fn validate_reports_every_clash_and_the_lines_for_missing_grants() {
    let settings = "prompts = ['x']\nresources = ['same://1']\ntemplates = ['t://{id}']";
    let project = Project::new(
        &[
            echo("a", settings, ""),
            echo("b", settings, ""),
            table("c", "misbehave", ""),
        ]
        .concat(),
    );
    let report = project.run(&["validate", "--json"]).exits(0).json();
    let clash = |kind, subject| json!({ "kind": kind, "subject": subject, "plugins": ["a", "b"] });
    assert_eq!(
        report["clashes"],
        json!([
            clash("prompt", "x"),
            clash("uri", "same://1"),
            clash("uri", "t://")
        ])
    );
    let text = project.run(&["validate"]).exits(0).stdout;
    assert_mentions(
        &text,
        &[
            "clash: prompt \"x\" between a, b",
            "[plugins.c.dirs]",
            "[[plugins.c.http]]",
        ],
    );

    project.write(Project::CONFIG, echo("a", "", "sorce = 'x'"));
    assert_mentions(&project.run(&["validate"]).exits(2).stdout, &["sorce"]);
}

#[test]
fn get_takes_a_large_argument_from_a_file_or_standard_input() {
    let project = Project::new(&table("bench", "bench", "limits = { output = '32MiB' }"));
    let get = |file: &str| {
        let word = format!("code={}", project.path(file).display());
        project.run(&["get", "review", "--file", &word, "--json"])
    };
    let text_of =
        |outcome: Outcome| outcome.exits(0).json()["messages"][0]["content"]["text"].take();
    let code = "a = \"é\"\r\n".repeat(20_000);
    let path = project.write("saved.py", format!("\u{feff}{code}"));
    assert!(text_of(get("saved.py")) == format!("Review this  code:\n{code}"));
    let mut piped = project.command(&["get", "review", "--file", "code=-"]);
    let piped = piped
        .stdin(std::fs::File::open(path).unwrap())
        .output()
        .unwrap();
    assert!(
        String::from_utf8(piped.stdout)
            .unwrap()
            .contains(code.trim_end())
    );

    project.write("most", "x".repeat(16 << 20));
    get("most").exits(0);
    project.write("more", "x".repeat((16 << 20) + 1));
    project.write("wide", b"\xff\xfea\0");
    for (file, cause) in [
        ("more", "16 MiB"),
        ("wide", "UTF-8"),
        ("absent", "cannot be read"),
    ] {
        assert_mentions(&get(file).exits(2).stderr, &[file, cause]);
    }
    let twice = project.run(&["get", "review", "code=x", "--file", "code=-"]);
    assert_mentions(&twice.exits(2).stderr, &["given twice"]);
}
