//! Which plugins claim each URI.

use std::collections::{BTreeSet, HashMap};

use prompthost_core::{
    model::{Resource, Template},
    uri_template::scheme,
};

use super::{
    clash::{Clash, ClashKind, split_qualifier},
    listing::{Listed, Listing},
    mounted::{Item, MountedPlugin, comparable, literal_start},
    prefix_map::PrefixMap,
};

/// The plugins that claim each fixed URI and each template's literal start.
#[derive(Default)]
pub struct Claims {
    fixed: HashMap<Vec<u8>, BTreeSet<usize>>,
    starts: PrefixMap<BTreeSet<usize>>,
}

impl Claims {
    /// Marks the claims that have to be served under a qualified scheme.
    pub fn merge(
        mounts: &mut [MountedPlugin],
        plugins: &HashMap<String, usize>,
        clashes: &mut Vec<Clash>,
    ) -> Self {
        let mut all = Self::default();
        let mut bare = Vec::new();
        let mut reserved = Vec::new();
        for (id, mount) in mounts.iter().enumerate() {
            let schemes: BTreeSet<_> = mount
                .claims
                .iter()
                .map(|claim| scheme(mount.text(claim.item)))
                .collect();
            for (index, claim) in mount.claims.iter().enumerate() {
                let text = mount.text(claim.item);
                let owner = split_qualifier(plugins, scheme(text), '+')
                    .filter(|(owner, rest)| *owner != id || schemes.contains(rest));
                if let Some((owner, _)) = owner {
                    clashes.push(Clash::new(ClashKind::Uri, text, mounts, [id, owner]));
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
                    mounts,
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
            mounts[*id].claims[*index].qualified = rivals.any(|rival| rival != id);
        }
        for (id, index) in reserved {
            let claim = &mut mounts[id].claims[index];
            (claim.qualified, claim.reserved) = (true, true);
        }
        for mount in mounts {
            mount.has_qualified_claims = mount.claims.iter().any(|claim| claim.qualified);
        }
        all
    }

    /// The plugins that may have a claim on this bare URI or template.
    pub fn candidates(&self, text: &str) -> BTreeSet<usize> {
        let key = comparable(text);
        let owners = self.starts.prefixes_of(&key).map(|(_, owners)| owners);
        owners
            .chain(self.fixed.get(&*key))
            .flatten()
            .copied()
            .collect()
    }
}

pub fn listings(mounts: &[MountedPlugin]) -> (Listing<Resource>, Listing<Template>) {
    let (mut resources, mut templates) = (Vec::new(), Vec::new());
    for (id, mount) in mounts.iter().enumerate() {
        for claim in &mount.claims {
            let text = mount.public_text(claim);
            match claim.item {
                Item::Fixed(index) => resources.push(Listed::new(mounts, id, index, &text)),
                Item::Template(index) => templates.push(Listed::new(mounts, id, index, &text)),
            }
        }
    }
    (
        Listing::new(mounts, resources),
        Listing::new(mounts, templates),
    )
}
