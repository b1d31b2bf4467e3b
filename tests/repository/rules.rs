//! The rules of docs/architecture.md that the compiler cannot hold.

use std::collections::{BTreeMap, BTreeSet};

use regex::Regex;
use syn::{UseTree, visit::Visit};

use crate::{at, files, read};

type Module = Vec<String>;

#[test]
fn nothing_is_shared_by_a_link_or_a_path_attribute() {
    for file in files(&["."]) {
        assert!(!at(&file).is_symlink(), "{file} is a link");
    }
    let attribute = Regex::new(r"(?m)^\s*#\[path\b").unwrap();
    for file in files(&["*.rs"]) {
        assert!(!attribute.is_match(&read(&file)), "{file} has #[path]");
    }
    // A package can hold no file from outside its folder.
    let copies = files(&["plugin-sdk/*/plugin.wit"]);
    assert_eq!(copies.len(), 3);
    for copy in copies {
        assert!(
            read(&copy) == read("wit/plugin.wit"),
            "copy the contract to {copy} again"
        );
    }
}

#[test]
fn a_library_is_known_only_where_it_belongs() {
    for (library, homes) in [
        ("wasmtime", &["host/src/sandbox/"][..]),
        ("prompthost_wit", &["host/src/sandbox/"]),
        ("rmcp", &["host/src/mcp/"]),
        ("hyper", &["host/src/mcp/transport/http/"]),
        ("clap", &["host/src/cli/"]),
        ("minisign", &["host/src/source/"]),
        ("tokio", &["host/src/"]),
    ] {
        let path = Regex::new(&format!(r"\b{library}::")).unwrap();
        for file in files(&["host/*.rs"]) {
            let is_at_home = homes.iter().any(|home| file.starts_with(home));
            assert!(
                is_at_home || !path.is_match(&read(&file)),
                "{file} uses {library}"
            );
        }
    }
}

#[test]
fn only_one_module_is_compiled_differently_for_each_system() {
    let of_one_system = Regex::new(
        r"(?x) \bcfg(_attr)? \( [^\]]* \b(unix|windows|target_(os|family|env|vendor))\b
             | \bcfg_select!
             | \b(os|signal|io) :: [{\s]* (unix|windows|linux|macos|fd)\b
             | \b(rustix|libc|windows_sys|winapi_util|winx|cap_primitives) ::",
    )
    .unwrap();
    for file in files(&["host/*.rs"]) {
        let text = read(&file);
        let found = of_one_system.find(&text).map(|it| it.as_str());
        assert!(
            found.is_none() || file.starts_with("host/src/platform/"),
            "{file} has {found:?}; move that to host/src/platform"
        );
    }
}

#[test]
fn every_system_can_check_out_every_file() {
    let unusable =
        r#"(?i)[<>:"\\|?*\x00-\x1f]|[. ](/|$)|(^|/)(con|prn|aux|nul|com\d|lpt\d)(\.|/|$)"#;
    let (unusable, mut taken) = (Regex::new(unusable).unwrap(), BTreeSet::new());
    for file in files(&["."]) {
        assert!(!unusable.is_match(&file), "Windows cannot hold {file}");
        assert!(
            taken.insert(file.to_lowercase()),
            "{file} differs from another only in case"
        );
    }
}

#[test]
fn no_files_or_modules_depend_on_each_other() {
    for root in ["host/src/", "host/core/src/", "host/pack/src/"] {
        let module = |file: &str| -> Module {
            let parts = file[root.len()..file.len() - 3].split('/');
            parts
                .filter(|it| !["mod", "lib"].contains(it))
                .map(String::from)
                .collect()
        };
        let sources = files(&[&format!("{root}*.rs")]).into_iter();
        let sources = sources.filter(|file| !file.ends_with("/tests.rs"));
        let sources = BTreeMap::from_iter(sources.map(|file| (module(&file), read(&file))));
        let mut uses = BTreeSet::new();
        for (from, text) in &sources {
            let mut paths = Paths::default();
            paths.visit_file(&syn::parse_file(text).unwrap());
            for mut to in paths.0.into_iter().map(|path| resolve(from, path)) {
                while !sources.contains_key(&to) {
                    to.pop();
                }
                if to != *from && !to.is_empty() && !from.is_empty() {
                    uses.insert((from.join("/"), to.join("/")));
                    uses.insert((format!("{}/*", from[0]), format!("{}/*", to[0])));
                }
            }
        }
        // Whatever depends on nothing, or has nothing depend on it, is on no cycle.
        uses.retain(|(from, to)| from != to);
        while let Some(end) = (uses.iter()).find(|(from, to)| {
            !uses.iter().any(|it| it.0 == *to) || !uses.iter().any(|it| it.1 == *from)
        }) {
            uses.remove(&end.clone());
        }
        assert!(uses.is_empty(), "{root} has a cycle: {uses:?}");
    }
}

fn resolve(from: &Module, path: Module) -> Module {
    path.into_iter().fold(from.clone(), |mut module, part| {
        match part.as_str() {
            "crate" => module.clear(),
            "super" => drop(module.pop()),
            "self" => {}
            _ => module.push(part),
        }
        module
    })
}

/// Every path that a file names outside its inline modules, which are its tests.
#[derive(Default)]
struct Paths(Vec<Module>, Module);

impl Visit<'_> for Paths {
    fn visit_item_mod(&mut self, _: &syn::ItemMod) {}

    fn visit_visibility(&mut self, _: &syn::Visibility) {}

    fn visit_path(&mut self, path: &syn::Path) {
        if path.segments.len() > 1 {
            self.0.push(
                path.segments
                    .iter()
                    .map(|it| it.ident.to_string())
                    .collect(),
            );
        }
        syn::visit::visit_path(self, path);
    }

    fn visit_use_tree(&mut self, tree: &UseTree) {
        let depth = self.1.len();
        match tree {
            UseTree::Path(it) => self.1.push(it.ident.to_string()),
            UseTree::Name(syn::UseName { ident })
            | UseTree::Rename(syn::UseRename { ident, .. }) => {
                self.0.push([&self.1[..], &[ident.to_string()]].concat());
            }
            UseTree::Glob(_) => self.0.push(self.1.clone()),
            UseTree::Group(_) => {}
        }
        syn::visit::visit_use_tree(self, tree);
        self.1.truncate(depth);
    }
}
