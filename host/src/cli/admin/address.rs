//! A source as people type or paste it: `owner/repo`, a forge's page, or a URL for `git clone`.

use std::path::Path;

use anyhow::{Result, bail};
use percent_encoding::percent_decode_str;
use prompthost_pack::is_prompt_file;
use url::Url;

use crate::{
    cli::options::Usage,
    config::{Git, Remote, Source},
    platform::files::real_path,
    source,
};

/// Hosts on which `/OWNER/REPO` is a repository.
const FORGES: [&str; 5] = [
    "bitbucket.org",
    "codeberg.org",
    "gitea.com",
    "github.com",
    "gitlab.com",
];

/// Where in a repository the library is.
#[derive(Default, clap::Args)]
pub struct Within {
    /// The repository's branch, tag or commit [default: its default branch]
    #[arg(long = "ref", value_name = "REF", value_parser = Git::parse_reference)]
    pub reference: Option<String>,
    /// The folder or file in the repository [default: all of it]
    #[arg(long, value_name = "DIR", value_parser = Git::parse_path)]
    pub path: Option<String>,
}

impl Within {
    pub fn is_given(&self) -> bool {
        self.reference.is_some() || self.path.is_some()
    }

    pub fn apply(&self, git: &mut Git) {
        git.reference = self.reference.clone().or(git.reference.take());
        git.path = self.path.clone().unwrap_or(std::mem::take(&mut git.path));
    }
}

pub async fn parse(typed: &str, within: &Within) -> Result<Source> {
    let Some(mut git) = repository(typed, within).await? else {
        return match (Source::parse(typed, Path::new(""))?, &within.path) {
            (Source::Path(folder), Some(path)) => Ok(Source::Path(folder.join(path))),
            _ if within.is_given() => bail!(Usage("--ref and --path need a git repository".into())),
            (source, _) => Ok(source),
        };
    };
    within.apply(&mut git);
    Ok(Source::Remote(Remote::Git(git)))
}

/// A URL that names no file may be a repository on a host that we do not know.
pub fn as_repository(source: &Source) -> Option<Source> {
    let Source::Remote(Remote::Https(url)) = source else {
        return None;
    };
    let git = Git::parse(url.as_str()).ok();
    let git = git.filter(|_| !url.path().ends_with(".wasm"))?;
    Some(Source::Remote(Remote::Git(git)))
}

async fn repository(typed: &str, within: &Within) -> Result<Option<Git>> {
    let local = crate::config::resolve(Path::new(typed), Path::new(""));
    if local.symlink_metadata().is_ok() {
        let is_bare = local.join("HEAD").is_file() && local.join("objects").is_dir();
        let url = Url::from_file_path(real_path(&local).unwrap_or(local)).ok();
        let url = url.filter(|_| is_bare || within.reference.is_some());
        return Ok(url.map(|url| Git::parse(url.as_str())).transpose()?);
    }
    if let Some(url) = typed.strip_prefix("git+").filter(|it| it.contains(':')) {
        return Ok(Some(Git::parse(url)?));
    }
    if Git::is_scp_form(typed) {
        return Ok(Some(Git::parse(typed)?));
    }
    if let Some(git) = short_form(typed)? {
        return Ok(Some(git));
    }
    match Url::parse(typed) {
        Ok(url) if matches!(url.scheme(), "ssh" | "file" | "git") => Ok(Some(Git::parse(typed)?)),
        Ok(url) if matches!(url.scheme(), "http" | "https") => page(url, within).await,
        _ => Ok(None),
    }
}

/// `OWNER/REPO`, perhaps with a folder after it, or without the `https://` of a forge.
fn short_form(typed: &str) -> Result<Option<Git>> {
    let (name, reference) = match typed.split_once('#') {
        Some((name, reference)) => (name, Some(reference)),
        None => (typed, None),
    };
    let (host, name) = (name.split_once('/'))
        .filter(|(host, _)| FORGES.contains(host))
        .unwrap_or(("github.com", name));
    let mut parts = name.splitn(3, '/');
    let is_word = |part: &&str| {
        part.starts_with(|c: char| c.is_ascii_alphanumeric())
            && (part.chars()).all(|c| c.is_ascii_alphanumeric() || "._-".contains(c))
    };
    let (Some(owner), Some(name)) = (parts.next().filter(is_word), parts.next().filter(is_word))
    else {
        return Ok(None);
    };
    // A mistyped path to a file is not worth a request.
    if owner.contains('.') || typed.ends_with(".wasm") || is_prompt_file(name) {
        return Ok(None);
    }
    let name = name.trim_end_matches(".git");
    Ok(Some(Git {
        reference: reference
            .map(Git::parse_reference)
            .transpose()
            .map_err(unusable)?,
        path: Git::parse_path(parts.next().unwrap_or_default()).map_err(unusable)?,
        ..Git::parse(&format!("https://{host}/{owner}/{name}.git"))?
    }))
}

fn unusable(cause: &str) -> Usage {
    Usage(format!(
        "the source's ref or folder cannot be used: {cause}"
    ))
}

/// A repository's URL, or the page of a branch and folder in it. Any other URL is a download.
async fn page(mut url: Url, within: &Within) -> Result<Option<Git>> {
    /// What GitLab, Gitea, GitHub and Bitbucket put between a repository and its branch.
    const MARKS: [&str; 8] = [
        "/-/tree/",
        "/-/blob/",
        "/src/branch/",
        "/src/tag/",
        "/src/commit/",
        "/tree/",
        "/blob/",
        "/src/",
    ];
    let path = url.path().trim_end_matches('/').to_owned();
    let is_forge = url.host_str().is_some_and(|host| FORGES.contains(&host));
    let marks = MARKS.iter().filter(|mark| is_forge || **mark != "/src/");
    let found = marks.flat_map(|mark| path.match_indices(mark));
    let found = found.filter(|(at, _)| path[..*at].matches('/').count() >= 2);
    let (repository, rest) = match found.min_by_key(|(at, _)| *at) {
        Some((at, mark)) => (&path[..at], &path[at + mark.len()..]),
        None => (&*path, ""),
    };
    let is_repository = !rest.is_empty()
        || path.ends_with(".git")
        || path.contains("/_git/")
        || is_forge && path.matches('/').count() == 2
        || within.is_given()
        || !url.username().is_empty();
    if path.ends_with(".wasm") || !is_repository {
        return Ok(None);
    }
    let suffix = if is_forge && !repository.ends_with(".git") {
        ".git"
    } else {
        ""
    };
    url.set_path(&format!("{repository}{suffix}"));
    // A page's URL often comes with `?tab=readme` or `#usage`.
    url.set_query(None);
    url.set_fragment(None);
    let mut git = Git::parse(url.as_str())?;
    if !rest.is_empty() {
        let rest = percent_decode_str(rest).decode_utf8_lossy();
        let length = reference_length(&git, &rest).await?;
        git.reference = Some(Git::parse_reference(&rest[..length]).map_err(unusable)?);
        git.path = Git::parse_path(&rest[length..]).map_err(unusable)?;
    }
    Ok(Some(git))
}

/// A branch's name may hold `/` too, so only the repository knows where the folder starts.
async fn reference_length(git: &Git, rest: &str) -> Result<usize> {
    let Some(first) = rest.find('/') else {
        return Ok(rest.len());
    };
    let names = source::references(git).await?;
    let leads = |name: &&String| Path::new(rest).starts_with(name);
    Ok(names
        .iter()
        .filter(leads)
        .map(String::len)
        .max()
        .unwrap_or(first))
}
