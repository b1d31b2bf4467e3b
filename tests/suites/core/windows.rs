//! The folders and permissions of Windows, in place of the modes and shells that `cache` needs.

use std::{fs, path::Path, ptr::null_mut};

use windows_sys::Win32::Security::{
    Authorization::{ConvertStringSecurityDescriptorToSecurityDescriptorW, SDDL_REVISION_1},
    DACL_SECURITY_INFORMATION, SetFileSecurityW,
};

use super::*;

const CACHE: &str = "data-home/prompthost/cache/entries";

fn project() -> Project {
    Project::new(&table("bench", "bench", ""))
}

/// With the cache in its usual place. Gives the log.
fn validate(project: &Project) -> String {
    let mut command = project.command(&["validate"]);
    Outcome::of(command.env_remove("PROMPTHOST_CACHE"))
        .exits(0)
        .stderr
}

/// The compiled code, and when each entry was written.
fn code(project: &Project) -> Vec<(std::path::PathBuf, std::time::SystemTime)> {
    let entries = fs::read_dir(project.path(CACHE)).unwrap().flatten();
    let entries = entries.map(|it| (it.path(), it.metadata().unwrap()));
    let large = entries.filter(|(_, it)| it.len() > 10_000);
    let code = Vec::from_iter(large.map(|(path, it)| (path, it.modified().unwrap())));
    assert!(!code.is_empty());
    code
}

fn open_to_everyone(path: &Path) {
    let wide = |text: &str| Vec::from_iter(text.encode_utf16().chain([0]));
    let (path, rights) = (wide(path.to_str().unwrap()), wide("D:(A;;FA;;;WD)"));
    let mut descriptor = null_mut();
    // SAFETY: both texts end with a zero, and the first call makes the descriptor.
    let outcomes = unsafe {
        [
            ConvertStringSecurityDescriptorToSecurityDescriptorW(
                rights.as_ptr(),
                SDDL_REVISION_1,
                &mut descriptor,
                null_mut(),
            ),
            SetFileSecurityW(path.as_ptr(), DACL_SECURITY_INFORMATION, descriptor),
        ]
    };
    assert!(!outcomes.contains(&0));
}

#[test]
fn cached_code_is_used_unless_it_is_damaged_or_others_could_have_put_it_there() {
    let project = project();
    assert_eq!(validate(&project), "");
    let first = code(&project);
    validate(&project);
    assert_eq!(code(&project), first);

    let damage = |path: &Path| fs::write(path, vec![0; 20_000]).unwrap();
    let link = |path: &Path| {
        fs::hard_link(path, project.path("").join(path.file_name().unwrap())).unwrap()
    };
    for spoil in [&damage as &dyn Fn(&Path), &open_to_everyone, &link] {
        code(&project).iter().for_each(|(path, _)| spoil(path));
        let spoilt = code(&project);
        assert_eq!(validate(&project), "");
        assert_ne!(code(&project), spoilt);
    }
}

#[test]
fn a_cache_that_others_can_write_to_is_not_used() {
    let project = project();
    fs::create_dir_all(project.path(CACHE)).unwrap();
    open_to_everyone(&project.path(CACHE));
    assert_mentions(&validate(&project), &["other users can write to it"]);
    assert_eq!(fs::read_dir(project.path(CACHE)).unwrap().count(), 0);
}

#[test]
fn a_running_server_follows_an_edit_of_its_config_and_of_a_folder_in_another_letter_case() {
    let project = project();
    project.write("Prompts/a.md", "One");
    project.write("Single.md", "One");
    let mut client = project.serve();
    assert!(client.get("a", json!({})).is_err());
    project.run(&["add", "single.md"]).exits(0);
    let config = fs::read_to_string(project.path(Project::CONFIG)).unwrap();
    assert!(!config.contains(r"\\?\"), "{config}");
    assert!(project.path("data-home/prompthost/store").is_dir());
    let mut serves = |name: &str, text: &str| {
        eventually(&format!("{name} says {text}"), || {
            (client.get(name, json!({}))).is_ok_and(|it| first_text(&it) == text)
        });
    };
    serves("single", "One");

    project.write(
        Project::CONFIG,
        "[plugins.p]\nsource = '..\\PROMPTS'\n[plugins.q]\nsource = '..\\single.md'",
    );
    serves("a", "One");
    project.write("Prompts/a.md", "Two");
    serves("a", "Two");
    project.write("Single.md", "Two");
    serves("single", "Two");
}

#[test]
fn build_runs_a_tool_that_is_a_batch_file() {
    let project = Project::empty();
    project.run(&["new", "p", "--lang", "typescript"]).exits(0);
    let build = || {
        let mut command = project.command(&["build", "p"]);
        Outcome::of(command.env("PATH", project.path("tools"))).exits(1)
    };
    assert_mentions(&build().stderr, &["node is not installed"]);
    project.write("tools/node.cmd", "@echo It ran. 1>&2\r\n@exit /b 3\r\n");
    assert_mentions(&build().stderr, &["It ran.", "node failed"]);
}
