//! What rmcp's own transports lack: bounds, batches, and the right errors for malformed input.

pub mod frame;
pub mod http;
mod params;
mod session;
pub mod stdio;
