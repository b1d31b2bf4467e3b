//! rmcp's `ServerHandler`, answering from the catalog.
//!
//! Every call enters by `route`, and rmcp dispatches it to its function in `methods`.

mod ask;
mod content;
mod context;
mod form;
mod limits;
mod methods;
mod names;
mod observation;
mod route;
mod skills;
mod slash;
mod subject;
mod tools;

pub use self::{
    content::{completion_result, prompt_result, read_result},
    context::{Handler, boxed},
    route::{Call, unknown_method},
    skills::files_note,
};
