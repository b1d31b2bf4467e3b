//! MCP over Streamable HTTP: connections here, and each request in [`endpoint`].

mod body;
mod connection;
mod endpoint;
mod headers;
mod notices;
mod operations;
mod page;
mod response;
mod session_id;
mod sessions;
mod site;
mod skills;

use std::{convert::Infallible, sync::Arc, time::Duration};

use hyper::{server::conn::http1, service::service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::net::{TcpListener, TcpStream};
use tokio_util::task::TaskTracker;

pub use self::operations::PATH;
use self::{
    connection::{Connection, Connections},
    endpoint::Endpoint,
    response::SMALL,
};
use crate::{auth::Authenticator, mcp::server::Server, platform};

/// What hyper buffers for a connection, and so the most that a request's headers can be.
const MAX_HEADERS: usize = 64 << 10;

/// Serves until the server stops and every call in flight has its answer.
pub async fn serve(server: Arc<Server>, listener: TcpListener) {
    let exposed = !listener
        .local_addr()
        .is_ok_and(|address| address.ip().is_loopback());
    let authenticator = match &server.local_page {
        Some(page) => Authenticator::for_local_user(&page.token),
        None => Authenticator::new(exposed),
    };
    let endpoint = Arc::new(Endpoint::new(server.clone(), authenticator));
    server.http_metrics();
    let (connections, open) = (TaskTracker::new(), Arc::<Connections>::default());
    while let Some(accepted) = server.stopping.run_until_cancelled(listener.accept()).await {
        let config = server.live.server();
        match accepted {
            Ok((stream, peer)) => {
                let connection = open.open(peer.ip(), config.http.max_connections, &server.unread);
                let timeout = config.http.read_timeout;
                connections.spawn(converse(endpoint.clone(), connection, stream, timeout));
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

async fn converse(
    endpoint: Arc<Endpoint>,
    place: Arc<Connection>,
    stream: TcpStream,
    timeout: Duration,
) {
    let metrics = endpoint.server.http_metrics();
    let _counted = metrics.connections.count();
    let _ = stream.set_nodelay(true);
    // Otherwise the system takes megabytes at once, and a slow reader looks like one that has stopped.
    platform::limit_unsent(&stream, timeout, 2 * SMALL as u32);
    // A token of its own, since polling the shared one would have all cores take one lock.
    let stopping = endpoint.server.stopping.child_token();
    let service = service_fn(|request| async {
        Ok::<_, Infallible>(place.meter(endpoint.respond(request, &place).await))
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
        () = place.close.cancelled() => {}
        () = stopping.cancelled() => {
            connection.as_mut().graceful_shutdown();
            let _ = connection.await;
        }
    }
}
