//! The ways in which editors and deploy tools replace files. Each is done twice, since the
//! first change is the one that a naive watch survives.

use std::{fs, io::Write, os::unix::fs::symlink, path::Path};

use super::*;

/// Lets `install` put each version of the config in place, and sees the server follow.
fn follows(install: impl Fn(&Project, &str, String)) {
    let project = Project::empty();
    let config = |version| echo("a", "", &[version]);
    install(&project, "v0", config("v0"));
    let mut client = watching(project.serve());
    for version in ["v1", "v2"] {
        install(&project, version, config(version));
        comes_to_list(&mut client, &[version]);
    }
}

/// Points a link elsewhere in one step.
fn relink(target: impl AsRef<Path>, link: &Path) {
    let staged = link.with_file_name("staged-link");
    symlink(target, &staged).unwrap();
    fs::rename(staged, link).unwrap();
}

#[test]
fn truncate_and_write() {
    follows(|project, _, text| drop(project.write(Project::CONFIG, text)));
}

#[test]
fn rename_over() {
    follows(|project, _, text| {
        let staged = project.write("prompthost/.staged", text);
        fs::rename(staged, project.path(Project::CONFIG)).unwrap();
    });
}

#[test]
fn move_aside_and_create() {
    follows(|project, _, text| {
        let _ = fs::rename(
            project.path(Project::CONFIG),
            project.path("prompthost/backup~"),
        );
        project.write(Project::CONFIG, text);
    });
}

#[test]
fn delete_the_folder_and_create() {
    follows(|project, _, text| {
        let _ = fs::remove_dir_all(project.path("prompthost"));
        project.write(Project::CONFIG, text);
    });
}

#[test]
fn swap_the_folder() {
    follows(|project, version, text| {
        project.write("next/prompthost.toml", text);
        let _ = fs::rename(project.path("prompthost"), project.path(version));
        fs::rename(project.path("next"), project.path("prompthost")).unwrap();
    });
}

#[test]
fn write_to_a_links_target() {
    follows(|project, _, text| {
        let target = project.write("dotfiles/mine.toml", text);
        let _ = fs::create_dir(project.path("prompthost"));
        let _ = symlink(target, project.path(Project::CONFIG));
    });
}

#[test]
fn relink_the_folder_to_a_release() {
    follows(|project, version, text| {
        project.write(&format!("releases/{version}/prompthost.toml"), text);
        relink(format!("releases/{version}"), &project.path("prompthost"));
    });
}

#[test]
fn relink_the_data_as_kubernetes_does() {
    follows(|project, version, text| {
        project.write(&format!("prompthost/..{version}/prompthost.toml"), text);
        relink(format!("..{version}"), &project.path("prompthost/..data"));
        let _ = symlink("..data/prompthost.toml", project.path(Project::CONFIG));
    });
}

#[test]
fn a_config_that_appears_later_replaces_the_built_in_plugins() {
    let project = Project::empty();
    let mut client = watching(project.serve());
    assert!(names(&mut client).contains(&"weekly-meal-plan".into()));
    project.write(Project::CONFIG, echo("a", "", &["mine"]));
    comes_to_list(&mut client, &["mine"]);
}

#[test]
fn a_plugin_on_the_command_line_is_followed_through_a_replaced_grandparent() {
    let project = Project::empty();
    project.write("app/plugins/a.wasm", bytes_of("echo"));
    let serve = project.command(&["serve", "app/plugins/a.wasm"]);
    let mut client = watching(Client::spawn(serve).initialized());
    assert!(names(&mut client).is_empty());
    project.write("next/plugins/a.wasm", bytes_of("bench"));
    fs::rename(project.path("app"), project.path("old")).unwrap();
    fs::rename(project.path("next"), project.path("app")).unwrap();
    eventually("the new plugin serves", || {
        client.get("review", json!({ "code": "1" })).is_ok()
    });
}

/// The first half is a valid config that lacks the `hide`.
#[cfg(target_os = "linux")]
#[test]
fn a_config_is_not_read_until_its_writer_has_closed_it() {
    let config = echo("a", "", &["one", "secret", "two"]);
    let project = Project::new(&format!("{config}hide = ['secret', 'two']"));
    let mut client = watching(project.serve());
    assert_eq!(names(&mut client), ["one"]);
    let mut file = fs::File::create(project.path(Project::CONFIG)).unwrap();
    for part in [config.as_str(), "hide = ['secret']"] {
        std::thread::sleep(std::time::Duration::from_millis(200));
        file.write_all(part.as_bytes()).unwrap();
    }
    drop(file);
    comes_to_list(&mut client, &["one", "two"]);
    assert_eq!(client.logged("reloaded").matches("reloaded").count(), 1);
}

#[test]
fn a_config_that_stays_empty_is_taken_at_its_word() {
    let project = Project::new(&echo("a", "", &["one"]));
    let mut client = project.serve();
    assert_eq!(names(&mut client), ["one"]);
    project.write(Project::CONFIG, "");
    comes_to_list(&mut client, &[]);
}

#[test]
fn a_folder_is_followed_at_every_depth() {
    let project = Project::new("plugins.notes.source = 'notes'");
    project.write("prompthost/notes/one.md", "First.");
    let mut client = watching(project.serve());
    assert_eq!(names(&mut client), ["one"]);
    project.write("prompthost/notes/a/b/two.md", "Second.");
    comes_to_list(&mut client, &["a.b.two", "one"]);
    project.write("prompthost/notes/a/b/two.md", "Edited.");
    eventually("the edit is served", || {
        first_text(&client.get("a.b.two", json!({})).unwrap()) == "Edited."
    });
    project.write("prompthost/notes/prompthost-pack.toml", "exclude = ['a/']");
    comes_to_list(&mut client, &["one"]);
}
