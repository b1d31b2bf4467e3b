//! Installs each server, writes its configuration and gives the command that starts it.

use std::{
    collections::BTreeMap,
    env,
    fs::{self, File},
    net::SocketAddr,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use anyhow::{Context, Result, ensure};
use serde_json::{Map, json};

use crate::{
    options::Options,
    process::{Cores, output},
    rows::{Content, Server},
    stdio::StdioClient,
    work::{Job, LEGACY, LISTED_PROMPTS, Work, listed_name, packed_body},
};

pub const TOKEN: &str = "a-token-that-only-the-benchmark-uses";

const GUARDS: &str = include_str!("guarded.toml");

pub struct Stage {
    pub cores: Cores,
    bench: PathBuf,
    scratch: PathBuf,
    plugins: PathBuf,
    /// The program that runs each server that takes part.
    programs: BTreeMap<Server, PathBuf>,
    extism_plugin: PathBuf,
}

/// A server with its files in place.
#[derive(Clone)]
pub struct Launch {
    server: Server,
    program: PathBuf,
    arguments: Vec<PathBuf>,
    home: PathBuf,
    pub log: PathBuf,
}

impl Launch {
    /// The server sees a home of its own and none of the user's settings.
    pub fn command(&self) -> Result<Command> {
        let mut command = Command::new(&self.program);
        command
            .args(&self.arguments)
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .stderr(File::create(&self.log)?)
            .env_clear()
            .env("HOME", &self.home);
        let home = self.home.display();
        match self.server {
            Server::Prompthost | Server::Baseline => command.env("BENCH_TOKEN", TOKEN),
            // By default it logs every request, and looks for the user's keyring.
            Server::HyperMcp => command.env("RUST_LOG", "error").env(
                "DBUS_SESSION_BUS_ADDRESS",
                format!("unix:path={home}/no-bus"),
            ),
            Server::TypeScript => command
                .env("NODE_ENV", "production")
                .env("NODE_COMPILE_CACHE", format!("{home}/compile-cache")),
            Server::FastMcp => command
                .env("FASTMCP_CHECK_FOR_UPDATES", "off")
                .env("FASTMCP_TELEMETRY_MODE", "off"),
            Server::Rmcp => &mut command,
        };
        Ok(command)
    }

    /// Has prompthost optimise its plugins now, which a server would do in the background.
    pub fn optimize(&self, cores: &Cores) -> Result<()> {
        if let Server::Prompthost | Server::Baseline = self.server {
            let mut arguments = self.arguments[..2].to_vec();
            arguments.push("validate".into());
            let mut command = Self {
                arguments,
                ..self.clone()
            }
            .command()?;
            cores.release(&mut command);
            output(&mut command)?;
        }
        Ok(())
    }
}

impl Stage {
    /// Installs `servers`, but for hyper-mcp, which is taken from PATH if it is there.
    pub fn prepare(options: &Options, servers: impl Iterator<Item = Server>) -> Result<Self> {
        let bench = Path::new(env!("CARGO_MANIFEST_DIR"))
            .join("..")
            .canonicalize()?;
        let setup = |part| output(Command::new(bench.join("setup")).arg(part)).map(PathBuf::from);
        let given = |path: &Option<PathBuf>, part| path.clone().map_or_else(|| setup(part), Ok);

        let plugins = given(&options.plugins, "plugins")?;
        ensure!(
            plugins.join("bench.wasm").exists(),
            "{} has no bench.wasm",
            plugins.display()
        );
        let mut programs = BTreeMap::new();
        let mut extism_plugin = PathBuf::new();
        for server in servers {
            let program = match server {
                _ if programs.contains_key(&server) => None,
                Server::Prompthost => Some(given(&options.prompthost, "prompthost")?),
                Server::Baseline => options.baseline.clone(),
                Server::TypeScript => Some(setup("typescript")?),
                Server::FastMcp => Some(setup("fastmcp")?),
                Server::Rmcp => Some(setup("rmcp")?),
                Server::HyperMcp => on_path("hyper-mcp"),
            };
            if server == Server::HyperMcp && program.is_some() {
                extism_plugin = setup("extism")?;
            }
            programs.extend(program.map(|program| (server, program)));
        }
        let scratch = bench.join("../../target/bench/servers");
        fs::create_dir_all(&scratch)?;
        let scratch = scratch.canonicalize()?;
        Ok(Self {
            cores: Cores::claim()?,
            bench,
            scratch,
            plugins,
            programs,
            extism_plugin,
        })
    }

    /// Why `server` cannot serve `content` here, if it cannot.
    pub fn lacks(&self, server: Server, content: Content) -> Option<String> {
        match content {
            _ if !self.programs.contains_key(&server) => {
                Some(format!("{} is not on PATH", server.name()))
            }
            Content::Plugin(name) if !self.plugin(name).exists() => {
                Some(format!("{name}.wasm is not built"))
            }
            _ => None,
        }
    }

    pub fn versions(&self) -> Result<Vec<String>> {
        let version = |(&server, program): (&Server, &PathBuf)| {
            let arguments: &[&str] = match server {
                Server::TypeScript => &[
                    "-p",
                    "`TypeScript SDK ${require('./peers/typescript/node_modules/@modelcontextprotocol/server/package.json').version} on Node ${process.versions.node}`",
                ],
                Server::FastMcp => &[
                    "-c",
                    "import importlib.metadata as m, platform as p; print('FastMCP', m.version('fastmcp'), 'on Python', p.python_version())",
                ],
                _ => &["--version"],
            };
            // hyper-mcp makes its log folder even for this.
            let mut command = Command::new(program);
            command.env_clear().env("HOME", self.home(server)?);
            output(command.args(arguments).current_dir(&self.bench))
        };
        // rmcp's is the one in Cargo.lock.
        let programs = self.programs.iter().filter(|it| *it.0 != Server::Rmcp);
        programs.map(version).collect()
    }

    /// `slot` tells apart the servers of one row.
    pub fn launch(
        &self,
        server: Server,
        content: Content,
        address: Option<SocketAddr>,
        slot: usize,
    ) -> Result<Launch> {
        let home = self.home(server)?;
        let mut arguments: Vec<PathBuf> = Vec::new();
        match server {
            Server::Prompthost | Server::Baseline => {
                let config = home.join(format!("{slot}.toml"));
                fs::write(&config, self.prompthost_config(server, content)?)?;
                arguments.extend(["--config".into(), config, "serve".into()]);
                if let Some(address) = address {
                    arguments.extend(["--http".into(), address.to_string().into()]);
                }
            }
            Server::HyperMcp => {
                let config = home.join("config.json");
                fs::write(&config, self.hyper_mcp_config(content)?)?;
                arguments.extend(["--config-file".into(), config]);
            }
            Server::TypeScript => {
                arguments.push(self.bench.join("peers/typescript/server.ts"));
                if let Some(address) = address {
                    arguments.push(format!("--port={}", address.port()).into());
                }
                if content == Content::Listing {
                    let list = home.join("list.json");
                    fs::write(&list, self.listing()?)?;
                    arguments.extend(["--list".into(), list]);
                }
            }
            Server::Rmcp => {}
            Server::FastMcp => {
                let port = address
                    .context("FastMCP is measured over HTTP only")?
                    .port();
                arguments.extend([
                    self.bench.join("peers/fastmcp/server.py"),
                    port.to_string().into(),
                ]);
            }
        }
        let log = home.join(format!("{slot}.log"));
        Ok(Launch {
            server,
            program: self.programs[&server].clone(),
            arguments,
            home,
            log,
        })
    }

    /// Installs the `skills` package, and gives Node and the script that `npx skills` would run.
    pub fn skills_installer(&self) -> Result<[PathBuf; 2]> {
        let node = output(Command::new(self.bench.join("setup")).arg("skills"))?;
        let script = "peers/skills/node_modules/skills/bin/cli.mjs";
        Ok([node.into(), self.bench.join(script)])
    }

    pub fn prompthost(&self) -> &Path {
        &self.programs[&Server::Prompthost]
    }

    /// With no arguments yet.
    pub fn bare(&self, server: Server) -> Result<Launch> {
        let home = self.home(server)?;
        Ok(Launch {
            server,
            program: self.programs[&server].clone(),
            arguments: Vec::new(),
            log: home.join("trial.log"),
            home,
        })
    }

    pub fn home(&self, server: Server) -> Result<PathBuf> {
        let home = self
            .scratch
            .join(server.name().to_lowercase().replace(' ', "-"));
        fs::create_dir_all(&home)?;
        Ok(home)
    }

    pub fn plugin(&self, name: &str) -> PathBuf {
        self.plugins.join(format!("{name}.wasm"))
    }

    fn prompthost_config(&self, server: Server, content: Content) -> Result<String> {
        Ok(match content {
            Content::Plugin(name) => table(name, &self.plugin(name)),
            Content::Guarded => GUARDS.to_owned() + &table("bench", &self.plugin("bench")),
            Content::Copies(count) => {
                let mut config = String::new();
                for (name, file) in self.copies(server, &self.plugin("bench"), count)? {
                    config += &format!("{}prefix = '{name}-'\n", table(&name, &file));
                }
                config
            }
            Content::Listing => {
                let names: Vec<_> = (0..LISTED_PROMPTS).map(listed_name).collect();
                format!(
                    "{}settings.prompts = {}\n",
                    table("echo", &self.plugin("echo")),
                    json!(names)
                )
            }
            Content::Folder(count) => table("packed", &self.pack(server, count)?),
        })
    }

    fn hyper_mcp_config(&self, content: Content) -> Result<String> {
        let files = match content {
            Content::Copies(count) => self.copies(Server::HyperMcp, &self.extism_plugin, count)?,
            _ => vec![("bench".to_owned(), self.extism_plugin.clone())],
        };
        let mut plugins = Map::new();
        for (name, file) in files {
            let mut plugin = json!({ "url": format!("file://{}", file.display()) });
            if content == Content::Listing {
                plugin["runtime_config"] = json!({ "env_vars": { "prompts": self.listing()? } });
            }
            plugins.insert(name, plugin);
        }
        Ok(json!({ "plugins": plugins }).to_string())
    }

    /// The prompts that prompthost lists, as JSON, so that the peers list just the same.
    fn listing(&self) -> Result<String> {
        let (server, content) = (Server::Prompthost, Content::Listing);
        let job = job(server, content, Work::List, LEGACY);
        let command = self.launch(server, content, None, 0)?.command()?;
        Ok(StdioClient::start(command, job.clone())?.ask(job)?["prompts"].to_string())
    }

    /// Copies that differ in a custom section, so that no cache can take one for another.
    fn copies(
        &self,
        server: Server,
        original: &Path,
        count: usize,
    ) -> Result<Vec<(String, PathBuf)>> {
        let folder = self.home(server)?.join("copies");
        fs::create_dir_all(&folder)?;
        let bytes = fs::read(original)?;
        let copy = |number| {
            let name = copy_name(number);
            let length = u8::try_from(name.len())?;
            let file = folder.join(format!("{name}.wasm"));
            fs::write(
                &file,
                [&bytes, &[0, length + 1, length][..], name.as_bytes()].concat(),
            )?;
            Ok((name, file))
        };
        (0..count).map(copy).collect()
    }

    fn pack(&self, server: Server, count: u64) -> Result<PathBuf> {
        let home = self.home(server)?;
        let folder = home.join(format!("prompts-{count}"));
        fs::create_dir_all(&folder)?;
        for number in 0..count {
            let body = packed_body(number, "$ARGUMENTS");
            let text = format!("---\ndescription: Checklist {number}\n---\n{body}\n");
            fs::write(folder.join(format!("prompt-{number}.md")), text)?;
        }
        let file = folder.with_extension("wasm");
        let mut command = Command::new(&self.programs[&server]);
        output(
            command
                .env_clear()
                .env("HOME", home)
                .arg("pack")
                .arg(&folder)
                .arg("-o")
                .arg(&file),
        )?;
        Ok(file)
    }
}

/// The start of a plugin's table in prompthost's config.
pub fn table(name: &str, source: &Path) -> String {
    format!("[plugins.{name}]\nsource = {}\n", json!(source))
}

pub fn copy_name(number: usize) -> String {
    format!("bench{number}")
}

/// `work` under the names that `server` gives to `content`.
pub fn job(server: Server, content: Content, work: Work, revision: &'static str) -> Job {
    let (prefix, recipes) = match (server, content) {
        (_, Content::Copies(_)) => (copy_name(0) + "-", ""),
        (Server::HyperMcp, _) => ("bench-".to_owned(), "recipe://it/bench/"),
        _ => (String::new(), "recipe://it/"),
    };
    Job {
        work,
        revision,
        prefix,
        recipes,
    }
}

fn on_path(program: &str) -> Option<PathBuf> {
    let path = env::var_os("PATH")?;
    env::split_paths(&path)
        .map(|folder| folder.join(program))
        .find(|file| file.is_file())
}
