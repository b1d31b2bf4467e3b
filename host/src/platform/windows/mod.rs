//! Windows.

pub mod access;
pub mod dir;
pub mod files;
pub mod folders;
pub mod process;
pub mod stdio;

/// Windows has no such limits.
pub fn limit_unsent(_: &tokio::net::TcpStream, _: std::time::Duration, _: u32) {}
