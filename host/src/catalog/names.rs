//! Which plugin a prompt's name leads to.

use std::{collections::HashMap, sync::Arc};

use super::{
    Catalog, Clash, ClashKind,
    listing::{Listed, Listing},
    seat::Seat,
    split_qualifier,
};
use crate::model::{
    Caller, Error, Prompt, Result,
    text::{closest, quoted, some_of},
};

/// The offers for each bare name, as a seat and an index into its prompts.
pub struct Names(HashMap<String, Vec<(usize, usize)>>);

impl Names {
    pub fn merge(
        seats: &[Seat],
        plugins: &HashMap<String, usize>,
        clashes: &mut Vec<Clash>,
    ) -> (Self, Listing<Prompt>) {
        let mut bare: HashMap<String, Vec<_>> = HashMap::new();
        let mut listed = Vec::new();
        let qualified = |id: usize, name: &str| format!("{}.{name}", seats[id].name());
        for (id, seat) in seats.iter().enumerate() {
            for (name, index) in &seat.prompts {
                // A name that reads as a qualified one is kept for the plugin that it names.
                let owner = split_qualifier(plugins, name, '.')
                    .filter(|(owner, rest)| *owner != id || seat.prompts.contains_key(*rest));
                if let Some((owner, _)) = owner {
                    clashes.push(Clash::new(ClashKind::Prompt, name, seats, [id, owner]));
                    listed.push(Listed::new(seats, id, *index, &qualified(id, name)));
                } else {
                    bare.entry(name.clone()).or_default().push((id, *index));
                }
            }
        }
        for (name, offers) in &bare {
            if let [(id, index)] = offers[..] {
                listed.push(Listed::new(seats, id, index, name));
            } else {
                clashes.push(Clash::new(
                    ClashKind::Prompt,
                    name,
                    seats,
                    offers.iter().map(|offer| offer.0),
                ));
                listed.extend(
                    offers
                        .iter()
                        .map(|(id, index)| Listed::new(seats, *id, *index, &qualified(*id, name))),
                );
            }
        }
        (Self(bare), Listing::new(seats, listed))
    }
}

impl Clash {
    pub(super) fn new(
        kind: ClashKind,
        subject: &str,
        seats: &[Seat],
        ids: impl IntoIterator<Item = usize>,
    ) -> Self {
        let mut plugins: Vec<_> = ids
            .into_iter()
            .map(|id| seats[id].name().to_owned())
            .collect();
        plugins.sort();
        plugins.dedup();
        Self {
            kind,
            subject: subject.to_owned(),
            plugins,
        }
    }
}

impl Catalog {
    /// The prompt as its plugin declared it.
    pub(super) fn find_prompt(&self, caller: &Caller, name: &str) -> Result<(&Arc<Seat>, &Prompt)> {
        self.look_up_prompt(caller, name)?
            .ok_or_else(|| self.unknown_prompt(caller, name))
    }

    /// `None` for an unknown name, whose error is slow to make since it suggests another.
    pub(super) fn look_up_prompt(
        &self,
        caller: &Caller,
        name: &str,
    ) -> Result<Option<(&Arc<Seat>, &Prompt)>> {
        let found = |id: usize, index: usize| {
            Ok(Some((
                &self.seats[id],
                &self.seats[id].manifest().prompts[index],
            )))
        };
        let qualifier = self.qualifier(caller, name, '.');
        if let Some((id, rest)) = qualifier
            && let Some(index) = self.seats[id].prompts.get(rest)
        {
            return found(id, *index);
        }
        let offers = self.names.0.get(name).map_or(&[][..], Vec::as_slice);
        let open = |offer: &&(usize, usize)| self.seats[offer.0].is_open_to(caller);
        if let [offer] = offers
            && open(&offer)
        {
            return found(offer.0, offer.1);
        }
        let choices = offers
            .iter()
            .filter(open)
            .map(|(id, _)| quoted(&format!("{}.{name}", self.seats[*id].name())));
        let choices: Vec<_> = choices.collect();
        if !choices.is_empty() {
            return Err(Error::invalid(format!(
                "prompt {} needs its plugin's name; ask for {}",
                quoted(name),
                some_of(choices.iter())
            )));
        }
        if let Some((id, rest)) = qualifier {
            let seat = &self.seats[id];
            if let Some(index) = seat
                .prompts
                .get(&[seat.entry.exposure.prefix.as_str(), rest].concat())
            {
                return found(id, *index);
            }
            seat.member()?;
        }
        Ok(None)
    }

    fn unknown_prompt(&self, caller: &Caller, name: &str) -> Error {
        // Bounds what one mistyped request costs in a very large catalog.
        const COMPARED: usize = 1_000;
        let names = self
            .all_prompts(caller)
            .take(COMPARED)
            .map(|prompt| prompt.name.as_str());
        let hint = closest(name, names).map(|near| format!("; did you mean {}?", quoted(near)));
        Error::invalid(format!(
            "unknown prompt {}{}",
            quoted(name),
            hint.unwrap_or_default()
        ))
    }
}
