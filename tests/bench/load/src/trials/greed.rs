//! What one caller feels of another who takes all that it can at once, within its rate limit.

use std::{
    collections::VecDeque,
    io::Write,
    sync::atomic::{AtomicBool, Ordering::SeqCst},
    thread,
    time::{Duration, Instant},
};

use anyhow::{Result, ensure};
use serde_json::json;

use super::{
    Lab,
    channel::{Channel, Route, Served, prompt},
    check_memory, percentile, print_table,
};
use crate::work::{INITIALIZE, LEGACY, MODERN};

/// Long enough for every share to be taken, and for calls to be stopped and replaced.
const LENGTH: Duration = Duration::from_secs(60);
/// Keeps the other caller within its own rate limit.
const PAUSE: Duration = Duration::from_millis(20);
const MAX_P99_MS: f64 = 20.0;
/// In megabytes: the limit that docs/deploy/kubernetes.yaml gives a server.
const BOUND: f64 = (2_u64 << 30) as f64 / 1e6;
const BAD_PLUGINS: usize = 8;
/// Connections that each habit keeps open. Together they pass `max_connections`.
const HELD: usize = 1_200;

/// Something that the greedy caller does so many times a second, each time on a new connection
/// that it then keeps and never reads.
type Habit = (u32, fn(&mut Channel, usize) -> Result<()>);

/// With a login, 95 requests a second in all, under the default limit of 100.
const HABITS: [Habit; 10] = [
    (20, |it, n| call(it, n, "sleep", json!({}))),
    (10, |it, n| call(it, n, "spin", json!({}))),
    (5, |it, n| call(it, n, "hog", json!({}))),
    (15, |it, n| {
        call(it, n, "flood", json!({ "bytes": "8000000" }))
    }),
    (35, |it, _| open_session(it)),
    (4, listen),
    (3, |it, _| read_long_uri(it)),
    (3, |it, _| leave_body_unfinished(it)),
    // These two do not log in, so no rate limit applies.
    (500, |_, _| Ok(())),
    (100, |it, _| guess_token(it)),
];

pub fn run(lab: &Lab) -> Result<()> {
    let bad = (0..BAD_PLUGINS).map(|n| lab.enable(&format!("bad{n}"), "misbehave"));
    let token = |name| format!("[auth.tokens.{name}]\ntoken = '{name}-0123456789abcdef'\n");
    let notes = lab.enable("echo", "echo") + "settings.templates = ['note://{name}']\n";
    let rest = [
        notes,
        lab.enable("bench", "bench"),
        token("greedy"),
        token("other"),
    ];
    lab.configure(&bad.chain(rest).collect::<String>())?;
    let served = lab.serve(Route::Stateless)?;
    let mut other = logged_in(&served, "other")?;
    other.ask("prompts/list", &json!({}))?;

    let over = AtomicBool::new(false);
    let times = thread::scope(|scope| {
        for habit in HABITS {
            let (served, over) = (&served, &over);
            scope.spawn(move || keep_up(habit, served, over));
        }
        let times = time_reviews(&served, other);
        over.store(true, SeqCst);
        times
    })?;
    let (peak, p99) = (served.peak_megabytes()?, percentile(&times, 99));
    let at = |percent| format!("{:.2}", percentile(&times, percent));
    let count = times.len().to_string();
    print_table(
        "`review` beside a greedy caller",
        &[
            "answers",
            "p50, ms",
            "p99, ms",
            "worst, ms",
            "server's peak, MB",
        ],
        &[vec![
            "HTTP".into(),
            count,
            at(50),
            at(99),
            at(100),
            format!("{peak:.0}"),
        ]],
    );
    ensure!(p99 < MAX_P99_MS, "the p99 must be under {MAX_P99_MS} ms");
    check_memory(peak, BOUND)
}

/// Sorted. Every tenth comes on a new connection, which must find room too.
fn time_reviews(served: &Served, mut channel: Channel) -> Result<Vec<Duration>> {
    let (start, mut times) = (Instant::now(), Vec::new());
    while start.elapsed() < LENGTH {
        let asked = Instant::now();
        if times.len() % 10 == 9 {
            channel = logged_in(served, "other")?;
        }
        channel.review()?;
        times.push(asked.elapsed());
        thread::sleep(PAUSE);
    }
    times.sort();
    Ok(times)
}

fn keep_up((per_second, act): Habit, served: &Served, over: &AtomicBool) {
    let (start, mut held) = (Instant::now(), VecDeque::new());
    for count in (0..).take_while(|_| !over.load(SeqCst)) {
        let due = Duration::from_secs(count as u64) / per_second;
        thread::sleep(due.saturating_sub(start.elapsed()));
        // The server may refuse it or hang up, which is no reason to stop.
        if let Ok(mut channel) = logged_in(served, "greedy") {
            let _ = act(&mut channel, count);
            held.push_back(channel);
        }
        if held.len() > HELD {
            held.pop_front();
        }
    }
}

fn logged_in(served: &Served, name: &str) -> Result<Channel> {
    let mut channel = served.channel()?;
    let connection = channel.connection()?;
    connection.head += &format!("Authorization: Bearer {name}-0123456789abcdef\r\n");
    (connection.stream).set_write_timeout(Some(Duration::from_millis(200)))?;
    Ok(channel)
}

fn call(
    channel: &mut Channel,
    count: usize,
    name: &str,
    arguments: serde_json::Value,
) -> Result<()> {
    let name = format!("bad{}.{name}", count % BAD_PLUGINS);
    channel.send("prompts/get", &prompt(&name, arguments))
}

fn open_session(channel: &mut Channel) -> Result<()> {
    let connection = channel.connection()?;
    connection.head = connection.head.replace(MODERN, LEGACY);
    let mut request: serde_json::Value = INITIALIZE.parse()?;
    request["params"]["clientInfo"]["name"] = "x".repeat(100_000).into();
    connection.post("", request.to_string().as_bytes())
}

fn listen(channel: &mut Channel, count: usize) -> Result<()> {
    let uris = Vec::from_iter((0..100).map(|n| format!("note://{count}-{n}")));
    let filter = json!({ "notifications": { "resourceSubscriptions": uris } });
    channel.send("subscriptions/listen", &filter)
}

fn read_long_uri(channel: &mut Channel) -> Result<()> {
    let uri = "a".repeat(8_000_000);
    let request = format!(
        r#"{{"jsonrpc":"2.0","id":1,"method":"resources/read","params":{{"uri":"note://{uri}"}}}}"#
    );
    channel.connection()?.post("", request.as_bytes())
}

fn leave_body_unfinished(channel: &mut Channel) -> Result<()> {
    const SIZE: usize = 16 << 20;
    let connection = channel.connection()?;
    let head = format!("{}Content-Length: {SIZE}\r\n\r\n", connection.head);
    connection.stream.write_all(head.as_bytes())?;
    Ok(connection.stream.write_all(&vec![b' '; SIZE - 1])?)
}

fn guess_token(channel: &mut Channel) -> Result<()> {
    let connection = channel.connection()?;
    connection.head = connection.head.replace("greedy", "guess");
    channel.send("prompts/list", &json!({}))
}
