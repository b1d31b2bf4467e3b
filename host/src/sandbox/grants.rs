//! What a plugin may reach: the part that it both wants and was granted.

use std::collections::{BTreeMap, BTreeSet};

use http::Method;
use parking_lot::Mutex;
use prompthost_core::{
    grants::{
        DirGrant, Grants, HttpGrant,
        policy::{self, Prefix},
    },
    model::{
        Capability, Want,
        text::{escape_block, escape_line, quoted},
    },
};
use prompthost_pack::PROJECT;
use url::Url;

/// Each denial is logged once, and a guest that makes up endless URLs cannot fill the log.
const DENIALS_REMEMBERED: usize = 100;

/// Something that a plugin tried and was refused.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Denial {
    /// Such as `fetch https://example.com/`.
    pub action: String,
    /// Whether it had declared that it wants this, so that a grant would help.
    pub declared: bool,
}

/// A plugin's wants set against its grants.
pub struct Access {
    name: String,
    label: String,
    wants: Vec<Want>,
    grants: Grants,
    /// The folders that it sees.
    pub(super) dirs: BTreeMap<String, DirGrant>,
    denials: Mutex<BTreeSet<Denial>>,
    /// The latest refusal that a grant would have prevented.
    lack: Mutex<Option<String>>,
}

impl Access {
    pub(super) fn new(name: &str, label: &str, wants: &[Want], grants: &Grants) -> Self {
        let mut dirs = grants.dirs.clone();
        let is_wanted = |capability| wants.iter().any(|want| want.capability == capability);
        dirs.retain(|dir, grant| {
            grant.git &= is_wanted(Capability::Git(dir.clone()));
            is_wanted(Capability::Dir(dir.clone()))
        });
        Self {
            name: name.to_owned(),
            label: label.to_owned(),
            wants: wants.to_vec(),
            grants: grants.clone(),
            dirs,
            denials: Mutex::default(),
            lack: Mutex::default(),
        }
    }

    /// Whether the admin granted anything, so that its answers may be private.
    pub fn has_grants(&self) -> bool {
        !self.grants.is_empty()
    }

    /// Whether it is granted a folder or a URL, and so may act with rights that its caller lacks.
    /// The current project does not count, since a server with other callers has none.
    pub fn reaches_outside(&self) -> bool {
        self.grants.dirs.values().any(|dir| dir.path.is_some()) || !self.grants.http.is_empty()
    }

    pub fn embedded_plugins(&self) -> &[String] {
        &self.grants.embeds
    }

    /// The granted prefixes that meet one which it wants.
    pub fn urls_granted_for(&self, wanted: &str) -> impl Iterator<Item = &str> {
        let grants = self.grants.http.iter().filter(move |it| meets(wanted, it));
        grants.map(|grant| grant.url.as_str())
    }

    /// What it wants and gets none of.
    pub fn ungranted(&self) -> impl Iterator<Item = &Want> {
        self.wants.iter().filter(|want| match &want.capability {
            Capability::Dir(name) => !self.dirs.contains_key(name),
            Capability::Git(name) => !self.dirs.get(name).is_some_and(|dir| dir.git),
            Capability::Http { url, .. } => !self.grants.http.iter().any(|grant| meets(url, grant)),
            Capability::Embeds(name) if name == "*" => self.grants.embeds.is_empty(),
            Capability::Embeds(name) => !self.grants.embeds.contains(name),
        })
    }

    /// Grants that have no effect, since it does not want them.
    pub fn unwanted(&self) -> Vec<Capability> {
        let dirs = self
            .grants
            .dirs
            .keys()
            .filter(|name| !self.dirs.contains_key(*name));
        let git = (self.dirs.iter()).filter(|(name, dir)| !dir.git && self.grants.dirs[*name].git);
        let git = git.map(|(name, _)| Capability::Git(name.clone()));
        let http = self
            .grants
            .http
            .iter()
            .filter(|grant| !self.wanted_urls().any(|(url, _)| meets(url, grant)));
        let embeds = self
            .grants
            .embeds
            .iter()
            .filter(|name| !self.wants_embeds(&[name]));
        let http = http.map(|grant| http_capability(&grant.url, &Method::GET));
        let dirs = dirs.cloned().map(Capability::Dir);
        dirs.chain(git)
            .chain(http)
            .chain(embeds.cloned().map(Capability::Embeds))
            .collect()
    }

    /// What it has been refused so far.
    pub fn denials(&self) -> Vec<Denial> {
        self.denials.lock().iter().cloned().collect()
    }

    /// What it last tried and lacked a grant for, if anything since this was last asked.
    pub fn take_lack(&self) -> Option<String> {
        self.lack.lock().take()
    }

    /// Whether it may embed the resources of the plugin enabled as `name`, which calls itself `own_name`.
    pub fn may_embed(&self, name: &str, own_name: &str) -> bool {
        let declared = self.wants_embeds(&[name, own_name]);
        let allowed = declared && self.grants.embeds.iter().any(|granted| granted == name);
        if !allowed {
            let fix = config_lines(&self.name, &Capability::Embeds(name.to_owned()));
            self.deny(format!("embed the resources of \"{name}\""), declared, &fix);
        }
        allowed
    }

    pub(super) fn ungranted_dirs(&self) -> impl Iterator<Item = &str> {
        self.ungranted().filter_map(|want| match &want.capability {
            Capability::Dir(name) => Some(name.as_str()),
            _ => None,
        })
    }

    /// Called when it uses one of those. Gives the words for its caller.
    pub(super) fn deny_dir(&self, name: &str) -> String {
        let fix = config_lines(&self.name, &Capability::Dir(name.into()));
        self.deny(format!("read /{name}"), true, &fix);
        format!(
            "the folder {} is not granted; add it under `dirs` in the plugin's config",
            quoted(name)
        )
    }

    /// What the config says of a folder, wanted or not.
    pub fn granted_dir(&self, name: &str) -> Option<&DirGrant> {
        self.grants.dirs.get(name)
    }

    /// The grant under which it may ask git about a folder.
    pub(super) fn may_ask_git(&self, name: &str) -> Option<&DirGrant> {
        let grant = self.dirs.get(name).filter(|dir| dir.git);
        if grant.is_none() {
            let capability = Capability::Git(name.into());
            let declared = self.wants.iter().any(|it| it.capability == capability);
            let fix = config_lines(&self.name, &capability);
            self.deny(format!("ask git about /{name}"), declared, &fix);
        }
        grant
    }

    /// The grant under which it may send this request: the one with the longest prefix.
    pub(super) fn may_fetch(&self, method: &Method, url: &Url) -> Option<&HttpGrant> {
        let declared = self.wanted_urls().any(|(prefix, methods)| {
            let listed = methods
                .iter()
                .any(|name| name.eq_ignore_ascii_case(method.as_str()));
            (policy::only_reads(method) || listed)
                && (prefix == "*"
                    || Url::parse(prefix).is_ok_and(|prefix| Prefix(&prefix).covers(url)))
        });
        let grant = (self.grants.http.iter())
            .filter(|grant| policy::only_reads(method) || grant.methods.contains(method))
            .filter(|grant| declared && Prefix(&grant.url).covers(url))
            .max_by_key(|grant| grant.url.path().len());
        if grant.is_none() {
            let shown = policy::without_private_parts(url);
            let verb = if policy::only_reads(method) {
                "fetch".into()
            } else {
                format!("{method}")
            };
            let fix = config_lines(&self.name, &http_capability(&shown, method));
            self.deny(format!("{verb} {shown}"), declared, &fix);
        }
        grant
    }

    /// Called when a granted name resolves to an address that is not global.
    pub(super) fn deny_private(&self, grant: &HttpGrant) {
        let lines = config_lines(&self.name, &http_capability(&grant.url, &Method::GET));
        let action = format!("reach {}, which resolves to a private address", grant.url);
        self.deny(action, true, &format!("{lines}\nprivate = true"));
    }

    pub(super) fn http_grants(&self) -> &[HttpGrant] {
        &self.grants.http
    }

    fn wants_embeds(&self, names: &[&str]) -> bool {
        self.wants.iter().any(|want| {
            matches!(&want.capability, Capability::Embeds(name) if name == "*" || names.contains(&name.as_str()))
        })
    }

    fn wanted_urls(&self) -> impl Iterator<Item = (&str, &[String])> {
        self.wants.iter().filter_map(|want| match &want.capability {
            Capability::Http { url, methods, .. } => Some((url.as_str(), methods.as_slice())),
            _ => None,
        })
    }

    fn deny(&self, action: String, declared: bool, fix: &str) {
        let line = format!("{} may not {}", self.label, escape_line(&action));
        if declared {
            *self.lack.lock() = Some(action.clone());
        }
        let mut denials = self.denials.lock();
        if denials.len() >= DENIALS_REMEMBERED || !denials.insert(Denial { action, declared }) {
            return;
        }
        if declared {
            let fix = escape_block(fix).replace('\n', "\n    ");
            tracing::warn!("{line}\n  to allow it, add to prompthost.toml:\n    {fix}");
        } else {
            tracing::warn!(
                "{line}\n  it has not declared that it wants this, so no grant allows it"
            );
        }
    }
}

/// Whether some URL lies under both a wanted prefix and a granted one.
fn meets(wanted: &str, grant: &HttpGrant) -> bool {
    let overlap =
        |wanted: Url| Prefix(&wanted).covers(&grant.url) || Prefix(&grant.url).covers(&wanted);
    wanted == "*" || Url::parse(wanted).is_ok_and(overlap)
}

fn http_capability(url: &Url, method: &Method) -> Capability {
    let methods = if policy::only_reads(method) {
        vec![]
    } else {
        vec![method.to_string()]
    };
    Capability::Http {
        url: url.to_string(),
        methods,
        headers: vec![],
    }
}

/// The config lines that grant `capability` to `plugin`. What the plugin wrote stays inside strings.
pub fn config_lines(plugin: &str, capability: &Capability) -> String {
    // JSON's escapes are TOML's too, and keep a value on one line.
    let string = |text: &str| serde_json::Value::from(text).to_string();
    let key = |name: &str| {
        let bare = |c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '-');
        if !name.is_empty() && name.chars().all(bare) {
            name.to_owned()
        } else {
            string(name)
        }
    };
    match capability {
        Capability::Git(name) => {
            let grant = "{ current = true, git = true }";
            format!("[plugins.{plugin}.dirs]\n{} = {grant}", key(name))
        }
        Capability::Dir(name) if name == PROJECT => {
            format!("[plugins.{plugin}.dirs]\n{name} = {{ current = true }}")
        }
        Capability::Dir(name) => {
            format!(
                "[plugins.{plugin}.dirs]\n{} = \"/path/to/the/folder\"",
                key(name)
            )
        }
        Capability::Embeds(name) => {
            let name = if name == "*" { "other-plugin" } else { name };
            format!("# under [plugins.{plugin}]\nembeds = [{}]", string(name))
        }
        Capability::Http {
            url,
            methods,
            headers,
        } => {
            let url = if url == "*" {
                "https://example.com/path/"
            } else {
                url
            };
            let mut lines = format!("[[plugins.{plugin}.http]]\nurl = {}", string(url));
            if !methods.is_empty() {
                let methods: Vec<_> = methods.iter().map(|method| string(method)).collect();
                lines += &format!("\nmethods = [{}]", methods.join(", "));
            }
            if !headers.is_empty() {
                let header = |name: &String| {
                    let variable = format!("{plugin}_{name}").to_ascii_uppercase();
                    let variable = variable.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
                    format!("{} = \"${{{variable}}}\"", key(name))
                };
                let headers: Vec<_> = headers.iter().map(header).collect();
                lines += &format!("\nheaders = {{ {} }}", headers.join(", "));
            }
            lines
        }
    }
}
