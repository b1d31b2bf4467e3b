//! MCP over Streamable HTTP: connections here, and each request in [`endpoint`].

mod admission;
mod auth;
mod body;
mod endpoint;
mod headers;
mod operations;
mod outlet;
mod rate;
mod response;
mod sessions;

use std::{convert::Infallible, io::Write, sync::Arc, time::Duration};

use hyper::{server::conn::http1, service::service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::net::{TcpListener, TcpStream};
use tokio_util::task::TaskTracker;

use self::{admission::Door, endpoint::Endpoint, outlet::Outlet};
use super::server::Server;

/// Where the server answers.
pub const PATH: &str = "/mcp";

/// What hyper buffers for a connection, and so the most that a request's headers can be.
const MAX_HEADERS: usize = 64 << 10;
/// Requests and answers up to this size are bounded well enough by the number of connections.
const SMALL: usize = 64 << 10;

/// Serves until the server stops and every call in flight has its answer.
pub async fn serve(server: Arc<Server>, listener: TcpListener) {
    let exposed = !listener
        .local_addr()
        .is_ok_and(|address| address.ip().is_loopback());
    let endpoint = Arc::new(Endpoint::new(server.clone(), Door::new(exposed)));
    server.metrics.get_or_init(Default::default);
    let connections = TaskTracker::new();
    while let Some(accepted) = server.stopping.run_until_cancelled(listener.accept()).await {
        let config = server.live.server();
        match accepted {
            Ok((stream, _)) if connections.len() >= config.http.max_connections => {
                turn_away(stream);
            }
            Ok((stream, _)) => {
                connections.spawn(converse(endpoint.clone(), stream, config.http.read_timeout));
            }
            Err(error) => {
                // Most likely out of descriptors, which trying again at once would not cure.
                tracing::warn!("cannot accept a connection: {error}");
                tokio::time::sleep(Duration::from_millis(100)).await;
            }
        }
    }
    drop(listener);
    connections.close();
    connections.wait().await;
}

fn turn_away(stream: TcpStream) {
    let cause = "too many connections; the limit is `max_connections` under [http]\n";
    let response = format!(
        "HTTP/1.1 503 Service Unavailable\r\nconnection: close\r\nretry-after: 1\r\n\
         content-length: {}\r\n\r\n{cause}",
        cause.len()
    );
    // A new socket's buffer is empty, so this neither blocks nor falls short.
    let _ = (stream.into_std()).and_then(|mut stream| stream.write_all(response.as_bytes()));
}

async fn converse(endpoint: Arc<Endpoint>, stream: TcpStream, timeout: Duration) {
    let _ = stream.set_nodelay(true);
    // Drops a client that takes none of its response for that long.
    #[cfg(target_os = "linux")]
    let _ = rustix::net::sockopt::set_tcp_user_timeout(&stream, timeout.as_millis() as u32);
    // A token of its own, since polling the shared one would have all cores take one lock.
    let stopping = endpoint.server.stopping.child_token();
    let outlet = Outlet::new(endpoint.server.unread.clone());
    let service = service_fn(|request| async {
        let response = endpoint.respond(request).await;
        Ok::<_, Infallible>(response.map(|body| outlet.count(body)))
    });
    let connection = http1::Builder::new()
        .timer(TokioTimer::new())
        .header_read_timeout(timeout)
        .max_buf_size(MAX_HEADERS)
        // Otherwise hyper may copy an answer into a buffer of its own, where nothing counts it.
        .writev(true)
        .serve_connection(TokioIo::new(stream), service);
    let mut connection = std::pin::pin!(connection);
    // An error here is the client's doing, and hyper has answered it where it could.
    tokio::select! {
        biased;
        _ = connection.as_mut() => {}
        () = outlet.stalled() => {}
        () = stopping.cancelled() => {
            connection.as_mut().graceful_shutdown();
            let _ = connection.await;
        }
    }
}
