//! The input is a folder: each file starts with a line such as `=== a.md`.

use std::{collections::BTreeMap, fs, path::PathBuf, sync::LazyLock};

use minijinja::{ErrorKind, Value, value::Rest};

use prompthost_core::model::{Prompt, Values, is_shallow};
use prompthost_pack::{Audience, Disk, Library, Report, Selection, Tree};
use prompthost_pack_format::{Body, Piece, jinja::environment, text as runtime};

/// Only these are written, so that no input chooses a path.
const FILES: [&str; 9] = [
    "a.md",
    "b.prompt.md",
    "c.toml",
    "d/system.md",
    "e/SKILL.md",
    "e/notes.md",
    "_part.md",
    "changelog.md",
    "prompthost-pack.toml",
];

/// One word that looks like each dialect's placeholder, to show up any second pass.
const VALUE: &str = "<$ARGUMENTS$1{{args}}{{input}}${input:a}>";

static FOLDER: LazyLock<PathBuf> = LazyLock::new(|| {
    let folder = PathBuf::from(std::env::var_os("FUZZ_SCRATCH").expect("tests/fuzz/run sets it"));
    for file in FILES {
        fs::create_dir_all(folder.join(file).parent().unwrap()).unwrap();
    }
    folder
});

type Files<'a> = BTreeMap<&'a str, &'a str>;

pub fn check(input: &str) {
    let files = input.split("=== ").filter_map(|file| file.split_once('\n'));
    let files = Files::from_iter(files.filter(|(path, _)| FILES.contains(path)));
    let (library, report) = pack(&files, str::to_owned);

    for remark in report.problems.iter().chain(&report.losses) {
        assert!(!remark.to_string().contains(char::is_control));
        if let Some(line) = remark.line {
            let lines = files[remark.file.as_str()].split(['\n', '\r']).count();
            assert!((1..=lines).contains(&line), "no such line: {remark}");
        }
    }
    if !input.contains(['\r', '\u{feff}']) {
        let as_on_windows = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
        let (other, other_report) = pack(&files, as_on_windows);
        assert_eq!(essence(&other, &other_report), essence(&library, &report));
    }
    if !report.problems.is_empty() {
        return;
    }
    for (path, draft) in library.prompts.values() {
        assert!(draft.listing.meta.iter().all(is_shallow));
        match postcard::from_bytes(&draft.body).unwrap() {
            Body::Text(pieces) => text_renders(&pieces, &draft.listing, path, files[&**path]),
            Body::Template { path, .. } => template_renders(&library, &draft.listing, path),
        }
    }
}

fn pack(files: &Files, save: impl Fn(&str) -> String) -> (Library, Report) {
    for (path, text) in files {
        fs::write(FOLDER.join(path), save(text)).unwrap();
    }
    let selection = Selection::default();
    let tree = Tree::walk(&Disk, &FOLDER, &selection.exclude, selection.layout).unwrap();
    let read = Library::read(tree, &selection, Audience::Shared).unwrap();
    for path in files.keys() {
        fs::remove_file(FOLDER.join(path)).unwrap();
    }
    read
}

/// All but the bundled files, which are served byte for byte.
fn essence(library: &Library, report: &Report) -> String {
    let prompts = library.prompts.values();
    let prompts = Vec::from_iter(prompts.map(|(_, draft)| (&draft.listing, &draft.body)));
    let skills = library.skills.iter();
    let skills = Vec::from_iter(skills.map(|(skill, _)| (&skill.text, &skill.front_matter)));
    let manifest = (&library.name, &library.version, &library.description);
    let templates = &library.templates;
    format!("{report:?} {manifest:?} {prompts:?} {skills:?} {templates:?}")
}

fn text_renders(pieces: &[Piece], prompt: &Prompt, path: &str, file: &str) {
    let names = prompt.arguments.iter().map(|argument| &argument.name);
    let values = Values::from_iter(names.map(|name| (name.clone(), VALUE.into())));
    let places = pieces.iter().filter(|piece| match piece {
        Piece::Word { index, .. } => *index == 0,
        Piece::Argument(_) | Piece::Appended => true,
        _ => false,
    });
    let rendered = runtime::render(pieces, &values);
    if !runtime::render(pieces, &[]).contains(['<', '>']) {
        assert_eq!(rendered.matches(VALUE).count(), places.count());
    }
    // TOML has escapes of its own.
    if path.ends_with(".toml") || file.contains('\r') {
        return;
    }
    let mut rest = file;
    for piece in pieces {
        if let Some(text) = piece.text() {
            rest = rest.split_once(text).expect("the text is the file's").1;
        }
    }
    if let [Piece::Text(text), Piece::Appended] = pieces {
        assert!(file.ends_with(text), "the end of the file is lost");
    }
}

/// A template may fail on a value, but not for a mistake that pack promises to find.
fn template_renders(library: &Library, prompt: &Prompt, path: &str) {
    let mut environment = environment().unwrap();
    environment.set_fuel(Some(2_000));
    let templates = library.templates.clone();
    environment.set_loader(move |path| Ok(templates.get(path.trim_start_matches("./")).cloned()));
    for function in "user assistant embed link image audio ask uri".split(' ') {
        environment.add_function(function, |_: Rest<Value>| "");
    }
    let names = || prompt.arguments.iter().map(|argument| &argument.name);
    for given in [Value::from_pairs(names().zip(1..)), minijinja::context! {}] {
        let template = environment.get_template(path).unwrap();
        let Err(error) = template.render(given) else {
            continue;
        };
        let mut cause = &error;
        while let Some(inner) = std::error::Error::source(cause).and_then(|e| e.downcast_ref()) {
            cause = inner;
        }
        let uses = |words: &[&str]| {
            let mut texts = library.templates.values();
            texts.any(|text| words.iter().any(|word| text.contains(word)))
        };
        let was_foreseeable = match cause.kind() {
            ErrorKind::SyntaxError | ErrorKind::TemplateNotFound => true,
            // These take the name of another as a value.
            ErrorKind::UnknownFilter | ErrorKind::UnknownTest => {
                !uses(&["map", "select", "reject"])
            }
            // One that is defined in a branch may be missing in another.
            ErrorKind::UnknownFunction => !uses(&["macro", "set", "import", "for", "with"]),
            _ => false,
        };
        assert!(!was_foreseeable, "pack accepted it: {error:#}");
    }
}
