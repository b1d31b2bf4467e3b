//! All enabled plugins, and the jobs that are loading some of them.

use std::{
    collections::{BTreeMap, HashMap},
    sync::Arc,
};

use tokio::{
    task::{Id, JoinSet, spawn_blocking},
    time::Instant,
};

use super::{
    job::{Attempt, Job, LoadContext, Purpose},
    last_known::Key,
    slot::Slot,
    stamp::Stamp,
};
use crate::{
    catalog::Entry,
    config::{Config, Source, VersionName},
};

pub struct PluginSet {
    context: Arc<LoadContext>,
    slots: BTreeMap<VersionName, Slot>,
    jobs: JoinSet<Attempt>,
    /// The plugin that each job is for.
    owners: HashMap<Id, VersionName>,
}

impl PluginSet {
    /// Starts loading every plugin of `config`.
    pub fn new(config: &Config, purpose: Purpose) -> Self {
        let mut plugins = Self {
            context: Arc::new(LoadContext::new(purpose)),
            slots: BTreeMap::new(),
            jobs: JoinSet::new(),
            owners: HashMap::new(),
        };
        plugins.follow(config);
        plugins
    }

    /// Drops the plugins that `config` lacks, and starts loading those that are new or changed.
    pub fn follow(&mut self, config: &Config) {
        let (path, has_canaries) = (config.path.as_deref(), self.context.purpose.canaries);
        let mut before = std::mem::take(&mut self.slots);
        for (name, config) in config
            .versions()
            .filter(|(name, _)| has_canaries || !name.is_canary)
        {
            let key = Key::new(path, &name, config.as_ref().ok());
            let (mut slot, due) = match before.remove(&name) {
                Some(mut slot) => {
                    let canary = before.get(&VersionName::new(&name.plugin, true));
                    let due = slot.reconfigure(config.clone(), canary);
                    (slot, due)
                }
                None => (Slot::new(key.clone(), config.clone()), true),
            };
            slot.key = key;
            self.slots.insert(name.clone(), slot);
            if due {
                self.start(&name);
            }
        }
    }

    /// Loads a plugin again if its files differ from the ones that it was last loaded from.
    /// Says whether that cannot be told yet, because it is still loading.
    pub fn refresh(&mut self, name: &VersionName, stamp: Option<&Stamp>) -> bool {
        let Some(slot) = self.slots.get(name) else {
            return false;
        };
        if slot.job.is_some() {
            return true;
        }
        if !stamp.is_some_and(|stamp| slot.stamp.vouches_for(stamp)) {
            self.start(name);
        }
        false
    }

    fn start(&mut self, name: &VersionName) {
        let Some(slot) = self.slots.get_mut(name) else {
            return;
        };
        let Ok(config) = &slot.wanted else {
            return recall(slot, &self.context);
        };
        let job = Job {
            name: name.plugin.clone(),
            config: config.clone(),
            previous: slot.good.clone(),
        };
        let context = self.context.clone();
        let handle = self.jobs.spawn(async move { job.run(&context).await });
        self.owners.insert(handle.id(), name.clone());
        (slot.job, slot.retry_at) = (Some(handle), None);
    }

    pub fn next_retry(&self) -> Option<Instant> {
        self.slots.values().filter_map(|slot| slot.retry_at).min()
    }

    /// Starts the downloads that are due to be tried again.
    pub fn retry(&mut self) {
        let is_due = |slot: &Slot| slot.retry_at.is_some_and(|at| at <= Instant::now());
        let due = self.slots.iter().filter(|(_, slot)| is_due(slot));
        for name in Vec::from_iter(due.map(|(name, _)| name.clone())) {
            self.start(&name);
        }
    }

    pub fn is_working(&self) -> bool {
        self.context.is_working()
    }

    /// The plugins that are loading, each with where it is downloaded from.
    pub fn awaited(&self) -> Vec<String> {
        let loading = self.slots.iter().filter(|(_, slot)| slot.job.is_some());
        let described =
            loading.map(
                |(name, slot)| match slot.wanted.as_ref().map(|it| &it.source) {
                    Ok(Source::Remote(remote)) => format!("{name} from {remote}"),
                    _ => name.to_string(),
                },
            );
        described.collect()
    }

    /// Gives the plugins that are still loading the names that they had in an earlier process.
    pub fn recall_loading(&mut self) {
        for slot in self.slots.values_mut().filter(|slot| slot.job.is_some()) {
            recall(slot, &self.context);
        }
    }

    pub fn is_loading(&self) -> bool {
        !self.jobs.is_empty()
    }

    /// Waits for one job to end and takes its result. Cancelling it loses nothing.
    pub async fn advance(&mut self) {
        let (id, attempt) = match self.jobs.join_next_with_id().await {
            Some(Ok(finished)) => finished,
            Some(Err(lost)) => (lost.id(), Attempt::lost(lost)),
            None => return,
        };
        let slot = self.owners.remove(&id).and_then(|n| self.slots.get_mut(&n));
        // A job that the config has overtaken may still have got to its end.
        if let Some(slot) = slot.filter(|slot| slot.job.as_ref().is_some_and(|j| j.id() == id)) {
            slot.finish(attempt);
            recall(slot, &self.context);
        }
    }

    /// What can be served now, in name order.
    pub fn entries(&self) -> Vec<Entry> {
        let slots = self.slots.iter();
        slots.filter_map(|(name, slot)| slot.entry(name)).collect()
    }

    pub fn report(&mut self) {
        for (name, slot) in &mut self.slots {
            slot.report(name);
        }
    }

    /// Starts writing down what the plugins offer. The future need not be awaited.
    pub fn remember(&mut self) -> impl Future<Output = ()> + use<> {
        let unsaved = self.slots.values_mut().filter_map(|slot| {
            std::mem::take(&mut slot.unsaved).then_some(())?;
            let exposure = slot.last_known.as_ref()?.exposure.clone();
            Some((slot.key.clone(), slot.good.clone()?, exposure))
        });
        let (unsaved, context) = (Vec::from_iter(unsaved), self.context.clone());
        let writing = spawn_blocking(move || {
            let Ok(sandbox) = &context.sandbox else {
                return;
            };
            for (key, good, exposure) in unsaved {
                key.remember(sandbox.cache(), &good, exposure);
            }
        });
        async move { drop(writing.await) }
    }
}

fn recall(slot: &mut Slot, context: &LoadContext) {
    if let (None, None, Ok(sandbox)) = (&slot.good, &slot.last_known, &context.sandbox) {
        slot.last_known = slot.key.recall(sandbox.cache());
    }
}
