//! A pipelining client on a child's standard input and output.

use std::{
    collections::BTreeSet,
    io::Write,
    process::{ChildStdin, ChildStdout, Command, Stdio},
    time::{Duration, Instant},
};

use anyhow::{Context, Result, ensure};
use rustix::event::{PollFd, PollFlags};
use serde_json::Value;

use crate::{
    client::{Client, Inbox, START_TIMEOUT, Tally, wait},
    process::Process,
    verify::Verifier,
    work::{FIRST_ID, INITIALIZE, INITIALIZED, Job, LEGACY},
};

/// A request gives up its place once this many later ones are answered, or after this silence.
/// It counts as lost only if its answer never comes.
const OVERTAKEN_BY: u64 = 256;
const SILENCE: Duration = Duration::from_secs(1);

/// Starts a server, and shakes hands if `revision` calls for that.
pub fn open(mut command: Command, revision: &str) -> Result<(Process, ChildStdin, Lines)> {
    let mut process = Process::spawn(command.stdin(Stdio::piped()).stdout(Stdio::piped()))?;
    let mut input = process.0.stdin.take().context("no stdin")?;
    let source = process.0.stdout.take().context("no stdout")?;
    // Room for every answer in flight. Under a pipe that stays full, the TypeScript SDK piles up
    // listeners and then stalls for minutes removing them.
    rustix::pipe::fcntl_setpipe_size(&source, 1 << 20)?;
    let mut output = Lines {
        source,
        inbox: Inbox::default(),
        searched: 0,
    };
    if revision == LEGACY {
        input.write_all(format!("{INITIALIZE}\n").as_bytes())?;
        output.wait_for_line()?;
        input.write_all(format!("{INITIALIZED}\n").as_bytes())?;
    }
    Ok((process, input, output))
}

pub struct StdioClient {
    process: Process,
    input: ChildStdin,
    output: Lines,
    verifier: Verifier,
    next_id: u64,
    given_up: BTreeSet<u64>,
}

impl StdioClient {
    /// Starts the server and waits for its first right answer to `job`.
    pub fn start(command: Command, job: Job) -> Result<Self> {
        let (process, input, output) = open(command, job.revision)?;
        let mut client = Self {
            input,
            output,
            process,
            verifier: Verifier::new(job.clone()),
            next_id: FIRST_ID,
            given_up: BTreeSet::new(),
        };
        client.ask(job)?;
        Ok(client)
    }

    /// Sends one request and gives its checked result.
    pub fn ask(&mut self, job: Job) -> Result<Value> {
        let mut request = Vec::new();
        job.write_request(self.next_id, &mut request)?;
        request.push(b'\n');
        self.input.write_all(&request)?;
        let mut verifier = Verifier::new(job);
        loop {
            let line = self.output.wait_for_line()?;
            if verifier.check(&line)? == Some(self.next_id) {
                self.next_id += 1;
                return Ok(serde_json::from_slice::<Value>(&line)?["result"].take());
            }
        }
    }
}

impl Client for StdioClient {
    fn load(&mut self, in_flight: usize, duration: Duration) -> Result<Tally> {
        let (start, first_id) = (Instant::now(), self.next_id);
        let mut tally = Tally::default();
        let mut open = BTreeSet::new();
        let mut requests = Vec::new();
        loop {
            if start.elapsed() < duration {
                requests.clear();
                while open.len() < in_flight {
                    self.verifier
                        .job
                        .write_request(self.next_id, &mut requests)?;
                    requests.push(b'\n');
                    open.insert(self.next_id);
                    self.next_id += 1;
                }
                self.input.write_all(&requests)?;
            } else if open.is_empty() {
                break;
            }
            if !self.output.fill(SILENCE)? {
                self.given_up.append(&mut open);
                continue;
            }
            while let Some(line) = self.output.next_line() {
                let Some(id) = self.verifier.check(line)? else {
                    continue;
                };
                ensure!(
                    open.remove(&id) || self.given_up.remove(&id),
                    "{id} was answered twice"
                );
                tally.answered += u64::from(id >= first_id);
                while open
                    .first()
                    .is_some_and(|oldest| oldest + OVERTAKEN_BY < id)
                {
                    self.given_up.extend(open.pop_first());
                }
            }
            tally.elapsed = start.elapsed();
        }
        tally.lost = self.given_up.range(first_id..).count() as u64;
        Ok(tally)
    }

    fn server_pid(&self) -> u32 {
        self.process.0.id()
    }
}

pub struct Lines {
    source: ChildStdout,
    inbox: Inbox,
    /// How much of the inbox is known to hold no line end.
    searched: usize,
}

impl Lines {
    /// Whether anything arrived in time.
    fn fill(&mut self, timeout: Duration) -> Result<bool> {
        let ready = wait(&mut [PollFd::new(&self.source, PollFlags::IN)], timeout)?;
        if ready {
            self.inbox.fill(&mut self.source)?;
        }
        Ok(ready)
    }

    fn next_line(&mut self) -> Option<&[u8]> {
        let unread = self.inbox.unread();
        let Some(offset) = memchr::memchr(b'\n', &unread[self.searched..]) else {
            self.searched = unread.len();
            return None;
        };
        Some(
            self.inbox
                .take(std::mem::take(&mut self.searched) + offset + 1),
        )
    }

    pub fn wait_for_line(&mut self) -> Result<Vec<u8>> {
        loop {
            if let Some(line) = self.next_line() {
                return Ok(line.to_vec());
            }
            ensure!(self.fill(START_TIMEOUT)?, "no answer in {START_TIMEOUT:?}");
        }
    }
}
