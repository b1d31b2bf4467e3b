//! Serving a team: logging in, groups, rate limits, metrics, the audit log and replicas.

mod access;
mod canaries;
mod claims;
mod issuer;
mod oauth;
mod observing;
mod proxy;
mod recipes;
mod replicas;
mod stored;
mod tokens;
mod usage;
mod validating;

use prompthost_tests::*;

/// Two callers, of whom only the first is in the group `ops`.
const TOKENS: &str = "
[auth.tokens.insider]
token = 'insider-0123456789abcdef'
groups = ['ops']
[auth.tokens.outsider]
token = 'outsider-0123456789abcdef'
";

fn serve(config: &str) -> (HttpServer, Project) {
    let project = Project::new(config);
    (project.serve_http(), project)
}

/// A prompt `open` for everyone, and a prompt `restricted` for the group `ops`.
fn plugins() -> String {
    echo("open", "prompts = ['open']", "")
        + &echo("ops", "prompts = ['restricted']", "allow = ['ops']")
}

/// The names of the prompts that a client is offered.
#[track_caller]
fn prompts(client: &HttpClient) -> Vec<String> {
    let reply = list(client).has_status(200).json();
    let names = each(&reply["result"]["prompts"], "name");
    names.into_iter().map(String::from).collect()
}

fn bearer(client: &HttpClient, token: &str) -> HttpClient {
    client.with("authorization", &format!("Bearer {token}"))
}

/// A client for one of [`TOKENS`].
fn caller(server: &HttpServer, name: &str) -> HttpClient {
    bearer(&server.client(), &format!("{name}-0123456789abcdef"))
}

/// A GET of another path on the same server.
fn visit(client: &HttpClient, path: &str) -> HttpReply {
    let mut client = client.clone();
    client.url = client.url.replace("/mcp", path);
    client.exchange(Method::GET, "")
}

fn list(client: &HttpClient) -> HttpReply {
    client.send("prompts/list", json!({}))
}
