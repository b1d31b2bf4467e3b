//! What one call's instance can see, and the imports that show it.

use std::{sync::Arc, time::Duration};

use prompthost_wit::{folders, host, library, log};
use tokio::time::Instant;
use wasmtime::{
    Engine, Store,
    component::{Resource, ResourceTable},
};
use wasmtime_wasi::{
    Deterministic, HostMonotonicClock, HostWallClock, WasiCtx, WasiCtxView, WasiView,
};
use wasmtime_wasi_http::{WasiHttpCtx, WasiHttpCtxView, WasiHttpView};

use super::{
    call::{Call, Context},
    environment::Environment,
    files::view::Session,
    git::session::Session as GitSession,
    guest_log::GuestLog,
    http,
    memory::Account,
};

/// Files, streams and requests that a call may hold open; each costs the host memory or a descriptor.
const HANDLES: usize = 512;
const RANDOM_BYTES: u64 = 1 << 20;
const HEADER_BYTES: usize = 64 << 10;

pub struct State {
    pub plugin: Arc<Environment>,
    /// Absent during `describe`.
    context: Option<Arc<dyn Context>>,
    deadline: Instant,
    is_completing: bool,
    memory: Account,
    pub table: ResourceTable,
    pub files: Session,
    pub git: GitSession,
    // Most calls touch neither WASI nor the log, so these are made at their first use.
    wasi: Option<Box<WasiCtx>>,
    http: Option<Box<(WasiHttpCtx, http::Session)>>,
    log: Option<GuestLog>,
}

pub fn store(
    engine: &Engine,
    plugin: &Arc<Environment>,
    call: Call,
    is_completing: bool,
) -> Store<State> {
    let mut table = ResourceTable::new();
    table.set_max_capacity(HANDLES);
    let state = State {
        plugin: plugin.clone(),
        context: call.context,
        deadline: call.deadline,
        is_completing,
        memory: Account::new(plugin.clone()),
        table,
        files: Session::default(),
        git: GitSession::default(),
        wasi: None,
        http: None,
        log: None,
    };
    let mut store = Store::new(engine, state);
    store.limiter(|state| &mut state.memory);
    store.set_max_component_handles(HANDLES);
    // Stops a flood before it is copied. wasmtime also counts the size of each record, so this
    // leaves room, and the exact limit is applied to the result.
    store.set_hostcall_fuel(
        plugin
            .limits
            .output
            .saturating_mul(2)
            .saturating_add(1 << 20),
    );
    // Two ticks, because the first may come at once.
    store.set_epoch_deadline(2);
    store.epoch_deadline_async_yield_and_update(1);
    store
}

impl State {
    fn log(&mut self) -> &GuestLog {
        self.log
            .get_or_insert_with(|| GuestLog::new(&self.plugin.name))
    }

    /// Standard WASI with no environment, arguments, input or sockets.
    fn new_wasi(&mut self) -> Box<WasiCtx> {
        let mut wasi = WasiCtx::builder();
        wasi.stdout(self.log().clone()).stderr(self.log().clone());
        wasi.allow_tcp(false)
            .allow_udp(false)
            .allow_ip_name_lookup(false);
        wasi.max_random_size(RANDOM_BYTES);
        if self.context.is_none() {
            let seeded = || Deterministic::new((0..=250).collect());
            wasi.wall_clock(StoppedClock(Duration::ZERO))
                .monotonic_clock(StoppedClock(Duration::ZERO));
            wasi.secure_random(seeded())
                .insecure_random(seeded())
                .insecure_random_seed(0);
        } else if let Some(time) = self.plugin.shared.stopped_at {
            wasi.wall_clock(StoppedClock(time));
        }
        Box::new(wasi.build())
    }
}

impl WasiView for State {
    fn ctx(&mut self) -> WasiCtxView<'_> {
        let wasi = self.wasi.take().unwrap_or_else(|| self.new_wasi());
        WasiCtxView {
            ctx: self.wasi.insert(wasi),
            table: &mut self.table,
        }
    }
}

impl WasiHttpView for State {
    fn http(&mut self) -> WasiHttpCtxView<'_> {
        let (ctx, hooks) = &mut **self.http.get_or_insert_with(|| {
            let mut ctx = WasiHttpCtx::new();
            ctx.set_field_size_limit(HEADER_BYTES);
            Box::new((
                ctx,
                http::Session::new(self.plugin.clone(), self.deadline, self.is_completing),
            ))
        });
        WasiHttpCtxView {
            ctx,
            hooks,
            table: &mut self.table,
        }
    }
}

impl host::Host for State {}

// An instance serves one call, so the handle itself carries nothing.
impl host::HostContext for State {
    fn settings(&mut self, _: Resource<host::Context>) -> String {
        self.context
            .as_ref()
            .map(|context| context.settings().to_owned())
            .unwrap_or_default()
    }

    fn public_uri(&mut self, _: Resource<host::Context>, mut uri: String) -> String {
        if let Some(context) = &self.context {
            context.publish(&mut uri);
        }
        uri
    }

    fn drop(&mut self, _: Resource<host::Context>) -> wasmtime::Result<()> {
        Ok(())
    }
}

impl folders::Host for State {
    fn state_of(&mut self, name: String) -> folders::FolderState {
        let project = self.plugin.shared.project;
        match self.plugin.access.granted_dir(&name) {
            None => folders::FolderState::NotGranted,
            Some(grant) if project.locate(grant).is_err() => folders::FolderState::NoProject,
            Some(_) => folders::FolderState::Granted,
        }
    }
}

impl library::Host for State {
    fn read(&mut self, offset: u32, length: u32) -> Vec<u8> {
        self.plugin.library.read(offset, length).into()
    }
}

impl log::Host for State {
    fn write(&mut self, level: log::Level, message: String) {
        self.log().line(level, &message);
    }

    fn print(&mut self, bytes: u64) {
        let mut bytes = bytes.to_le_bytes().to_vec();
        bytes.retain(|byte| *byte != 0);
        self.log().print(&bytes);
    }
}

/// Keeps `describe` repeatable, since its answer is cached.
struct StoppedClock(Duration);

impl HostWallClock for StoppedClock {
    fn resolution(&self) -> Duration {
        Duration::from_secs(1)
    }

    fn now(&self) -> Duration {
        self.0
    }
}

impl HostMonotonicClock for StoppedClock {
    fn resolution(&self) -> u64 {
        1
    }

    /// Go's runtime takes 0 for a broken clock.
    fn now(&self) -> u64 {
        1
    }
}
