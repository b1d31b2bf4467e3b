//! What `validate` says about logins.

use sha2::{Digest, Sha256};

use super::{issuer::*, *};

/// What `validate` says of a token in a file. It must not repeat any part of it.
#[track_caller]
fn explained(project: &Project, token: &str, code: i32) -> String {
    project.write("token", token);
    let outcome = project
        .run(&["validate", "--token-file", "token"])
        .exits(code);
    let output = outcome.stdout + &outcome.stderr;
    assert!(
        !token.split('.').any(|part| output.contains(part)),
        "{output}"
    );
    output
}

#[test]
fn the_issuers_keys_are_fetched() {
    let issuer = Issuer::start();
    let project = Project::new(&issuer.table(""));
    let report = project.run(&["validate"]).exits(0).stdout;
    assert_mentions(&report, &["/realm: ok, 1 signing key"]);
    assert!(!report.contains("warning"), "{report}");
    for (table, cause) in [
        (issuer.table("algorithms = ['ES256']"), "no signing key"),
        (
            issuer.table("").replace("/realm", "/realm/"),
            "spells the issuer",
        ),
        (issuer.table("").replace("/realm", "/other"), "404"),
    ] {
        project.write(Project::CONFIG, table);
        let report = project.run(&["validate", "--json"]).exits(1).json();
        assert_eq!(report["ok"], false);
        assert_mentions(report["issuer"]["error"].as_str().unwrap(), &[cause]);
    }
    let asked = issuer.backend.requests().len();
    project.run(&["validate", "--skip-issuer"]).exits(0);
    assert_eq!(issuer.backend.requests().len(), asked);
}

#[test]
fn a_refusal_is_explained_with_both_sides() {
    let issuer = Issuer::start();
    let keys = "scopes = ['read']\nroles = ['staff']\nalgorithms = ['RS256']";
    let project = Project::new(&issuer.table(keys));
    let signed = |key, header| issuer.signed(key, header, json!({}));
    for (token, parts) in [
        (
            issuer.token(json!({ "aud": "a\u{1b}[2J" })),
            &["401", "`aud` is \"a\\u{1b}[2J\"", AUDIENCE][..],
        ),
        (
            issuer.token(json!({ "iss": "https://other.example.com" })),
            &["other.example.com", "`issuer` is"],
        ),
        (
            issuer.token(json!({ "exp": 1_700_000_000 })),
            &["expired", "2023-11-14T22:13:20Z"],
        ),
        (issuer.token(json!({ "nbf": 1e18 })), &["not valid yet"]),
        (
            issuer.token(json!({ "sub": null })),
            &["its claims are \"iss\", \"aud\", \"exp\""],
        ),
        (
            issuer.token(json!({ "typ": "ID" })),
            &["its type is \"ID\""],
        ),
        (
            issuer.token(json!({ "scp": "write" })),
            &["403", "has \"write\", and `scopes` requires \"read\""],
        ),
        (
            issuer.token(json!({ "scp": "read" })),
            &["403", "no claim \"roles\""],
        ),
        (
            issuer.token(json!({ "scp": "read", "roles": ["guest"] })),
            &["\"guest\"", "requires \"staff\""],
        ),
        (
            signed("other", json!({ "alg": "RS256", "kid": "gone" })),
            &["`kid` is \"gone\""],
        ),
        (
            signed("first", json!({ "alg": "RS512" })),
            &["signed with RS512", "[RS256]"],
        ),
        ("2YotnFZFEjr1zCsicMWpAA".into(), &["opaque"]),
    ] {
        assert_mentions(&explained(&project, &token, 1), parts);
    }
}

#[test]
fn an_accepted_token_shows_its_caller_and_what_they_may_not_use() {
    let issuer = Issuer::start();
    let project = Project::new(&(issuer.table("") + TOKENS + &plugins()));
    let member = explained(
        &project,
        &issuer.token(json!({ "groups": ["ops", "dev"] })),
        0,
    );
    assert_mentions(
        &member,
        &["accepted as oauth:user-1, in the groups dev, ops"],
    );
    assert!(!member.contains("`allow`"), "{member}");
    assert_mentions(
        &explained(&project, &issuer.token(json!({})), 0),
        &[
            "in no group",
            "no claim \"groups\"",
            "keeps this caller out of ops",
        ],
    );

    let pasted = project.write(
        "pasted",
        "\u{feff}Authorization: Bearer insider-0123456789abcdef\r\n",
    );
    for option in ["--token", "--token-file"] {
        let mut command = project.command(&["validate", "--json", option, "-"]);
        let output = command
            .stdin(std::fs::File::open(&pasted).unwrap())
            .output()
            .unwrap();
        let report: Value = serde_json::from_slice(&output.stdout).unwrap();
        assert_eq!(report["token"]["caller"], "token:insider");
        assert_eq!(report["token"]["groups"], json!(["ops"]));
    }
}

#[test]
fn slips_with_a_named_token_are_pointed_out_without_showing_it() {
    let token = "ada-0123456789abcdef";
    let echoed = hex::encode(Sha256::digest(format!("{token}\n")));
    let project = Project::new(&format!("auth.tokens.ada.sha256 = '{echoed}'"));
    assert_mentions(&explained(&project, token, 1), &["\"ada\"", "line break"]);
    assert_mentions(
        &explained(&project, &format!("{token} {token}"), 2),
        &["one token"],
    );
    let as_path = project.run(&["validate", "--token-file", token]).exits(2);
    assert!(!as_path.stderr.contains(token), "{as_path:?}");
    assert_mentions(
        &explained(&Project::new(""), token, 2),
        &["asks for no token"],
    );
}

#[test]
fn a_group_that_nobody_can_be_in_gets_a_warning() {
    let issuer = Issuer::start();
    let proxy = "[auth.proxy]\naddresses = ['127.0.0.1']\n";
    let warning =
        "plugin \"a\" allows the group \"Ops\", which no token has; did you mean \"ops\"?";
    for (auth, expected) in [
        (String::new(), json!([warning])),
        (format!("{proxy}groups_header = ''\n"), json!([warning])),
        (proxy.into(), json!([])),
        (issuer.table(""), json!([])),
    ] {
        let project = Project::new(&(auth + TOKENS + &echo("a", "", "allow = ['ops', 'Ops']")));
        let report = project.run(&["validate", "--json"]).exits(0).json();
        assert_eq!(report["warnings"], expected);
    }
}

#[test]
fn a_canary_that_nobody_can_get_gets_a_warning() {
    let canary = format!(
        "[plugins.a.canary]\nsource = {:?}\nallow = ['early']",
        plugin("echo")
    );
    let project = Project::new(&format!("{TOKENS}{}{canary}", echo("a", "", "")));
    assert_mentions(
        &project.run(&["validate"]).exits(0).stdout,
        &["canary", "allows the group \"early\", which no token has"],
    );
}
