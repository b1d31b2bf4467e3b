//! `prompthost connect`, run from a package runner's cache. `tests/release` uses the real runners.

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use prompthost_tests::*;

const COPY: &str = "data/prompthost/bin/prompthost";
const NPX: &str = ".npm/_npx/0a1b/node_modules/prompthost-linux-x64/bin";

/// A user's home, on the binary's file system so that installing it is only a link.
struct Home(tempfile::TempDir);

impl Home {
    fn new() -> Self {
        let home = Self(tempfile::tempdir_in(binary().parent().unwrap()).unwrap());
        fs::create_dir(home.path("temporary")).unwrap();
        home
    }

    fn path(&self, relative: &str) -> PathBuf {
        self.0.path().join(relative)
    }

    fn install(&self, folder: &str) -> PathBuf {
        let program = self.path(folder).join("prompthost");
        fs::create_dir_all(self.path(folder)).unwrap();
        fs::hard_link(binary(), &program).unwrap();
        if !folder.contains("node_modules") {
            fs::write(self.path(folder).with_file_name("pyvenv.cfg"), "").unwrap();
        }
        program
    }

    fn command(&self, program: &Path, args: &[&str]) -> Command {
        let mut command = Command::new(program);
        command.args(args).env_clear().envs([
            ("HOME", self.path("")),
            ("TMPDIR", self.path("temporary")),
            ("XDG_DATA_HOME", self.path("data")),
            ("XDG_CACHE_HOME", self.path("moved")),
            ("PROMPTHOST_CACHE", root().join("target/test-cache")),
        ]);
        command
    }

    fn connect(&self, program: &Path, args: &[&str]) -> Outcome {
        Outcome::of(&mut self.command(program, &[&["connect"], args].concat()))
    }

    fn write_copy(&self, contents: &str) {
        fs::create_dir_all(self.path(COPY).parent().unwrap()).unwrap();
        fs::write(self.path(COPY), contents).unwrap();
    }
}

fn command_in(config: &str) -> PathBuf {
    let config: Value = config.parse().unwrap();
    let command = &config["mcpServers"]["prompthost"]["command"];
    command.as_str().unwrap().into()
}

#[test]
fn a_runners_cache_is_told_from_an_installation() {
    let home = Home::new();
    home.write_copy("an earlier version");
    let shown = |program: &Path| command_in(&home.connect(program, &["cursor"]).exits(0).stdout);
    for cache in [
        NPX,
        "anywhere/archive-v0/x1Y2/bin",
        ".cache/pipx/0a1b/bin",
        "moved/pipx/0a1b/bin",
        "Library/Caches/pipx/0a1b/bin",
        "AppData/Local/pipx/pipx/Cache/0a1b/Scripts",
        "anywhere/dlx/0a1b/node_modules/prompthost-linux-x64/bin",
        "pnpm/store/v11/links/@/prompthost-linux-x64/0.1.0/0a1b/node_modules/prompthost-linux-x64/bin",
        "anywhere/bunx-1000-prompthost@latest/node_modules/prompthost-linux-x64/bin",
        "temporary/xfs-0a1b/dlx-7/.yarn/unplugged/x/node_modules/prompthost-linux-x64/bin",
    ] {
        assert_eq!(shown(&home.install(cache)), home.path(COPY), "{cache}");
    }
    for lasting in [
        "data/uv/tools/prompthost/bin",
        "data/pipx/venvs/prompthost/bin",
        "lib/node_modules/prompthost/node_modules/prompthost-linux-x64/bin",
    ] {
        let program = home.install(lasting);
        assert_eq!(shown(&program), program);
    }
}

#[test]
fn the_copy_serves_once_the_cache_is_gone_and_goes_with_the_last_client() {
    let home = Home::new();
    let program = home.install(NPX);
    let first = home.connect(&program, &["cursor", "codex", "--apply"]);
    let copy = home.path(COPY);
    assert_mentions(&first.exits(0).stderr, &["copied", copy.to_str().unwrap()]);
    let again = home.connect(&program, &["cursor", "--apply"]).exits(0);
    assert_eq!(again.stderr, "");

    fs::remove_dir_all(home.path(".npm")).unwrap();
    let named = command_in(&fs::read_to_string(home.path(".cursor/mcp.json")).unwrap());
    let mut client = Client::spawn(home.command(&named, &["serve"])).initialized();
    assert!(each(&client.list("prompts"), "name").contains(&"analyze-code"));

    home.connect(&binary(), &["cursor", "--remove"]).exits(0);
    assert!(copy.exists());
    fs::write(home.path(".cursor/mcp.json"), "{ unreadable").unwrap();
    home.connect(&binary(), &["--remove"]).exits(1);
    assert!(copy.exists());
    fs::remove_file(home.path(".cursor/mcp.json")).unwrap();
    let removed = home.connect(&binary(), &["--remove"]).exits(0);
    assert_mentions(&removed.stdout, &[copy.to_str().unwrap()]);
    assert!(!copy.parent().unwrap().exists());
}

#[test]
fn only_apply_replaces_another_version() {
    let home = Home::new();
    let program = home.install(NPX);
    home.write_copy("an earlier version");
    let shown = home.connect(&program, &["cursor"]).exits(0);
    assert_mentions(&shown.stderr, &["differs", "--apply"]);
    assert!(fs::read(home.path(COPY)).unwrap() == b"an earlier version");

    let applied = home.connect(&program, &["cursor", "--apply"]).exits(0);
    assert_mentions(&applied.stderr, &["replaced", "restart"]);
    Outcome::of(&mut home.command(&home.path(COPY), &["--version"])).exits(0);
    let beside = fs::read_dir(home.path(COPY).parent().unwrap()).unwrap();
    assert_eq!(beside.count(), 1);
}

#[test]
fn no_client_is_changed_if_the_copy_cannot_be_made() {
    let home = Home::new();
    let program = home.install(NPX);
    fs::write(home.path("data"), "not a folder").unwrap();
    let failed = home.connect(&program, &["cursor", "--apply"]).exits(1);
    assert_mentions(&failed.stderr, &["cannot be copied", COPY]);
    assert!(!home.path(".cursor").exists());
    let url = ["cursor", "--apply", "--url", "http://127.0.0.1:8080/mcp"];
    home.connect(&program, &url).exits(0);
}
