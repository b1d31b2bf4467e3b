//! What the audit log holds beside each request's own line.

use super::*;

fn audited(server: &HttpServer, method: &str) -> Vec<Value> {
    let log = server.process.log();
    let lines = log.lines().map(|line| line.parse::<Value>().unwrap());
    lines
        .filter(|line| line["level"] == "AUDIT" && line["method"] == method)
        .collect()
}

fn serve(plugins: &str) -> (HttpServer, Project) {
    let config = format!("log_format = 'json'\n{}{plugins}", tokens(&["first"]));
    let project = Project::new(&config);
    (project.serve_http(), project)
}

#[test]
fn embeds_and_subscriptions_name_the_plugin_that_was_read() {
    let front = echo("front", "prompts = ['p']", "embeds = ['payroll']");
    let (server, _project) = serve(&(front + &echo("payroll", "templates = ['pay://{who}']", "")));
    let embed = json!({ "embed": "pay://chief" });
    caller(&server, "first").get("p", embed).unwrap();
    let uris = listen_to(["pay://chief".into()]);
    let _listening = start(&server, "first", "subscriptions/listen", uris);
    for method in ["embed", "resources/subscribe"] {
        eventually(method, || !audited(&server, method).is_empty());
        let line = &audited(&server, method)[0];
        assert_eq!(
            ["caller", "plugin", "item", "outcome"].map(|key| &line[key]),
            ["token:first", "payroll", "pay://{who}", "ok"]
        );
    }
    assert!(!server.process.log().contains("chief"));
}

#[test]
fn refused_logins_are_all_counted_and_logged_at_a_bounded_rate() {
    const GUESSES: u64 = 300;
    let (server, _project) = serve("");
    let (guesser, began) = (caller(&server, "guess"), std::time::Instant::now());
    for _ in 0..GUESSES {
        guesser.send("prompts/list", json!({})).has_status(401);
    }
    let counted = |lines: Vec<Value>| {
        lines
            .iter()
            .filter_map(|it| it["count"].as_u64())
            .sum::<u64>()
    };
    eventually("all are counted", || {
        counted(audited(&server, "login")) == GUESSES
    });
    let lines = audited(&server, "login");
    assert!(lines.len() as u64 <= 11 * (began.elapsed().as_secs() + 1));
    assert_mentions(&lines[0].to_string(), &["127.0.0.1", "not a known token"]);
    assert!(!server.process.log().contains("guess"));
}
