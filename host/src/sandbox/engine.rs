//! wasmtime's settings, tuned for a fresh instance on every call.

use std::sync::Arc;

use prompthost_core::grants::Limits;
use wasmparser::{Parser, Payload};
use wasmtime::{
    CacheStore, Config, Enabled, Engine, OptLevel, PoolingAllocationConfig, Strategy, WasmFeatures,
};

/// Calls that run at once, over all plugins. Each costs a system call at start-up.
/// Windows sets aside memory for all of their tables, used or not, which is 6 MB for each.
pub const INSTANCES: u32 = if cfg!(windows) { 64 } else { 256 };

// A Python guest as componentize-py makes it, the most complex that we know, has one memory and a
// few dozen core instances.
const MEMORIES_PER_PLUGIN: u32 = 4;
const TABLES_PER_PLUGIN: u32 = 8;
const CORE_INSTANCES_PER_PLUGIN: u32 = 200;
const TABLE_ELEMENTS: usize = 100_000;

/// How guests' memories lie in the address space, which compiled code depends on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Layout {
    Reserved,
    /// Compiled code checks bounds itself, and memories move as they grow.
    Movable,
}

/// Which of wasmtime's compilers made some code. An engine runs the code of only one.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Tier {
    /// Winch, which takes a fraction of the time and makes slower code.
    Quick,
    /// Cranelift.
    Optimized,
}

impl Tier {
    pub fn name(self) -> &'static str {
        match self {
            Self::Quick => "quick",
            Self::Optimized => "optimised",
        }
    }
}

/// The layout is the one asked for, if there is address space for that.
pub fn create(tier: Tier, layout: Layout) -> anyhow::Result<(Engine, Layout)> {
    if layout == Layout::Reserved {
        match Engine::new(common(tier).allocation_strategy(pool())) {
            Ok(engine) => return Ok((engine, layout)),
            Err(error) => tracing::warn!(
                "calls will be slower, since there is no address space for a pool of instances \
                 ({error:#}); raise `ulimit -v` if you can"
            ),
        }
    }
    Ok((
        Engine::new(&config(tier, Layout::Movable))?,
        Layout::Movable,
    ))
}

pub fn compile(
    tier: Tier,
    layout: Layout,
    wasm: &[u8],
    functions: Option<Arc<dyn CacheStore>>,
) -> wasmtime::Result<Vec<u8>> {
    if tier == Tier::Quick && declares_tail_calls(wasm) {
        wasmtime::bail!("it has tail calls");
    }
    let mut config = config(tier, layout);
    if let Some(functions) = functions {
        config.enable_incremental_compilation(functions)?;
    }
    Engine::new(&config)?.precompile_component(wasm)
}

/// QuickJS has them. wasmtime leaves them off in Winch, and refuses only once all else is compiled.
fn declares_tail_calls(wasm: &[u8]) -> bool {
    let mut payloads = Parser::new(0).parse_all(wasm).map_while(Result::ok);
    payloads.any(|payload| match payload {
        Payload::CustomSection(it) if it.name() == "target_features" => {
            memchr::memmem::find(it.data(), b"+\x09tail-call").is_some()
        }
        _ => false,
    })
}

fn config(tier: Tier, layout: Layout) -> Config {
    let mut config = common(tier);
    if let Layout::Movable = layout {
        config.memory_reservation(0).memory_guard_size(64 << 10);
        config.memory_reservation_for_growth(4 << 20);
    }
    config
}

fn common(tier: Tier) -> Config {
    let mut config = Config::new();
    if tier == Tier::Quick {
        // Cranelift still makes the trampolines between guest and host.
        config
            .strategy(Strategy::Winch)
            .cranelift_opt_level(OptLevel::None);
    }
    config
        .epoch_interruption(true)
        .concurrency_support(false)
        .wasm_features(
            WasmFeatures::THREADS | WasmFeatures::MEMORY64 | WasmFeatures::GC,
            false,
        )
        // Interpreters in Python and JavaScript guests recurse deeply.
        .max_wasm_stack(1 << 20)
        // Nothing unwinds through guest frames, and registering the tables slows every load.
        // Windows requires them all the same.
        .native_unwind_info(cfg!(windows))
        .generate_address_map(false)
        .debug_symbols(false);
    config
}

fn pool() -> PoolingAllocationConfig {
    // Resetting pages by hand beats faulting them in again. The kernel's page scan resets only the
    // dirty ones; without it this much is always rewritten, so it has to be small.
    let scan = PoolingAllocationConfig::is_pagemap_scan_available();
    let resident = if scan { 4 << 20 } else { 256 << 10 };
    let mut pool = PoolingAllocationConfig::new();
    pool.total_component_instances(INSTANCES)
        .total_stacks(INSTANCES)
        .max_memories_per_component(MEMORIES_PER_PLUGIN)
        .max_memories_per_module(MEMORIES_PER_PLUGIN)
        .total_memories(INSTANCES * MEMORIES_PER_PLUGIN)
        .max_tables_per_component(TABLES_PER_PLUGIN)
        .max_tables_per_module(TABLES_PER_PLUGIN)
        .total_tables(INSTANCES * TABLES_PER_PLUGIN)
        .max_core_instances_per_component(CORE_INSTANCES_PER_PLUGIN)
        .total_core_instances(INSTANCES * CORE_INSTANCES_PER_PLUGIN)
        .table_elements(TABLE_ELEMENTS)
        // Above every limit, so that ours is the one reached and reported.
        .max_memory_size(Limits::TOTAL_MEMORY)
        .max_unused_warm_slots(32)
        .linear_memory_keep_resident(resident)
        .table_keep_resident(resident)
        .pagemap_scan(Enabled::Auto);
    pool
}
