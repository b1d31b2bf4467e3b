//! The open connections: whose each one is, which gives way, and what each has yet to write.

use std::{
    collections::BTreeMap,
    net::IpAddr,
    pin::Pin,
    sync::Arc,
    task::{Context, Poll},
};

use bytes::{Buf, Bytes};
use http::{HeaderValue, StatusCode, header::CONNECTION};
use http_body::{Body, Frame, SizeHint};
use http_body_util::Either;
use parking_lot::Mutex;
use prompthost_core::model::Caller;
use tokio_util::sync::CancellationToken;

use super::response::{Refusal, Response, SMALL};
use crate::{
    auth::Denial,
    mcp::unread::{Held, Unread},
    shares::{Claim, Owner, Share, Shares},
};

/// Places that are left for connections that have not logged in, however many have. So probes are
/// always answered.
const SPARE: usize = 256;

#[derive(Default)]
pub struct Connections {
    logged_in: Arc<Shares>,
    strangers: Mutex<Strangers>,
}

#[derive(Default)]
struct Strangers {
    /// By serial number, and so the oldest first.
    open: BTreeMap<u64, CancellationToken>,
    last_serial: u64,
}

pub struct Connection {
    all: Arc<Connections>,
    unread: Arc<Unread>,
    serial: u64,
    pub address: IpAddr,
    /// Absent until a request has logged in.
    share: Mutex<Option<Share>>,
    /// Cancelled when it must give way.
    pub close: CancellationToken,
}

impl Connections {
    /// Every connection is taken. Where that makes too many, the oldest stranger is closed.
    pub fn open(
        self: &Arc<Self>,
        address: IpAddr,
        most: usize,
        unread: &Arc<Unread>,
    ) -> Arc<Connection> {
        let close = CancellationToken::new();
        let mut strangers = self.strangers.lock();
        let room = SPARE.max(most.saturating_sub(self.logged_in.used()));
        while strangers.open.len() >= room
            && let Some((_, oldest)) = strangers.open.pop_first()
        {
            oldest.cancel();
        }
        strangers.last_serial += 1;
        let serial = strangers.last_serial;
        strangers.open.insert(serial, close.clone());
        Arc::new(Connection {
            all: self.clone(),
            unread: unread.clone(),
            serial,
            address,
            share: Mutex::default(),
            close,
        })
    }
}

impl Connection {
    /// Counts it as `owner`'s. A proxy sends several callers' requests over one connection.
    pub fn assign(&self, caller: &Caller, capacity: usize) -> Result<Owner, Denial> {
        let mut share = self.share.lock();
        if let Some(share) = share
            .as_ref()
            .filter(|it| it.owner().as_deref() == caller.owner_name())
        {
            return Ok(share.owner().clone());
        }
        *share = None;
        let owner = caller.owner();
        *share = self.all.logged_in.try_take(Claim::new(&owner, 1, capacity));
        if share.is_none() {
            let message =
                "too many connections; one caller gets a share of `max_connections` under [http]";
            let refusal = Denial::new(StatusCode::SERVICE_UNAVAILABLE, message);
            return Err(refusal.with(CONNECTION, HeaderValue::from_static("close")));
        }
        self.all.strangers.lock().open.remove(&self.serial);
        Ok(owner)
    }

    /// Counts a large answer until the socket has taken it, or refuses it for want of room.
    pub fn meter(self: &Arc<Self>, mut response: Response) -> http::Response<Metered> {
        let mut held = None;
        if let Either::Left(whole) = response.body()
            && let size @ LARGE.. = whole.size_hint().lower() as usize
        {
            held = self.hold(size);
            if held.is_none() {
                let message = "too many large answers are waiting to be read; try again shortly";
                response = Refusal::new(StatusCode::SERVICE_UNAVAILABLE, message).into();
            }
        }
        response.map(|body| Metered {
            body,
            held,
            connection: self.clone(),
        })
    }

    fn hold(&self, bytes: usize) -> Option<Held> {
        let owner = self.share.lock().as_ref().and_then(|it| it.owner().clone());
        self.unread.hold(&owner, bytes, &self.close)
    }
}

const LARGE: usize = SMALL + 1;

impl Drop for Connection {
    fn drop(&mut self) {
        self.all.strangers.lock().open.remove(&self.serial);
    }
}

/// A response's body, whole or a stream of events.
pub struct Metered {
    body: super::response::Body,
    /// For a whole one.
    held: Option<Held>,
    connection: Arc<Connection>,
}

impl Body for Metered {
    type Data = Unwritten;
    type Error = <super::response::Body as Body>::Error;

    fn poll_frame(
        self: Pin<&mut Self>,
        context: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Unwritten>, Self::Error>>> {
        let Self {
            body,
            held,
            connection,
        } = self.get_mut();
        let count = |bytes: Bytes| {
            let mut held = held.take();
            if held.is_none() && bytes.len() >= LARGE {
                held = connection.hold(bytes.len());
                // A stream has already sent its status.
                if held.is_none() {
                    connection.close.cancel();
                }
            }
            Unwritten { bytes, held }
        };
        Pin::new(body)
            .poll_frame(context)
            .map_ok(|frame| frame.map_data(count))
    }

    fn is_end_stream(&self) -> bool {
        self.body.is_end_stream()
    }

    fn size_hint(&self) -> SizeHint {
        self.body.size_hint()
    }
}

/// Bytes that hyper keeps until it has written them.
pub struct Unwritten {
    bytes: Bytes,
    held: Option<Held>,
}

impl Buf for Unwritten {
    fn remaining(&self) -> usize {
        self.bytes.len()
    }

    fn chunk(&self) -> &[u8] {
        &self.bytes
    }

    fn advance(&mut self, count: usize) {
        self.bytes.advance(count);
        self.held.iter().for_each(Held::note_progress);
    }
}
