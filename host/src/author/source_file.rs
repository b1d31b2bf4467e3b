//! How `inspect --text` and `diff` introduce one of a library's files.

use prompthost_pack::SourceFile;

use super::items::{prompt_subject, resource_subject};

/// The subjects of the prompt and the resources that it is served as.
pub fn uses(file: &SourceFile) -> impl Iterator<Item = String> {
    let prompt = file.prompt.map(prompt_subject).into_iter();
    prompt.chain(file.uris.iter().map(|uri| resource_subject(uri)))
}

/// Such as `commands/review.md (prompt "review")`.
pub fn heading(file: &SourceFile) -> String {
    let first = uses(file).next().unwrap_or_else(|| "a partial".into());
    format!("{} ({first})", file.path)
}

/// All that is known of it besides its text, with its first use first. Each continues "It …".
pub fn facts(file: &SourceFile) -> Vec<String> {
    let uses = uses(file).map(|subject| format!("serves as the {subject}"));
    uses.chain(file.notes.iter().cloned()).collect()
}

/// Those that its heading does not give.
pub fn further_facts(file: &SourceFile) -> impl Iterator<Item = String> + use<> {
    facts(file).into_iter().skip(uses(file).take(1).count())
}
