//! One file's contents, and what its name says about it.

use prompthost_sdk::prelude::*;

use crate::folder::mounted;

/// Encoded as a blob, this much still fits the host's default output limit.
const MOST_MIB: u64 = 4;

pub fn size(path: &str) -> Result<u64> {
    Ok(fs::metadata(mounted(path))?.size)
}

pub fn read(path: &str) -> Result<Vec<u8>> {
    if size(path)? > MOST_MIB << 20 {
        return Err(Error::invalid_argument(format!(
            "{path} is larger than {MOST_MIB} MiB, the most that is served; choose a smaller file"
        )));
    }
    fs::read(mounted(path))
}

pub fn contents(path: &str) -> Result<Contents> {
    let blob = |bytes| {
        Contents::blob(bytes).mime(match extension(path).as_str() {
            "png" => "image/png",
            "jpg" | "jpeg" => "image/jpeg",
            "gif" => "image/gif",
            "webp" => "image/webp",
            "pdf" => "application/pdf",
            _ => "application/octet-stream",
        })
    };
    Ok(match String::from_utf8(read(path)?) {
        Ok(text) if text.contains('\0') => blob(text.into_bytes()),
        Ok(text) => Contents::text(text).mime(text_type(path)),
        Err(error) => blob(error.into_bytes()),
    })
}

// The usual tables of MIME types take `.ts` for video and `.rs` for XML.
fn source_type(path: &str) -> Option<&'static str> {
    Some(match extension(path).as_str() {
        "c" | "h" => "text/x-c",
        "cc" | "cpp" | "cxx" | "hpp" => "text/x-c++",
        "go" => "text/x-go",
        "java" => "text/x-java",
        "js" | "jsx" | "mjs" | "cjs" => "text/javascript",
        "py" | "pyi" => "text/x-python",
        "rs" => "text/x-rust",
        "sh" | "bash" => "text/x-shellscript",
        "ts" | "tsx" | "mts" | "cts" => "text/x-typescript",
        "cs" | "clj" | "dart" | "erl" | "ex" | "exs" | "hs" | "jl" | "kt" | "lua" | "m" | "ml"
        | "php" | "pl" | "proto" | "r" | "rb" | "scala" | "sql" | "svelte" | "swift" | "vue"
        | "wit" | "zig" => "text/plain",
        _ => return None,
    })
}

fn text_type(path: &str) -> &'static str {
    source_type(path).unwrap_or_else(|| match extension(path).as_str() {
        "css" => "text/css",
        "html" | "htm" => "text/html",
        "json" => "application/json",
        "md" => "text/markdown",
        "toml" => "application/toml",
        "yaml" | "yml" => "application/yaml",
        _ => "text/plain",
    })
}

pub fn name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

fn extension(path: &str) -> String {
    name(path)
        .rsplit_once('.')
        .unwrap_or_default()
        .1
        .to_ascii_lowercase()
}

fn stem(path: &str) -> &str {
    name(path)
        .rsplit_once('.')
        .map_or(name(path), |(stem, _)| stem)
}

pub fn is_source(path: &str) -> bool {
    source_type(path).is_some()
}

/// What a file named like a test is a test of.
fn subject(path: &str) -> Option<&str> {
    let stem = stem(path);
    let suffixes = [
        "_test", "_tests", ".test", ".spec", "_spec", "Test", "Tests",
    ];
    stem.strip_prefix("test_")
        .or_else(|| suffixes.iter().find_map(|suffix| stem.strip_suffix(suffix)))
}

pub fn is_test(path: &str) -> bool {
    let is_test_folder = |step| matches!(stem(step), "test" | "tests" | "__tests__" | "spec");
    subject(path).is_some() || path.split('/').any(is_test_folder)
}

/// Whether a file tests a module, judging by names. A folder's path is empty or ends with a slash.
pub fn is_test_of(test: &str, module: &str) -> bool {
    if !is_source(test) || !is_test(test) {
        return false;
    }
    let stands_for_folder = matches!(stem(module), "" | "mod" | "lib" | "index" | "__init__");
    let (scope, module_name) = if stands_for_folder {
        let folder = &module[..module.len() - name(module).len()];
        (folder.to_owned(), name(folder.trim_end_matches('/')))
    } else {
        (
            format!(
                "{}/",
                module.rsplit_once('.').map_or(module, |(path, _)| path)
            ),
            stem(module),
        )
    };
    // The tests of a whole `src` lie beside it.
    let scope = if module_name == "src" {
        &scope[..scope.len() - "src/".len()]
    } else {
        &scope
    };
    test.starts_with(scope)
        || subject(test).unwrap_or(stem(test)) == module_name
        || test
            .split('/')
            .skip_while(|step| !is_test(step))
            .any(|step| step == module_name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_tests_by_each_language_s_habit() {
        for (test, module, expected) in [
            ("tests/test_cart.py", "shop/cart.py", true),
            ("src/cart.spec.ts", "src/cart.ts", true),
            ("cart/cart_test.go", "cart/", true),
            (
                "src/test/java/CartTest.java",
                "src/main/java/Cart.java",
                true,
            ),
            ("tests/cart.rs", "src/cart/mod.rs", true),
            ("src/cart/tests.rs", "src/cart.rs", true),
            ("tests/cart/totals.rs", "src/cart.rs", true),
            ("api/tests/all.rs", "api/src/lib.rs", true),
            ("web/tests/all.rs", "api/src/lib.rs", false),
            ("tests/test_carton.py", "shop/cart.py", false),
            ("tests/cart.png", "src/cart.rs", false),
            ("src/cart.rs", "src/cart.rs", false),
        ] {
            assert_eq!(is_test_of(test, module), expected, "{test} for {module}");
        }
    }
}
