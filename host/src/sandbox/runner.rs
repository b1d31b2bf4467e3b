//! Runs a plugin's calls, and says in plain words why one failed.

use std::sync::{Arc, atomic::AtomicUsize};

use bytesize::ByteSize;
use wasmtime::{
    Trap,
    component::{ComponentNamedList, Lift, Lower},
};

use super::{
    Sandbox,
    convert::FromGuest,
    grants::Access,
    memory::OutOfMemory,
    plugin::Call,
    program::{Export, Program},
    schedule::{CONCURRENT_CALLS, Lane, QUEUE_LENGTH, Refusal},
    state,
};
use crate::{
    config::Limits,
    model::{Error, ErrorKind, Result, text::escape_line},
};

/// A plugin's error goes to clients and logs, so it is cut at this many bytes.
const ERROR_LENGTH: usize = 4 << 10;

/// What all of a plugin's calls share.
pub struct Runner {
    pub sandbox: Arc<Sandbox>,
    pub name: String,
    pub label: String,
    pub limits: Limits,
    pub access: Access,
    pub lane: Arc<Lane>,
    pub peak_memory: AtomicUsize,
    pub program: Arc<Program>,
}

impl Runner {
    pub fn new(
        sandbox: &Arc<Sandbox>,
        name: &str,
        label: String,
        program: Arc<Program>,
        limits: Limits,
        access: Access,
    ) -> Arc<Self> {
        Arc::new(Self {
            sandbox: sandbox.clone(),
            name: name.to_owned(),
            label,
            limits,
            lane: sandbox.lane(name),
            access,
            peak_memory: AtomicUsize::new(0),
            program,
        })
    }

    /// Runs one export in an instance of its own.
    pub async fn call<P, R, T>(
        self: &Arc<Self>,
        call: Call,
        export: Option<&Export<P, R>>,
        params: P,
    ) -> Result<T>
    where
        P: ComponentNamedList + Lower + Send + Sync + 'static,
        R: Lift + Send + Sync + 'static,
        T: FromGuest<R>,
    {
        let missing = || self.error(ErrorKind::Internal, "does not export what it described");
        let export = export.ok_or_else(missing)?.clone();
        let admitted = self.lane.admit(&self.sandbox.instances, &call).await;
        let admission = admitted.map_err(|refusal| self.refused(refusal))?;

        let (plugin, deadline) = (self.clone(), call.deadline);
        let work = Box::pin(async move {
            // Dropped in reverse: the instance is back in the pool before its permit is.
            let _admission = admission;
            let _running = plugin.sandbox.ticker.run();
            let mut store = state::store(&plugin, call);
            plugin.program.call(&mut store, &export, params).await
        });
        match self
            .lane
            .run(deadline, !self.access.dirs.is_empty(), work)
            .await
        {
            Ok(Ok(Ok(answer))) => T::from_guest(answer).map_err(|flaw| {
                self.error(
                    ErrorKind::Internal,
                    format!("gave an invalid answer: {flaw}"),
                )
            }),
            Ok(Ok(Err(mut failure))) => {
                failure
                    .message
                    .truncate(failure.message.floor_char_boundary(ERROR_LENGTH));
                Err(Error::new(
                    failure.kind.into(),
                    format!("{}: {}", self.label, failure.message),
                ))
            }
            Ok(Err(trap)) => Err(self.trapped(&trap)),
            Err(refusal) => Err(self.refused(refusal)),
        }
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

    fn trapped(&self, error: &wasmtime::Error) -> Error {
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

/// A size as the config spells it: `128 MiB`.
pub fn in_units(bytes: usize) -> String {
    ByteSize(bytes as u64)
        .display()
        .iec()
        .to_string()
        .replace(".0 ", " ")
}
