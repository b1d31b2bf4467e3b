//! What a file's path says: its dialect, and its prompt's name.

use serde::Serialize;

/// Of two copies of one prompt, the earlier dialect is served.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Dialect {
    /// Claude Code commands too.
    Markdown,
    VsCode,
    Gemini,
    Fabric,
    Skill,
    /// Chosen by front matter, never by the path.
    Jinja,
}

impl Dialect {
    /// The dialect, and the part of the path that names the prompt.
    pub fn of(path: &str) -> Option<(Self, &str)> {
        if let Some(stem) = without_suffix(path, ".prompt.md") {
            return Some((Self::VsCode, stem));
        }
        if let Some(stem) = without_suffix(path, ".toml") {
            return Some((Self::Gemini, stem));
        }
        let stem = without_suffix(path, ".md").or_else(|| without_suffix(path, ".markdown"))?;
        let (folder, name) = split(stem);
        let folder = folder.trim_end_matches('/');
        Some(match name {
            "SKILL" => (Self::Skill, folder),
            _ if name.eq_ignore_ascii_case("system") && folder.is_empty() => (Self::Fabric, stem),
            _ if name.eq_ignore_ascii_case("system") => (Self::Fabric, folder),
            _ => (Self::Markdown, stem),
        })
    }

    /// The name of the one argument that takes whatever the user types.
    pub fn input(self) -> &'static str {
        match self {
            Self::Gemini => "args",
            Self::Fabric => "input",
            _ => "arguments",
        }
    }
}

/// The folder, which is empty or ends with `/`, and the file's name.
pub fn split(path: &str) -> (&str, &str) {
    path.split_at(path.rfind('/').map_or(0, |at| at + 1))
}

/// The folders that hold `path`, the nearest first. Each is empty or ends with `/`.
pub fn folders_above(path: &str) -> impl Iterator<Item = &str> {
    let ends = path.rmatch_indices('/').map(|(at, _)| at + 1);
    ends.chain([0]).map(|end| &path[..end])
}

pub fn is_hidden(path: &str) -> bool {
    path.starts_with('.') || path.contains("/.")
}

/// Whether its extension is one that a prompt can have.
pub fn is_prompt_file(path: &str) -> bool {
    Dialect::of(path).is_some()
}

/// `pack . -o x.wasm` must not pack its own last result.
pub fn is_output(path: &str) -> bool {
    !path.contains('/') && without_suffix(path, ".wasm").is_some()
}

/// In any letter case.
pub fn without_suffix<'a>(path: &'a str, suffix: &str) -> Option<&'a str> {
    let (stem, end) = path.split_at_checked(path.len().checked_sub(suffix.len())?)?;
    end.eq_ignore_ascii_case(suffix).then_some(stem)
}

pub fn prompt_name(stem: &str) -> String {
    let dashed = |part: &str| part.split_whitespace().collect::<Vec<_>>().join("-");
    stem.split('/').map(dashed).collect::<Vec<_>>().join(".")
}

/// How sure a Markdown file's name makes us that it is about the repository.
#[derive(PartialEq, Eq)]
pub enum Paperwork {
    No,
    /// `changelog.md` is also a popular command, so front matter makes it a prompt.
    Likely,
    Certain,
}

pub fn paperwork(stem: &str) -> Paperwork {
    const IN_ANY_CASE: [&str; 5] = ["README", "LICENSE", "LICENCE", "COPYING", "CHANGELOG"];
    const IN_CAPITALS: [&str; 7] = [
        "AUTHORS",
        "CODE_OF_CONDUCT",
        "CONTRIBUTING",
        "NOTICE",
        "SECURITY",
        "SUPPORT",
        "THIRD_PARTY_NOTICES",
    ];
    let name = split(stem).1;
    // Translations and variants: README.zh-CN, README_ja, LICENSE-MIT.
    let first = |marks: &[char]| name.split(marks).next().unwrap_or_default();
    if IN_ANY_CASE.contains(&first(&['.', '_', '-'])) || IN_CAPITALS.contains(&first(&['.'])) {
        Paperwork::Certain
    } else if (IN_ANY_CASE.iter()).any(|known| known.eq_ignore_ascii_case(first(&['.']))) {
        Paperwork::Likely
    } else {
        Paperwork::No
    }
}
