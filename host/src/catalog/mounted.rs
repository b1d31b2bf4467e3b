//! One plugin's place in a catalog: what it shows, and how its URIs are spelled outside.

use std::{borrow::Cow, cmp::Reverse, collections::HashMap, sync::Arc};

use prompthost_core::{
    declared::Declarations,
    long_work,
    model::{Caller, Error, ErrorKind, MAX_URI, Manifest, Result, Values},
    uri_template,
};
use tokio::time::Instant;

use super::{
    entry::{Entry, Failure},
    hide::Hide,
    prefix_map::PrefixMap,
    validated::ValidatedPlugin,
};
use crate::sandbox::{Call, Context};

/// Templates tried for one URI, times their variables, times its bytes: under a second's work.
const MAX_MATCHING_STEPS: usize = 64 << 20;
/// Only a wildcard matches it.
const ANY_VALUE: &str = "\u{1}";

pub struct MountedPlugin {
    pub entry: Entry,
    /// For a plugin that failed, the last known ones.
    pub declarations: Arc<Declarations>,
    pub hide: Hide,
    /// The most variables that one of its templates has.
    widest_template: usize,
    /// Its prompts that are not hidden, by their prefixed names.
    pub prompts: HashMap<String, usize>,
    /// Its fixed URIs and templates that are not hidden.
    pub claims: Vec<Claim>,
    fixed: HashMap<Vec<u8>, usize>,
    /// The best match first.
    templates: PrefixMap<Vec<usize>>,
    template_texts: HashMap<String, usize>,
    pub has_qualified_claims: bool,
}

pub struct Claim {
    pub item: Item,
    /// Whether it is served under `<plugin>+<scheme>`.
    pub qualified: bool,
    /// Whether its own spelling is a qualified form, and so never leads to it.
    pub reserved: bool,
}

/// An index into the manifest.
#[derive(Clone, Copy)]
pub enum Item {
    Fixed(usize),
    Template(usize),
}

/// The claim that a URI matched.
pub struct Match {
    pub claim: usize,
    pub variables: Values,
}

impl MountedPlugin {
    pub fn new(mut entry: Entry) -> Self {
        let hide = Hide::new(&entry.name, &entry.exposure.hide);
        if hide.is_broken() {
            let cause =
                "its `hide` list is too large to apply; use fewer or simpler globs".to_owned();
            tracing::error!("plugin {:?} is not served: {cause}", entry.name);
            entry.state = Err(Failure {
                cause,
                last_known: None,
            });
        }
        let declarations = match &entry.state {
            Ok(validated) => validated.declarations.clone(),
            Err(failure) => {
                let last = failure
                    .last_known
                    .clone()
                    .and_then(|last| Declarations::new(last).ok());
                Arc::new(last.unwrap_or_default())
            }
        };
        let mut mount = Self {
            hide,
            widest_template: declarations
                .routes
                .iter()
                .map(|it| it.variables.len())
                .max()
                .unwrap_or(0),
            entry,
            declarations: declarations.clone(),
            prompts: HashMap::with_capacity(declarations.manifest.prompts.len()),
            claims: Vec::new(),
            fixed: HashMap::new(),
            templates: PrefixMap::default(),
            template_texts: HashMap::new(),
            has_qualified_claims: false,
        };
        mount.index(&declarations);
        mount
    }

    fn index(&mut self, declarations: &Declarations) {
        let manifest = &declarations.manifest;
        for (index, prompt) in manifest.prompts.iter().enumerate() {
            let name = [self.entry.exposure.prefix.as_str(), &prompt.name].concat();
            if !self.hide.prompt(&prompt.name) && !self.hide.prompt(&name) {
                self.prompts.insert(name, index);
            }
        }
        let claim = |item| Claim {
            item,
            qualified: false,
            reserved: false,
        };
        for (index, resource) in manifest.resources.iter().enumerate() {
            if !self.hide.uri(&resource.uri) {
                self.fixed
                    .insert(comparable(&resource.uri).into_owned(), self.claims.len());
                self.claims.push(claim(Item::Fixed(index)));
            }
        }
        let mut templates: Vec<_> = (0..manifest.templates.len()).collect();
        templates.sort_by_cached_key(|index| rank(declarations, *index));
        for index in templates {
            let text = &manifest.templates[index].uri_template;
            if !self.hide.uri(text) {
                self.templates
                    .entry(&comparable(literal_start(text)))
                    .push(self.claims.len());
                self.template_texts.insert(text.clone(), self.claims.len());
                self.claims.push(claim(Item::Template(index)));
            }
        }
    }

    /// Whether `hide` names the resource that these values of a template stand for, as the plugin
    /// would get them. A variable that is required and has no value stands for any.
    pub fn hides_values(&self, template: usize, values: &Values) -> bool {
        if self.hide.is_empty() {
            return false;
        }
        let (rules, route) = (
            &self.declarations.rules,
            &self.declarations.routes[template],
        );
        let (mut given, mut with_defaults, mut without_defaults) =
            (Values::new(), Values::new(), Values::new());
        for variable in &route.variables {
            let pair = |value: &str| (variable.name.clone(), value.to_owned());
            let own = values.iter().filter(|(name, _)| *name == variable.name);
            let own =
                own.map(|(_, it)| pair(rules.check(variable, it.clone()).as_ref().unwrap_or(it)));
            let mut own: Values = own.collect();
            if own.is_empty() && variable.is_required() {
                own.push(pair(ANY_VALUE));
            }
            let default = variable.default.as_deref().map(pair);
            with_defaults.extend(
                own.iter()
                    .cloned()
                    .chain(default.clone().filter(|_| own.is_empty())),
            );
            without_defaults.extend(
                own.iter()
                    .filter(|it| Some(*it) != default.as_ref())
                    .cloned(),
            );
            given.append(&mut own);
        }
        [given, with_defaults, without_defaults]
            .iter()
            .any(|it| self.hide.uri(&route.template.expand(it)))
    }

    /// Whether `hide` names this URI or the resource that it leads to.
    pub fn hides_uri(&self, uri: &str) -> bool {
        !self.hide.is_empty()
            && (self.hide.uri(uri) || self.matching(uri).is_some_and(|it| self.hides_match(&it)))
    }

    fn hides_match(&self, found: &Match) -> bool {
        matches!(self.claims[found.claim].item, Item::Template(index) if self.hides_values(index, &found.variables))
    }

    pub fn name(&self) -> &str {
        &self.entry.name
    }

    pub fn manifest(&self) -> &Manifest {
        &self.declarations.manifest
    }

    pub fn is_open_to(&self, caller: &Caller) -> bool {
        caller.may_use(self.entry.exposure.allow.as_deref())
    }

    /// The running plugin, or the error that says it is not.
    pub fn validated(&self) -> Result<&ValidatedPlugin> {
        self.entry.state.as_deref().map_err(|_| {
            let cause = "it failed to load; the server's log and `prompthost validate` say why";
            Error::new(
                ErrorKind::Unavailable,
                format!("plugin \"{}\" is unavailable: {cause}", self.name()),
            )
        })
    }

    /// The terms for a request that starts now.
    pub fn call(self: &Arc<Self>, validated: &ValidatedPlugin, caller: &Caller) -> Call {
        let deadline = Instant::now() + validated.plugin.limits().time;
        Call {
            context: Some(self.clone()),
            owner: caller.owner(),
            deadline,
            follow_up: false,
        }
    }

    /// A claim as the plugin wrote it.
    pub fn text(&self, item: Item) -> &str {
        match item {
            Item::Fixed(index) => &self.manifest().resources[index].uri,
            Item::Template(index) => &self.manifest().templates[index].uri_template,
        }
    }

    pub fn claim_of_template(&self, text: &str) -> Option<&Claim> {
        self.template_texts
            .get(text)
            .map(|claim| &self.claims[*claim])
    }

    /// The best of its claims for a URI as the plugin spells it.
    pub fn route(&self, uri: &str) -> Option<Match> {
        let found = self.matching(uri)?;
        (!self.hide.uri(uri) && !self.hides_match(&found)).then_some(found)
    }

    fn matching(&self, uri: &str) -> Option<Match> {
        if uri.len() > MAX_URI {
            return None;
        }
        let key = comparable(uri);
        if let Some(claim) = self.fixed.get(&*key) {
            return Some(Match {
                claim: *claim,
                variables: Values::new(),
            });
        }
        let try_claim = |claim: &usize| {
            let Item::Template(index) = self.claims[*claim].item else {
                return None;
            };
            Some(Match {
                claim: *claim,
                variables: self.declarations.routes[index].template.matches(uri)?,
            })
        };
        let groups = || self.templates.prefixes_of(&key).map(|(_, claims)| claims);
        let steps = groups().map(Vec::len).sum::<usize>() * (self.widest_template + 1) * uri.len();
        if steps > MAX_MATCHING_STEPS {
            return None;
        }
        long_work::run(steps > long_work::MANY_BYTES, || {
            let found = groups().filter_map(|claims| claims.iter().find_map(try_claim));
            found.min_by_key(|found| found.claim)
        })
    }

    pub fn qualify(&self, uri: &str) -> String {
        format!("{}+{uri}", self.name())
    }

    /// The plugin's own spelling of a URI that a client may have got from it.
    pub fn localize(&self, uri: &mut String) {
        let rest = uri
            .strip_prefix(self.name())
            .and_then(|rest| rest.strip_prefix('+'));
        if let Some(rest) = rest.filter(|rest| self.route(rest).is_some()) {
            *uri = rest.to_owned();
        }
    }

    pub fn public_text(&self, claim: &Claim) -> Cow<'_, str> {
        let text = self.text(claim.item);
        if claim.qualified {
            self.qualify(text).into()
        } else {
            text.into()
        }
    }
}

impl Context for MountedPlugin {
    fn settings(&self) -> &str {
        self.entry
            .state
            .as_ref()
            .map_or("{}", |validated| &validated.settings)
    }

    fn publish(&self, uri: &mut String) {
        if self.has_qualified_claims
            && self
                .route(uri)
                .is_some_and(|found| self.claims[found.claim].qualified)
        {
            *uri = self.qualify(uri);
        }
    }
}

/// Orders templates from the most specific, whatever order they were declared in.
fn rank(declarations: &Declarations, index: usize) -> impl Ord + '_ {
    let text = &declarations.manifest.templates[index].uri_template;
    let catch_alls = text.matches("{+").count() + text.matches('*').count();
    let literals = declarations.routes[index].template.literal_len();
    (
        Reverse(literals),
        catch_alls,
        Reverse(literal_start(text).len()),
        text,
    )
}

/// A template's text before its first variable.
pub fn literal_start(template: &str) -> &str {
    template
        .split_once('{')
        .map_or(template, |(start, _)| start)
}

/// The form in which two spellings of one URI are equal, as templates match them.
pub fn comparable(uri: &str) -> Cow<'_, [u8]> {
    match uri_template::normalize(uri) {
        Some(Cow::Owned(normal)) => normal.into_bytes().into(),
        _ => uri.as_bytes().into(),
    }
}
