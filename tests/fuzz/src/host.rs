//! The code under test, and stand-ins for what it needs of the rest.

#[path = "../../../host/src/catalog/cursor.rs"]
pub mod cursor;
#[path = "../../../host/src/git_ignores.rs"]
pub mod git_ignores;
#[path = "../../../host/src/model/mod.rs"]
pub mod model;
#[path = "../../../host/src/sandbox/http/policy.rs"]
pub mod policy;
#[path = "../../../plugins/markdown-runtime/src/text.rs"]
pub mod runtime;
#[path = "../../../host/src/uri_template/mod.rs"]
pub mod uri_template;

/// Up to the point where a library is put into a component.
#[path = "../../../host/src/pack"]
pub mod pack {
    mod dialect;
    mod front_matter;
    pub mod library;
    mod losses;
    mod placeholders;
    pub mod prompt;
    pub mod report;
    mod secrets;
    mod settings;
    pub mod shared {
        pub mod format;
        pub mod jinja;
    }
    mod skill;
    mod template {
        pub mod check;
        pub mod declare;
        mod screen;
    }
    mod walk;
}

pub use pack::shared::format;

pub static CORES: &usize = &1;

/// The checks of what a plugin declares, without the catalog that merges plugins.
#[path = "../../../host/src/catalog"]
pub mod catalog {
    mod arguments;
    mod declarations;
    mod patterns;
    pub mod settings;
    pub mod typed_line;

    pub use self::{arguments::Rules, declarations::Declarations, typed_line::free_text};
}

#[path = "../../../host/src/mcp"]
pub mod mcp {
    pub mod call;
    mod client;
    pub mod frame;
    mod revision;
}

/// The parser only passes a client's quirks on.
pub mod clients {
    pub mod claude_code {
        pub const HOOK_TOOL: &str = "hold_typed_text";
    }

    #[derive(Debug, Clone, Copy)]
    pub enum Loses {
        Nothing,
        AllButText,
        AllButTextByDefault,
    }

    #[derive(Debug)]
    pub struct Quirks {
        pub loses: Loses,
    }

    impl Quirks {
        pub fn of(_: &str) -> &'static Self {
            &Self {
                loses: Loses::Nothing,
            }
        }
    }
}

/// There is no runtime to make way for.
pub mod long_work {
    pub const MANY_BYTES: usize = 256 << 10;

    pub fn run<T>(_: bool, work: impl FnOnce() -> T) -> T {
        work()
    }
}

pub mod config {
    pub struct ServerConfig {
        pub single_message_clients: Option<Vec<String>>,
    }

    pub struct Limits {
        pub output: usize,
    }

    impl Default for Limits {
        fn default() -> Self {
            Self { output: usize::MAX }
        }
    }
}
