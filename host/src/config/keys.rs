//! Every key of the config. The reader takes no other, and the reference and the JSON Schema in
//! `docs/` are generated from here.

use self::Kind::*;

pub struct Key {
    pub name: &'static str,
    pub kind: Kind,
    /// As TOML, or [`REQUIRED`], or empty if no value stands for leaving it out.
    pub default: &'static str,
    /// Markdown, with links relative to `docs/`.
    pub meaning: &'static str,
}

pub enum Kind {
    Flag,
    Count,
    Text,
    Time,
    Size,
    /// In any letter case.
    OneOf(&'static [&'static str]),
    List(&'static Kind),
    Table(&'static [Key]),
    /// A table whose keys the admin chooses.
    Named(&'static Kind),
    Either(&'static [Kind]),
    Any,
}

pub const REQUIRED: &str = "required";
pub const LOG_FORMATS: &[&str] = &["text", "json"];
pub const LAYOUTS: &[&str] = &["auto", "plain"];
pub const NATIVE: &[&str] = &["inert", "trusted"];
pub const METHODS: &[&str] = &["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"];
/// No shared-secret ones: keys come from a public key set.
pub const ALGORITHMS: &[&str] = &[
    "RS256", "RS384", "RS512", "PS256", "PS384", "PS512", "ES256", "ES384", "EdDSA",
];
const TEXTS: Kind = List(&Text);

macro_rules! keys {
    ($($table:ident { $($name:ident: $kind:expr, $default:expr, $meaning:literal;)+ })+) => {$(
        pub const $table: &[Key] =
            &[$(Key { name: stringify!($name), kind: $kind, default: $default, meaning: $meaning }),+];
    )+};
}

keys! {
    SERVER {
        plugins: Named(&Table(PLUGIN)), "", "Each table enables one plugin, under a name that matches `[a-z][a-z0-9-]*`. One file can be enabled under several names.";
        tools: Flag, "true", "Whether prompts and resources are offered as [tools](protocol.md#tools) too.";
        page_size: Count, "5000", "How many items one page of a list holds.";
        single_message_clients: TEXTS, "", "The clients that get each prompt as [one text message](clients.md#one-message), besides Qwen Code, OpenCode and Crush. Without this key, that is `gemini-cli-mcp-client`.";
        escape_prompts: Flag, "false", "Whether [text that OpenCode would run](clients.md#text-that-a-client-would-run) is escaped for every client, as is needed behind a gateway.";
        subscription_interval: Time, "'2s'", "How often a subscribed resource is read to see whether it has changed.";
        log_format: OneOf(LOG_FORMATS), "'text'", "The format of the log.";
        rate_limit: Either(&[Flag, Count, Table(RATE_LIMIT)]), "", "How fast each HTTP caller may send requests. `true` allows 100 a second in bursts of 200, and a number allows that many a second in bursts of twice as many. Without this key, the limit is on only with tokens, OAuth or `[auth.proxy]`.";
        http: Table(HTTP), "", "These keys concern `serve --http`.";
        auth: Table(AUTH), "", "These keys say how HTTP callers [log in](logins.md).";
        trusted_keys: TEXTS, "", "Minisign public keys, one of which must have signed each plugin. An empty list admits only built-in plugins. Without this key, no signature is needed.";
    }
    RATE_LIMIT {
        per_second: Count, REQUIRED, "The requests that a caller may send each second.";
        burst: Count, "", "The requests that may come at once. Without this key, that is twice `per_second`.";
    }
    HTTP {
        allowed_hosts: TEXTS, "[]", "The `Host` values that are accepted besides loopback names, such as `mcp.example.com`. If there is one, the server needs `[auth]`.";
        allowed_origins: TEXTS, "[]", "The `Origin` values that are accepted besides loopback ones, such as `https://app.example.com`.";
        grants_without_login: Flag, "false", "Your statement that, with no `[auth]`, every user and program of this machine may use the plugins' folders and HTTP grants.";
        max_sessions: Count, "4096", "The most sessions that clients of a legacy revision may hold.";
        max_connections: Count, "4096", "The most connections that may be open.";
        max_body: Size, "'16MiB'", "The largest body that a request may have.";
        read_timeout: Time, "'30s'", "How long a client may take to send a request's headers, and again its body.";
    }
    AUTH {
        proxy: Either(&[Flag, Table(PROXY)]), "false", "As a table, [the proxy](logins.md#a-proxy-that-logs-users-in) that logs users in and names them. `true` is your statement that only such a proxy can reach the server, and counts only if there are no tokens and no OAuth.";
        tokens: Named(&Table(TOKEN)), "", "Each table names one caller who logs in with a bearer token.";
        oauth: Table(OAUTH), "", "Callers log in with access tokens from this issuer.";
    }
    PROXY {
        addresses: TEXTS, REQUIRED, "The IP addresses that the proxy connects from, or ranges such as `10.1.2.0/24`. The headers count from no other address.";
        user_header: Text, "'X-Forwarded-User'", "The header that names the user. The proxy must overwrite it in every request.";
        groups_header: Text, "'X-Forwarded-Groups'", "The header that lists the user's groups, with commas between them. The proxy must overwrite it in every request. If this is empty, the proxy's users are in no group.";
    }
    TOKEN {
        token: Text, "", "The bearer token, which must differ for each name. Give just one of `token`, `token_file` and `sha256`.";
        token_file: Text, "", "A file that holds the token. The server follows its changes.";
        sha256: Text, "", "The token's SHA-256 digest, so that the config holds no secret.";
        groups: TEXTS, "[]", "The caller's groups, which a plugin's `allow` refers to.";
    }
    OAUTH {
        issuer: Text, REQUIRED, "The issuer, exactly as in the tokens' `iss`. It must be `https`, except on loopback.";
        resource: Text, "", "The URL that clients connect to. Without this key, `audience` must be that URL.";
        audience: Text, "", "What a token must have in `aud`. Without this key, that is `resource`.";
        authorization_server: Text, "", "Where clients are sent to log in. Without this key, that is `issuer`.";
        jwks_url: Text, "", "Where the signing keys are. It must be `https`, except on loopback. Without this key, the issuer's metadata says.";
        algorithms: List(&OneOf(ALGORITHMS)), "", "The signatures that are accepted. Without this key, all of these are.";
        scopes: TEXTS, "[]", "The scopes that a token must have, all of them.";
        request_scopes: TEXTS, "", "The scopes that clients are told to ask for. Without this key, those are `scopes`.";
        roles: TEXTS, "[]", "The roles that a token must have, all of them.";
        roles_claim: Text, "'roles'", "The [claim](logins.md#users-groups-and-roles) that lists a caller's roles.";
        groups_claim: Text, "'groups'", "The claim that lists a caller's groups.";
        user_claim: Text, "'sub'", "The claim that names the caller. A token that lacks it is named by `sub`.";
    }
    PLUGIN {
        source: Text, REQUIRED, "A `.wasm` file, a folder of prompt files or one such file, `builtin:NAME`, `https://…`, `oci://…`, or a [git repository](libraries.md) as `git+https://…`, `git+ssh://…`, `git+file://…` or `USER@HOST:PATH`.";
        sha256: Text, "", "The [pin](distribution.md#the-store): only the component, or the folder's files, with this digest may run. An `https` or `oci` source needs one.";
        commit: Text, "", "The pin of a git source, which needs one: a commit's whole id.";
        ref: Text, "", "The branch or tag of a git source that `update` follows. Without this key, that is the default branch.";
        path: Text, "", "The folder or file of a git source that holds the library. Without this key, that is the whole repository.";
        headers: Named(&Text), "", "Headers to send when an `https` source is [downloaded](distribution.md#private-downloads).";
        layout: OneOf(LAYOUTS), "", "With `auto`, a library's [commands and skills](libraries.md#layouts) are served under their own names. With `plain`, every file is a prompt, named by its path. Without this key, a git source is `auto` and a folder is `plain`.";
        include: TEXTS, "[]", "Patterns, as in a `.gitignore`, for [the only files of a library](libraries.md#choosing-and-renaming) that may be prompts.";
        exclude: TEXTS, "[]", "Patterns for the files of a library that are never served.";
        rename: Named(&Text), "{}", "New names for a library's prompts, by their own names.";
        update_from: Text, "", "Where `update` looks in place of `source`. `update --to` writes it.";
        enabled: Flag, "true", "With `false`, the plugin is not served and the table's other values are not read.";
        prefix: Text, "''", "Text to put before each prompt's name.";
        hide: TEXTS, "[]", "Globs for the prompts, resources and templates to [leave out](security.md#hiding).";
        allow: TEXTS, "", "The [groups](deploying.md#groups) that may use the plugin over HTTP. Without this key, everyone may.";
        canary: Table(CANARY), "", "Some groups get [this other version](canaries.md) of the plugin, under the same names.";
        native: OneOf(NATIVE), "'inert'", "With `trusted`, the files that `sync` writes for this plugin keep [what a client would run or read](sync.md#inert-by-default).";
        settings: Named(&Any), "{}", "The values that the plugin is given. They are checked against what it declares, and a date arrives as text.";
        limits: Table(LIMITS), "", "These limits hold for each call.";
        dirs: Named(&Either(&[Text, Table(DIR)])), "{}", "The folders that the plugin sees, read-only, each at `/NAME`. Give a path, or a table with `path` or `current`.";
        http: List(&Table(HTTP_GRANT)), "[]", "Each table lets the plugin fetch the URLs under one prefix.";
        embeds: TEXTS, "[]", "The plugins whose resources this one's prompts may embed.";
    }
    CANARY {
        allow: TEXTS, REQUIRED, "The groups that get this version, as far as the plugin's own `allow` admits them.";
        source: Text, REQUIRED, "Where this version comes from, written like the plugin's own `source`.";
        sha256: Text, "", "The pin of this version. The plugin's own pin does not apply.";
        commit: Text, "", "The pin of this version, if its source is a git repository.";
        ref: Text, "", "The branch or tag that `update --canary` follows. Without this key, that is the default branch.";
        path: Text, "", "The folder or file of the git source that holds this version. Without this key, that is the whole repository.";
        headers: Named(&Text), "", "Headers to send when this version's `https` source is downloaded.";
        layout: OneOf(LAYOUTS), "", "This version's layout. Without this key, that is the plugin's own.";
        update_from: Text, "", "Where `update --canary` looks in place of `source`.";
        settings: Named(&Any), "", "The settings of this version. Without this key, it has the plugin's own.";
    }
    LIMITS {
        time: Time, "'5s'", "How long a call may take.";
        memory: Size, "'128MiB'", "How much memory a call may use.";
        output: Size, "'8MiB'", "How much a call may return, embeds included.";
    }
    DIR {
        path: Text, "", "The folder on this machine.";
        current: Flag, "false", "In place of `path`, grants [the project that the client is in](context.md#the-current-project), without the files that git ignores.";
        git: Flag, "false", "Whether the plugin may [read the folder's changes and history](context.md#git).";
        dotfiles: Flag, "false", "Whether the plugin sees entries such as `.env` and `.git`.";
        exclude: TEXTS, "[]", "Patterns, as in a `.gitignore`, for entries that the plugin never sees.";
    }
    HTTP_GRANT {
        url: Text, REQUIRED, "A URL prefix, with no credentials, query, fragment or wildcard.";
        methods: List(&OneOf(METHODS)), "[]", "The methods that are allowed besides GET and HEAD.";
        headers: Named(&Text), "{}", "Headers that the host adds to requests under the prefix. The plugin never sees them.";
        private: Flag, "false", "Whether the host's name may resolve to a loopback or private address.";
    }
}
