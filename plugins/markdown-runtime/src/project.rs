//! Brings a prompt's git lines and file references to life, if the project is granted.

use std::io::Read;

use prompthost_pack_format::{PROJECT, Piece, git_line::GitLine, text};
use prompthost_sdk::{self as sdk, Error, fs, uri};

use crate::{
    exports::prompthost::plugin::prompts::{Content, Message},
    git, message,
    prompthost::plugin::{
        folders::{FolderState, state_of},
        types::{Body, Contents, Role},
    },
};

const FILE_BYTES: usize = 256 << 10;
/// For all the files of one prompt, which so stays well within a call's output.
const TOTAL_BYTES: usize = 4 << 20;

const RUN_THEM: &str = "The shell commands above that start with `!` have not been run. Run them with your own tools if you need their output.";
const NO_PROJECT: &str =
    "There is no current project here, so no git command was run and no file is attached.";

/// Absent if the prompt is to be served as it was written.
pub fn render(pieces: &[Piece], values: &[(String, String)]) -> Option<Vec<Message>> {
    let is_live = |it: &Piece| {
        matches!(
            it,
            Piece::Git(_) | Piece::File { .. } | Piece::OtherCommands
        )
    };
    pieces.iter().find(|it| is_live(it))?;
    let mut found = Findings::default();
    let has_project = match state_of(PROJECT) {
        FolderState::NotGranted => return None,
        state => state == FolderState::Granted,
    };
    let outputs = Vec::from_iter(pieces.iter().map(|it| found.add(it, has_project)));
    let filled = pieces
        .iter()
        .zip(&outputs)
        .map(|(piece, output)| output.as_deref().map_or(*piece, Piece::Text));
    let mut text = text::render(&Vec::from_iter(filled), values);
    if found.has_commands_left {
        found.note(RUN_THEM.into());
    }
    if !found.notes.is_empty() {
        text += if text.ends_with('\n') { "\n" } else { "\n\n" };
        text.extend(found.notes.iter().flat_map(|note| ["[", note, "]\n"]));
    }
    let contents = [Content::Text(text)]
        .into_iter()
        .chain(found.files.into_iter().map(Content::Inline));
    Some(
        contents
            .map(|content| message(Role::User, content))
            .collect(),
    )
}

#[derive(Default)]
struct Findings {
    notes: Vec<String>,
    files: Vec<Contents>,
    file_bytes: usize,
    has_commands_left: bool,
}

impl Findings {
    /// Gives what takes the piece's place, if anything does.
    fn add(&mut self, piece: &Piece, has_project: bool) -> Option<String> {
        match *piece {
            Piece::Git(_)
            | Piece::File {
                is_certain: true, ..
            } if !has_project => self.note(NO_PROJECT.into()),
            Piece::Git(written) => {
                let line = GitLine::of_shell(written.get(2..written.len() - 1)?)?;
                match git::print(line) {
                    Ok(output) => return Some(output),
                    Err(error) => self.note(format!("A git command gave no output: {error}.")),
                }
            }
            Piece::File {
                written,
                path,
                is_certain,
            } if has_project => {
                if let Err(error) = self.attach(path)
                    && is_certain
                {
                    self.note(format!("{written} is not attached: {error}."));
                }
            }
            _ => {}
        }
        self.has_commands_left |= matches!(piece, Piece::Git(_) | Piece::OtherCommands);
        None
    }

    fn note(&mut self, note: String) {
        if !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }

    fn attach(&mut self, path: &str) -> sdk::Result<()> {
        let uri = uri!("project://{+path}");
        if self.files.iter().any(|it| it.uri == uri) {
            return Ok(());
        }
        if self.file_bytes > TOTAL_BYTES {
            return Err(Error::unavailable(
                "the attached files are too large together",
            ));
        }
        let text = read(path)?;
        self.file_bytes += text.len();
        self.files.push(Contents {
            uri,
            mime_type: Some("text/plain".into()),
            body: Body::Text(text),
            meta: None,
        });
        Ok(())
    }
}

/// A text file of the project. A long one is cut, and says so.
pub fn read(path: &str) -> sdk::Result<String> {
    let mounted = format!("/{PROJECT}/.without-ignored/{path}");
    let absent = || Error::not_found("the project has no such file, or hides it");
    match fs::metadata(&mounted) {
        Ok(found) if found.kind == fs::Kind::File => {}
        // The host says why the folder itself is not there.
        _ => {
            return Err(fs::metadata(format!("/{PROJECT}"))
                .err()
                .unwrap_or_else(absent));
        }
    }
    let mut bytes = Vec::new();
    fs::open(mounted)?
        .take(FILE_BYTES as u64 + 1)
        .read_to_end(&mut bytes)?;
    if bytes.contains(&0) {
        return Err(Error::invalid_argument("it is not UTF-8 text"));
    }
    let is_cut = bytes.len() > FILE_BYTES;
    let mut text = String::from_utf8_lossy_owned(bytes);
    if is_cut {
        text.truncate(text.floor_char_boundary(FILE_BYTES));
        text += &format!(
            "\n[The rest is left out: the file is over {} KiB.]\n",
            FILE_BYTES >> 10
        );
    }
    Ok(text)
}
