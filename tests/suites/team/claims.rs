//! What the claims of a signed token must say, and what is read from them.

use super::{oauth::start, *};

#[test]
fn only_an_access_token_is_taken() {
    let (issuer, server, _project) = start("");
    let status = |token: String| list(&bearer(&server.client(), &token)).status();
    for (typ, expected) in [
        ("JWT", 200),
        ("at+jwt", 200),
        ("application/AT+JWT", 200),
        ("id_token+jwt", 401),
        ("application/ID_Token+JWT", 401),
        ("logout+jwt", 401),
        ("oauth-id-jag+jwt", 401),
    ] {
        let header = json!({ "alg": "RS256", "kid": "first", "typ": typ });
        assert_eq!(
            status(issuer.signed("first", header, json!({}))),
            expected,
            "{typ}"
        );
    }
    for (claims, expected) in [
        (json!({ "typ": "Bearer", "token_use": "access" }), 200),
        (json!({ "typ": "ID" }), 401),
        (json!({ "typ": "Refresh" }), 401),
        (json!({ "token_use": "id" }), 401),
    ] {
        assert_eq!(status(issuer.token(claims.clone())), expected, "{claims}");
    }
}

#[test]
fn an_audience_may_be_spelt_in_another_way_but_not_be_another() {
    let (issuer, server, _project) = start("");
    for (audience, expected) in [
        (json!("https://mcp.example.com/mcp/"), 200),
        (json!("HTTPS://MCP.Example.com/mcp"), 200),
        (json!("https://mcp.example.com/MCP"), 401),
        (json!("https://mcp.example.com"), 401),
        (json!("https://mcp.example.com/mcp/other"), 401),
        (json!("https://mcp.example.com/other/../mcp"), 401),
        (json!("http://mcp.example.com/mcp"), 401),
        (json!("https://mcp.example.com:8443/mcp"), 401),
        (json!([]), 401),
        (json!(7), 401),
    ] {
        let token = issuer.token(json!({ "aud": audience }));
        assert_eq!(
            list(&bearer(&server.client(), &token)).status(),
            expected,
            "{audience}"
        );
    }
}

#[test]
fn a_token_needs_every_role_and_is_not_sent_to_log_in_again() {
    let (issuer, server, _project) = start("roles = ['staff', 'prompts']");
    let with = |roles| {
        list(&bearer(
            &server.client(),
            &issuer.token(json!({ "roles": roles })),
        ))
    };
    with(json!(["prompts", "other", "staff"])).has_status(200);
    for roles in [json!(["staff"]), json!("staff prompts"), json!(null)] {
        assert_eq!(with(roles).has_status(403).header("www-authenticate"), None);
    }
}

#[test]
fn groups_are_read_in_each_shape_or_the_log_says_why_not() {
    let (issuer, server, _project) = start("groups_claim = 'access.mcp.example.com.of'");
    let with = |groups: Value| {
        let access = json!({ "mcp": {}, "mcp.example.com": { "of": groups } });
        let token = issuer.token(json!({ "access": access }));
        prompts(&bearer(&server.client(), &token)).len()
    };
    for (groups, seen) in [
        (json!(["ops"]), 2),
        (json!(["/ops"]), 2),
        (json!({ "ops": { "2231": "example.com" } }), 2),
        (json!({ "ops": true }), 2),
        (json!({ "ops": false }), 1),
        (json!([]), 1),
    ] {
        assert_eq!(with(groups.clone()), seen, "{groups}");
    }
    for (groups, why) in [
        (json!(null), "has no claim \"access.mcp.example.com.of\""),
        (json!([{ "value": "ops" }]), "has no list of names"),
        (json!(7), "has no list of names"),
        (json!({ "ops": { "roles": ["reader"] } }), "deeper inside"),
    ] {
        assert_eq!(with(groups), 1, "{why}");
        server.process.logged(why);
    }
    assert_eq!(server.process.log().matches("gives no groups").count(), 3);
}

#[test]
fn a_token_without_the_users_claim_is_named_by_its_subject() {
    let (issuer, server, _project) = start("user_claim = 'email'");
    for (claims, name) in [
        (
            json!({ "email": "user@example.com" }),
            "\"oauth:user@example.com\"",
        ),
        (
            json!({ "email": "", "sub": "program" }),
            "\"oauth:program\"",
        ),
    ] {
        prompts(&bearer(&server.client(), &issuer.token(claims)));
        server.process.logged(name);
    }
}
