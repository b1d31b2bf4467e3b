//! The plugin `workspace`: its resources, and what it keeps out of them.

use std::os::unix::fs::symlink;

use super::*;

const CODE: &str = "code://{+path}";

pub fn shop() -> Project {
    let project = Project::empty();
    for (path, contents) in [
        (".env", "TOKEN=secret"),
        (".gitignore", "\u{feff}/target\r\n*.key\r\n!public.key\r\n"),
        (
            "Cargo.toml",
            "[package]\nname = 'shop'\n[dependencies]\nserde = '1'\n",
        ),
        ("docs/Año nuevo.md", "# Feliz"),
        ("private.key", "secret"),
        ("public.key", "public"),
        ("src/cart.rs", "pub fn total() {}\n"),
        ("src/pay/card.rs", "pub fn charge() {}\n"),
        ("src/pay/card_test.rs", "fn charges() {}\n"),
        ("src/pay/mod.rs", "mod card;\n"),
        ("target/cart.o", "secret"),
        ("tests/cart.rs", "fn totals() {}\n"),
        (
            "tools/pyproject.toml",
            "[project]\nname = 'tools'\ndependencies = ['httpx>=0.27']\n",
        ),
        ("web/.gitignore", "dist/\n"),
        ("web/dist/cart.js", "secret"),
        ("web/logo.png", "\0PNG"),
        (
            "web/package.json",
            r#"{ "name": "web", "devDependencies": { "vite": "^6" } }"#,
        ),
    ] {
        project.write(&format!("workspace/{path}"), contents);
    }
    project
}

pub fn serve(project: &Project) -> Client {
    serve_dir(project, "workspace", "")
}

#[test]
fn reads_text_and_binary_files() {
    let project = shop();
    let mut client = serve(&project);
    let mut read = |uri| client.read(uri).unwrap()["contents"][0].take();
    assert_eq!(
        read("code://src/cart.rs"),
        json!({ "uri": "code://src/cart.rs", "mimeType": "text/x-rust", "text": "pub fn total() {}\n" })
    );
    assert_eq!(
        read("code://web/logo.png"),
        json!({ "uri": "code://web/logo.png", "mimeType": "image/png", "blob": "AFBORw==" })
    );
    assert_eq!(read("code://docs/A%C3%B1o%20nuevo.md")["text"], "# Feliz");
}

#[test]
fn no_spelling_reaches_a_dotfile_or_an_ignored_file() {
    let project = shop();
    project.write("outside", "secret");
    for (link, target) in [
        ("key", "private.key"),
        ("built", "target"),
        ("out", "../outside"),
        ("loop", "loop"),
        ("lib", "src"),
    ] {
        symlink(target, project.path(&format!("workspace/{link}"))).unwrap();
    }
    let mut client = serve(&project);
    let hidden = [
        ".env",
        ".gitignore",
        "private.key",
        "target/cart.o",
        "web/dist/cart.js",
        "src/../private.key",
    ];
    for path in hidden
        .into_iter()
        .chain(["key", "built/cart.o", "loop", "absent.rs"])
    {
        assert_fails(
            client.read(&format!("code://{path}")),
            &["is not in the workspace"],
        );
        assert_fails(
            client.get("code-review", json!({ "file_path": path })),
            &["is not in the workspace"],
        );
    }
    for path in [
        "out",
        "../outside",
        &project.path("outside").to_string_lossy(),
    ] {
        assert_fails(
            client.get("code-review", json!({ "file_path": path })),
            &["leads outside"],
        );
    }
    assert_eq!(text_of(client.read("code://public.key")), "public");
    assert_eq!(
        text_of(client.read("code://lib/cart.rs")),
        "pub fn total() {}\n"
    );
}

#[test]
fn serves_dotfiles_if_the_grant_allows_them_but_never_the_repository() {
    let project = shop();
    project.write("workspace/.github/workflows/x.yml", "on: push");
    project.write("workspace/.github/.hidden.key", "secret");
    project.write("workspace/.git/config", "secret");
    project.write("workspace/web/.GIT/config", "secret");
    project.write("workspace/tools/.git", "gitdir: elsewhere");
    symlink(".git", project.path("workspace/store")).unwrap();
    let workflow = "code://.github/workflows/x.yml";
    assert_fails(
        serve(&project).read(workflow),
        &["unless the grant sets `dotfiles`"],
    );

    let grant = format!(
        "dirs.workspace = {{ path = '{}', dotfiles = true }}",
        project.path("workspace").display()
    );
    project.write(Project::CONFIG, table("workspace", "workspace", &grant));
    let mut client = project.serve();
    assert_eq!(text_of(client.read(workflow)), "on: push");
    let listed = client.list("resources");
    let mut dotted = each(&listed, "name");
    dotted.retain(|name| name.starts_with('.') || name.contains("/."));
    assert_eq!(dotted, [".env", ".github/workflows/x.yml"]);
    assert_eq!(
        completions(&mut client, CODE, "path", ".git"),
        json!([".github/", ".github/workflows/", ".github/workflows/x.yml"])
    );
    for path in [
        ".git",
        ".git/config",
        ".github/../.git/config",
        "store/config",
        "web/.GIT/config",
        "tools/.git",
        ".github/.hidden.key",
        ".without-ignored/.git/config",
    ] {
        let review = client.get("code-review", json!({ "file_path": path }));
        assert_fails(review, &["is not in the workspace"]);
    }
}

#[test]
fn lists_each_visible_file_once_over_several_pages() {
    let project = shop();
    for number in 0..1100 {
        project.write(&format!("workspace/src/many/{number}.rs"), "");
    }
    let mut client = serve(&project);
    let (mut names, mut params, mut pages) = (Vec::new(), json!({}), 0);
    while pages == 0 || !params["cursor"].is_null() {
        let page = client.request("resources/list", params).unwrap();
        names.extend(
            each(&page["resources"], "name")
                .into_iter()
                .map(String::from),
        );
        (params, pages) = (json!({ "cursor": page["nextCursor"] }), pages + 1);
    }
    let (many, rest): (Vec<_>, Vec<_>) = names
        .into_iter()
        .partition(|name| name.starts_with("src/many/"));
    assert_eq!((many.len(), many.is_sorted()), (1100, true));
    assert_eq!(
        rest.join(" "),
        "Cargo.toml docs/Año nuevo.md public.key src/cart.rs src/pay/card.rs src/pay/card_test.rs \
         src/pay/mod.rs tests/cart.rs tools/pyproject.toml web/logo.png web/package.json"
    );

    let completion = client
        .complete(CODE, "path", "src/many/", json!({}))
        .unwrap();
    assert_eq!(
        (&completion["values"][99], &completion["hasMore"]),
        (&json!(many[99]), &json!(true))
    );
    assert_mentions(
        &text_of(client.read("code://src")),
        &[
            &many[199]["src/many/".len()..],
            "(more entries are left out)",
        ],
    );
}

#[test]
fn completes_in_the_typed_folder_and_then_at_any_depth() {
    let project = shop();
    let mut client = serve(&project);
    let mut paths = |typed| completions(&mut client, "code-review", "file_path", typed);
    assert_eq!(paths("src/c"), json!(["src/cart.rs"]));
    assert_eq!(paths("./web/"), json!(["web/logo.png", "web/package.json"]));
    assert_eq!(paths("cart"), json!(["src/cart.rs", "tests/cart.rs"]));
    assert_eq!(
        paths("TE"),
        json!(["tests/", "tests/cart.rs", "src/pay/card_test.rs"])
    );
    assert_eq!(paths("ano"), json!(["docs/Año nuevo.md"]));
    assert_eq!(paths(".key"), json!(["public.key"]));
    assert_eq!(
        completions(&mut client, "dependencies://{+manifest}", "manifest", ""),
        json!(["Cargo.toml", "tools/pyproject.toml", "web/package.json"])
    );
}

#[test]
fn reads_the_three_kinds_of_manifest() {
    let project = shop();
    project.write("workspace/bad/package.json", "{\n  name");
    let mut client = serve(&project);
    for (path, name, dependencies) in [
        (
            "Cargo.toml",
            "shop",
            json!({ "dependencies": { "serde": "1" } }),
        ),
        (
            "web/package.json",
            "web",
            json!({ "devDependencies": { "vite": "^6" } }),
        ),
        (
            "tools/pyproject.toml",
            "tools",
            json!({ "project.dependencies": ["httpx>=0.27"] }),
        ),
    ] {
        let summary = json_of(client.read(&format!("dependencies://{path}")));
        assert_eq!(
            summary,
            json!({ "name": name, "dependencies": dependencies })
        );
    }
    assert_fails(
        client.read("dependencies://bad/package.json"),
        &["does not parse", "line 2"],
    );
    assert_fails(
        client.read("dependencies://src/cart.rs"),
        &["is not a Cargo.toml"],
    );
}

#[test]
fn says_so_past_its_limits() {
    let project = shop();
    project.write("workspace/large.txt", "x".repeat((4 << 20) + 1));
    let deep = "d/".repeat(65) + "a.rs";
    project.write(&format!("workspace/{deep}"), "");
    project.write(
        "workspace/nested/Cargo.toml",
        format!("a = {}", "{ a = ".repeat(1000)),
    );
    for number in 0..51 {
        project.write(&format!("workspace/big/{number}.rs"), "");
    }
    let mut client = serve(&project);
    assert_fails(client.read("code://large.txt"), &["larger than 4 MiB"]);
    assert_fails(
        client.read(&format!("code://{deep}")),
        &["more than 64 folders deep"],
    );
    assert_fails(
        client.read("dependencies://nested/Cargo.toml"),
        &["does not parse"],
    );
    let module = client
        .get("doc-generator", json!({ "module_path": "big" }))
        .unwrap();
    assert_mentions(first_text(&module), &["Only 50 of the 51 source files"]);
    assert_eq!(completions(&mut client, CODE, "path", "d/d/d")[0], "d/d/d/");
}

#[test]
fn without_its_dir_it_names_the_grant() {
    let project = Project::new(&table("workspace", "workspace", ""));
    let mut client = project.serve();
    assert_fails(
        client.get("generate-readme", json!({})),
        &["\"workspace\" is not granted"],
    );
    assert_fails(
        client.read("code://Cargo.toml"),
        &["\"workspace\" is not granted"],
    );
}

#[test]
fn a_large_tree_keeps_its_upper_levels_whole() {
    let project = Project::empty();
    for number in 0..2001 {
        project.write(
            &format!("workspace/{}/{}/package.json", number % 21, number / 21),
            "{}",
        );
    }
    let readme = serve(&project).get("generate-readme", json!({})).unwrap();
    assert_mentions(first_text(&readme), &["Only 20 of the 2001 manifests"]);
    assert_mentions(
        attachment(&readme, 1),
        &[
            "./\n  0/\n  1/\n",
            "  9/\n\nFolders below level 1 are not expanded.",
        ],
    );
}

#[test]
fn a_folders_entries_and_a_modules_tests_are_cut_short() {
    let project = shop();
    for (folder, count) in [("whole", 200), ("cut", 201)] {
        for number in 0..count {
            project.write(&format!("workspace/{folder}/{number:03}.txt"), "");
        }
    }
    project.write("workspace/lib/till.rs", "");
    for number in 0..21 {
        project.write(&format!("workspace/tests/{number}/till.rs"), "");
    }
    let mut client = serve(&project);
    assert!(
        text_of(client.read("code://whole"))
            .trim_end()
            .ends_with("199.txt")
    );
    assert_mentions(
        &text_of(client.read("code://cut")),
        &["199.txt\n  (more entries are left out)"],
    );
    let detailed = json!({ "module_path": "lib/till.rs", "detailed": true });
    let module = client.get("doc-generator", detailed).unwrap();
    assert_mentions(first_text(&module), &["Only 20 of the 21 test files"]);
}

#[test]
fn a_path_passes_through_at_most_forty_links() {
    let project = Project::empty();
    project.write("workspace/0", "the end");
    for number in 1..=41 {
        let link = project.path(&format!("workspace/{number}"));
        symlink((number - 1).to_string(), link).unwrap();
    }
    let mut client = serve(&project);
    assert_eq!(text_of(client.read("code://40")), "the end");
    assert_eq!(client.read("code://41").unwrap_err().code, -32002);
}
