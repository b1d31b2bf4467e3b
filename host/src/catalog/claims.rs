//! Which plugin a URI leads to.

use std::{
    borrow::Cow,
    collections::{BTreeSet, HashMap},
    sync::Arc,
};

use super::{
    Catalog, Clash, ClashKind,
    listing::{Listed, Listing},
    prefix_map::PrefixMap,
    seat::{Item, Match, Seat},
    split_qualifier,
};
use crate::{
    model::{
        Caller, Error, ErrorKind, MAX_URI, Resource, Result, Template,
        text::{quoted, some_of},
    },
    uri_template::{self, scheme},
};

/// The plugins that claim each fixed URI and each template's literal start.
#[derive(Default)]
pub struct Claims {
    fixed: HashMap<Vec<u8>, BTreeSet<usize>>,
    starts: PrefixMap<BTreeSet<usize>>,
}

/// A URI traced to its plugin.
pub struct Located {
    pub seat: usize,
    /// As the plugin spells it.
    pub uri: String,
    pub found: Match,
}

impl Claims {
    /// Marks the claims that have to be served under a qualified scheme.
    pub fn merge(
        seats: &mut [Seat],
        plugins: &HashMap<String, usize>,
        clashes: &mut Vec<Clash>,
    ) -> Self {
        let mut all = Self::default();
        let mut bare = Vec::new();
        let mut reserved = Vec::new();
        for (id, seat) in seats.iter().enumerate() {
            let schemes: BTreeSet<_> = seat
                .claims
                .iter()
                .map(|claim| scheme(seat.text(claim.item)))
                .collect();
            for (index, claim) in seat.claims.iter().enumerate() {
                let text = seat.text(claim.item);
                let owner = split_qualifier(plugins, scheme(text), '+')
                    .filter(|(owner, rest)| *owner != id || schemes.contains(rest));
                if let Some((owner, _)) = owner {
                    clashes.push(Clash::new(ClashKind::Uri, text, seats, [id, owner]));
                    reserved.push((id, index));
                    continue;
                }
                let is_fixed = matches!(claim.item, Item::Fixed(_));
                let key =
                    comparable(if is_fixed { text } else { literal_start(text) }).into_owned();
                let owners = if is_fixed {
                    all.fixed.entry(key.clone()).or_default()
                } else {
                    all.starts.entry(&key)
                };
                owners.insert(id);
                bare.push((id, index, is_fixed, key));
            }
        }

        // Under each start, the plugins whose claims it covers. More than one makes it contested.
        let mut covered: HashMap<&[u8], BTreeSet<usize>> = HashMap::new();
        for (id, _, _, key) in &bare {
            for (start, _) in all.starts.prefixes_of(key) {
                covered.entry(start).or_default().insert(*id);
            }
        }
        let equal = all
            .fixed
            .iter()
            .map(|(key, owners)| (key.as_slice(), owners));
        for (key, ids) in covered.iter().map(|(key, ids)| (*key, ids)).chain(equal) {
            if ids.len() > 1 {
                clashes.push(Clash::new(
                    ClashKind::Uri,
                    &String::from_utf8_lossy(key),
                    seats,
                    ids.iter().copied(),
                ));
            }
        }
        for (id, index, is_fixed, key) in &bare {
            let own = if *is_fixed {
                &all.fixed[key]
            } else {
                &covered[key.as_slice()]
            };
            let mut rivals = all
                .starts
                .prefixes_of(key)
                .flat_map(|(_, owners)| owners)
                .chain(own);
            seats[*id].claims[*index].qualified = rivals.any(|rival| rival != id);
        }
        for (id, index) in reserved {
            let claim = &mut seats[id].claims[index];
            (claim.qualified, claim.reserved) = (true, true);
        }
        for seat in seats {
            seat.has_qualified_claims = seat.claims.iter().any(|claim| claim.qualified);
        }
        all
    }

    /// The plugins that may have a claim on this bare URI or template.
    fn candidates(&self, text: &str) -> BTreeSet<usize> {
        let key = comparable(text);
        let owners = self.starts.prefixes_of(&key).map(|(_, owners)| owners);
        owners
            .chain(self.fixed.get(&*key))
            .flatten()
            .copied()
            .collect()
    }
}

pub fn listings(seats: &[Seat]) -> (Listing<Resource>, Listing<Template>) {
    let (mut resources, mut templates) = (Vec::new(), Vec::new());
    for (id, seat) in seats.iter().enumerate() {
        for claim in &seat.claims {
            let text = seat.public_text(claim);
            match claim.item {
                Item::Fixed(index) => resources.push(Listed::new(seats, id, index, &text)),
                Item::Template(index) => templates.push(Listed::new(seats, id, index, &text)),
            }
        }
    }
    (
        Listing::new(seats, resources),
        Listing::new(seats, templates),
    )
}

impl Catalog {
    /// The plugin and claim that serve a URI as clients spell it.
    pub(super) fn locate(&self, caller: &Caller, uri: &str) -> Result<Located> {
        if uri.len() > MAX_URI {
            return Err(Error::invalid(format!(
                "a URI may have at most {MAX_URI} bytes"
            )));
        }
        let route = |seat: &Seat, uri: &str| {
            seat.route(uri)
                .map(|found| (seat.claims[found.claim].reserved, found))
        };
        let lower_scheme =
            || Some(scheme(uri)).filter(|scheme| scheme.contains(|c: char| c.is_ascii_uppercase()));
        if let Some((seat, uri, found)) = self.resolve(caller, uri, route)? {
            Ok(Located {
                seat,
                uri: uri.to_owned(),
                found,
            })
        } else if let Some(scheme) = lower_scheme() {
            // Schemes ignore letter case.
            let lower = scheme.to_ascii_lowercase() + &uri[scheme.len()..];
            self.locate(caller, &lower)
        } else {
            Err(not_found(uri))
        }
    }

    /// The template, by its index in its plugin's manifest, that clients know by this text.
    pub(super) fn find_template(
        &self,
        caller: &Caller,
        text: &str,
    ) -> Result<Option<(&Arc<Seat>, usize)>> {
        let find = |seat: &Seat, text: &str| match seat.claim_of_template(text)? {
            claim @ &super::seat::Claim {
                item: Item::Template(index),
                ..
            } => Some((claim.reserved, index)),
            _ => None,
        };
        Ok(self
            .resolve(caller, text, find)?
            .map(|(id, _, index)| (&self.seats[id], index)))
    }

    /// Tries the qualified form, then the bare one, which must lead to a single plugin. `find`
    /// looks in one plugin, and also says whether what it found is out of reach by its bare form.
    fn resolve<'t, T>(
        &self,
        caller: &Caller,
        text: &'t str,
        find: impl Fn(&Seat, &str) -> Option<(bool, T)>,
    ) -> Result<Option<(usize, &'t str, T)>> {
        let qualifier = self.qualifier(caller, text, '+');
        if let Some((id, rest)) = qualifier
            && let Some((_, found)) = find(&self.seats[id], rest)
        {
            return Ok(Some((id, rest, found)));
        }
        let candidates = self.claims.candidates(text).into_iter();
        let mut offers: Vec<_> = candidates
            .filter_map(|id| {
                find(&self.seats[id], text)
                    .filter(|(reserved, _)| !reserved)
                    .map(|(_, found)| (id, found))
            })
            .collect();
        let contested = offers.len() > 1;
        offers.retain(|(id, _)| self.seats[*id].is_open_to(caller));
        if contested && !offers.is_empty() {
            let choices = offers
                .iter()
                .map(|(id, _)| quoted(&self.seats[*id].qualify(text)));
            return Err(Error::invalid(format!(
                "{} needs its plugin's name; ask for {}",
                quoted(text),
                some_of(choices)
            )));
        }
        if let (Some((id, _)), true) = (qualifier, offers.is_empty()) {
            self.seats[id].member()?;
        }
        Ok(offers.pop().map(|(id, found)| (id, text, found)))
    }
}

pub fn not_found(uri: &str) -> Error {
    Error::new(
        ErrorKind::NotFound,
        format!("no resource has the URI {}", quoted(uri)),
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
