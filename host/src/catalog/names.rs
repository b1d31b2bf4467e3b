//! Which plugin a prompt's name leads to.

use std::collections::HashMap;

use prompthost_core::model::Prompt;

use super::{
    clash::{Clash, ClashKind, split_qualifier},
    listing::{Listed, Listing},
    mounted::MountedPlugin,
};

/// The offers for each bare name, as a mount and an index into its prompts.
pub struct Names(pub HashMap<String, Vec<(usize, usize)>>);

impl Names {
    pub fn merge(
        mounts: &[MountedPlugin],
        plugins: &HashMap<String, usize>,
        clashes: &mut Vec<Clash>,
    ) -> (Self, Listing<Prompt>) {
        let mut bare: HashMap<String, Vec<_>> = HashMap::new();
        let mut listed = Vec::new();
        let qualified = |id: usize, name: &str| format!("{}.{name}", mounts[id].name());
        for (id, mount) in mounts.iter().enumerate() {
            for (name, index) in &mount.prompts {
                // A name that reads as a qualified one is kept for the plugin that it names.
                let owner = split_qualifier(plugins, name, '.')
                    .filter(|(owner, rest)| *owner != id || mount.prompts.contains_key(*rest));
                if let Some((owner, _)) = owner {
                    clashes.push(Clash::new(ClashKind::Prompt, name, mounts, [id, owner]));
                    listed.push(Listed::new(mounts, id, *index, &qualified(id, name)));
                } else {
                    bare.entry(name.clone()).or_default().push((id, *index));
                }
            }
        }
        for (name, offers) in &bare {
            if let [(id, index)] = offers[..] {
                listed.push(Listed::new(mounts, id, index, name));
            } else {
                clashes.push(Clash::new(
                    ClashKind::Prompt,
                    name,
                    mounts,
                    offers.iter().map(|offer| offer.0),
                ));
                listed.extend(
                    offers
                        .iter()
                        .map(|(id, index)| Listed::new(mounts, *id, *index, &qualified(*id, name))),
                );
            }
        }
        (Self(bare), Listing::new(mounts, listed))
    }
}
