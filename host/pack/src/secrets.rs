//! Tells private keys and credential files, which are left out, by their names and their contents.

use std::sync::LazyLock;

use regex::bytes::Regex;

use crate::report::MANIFEST;

fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the patterns in this file are valid")
}

/// Why a file with this name is left out. Hidden files, such as `.env`, never get this far.
pub fn by_name(name: &str) -> Option<String> {
    static NAME: LazyLock<Regex> = LazyLock::new(|| {
        regex(
            r"(?ix-u)^(?:
                id_(?:rsa|dsa|ecdsa|ed25519)(?:_sk)?
              | .+\.(?:env|pem|key|p8|p12|pfx|ppk|jks|keystore|kdbx|keytab|ovpn|tfvars|tfstate)
              | (?:.+[._-])?(?:credentials|secrets?|token)\.(?:json|ya?ml|toml|ini|txt|pickle|pkl)
              | (?:client_secret|service[_-]?account).*\.json
              | credentials | kubeconfig | _?netrc | htpasswd
            )(?:\.(?:bak|old|orig)|~)?$",
        )
    });
    NAME.is_match(name.as_bytes())
        .then(|| reason("it is named like a key or a credentials file"))
}

/// Why a file with these bytes is left out. Prompts about security name these patterns, so only
/// something that could be a real value counts.
pub fn by_content(bytes: &[u8]) -> Option<String> {
    static SECRET: LazyLock<Regex> = LazyLock::new(|| {
        regex(
            r#"(?x-u)
              -----BEGIN[\ A-Z0-9]*\ PRIVATE\ KEY(?:\ BLOCK)?-----(?:\s|\\[rn])+[\w+/=:,.-]{10,}
            | PuTTY-User-Key-File-\d:\ \S+ | AGE-SECRET-KEY-1[A-Z0-9]{50,}
            | untrusted\ comment:\ (?:minisign|rsign|signify)[\ a-z]*\ secret\ key\s+\S{40,}
            | gh[pousr]_[A-Za-z0-9]{36,} | github_pat_\w{60,} | glpat-[\w-]{20,}
            | xox[abpr]-\d{8,}-[\w-]{20,} | sk-(?:ant|proj)-[\w-]{60,} | [sr]k_live_[A-Za-z0-9]{24,}
            | npm_[A-Za-z0-9]{36}
            | (?:aws_secret_access_key|AWS_SECRET_ACCESS_KEY)["']?\ *[=:]\ *["']?[A-Za-z0-9+/]{40}
            | "(?:refresh_token|client_secret)"\ *:\ *"[\w./+~-]{24,}
            "#,
        )
    });
    static PLACEHOLDER: LazyLock<Regex> =
        LazyLock::new(|| regex(r"(?i-u)\.\.\.|xxxx|example|your[_-]|placeholder|redacted"));
    let mut found = SECRET.find_iter(bytes);
    let is_real = found.any(|it| !PLACEHOLDER.is_match(it.as_bytes()));
    is_real.then(|| reason("it holds a private key or a credential"))
}

fn reason(what: &str) -> String {
    format!("{what}; if it may be shared, name it under `allow_secrets` in {MANIFEST}")
}
