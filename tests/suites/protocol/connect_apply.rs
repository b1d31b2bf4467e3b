//! `prompthost connect --apply` and `--remove`

use std::{fs, os::unix::fs::PermissionsExt};

use prompthost_tests::*;

const URL: &str = "https://mcp.example.com/mcp";

/// Each client's file, and the key of its servers.
const FILES: [(&str, &str, &str); 10] = [
    ("claude-code", ".claude.json", "mcpServers"),
    (
        "claude-desktop",
        "Claude/claude_desktop_config.json",
        "mcpServers",
    ),
    ("codex", ".codex/config.toml", "mcp_servers"),
    ("copilot-cli", ".copilot/mcp-config.json", "mcpServers"),
    ("cursor", ".cursor/mcp.json", "mcpServers"),
    ("gemini-cli", ".gemini/settings.json", "mcpServers"),
    ("opencode", "opencode/opencode.json", "mcp"),
    ("qwen-code", ".qwen/settings.json", "mcpServers"),
    ("vscode", "Code/User/mcp.json", "servers"),
    ("zed", "zed/settings.json", "context_servers"),
];

/// With the project as its home, and no client on the `PATH`.
fn connect(project: &Project, args: &[&str]) -> Outcome {
    let mut command = project.command(&[&["connect"], args].concat());
    let home = project.path("");
    command
        .env_clear()
        .env("HOME", &home)
        .env("XDG_CONFIG_HOME", &home);
    Outcome::of(
        command
            .env("TEAM_TOKEN", "hunter2")
            .env("PATH", project.path("bin")),
    )
}

fn read(project: &Project, file: &str) -> String {
    fs::read_to_string(project.path(file)).unwrap()
}

fn entry(project: &Project, file: &str) -> Value {
    read(project, file).parse::<Value>().unwrap()["mcpServers"]["prompthost"].take()
}

#[test]
fn the_rest_of_a_file_is_kept_twice_is_once_and_remove_undoes_it() {
    for (client, file, key) in FILES {
        let original = match client {
            "codex" => format!("# mine\nmodel = 'x' # why\n\n[{key}.other]\ncommand = \"é\"\n"),
            _ => format!(
                "// mine\n{{\n\t\"n\": 1.10, /* why */\n\t\"{key}\": {{\n\t\t\"other\": {{ \"command\": \"\\u00e9\" }}\n\t}},\n}}\n"
            ),
        };
        for original in [
            format!("\u{feff}{}", original.replace('\n', "\r\n")),
            original,
        ] {
            let project = Project::empty();
            let path = project.write(file, &original);
            fs::set_permissions(&path, fs::Permissions::from_mode(0o640)).unwrap();
            connect(&project, &[client, "--apply"]).exits(0);
            let applied = read(&project, file);
            assert_mentions(
                &applied,
                &["mine", "why", "other", binary().to_str().unwrap()],
            );
            assert_eq!(
                applied.contains('\r'),
                !applied.replace("\r\n", "").contains('\n')
            );
            assert_eq!(path.metadata().unwrap().permissions().mode() & 0o777, 0o640);
            assert_mentions(
                &connect(&project, &["--apply"]).exits(0).stdout,
                &["already connected"],
            );
            assert_eq!(read(&project, file), applied);
            connect(&project, &["--remove"]).exits(0);
            assert_eq!(read(&project, file), original);
        }
    }
}

#[test]
fn only_installed_clients_are_set_up_and_new_files_go_again() {
    let project = Project::empty();
    assert_mentions(
        &connect(&project, &["--apply"]).exits(2).stderr,
        &["no MCP client"],
    );
    project.write("bin/claude", "");
    project.write(".codex/auth.json", "");
    connect(&project, &["--apply"]).exits(0);
    let written = || {
        FILES
            .iter()
            .filter(|it| project.path(it.1).exists())
            .map(|it| it.0)
    };
    assert_eq!(Vec::from_iter(written()), ["claude-code", "codex"]);
    assert_mentions(
        &read(&project, ".claude/settings.json"),
        &["UserPromptExpansion"],
    );
    connect(&project, &["--remove"]).exits(0);
    assert!(written().count() == 0 && !project.path(".claude/settings.json").exists());
}

#[test]
fn a_file_that_cannot_be_read_is_refused_and_the_other_clients_go_on() {
    for (client, file, text, cause) in [
        (
            "claude-code",
            ".claude/settings.json",
            "{ \"a\": 1 \"b\": 2 }",
            "line 1",
        ),
        (
            "claude-code",
            ".claude/settings.json",
            "{ \"hooks\": [] }",
            "not an object",
        ),
        (
            "claude-code",
            ".claude.json",
            "{ \"mcpServers\": {}, \"mcpServers\": {} }",
            "twice",
        ),
        ("claude-code", ".claude.json", "[]", "JSON object"),
        ("codex", ".codex/config.toml", "\nkey = hunter2", "line 2"),
    ] {
        let project = Project::empty();
        project.write(file, text);
        let outcome = connect(&project, &[client, "cursor", "--apply"]).exits(1);
        assert_mentions(&outcome.stderr, &[file, cause]);
        assert!(!outcome.stderr.contains("hunter2"));
        assert_eq!(read(&project, file), text);
        assert!(file == ".claude.json" || !project.path(".claude.json").exists());
        assert!(project.path(".cursor/mcp.json").exists());
    }
}

#[test]
fn a_link_stays_a_link_and_the_users_own_hooks_and_keys_stay_too() {
    let project = Project::empty();
    let own = "{\n  \"hooks\": {\n    \"UserPromptExpansion\": [\n      { \"hooks\": [] }\n    ]\n  }\n}\n";
    let target = project.write("dotfiles/settings.json", own);
    fs::create_dir(project.path(".claude")).unwrap();
    std::os::unix::fs::symlink(target, project.path(".claude/settings.json")).unwrap();
    let old =
        json!({ "command": "x", "args": ["serve", "a.wasm"], "env": { "A": "1" }, "timeout": 9 });
    project.write(
        ".claude.json",
        json!({ "mcpServers": { "prompthost": old } }).to_string(),
    );
    let applied = connect(&project, &["claude", "--apply"]).exits(0);
    assert_mentions(&applied.stdout, &["replaces `serve a.wasm`"]);
    let new = entry(&project, ".claude.json");
    assert_eq!(
        [&new["env"], &new["timeout"]],
        [&old["env"], &old["timeout"]]
    );
    assert_mentions(
        &read(&project, "dotfiles/settings.json"),
        &["hold_typed_text"],
    );
    connect(&project, &["claude", "--remove"]).exits(0);
    assert_eq!(read(&project, "dotfiles/settings.json"), own);
}

#[test]
fn a_token_goes_by_its_name_and_never_to_another_server() {
    let project = Project::empty();
    for (client, file, _) in FILES.into_iter().filter(|it| it.0 != "claude-desktop") {
        connect(
            &project,
            &[client, "--apply", "--url", URL, "--token-env", "TEAM_TOKEN"],
        )
        .exits(0);
        let text = read(&project, file);
        assert!(
            text.contains("TEAM_TOKEN") && !text.contains("hunter2"),
            "{text}"
        );
        connect(
            &project,
            &[client, "--apply", "--url", "https://other.example.com/"],
        )
        .exits(0);
        assert!(!read(&project, file).contains("TEAM_TOKEN"));
    }
    let refused = connect(
        &project,
        &["codex", "--url", "https://me:hunter2@example.com/"],
    )
    .exits(2);
    assert!(!refused.stderr.contains("hunter2"));
}

#[test]
fn each_installation_gets_a_random_header_and_keeps_it() {
    let header = |project: &Project| {
        connect(project, &["claude-code", "--apply", "--url", URL]).exits(0);
        entry(project, ".claude.json")["headers"]["x-prompthost-installation"].take()
    };
    let (one, two) = (Project::empty(), Project::empty());
    assert_eq!(header(&one), header(&one));
    assert_ne!(header(&one), header(&two));
}

#[test]
fn a_value_that_the_user_filled_in_is_kept() {
    let project = Project::new("[auth.tokens.a]\ntoken = '${KEY}'\n");
    let file = "Claude/claude_desktop_config.json";
    assert_mentions(
        &connect(&project, &["claude-desktop", "--apply"]).stderr,
        &["fill in"],
    );
    project.write(
        file,
        read(&project, file).replace("<the value of KEY>", "mine"),
    );
    connect(&project, &["--apply"]).exits(0);
    assert_eq!(entry(&project, file)["env"]["KEY"], "mine");
}
