//! The plugin `github`, against a stand-in.

use super::{github_api::*, *};

fn serve_with(repo: &str, granted: &str, token: Option<&str>) -> (Client, Backend, Project) {
    let api = Backend::start(respond);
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
    assert_eq!(files["note"], "Cut short: only the first 500 are listed.");
    let rebuilt = [
        "too large for GitHub",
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
    ] {
        let (mut client, _api, _project) = serve_with("acme/api", "acme/api", token);
        assert_fails(review(&mut client, USUAL), &[cause]);
    }
    let unset = Project::new(&table("github", "github", ""))
        .run(&["validate"])
        .exits(1);
    assert_mentions(&(unset.stdout + &unset.stderr), &["\"repo\""]);
}
