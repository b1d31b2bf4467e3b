//! Notices that a list or a subscribed resource has changed.
//!
//! Lists are compared after each reload. A resource is read at an interval while it has
//! subscribers, once however many they are.

use std::{
    collections::{BTreeSet, HashMap, HashSet, hash_map::Entry},
    hash::{DefaultHasher, Hash, Hasher},
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
    time::Instant,
};

use parking_lot::Mutex;
use prompthost_core::{
    long_work,
    model::{Caller, Error, ErrorKind, Result, Size},
};
use tokio::sync::{Notify, watch};
use tokio_util::task::AbortOnDropHandle;

use crate::{
    catalog::Catalog,
    config::Exposure,
    loader::Live,
    shares::{Claim, Share, Shares},
    telemetry::audit,
};

/// Resources that one session or listen subscribes to.
const MAX_SUBSCRIPTIONS: usize = 1_024;
/// Resources watched in all.
const MAX_WATCHED: usize = 4_096;
/// Reads for subscriptions that run at once in one plugin, so that they never crowd out requests.
const CONCURRENT_READS: usize = 4;
/// Pages of the resource list compared after a reload.
const COMPARED_PAGES: usize = 20;

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Notice {
    Prompts,
    Resources,
    Tools,
    Updated(String),
}

pub struct Changes {
    live: Live,
    inboxes: Mutex<HashMap<u64, Arc<Inbox>>>,
    watched: Mutex<HashMap<Key, Watched>>,
    watches: Arc<Shares>,
    /// By the plugin's name.
    reads: Mutex<HashMap<String, Arc<Shares>>>,
    last_id: AtomicU64,
}

type Key = (Caller, String);

struct Watched {
    subscribers: HashMap<u64, Arc<Inbox>>,
    /// Set once the first read is done: an error if there is no such resource.
    started: watch::Receiver<Option<Result<()>>>,
    _poller: AbortOnDropHandle<()>,
    _share: Share,
}

/// A set, so that a client that is slow to read gets each notice once and costs no more memory.
struct Inbox {
    caller: Caller,
    notices: Mutex<BTreeSet<Notice>>,
    arrived: Notify,
}

impl Inbox {
    fn post(&self, notice: Notice) {
        self.notices.lock().insert(notice);
        self.arrived.notify_one();
    }
}

impl Changes {
    pub fn follow(live: Live) -> Arc<Self> {
        let reloads = live.changes();
        let changes = Arc::new(Self {
            live,
            inboxes: Mutex::default(),
            watched: Mutex::default(),
            watches: Arc::default(),
            reads: Mutex::default(),
            last_id: AtomicU64::new(0),
        });
        tokio::spawn(changes.clone().compare_lists(reloads));
        changes
    }

    /// Starts collecting the notices that concern `caller`.
    pub fn listener(self: &Arc<Self>, caller: &Caller) -> Listener {
        let id = self.last_id.fetch_add(1, Ordering::Relaxed);
        let inbox = Arc::new(Inbox {
            caller: caller.clone(),
            notices: Mutex::default(),
            arrived: Notify::new(),
        });
        self.inboxes.lock().insert(id, inbox.clone());
        Listener {
            changes: self.clone(),
            id,
            inbox,
            uris: Mutex::default(),
        }
    }

    async fn compare_lists(self: Arc<Self>, mut reloads: watch::Receiver<()>) {
        let mut had_tools = self.live.server().tools;
        let mut old = self.live.settled().await;
        while reloads.changed().await.is_ok() {
            let (new, has_tools) = (self.live.catalog().await, self.live.server().tools);
            let inboxes: Vec<_> = self.inboxes.lock().values().cloned().collect();
            let mut by_caller = HashMap::new();
            for inbox in &inboxes {
                let notices = match by_caller.entry(&inbox.caller) {
                    Entry::Occupied(known) => known.into_mut(),
                    Entry::Vacant(it) => {
                        let [old, new] =
                            [&old, &new].map(|it| it.clone().for_caller(&inbox.caller));
                        it.insert(changed_lists(&old, &new, &inbox.caller).await)
                    }
                };
                let tools = (has_tools != had_tools).then_some(Notice::Tools);
                for notice in notices.iter().cloned().chain(tools) {
                    inbox.post(notice);
                }
            }
            (old, had_tools) = (new, has_tools);
        }
    }

    async fn poll(self: Arc<Self>, key: Key, started: watch::Sender<Option<Result<()>>>) {
        let mut reloads = self.live.changes();
        let first = self.fingerprint(&key).await;
        let mut seen = first.as_ref().ok().copied();
        started.send_replace(Some(match first {
            Err(error) if is_absent(&error) => Err(error),
            _ => Ok(()),
        }));
        loop {
            tokio::select! {
                () = tokio::time::sleep(self.live.server().subscription_interval) => {}
                Ok(()) = reloads.changed() => {}
            }
            let now = match self.fingerprint(&key).await {
                Ok(fingerprint) => Some(fingerprint),
                Err(error) if is_absent(&error) => None,
                // A failed read says nothing about the content.
                Err(_) => continue,
            };
            if std::mem::replace(&mut seen, now) != now
                && let Some(watched) = self.watched.lock().get(&key)
            {
                for inbox in watched.subscribers.values() {
                    inbox.post(Notice::Updated(key.1.clone()));
                }
            }
        }
    }

    async fn fingerprint(&self, (caller, uri): &Key) -> Result<u64> {
        let reads = {
            let catalog = self.live.catalog_for(caller).await;
            let plugin = catalog
                .uri_owner(caller, uri)
                .map(|it| &catalog.owned(it).0.name);
            self.reads
                .lock()
                .entry(plugin.cloned().unwrap_or_default())
                .or_default()
                .clone()
        };
        let _turn = reads
            .take(Claim::new(&caller.owner(), 1, CONCURRENT_READS))
            .await;
        let catalog = self.live.catalog_for(caller).await;
        // Boxed, so that a poller is small while it sleeps.
        let reading = Box::pin(catalog.read_fresh(caller, uri)).await?;
        let mut hasher = DefaultHasher::new();
        long_work::run(reading.size() > long_work::MANY_BYTES, || {
            for contents in &reading.contents {
                (&contents.uri, &contents.mime_type, contents.body.as_bytes()).hash(&mut hasher);
            }
        });
        Ok(hasher.finish())
    }
}

async fn changed_lists(old: &Catalog, new: &Catalog, caller: &Caller) -> Vec<Notice> {
    let (prompts, declared) = long_work::run(true, || {
        let templates = !old.all_templates(caller).eq(new.all_templates(caller));
        let fixed = !(old.all_fixed_resources(caller)).eq(new.all_fixed_resources(caller));
        (
            !old.all_prompts(caller).eq(new.all_prompts(caller)),
            templates || fixed,
        )
    });
    let resources =
        declared || (listers(old) != listers(new) && !list_alike(old, new, caller).await);
    let prompts = prompts.then_some(Notice::Prompts);
    let resources = resources.then_some(Notice::Resources);
    prompts.into_iter().chain(resources).collect()
}

/// The identities of the plugins that list resources as they run.
fn listers(catalog: &Catalog) -> Vec<(usize, &Exposure)> {
    let loaded = catalog.entries().filter_map(|entry| {
        let validated = entry.state.as_ref().ok()?;
        let lists = validated.plugin.manifest().lists_resources;
        lists.then_some((Arc::as_ptr(validated).addr(), &entry.exposure))
    });
    loaded.collect()
}

/// Runs the plugins of both catalogs. Lists too long to compare count as different.
async fn list_alike(old: &Catalog, new: &Catalog, caller: &Caller) -> bool {
    let mut cursor = None;
    for _ in 0..COMPARED_PAGES {
        let at = cursor.as_deref();
        match tokio::join!(old.resources(caller, at), new.resources(caller, at)) {
            (Ok(before), Ok(after)) if before == after => cursor = after.next_cursor,
            _ => return false,
        }
        if cursor.is_none() {
            return true;
        }
    }
    false
}

fn is_absent(error: &Error) -> bool {
    matches!(error.kind, ErrorKind::NotFound | ErrorKind::InvalidArgument)
}

/// One client's interest in changes. Dropping it ends its subscriptions.
pub struct Listener {
    changes: Arc<Changes>,
    id: u64,
    inbox: Arc<Inbox>,
    uris: Mutex<HashSet<String>>,
}

impl Listener {
    pub async fn next(&self) -> Notice {
        loop {
            if let Some(notice) = self.inbox.notices.lock().pop_first() {
                return notice;
            }
            self.inbox.arrived.notified().await;
        }
    }

    /// Returns once the resource has been read, so that no later change can be missed.
    pub async fn subscribe(&self, uri: &str) -> Result<()> {
        let mut started = self.register(uri)?;
        let outcome = started.wait_for(Option::is_some).await;
        // The poller is gone if the client has unsubscribed meanwhile.
        let outcome = outcome.ok().and_then(|it| it.clone()).unwrap_or(Ok(()));
        outcome.inspect_err(|_| self.unsubscribe(uri))
    }

    /// Subscribes to those of `uris` that exist, and removes the others from it.
    pub async fn subscribe_all(&self, uris: &mut Vec<String>) -> Result<()> {
        for uri in uris.iter() {
            self.register(uri)?;
        }
        for uri in std::mem::take(uris) {
            let start = Instant::now();
            let outcome = self.subscribe(&uri).await;
            // The listen's own line names no resource, and comes only when it ends.
            if audit::covers(&self.inbox.caller) {
                let caller = &self.inbox.caller;
                let catalog = self.changes.live.catalog_for(caller).await;
                let owned = catalog
                    .uri_owner(caller, &uri)
                    .map(|it| catalog.subject(it));
                let outcome = audit::outcome(outcome.as_ref().err().map(|error| error.kind));
                audit::record(
                    caller,
                    "resources/subscribe",
                    owned,
                    outcome,
                    start.elapsed(),
                );
            }
            if outcome.is_ok() {
                uris.push(uri);
            }
        }
        Ok(())
    }

    fn register(&self, uri: &str) -> Result<watch::Receiver<Option<Result<()>>>> {
        let full = |message: String| Err(Error::new(ErrorKind::Unavailable, message));
        let mut uris = self.uris.lock();
        if uris.len() >= MAX_SUBSCRIPTIONS && !uris.contains(uri) {
            return full(format!(
                "a client may subscribe to at most {MAX_SUBSCRIPTIONS} resources"
            ));
        }
        let mut all = self.changes.watched.lock();
        let watched = match all.entry((self.inbox.caller.clone(), uri.to_owned())) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => {
                let claim = Claim::new(&self.inbox.caller.owner(), 1, MAX_WATCHED);
                let Some(_share) = self.changes.watches.try_take(claim) else {
                    return full(format!(
                        "the server watches at most {MAX_WATCHED} resources, of which one caller \
                         gets a share; end a subscription first"
                    ));
                };
                let (sender, started) = watch::channel(None);
                let poller = self.changes.clone().poll(entry.key().clone(), sender);
                entry.insert(Watched {
                    subscribers: HashMap::new(),
                    started,
                    _share,
                    _poller: AbortOnDropHandle::new(tokio::spawn(poller)),
                })
            }
        };
        watched.subscribers.insert(self.id, self.inbox.clone());
        uris.insert(uri.to_owned());
        Ok(watched.started.clone())
    }

    pub fn unsubscribe(&self, uri: &str) {
        let mut uris = self.uris.lock();
        uris.remove(uri);
        let key = (self.inbox.caller.clone(), uri.to_owned());
        if let Entry::Occupied(mut watched) = self.changes.watched.lock().entry(key) {
            watched.get_mut().subscribers.remove(&self.id);
            if watched.get().subscribers.is_empty() {
                watched.remove();
            }
        }
        self.inbox
            .notices
            .lock()
            .remove(&Notice::Updated(uri.to_owned()));
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        let uris = std::mem::take(&mut *self.uris.lock());
        uris.iter().for_each(|uri| self.unsubscribe(uri));
        self.changes.inboxes.lock().remove(&self.id);
    }
}
