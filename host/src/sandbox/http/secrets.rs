//! Blanks out granted credentials in a response, for backends that echo them.

use bytes::Bytes;
use memchr::memmem;
use prompthost_core::grants::HttpGrant;

use crate::variables;

/// Shorter text would match by chance, and corrupt what the plugin reads.
const SHORTEST: usize = 8;
/// Other granted headers, such as an API's version, hold values that responses rightly repeat.
const CREDENTIAL_WORDS: [&str; 9] = [
    "auth",
    "token",
    "key",
    "secret",
    "cookie",
    "pass",
    "credential",
    "session",
    "signature",
];

/// Masks secrets in a stream of chunks, keeping its length.
pub struct Mask {
    secrets: Vec<Vec<u8>>,
    /// The end of the stream so far, which the next chunk might turn into a secret.
    held: Vec<u8>,
}

impl Mask {
    pub fn new(grants: &[HttpGrant]) -> Self {
        let headers = grants.iter().flat_map(|grant| &grant.headers);
        let variables = headers
            .clone()
            .flat_map(|(_, value)| variables::values_in(value.expose()));
        let secrets = headers
            .filter(|(name, _)| {
                CREDENTIAL_WORDS
                    .iter()
                    .any(|word| name.as_str().contains(word))
            })
            // Without a scheme such as `Bearer`, which a backend may leave out.
            .flat_map(|(_, value)| {
                [value.expose()]
                    .into_iter()
                    .chain(value.expose().rsplit(' ').next())
            })
            .map(str::to_owned)
            .chain(variables)
            .filter(|secret| secret.len() >= SHORTEST)
            .map(String::into_bytes)
            .collect();
        Self {
            secrets,
            held: Vec::new(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.secrets.is_empty()
    }

    pub fn apply(&self, bytes: &mut [u8]) {
        for secret in &self.secrets {
            let starts: Vec<_> = memmem::find_iter(bytes, secret).collect();
            for start in starts {
                bytes[start..start + secret.len()].fill(b'*');
            }
        }
    }

    /// What can be passed on now that `chunk` has come.
    pub fn push(&mut self, chunk: Bytes) -> Bytes {
        let Some(longest) = self.secrets.iter().map(Vec::len).max() else {
            return chunk;
        };
        let mut ready = std::mem::take(&mut self.held);
        ready.extend_from_slice(&chunk);
        self.apply(&mut ready);
        self.held = ready.split_off(ready.len().saturating_sub(longest - 1));
        ready.into()
    }

    pub fn finish(self) -> Bytes {
        self.held.into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use prompthost_core::grants::Secret;

    #[test]
    fn a_secret_is_masked_wherever_the_chunks_split_it() {
        let header = |name: &str, value: &str| (name.parse().unwrap(), Secret::new(value.into()));
        let grant = HttpGrant {
            url: "https://api.example".parse().unwrap(),
            methods: vec![],
            headers: vec![
                header("authorization", "Bearer 0123456789"),
                header("x-version", "2022-11-28"),
            ],
            private: false,
        };
        for size in 1..40 {
            let mut mask = Mask::new(std::slice::from_ref(&grant));
            let mut seen = Vec::new();
            for chunk in b"bad token 0123456789 on 2022-11-28".chunks(size) {
                seen.extend(mask.push(Bytes::copy_from_slice(chunk)));
            }
            seen.extend(mask.finish());
            assert_eq!(seen, b"bad token ********** on 2022-11-28");
        }
    }
}
