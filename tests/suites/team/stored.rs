//! Named tokens that are kept in a file, or only as a digest.

use std::{fs, os::unix::fs::symlink};

use sha2::{Digest, Sha256};

use super::*;

const FROM_FILE: &str = "[auth.tokens.bot]\ntoken_file = 'secret/token'\ngroups = ['ops']\n";
const FILE: &str = "prompthost/secret/token";

fn token(name: &str) -> String {
    format!("{name}-0123456789abcdef")
}

fn becomes(server: &HttpServer, name: &str, status: u16) {
    eventually(name, || list(&caller(server, name)).status() == status);
}

#[test]
fn a_hashed_token_works_and_its_digest_does_not() {
    let digest = |token: &str| hex::encode(Sha256::digest(token));
    let (server, _project) = serve(&format!(
        "auth.tokens.ada = {{ sha256 = '{}', groups = ['ops'] }}\n\
         auth.tokens.short.sha256 = '{}'\nauth.tokens.unset.sha256 = '{}'\n{}",
        digest(&token("ada")).to_uppercase(),
        digest("short"),
        digest(""),
        plugins()
    ));
    assert_eq!(prompts(&caller(&server, "ada")), ["open", "restricted"]);
    for token in [&digest(&token("ada")), "short", ""] {
        list(&bearer(&server.client(), token)).has_status(401);
    }
}

#[test]
fn a_token_follows_a_mounted_secret() {
    let project = Project::new(&(FROM_FILE.to_owned() + &plugins()));
    // As the kubelet does it: a new folder, and then a new link renamed over the old one.
    let mount = |name: &str| {
        let path = |entry: &str| project.path(&format!("prompthost/secret/{entry}"));
        project.write(&format!("prompthost/secret/..{name}/token"), token(name));
        symlink(format!("..{name}"), path("..data_tmp")).unwrap();
        fs::rename(path("..data_tmp"), path("..data")).unwrap();
    };
    mount("first");
    symlink("..data/token", project.path(FILE)).unwrap();
    let server = project.serve_http();
    assert_eq!(prompts(&caller(&server, "first")), ["open", "restricted"]);
    for (old, new) in [("first", "second"), ("second", "third")] {
        let session = caller(&server, old).initialize("2025-11-25", json!({}));
        let notifications = session.notifications();
        mount(new);
        assert_eq!(notifications.count(), 0);
        becomes(&server, new, 200);
        list(&caller(&server, old)).has_status(401);
    }
}

#[test]
fn a_file_that_goes_or_breaks_revokes_its_token_and_opens_nothing() {
    let project = Project::new(&format!("tools = false\n{FROM_FILE}"));
    let missing = project.run(&["serve", "--http", "127.0.0.1:0"]).exits(2);
    assert_mentions(
        &missing.stderr,
        &["prompthost.toml:3", "token_file` cannot be read"],
    );

    let file = project.write(FILE, format!("\u{feff}{}\r\n\r\n", token("first")));
    let server = project.serve_http();
    becomes(&server, "first", 200);
    fs::remove_file(&file).unwrap();
    becomes(&server, "first", 401);
    list(&server.client()).has_status(401);
    server.process.logged("token_file` cannot be read");

    project.write(Project::CONFIG, "not TOML");
    server.process.logged("keeping the previous config");
    project.write(FILE, token("second"));
    becomes(&server, "second", 200);
    project.write(FILE, "");
    becomes(&server, "second", 401);
    server.process.logged("16 or more");
    assert!(!server.process.log().contains("0123456789abcdef"));
}

#[test]
fn a_file_must_hold_one_token_of_its_own() {
    let project = Project::new(&(TOKENS.to_owned() + FROM_FILE));
    project.write(FILE, "a".repeat(16 << 10));
    project.run(&["validate"]).exits(0);
    for (contents, cause) in [
        (
            token("insider").into_bytes(),
            "same as the token of `insider`",
        ),
        (
            format!("{}\n{}", token("a"), token("b")).into(),
            "no spaces",
        ),
        (b"\xff\xfea\0b\0".to_vec(), "UTF-8"),
        (vec![b'a'; (16 << 10) + 1], "at most 16 KiB"),
    ] {
        project.write(FILE, contents);
        let error = project.run(&["validate"]).exits(2).stderr;
        assert_mentions(&error, &[cause]);
        assert!(!error.contains("0123456789abcdef"), "{error}");
    }
}
