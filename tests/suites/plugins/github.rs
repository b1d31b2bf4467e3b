//! The plugin `github`, against a stand-in.

use super::{github_api::*, *};

const FORBIDDEN: &str = "Resource not accessible by personal access token";

fn serve_with(repo: &str, granted: &str, token: Option<&str>) -> (Client, Backend, Project) {
    serve_from(Backend::start(respond), repo, granted, token)
}

/// Where `instead` gives a response, it takes the place of the usual one.
fn serve_but(
    instead: impl Fn(&Request) -> Option<String> + Send + Sync + 'static,
) -> (Client, Backend, Project) {
    let api = Backend::start(move |request| instead(request).unwrap_or_else(|| respond(request)));
    serve_from(api, "acme/api", "acme/api", Some(TOKEN))
}

/// As for a token that may not read the routes that hold one of `parts`.
fn serve_forbidding(parts: &'static [&str]) -> (Client, Backend, Project) {
    serve_but(|request| {
        let needed = [("X-Accepted-GitHub-Permissions", "some=read")];
        let is_forbidden = parts.iter().any(|part| request.target.contains(part));
        is_forbidden.then(|| error(403, &needed, FORBIDDEN))
    })
}

fn serve_from(
    api: Backend,
    repo: &str,
    granted: &str,
    token: Option<&str>,
) -> (Client, Backend, Project) {
    let mut config = format!(
        "settings = {{ repo = '{repo}', api_url = '{}' }}\n[[plugins.github.http]]\nurl = '{}'\n",
        api.url(""),
        api.url(&format!("/repos/{granted}/")),
    );
    config.extend(token.map(|token| format!("headers = {{ Authorization = 'Bearer {token}' }}")));
    let project = Project::new(&table("github", "github", &config));
    (project.serve(), api, project)
}

fn serve() -> (Client, Backend, Project) {
    serve_with("acme/api", "acme/api", Some(TOKEN))
}

fn review(client: &mut Client, number: u64) -> Answer {
    client.get("review_pr", json!({ "pr_number": number.to_string() }))
}

#[test]
fn review_pr_brings_the_discussion_and_links_the_diff() {
    let (mut client, _api, _project) = serve();
    let result = review(&mut client, USUAL).unwrap();
    let parts = [
        "at most three improvements",
        "correctness and the safety of user data first",
        "> Cache sessions\n",
        "> Keeps them in memory.\n> ## Why\n> Speed.\n",
        "- 1aaaaaa Change 1 (author-bot)\n- 2aaaaaa Change 2\n",
        "## Reviews\n\nreview-bot (changes requested):\n> It leaks.\n> ## Why\n\nreview-bot (approved)\n\n\n## Review comments",
        "review-bot on src/0.rs:1:\n> Is it bounded?\n\na deleted account on src/0.rs:\n> It is now.",
    ];
    assert_mentions(first_text(&result), &parts);
    assert_eq!(
        result["description"],
        "Review of acme/api#7: Cache sessions"
    );
    let link = &result["messages"][1]["content"];
    assert_eq!(link["type"], "resource_link");
    assert_eq!(text_of(client.read(link["uri"].as_str().unwrap())), DIFF);

    let bare = review(&mut client, BARE).unwrap();
    assert_mentions(
        first_text(&bare),
        &["## Description\n\nNone.", "## Review comments\n\nNone."],
    );
}

#[test]
fn auto_review_embeds_the_diff_the_files_and_the_check_runs() {
    let (mut client, _api, _project) = serve();
    let result = client
        .get("auto-review", json!({ "pr_number": "7" }))
        .unwrap();
    assert_mentions(
        first_text(&result),
        &["- security", "- performance", "- style"],
    );
    assert_eq!(
        embedded(&result),
        [
            "git://diff/7",
            "git://files-changed/7",
            "ci://test-results/7"
        ]
    );
    assert_eq!(attachment(&result, 1), DIFF);
    let files = json!({ "files": [
        { "path": "src/0.rs", "status": "modified", "additions": 1, "deletions": 1 },
        { "path": "b.png", "previous_path": "a.png", "status": "renamed", "additions": 0, "deletions": 0 },
    ] });
    assert_eq!(attachment(&result, 2).parse::<Value>().unwrap(), files);
    let runs = json!({ "commit": "head7", "check_runs": [
        { "name": "unit", "status": "completed", "conclusion": "failure", "title": "1 failed", "summary": "expires_early" },
        { "name": "lint", "status": "queued", "conclusion": null, "title": null, "summary": null },
    ], "statuses": [
        { "context": "ci/jenkins", "state": "failure", "description": "Build 12 failed" },
    ] });
    assert_eq!(attachment(&result, 3).parse::<Value>().unwrap(), runs);

    let style = client
        .get(
            "auto-review",
            json!({ "pr_number": "7", "checks": "Style" }),
        )
        .unwrap();
    assert!(first_text(&style).contains("- style") && !first_text(&style).contains("security"));
    assert_fails(
        client.get(
            "auto-review",
            json!({ "pr_number": "7", "checks": "speed" }),
        ),
        &["checks", "performance"],
    );
}

#[test]
fn whatever_is_cut_short_says_so() {
    let (mut client, _api, _project) = serve();
    let huge = review(&mut client, HUGE).unwrap();
    assert_mentions(
        first_text(&huge),
        &["first 250 commits; there are 300", "Change 250\n"],
    );
    assert_eq!(first_text(&huge).matches(" Change ").count(), 20);
    let files = json_of(client.read("git://files-changed/70"));
    assert_eq!(files["files"][499]["path"], "src/499.rs");
    assert_eq!(
        files["note"],
        "Cut short: only the first 500 files are listed."
    );
    let rebuilt = [
        "would not send this diff whole (The diff has too many files.)",
        "only the first 500 files",
        DIFF,
        "a/a.png b/b.png\n(GitHub gives no patch",
    ];
    assert_mentions(&text_of(client.read("git://diff/70")), &rebuilt);
    assert!(
        text_of(client.read("git://diff/71"))
            .ends_with("++\n\nCut short: the diff is longer than 1 MiB.\n")
    );
}

#[test]
fn summarizes_recent_changes_over_several_pages() {
    let (mut client, api, _project) = serve();
    let summary = client.get("summarize_recent_changes", json!({})).unwrap();
    assert_mentions(
        first_text(&summary),
        &[
            "acme/api in the last 7 days",
            "Change 1 (author-bot)",
            "Change 130\n",
        ],
    );
    assert!(
        api.requests()
            .iter()
            .all(|request| request.target.starts_with("/repos/acme/api/commits?"))
    );

    let (mut client, _api, _project) = serve_with("acme/empty", "acme/empty", Some(TOKEN));
    let summary = client
        .get("summarize_recent_changes", json!({ "days": 1 }))
        .unwrap();
    assert_mentions(first_text(&summary), &["last 1 day,", "\n\nNone.\n"]);
}

#[test]
fn drafts_release_notes() {
    let (mut client, api, _project) = serve();
    let mut draft = |arguments| client.get("draft_release_notes", arguments);
    let two = draft(json!({ "from": "v1.1", "to": "release/2#rc" })).unwrap();
    assert_mentions(
        first_text(&two),
        &[
            "from v1.1 to release/2#rc",
            "oldest first\n\n- 1aaaaaa Change 1",
            "Change 2",
        ],
    );
    assert_mentions(
        first_text(&draft(json!({ "from": "v1.0" })).unwrap()),
        &["only the first 500 of 501 commits"],
    );
    assert_fails(draft(json!({ "from": "v9" })), &["no range v9...HEAD"]);

    let before = api.requests().len();
    assert_fails(
        draft(json!({ "from": "../actions/secrets/x" })),
        &["not allowed"],
    );
    assert_eq!(api.requests().len(), before);
}

#[test]
fn completes_open_pull_requests_tags_and_checks() {
    let (mut client, _api, _project) = serve();
    assert_eq!(
        completions(&mut client, "review_pr", "pr_number", "7"),
        json!(["70", "7"])
    );
    assert_eq!(
        completions(&mut client, "git://diff/{pr_number}", "pr_number", "typo"),
        json!(["8"])
    );
    assert_eq!(
        completions(&mut client, "draft_release_notes", "to", "1.0"),
        json!(["v1.0"])
    );
    assert_eq!(
        completions(&mut client, "auto-review", "checks", "style,s"),
        json!(["style,security"])
    );
}

#[test]
fn a_failure_says_which() {
    let (mut client, _api, _project) = serve();
    for (number, parts) in [
        (RATE_LIMITED, ["rate-limited", "after 2026-01-01T00:00:00Z"]),
        (THROTTLED, ["rate-limited", "in 30 s"]),
        (BROKEN, ["is down", "503"]),
        (GARBLED, ["nonsense", "200"]),
        (99, ["no pull request #99", "acme/api"]),
    ] {
        assert_fails(review(&mut client, number), &parts);
        assert_fails(client.read(&format!("git://diff/{number}")), &parts);
        assert_fails(
            client.get("auto-review", json!({ "pr_number": number })),
            &parts,
        );
    }
}

#[test]
fn a_forbidden_part_leaves_a_note_and_the_rest() {
    let auto_review = |parts| {
        let (mut client, _api, _project) = serve_forbidding(parts);
        client
            .get("auto-review", json!({ "pr_number": 7 }))
            .unwrap()
    };
    let results: Value = attachment(&auto_review(&["/check-runs"]), 3)
        .parse()
        .unwrap();
    assert_eq!(results["check_runs"], Value::Null);
    assert_eq!(each(&results["statuses"], "state"), ["failure"]);
    assert_mentions(
        results["note"].as_str().unwrap(),
        &["check_runs", FORBIDDEN, "some=read"],
    );

    let without_ci = auto_review(&["/commits/head7/"]);
    assert_eq!(
        embedded(&without_ci),
        ["git://diff/7", "git://files-changed/7"]
    );
    assert_mentions(
        without_ci["messages"][3]["content"]["text"]
            .as_str()
            .unwrap(),
        &["was left out", "check runs", "commit statuses", FORBIDDEN],
    );

    let (mut client, _api, _project) = serve_forbidding(&["/7/commits", "/7/reviews"]);
    let result = review(&mut client, USUAL).unwrap();
    let note = format!("\n\nCould not be read: GitHub says \"{FORBIDDEN}\"");
    assert_mentions(
        first_text(&result),
        &[
            &format!("commits{note}"),
            &format!("Reviews{note}"),
            "Is it bounded?",
        ],
    );
}

#[test]
fn a_refused_diff_is_put_together_from_the_files() {
    let slow = "Server Error: Sorry, this diff is taking too long to generate.";
    for (status, reason) in [(422, slow), (403, FORBIDDEN)] {
        let (mut client, _api, _project) = serve_but(move |request| {
            (request.headers["accept"].ends_with("diff")).then(|| error(status, &[], reason))
        });
        assert_mentions(&text_of(client.read("git://diff/7")), &[reason, DIFF]);
    }
    let (mut client, _api, _project) = serve_but(move |_| Some(error(422, &[], slow)));
    assert_fails(
        client.get("auto-review", json!({ "pr_number": 7 })),
        &[slow, "422"],
    );
}

#[test]
fn githubs_reason_is_passed_on_as_one_short_line() {
    let (mut client, _api, _project) = serve_but(|_| {
        let errors = json!([{ "message": "Use \"SAML\"" }, "x".repeat(600)]);
        let body = json!({ "message": "Protected.\n## Now", "errors": errors });
        Some(reply(403, &[], &body.to_string()))
    });
    let start = "Protected. ## Now; Use 'SAML'; ";
    let reason = format!("GitHub says \"{start}{}…\"", "x".repeat(500 - start.len()));
    assert_fails(review(&mut client, USUAL), &[&reason, "HTTP 403"]);
}

#[test]
fn a_range_that_does_not_lead_forward_says_so() {
    let (mut client, _api, _project) = serve();
    let mut draft = |to| client.get("draft_release_notes", json!({ "from": "v1.1", "to": to }));
    assert_fails(draft("v1.0"), &["reversed: v1.0 comes before v1.1"]);
    assert_fails(draft("pages"), &["No common ancestor"]);
    assert_mentions(
        first_text(&draft("hotfix").unwrap()),
        &["hotfix lacks 4 of the commits in v1.1", "Change 1"],
    );
    assert!(first_text(&draft("v1.1").unwrap()).ends_with("first\n\nNone.\n"));
}

#[test]
fn completing_a_pull_request_takes_one_request() {
    let (mut client, api, _project) = serve_but(|request| {
        let pulls: Vec<_> = (8500..8900).rev().map(pull).collect();
        Some(page(request, &pulls, |pulls| pulls.into()))
    });
    let completion = client
        .complete("review_pr", "pr_number", "8899", json!({}))
        .unwrap();
    assert_eq!(completion["values"], json!(["8899"]));
    assert_eq!(completion["hasMore"], true);
    assert_eq!(api.requests().len(), 1);
}

#[test]
fn a_renamed_or_differently_spelled_repository_gets_advice_that_works() {
    let renamed = |request: &Request| match request.target.strip_prefix("/repos/acme/old/") {
        Some(rest) => {
            let location = format!("/repositories/1/{rest}");
            error(301, &[("Location", &location)], "Moved Permanently")
        }
        // GitHub ignores the case of names.
        None => respond(&Request {
            target: request.target.to_lowercase(),
            ..request.clone()
        }),
    };
    let review_of = |repo, granted| {
        let (mut client, _api, _project) =
            serve_from(Backend::start(renamed), repo, granted, Some(TOKEN));
        review(&mut client, USUAL)
    };
    assert_fails(
        review_of("acme/old", "acme/old"),
        &[
            "If acme/old was renamed",
            "both the setting `repo` and the `http` grant",
        ],
    );
    assert_fails(
        review_of("Acme/API", "acme/api"),
        &["/repos/Acme/API/, in the same letter case"],
    );
    for repo in ["acme/api", "Acme/API"] {
        assert_mentions(
            first_text(&review_of(repo, repo).unwrap()),
            &["Cache sessions"],
        );
    }
}

#[test]
fn names_a_missing_grant_token_or_setting() {
    let (mut client, api, _project) = serve_with("acme/api", "acme/other", Some(TOKEN));
    assert_fails(
        review(&mut client, USUAL),
        &["/repos/acme/api/pulls/7 is not granted"],
    );
    assert!(api.requests().is_empty());
    for (token, cause) in [
        (None, "needs a token"),
        (Some("ghp_expired"), "denied access (HTTP 401)"),
        (Some("ghp_expired"), "GitHub says \"Bad credentials\""),
    ] {
        let (mut client, _api, _project) = serve_with("acme/api", "acme/api", token);
        assert_fails(review(&mut client, USUAL), &[cause]);
    }
    let unset = Project::new(&table("github", "github", ""))
        .run(&["validate"])
        .exits(1);
    assert_mentions(&(unset.stdout + &unset.stderr), &["\"repo\""]);
}
