//! A bare repository that lives for one fetch. Nothing is ever checked out of it.

use std::{
    fs::{self, File},
    io::Write,
    sync::{Arc, LazyLock},
    time::{Duration, Instant},
};

use anyhow::{Context as _, Result, anyhow, bail, ensure};
use base64::prelude::*;
use bytesize::ByteSize;
use prompthost_core::model::text::{closest, quoted, some_of};
use prompthost_pack::FILE_SIZE;
use tempfile::TempDir;
use url::Url;

use super::{
    command::{Complaint, Git, Prompts, TooLarge},
    objects::END,
};
use crate::{
    config,
    platform::access,
    source::download::{Progress, TIME},
};

/// For what is downloaded, and again for what is kept of it.
const MAX_SIZE: u64 = 1 << 30;
const PREFIX: &str = "prompthost-git-";
const FETCHED: &str = "refs/fetched";

/// Each scratch repository holds a copy.
static IN_USE: LazyLock<Arc<()>> = LazyLock::new(Arc::default);

/// Waits for the fetches of a runtime that is shutting down to stop git and delete their folders.
pub fn wait_for_fetches() {
    let start = Instant::now();
    while Arc::strong_count(&IN_USE) > 1 && start.elapsed() < Duration::from_secs(1) {
        std::thread::sleep(Duration::from_millis(2));
    }
}

pub struct Scratch<'a> {
    folder: TempDir,
    /// Dropped after the folder.
    _in_use: Arc<()>,
    source: &'a config::Git,
    prompts: Prompts,
    progress: Progress<'a>,
    /// Whether the URL, after the user's `insteadOf` rules, is plain HTTP to loopback.
    is_plain: bool,
}

impl<'a> Scratch<'a> {
    pub async fn new(
        source: &'a config::Git,
        prompts: Prompts,
        progress: Progress<'a>,
    ) -> Result<Self> {
        remove_abandoned();
        let folder = access::temporary_folder(PREFIX);
        let mut scratch = Self {
            folder: folder.context("no temporary folder can be made; set TMPDIR")?,
            _in_use: IN_USE.clone(),
            source,
            prompts,
            progress,
            is_plain: false,
        };
        scratch.create("sha1").await?;
        let real = ["ls-remote", "--get-url", "--", &source.url];
        if let Ok(url) = Url::parse(scratch.text(&real).await?.trim())
            && url.scheme() == "http"
        {
            config::Git::check_transport(&url).map_err(|cause| anyhow!(cause))?;
            scratch.is_plain = true;
        }
        Ok(scratch)
    }

    async fn create(&self, hash: &str) -> Result<()> {
        let format = format!("--object-format={hash}");
        let arguments = ["init", "--quiet", "--bare", "--template=", &format];
        self.text(&arguments).await.map(drop)
    }

    fn git(&self) -> Git {
        let mut git = Git::new(self.folder.path(), self.prompts);
        let plain = if self.is_plain { ":http" } else { "" };
        (git.command).env("GIT_ALLOW_PROTOCOL", format!("https:ssh:file{plain}"));
        if self.is_plain || self.source.login.is_some() {
            // A redirect would lead off loopback, or take the password along.
            git.command.args(["-c", "http.followRedirects=false"]);
        }
        if let Some(login) = &self.source.login {
            // Not in the URL, which other users could see and a credential helper would save.
            let header = format!(
                "Authorization: Basic {}",
                BASE64_STANDARD.encode(login.expose())
            );
            git.command.env("PROMPTHOST_GIT_LOGIN", header);
            (git.command).arg("--config-env=http.extraHeader=PROMPTHOST_GIT_LOGIN");
        }
        git
    }

    pub async fn text(&self, arguments: &[&str]) -> Result<String> {
        self.git().text(arguments).await
    }

    /// Fetches the newest `depth` commits of a branch, a tag or a commit, and returns its id.
    pub async fn fetch(&self, name: &str, depth: usize) -> Result<String> {
        let (depth, refspec) = (format!("--depth={depth}"), format!("+{name}:{FETCHED}"));
        let mut fetched = self.download(&[&depth], &[&refspec]).await;
        if complains(&fetched, &["mismatched algorithms"]) {
            fs::remove_file(self.folder.path().join("config"))?;
            fs::remove_file(self.folder.path().join("HEAD"))?;
            self.create("sha256").await?;
            fetched = self.download(&[&depth], &[&refspec]).await;
        }
        if complains(&fetched, &["does not support shallow"]) {
            fetched = self.download(&[], &[&refspec]).await;
        }
        let is_missing = [
            "find remote ref",
            "not our ref",
            "unadvertised object",
            "Cannot obtain",
        ];
        if !complains(&fetched, &is_missing) {
            fetched.map_err(with_advice)?;
            let commit = self.commit(FETCHED).await;
            return commit.with_context(|| format!("{} is not a commit", quoted(name)));
        }
        // Servers know no short ids, and some refuse to be asked for a whole one.
        if name.len() >= 7 && name.bytes().all(|b| b.is_ascii_hexdigit()) {
            let all = ["+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*"];
            self.download(&[], &all).await?;
            let fix = "a force push may have removed it; `prompthost update` pins another";
            let commit = self.commit(name).await;
            return commit.with_context(|| format!("it has no commit {name}: {fix}"));
        }
        let names = self.references().await?;
        ensure!(!names.is_empty(), "it has no commits yet");
        let fix = match closest(name, names.iter().map(String::as_str)) {
            Some(meant) => format!("did you mean {}?", quoted(meant)),
            None => format!("give one of these as its ref: {}", some_of(names.iter())),
        };
        bail!("it has no branch or tag {}; {fix}", quoted(name))
    }

    async fn download(&self, options: &[&str], refspecs: &[&str]) -> Result<()> {
        let fetch = ["fetch", "--quiet", "--no-tags", "--no-recurse-submodules"];
        let arguments = [&fetch, options, &["--", &self.source.url], refspecs].concat();
        let check_size = || {
            let packs = fs::read_dir(self.folder.path().join("objects/pack"));
            let sizes = packs.into_iter().flatten().flat_map(|it| it?.metadata());
            let size: u64 = sizes.map(|file| file.len()).sum();
            ensure!(size <= MAX_SIZE, TooLarge(ByteSize(MAX_SIZE)));
            // Until then, git may be asking for a password on the terminal.
            if size > 0 {
                (self.progress)(size, None);
            }
            Ok(())
        };
        let watch = async {
            loop {
                tokio::time::sleep(Duration::from_millis(100)).await;
                check_size()?;
            }
        };
        tokio::select! {
            fetched = self.text(&arguments) => fetched.map(drop),
            too_large = watch => too_large,
        }
    }

    /// The id of the commit that a checked name leads to.
    pub async fn commit(&self, name: &str) -> Option<String> {
        let peeled = format!("{name}^{{commit}}");
        let id = self
            .text(&["rev-parse", "--verify", "--quiet", &peeled])
            .await;
        config::Git::parse_commit(&id.ok()?)
    }

    /// Whether the last fetch was of a tag.
    pub fn fetched_a_tag(&self) -> bool {
        let record = fs::read_to_string(self.folder.path().join("FETCH_HEAD"));
        record.is_ok_and(|record| record.contains("\ttag '"))
    }

    pub fn is_shallow(&self) -> bool {
        self.folder.path().join("shallow").exists()
    }

    /// The names of the branches and tags.
    pub async fn references(&self) -> Result<Vec<String>> {
        let arguments = [
            "ls-remote",
            "--heads",
            "--tags",
            "--refs",
            "--",
            &self.source.url,
        ];
        let listing = self.text(&arguments).await.map_err(with_advice)?;
        let names = listing.lines().filter_map(|it| it.splitn(3, '/').nth(2));
        Ok(names.map(Into::into).collect())
    }

    /// The commit that a name leads to now, and whether it is a tag's, without fetching anything.
    pub async fn tip(&self, name: &str) -> Result<Option<(String, bool)>> {
        let peeled = format!("{name}^{{}}");
        let arguments = ["ls-remote", "--", &self.source.url, name, &peeled];
        let listing = self.text(&arguments).await.map_err(with_advice)?;
        // In the order in which git tries them.
        let wanted = [
            name.to_owned(),
            format!("refs/tags/{peeled}"),
            format!("refs/tags/{name}"),
            format!("refs/heads/{name}"),
        ];
        Ok(wanted.iter().find_map(|wanted| {
            let mut pairs = listing.lines().filter_map(|line| line.split_once('\t'));
            let (id, _) = pairs.find(|(_, name)| name == wanted)?;
            Some((id.into(), wanted.starts_with("refs/tags/")))
        }))
    }

    /// The commit, its trees and the library's files, as `git cat-file --batch` prints them.
    pub async fn export(&self, commit: &str) -> Result<File> {
        let small = format!("--filter=blob:limit={}", FILE_SIZE + 1);
        let list = async |filter: &str, top: &str| {
            let objects = [
                "rev-list",
                "--objects",
                "--no-object-names",
                "--max-count=1",
            ];
            self.text(&[&objects[..], &[filter, top]].concat()).await
        };
        let folder = format!("{commit}:{}", self.source.path);
        let ids = match self.is_self_contained(&folder).await {
            true => list("--filter=blob:none", commit).await? + &list(&small, &folder).await?,
            false => list(&small, commit).await?,
        };
        let mut file = tempfile::tempfile()?;
        let print = ["cat-file", "--batch", "--buffer"];
        (self.git().run(&print, ids.as_bytes(), &mut file, MAX_SIZE)).await?;
        file.write_all(END.as_bytes())?;
        Ok(file)
    }

    /// Whether the library is a folder below the top with no links, and so needs no file outside it.
    async fn is_self_contained(&self, folder: &str) -> bool {
        let has_no_link = |all: String| !all.split('\0').any(|it| it.starts_with("120000 "));
        !self.source.path.is_empty()
            && (self.text(&["ls-tree", "-r", "-z", folder]).await).is_ok_and(has_no_link)
    }
}

/// A process that was killed has left its folder, and no fetch lasts longer than [`TIME`].
fn remove_abandoned() {
    for entry in fs::read_dir(std::env::temp_dir())
        .into_iter()
        .flatten()
        .flatten()
    {
        let age = || entry.metadata().ok()?.modified().ok()?.elapsed().ok();
        if entry.file_name().to_string_lossy().starts_with(PREFIX) && age() > Some(2 * TIME) {
            let _ = fs::remove_dir_all(entry.path());
        }
    }
}

fn complains<T>(outcome: &Result<T>, phrases: &[&str]) -> bool {
    let complaint = outcome.as_ref().err().and_then(|it| it.downcast_ref());
    complaint.is_some_and(|Complaint(text)| phrases.iter().any(|phrase| text.contains(phrase)))
}

fn with_advice(error: anyhow::Error) -> anyhow::Error {
    const REFUSED: [&str; 6] = [
        "could not read Username",
        "could not read Password",
        "unable to get password",
        "Authentication failed",
        "Permission denied",
        "Host key verification",
    ];
    let text = error.to_string();
    match complains::<()>(&Err(error), &REFUSED) {
        true => anyhow!("{text}; check the name, and log in so that `git clone` works unasked"),
        false => anyhow!(text),
    }
}
