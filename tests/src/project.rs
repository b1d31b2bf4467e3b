//! A scratch folder with a config, and commands run against it.

use std::{
    fs,
    path::{Path, PathBuf},
    process::{Command, Stdio},
    sync::LazyLock,
};

use serde_json::Value;

use crate::{Client, HttpServer};

/// The root of the checkout.
pub fn root() -> &'static Path {
    // When it was built on another system, the path lacks its drive.
    static TESTS: LazyLock<PathBuf> =
        LazyLock::new(|| std::path::absolute(env!("CARGO_MANIFEST_DIR")).unwrap());
    TESTS.parent().unwrap()
}

/// The binary to test: the debug build, unless `PROMPTHOST_TEST_BINARY` names another.
pub fn binary() -> PathBuf {
    let named = std::env::var_os("PROMPTHOST_TEST_BINARY").filter(|it| !it.is_empty());
    named.map_or_else(|| root().join("target/debug/prompthost"), PathBuf::from)
}

/// A component that `plugins/build` wrote.
pub fn plugin(name: &str) -> PathBuf {
    let path = root().join(format!("target/plugins/{name}.wasm"));
    assert!(
        path.exists(),
        "{} is missing: run plugins/build",
        path.display()
    );
    path
}

/// A config table that enables the built plugin `file` as `name`, with `extra` lines.
pub fn table(name: &str, file: &str, extra: &str) -> String {
    format!(
        "[plugins.{name}]\nsource = '{}'\n{extra}\n",
        plugin(file).display()
    )
}

/// A table for `echo`, labelled with its name. `settings` and `extra` are lines of TOML.
pub fn echo(name: &str, settings: &str, extra: &str) -> String {
    table(
        name,
        "echo",
        &format!("{extra}\n[plugins.{name}.settings]\nlabel = '{name}'\n{settings}"),
    )
}

/// A user's home of its own. All projects share one cache, so that each plugin compiles once.
pub struct Project {
    dir: tempfile::TempDir,
}

impl Project {
    /// A project with no config file.
    pub fn empty() -> Self {
        let mut dir = tempfile::tempdir().unwrap();
        // A server may outlive its project. Windows cannot delete its folder then, and Wine tries for ever.
        dir.disable_cleanup(cfg!(windows));
        Self { dir }
    }

    /// A project with `config` in the default place.
    pub fn new(config: &str) -> Self {
        let project = Self::empty();
        project.write(Self::CONFIG, config);
        project
    }

    /// Where the config file lies within a project.
    pub const CONFIG: &str = "prompthost/prompthost.toml";

    pub fn path(&self, relative: &str) -> PathBuf {
        let native = relative.replace('/', std::path::MAIN_SEPARATOR_STR);
        self.dir.path().join(native)
    }

    pub fn write(&self, relative: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(relative);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, contents).unwrap();
        path
    }

    /// The binary, set up to see only this project.
    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(binary());
        command
            .args(args)
            .current_dir(self.dir.path())
            .env("XDG_CONFIG_HOME", self.dir.path())
            .env("XDG_DATA_HOME", self.path("data-home"))
            .env("PROMPTHOST_CACHE", root().join("target/test-cache"))
            .env_remove("PROMPTHOST_CONFIG");
        if cfg!(windows) {
            command.env("APPDATA", self.dir.path());
            command.env("LOCALAPPDATA", self.path("data-home"));
        } else if cfg!(target_os = "macos") {
            // It has no variables for these folders.
            let library = self.path(".home/Library");
            fs::create_dir_all(&library).unwrap();
            let _ = symlink(self.dir.path(), library.join("Application Support"));
            command.env("HOME", self.path(".home"));
        }
        command
    }

    /// Runs a command to its end.
    pub fn run(&self, args: &[&str]) -> Outcome {
        Outcome::of(&mut self.command(args))
    }

    /// Starts `serve` on stdio and completes a legacy handshake.
    pub fn serve(&self) -> Client {
        Client::spawn(self.command(&["serve"])).initialized()
    }

    /// Starts `serve` on HTTP, at a free port.
    pub fn serve_http(&self) -> HttpServer {
        HttpServer::spawn(self.command(&["serve", "--http", "127.0.0.1:0"]))
    }
}

/// Makes a symbolic link. Windows has one kind for folders and another for files.
pub fn symlink(target: impl AsRef<Path>, link: impl AsRef<Path>) -> std::io::Result<()> {
    #[cfg(unix)]
    std::os::unix::fs::symlink(target, &link)?;
    #[cfg(windows)]
    {
        use std::os::windows::fs::{symlink_dir, symlink_file};
        let target = PathBuf::from_iter(target.as_ref().components());
        match link.as_ref().with_file_name("").join(&target).is_dir() {
            true => symlink_dir(target, &link)?,
            false => symlink_file(target, &link)?,
        }
    }
    // Wine reports success and makes none.
    link.as_ref().symlink_metadata().map(drop)
}

/// What a finished command did.
#[derive(Debug)]
pub struct Outcome {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Outcome {
    pub fn of(command: &mut Command) -> Self {
        let output = command.stdin(Stdio::null()).output().unwrap();
        Self {
            code: output.status.code().expect("killed by a signal"),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }

    /// Asserts the exit status.
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(
            self.code, code,
            "stdout:\n{}\nstderr:\n{}",
            self.stdout, self.stderr
        );
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:?}"))
    }
}

/// The memory that a process holds.
#[cfg(target_os = "linux")]
pub fn resident_mib(child: &std::process::Child) -> usize {
    let status = fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap();
    let (_, rest) = status.split_once("VmRSS:").unwrap();
    let kib = rest.split_whitespace().next().unwrap();
    kib.parse::<usize>().unwrap() >> 10
}
