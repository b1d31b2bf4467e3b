//! Hears of changes to what a path leads to, however they are made.
//!
//! A watch on a file is lost when the file is replaced. So this watches folders: the one that
//! holds the file, and those that hold each link and folder on the way to it.

use std::{
    collections::HashSet,
    io,
    path::{Component, Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use notify::{
    Event, EventKind, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher,
    event::{AccessKind, AccessMode, ModifyKind},
};
use parking_lot::Mutex;
use prompthost_core::model::text::fold_case;
use tokio::{sync::watch, time::timeout};

use crate::platform::files::REPORTS_CLOSING;

/// Linux follows no more links than this in one path.
const MAX_LINKS: usize = 40;
/// A save is a burst of events. It has ended after this much quiet, or is read anyway after `BURST`.
const QUIET: Duration = Duration::from_millis(50);
const BURST: Duration = Duration::from_millis(500);

/// Fires for every [`Watch`] made from it. It holds whether the config is open for writing.
#[derive(Clone, Default)]
pub struct ChangeSignal(watch::Sender<bool>);

impl ChangeSignal {
    pub fn listen(&self) -> watch::Receiver<bool> {
        self.0.subscribe()
    }

    pub fn config_is_being_written(&self) -> bool {
        *self.0.borrow()
    }

    pub fn stop_waiting_for_writer(&self) {
        self.0.send_if_modified(|writing| {
            *writing = false;
            false
        });
    }
}

/// Waits for the burst of events that has just begun to end.
pub async fn settle(signals: &mut watch::Receiver<bool>) {
    let quiet = async { while let Ok(Ok(())) = timeout(QUIET, signals.changed()).await {} };
    let _ = timeout(BURST, quiet).await;
}

/// The paths that matter, with no links in their folders.
#[derive(Default)]
struct Interests {
    entries: HashSet<Folded>,
    whole_folders: HashSet<Folded>,
    config: Option<PathBuf>,
}

/// An event spells a path as the disk does, and a config may spell it in another letter case.
#[derive(PartialEq, Eq, Hash)]
struct Folded(PathBuf);

impl Folded {
    fn of(path: &Path) -> Self {
        Self(fold_case(&path.to_string_lossy()).into())
    }
}

/// The watches of one moment. After any change, make a new one before dropping the old.
pub struct Watch {
    watcher: notify::Result<RecommendedWatcher>,
    watched: HashSet<PathBuf>,
    interests: Arc<Mutex<Interests>>,
}

impl Watch {
    pub fn new(signal: ChangeSignal) -> Self {
        let interests = Arc::<Mutex<Interests>>::default();
        let shared = interests.clone();
        let hear = move |event: notify::Result<Event>| match event {
            Ok(event) if !event.need_rescan() => shared.lock().hear(&event, &signal),
            _ => signal.0.send_modify(|_| {}),
        };
        let kinds = EventKindMask::CORE | EventKindMask::ACCESS_CLOSE;
        let config = notify::Config::default().with_event_kinds(kinds);
        Self {
            watcher: RecommendedWatcher::new(hear, config),
            watched: HashSet::new(),
            interests,
        }
    }

    /// Why changes may go unheard, such as the system's limit on watches.
    pub fn failure(&self) -> Option<&notify::Error> {
        self.watcher.as_ref().err()
    }

    pub fn config(&mut self, path: &Path) {
        let file = self.path(path);
        self.interests.lock().config = Some(file);
    }

    /// Watches each step to the absolute `path` before taking it, and returns where they end.
    pub fn path(&mut self, path: &Path) -> PathBuf {
        let mut ahead = path.to_owned();
        let mut here = PathBuf::new();
        let mut links = 0;
        loop {
            let mut components = ahead.components();
            let Some(step) = components.next() else {
                return here;
            };
            let mut rest = components.as_path().to_owned();
            match step {
                Component::Normal(name) => {
                    let entry = here.join(name);
                    self.interests.lock().entries.insert(Folded::of(&entry));
                    if !is_busy_way_through(&entry, &rest) {
                        self.add(&here);
                    }
                    match entry.read_link() {
                        Ok(target) if links < MAX_LINKS => {
                            links += 1;
                            rest = target.join(rest);
                        }
                        Err(_) if entry.is_dir() => here = entry,
                        _ => return entry,
                    }
                }
                Component::ParentDir => drop(here.pop()),
                Component::Prefix(_) | Component::RootDir => here.push(step),
                Component::CurDir => {}
            }
            ahead = rest;
        }
    }

    pub fn folder(&mut self, path: &Path) {
        if let Ok(path) = path.canonicalize() {
            self.interests
                .lock()
                .whole_folders
                .insert(Folded::of(&path));
            self.add(&path);
        }
    }

    fn add(&mut self, folder: &Path) {
        let Ok(watcher) = &mut self.watcher else {
            return;
        };
        if !self.watched.insert(folder.to_owned()) {
            return;
        }
        let Err(error) = watcher.watch(folder, RecursiveMode::NonRecursive) else {
            return;
        };
        // A folder that has just gone signals from its parent. One that may only be passed
        // through, as others' homes often are, is not this user's to replace.
        let harmless = match &error.kind {
            notify::ErrorKind::Io(error) => matches!(
                error.kind(),
                io::ErrorKind::NotFound | io::ErrorKind::PermissionDenied
            ),
            kind => matches!(kind, notify::ErrorKind::PathNotFound),
        };
        if !harmless {
            self.watcher = Err(error);
        }
    }
}

/// Watching `/` or `/tmp` would wake the server for every other program's files. A folder in one
/// of them is watched itself, which tells when it is moved or removed.
fn is_busy_way_through(entry: &Path, rest: &Path) -> bool {
    entry.ancestors().count() <= 3
        && rest.components().next().is_some()
        && entry.symlink_metadata().is_ok_and(|entry| entry.is_dir())
}

impl Interests {
    fn hear(&self, event: &Event, signal: &ChangeSignal) {
        if !event.paths.iter().any(|path| self.cover(path)) {
            return;
        }
        let of_config = self
            .config
            .as_ref()
            .is_some_and(|c| event.paths.contains(c));
        signal.0.send_modify(|writing| match event.kind {
            _ if !of_config => {}
            EventKind::Modify(ModifyKind::Data(_)) => *writing = REPORTS_CLOSING,
            EventKind::Access(AccessKind::Close(AccessMode::Write))
            | EventKind::Modify(ModifyKind::Name(_))
            | EventKind::Remove(_) => *writing = false,
            _ => {}
        });
    }

    fn cover(&self, path: &Path) -> bool {
        let in_folder = |folder| self.whole_folders.contains(&Folded::of(folder));
        self.entries.contains(&Folded::of(path)) || path.parent().is_some_and(in_folder)
    }
}
