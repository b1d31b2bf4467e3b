//! `prompthost connect`

use std::process::Command;

use prompthost_tests::*;

use crate::fixture;

fn needs_token() -> Project {
    let grant = "[[plugins.misbehave.http]]\nurl = 'https://api.example.com/'\n\
                 headers = { Authorization = 'Bearer ${API_TOKEN}', X-Literal = '$${LITERAL}' }\n";
    let disabled = table(
        "off",
        "echo",
        "enabled = false\ndirs = { x = '${DISABLED}' }",
    );
    let settings = table("echo", "echo", "settings = { label = '${SETTING}' }");
    fixture("misbehave", &format!("{grant}{disabled}{settings}"))
}

#[test]
fn each_client_gets_its_own_format_and_never_a_secret() {
    let project = needs_token();
    let config = project.path(Project::CONFIG);
    let connect = |client| {
        let mut command = project.command(&["connect", client]);
        command.env("PROMPTHOST_STORE", "/moved/store");
        let outcome = Outcome::of(command.env("API_TOKEN", "hunter2")).exits(0);
        let all = format!("{}{}", outcome.stdout, outcome.stderr);
        for absent in ["hunter2", "LITERAL", "DISABLED", "SETTING"] {
            assert!(!all.contains(absent), "{all}");
        }
        outcome
    };
    for (client, key, reference) in [
        ("claude-desktop", "mcpServers", "<the value of API_TOKEN>"),
        ("cursor", "mcpServers", "${env:API_TOKEN}"),
        ("vscode", "servers", "${env:API_TOKEN}"),
        ("gemini-cli", "mcpServers", "${API_TOKEN}"),
    ] {
        let entry = connect(client).json()[key]["prompthost"].take();
        assert_eq!(entry["command"], json!(binary()));
        assert_eq!(entry["args"], json!(["serve", "--config", config]));
        assert_eq!(entry["env"]["API_TOKEN"], reference);
        assert_eq!(entry["env"]["PROMPTHOST_STORE"], "/moved/store");
    }
    let codex = ["[mcp_servers.prompthost]", "env_vars = [\"API_TOKEN\"]"];
    assert_mentions(&connect("codex").stdout, &codex);
    let claude = ["claude mcp add", "--env 'API_TOKEN=${API_TOKEN}'"];
    assert_mentions(&connect("claude-code").stdout, &claude);
    // The variable need not be set where the set-up is printed.
    assert_mentions(&project.run(&["connect", "codex"]).exits(0).stdout, &codex);
}

#[test]
fn the_printed_command_serves_from_any_folder() {
    let project = Project::empty();
    project.write(
        "it's here/my plugin.wasm",
        std::fs::read(plugin("bench")).unwrap(),
    );
    let printed = project.run(&["connect", "claude-code", "it's here/my plugin.wasm"]);
    let printed = printed.exits(0).stdout;
    let (_, launch) = printed.split_once(" -- ").unwrap();
    let mut shell = Command::new("sh");
    shell
        .args(["-c", &format!("exec {launch}")])
        .current_dir("/");
    shell.env("PROMPTHOST_CACHE", root().join("target/test-cache"));
    let prompts = Client::spawn(shell).initialized().list("prompts");
    assert!(each(&prompts, "name").contains(&"review"));
}

#[test]
fn a_running_server_is_named_by_its_url() {
    let url = "https://mcp.example.com/mcp";
    let printed = Project::empty()
        .run(&["connect", "vscode", "--url", url])
        .exits(0);
    assert_eq!(
        printed.json()["servers"]["prompthost"],
        json!({ "type": "http", "url": url })
    );
}

#[test]
fn mistakes_are_named() {
    let project = Project::empty();
    project.write("broken.toml", "[plugins");
    for (args, cause) in [
        (&["connect", "emacs"][..], "claude-code"),
        (&["connect", "cursor", "missing.wasm"], "missing.wasm"),
        (
            &["connect", "cursor", "--config", "missing.toml"],
            "missing.toml",
        ),
        (
            &["connect", "cursor", "--config", "broken.toml"],
            "broken.toml",
        ),
    ] {
        assert_mentions(&project.run(args).exits(2).stderr, &[cause]);
    }
}
