use std::time::Duration;

use prompthost_core::grants::Grants;
use serde_json::json;

use super::*;

/// Cargo sets this variable for tests.
const NAME: &str = env!("CARGO_PKG_NAME");

fn parse(text: &str) -> Result<Config, ConfigError> {
    Config::parse(Path::new("/etc/ph/prompthost.toml"), text)
}

fn plugin(lines: &str) -> Result<PluginConfig, ConfigError> {
    let text = format!("[plugins.a]\nsource = 'a.wasm'\n{lines}");
    parse(&text).unwrap().plugins.remove(0).1
}

#[track_caller]
fn assert_error(error: &ConfigError, line: usize, part: &str) {
    let shown = error.to_string();
    let place = format!("/etc/ph/prompthost.toml:{line}: ");
    assert!(shown.starts_with(&place) && shown.contains(part), "{shown}");
    assert!(!shown.contains("hunter2"), "{shown}");
}

#[test]
fn every_key_of_a_plugin_is_read() {
    let digest = "AB".repeat(32);
    let config = plugin(&format!(
        r#"sha256 = "sha256:{digest}"
        prefix = "gh_"
        hide = ["draft_*"]
        allow = ["staff"]
        settings = {{ repo = "${{HOME}}", n = 0x10, x = [1_0.5, true], day = 2026-01-02 }}
        limits = {{ time = "1.5s", memory = "64 MiB" }}
        dirs = {{ a = "~/src", b = {{ path = "../${{CARGO_PKG_NAME}}", dotfiles = true }} }}
        embeds = ["logs"]
        [[plugins.a.http]]
        url = "HTTPS://Example.com:443/v1/"
        methods = ["get", "post"]
        headers = {{ Authorization = "Bearer ${{CARGO_PKG_NAME}} $${{x}} $1\n" }}"#
    ))
    .unwrap();
    assert_eq!(config.source, Source::Path("/etc/ph/a.wasm".into()));
    assert_eq!(config.pin, Some("ab".repeat(32)));
    assert_eq!(config.exposure.prefix, "gh_");
    assert_eq!(config.exposure.hide, ["draft_*"]);
    assert_eq!(config.exposure.allow.unwrap(), ["staff"]);
    let settings = json!({ "repo": "${HOME}", "n": 16, "x": [10.5, true], "day": "2026-01-02" });
    assert_eq!(Some(&config.settings), settings.as_object());
    assert_eq!(config.limits.time, Duration::from_millis(1500));
    assert_eq!(
        (config.limits.memory, config.limits.output),
        (64 << 20, 8 << 20)
    );
    let Grants { dirs, http, embeds } = config.grants;
    assert_eq!(
        dirs["a"].path,
        Some(::dirs::home_dir().unwrap().join("src"))
    );
    assert_eq!(dirs["b"].path, Some(Path::new("/etc/ph/..").join(NAME)));
    assert_eq!((dirs["a"].dotfiles, dirs["b"].dotfiles), (false, true));
    assert_eq!(embeds, ["logs"]);
    assert_eq!(http[0].url.as_str(), "https://example.com/v1/");
    assert_eq!(http[0].methods, [::http::Method::POST]);
    assert_eq!(
        http[0].headers[0].1.expose(),
        format!("Bearer {NAME} ${{x}} $1")
    );
}

#[test]
fn an_error_in_a_plugin_shows_its_line_and_fix() {
    let grant = |keys: &str| format!("http = [{{ url = 'https://example.com', {keys} }}]");
    for (lines, part) in [
        ("prefx = 'a'", "did you mean `prefix`?"),
        ("Enabled = false", "did you mean `enabled`?"),
        ("zzz = 1", "the keys here are source, sha256"),
        ("enabled = 'false'", "without quotes"),
        ("trusted_keys = []", "above the first table"),
        (
            "trusted_keys = []\nenabled = false",
            "above the first table",
        ),
        ("sha256 = 'abc'", "64 hex digits"),
        ("prefix = 'a b'", "a space"),
        ("hide = 'a'", "in brackets"),
        ("hide = ['[a']", "bad glob"),
        ("settings = { x = nan }", "not finite"),
        ("limits = { time = 10 }", "\"10s\""),
        ("limits = { time = '0s' }", "from 1ms to 1h"),
        ("limits = { time = '3601s' }", "from 1ms to 1h"),
        ("limits = { memory = 64 }", "out of range"),
        ("limits = { memory = '513MiB' }", "512.0 MiB"),
        ("limits = { output = 'lots' }", "\"64MiB\""),
        ("dirs = { a = '' }", "is empty"),
        ("dirs = { 'a/b' = 'x' }", "not a plain name"),
        ("dirs = { a = { dotfiles = true } }", "add path ="),
        (
            "dirs = { a = '${PROMPTHOST_UNSET}' }",
            "PROMPTHOST_UNSET, which is not set",
        ),
        ("embeds = ['My Logs']", "`my-logs`"),
        ("[plugins.a.http]", "[[plugins.a.http]]"),
        ("http = [{ url = 'example.com' }]", "not a URL"),
        ("http = [{ url = 'ftp://example.com' }]", "https://"),
        ("http = [{ url = 'https://*.example.com' }]", "wildcard"),
        (
            "http = [{ url = 'https://a:hunter2@example.com' }]",
            "password",
        ),
        (
            "http = [{ url = 'https://example.com?key=hunter2' }]",
            "query",
        ),
        (&grant("methods = ['CONNECT']"), "use one of GET"),
        (&grant("headers = 'hunter2'"), "must be a table"),
        (&grant("headers = { Host = 'hunter2' }"), "host alone"),
        (&grant("headers = { 'Key: hunter2' = '' }"), "header's name"),
        (&grant("headers = { a = 'hunter2', A = 'b' }"), "twice"),
        (&grant("headers = { a = \"hunter2\\nb\" }"), "line break"),
        (&grant("headers = { a = '${hunter2' }"), "malformed"),
    ] {
        assert_error(&plugin(lines).unwrap_err(), 3, part);
    }
}

#[test]
fn an_error_elsewhere_fails_the_file() {
    let oauth = |keys: &str| format!("auth.oauth = {{ audience = 'https://a.test', {keys} }}");
    for (line, part) in [
        ("[plugin.a]", "did you mean `plugins`?"),
        ("[[plugins]]", "must be a table"),
        ("page_size = 0", "from 1 to"),
        ("key = Bearer hunter2", "not valid TOML"),
        ("key = “hunter2”", "curly quotes"),
        ("key = \"C:\\Users\"", "single quotes"),
        ("plugins = { a = {}, a = {} }", "only once"),
        (
            "trusted_keys = ['minisign.pub']",
            "last line of minisign.pub",
        ),
        ("log_format = 'xml'", "text, json"),
        ("http.allowed_hosts = ['https://a.test']", "not a host"),
        ("http.allowed_origins = ['a.test']", "not an origin"),
        ("auth.tokens.ada.token = 'hunter2'", "16 or more"),
        ("auth.tokens.ada = 'hunter2'", "must be a table"),
        (
            "auth.tokens = { a.token = 'hunter2hunter2hunter2', b.token = 'hunter2hunter2hunter2' }",
            "same as the token of `a`",
        ),
        ("auth.tokens.ada.groups = []", "needs one of"),
        (
            "auth.tokens.ada = { token = 'hunter2', sha256 = 'a' }",
            "needs one of",
        ),
        ("auth.tokens.ada.sha256 = 'hunter2'", "sha256sum"),
        ("auth.tokens.ada.token_file = 'hunter2'", "cannot be read"),
        ("auth.tokens.ada.token_file = '/'", "is not a file"),
        (
            "auth.tokens = { a.token = '0123456789abcdef', b.sha256 = '9f9f5111f7b27a781f1f1ddde5ebc2dd2b796bfc7365c9c28b548e564176929f' }",
            "same as the token of `a`",
        ),
        ("[auth.proxy]", "add addresses ="),
        ("auth.proxy.addresses = ['localhost']", "not an IP address"),
        ("auth.proxy.addresses = ['0.0.0.0/0']", "anyone could claim"),
        (
            "auth.proxy = { addresses = [], user_header = 'a b' }",
            "not a header",
        ),
        ("auth.oauth.issuer = 'https://a.test'", "add resource ="),
        (
            "auth.oauth = { issuer = 'https://a.test', audience = 'api://a' }",
            "keep it, and add",
        ),
        (&oauth("issuer = 'http://a.test'"), "not encrypted"),
        (
            &oauth("issuer = 'https://a.test', algorithms = ['HS256']"),
            "use one of RS256",
        ),
        (
            &oauth("issuer = 'https://a.test', scopes = ['a b']"),
            "not a scope",
        ),
    ] {
        assert_error(
            &parse(&format!("# A comment.\n{line}")).unwrap_err(),
            2,
            part,
        );
    }
    let deep = format!("a = {}{}", "[".repeat(100_000), "]".repeat(100_000));
    assert_error(&parse(&deep).unwrap_err(), 1, "not valid TOML");
}

#[test]
fn server_keys_are_read() {
    assert_eq!(parse("").unwrap().server, ServerConfig::default());
    let server = parse(
        "tools = false\npage_size = 2\nsingle_message_clients = []\nlog_format = 'json'
        subscription_interval = '50ms'
        http = { allowed_origins = ['HTTPS://App.test:443/'], max_body = '1MiB' }
        auth.tokens.ada = { token = '0123456789abcdef', groups = ['staff'] }",
    )
    .unwrap()
    .server;
    assert_eq!((server.tools, server.page_size), (false, 2));
    assert_eq!(server.single_message_clients, Some(Vec::new()));
    assert_eq!(server.log_format, LogFormat::Json);
    assert_eq!(server.subscription_interval, Duration::from_millis(50));
    assert_eq!(server.http.allowed_origins, ["https://app.test"]);
    assert_eq!(server.http.max_body, 1 << 20);
    assert_eq!(server.auth.tokens[0].groups, ["staff"]);
    assert_eq!(server.rate_limit, Some(RateLimit::default()));
    for (value, expected) in [
        ("false", None),
        ("5", Some((5, 10))),
        ("{ per_second = 5, burst = 7 }", Some((5, 7))),
    ] {
        let limit = parse(&format!("rate_limit = {value}"))
            .unwrap()
            .server
            .rate_limit;
        assert_eq!(limit.map(|limit| (limit.per_second, limit.burst)), expected);
    }
}

#[test]
fn a_running_server_keeps_only_the_keys_in_error() {
    let token = "tokens.ada.token = '0123456789abcdef'";
    let previous = parse(&format!("page_size = 2\nauth.{token}"))
        .unwrap()
        .server;
    let text = format!("page_size = 'x'\ntools = false\nauht.{token}\nplugins.a.source = 'a'");
    let (config, errors) = Config::parse_over(Path::new("/c.toml"), &text, &previous).unwrap();
    assert_eq!(errors.len(), 2);
    assert_eq!((config.server.page_size, config.server.tools), (2, false));
    assert_eq!(config.server.auth, previous.auth);
    assert!(config.plugins[0].1.is_ok());
}

#[test]
fn a_broken_token_neither_saves_a_revoked_one_nor_opens_the_server() {
    let previous = parse("auth.tokens.left.token = '0123456789abcdef'")
        .unwrap()
        .server;
    let text = "auth.tokens.joined.token = '${PROMPTHOST_UNSET}'";
    let (config, errors) = Config::parse_over(Path::new("/c.toml"), text, &previous).unwrap();
    assert_eq!(errors.len(), 1);
    assert!(config.server.auth.tokens.is_empty() && config.server.auth.is_required());
}

#[test]
fn a_broken_or_disabled_plugin_leaves_the_others() {
    let text = "\u{feff}[plugins.z]\r\nsource = 'builtin:z'\r\n[plugins.Bad_Name]\r\nsource = 'a'\r\n\
        [plugins.off]\r\nenabled = false\r\nsource = '${PROMPTHOST_UNSET}'\r\n[plugins.bare]\r\n";
    let plugins = parse(text).unwrap().plugins;
    let names: Vec<_> = plugins.iter().map(|entry| entry.0.as_str()).collect();
    assert_eq!(names, ["z", "Bad_Name", "bare"]);
    assert_eq!(
        plugins[0].1,
        Ok(PluginConfig::new(Source::Builtin("z".into())))
    );
    assert_error(plugins[1].1.as_ref().unwrap_err(), 3, "`bad-name`");
    assert_error(plugins[2].1.as_ref().unwrap_err(), 8, "add source =");
}

#[test]
fn files_give_their_plugins_names() {
    for (source, name) in [
        ("dir/meal_planner.wasm", "meal-planner"),
        ("Menú Semanal (2).WASM", "menu-semanal-2"),
        ("2fa.wasm", "plugin-2fa"),
        ("总结.wasm", "plugin"),
        ("prompts/", "prompts"),
        ("https://example.com/v1/My%20Notes.wasm?key=1", "my-notes"),
        ("oci://localhost:5000/team/notes:1.2", "notes"),
        ("builtin:code-assist", "code-assist"),
    ] {
        let config = Config::find(None, &[source.to_owned()], &[]).unwrap();
        assert_eq!(config.plugins[0].0, name);
    }
    let twice = Config::find(None, &["a/x.wasm".into(), "b/X.wasm".into()], &[]);
    assert!(
        twice
            .unwrap_err()
            .to_string()
            .contains("both be the plugin \"x\"")
    );
}

#[test]
fn each_documented_default_is_what_leaving_its_key_out_means() {
    let plugin = "[plugins.a]\nsource = 'a'";
    for (table, keys) in [
        ("", keys::SERVER),
        ("[http]", keys::HTTP),
        ("[auth]", keys::AUTH),
        ("[auth.proxy]\naddresses = []", keys::PROXY),
        ("[auth.tokens.a]\ntoken = '0123456789abcdef'", keys::TOKEN),
        (
            "[auth.oauth]\nissuer = 'https://a'\naudience = 'https://b'",
            keys::OAUTH,
        ),
        (plugin, keys::PLUGIN),
        (&format!("{plugin}\n[plugins.a.limits]"), keys::LIMITS),
        (
            &format!("{plugin}\n[plugins.a.dirs.b]\npath = 'b'"),
            keys::DIR,
        ),
        (
            &format!("{plugin}\n[[plugins.a.http]]\nurl = 'https://a'"),
            keys::HTTP_GRANT,
        ),
    ] {
        let bare = parse(table).unwrap();
        assert!(bare.plugins.iter().all(|(_, config)| config.is_ok()));
        for key in keys
            .iter()
            .filter(|it| !["", keys::REQUIRED].contains(&it.default))
        {
            let text = format!("{table}\n{} = {}", key.name, key.default);
            assert_eq!(parse(&text).unwrap(), bare, "{text}");
        }
    }
}
