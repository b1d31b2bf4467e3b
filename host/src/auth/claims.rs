//! What a signed token says: whom it is for, what it permits, and whose it is.

use jsonwebtoken::Header;
use prompthost_core::model::{Caller, Object, text::quoted};
use serde_json::Value;

use super::login::{Fault, Rejection};
use crate::config::OauthConfig;

/// Why a token's claim gives no groups or roles.
#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Gap {
    Absent,
    /// OpenID Connect's distributed claim, which Entra ID sends for a user of over 200 groups.
    Elsewhere,
    /// An object with `roles` somewhere inside.
    TooShallow,
    Unreadable,
}

impl Gap {
    /// `key` is the config key that names `claim`.
    pub fn describe(self, key: &str, claim: &str) -> String {
        let claim = quoted(claim);
        match self {
            Self::Absent => format!("has no claim {claim}, which `{key}` names"),
            Self::Elsewhere => format!(
                "only points to its claim {claim}, as Entra ID's do past 200 groups (overage); \
                 have the issuer send only the groups that are assigned to the application"
            ),
            Self::TooShallow => {
                format!("has its roles deeper inside the claim {claim}; extend `{key}` to them")
            }
            Self::Unreadable => {
                format!("has no list of names in the claim {claim}, which `{key}` names")
            }
        }
    }
}

/// The caller, and why they are in no group if the token does not simply list none.
pub fn judge(
    config: &OauthConfig,
    header: &Header,
    claims: &Object,
) -> Result<(Caller, Option<Gap>), Rejection> {
    if other_type(header, claims).is_some() {
        return Err(Fault::Type.into());
    }
    if !texts(claims.get("aud")).any(|it| is_same_audience(it, &config.audience)) {
        return Err(Fault::Audience.into());
    }
    let scopes = scopes(claims);
    if !config.scopes.iter().all(|it| scopes.contains(&it.as_str())) {
        return Err(Rejection::Scope);
    }
    let roles = names(claims, &config.roles_claim).unwrap_or_default();
    if !config.roles.iter().all(|it| roles.contains(it)) {
        return Err(Rejection::Role);
    }
    // A program's token has a subject, but seldom a name or an email address.
    let user = [&config.user_claim, "sub"]
        .into_iter()
        .find_map(|claim| find(claims, claim)?.as_str().filter(|it| !it.is_empty()))
        .ok_or(Fault::Incomplete)?;
    let groups = names(claims, &config.groups_claim);
    let gap = groups.as_ref().err().copied();
    let caller = Caller::user(format!("oauth:{user}"), groups.unwrap_or_default());
    Ok((caller, gap))
}

/// How a token is marked as something other than an access token, if it is.
///
/// `nonce` and `at_hash` are no such marks: Dex puts both in its access tokens.
pub fn other_type<'a>(header: &'a Header, claims: &'a Object) -> Option<&'a str> {
    // RFC 8725 gives each kind of JWT a type that ends in `+jwt`, and RFC 9068's is `at+jwt`.
    let in_header = header.typ.as_deref().filter(|typ| {
        let typ = typ.to_ascii_lowercase();
        let typ = typ.trim_start_matches("application/");
        match typ.strip_suffix("+jwt") {
            Some(kind) => kind != "at" && !kind.ends_with("-at"),
            None => matches!(typ, "id" | "id_token"),
        }
    });
    // Keycloak says it in the claim `typ`, and Amazon Cognito in `token_use`.
    let kinds = ["id", "serialized-id", "refresh", "offline", "logout"];
    in_header.or_else(|| {
        let mut marks = texts(claims.get("typ")).chain(texts(claims.get("token_use")));
        marks.find(|mark| kinds.iter().any(|kind| kind.eq_ignore_ascii_case(mark)))
    })
}

/// In a URL, neither the case of the scheme and host nor a slash at the end makes a difference.
fn is_same_audience(given: &str, wanted: &str) -> bool {
    let parts = |text: &str| {
        let (scheme, rest) = text.split_once("://")?;
        let rest = rest.strip_suffix('/').unwrap_or(rest);
        let (host, path) = rest.split_at(rest.find(['/', '?']).unwrap_or(rest.len()));
        let origin = format!("{scheme}://{host}").to_ascii_lowercase();
        Some((origin, path.to_owned()))
    };
    given == wanted || parts(given).is_some_and(|given| Some(given) == parts(wanted))
}

/// RFC 9068 has them in `scope`. Entra ID and Okta have them in `scp`, as text and as a list.
pub fn scopes(claims: &Object) -> Vec<&str> {
    let scopes = texts(claims.get("scope").or(claims.get("scp")));
    scopes.flat_map(str::split_ascii_whitespace).collect()
}

/// The groups or roles in the claim at `path`.
pub fn names(claims: &Object, path: &str) -> Result<Vec<String>, Gap> {
    let Some(claim) = find(claims, path).filter(|it| !it.is_null()) else {
        let is_listed = (claims.get("_claim_names")).is_some_and(|it| it.get(path).is_some());
        let is_flagged = path == "groups" && claims.contains_key("hasgroups");
        return Err(match is_listed || is_flagged {
            true => Gap::Elsewhere,
            false => Gap::Absent,
        });
    };
    let has_roles = |value: &Value| value.get("roles").is_some();
    let names: Vec<&str> = match claim {
        // Keycloak's `resource_access` has clients as its keys, and those are no roles.
        Value::Object(map) if has_roles(claim) || map.values().any(has_roles) => {
            return Err(Gap::TooShallow);
        }
        Value::Object(map) => (map.iter())
            .filter(|(_, value)| !matches!(value, Value::Null | Value::Bool(false)))
            .map(|(name, _)| name.as_str())
            .collect(),
        Value::Array(items) if items.is_empty() => Vec::new(),
        _ if texts(Some(claim)).next().is_none() => return Err(Gap::Unreadable),
        _ => texts(Some(claim)).collect(),
    };
    // Keycloak gives a group's path, so `ops` arrives as `/ops`.
    let bare = names.iter().filter_map(|name| name.strip_prefix('/'));
    Ok(bare
        .chain(names.iter().copied())
        .map(String::from)
        .collect())
}

/// A dot in `path` may lead into an object, or be part of a name such as a URL or a client's id.
fn find<'a>(claims: &'a Object, path: &str) -> Option<&'a Value> {
    claims.get(path).or_else(|| {
        path.match_indices('.')
            .find_map(|(at, _)| find(claims.get(&path[..at])?.as_object()?, &path[at + 1..]))
    })
}

/// A claim that is one text or a list of them.
pub fn texts(claim: Option<&Value>) -> impl Iterator<Item = &str> {
    let items = match claim {
        Some(Value::Array(items)) => items,
        Some(claim) => std::slice::from_ref(claim),
        None => &[],
    };
    items.iter().filter_map(Value::as_str)
}
