//! The code under test, and stand-ins for what it needs of the rest.

#[path = "../../../host/src/catalog/cursor.rs"]
pub mod cursor;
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

/// The real rules need the engine. Without them, pack accepts more and the targets see more.
pub mod catalog {
    use std::sync::Arc;

    use crate::model::{Manifest, Result};

    pub struct Declarations;

    impl Declarations {
        pub fn new(_: Arc<Manifest>) -> Result<Self> {
            Ok(Self)
        }
    }
}

pub mod config {
    pub struct Limits {
        pub output: usize,
    }

    impl Default for Limits {
        fn default() -> Self {
            Self { output: usize::MAX }
        }
    }
}
