//! The host's side of the plugin contract, generated from `plugin.wit`.

wasmtime::component::bindgen!({
    path: "plugin.wit",
    inline: "
        package prompthost:host;
        world everything {
            include prompthost:plugin/plugin-with-skills@1.0.0;
            include prompthost:plugin/plugin-with-git@1.0.0;
            import prompthost:plugin/library@1.0.0;
        }
    ",
    imports: { "prompthost:plugin/git": async },
    exports: { default: async },
});

pub use self::{
    exports::prompthost::plugin::{completions, manifest, prompts, resources, skills},
    prompthost::plugin::{folders, git, host, library, log, types},
};
