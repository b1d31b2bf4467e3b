//! Plain types shared by every layer. Those that clients see serialize as MCP spells them.

mod basics;
mod caller;
mod content;
mod error;
mod globs;
mod manifest;
mod request;
mod size;
pub mod text;
mod wasm;

pub use self::{
    basics::*, caller::*, content::*, error::*, globs::*, manifest::*, request::*, size::Size,
    wasm::*,
};
