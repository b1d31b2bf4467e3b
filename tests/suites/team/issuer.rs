//! An OAuth issuer on loopback. OpenSSL signs its tokens, so that our library is not checked against itself.

use std::{
    process::Command,
    sync::{Arc, Mutex},
    time::{SystemTime, UNIX_EPOCH},
};

use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD as BASE64};
use prompthost_tests::*;

pub const AUDIENCE: &str = "https://mcp.example.com/mcp";

pub fn now() -> u64 {
    SystemTime::now()
        .duration_since(UNIX_EPOCH)
        .unwrap()
        .as_secs()
}

pub struct Issuer {
    pub backend: Backend,
    path: String,
    /// `None` while the issuer is failing.
    published: Arc<Mutex<Option<Vec<Value>>>>,
    files: Project,
}

impl Issuer {
    /// Starts with the key `first` published.
    pub fn start() -> Self {
        Self::at("/realm")
    }

    /// One whose URL has this path.
    pub fn at(path: &str) -> Self {
        let own = path.to_owned();
        let metadata = format!(
            "{}/.well-known/openid-configuration",
            path.trim_end_matches('/')
        );
        let published = Arc::new(Mutex::new(None));
        let keys = Arc::clone(&published);
        let backend = Backend::start(move |request| {
            let origin = format!("http://{}", request.headers["host"]);
            let document = match (request.target.as_str(), &*keys.lock().unwrap()) {
                (_, None) => return reply(500, &[], ""),
                (target, _) if target == metadata => {
                    json!({ "issuer": format!("{origin}{own}"), "jwks_uri": format!("{origin}/keys") })
                }
                ("/keys", Some(keys)) => json!({ "keys": keys }),
                _ => return reply(404, &[], ""),
            };
            reply(200, &[], &document.to_string())
        });
        let issuer = Self {
            backend,
            path: path.to_owned(),
            published,
            files: Project::empty(),
        };
        issuer.publish(&["first"]);
        issuer
    }

    pub fn url(&self) -> String {
        self.backend.url(&self.path)
    }

    /// The `[auth.oauth]` table for this issuer.
    pub fn table(&self, extra: &str) -> String {
        format!(
            "[auth.oauth]\nissuer = '{}'\naudience = '{AUDIENCE}'\n{extra}\n",
            self.url()
        )
    }

    pub fn publish(&self, names: &[&str]) {
        let public = |name: &&str| {
            let modulus = self.openssl(&format!("rsa -noout -modulus -in {}", self.key(name)));
            let modulus =
                hex::decode(modulus.trim_ascii().strip_prefix(b"Modulus=").unwrap()).unwrap();
            json!({ "kty": "RSA", "use": "sig", "kid": name, "n": BASE64.encode(modulus), "e": "AQAB" })
        };
        let unknown_kind = json!({ "kty": "future", "kid": "other" });
        // Keycloak publishes a key for encryption beside those for signing.
        let encrypting =
            json!({ "kty": "RSA", "use": "enc", "alg": "RSA-OAEP", "n": "AQAB", "e": "AQAB" });
        *self.published.lock().unwrap() = Some(
            names
                .iter()
                .map(public)
                .chain([unknown_kind, encrypting])
                .collect(),
        );
    }

    pub fn fail(&self) {
        *self.published.lock().unwrap() = None;
    }

    /// A valid token signed with the key `first`, but for `changes` to its claims; null removes one.
    pub fn token(&self, changes: Value) -> String {
        self.signed("first", json!({ "alg": "RS256", "kid": "first" }), changes)
    }

    pub fn signed(&self, key: &str, header: Value, changes: Value) -> String {
        let mut claims =
            json!({ "iss": self.url(), "aud": AUDIENCE, "sub": "user-1", "exp": now() + 600 });
        let fields = claims.as_object_mut().unwrap();
        fields.extend(changes.as_object().unwrap().clone());
        fields.retain(|_, value| !value.is_null());
        let message = format!(
            "{}.{}",
            BASE64.encode(header.to_string()),
            BASE64.encode(claims.to_string())
        );
        self.files.write("message", &message);
        let signature = match header["alg"].as_str().unwrap() {
            "none" => Vec::new(),
            "HS256" => self.openssl("dgst -sha256 -binary -hmac secret message"),
            algorithm => self.openssl(&format!(
                "dgst -sha{} -sign {} message",
                &algorithm[2..],
                self.key(key)
            )),
        };
        format!("{message}.{}", BASE64.encode(signature))
    }

    fn key<'a>(&self, name: &'a str) -> &'a str {
        if !self.files.path(name).exists() {
            self.openssl(&format!("genrsa -out {name} 2048"));
        }
        name
    }

    fn openssl(&self, args: &str) -> Vec<u8> {
        let output = Command::new("openssl")
            .args(args.split(' '))
            .current_dir(self.files.path(""))
            .output()
            .unwrap();
        assert!(output.status.success(), "{output:?}");
        output.stdout
    }
}
