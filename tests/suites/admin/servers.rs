//! Real servers on loopback, stopped when dropped.

use std::{
    fs::File,
    process::{Child, Stdio},
};

use super::*;

/// The user `tester` with the password `open sesame`.
const HTPASSWD: &str = "tester:$2y$04$prompthosttestsaltsalevOyZNVLAFb1i07py4uSW9//4VCD4wvi";

pub struct Server {
    child: Child,
    /// Host and port.
    pub address: String,
}

impl Server {
    /// A registry that wants the login which [`log_in`] stores.
    pub fn registry(project: &Project) -> Self {
        project.write("htpasswd", HTPASSWD);
        let auth = json!({ "htpasswd": { "realm": "tests", "path": project.path("htpasswd") } });
        Self::registry_with(project, auth)
    }

    /// The same, but the login buys a token from a service of its own, as at public registries.
    pub fn registry_with_tokens(project: &Project) -> (Self, Backend) {
        use base64::prelude::*;
        let new = "req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=tokens -keyout jwt.key -out jwt.pem";
        Outcome::of(&mut tool(project, "openssl", new)).exits(0);
        let pem = fs::read_to_string(project.path("jwt.pem")).unwrap();
        let certificate: String = pem.lines().filter(|it| !it.starts_with('-')).collect();
        let tokens = ["pull", "pull,push"].map(|actions| {
            let header = json!({ "alg": "RS256", "x5c": [certificate] });
            let access = json!({ "type": "repository", "name": "a", "actions": Vec::from_iter(actions.split(',')) });
            let claims = json!({ "iss": "tests", "aud": "tests", "exp": u32::MAX, "access": [access] });
            let parts = [header, claims].map(|it| BASE64_URL_SAFE_NO_PAD.encode(it.to_string()));
            project.write("message", parts.join("."));
            let mut sign = tool(project, "openssl", "dgst -sha256 -sign jwt.key message");
            let signature = BASE64_URL_SAFE_NO_PAD.encode(sign.output().unwrap().stdout);
            json!({ "token": format!("{}.{signature}", parts.join(".")) }).to_string()
        });
        let login = format!("Basic {}", BASE64_STANDARD.encode("tester:open sesame"));
        let service = Backend::start(move |request| match request.target.contains("push") {
            false => reply(200, &[], &tokens[0]),
            true if request.headers.get("authorization") == Some(&login) => {
                reply(200, &[], &tokens[1])
            }
            true => reply(401, &[], ""),
        });
        let token = json!({
            "realm": service.url("/token"),
            "service": "tests",
            "issuer": "tests",
            "rootcertbundle": project.path("jwt.pem"),
        });
        (
            Self::registry_with(project, json!({ "token": token })),
            service,
        )
    }

    fn registry_with(project: &Project, auth: Value) -> Self {
        let settings = json!({
            "version": "0.1",
            "storage": { "filesystem": { "rootdirectory": project.path("registry") } },
            "http": { "addr": "127.0.0.1:0" },
            "auth": auth,
        });
        project.write("registry.yml", settings.to_string());
        let command = tool(project, "docker-registry", "serve registry.yml");
        Self::start(project, command, "listening on ")
    }

    /// Serves each file of the project as a whole HTTP response, under the authority `ca.pem`.
    pub fn https(project: &Project) -> Self {
        let new = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2";
        for args in [
            format!("{new} -subj /CN=authority -keyout ca.key -out ca.pem"),
            format!(
                "{new} -subj /CN=server -keyout tls.key -out tls.pem -CA ca.pem -CAkey ca.key \
                 -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE"
            ),
        ] {
            Outcome::of(&mut tool(project, "openssl", &args)).exits(0);
        }
        let args =
            "s_server -accept 127.0.0.1:0 -cert tls.pem -key tls.key -HTTP -http_server_binmode";
        Self::start(project, tool(project, "openssl", args), "ACCEPT ")
    }

    fn start(project: &Project, mut command: Command, before_address: &str) -> Self {
        let path = project.path("server.log");
        let log = File::create(&path).unwrap();
        command
            .stdin(Stdio::null())
            .stdout(log.try_clone().unwrap())
            .stderr(log);
        let child = command
            .spawn()
            .unwrap_or_else(|error| panic!("install {command:?}: {error}"));
        let mut server = Self {
            child,
            address: String::new(),
        };
        eventually("the server listens", || {
            let log = fs::read_to_string(&path).unwrap();
            let address = log
                .split_once(before_address)
                .and_then(|(_, rest)| rest.split_once(['"', '\n']));
            server.address = address.unwrap_or_default().0.to_owned();
            address.is_some()
        });
        server
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// Stores the registry's login as `docker login` does.
pub fn log_in(project: &Project, registry: &Server) {
    use base64::prelude::*;
    let login = json!({ "auth": BASE64_STANDARD.encode("tester:open sesame") });
    project.write(
        "docker/config.json",
        json!({ "auths": { &registry.address: login } }).to_string(),
    );
}

/// The binary, with only the project's Docker and Podman logins and no proxy.
pub fn online(project: &Project, args: &[&str]) -> Command {
    let mut command = project.command(args);
    command
        .env("DOCKER_CONFIG", project.path("docker"))
        .env_remove("REGISTRY_AUTH_FILE")
        .env("XDG_RUNTIME_DIR", project.path("run"))
        .env("NO_PROXY", "127.0.0.1");
    command
}
