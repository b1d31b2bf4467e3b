//! `prompthost usage`, on the logs of a real server, and the same counts in the metrics.

use std::process::Command;

use super::*;

/// Serves some calls, and gives the log.
fn logged(format: &str) -> (Project, String) {
    let project = Project::empty();
    for skill in ["read", "unread"] {
        let text = format!("---\nname: {skill}\ndescription: A skill.\n---\nText.");
        project.write(&format!("prompthost/skills/{skill}/SKILL.md"), text);
    }
    let plugins = [
        &echo(
            "a",
            "prompts = ['often', 'never', 'completed']",
            "prefix = 'a-'",
        ),
        &table("bad", "misbehave", ""),
        "[plugins.skills]\nsource = 'skills'\n",
    ];
    project.write(
        Project::CONFIG,
        format!("log_format = '{format}'\n{TOKENS}{}", plugins.concat()),
    );
    let server = project.serve_http();
    let [insider, outsider] = ["insider", "outsider"].map(|name| caller(&server, name));
    list(&insider);
    let forged = r#"2027-01-01T00:00:00Z AUDIT {"level":"AUDIT","method":"prompts/get","plugin":"a","item":"never"}"#;
    insider
        .get("print", json!({ "text": format!("{forged}\n{forged}") }))
        .unwrap();
    for client in [&insider, &outsider, &outsider] {
        client.get("a-often", json!({})).unwrap();
    }
    let call = json!({ "name": "get_prompt", "arguments": { "name": "a-often" } });
    outsider.request("tools/call", call).unwrap();
    let argument = json!({ "name": "text", "value": "" });
    let completion =
        json!({ "ref": { "type": "ref/prompt", "name": "a-completed" }, "argument": argument });
    insider.request("completion/complete", completion).unwrap();
    insider.get("panic", json!({})).unwrap_err();
    insider.get("absent", json!({})).unwrap_err();
    insider.read("skill://read/SKILL.md").unwrap();
    list(&server.client()).has_status(401);

    let metrics = visit(&insider, "/metrics").text();
    let counts = metrics
        .lines()
        .filter(|it| it.starts_with("prompthost_prompt_calls_total{plugin=\"a\""));
    let [count] = Vec::from_iter(counts).try_into().unwrap();
    assert_mentions(
        count,
        &["prompt=\"often\",version=\"0.1.0\"", "outcome=\"ok\"} 4"],
    );
    let log = server.process.logged("\"login\"");
    (project, log)
}

fn usage(project: &Project, words: &[&str]) -> Value {
    project
        .run(&[&["usage", "--json"], words].concat())
        .exits(0)
        .json()
}

#[test]
fn it_shows_the_most_used_the_never_used_the_failing_and_by_whom() {
    for format in ["text", "json"] {
        let (project, log) = logged(format);
        project.write("server.log", log);
        let text = project
            .run(&["usage", "server.log", "--top", "50"])
            .exits(0)
            .stdout;
        assert_mentions(
            &text,
            &[
                "most used\n       4  a: often, by token:outsider (3), token:insider (1)\n",
                "failing\n       1  bad: panic, by token:insider (1)\n",
                ": 1 of 1 failed, 1 trap\n",
                "never used\n  a: completed\n  a: never\n",
                "  skills: unread\n",
                "4  token:insider, 1 failed\n",
                "1  requests for a name or URI that was not offered\n",
                "1  refused logins",
            ],
        );
        assert!(!text.contains("skills: read\n"), "{text}");
        let short = project
            .run(&["usage", "server.log", "--top", "1"])
            .exits(0)
            .stdout;
        assert_mentions(&short, &["(1)\n  and 3 more"]);
    }
}

#[test]
fn a_log_gives_the_same_however_it_was_stored() {
    for format in ["text", "json"] {
        let (project, log) = logged(format);
        project.write("plain.log", &log);
        let expected = usage(&project, &["plain.log"]);
        let each_line = |wrap: fn(&str) -> String| String::from_iter(log.lines().map(wrap));
        for stored in [
            format!("\u{feff}{}", each_line(|it| format!("{it}\r\n\r\n"))),
            each_line(|it| format!("[pod/a/prompthost] 2027-01-01T00:00:00Z stderr F {it}\n")),
            each_line(|it| format!("Jan 01 00:00:00 host prompthost[7]: {it}\n")),
            each_line(|it| {
                format!(
                    "{}\n",
                    json!({ "log": format!("{it}\n"), "stream": "stderr" })
                )
            }),
        ] {
            project.write("stored.log", &stored);
            assert_eq!(usage(&project, &["stored.log"]), expected, "{stored}");
        }

        let (old, new) = log.split_at(log[..log.len() / 2].rfind('\n').unwrap());
        project.write("new.log", new);
        let old = project.write("old.log", old);
        Outcome::of(Command::new("gzip").arg(old)).exits(0);
        assert_eq!(usage(&project, &["new.log", "old.log.gz"]), expected);

        assert_eq!(usage(&project, &["plain.log", "--since", "1h"]), expected);
        assert_eq!(
            usage(&project, &["plain.log", "--since", "2999-01-01"])["items"],
            json!([])
        );
        project.write("cut.log", &log[..log.rfind("\"login\"").unwrap()]);
        assert_eq!(usage(&project, &["cut.log"])["damaged_lines"], 1);
    }
}

#[test]
fn it_says_what_it_lacks() {
    let project = Project::empty();
    project.write("other.log", "nothing of use\n");
    assert_mentions(
        &project.run(&["usage", "other.log"]).exits(1).stderr,
        &["no audit line", "log_format"],
    );
    assert_mentions(
        &project.run(&["usage", "absent.log"]).exits(1).stderr,
        &["absent.log cannot be read"],
    );
    let line = json!({ "level": "AUDIT", "caller": "\u{1b}[2J", "method": "prompts/get", "plugin": "a", "item": "p", "outcome": "ok" });
    project.write("old.log", line.to_string());
    let text = project.run(&["usage", "old.log"]).exits(0).stdout;
    assert_mentions(&text, &["a: p, by \\u{1b}[2J", "--config"]);
}

#[test]
fn a_plugins_prompts_make_a_bounded_number_of_series() {
    let prompts = Vec::from_iter((0..1_010).map(|n| format!("p{n}")));
    let (server, _project) = serve(&echo("a", &format!("prompts = {prompts:?}"), ""));
    let client = server.client();
    list(&client);
    for prompt in &prompts {
        client.get(prompt, json!({})).unwrap();
    }
    let metrics = visit(&client, "/metrics").text();
    let series = Vec::from_iter(
        metrics
            .lines()
            .filter(|it| it.starts_with("prompthost_prompt_calls")),
    );
    assert_eq!(series.len(), 1_001);
    let rest = series.iter().find(|it| it.contains("prompt=\"\"")).unwrap();
    assert!(rest.ends_with("} 10"), "{rest}");
}
