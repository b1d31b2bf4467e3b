//! A folder's tree, short enough to put in a prompt.

use prompthost_sdk::fs::Kind;

use crate::folder::Folder;

const MOST_LINES: usize = 2000;
const MOST_PER_FOLDER: usize = 200;

/// As many whole levels as fit, so that one large folder does not crowd out its neighbours.
pub fn tree(folder: &Folder) -> String {
    let mut fitting = Drawing::default();
    for levels in 1.. {
        let mut drawing = Drawing::default();
        drawing.add(folder, 0, levels);
        if drawing.lines.len() > MOST_LINES {
            fitting.lines.push(format!(
                "\nFolders below level {} are not expanded.",
                levels - 1
            ));
            break;
        }
        fitting = drawing;
        if !fitting.goes_deeper {
            break;
        }
    }
    let root = if folder.path.is_empty() {
        "./"
    } else {
        &folder.path
    };
    format!("{root}\n{}\n", fitting.lines.join("\n"))
}

#[derive(Default)]
struct Drawing {
    lines: Vec<String>,
    goes_deeper: bool,
}

impl Drawing {
    fn add(&mut self, folder: &Folder, level: usize, levels: usize) {
        let indent = "  ".repeat(level + 1);
        let mut shown = folder
            .sorted()
            .into_iter()
            .filter(|entry| Folder::shows(entry));
        for entry in shown.by_ref().take(MOST_PER_FOLDER) {
            if self.lines.len() > MOST_LINES {
                return;
            }
            let is_dir = entry.kind == Kind::Dir;
            let name = entry.name.replace(char::is_control, "?");
            self.lines
                .push(format!("{indent}{name}{}", if is_dir { "/" } else { "" }));
            if level + 1 == levels {
                self.goes_deeper |= is_dir;
            } else if let Some(child) = folder.enter(entry) {
                self.add(&child, level + 1, levels);
            }
        }
        if shown.next().is_some() {
            self.lines
                .push(format!("{indent}(more entries are left out)"));
        }
    }
}
