//! Real git repositories, and servers for them on loopback.

use std::{
    io::{BufRead, BufReader, Read, Write},
    net::{TcpListener, TcpStream},
    path::PathBuf,
    process::Stdio,
    thread,
};

use base64::prelude::*;

use super::*;

pub const PASSWORD: &str = "open-sesame-42";

/// A project whose folder `acme/prompts.git` is a repository with a work tree.
pub struct Repository(pub Project);

impl Repository {
    pub fn new() -> Self {
        Self::with_hash("sha1")
    }

    pub fn with_hash(hash: &str) -> Self {
        let repository = Self(Project::new(""));
        repository.0.write("gitconfig", "");
        fs::create_dir_all(repository.folder()).unwrap();
        repository.git(&format!(
            "init --initial-branch=main --object-format={hash}"
        ));
        repository
    }

    /// With one commit, whose prompt `greet` says "Hello, one.".
    pub fn greeting() -> (Self, String) {
        let repository = Self::new();
        let first = repository.greet("one");
        (repository, first)
    }

    pub fn folder(&self) -> PathBuf {
        self.0.path("forge/acme/prompts.git")
    }

    pub fn url(&self) -> String {
        format!("git+file://{}", self.folder().display())
    }

    /// Keeps this machine's git settings and proxies out.
    fn isolate<'a>(&self, command: &'a mut Command) -> &'a mut Command {
        command
            .env("GIT_CONFIG_GLOBAL", self.0.path("gitconfig"))
            .env("GIT_CONFIG_NOSYSTEM", "1")
            .env("no_proxy", "127.0.0.1")
            .env("TMPDIR", self.scratch())
            .env_remove("GIT_ASKPASS")
    }

    pub fn scratch(&self) -> PathBuf {
        fs::create_dir_all(self.0.path("tmp")).unwrap();
        self.0.path("tmp")
    }

    #[track_caller]
    pub fn git(&self, words: &str) -> String {
        let mut git = Command::new("git");
        git.args([
            "-c",
            "user.name=Tests",
            "-c",
            "user.email=tests@example.com",
        ]);
        git.args(words.split(' ')).current_dir(self.folder());
        Outcome::of(self.isolate(&mut git))
            .exits(0)
            .stdout
            .trim()
            .into()
    }

    pub fn write(&self, path: &str, contents: impl AsRef<[u8]>) {
        self.0
            .write(&format!("forge/acme/prompts.git/{path}"), contents);
    }

    pub fn commit(&self, subject: &str) -> String {
        self.git("add --all");
        self.git(&format!("commit --allow-empty --message={subject}"));
        self.git("rev-parse HEAD")
    }

    pub fn greet(&self, word: &str) -> String {
        self.write("commands/greet.md", format!("Hello, {word}."));
        self.commit(&format!("say-{word}"))
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = self.0.command(args);
        self.isolate(&mut command);
        command
    }

    pub fn run(&self, args: &[&str]) -> Outcome {
        Outcome::of(&mut self.command(args))
    }

    #[track_caller]
    pub fn names(&self) -> Vec<String> {
        let list = self.run(&["list", "--json"]).exits(0).json();
        each(&list["prompts"], "name")
            .into_iter()
            .map(Into::into)
            .collect()
    }

    #[track_caller]
    pub fn assert_greets(&self, word: &str) {
        let result = self.run(&["get", "greet", "--json"]).exits(0).json();
        assert_eq!(first_text(&result), format!("Hello, {word}."));
    }

    /// Has git fetch the URLs that start with `public` from `real`.
    pub fn redirect(&self, public: &str, real: &str) {
        self.git(&format!(
            "config --global --add url.{real}.insteadOf {public}"
        ));
    }

    /// Runs `git http-backend` for the user `tester`. Returns the host and port. A response that
    /// carries a pack stops halfway until `gate` is open.
    pub fn serve_http(&self, gate: &Gate) -> String {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = listener.local_addr().unwrap().to_string();
        let (root, gate) = (self.0.path("forge"), gate.clone());
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let (root, gate) = (root.clone(), gate.clone());
                thread::spawn(move || answer(stream, &root, &gate));
            }
        });
        address
    }
}

fn answer(mut stream: TcpStream, root: &std::path::Path, gate: &Gate) -> Option<()> {
    let mut reader = BufReader::new(stream.try_clone().ok()?);
    let lines = reader.by_ref().lines().map_while(Result::ok);
    let head = Vec::from_iter(lines.take_while(|line| !line.is_empty()));
    let header = |name: &str| {
        head.iter()
            .find_map(|it| it.strip_prefix(&format!("{name}: ")))
    };
    let mut body = vec![0; header("Content-Length").map_or(0, |it| it.parse().unwrap())];
    reader.read_exact(&mut body).ok()?;
    let login = format!(
        "Basic {}",
        BASE64_STANDARD.encode(format!("tester:{PASSWORD}"))
    );
    if header("Authorization") != Some(&login) {
        let challenge = [
            ("WWW-Authenticate", "Basic realm=\"git\""),
            ("Connection", "close"),
        ];
        return stream.write_all(reply(401, &challenge, "").as_bytes()).ok();
    }
    let [method, target, _] = Vec::from_iter(head[0].split(' '))[..] else {
        return None;
    };
    let (path, query) = target.split_once('?').unwrap_or((target, ""));
    let mut backend = Command::new("git");
    backend
        .arg("http-backend")
        .env("GIT_PROJECT_ROOT", root)
        .envs([
            ("GIT_HTTP_EXPORT_ALL", "1"),
            ("REQUEST_METHOD", method),
            ("PATH_INFO", path),
            ("QUERY_STRING", query),
            ("CONTENT_TYPE", header("Content-Type").unwrap_or_default()),
            (
                "HTTP_CONTENT_ENCODING",
                header("Content-Encoding").unwrap_or_default(),
            ),
            ("GIT_PROTOCOL", header("Git-Protocol").unwrap_or_default()),
        ]);
    let mut backend = backend
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    backend.stdin.take().unwrap().write_all(&body).unwrap();
    let output = backend.wait_with_output().unwrap().stdout;
    let response = [b"HTTP/1.1 200 OK\r\nConnection: close\r\n", &output[..]].concat();
    let (first, second) = response.split_at(response.len() * 3 / 4);
    stream.write_all(first).ok()?;
    if output.windows(4).any(|it| it == b"PACK") {
        gate.wait();
    }
    stream.write_all(second).ok()
}

pub fn open_gate() -> Gate {
    let gate = Gate::default();
    gate.open();
    gate
}

/// Whether any file below `folder` holds `text`.
pub fn holds(folder: &std::path::Path, text: &str) -> bool {
    let mut entries = fs::read_dir(folder).into_iter().flatten();
    entries.any(|entry| match entry.unwrap().path() {
        path if path.is_dir() => holds(&path, text),
        path => String::from_utf8_lossy(&fs::read(path).unwrap()).contains(text),
    })
}
