//! The logins that Docker and Podman have stored for registries.

use std::{env, fs::File, path::PathBuf};

use docker_credential::{CredentialRetrievalError as Error, DockerCredential};
use oci_client::secrets::RegistryAuth;

pub struct Credentials {
    pub login: RegistryAuth,
    /// Why a stored login could not be had. A public registry needs none, so it is no error yet.
    pub trouble: Option<String>,
}

/// The first login that any of the files has for `registry`. It blocks.
pub fn find(registry: &str) -> Credentials {
    let servers = match registry {
        "index.docker.io" => &["https://index.docker.io/v1/", "docker.io"][..],
        _ => &[registry],
    };
    let mut trouble = None;
    for (path, server) in files()
        .iter()
        .flat_map(|path| servers.iter().map(move |it| (path, it)))
    {
        let Ok(file) = File::open(path) else { continue };
        let (user, password) = match docker_credential::get_credential_from_reader(file, server) {
            Ok(DockerCredential::UsernamePassword(user, password)) => (user, password),
            // Azure, the main issuer of identity tokens, takes one as the password of this user.
            Ok(DockerCredential::IdentityToken(token)) => {
                ("00000000-0000-0000-0000-000000000000".into(), token)
            }
            Err(error) => {
                trouble = trouble.or(cause(error).map(|it| format!("{}: {it}", path.display())));
                continue;
            }
        };
        return Credentials {
            login: RegistryAuth::Basic(user, password),
            trouble: None,
        };
    }
    Credentials {
        login: RegistryAuth::Anonymous,
        trouble,
    }
}

/// The file that `REGISTRY_AUTH_FILE` names, then Docker's, then Podman's.
fn files() -> Vec<PathBuf> {
    let named = |variable| {
        env::var_os(variable)
            .filter(|it| !it.is_empty())
            .map(PathBuf::from)
    };
    let in_home = |folder| Some(dirs::home_dir()?.join(folder));
    let docker = named("DOCKER_CONFIG").or(in_home(".docker"));
    let podman = [
        named("XDG_RUNTIME_DIR"),
        named("XDG_CONFIG_HOME").or(in_home(".config")),
    ];
    let podman = podman
        .into_iter()
        .flatten()
        .map(|it| it.join("containers/auth.json"));
    let first = [
        named("REGISTRY_AUTH_FILE"),
        docker.map(|it| it.join("config.json")),
    ];
    first.into_iter().flatten().chain(podman).collect()
}

/// A helper's output is left out, since it may hold secrets.
fn cause(error: Error) -> Option<String> {
    Some(match error {
        Error::NoCredentialConfigured | Error::ConfigNotFound => return None,
        Error::HelperFailure { stdout, .. } if stdout.contains("credentials not found") => {
            return None;
        }
        Error::HelperFailure { helper, .. } => format!("its credential helper {helper} failed"),
        Error::HelperCommunicationError => "its credential helper cannot be run; put that \
            docker-credential-* program on PATH, or remove `credsStore` or `credHelpers`"
            .into(),
        Error::MalformedHelperResponse => "its credential helper gave no login".into(),
        Error::ConfigReadError => "it is not valid JSON".into(),
        Error::CredentialDecodingError | Error::CredentialMismatchError => {
            "its entry for this registry is malformed".into()
        }
    })
}
