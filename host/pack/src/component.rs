//! A packed library is a prebuilt runtime, followed by the library as a custom section.
//!
//! The host compiles only the runtime, which reads the section through the `library` interface. So
//! libraries share compiled code, and a call costs the same whatever the library's size.

use std::ops::Range;

use wasm_encoder::{ComponentSectionId, Encode};
use wasmparser::{BinaryReader, Parser, Payload};

pub const PLAIN_RUNTIME: &[u8] = include_bytes!("../runtimes/markdown-runtime.wasm");
pub const PROJECT_RUNTIME: &[u8] = include_bytes!("../runtimes/project-runtime.wasm");
pub const JINJA_RUNTIME: &[u8] = include_bytes!("../runtimes/jinja-runtime.wasm");
pub const FULL_RUNTIME: &[u8] = include_bytes!("../runtimes/full-runtime.wasm");

const CUSTOM: u8 = ComponentSectionId::CoreCustom as u8;
const LIBRARY: &str = "prompthost:library";
/// A section with only a name. Two runtimes import git, whether or not a library uses it.
const DECLINES_GIT: &str = "prompthost:declines-git";
/// What the runtimes export that hold their library as a data segment.
const EMBEDDED_LIBRARY: &str = "prompthost_copy_from_library";

pub fn assemble(runtime: &[u8], library: &[u8], wants_git: bool) -> Vec<u8> {
    let mut output = Vec::with_capacity(runtime.len() + library.len() + 64);
    output.extend_from_slice(runtime);
    append_section(&mut output, LIBRARY, library);
    if !wants_git {
        append_section(&mut output, DECLINES_GIT, &[]);
    }
    output
}

fn append_section(component: &mut Vec<u8>, name: &str, data: &[u8]) {
    let mut head = Vec::new();
    name.encode(&mut head);
    component.push(CUSTOM);
    (head.len() + data.len()).encode(component);
    component.extend(head);
    component.extend_from_slice(data);
}

/// Where the parts of a packed library lie in its bytes.
pub struct Sections {
    /// A whole component.
    pub runtime: Range<usize>,
    pub library: Range<usize>,
    /// Whether it says that it does not want git, even if the runtime imports that.
    pub declines_git: bool,
}

impl Sections {
    /// Absent unless the component has a library, and nothing but custom sections after that.
    pub fn of(component: &[u8]) -> Option<Self> {
        let mut reader = BinaryReader::new(component, 0);
        reader
            .read_bytes(wasm_encoder::Component::HEADER.len())
            .ok()?;
        let mut found: Option<Self> = None;
        while !reader.eof() {
            let start = reader.current_position();
            let (id, mut section) = (reader.read_u8().ok()?, reader.read_reader().ok()?);
            let name = (id == CUSTOM).then(|| section.read_string().ok()).flatten();
            let end = reader.current_position();
            match (&mut found, name) {
                (None, Some(LIBRARY)) => {
                    found = Some(Self {
                        runtime: 0..start,
                        library: end - section.bytes_remaining()..end,
                        declines_git: false,
                    });
                }
                (Some(found), Some(DECLINES_GIT)) => found.declines_git = true,
                (Some(_), None) => return None,
                _ => {}
            }
        }
        found
    }
}

/// Where the library lies in a component whose runtime is one of this release's.
pub fn library_in(component: &[u8]) -> Option<Range<usize>> {
    let sections = Sections::of(component)?;
    [PLAIN_RUNTIME, PROJECT_RUNTIME, JINJA_RUNTIME, FULL_RUNTIME]
        .contains(&&component[sections.runtime])
        .then_some(sections.library)
}

/// Whether a component looks like a packed library, whichever release made it.
pub fn looks_packed(component: &[u8]) -> bool {
    let mut payloads = Parser::new(0).parse_all(component).map_while(Result::ok);
    payloads.any(|payload| match payload {
        Payload::CustomSection(section) => section.name() == LIBRARY,
        Payload::ExportSection(exports) => {
            (exports.into_iter().map_while(Result::ok)).any(|it| it.name == EMBEDDED_LIBRARY)
        }
        _ => false,
    })
}
