//! The recipes of docs/logins.md, each with tokens in the shape that its issuer gives them.

use super::{issuer::*, *};

const TENANT: &str = "aaaabbbb-0000-cccc-1111-dddd2222eeee";
const APPLICATION: &str = "00001111-aaaa-2222-bbbb-3333cccc4444";
const OPS: &str = "5581e43f-6096-41d4-8ffa-04e560bab39d";

struct Recipe {
    issuer: Issuer,
    server: HttpServer,
    project: Project,
}

impl Recipe {
    /// Serves the config under this heading, with only its issuer's host and its ids filled in.
    fn follow(heading: &str, edit: impl Fn(String) -> String) -> Self {
        let page = std::fs::read_to_string(root().join("docs/logins.md")).unwrap();
        let section = page.split_once(&format!("### {heading}\n")).unwrap().1;
        let config = section.split("```").nth(1).unwrap();
        let config = edit(config.strip_prefix("toml").unwrap().to_owned())
            .replace("TENANT-ID", TENANT)
            .replace("APPLICATION-ID", APPLICATION);
        let url = config.split('"').nth(1).unwrap();
        let host = url.strip_prefix("https://").unwrap();
        let issuer = Issuer::at(&host[host.find('/').unwrap()..]);
        let allow = format!("allow = ['ops', '{OPS}']");
        let (server, project) = serve(
            &(config.replacen(url, &issuer.url(), 1)
                + &echo("open", "prompts = ['open']", "")
                + &echo("ops", "prompts = ['restricted']", &allow)),
        );
        Self {
            issuer,
            server,
            project,
        }
    }

    /// Checks what a client without a token is told to ask for.
    fn asks_for(&self, scopes: &[&str]) {
        let challenged = list(&self.client()).has_status(401);
        let scope = format!("scope=\"{}\"", scopes.join(" "));
        let url = "\"https://mcp.example.com/.well-known/oauth-protected-resource/mcp\"";
        assert_mentions(
            challenged.header("www-authenticate").unwrap(),
            &[&scope, url],
        );
        let metadata = self.metadata();
        assert_eq!(metadata["resource"], AUDIENCE);
        assert_eq!(
            metadata["authorization_servers"],
            json!([self.issuer.url()])
        );
        assert_eq!(metadata["scopes_supported"], json!(scopes));
    }

    fn metadata(&self) -> Value {
        visit(&self.client(), "/.well-known/oauth-protected-resource/mcp").json()
    }

    fn client(&self) -> HttpClient {
        self.server.client().with("host", "mcp.example.com")
    }

    /// A token with this `typ` in its header, and `claims` as `changes` leave them.
    fn token(&self, typ: Option<&str>, claims: &Value, changes: Value) -> String {
        let mut header = json!({ "alg": "RS256", "kid": "first" });
        if let Some(typ) = typ {
            header["typ"] = typ.into();
        }
        let mut claims = claims.clone();
        claims["iat"] = now().into();
        (claims.as_object_mut().unwrap()).extend(changes.as_object().unwrap().clone());
        self.issuer.signed("first", header, claims)
    }

    #[track_caller]
    fn sees(&self, token: &str, names: &[&str]) {
        assert_eq!(prompts(&bearer(&self.client(), token)), names);
    }

    #[track_caller]
    fn refuses(&self, token: &str, status: u16, cause: &str) {
        let refusal = list(&bearer(&self.client(), token)).has_status(status);
        assert_mentions(&refusal.text(), &[cause]);
    }
}

/// From Microsoft's "Access token claims reference".
fn entra_claims() -> Value {
    json!({
        "aud": APPLICATION, "nbf": now(), "aio": "AXQAi", "azp": "11112222-bbbb-3333-cccc-4444dddd5555",
        "azpacr": "0", "groups": [OPS], "oid": "690222be-ff1a-4d56-abd1-7e4f7d38e474", "rh": "I",
        "scp": "prompts.read", "sub": "HKZpfaHyWadeOouYlitjrI", "tid": TENANT, "uti": "fqiBqX", "ver": "2.0",
    })
}

#[test]
fn entra_id() {
    let recipe = Recipe::follow("Microsoft Entra ID", |it| it);
    recipe.asks_for(&["https://mcp.example.com/mcp/prompts.read"]);
    let token = |changes| recipe.token(Some("JWT"), &entra_claims(), changes);
    recipe.sees(&token(json!({})), &["open", "restricted"]);
    let most = (1..200).map(|n| format!("{n:08}-6096-41d4-8ffa-04e560bab39d"));
    let most = Vec::from_iter(most.chain([OPS.into()]));
    recipe.sees(&token(json!({ "groups": most })), &["open", "restricted"]);

    let overage = json!({
        "groups": null, "sub": "in-many-groups", "_claim_names": { "groups": "src1" },
        "_claim_sources": { "src1": { "endpoint": recipe.issuer.backend.url("/getMemberObjects") } },
    });
    recipe.sees(&token(overage), &["open"]);
    let log = recipe.server.process.logged("overage");
    assert_mentions(&log, &["\"oauth:in-many-groups\" gives no groups"]);

    let id_token = token(json!({ "scp": null, "azp": null, "nonce": "123523" }));
    recipe.refuses(&id_token, 403, "scope");
    recipe.refuses(&token(json!({ "aud": TENANT })), 401, "audience");
    let old = token(json!({ "iss": format!("https://sts.windows.net/{TENANT}/"), "ver": "1.0" }));
    let explained = recipe.project.run(&["validate", "--token", &old]).exits(1);
    assert_mentions(&explained.stdout, &["requestedAccessTokenVersion"]);
}

#[test]
fn entra_id_with_app_roles_and_its_other_names() {
    let recipe = Recipe::follow("Microsoft Entra ID", |config| {
        config
            .replace("https://mcp.example.com/mcp/", "api://APPLICATION-ID/")
            .replace("\nscopes = [\"prompts.read\"]", "\nroles = ['Prompts.Use']")
            + "groups_claim = 'roles'\nauthorization_server = 'https://login.example.com/oauth21'\n"
    });
    let metadata = recipe.metadata();
    assert_eq!(
        metadata["scopes_supported"],
        json!([format!("api://{APPLICATION}/prompts.read")])
    );
    assert_eq!(
        metadata["authorization_servers"],
        json!(["https://login.example.com/oauth21"])
    );
    let token = |changes| recipe.token(Some("JWT"), &entra_claims(), changes);
    recipe.sees(&token(json!({ "roles": ["Prompts.Use"] })), &["open"]);
    let program = json!({ "scp": null, "idtyp": "app", "roles": ["ops", "Prompts.Use"] });
    recipe.sees(&token(program), &["open", "restricted"]);
    recipe.refuses(&token(json!({ "scp": null, "idtyp": "app" })), 403, "role");
}

#[test]
fn okta() {
    let recipe = Recipe::follow("Okta", |it| it);
    recipe.asks_for(&["prompts.read"]);
    let claims = json!({
        "ver": 1, "jti": "AT.0mP4JKAZX1iACIT4vbEDF7", "aud": AUDIENCE, "sub": "user@example.com",
        "cid": "0oa1b2c3d4", "uid": "00uid4BxXw6I6TV4m0g3", "scp": ["openid", "prompts.read"],
        "auth_time": now(), "groups": ["Everyone", "ops"],
    });
    let token = |changes| recipe.token(None, &claims, changes);
    recipe.sees(&token(json!({})), &["open", "restricted"]);
    recipe.sees(&token(json!({ "groups": ["Everyone"] })), &["open"]);
    recipe.refuses(&token(json!({ "scp": ["openid"] })), 403, "scope");
    let id_token =
        json!({ "jti": "ID.4eaWJcmB3SX8", "aud": "0oa1b2c3d4", "scp": null, "amr": ["pwd"] });
    recipe.refuses(&token(id_token), 401, "audience");
}

/// From Auth0's "Access Token Profiles".
#[test]
fn auth0() {
    let recipe = Recipe::follow("Auth0", |it| it);
    recipe.asks_for(&["prompts:read"]);
    let claims = json!({
        "sub": "auth0|123456", "aud": [AUDIENCE, recipe.issuer.url() + "userinfo"], "azp": "my_client_id",
        "scope": "openid profile prompts:read", "https://example.com/roles": ["ops"],
    });
    let token = |changes| recipe.token(Some("JWT"), &claims, changes);
    recipe.sees(&token(json!({})), &["open", "restricted"]);
    let profile = json!({ "azp": null, "client_id": "my_client_id", "jti": "73WakrfVbNJB" });
    let rfc_9068 = recipe.token(Some("at+jwt"), &claims, profile);
    recipe.sees(&rfc_9068, &["open", "restricted"]);
    recipe.refuses(&token(json!({ "scope": "openid" })), 403, "scope");
    let id_token = token(json!({ "aud": "my_client_id", "scope": null }));
    recipe.refuses(&id_token, 401, "audience");
}

/// The types are those of Keycloak's `TokenUtil`, and the groups its `GroupMembershipMapper`'s.
#[test]
fn keycloak() {
    let recipe = Recipe::follow("Keycloak", |it| it);
    recipe.asks_for(&["prompts"]);
    let claims = json!({
        "aud": [AUDIENCE, "account"], "sub": "09a3ceb7-fb2e-4983-9f19-cd6b236e050e", "typ": "Bearer",
        "azp": "mcp-client", "sid": "8eb0bed4", "acr": "1", "scope": "openid prompts profile",
        "realm_access": { "roles": ["default-roles-example", "prompt-user"] },
        "resource_access": { "account": { "roles": ["view-profile"] } },
        "groups": ["/ops"], "preferred_username": "user",
    });
    let token = |changes| recipe.token(Some("JWT"), &claims, changes);
    recipe.sees(&token(json!({})), &["open", "restricted"]);
    recipe.sees(&token(json!({ "groups": ["/guests/ops"] })), &["open"]);
    recipe.refuses(&token(json!({ "typ": "ID" })), 401, "ID token");
    recipe.refuses(&token(json!({ "aud": "account" })), 401, "audience");
    let others = json!({ "realm_access": { "roles": ["default-roles-example"] } });
    recipe.refuses(&token(others), 403, "role");
}

/// From Dex's `IDTokenClaims`, which it signs for both kinds of token.
#[test]
fn dex() {
    let recipe = Recipe::follow("Dex", |it| it);
    recipe.asks_for(&["openid", "email", "groups"]);
    let claims = json!({
        "sub": "CgcyMzQyNzQ5EgZnaXRodWI", "aud": "prompthost", "nonce": "n-0S6", "at_hash": "bi96gOXZShvlWYtal9Eqiw",
        "email": "user@example.com", "email_verified": true, "groups": ["ops"],
    });
    let token = |changes| recipe.token(None, &claims, changes);
    recipe.sees(&token(json!({})), &["open", "restricted"]);
    recipe.server.process.logged("oauth:user@example.com");
    recipe.refuses(&token(json!({ "aud": "kubernetes" })), 401, "audience");
    let report = recipe.project.run(&["validate"]).exits(0).stdout;
    assert_mentions(&report, &["warning: an ID token"]);
}
