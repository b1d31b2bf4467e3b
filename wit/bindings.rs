//! The host's side of the plugin contract, generated from `plugin.wit`.

wasmtime::component::bindgen!({
    path: "plugin.wit",
    world: "plugin-with-skills",
    exports: { default: async },
});

pub use self::{
    exports::prompthost::plugin::{completions, manifest, prompts, resources, skills},
    prompthost::plugin::{host, log, types},
};
