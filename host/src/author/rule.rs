//! Every rule, with its reason and its fix. Ids are stable: authors' CI refers to them.

use serde::Serialize;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Error,
    Warning,
}

pub struct Definition {
    pub id: &'static str,
    pub severity: Severity,
    pub reason: &'static str,
    pub fix: &'static str,
}

macro_rules! rules {
    ($($rule:ident = $id:literal, $severity:ident, $reason:literal, $fix:literal;)+) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
        pub enum Rule { $($rule),+ }

        impl Rule {
            pub const ALL: &[Self] = &[$(Self::$rule),+];

            pub fn definition(self) -> Definition {
                match self {$(
                    Self::$rule => Definition {
                        id: $id,
                        severity: Severity::$severity,
                        reason: $reason,
                        fix: $fix,
                    },
                )+}
            }
        }
    };
}

rules! {
    Contract = "contract", Error,
        "A host loads only a component whose imports and exports match the plugin WIT.",
        "Build it as a component against prompthost:plugin@1.0.0, as `prompthost build` does.";
    Files = "files", Error,
        "A server skips a prompt file that it cannot use, and `pack` refuses the folder.",
        "Correct the file, or add it to `exclude` in the manifest.";
    Describe = "describe", Error,
        "Admins inspect a plugin before they have written any settings for it.",
        "Make `describe` succeed with `{}`, and declare needed settings as required.";
    Exports = "exports", Error,
        "Clients would be offered prompts or resources that nothing can serve.",
        "Export the interface, or take the items out of the description.";
    Names = "names", Error,
        "Configs and clients refer to the plugin and its items by name.",
        "Give each item a name of its own, and the plugin a version and a name like `my-plugin`.";
    Uris = "uris", Error,
        "Clients parse each URI, and may refuse a whole answer for one that is malformed.",
        "Start it with a scheme and percent-encode spaces; give icons `https:` or `data:` URIs.";
    Templates = "templates", Error,
        "The host can route a read only through an RFC 6570 template that it can match.",
        "Start the template with a literal scheme, and declare only variables that it holds.";
    Arguments = "arguments", Error,
        "A default, choice or suggestion that breaks its own rules can never be used.",
        "Make the names unique, and the bounds, pattern and offered values agree.";
    Wants = "wants", Error,
        "An admin decides on each grant from what the plugin asks for and why.",
        "Name a folder, an http(s) URL prefix or a plugin, and give the reason in a sentence.";
    MimeTypes = "mime-types", Error,
        "Clients choose how to show content by its MIME type.",
        "Write it as type/subtype, with image/* for images and audio/* for audio.";
    PromptsRender = "prompts-render", Error,
        "Users call a prompt with any arguments that its declaration allows.",
        "Return at least one message, or tighten the declaration so that the host refuses the value.";
    ResourcesRead = "resources-read", Error,
        "Clients read what is listed, what a template allows, and the URIs that a read returns.",
        "Serve the resource, or stop offering it.";
    TemplateRoundTrip = "template-round-trip", Error,
        "A URI made from a template must lead back to that template with the same values.",
        "Separate variables with text that their values cannot hold, and make templates differ in literal text.";
    LinksResolve = "links-resolve", Error,
        "A client that follows the link gets an error.",
        "Link to a URI that one of the plugin's resources or templates serves.";
    EmbedsResolve = "embeds-resolve", Error,
        "A failed embed fails the prompt, or leaves a note in it.",
        "Embed a URI that the plugin serves; for another plugin's, declare an `embeds` want.";
    ListedUris = "listed-uris", Error,
        "The host leaves out a listed resource that matches none of the plugin's templates.",
        "Declare a template that covers the URI.";
    PagingEnds = "paging-ends", Error,
        "Clients follow cursors until there is none, and expect each resource once.",
        "Advance the cursor on each page, and return none with the last.";
    CompletionsValid = "completions-valid", Error,
        "Users pick a completion and expect it to be accepted.",
        "Offer each value once, only values that the argument allows, and an empty list where there are none.";
    Skills = "skills", Error,
        "Clients verify a skill's files against its manifest and drop it if they differ.",
        "List SKILL.md and the other files with the size and digest of what a read returns.";
    Deterministic = "deterministic", Error,
        "Caching, snapshots and `prompthost diff` rely on equal calls giving equal answers.",
        "Keep randomness and hash order out of answers; if they tell the time, set `now` in the cases file.";
    NoTraps = "no-traps", Error,
        "Clients send empty, huge and non-ASCII values, and a crash, an exception or an internal error tells the user nothing.",
        "Return an invalid-argument error, or declare a length, range or pattern for the host to enforce.";
    UndeclaredCapabilities = "undeclared-capabilities", Error,
        "No grant allows what a plugin has not asked for, so the attempt always fails.",
        "Declare it among the plugin's wants, or stop attempting it.";
    Cases = "cases", Error,
        "The plugin must do what its author's cases expect.",
        "Correct the plugin or the case; `prompthost check --update` rewrites snapshots.";
    Headroom = "headroom", Warning,
        "A call that needs over half of a default limit will fail on a slower machine or with more data.",
        "Stream or page the data, or declare a maximum for the argument.";
    DeclaredValues = "declared-values", Warning,
        "The plugin refuses arguments that its own declaration offers to users.",
        "Remove the choice, or make the argument required.";
    InvisibleCharacters = "invisible-characters", Warning,
        "A model reads characters that a person reviewing the text cannot see.",
        "Remove them.";
    HiddenText = "hidden-text", Warning,
        "A model reads text that a person misses on a rendered page or in an editor's window.",
        "Move the text into view, or remove it.";
    ConflictMarkers = "conflict-markers", Warning,
        "The model would get both sides of an unfinished merge.",
        "Keep one side, and remove the markers.";
    Placeholders = "placeholders", Warning,
        "The model would get the placeholder itself, and not what it stands for.",
        "Spell it as the file's dialect does; if it is an example, put it in a code block.";
    FrontMatter = "front-matter", Warning,
        "A misspelled key is ignored.",
        "Correct the key.";
    SkillLinks = "skill-links", Warning,
        "A model that follows the link finds nothing.",
        "Correct the link, or add the file to the skill's folder.";
    PromptSize = "prompt-size", Warning,
        "Each use of the prompt takes much of the model's context, and a client may cut or refuse it.",
        "Make it a skill, and move the bulk into files that the model reads when it needs them.";
    ClientNames = "client-names", Warning,
        "Some clients cannot call a name with characters outside A-Z a-z 0-9 _ . -, and are listed another spelling of it.",
        "Keep the name to those characters, and put the rest in the title.";
    ClientArguments = "client-arguments", Warning,
        "The words after a slash command fill the arguments in order, so an optional one can take a word that was meant for a later one.",
        "Declare required arguments first, or give the optional one choices or suggestions.";
    ClientContent = "client-content", Warning,
        "Several clients take only text, so their model gets a label in place of a link, an image or a sound.",
        "Start with a text message, and embed what the model must see.";
    ClientCommands = "client-commands", Warning,
        "OpenCode runs !`command` and reads @file in a prompt. The server escapes them for it, but behind a gateway only with `escape_prompts = true`.",
        "Put a space after the `!`, and backticks around the name with its `@`.";
}
