//! The prompts with all that belongs to each, for those who copy them out of the server.

use std::collections::BTreeMap;

use prompthost_core::model::{Caller, Prompt, sha256};

use super::{entry::Entry, merged::Catalog};

pub struct Offer<'a> {
    /// As the catalog lists it.
    pub name: &'a str,
    /// As its plugin declared it.
    pub prompt: &'a Prompt,
    pub entry: &'a Entry,
    /// For a skill, its files that are not hidden, by the URIs that its plugin gives them.
    pub files: Vec<&'a str>,
}

impl Catalog {
    /// Those of every plugin that has loaded.
    pub fn offers(&self) -> Vec<Offer<'_>> {
        let mut uris = BTreeMap::new();
        for mount in &self.mounts {
            let mut own = Vec::from_iter(mount.claims.iter().map(|claim| mount.text(claim.item)));
            own.sort_unstable();
            uris.insert(mount.name(), own);
        }
        let offer = |listed: &'_ Prompt| {
            let (mount, prompt) = self.look_up_prompt(&Caller::Local, &listed.name).ok()??;
            mount.validated().ok()?;
            let uris = &uris[mount.name()];
            let files = prompt.handling.skill_folder.iter().flat_map(|folder| {
                let from = uris[uris.partition_point(|uri| *uri < folder.as_str())..].iter();
                from.take_while(move |uri| uri.starts_with(folder)).copied()
            });
            Some((prompt, &mount.entry, files.collect()))
        };
        let offers = self.all_prompts(&Caller::Local).filter_map(|listed| {
            let (prompt, entry, files) = offer(listed)?;
            Some(Offer {
                name: &listed.name,
                prompt,
                entry,
                files,
            })
        });
        offers.collect()
    }

    /// The name under which the tool gives a prompt that the user asked for. One that a model may
    /// not pick gets a suffix, which the model sees nowhere else. Every replica makes the same.
    pub fn name_for_user(&self, caller: &Caller, name: &str) -> String {
        let found = self.look_up_prompt(caller, name).ok().flatten();
        let found = found.filter(|(_, prompt)| prompt.handling.disable_model_invocation);
        match found.and_then(|(mount, _)| mount.validated().ok()) {
            Some(validated) => {
                let digest = sha256([validated.plugin.digest(), name].concat());
                format!("{name}#{}", &digest[..12])
            }
            None => name.into(),
        }
    }
}
