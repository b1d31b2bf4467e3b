//! A stand-in for GitHub's REST API, after its published description, with the repository acme/api.

use prompthost_tests::{Request, Value, json, reply};

pub const TOKEN: &str = "ghp_0123456789abcdef";
pub const DIFF: &str = "diff --git a/src/0.rs b/src/0.rs\n@@ -1 +1 @@\n-old\n+new\n";

// The pull requests.
pub const USUAL: u64 = 7;
pub const BARE: u64 = 8;
pub const HUGE: u64 = 70;
pub const LONG_DIFF: u64 = 71;
pub const RATE_LIMITED: u64 = 403;
pub const THROTTLED: u64 = 429;
pub const BROKEN: u64 = 503;
pub const GARBLED: u64 = 200;

pub fn error(status: u16, headers: &[(&str, &str)], message: &str) -> String {
    reply(
        status,
        headers,
        &json!({ "message": message, "status": status.to_string() }).to_string(),
    )
}

pub fn pull(number: u64) -> Value {
    let (title, body, commits) = match number {
        USUAL => (
            "Cache sessions",
            json!("Keeps them in memory.\r\n## Why\r\nSpeed."),
            2,
        ),
        HUGE => ("Reformat everything", json!("Only whitespace."), 300),
        _ => ("Fix a typo", Value::Null, 1),
    };
    json!({
        "number": number, "state": "open", "title": title, "body": body, "commits": commits,
        "user": { "login": "author-bot" },
        "head": { "ref": "topic", "sha": format!("head{number}") },
        "base": { "ref": "main", "sha": "base" },
    })
}

fn commits(count: u64) -> Vec<Value> {
    let commit = |number| {
        let author = if number == 1 {
            json!({ "name": "author-bot" })
        } else {
            Value::Null
        };
        let message = format!("Change {number}\n\nDetails.");
        json!({ "sha": format!("{number:a<40}"), "author": null, "commit": { "message": message, "author": author } })
    };
    (1..=count).map(commit).collect()
}

fn files(count: u64) -> Vec<Value> {
    let file = |number| match number {
        1 => {
            json!({ "filename": "b.png", "previous_filename": "a.png", "status": "renamed", "additions": 0, "deletions": 0 })
        }
        _ => json!({
            "filename": format!("src/{number}.rs"), "status": "modified", "additions": 1, "deletions": 1,
            "patch": "@@ -1 +1 @@\n-old\n+new",
        }),
    };
    (0..count).map(file).collect()
}

fn parameter<'a>(request: &'a Request, name: &str) -> Option<&'a str> {
    let pairs = request.target.split_once('?')?.1.split('&');
    pairs
        .filter_map(|pair| pair.split_once('='))
        .find(|(key, _)| *key == name)
        .map(|(_, value)| value)
}

/// One page of `items`. As on GitHub, its links name the repository by id.
pub fn page(request: &Request, items: &[Value], wrap: impl Fn(&[Value]) -> Value) -> String {
    let number =
        |name, default| parameter(request, name).map_or(default, |value| value.parse().unwrap());
    let (size, page): (usize, usize) = (number("per_page", 30).min(100), number("page", 1));
    let last = items.len().div_ceil(size);
    let target = request
        .target
        .replace("/repos/acme/api", "/repositories/1")
        .replace(&format!("&page={page}"), "");
    let link = |page, rel| {
        format!(
            "<http://{}{target}&page={page}>; rel=\"{rel}\"",
            request.headers["host"]
        )
    };
    let mut links = Vec::new();
    if page > 1 {
        links.push(link(page - 1, "prev"));
    }
    if page < last {
        links.extend([link(page + 1, "next"), link(last, "last")]);
    }
    let (links, body) = (
        links.join(", "),
        wrap(items.chunks(size).nth(page - 1).unwrap_or_default()),
    );
    let link_header = [("Link", links.as_str())];
    reply(
        200,
        if links.is_empty() { &[] } else { &link_header },
        &body.to_string(),
    )
}

pub fn respond(request: &Request) -> String {
    let header = |name| request.headers.get(name).map(String::as_str);
    if header("user-agent").is_none() {
        return reply(
            403,
            &[],
            "Request forbidden: a User-Agent header is required.",
        );
    }
    if header("x-github-api-version").is_some_and(|version| version != "2022-11-28") {
        return error(400, &[], "Unsupported API version");
    }
    match header("authorization") {
        // A private repository looks absent to a stranger.
        None => return error(404, &[], "Not Found"),
        Some(credentials) if credentials != format!("Bearer {TOKEN}") => {
            return error(401, &[], "Bad credentials");
        }
        Some(_) => {}
    }
    let list = |items: &[Value]| page(request, items, |items| items.into());
    let path = request.target.split('?').next().unwrap();
    match path.split('/').collect::<Vec<_>>()[1..] {
        ["repos", "acme", "empty", "commits"] => error(409, &[], "Git Repository is empty."),
        ["repos", "acme", "api", "pulls"] if parameter(request, "state") == Some("open") => {
            list(&[HUGE, BARE, USUAL].map(pull))
        }
        ["repos", "acme", "api", "pulls", number, ref part @ ..] => {
            pull_request(request, number.parse().unwrap(), part)
        }
        ["repos", "acme", "api", "commits"] if parameter(request, "since").is_some() => {
            list(&commits(130))
        }
        ["repos", "acme", "api", "commits", "head7", "check-runs"] => {
            let runs = [
                json!({ "name": "unit", "status": "completed", "conclusion": "failure", "output": { "title": "1 failed", "summary": "expires_early" } }),
                json!({ "name": "lint", "status": "queued", "conclusion": null, "output": { "title": null, "summary": null } }),
            ];
            page(
                request,
                &runs,
                |runs| json!({ "total_count": 2, "check_runs": runs }),
            )
        }
        ["repos", "acme", "api", "commits", "head7", "status"] => page(
            request,
            &[
                json!({ "context": "ci/jenkins", "state": "failure", "description": "Build 12 failed" }),
            ],
            |statuses| json!({ "state": "failure", "total_count": 1, "statuses": statuses }),
        ),
        ["repos", "acme", "api", "tags"] => list(
            &(0..120)
                .rev()
                .map(|minor| json!({ "name": format!("v1.{minor}") }))
                .collect::<Vec<_>>(),
        ),
        ["repos", "acme", "api", "compare", ref range @ ..] => {
            let (count, behind) = match range.join("/").as_str() {
                "v1.0...HEAD" => (501, 0),
                "v1.1...release/2%23rc" => (2, 0),
                "v1.1...v1.0" => (0, 4),
                "v1.1...v1.1" => (0, 0),
                "v1.1...hotfix" => (1, 4),
                "v1.1...pages" => {
                    return error(404, &[], "No common ancestor between v1.1 and pages.");
                }
                _ => return error(404, &[], "Not Found"),
            };
            page(
                request,
                &commits(count),
                |commits| json!({ "total_commits": count, "behind_by": behind, "commits": commits }),
            )
        }
        _ => error(404, &[], "Not Found"),
    }
}

fn pull_request(request: &Request, number: u64, part: &[&str]) -> String {
    let list = |items: &[Value]| page(request, items, |items| items.into());
    let wants_diff = request.headers["accept"] == "application/vnd.github.diff";
    match (number, part) {
        (RATE_LIMITED, _) => error(
            403,
            &[
                ("x-ratelimit-remaining", "0"),
                ("x-ratelimit-reset", "1767225600"),
            ],
            "API rate limit exceeded",
        ),
        (THROTTLED, _) => error(
            429,
            &[("retry-after", "30")],
            "You have exceeded a secondary rate limit",
        ),
        (BROKEN, _) => error(503, &[], "Service Unavailable"),
        (GARBLED, _) => reply(200, &[], "<html>Sign in to the guest network</html>"),
        (USUAL, []) if wants_diff => reply(200, &[], DIFF),
        (LONG_DIFF, []) if wants_diff => reply(
            200,
            &[],
            &(DIFF.to_owned() + &"+".repeat((1 << 20) + 1 - DIFF.len())),
        ),
        (HUGE, []) if wants_diff => {
            let cause = json!({ "resource": "PullRequest", "field": "diff", "code": "too_large" });
            reply(
                406,
                &[],
                &json!({ "message": "The diff has too many files.", "errors": [cause] })
                    .to_string(),
            )
        }
        (USUAL | BARE | HUGE, []) => reply(200, &[], &pull(number).to_string()),
        (USUAL | BARE | HUGE, ["commits"]) => {
            list(&commits(pull(number)["commits"].as_u64().unwrap().min(250)))
        }
        (USUAL, ["files"]) => list(&files(2)),
        (HUGE, ["files"]) => list(&files(501)),
        (USUAL, ["comments"]) => {
            let mut comments = [
                json!({ "user": { "login": "review-bot" }, "path": "src/0.rs", "line": 1, "body": "Is it bounded?" }),
                json!({ "user": null, "path": "src/0.rs", "line": null, "body": "It is now." }),
            ];
            if (parameter(request, "sort"), parameter(request, "direction"))
                == (Some("created"), Some("desc"))
            {
                comments.reverse();
            }
            list(&comments)
        }
        (USUAL, ["reviews"]) => {
            let review = |(state, body)| json!({ "user": { "login": "review-bot" }, "state": state, "body": body });
            let reviews = [
                ("CHANGES_REQUESTED", "It leaks.\n## Why"),
                ("COMMENTED", ""),
                ("APPROVED", ""),
                ("PENDING", "A draft."),
            ];
            list(&reviews.map(review))
        }
        (BARE | HUGE, ["comments" | "reviews"]) => list(&[]),
        _ => error(404, &[], "Not Found"),
    }
}
