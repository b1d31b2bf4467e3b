//! Linux and macOS.

pub mod access;
pub mod dir;
pub mod files;
pub mod folders;
pub mod process;
pub mod stdio;

/// Has the system drop a client that takes none of its response for `timeout`, and hold at most
/// `unsent` bytes for it. Only Linux can.
#[cfg_attr(not(target_os = "linux"), expect(unused_variables))]
pub fn limit_unsent(stream: &tokio::net::TcpStream, timeout: std::time::Duration, unsent: u32) {
    #[cfg(target_os = "linux")]
    {
        let socket = socket2::SockRef::from(stream);
        let _ = socket.set_tcp_user_timeout(Some(timeout));
        let _ = socket.set_tcp_notsent_lowat(unsent);
    }
}
