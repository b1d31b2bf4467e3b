//! The cache on disk, and machines that make life hard.

use std::{
    fs,
    os::unix::fs::{MetadataExt, PermissionsExt},
    path::{Path, PathBuf},
    process::Command,
    time::{Duration, SystemTime},
};

use super::*;

fn project() -> Project {
    Project::new(&table("bench", "bench", ""))
}

/// The binary with its cache in `cache`, to start after the shell has run `set_up`.
fn command_after(set_up: &str, project: &Project, cache: &Path) -> Command {
    let plain = project.command(&[]);
    let mut command = Command::new("sh");
    command.args(["-c", &format!("{set_up}\nexec \"$@\""), "sh"]);
    command.arg(binary());
    for (name, value) in plain.get_envs() {
        match value {
            Some(value) => command.env(name, value),
            None => command.env_remove(name),
        };
    }
    command.env("PROMPTHOST_CACHE", cache);
    command
}

/// Unlike a server, `validate` has written optimised code to the cache by the time that it exits.
fn fill(project: &Project, cache: &Path, set_up: &str) {
    Outcome::of(command_after(set_up, project, cache).arg("validate")).exits(0);
}

fn serve_after(set_up: &str, project: &Project, cache: &Path) -> Client {
    let mut command = command_after(set_up, project, cache);
    command.arg("serve");
    Client::spawn(command).initialized()
}

/// Gets a prompt from a server, and returns what it logged.
fn review(project: &Project, cache: &Path, set_up: &str) -> String {
    let mut client = serve_after(set_up, project, cache);
    let result = client.get("review", json!({ "code": "x", "language": "c" }));
    assert_eq!(first_text(&result.unwrap()), "Review this c code:\nx");
    client.finish();
    client.log()
}

#[track_caller]
fn assert_no_complaint(log: String) {
    assert!(!log.contains("cache"), "{log}");
}

fn entries(cache: &Path) -> Vec<(PathBuf, u64)> {
    let files = fs::read_dir(cache.join("entries"))
        .unwrap()
        .map(Result::unwrap);
    let mut entries: Vec<_> = files
        .map(|file| (file.path(), file.metadata().unwrap().ino()))
        .collect();
    entries.retain(|(path, _)| path.extension().is_none_or(|it| it != "lock"));
    entries.sort();
    entries
}

fn count(cache: &Path, extension: &str) -> usize {
    let paths = entries(cache).into_iter().map(|entry| entry.0);
    paths
        .filter(|path| path.extension().is_some_and(|it| it == extension))
        .count()
}

#[test]
fn code_and_description_are_cached_privately_and_reused() {
    let project = project();
    let cache = project.path("cache");
    fill(&project, &cache, "umask 0");
    let cold = entries(&cache);
    assert_eq!([count(&cache, "code"), count(&cache, "manifest")], [1, 1]);
    for path in cold
        .iter()
        .map(|entry| &entry.0)
        .chain([&cache.join("entries")])
    {
        assert_eq!(fs::metadata(path).unwrap().mode() & 0o077, 0, "{path:?}");
    }
    assert_no_complaint(review(&project, &cache, ""));
    assert_eq!(entries(&cache), cold);
}

#[test]
fn a_damaged_entry_is_replaced_and_never_run() {
    let project = project();
    let cache = project.path("cache");
    fill(&project, &cache, "");
    let whole = entries(&cache);
    let damages: [fn(&mut Vec<u8>); 3] = [
        |bytes| bytes.clear(),
        |bytes| bytes.truncate(bytes.len() / 2),
        |bytes| {
            let middle = bytes.len() / 2;
            bytes[middle] ^= 1;
        },
    ];
    for damage in damages {
        let mut damaged = Vec::new();
        for (path, _) in &whole {
            let mut bytes = fs::read(path).unwrap();
            damage(&mut bytes);
            fs::write(path, &bytes).unwrap();
            damaged.push((path, bytes));
        }
        review(&project, &cache, "");
        fill(&project, &cache, "");
        assert!(
            damaged
                .iter()
                .all(|(path, bytes)| fs::read(path).unwrap() != *bytes)
        );
    }
}

#[test]
fn a_cache_that_others_can_write_to_is_not_used() {
    let project = project();
    let cache = project.path("cache");
    fs::create_dir_all(cache.join("entries")).unwrap();
    fs::set_permissions(cache.join("entries"), fs::Permissions::from_mode(0o777)).unwrap();
    assert_mentions(
        &review(&project, &cache, ""),
        &["other users can write to it"],
    );
    assert_eq!(entries(&cache), []);
}

#[test]
fn it_serves_when_the_cache_cannot_be_made() {
    let project = project();
    let below_a_file = project.write("file", "").join("cache");
    assert_mentions(&review(&project, &below_a_file, ""), &["PROMPTHOST_CACHE"]);
}

#[test]
fn it_serves_from_a_read_only_cache_whether_cold_or_warm() {
    // Root writes wherever it likes until it gives that power up.
    let without_override = "[ $(id -u) != 0 ] || \
        set -- setpriv --inh-caps=-dac_override --bounding-set=-dac_override \"$@\"";
    let project = project();
    let cache = project.path("cache");
    let set_mode =
        |mode| fs::set_permissions(cache.join("entries"), fs::Permissions::from_mode(mode));
    let read_only = || {
        set_mode(0o500).unwrap();
        let log = review(&project, &cache, without_override);
        set_mode(0o700).unwrap();
        log
    };
    fs::create_dir_all(cache.join("entries")).unwrap();
    assert_mentions(
        &read_only(),
        &["cannot write to the cache", "Permission denied"],
    );
    assert_eq!(entries(&cache), []);

    fill(&project, &cache, "");
    assert_no_complaint(read_only());
}

#[test]
fn it_serves_from_a_full_cache_and_leaves_no_part_of_an_entry() {
    let project = project();
    let cache = project.path("cache");
    // A limit on file size cuts a write short as a full disk does, whoever runs the test. It is above
    // the guest's data, which the engine keeps in a file in memory, and below its compiled code.
    let full = "trap '' XFSZ; ulimit -f 64";
    fill(&project, &cache, full);
    let names = format!("{:?}", entries(&cache));
    assert!(
        !names.contains(".code") && !names.contains("entries/.tmp"),
        "{names}"
    );
    assert_mentions(
        &review(&project, &cache, full),
        &["cannot write to the cache"],
    );

    fill(&project, &cache, "");
    assert_no_complaint(review(&project, &cache, ""));
    assert_eq!(count(&cache, "code"), 1);
}

#[test]
fn a_running_server_outlives_its_cache_folder() {
    let project = project();
    let cache = project.path("cache");
    fill(&project, &cache, "");
    let mut client = serve_after("", &project, &cache);
    client.list("prompts");
    fs::remove_dir_all(&cache).unwrap();
    client.get("plan", json!({ "code": "x" })).unwrap();
    project.write(Project::CONFIG, table("renamed", "probe", ""));
    eventually("a new plugin serves", || {
        client.get("ambient", json!({})).is_ok()
    });
}

#[test]
fn past_its_size_the_entries_read_longest_ago_go() {
    let project = project();
    let cache = project.path("cache");
    fs::create_dir_all(cache.join("entries")).unwrap();
    fs::set_permissions(cache.join("entries"), fs::Permissions::from_mode(0o700)).unwrap();
    let sparse = [("new", 1 << 30, 1), ("middle", 1 << 30, 2), ("old", 1, 3)];
    let paths = sparse.map(|(name, size, hours)| {
        let path = cache.join("entries").join(name);
        let file = fs::File::create(&path).unwrap();
        file.set_len(size).unwrap();
        let read = SystemTime::now() - Duration::from_hours(hours);
        file.set_times(fs::FileTimes::new().set_accessed(read))
            .unwrap();
        path
    });
    review(&project, &cache, "");
    assert_eq!(paths.map(|path| path.exists()), [true, true, false]);
}

#[test]
fn it_serves_under_its_usual_limits_with_too_little_address_space_for_the_pool() {
    let project = Project::new(&table("bad", "misbehave", "limits = { time = '60s' }"));
    let mut client = serve_after("ulimit -v 4000000", &project, &project.path("cache"));
    let hog = json!({ "name": "hog", "arguments": { "mib": 6, "ms": 50 } });
    let calls: Vec<_> = (0..64)
        .map(|_| client.send("prompts/get", hog.clone()))
        .collect();
    for id in calls {
        assert_eq!(first_text(&client.wait(id).unwrap()), "held 6 MiB");
    }
    for (prompt, cause) in [
        ("hog", "memory limit of 128 MiB"),
        ("recurse", "stack limit"),
    ] {
        assert_fails(client.get(prompt, json!({})), INTERNAL_ERROR, &[cause]);
    }
    client.logged("no address space for a pool");
}
