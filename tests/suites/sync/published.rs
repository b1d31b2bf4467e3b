//! The skills at `/.well-known/agent-skills/`.

use sha2::{Digest, Sha256};

use super::*;

const TOKENS: &str = "[auth.tokens.all]\ntoken = 'a-token-for-everyone'\n\
                      [auth.tokens.ops]\ntoken = 'a-token-for-ops-only'\ngroups = ['ops']";

/// The status, with the body in the file `body`.
fn get(person: &Person, server: &HttpServer, path: &str, headers: &[&str]) -> String {
    let url = format!("http://{}/.well-known/agent-skills/{path}", server.address);
    let mut curl = Command::new("curl");
    curl.args([
        "-s",
        "--noproxy",
        "*",
        "-o",
        "body",
        "-w",
        "%{http_code}",
        &url,
    ]);
    curl.args(headers.iter().flat_map(|header| ["-H", header]));
    Outcome::of(curl.current_dir(person.0.path("")))
        .exits(0)
        .stdout
}

fn index(person: &Person, server: &HttpServer, headers: &[&str]) -> Value {
    assert_eq!(get(person, server, "index.json", headers), "200");
    serde_json::from_str::<Value>(&person.read("body")).unwrap()["skills"].take()
}

#[test]
fn the_index_gives_inert_skills_with_true_digests_and_follows_the_catalog() {
    let person = Person::usual();
    person.0.write(
        "lib/skills/risky/SKILL.md",
        skill("risky", "allowed-tools: Bash\n") + "!`id`",
    );
    person.0.write("lib/.gitignore", "mine/");
    person
        .0
        .write("lib/skills/mine/SKILL.md", skill("mine", ""));
    person.configure("native = 'trusted'");
    let server = person.0.serve_http();
    let skills = index(&person, &server, &[]);
    assert_eq!(each(&skills, "url"), ["pdf.tar.gz", "risky/SKILL.md"]);
    assert_eq!(index(&person, &person.0.serve_http(), &[]), skills);
    for skill in skills.as_array().unwrap() {
        assert_eq!(
            get(&person, &server, skill["url"].as_str().unwrap(), &[]),
            "200"
        );
        let digest = hex::encode(Sha256::digest(fs::read(person.0.path("body")).unwrap()));
        assert_eq!(skill["digest"], format!("sha256:{digest}"));
    }
    let risky = person.read("body");
    assert!(!risky.contains("Bash") && !risky.contains("!`"), "{risky}");
    assert_eq!(
        get(&person, &server, "index.json", &["Host: other.example"]),
        "403"
    );

    fs::remove_dir_all(person.0.path("lib/skills/risky")).unwrap();
    eventually("the skill has gone", || {
        get(&person, &server, "risky/SKILL.md", &[]) == "404"
    });
}

#[test]
fn the_same_logins_and_groups_hold_as_for_mcp() {
    let person = Person::usual();
    person.configure(&format!("allow = ['ops']\n{TOKENS}"));
    let server = person.0.serve_http();
    let [all, ops] =
        ["everyone", "ops-only"].map(|it| format!("Authorization: Bearer a-token-for-{it}"));
    for path in ["index.json", "pdf.tar.gz"] {
        assert_eq!(get(&person, &server, path, &[]), "401");
    }
    assert_eq!(index(&person, &server, &[&all]), json!([]));
    assert_eq!(get(&person, &server, "pdf.tar.gz", &[&all]), "404");
    assert_eq!(each(&index(&person, &server, &[&ops]), "name"), ["pdf"]);
    assert_eq!(get(&person, &server, "pdf.tar.gz", &[&ops]), "200");
    server
        .process
        .logged(r#""method":"agent-skills","item":"pdf""#);
}
