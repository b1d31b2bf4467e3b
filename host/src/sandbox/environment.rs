//! What a plugin's calls run under, and plain words for why one failed.

use std::{
    sync::{Arc, atomic::AtomicUsize},
    time::Duration,
};

use prompthost_core::{
    grants::{Grants, Limits},
    model::{
        Error, ErrorKind, Want,
        text::{escape_line, in_units},
    },
};
use wasmtime::Trap;

use super::{
    grants::Access,
    http::{recent::Recent, transport::Transport},
    library::Library,
    project::Project,
    schedule::{CONCURRENT_CALLS, PluginQuota, Pool, QUEUE_LENGTH, Refusal},
    tally::{OutOfMemory, Tally},
};

/// Room for some 100,000 prompts.
const DESCRIBE_OUTPUT: usize = 64 << 20;

/// What the calls of all plugins share.
pub struct Shared {
    pub instances: Pool,
    pub memory: Tally,
    pub transport: Transport,
    pub project: Project,
    /// The time since 1970 at which guests' wall clocks stand still.
    pub stopped_at: Option<Duration>,
}

/// What the calls of one plugin share.
pub struct Environment {
    pub shared: Arc<Shared>,
    pub name: String,
    pub label: String,
    pub library: Library,
    pub limits: Limits,
    pub access: Access,
    pub quota: Arc<PluginQuota>,
    pub peak_memory: AtomicUsize,
    pub recent: Recent,
}

impl Environment {
    /// The same plugin under another label, limits and grants.
    pub fn with(
        &self,
        label: String,
        limits: Limits,
        wants: &[Want],
        grants: &Grants,
    ) -> Arc<Self> {
        Arc::new(Self {
            shared: self.shared.clone(),
            name: self.name.clone(),
            library: self.library.clone(),
            access: Access::new(&self.name, &label, wants, grants),
            label,
            limits,
            quota: self.quota.clone(),
            peak_memory: AtomicUsize::new(0),
            recent: Recent::default(),
        })
    }

    /// For a plugin that has yet to say what it is and wants.
    pub fn for_describe(
        shared: &Arc<Shared>,
        name: &str,
        library: Library,
        quota: Arc<PluginQuota>,
        limits: Limits,
    ) -> Arc<Self> {
        let label = "its `describe`".to_owned();
        // The answer is cached whatever the limits, so tight ones must not decide it.
        let usual = Limits::default();
        Arc::new(Self {
            shared: shared.clone(),
            name: name.to_owned(),
            library,
            access: Access::new(name, &label, &[], &Grants::default()),
            label,
            limits: Limits {
                time: limits.time.max(usual.time),
                memory: limits.memory.max(usual.memory),
                output: DESCRIBE_OUTPUT,
            },
            quota,
            peak_memory: AtomicUsize::new(0),
            recent: Recent::default(),
        })
    }

    /// An error that is the plugin's fault or the machine's, so the admin hears of it too.
    pub fn error(&self, kind: ErrorKind, what: impl std::fmt::Display) -> Error {
        let error = Error::new(kind, format!("{} {what}", self.label));
        tracing::warn!("{}", escape_line(&error.message));
        error
    }

    fn over_limit(&self, limit: &str, amount: impl std::fmt::Display) -> Error {
        let what =
            format!("exceeded its {limit} limit of {amount} (`limits.{limit}` in the config)");
        self.error(ErrorKind::Limit, what)
    }

    pub fn too_much_output(&self) -> Error {
        self.over_limit("output", in_units(self.limits.output))
    }

    pub fn refused(&self, refusal: Refusal) -> Error {
        let time = humantime::format_duration(self.limits.time);
        match refusal {
            Refusal::QueueFull => self.error(
                ErrorKind::Unavailable,
                format!(
                    "is busy: it runs {CONCURRENT_CALLS} calls at once and lets {QUEUE_LENGTH} \
                     wait, of which one caller gets a share; try again later"
                ),
            ),
            Refusal::LateInQueue => self.error(
                ErrorKind::Limit,
                format!("is busy: the call was still waiting at its time limit of {time}"),
            ),
            Refusal::Late => self.over_limit("time", time),
            Refusal::Lost => self.error(ErrorKind::Internal, "was stopped by the host"),
        }
    }

    pub fn trapped(&self, error: &wasmtime::Error) -> Error {
        let shared_limit = |whose: &str, bytes: usize| {
            let what = format!(
                "hit the memory limit of {} for {whose}; try again later",
                in_units(bytes)
            );
            self.error(ErrorKind::Limit, what)
        };
        match error.downcast_ref::<OutOfMemory>() {
            Some(OutOfMemory::Call) => {
                return self.over_limit("memory", in_units(self.limits.memory));
            }
            Some(OutOfMemory::Plugin) => {
                return shared_limit("all its calls", Limits::PLUGIN_MEMORY);
            }
            Some(OutOfMemory::Total) => return shared_limit("all plugins", Limits::TOTAL_MEMORY),
            None => {}
        }
        // wasmtime keeps this error's type private.
        let cause = error.root_cause().to_string();
        if cause.contains("fuel allocated for hostcalls") {
            return self.too_much_output();
        }
        tracing::debug!("{}: {}", self.label, escape_line(&format!("{error:#}")));
        match error.downcast_ref::<Trap>() {
            Some(Trap::StackOverflow) => self.error(
                ErrorKind::Trap,
                "exceeded its stack limit by recursing too deeply",
            ),
            // A guest that keeps its stack in its own memory overflows it this way.
            Some(Trap::MemoryOutOfBounds) => self.error(
                ErrorKind::Trap,
                "crashed: it exceeded its stack limit by recursing, or used memory that it does not have",
            ),
            Some(Trap::UnreachableCodeReached) => self.error(
                ErrorKind::Trap,
                "crashed with a panic or abort (a trap); see the server's log",
            ),
            _ => self.error(ErrorKind::Trap, format!("crashed: {cause}")),
        }
    }
}
