//! Reviews and documents the code in the folder `workspace`.

mod complete;
mod file;
mod folder;
mod manifest;
mod overview;

use folder::{Folder, Found};
use prompthost_sdk::prelude::*;

const PAGE: usize = 1000;
const MOST_MANIFESTS: usize = 20;
const MOST_MODULE_FILES: usize = 50;
const MOST_TESTS: usize = 20;
/// Together about 80,000 tokens, which leaves a model room to answer.
const MOST_MODULE_KIB: u64 = 256;
const MOST_TESTS_KIB: u64 = 64;
/// Of the files that are left out of a prompt.
const MOST_NAMED: usize = 50;

#[derive(Choice, Clone, Copy, PartialEq)]
enum Focus {
    General,
    Security,
    Performance,
    Style,
}

#[derive(Choice)]
enum Format {
    Markdown,
    Html,
    Pdf,
}

/// A file of the workspace. For a folder, the tree below it; "." is the whole workspace.
#[resource("code://{+path}", title = "Workspace file")]
fn code(
    /// A path within the workspace.
    #[arg(complete = complete::any_path)]
    path: &str,
) -> Result<Contents> {
    match folder::find(path)? {
        Found::File(file) => file::contents(&file),
        Found::Folder(folder) => Ok(Contents::text(overview::tree(&folder)).mime("text/plain")),
    }
}

/// The package and the dependencies that a Cargo.toml, package.json or pyproject.toml declares.
#[resource(
    "dependencies://{+manifest}",
    title = "Dependencies",
    mime = "application/json"
)]
fn dependencies(
    /// The manifest's path within the workspace.
    #[arg(complete = complete::manifest_path)]
    manifest: &str,
) -> Result<Json> {
    manifest::summary(&folder::find_file(manifest)?)
}

/// Write a README for the workspace from its tree and its manifests.
#[prompt(name = "generate-readme", title = "Generate a README")]
fn generate_readme() -> Result<Messages> {
    let mut manifests = Folder::root()?.files(|path| manifest::is_manifest(file::name(path)));
    manifests.sort_by_key(|path| path.matches('/').count());
    let mut messages = Messages::user(format!(
        "Write a README.md for this project from its file tree and manifests. Say what it is, then \
         how to install, run and test it, then how its code is laid out. State only what the \
         attached material shows, and mark what you would need to ask.{}",
        keep(&mut manifests, MOST_MANIFESTS, None, "manifests"),
    ))
    .embed("code://.");
    messages.extend(manifests.iter().map(embed_manifest));
    Ok(messages)
}

/// Review one file.
#[prompt(name = "code-review", title = "Review a file")]
fn code_review(
    /// The file's path within the workspace.
    #[arg(complete = complete::any_path)]
    file_path: &str,
    /// What to look at most closely.
    #[arg(default = Focus::General)]
    focus: Focus,
    /// What the reviewer should know about the project.
    project_context: Option<&str>,
) -> Result<Messages> {
    let path = folder::find_file(file_path)?;
    let checklist = match focus {
        Focus::General => {
            "- correctness, edge cases included\n- error handling\n- clarity and structure\n- missing tests"
        }
        Focus::Security => {
            "- SQL injection, and input that reaches a shell or a path\n- XSS: output that is not escaped\n\
             - hard-coded credentials\n- insecure dependencies"
        }
        Focus::Performance => {
            "- work that grows faster than the input\n- needless allocation and copying\n\
             - repeated or blocking I/O\n- results that could be reused"
        }
        Focus::Style => {
            "- names\n- the language's idioms and the file's own conventions\n- duplication\n\
             - comments that do not say why"
        }
    };
    let mut text = format!(
        "Review {path}, which is attached, with a {focus} focus. Check:\n\n{checklist}\n\n\
         For each finding give the line, why it matters and a fix, the most serious first."
    );
    text.extend(project_context.map(|context| format!("\n\nAbout the project:\n{context}")));
    let mut messages = Messages::user(text).embed(uri!("code://{+path}"));
    if focus == Focus::Security {
        messages.extend(manifest::nearest(&path)?.iter().map(embed_manifest));
    }
    Ok(messages)
}

/// Write the documentation of a module.
#[prompt(name = "doc-generator", title = "Document a module")]
fn doc_generator(
    /// The module's file or folder within the workspace.
    #[arg(complete = complete::any_path)]
    module_path: &str,
    /// The format to write in.
    #[arg(default = Format::Markdown)]
    format: Format,
    /// Whether to draw on its tests and dependencies too.
    #[arg(default = false)]
    detailed: bool,
) -> Result<Messages> {
    let (path, mut sources) = match folder::find(module_path)? {
        Found::File(path) => (path.clone(), vec![path]),
        Found::Folder(folder) => {
            let inside = folder.path.len();
            let sources =
                folder.files(|path| file::is_source(path) && !file::is_test(&path[inside..]));
            (folder.path, sources)
        }
    };
    if sources.is_empty() {
        return Err(Error::invalid_argument(format!(
            "{module_path} holds no source files; name a file in it"
        )));
    }
    // A file that was asked for by name is attached whatever its size.
    let most_kib = (sources != [path.as_str()]).then_some(MOST_MODULE_KIB);
    let left_out = keep(&mut sources, MOST_MODULE_FILES, most_kib, "source files");
    if sources.is_empty() {
        return Err(Error::invalid_argument(format!(
            "each source file in {module_path} is larger than {MOST_MODULE_KIB} KiB; name one of them"
        )));
    }
    let form = match format {
        Format::Markdown => "markdown",
        Format::Html => "one self-contained html page",
        Format::Pdf => "LaTeX that compiles to a pdf",
    };
    let mut text = format!(
        "Document the module {module_path}, which is attached, as {form}. Explain its purpose, then \
         each public item with its parameters, result and errors, and give an example.{left_out}"
    );
    let mut manifests = Vec::new();
    if detailed {
        let mut tests = Folder::root()?.files(|test| file::is_test_of(test, &path));
        tests.retain(|test| !sources.contains(test));
        text += if tests.is_empty() {
            " No test files were found for it."
        } else {
            " Take the examples from its tests."
        };
        text += &keep(&mut tests, MOST_TESTS, Some(MOST_TESTS_KIB), "test files");
        text += " Say which dependencies it uses, and what for.";
        sources.append(&mut tests);
        manifests = manifest::nearest(&path)?;
    }
    let mut messages = Messages::user(text);
    messages.extend(
        sources
            .iter()
            .map(|path| Content::embed(uri!("code://{+path}"))),
    );
    messages.extend(manifests.iter().map(embed_manifest));
    Ok(messages)
}

/// Optional, so that one broken manifest leaves a note and the rest of the prompt.
fn embed_manifest(path: &String) -> Content {
    Content::embed_optional(uri!("dependencies://{+path}"))
}

/// Keeps the first `most` paths that together fit in `most_kib`, and says which are left out.
fn keep(paths: &mut Vec<String>, most: usize, most_kib: Option<u64>, what: &str) -> String {
    let (all, mut kept, mut bytes) = (paths.len(), 0, 0_u64);
    let mut fits = |path: &str| {
        if kept == most {
            return false;
        }
        if let Some(most_kib) = most_kib {
            match file::size(path) {
                Ok(size) if size <= (most_kib << 10) - bytes => bytes += size,
                _ => return false,
            }
        }
        kept += 1;
        true
    };
    let left_out: Vec<_> = paths.extract_if(.., |path| !fits(path)).collect();
    if left_out.is_empty() {
        return String::new();
    }
    let (named, unnamed) = left_out.split_at(left_out.len().min(MOST_NAMED));
    let mut names = named.join(", ").replace(char::is_control, "?");
    if !unnamed.is_empty() {
        names += &format!(" and {} more", unnamed.len());
    }
    format!(
        " Only {kept} of the {all} {what} are attached, to keep this prompt short. Say in your \
         answer that these were left out: {names}."
    )
}

fn files(cursor: Option<String>) -> Result<Page> {
    let paths =
        Folder::root()?.files_after(cursor.as_deref().unwrap_or_default(), PAGE + 1, |_| true);
    let page = Page::new(
        paths
            .iter()
            .take(PAGE)
            .map(|path| Resource::new(uri!("code://{+path}"), path)),
    );
    Ok(if paths.len() > PAGE {
        page.next(&paths[PAGE - 1])
    } else {
        page
    })
}

plugin!(
    generate_readme,
    code_review,
    doc_generator,
    code,
    dependencies,
    list = files,
    wants = [Want::dir(
        "workspace",
        "To read the code that it reviews and documents."
    )]
);
