//! Other spellings of a path, which some file systems accept. None may get round a rule.
//!
//! These tests say most with `TMPDIR` on a volume that ignores letter case.

use super::{dirs::cat, *};

const OPEN: [&str; 6] = [
    "a.txt",
    "Mixed Case.TXT",
    "2027/01",
    "backup~1",
    "café/menu.txt",
    "sub/b.txt",
];
/// Hidden for their dots, by `exclude`, and by git.
const CLOSED: [&str; 8] = [
    ".environment",
    ".git/description",
    "private-keys/a.txt",
    "sub/server.pem",
    "Übersicht.txt",
    "ignored-notes.txt",
    "local-build/a.txt",
    "re\u{301}sume\u{301}.txt",
];

/// A repository as git sets it up on macOS, but for leaving letter case to the host.
fn project() -> Project {
    let grant =
        "dirs.data = { current = true, exclude = ['private-keys/', '*.pem', 'übersicht.txt'] }";
    let project =
        Project::new(&(table("bad", "misbehave", grant) + &table("probe", "probe", grant)));
    for file in OPEN.iter().chain(&CLOSED).chain(&["../outside.txt"]) {
        project.write(&format!("data/{file}"), file);
    }
    project.write("data/.git/config", "[core]\nprecomposeunicode = true");
    project.write(
        "data/.gitignore",
        "ignored-notes.txt\n/local-build/\nr\u{e9}sum\u{e9}.txt",
    );
    project
}

fn serve(project: &Project) -> Client {
    let mut command = project.command(&["serve"]);
    command.env("CLAUDE_PROJECT_DIR", project.path("data"));
    let mut client = Client::spawn(command).initialized();
    for file in OPEN {
        assert_eq!(cat(&mut client, &format!("/data/{file}")), Ok(file.into()));
    }
    client
}

#[track_caller]
fn assert_absent(client: &mut Client, path: &str) {
    let read = cat(client, &format!("/data/{path}"));
    assert!(read.is_err(), "{path} gave {read:?}");
    let looks = client.get("look", json!({ "path": path })).unwrap();
    assert_eq!(first_text(&looks), "", "{path}");
}

#[test]
fn an_entry_has_only_the_name_that_its_folder_lists() {
    let project = project();
    let mut client = serve(&project);
    for file in CLOSED {
        assert_absent(&mut client, file);
    }
    for file in OPEN.iter().chain(&CLOSED) {
        let others = [
            file.to_uppercase(),
            file.to_lowercase(),
            file.replace('s', "\u{17f}"),
            file.replace('\u{e9}', "e\u{301}"),
            file.replace("e\u{301}", "\u{e9}"),
            file.replace('/', "\\"),
            file.replace('/', "./"),
            file.replace('/', " /"),
            file.replace('/', "::$INDEX_ALLOCATION/"),
            format!("{file}."),
            format!("{file} "),
            format!("{file}::$DATA"),
            format!("{file}:stream"),
            format!("{}?", &file[..file.len() - 1]),
            format!("sub\\..\\{file}"),
        ];
        for other in others.iter().filter(|it| it != file) {
            assert_absent(&mut client, other);
        }
    }
    let listing = client.get("ls", json!({ "path": "/data" })).unwrap();
    assert_eq!(
        first_text(&listing),
        ".gitignore\n2027\nMixed Case.TXT\na.txt\nbackup~1\ncafé\nsub\n"
    );
}

#[test]
fn no_drive_or_device_can_be_named() {
    let project = project();
    let mut client = serve(&project);
    let outside = project.path("outside.txt").display().to_string();
    let (drive, rooted) = outside.split_once(':').unwrap_or(("C", &outside));
    for path in [
        outside.clone(),
        outside.replace('\\', "/"),
        rooted.into(),
        format!(r"\\?\{outside}"),
        format!(r"\\.\{outside}"),
        format!(r"\??\{outside}"),
        format!("{drive}:"),
        format!("{drive}:outside.txt"),
        r"..\outside.txt".into(),
        ".. /outside.txt".into(),
        ".../outside.txt".into(),
    ] {
        assert_absent(&mut client, &path);
    }
    for device in [
        "NUL", "nul.txt", "sub/CON", "CONIN$", "aux ", "COM1", "LPT¹",
    ] {
        assert_absent(&mut client, device);
    }
}

#[test]
#[cfg(windows)]
fn a_short_name_leads_nowhere() {
    use windows_sys::Win32::Storage::FileSystem::GetShortPathNameW;

    let project = project();
    let mut client = serve(&project);
    let long = [
        ".environment",
        ".git/description",
        "private-keys/a.txt",
        "ignored-notes.txt",
        "Mixed Case.TXT",
    ];
    for file in long {
        let path = format!("{}\0", project.path(&format!("data/{file}")).display());
        let (path, mut short) = (Vec::from_iter(path.encode_utf16()), [0; 512]);
        // SAFETY: the path ends with a zero, and the buffer has that length.
        let length = unsafe { GetShortPathNameW(path.as_ptr(), short.as_mut_ptr(), 512) };
        let short = String::from_utf16(&short[..length as usize]).unwrap();
        assert_eq!(std::fs::read_to_string(&short).unwrap(), file);
        let (_, within) = short.rsplit_once(r"\data\").unwrap();
        assert!(within.contains('~'), "this volume has no short names");
        assert_absent(&mut client, &within.replace('\\', "/"));
    }
}
