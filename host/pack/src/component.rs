//! Puts a library into a runtime, as a passive data segment.
//!
//! Such a segment stays in the compiled file and is no part of an instance's memory. So the host
//! neither maps, scans nor counts it, and a call costs the same whatever the library's size.

use std::ops::Range;

use anyhow::{Context, bail};
use prompthost_pack_format::COPY_FUNCTION;
use wasm_encoder::{
    CodeSection, Component, ComponentSectionId, DataCountSection, Encode, Function, Module,
    RawSection, SectionId,
};
use wasmparser::{Chunk, ExternalKind, Parser, Payload, TypeRef};

pub const PLAIN_RUNTIME: &[u8] = include_bytes!("../runtimes/markdown-runtime.wasm");
pub const PROJECT_RUNTIME: &[u8] = include_bytes!("../runtimes/project-runtime.wasm");
pub const JINJA_RUNTIME: &[u8] = include_bytes!("../runtimes/jinja-runtime.wasm");
pub const FULL_RUNTIME: &[u8] = include_bytes!("../runtimes/full-runtime.wasm");

/// A custom section with only a name. Two runtimes import git, whether or not a library uses it.
const DECLINES_GIT: &[u8] = b"\x00\x18\x17prompthost:declines-git";

/// Whether a component says that it does not want git, even if it imports that.
pub fn declines_git(component: &[u8]) -> bool {
    component.ends_with(DECLINES_GIT)
}

pub fn assemble(runtime: &[u8], library: &[u8], wants_git: bool) -> anyhow::Result<Vec<u8>> {
    let mut output = Vec::with_capacity(runtime.len() + library.len() + 64);
    output.extend(Component::HEADER);
    let (mut parser, mut rest) = (Parser::new(0), runtime);
    let mut injected = false;
    while !rest.is_empty() {
        let Chunk::Parsed { consumed, payload } = parser.parse(rest, true)? else {
            bail!("the built-in runtime is cut short");
        };
        rest = &rest[consumed..];
        let Some((id, range)) = payload.as_section() else {
            continue;
        };
        let section = &runtime[indices(range)];
        if matches!(
            payload,
            Payload::ModuleSection { .. } | Payload::ComponentSection { .. }
        ) {
            rest = &rest[section.len()..];
        }
        output.push(id);
        if id == ComponentSectionId::CoreModule as u8
            && let Some(layout) = Layout::of(section)?
        {
            let head = layout.rewrite(section, library.len())?;
            (head.len() + library.len()).encode(&mut output);
            output.extend(head);
            output.extend_from_slice(library);
            injected = true;
        } else {
            section.encode(&mut output);
        }
    }
    anyhow::ensure!(injected, "the built-in runtime lacks {COPY_FUNCTION}");
    if !wants_git {
        output.extend(DECLINES_GIT);
    }
    Ok(output)
}

/// Where the library lies in a component that [`assemble`] has made from one of our runtimes.
pub fn library_in(component: &[u8]) -> Option<Range<usize>> {
    let mut payloads = Parser::new(0).parse_all(component).map_while(Result::ok);
    let library = payloads.find_map(|payload| match payload {
        Payload::DataSection(segments) => segments.into_iter().map_while(Result::ok).last(),
        _ => None,
    })?;
    let is_made_from = |runtime: &&[u8]| {
        /// What `assemble` adds or drops besides the library is a few dozen bytes.
        const SLACK: usize = 1024;
        (runtime.len() + library.data.len()).abs_diff(component.len()) < SLACK
            && assemble(runtime, library.data, !declines_git(component))
                .is_ok_and(|it| it == component)
    };
    let is_ours = [PLAIN_RUNTIME, PROJECT_RUNTIME, JINJA_RUNTIME, FULL_RUNTIME]
        .iter()
        .any(is_made_from);
    let end = indices(library.range).end;
    is_ours.then(|| end - library.data.len()..end)
}

/// Whether a component looks like a packed library, whichever release made it.
pub fn looks_packed(component: &[u8]) -> bool {
    let mut payloads = Parser::new(0).parse_all(component).map_while(Result::ok);
    payloads.any(|payload| match payload {
        Payload::ExportSection(exports) => {
            (exports.into_iter().map_while(Result::ok)).any(|it| it.name == COPY_FUNCTION)
        }
        _ => false,
    })
}

/// The parser's offsets are into a slice, so they fit.
fn indices(offsets: Range<u64>) -> Range<usize> {
    offsets.start as usize..offsets.end as usize
}

/// What must be known of the runtime's main module before rewriting it.
struct Layout<'a> {
    /// The position of the copy function among the module's own.
    copy_function: u32,
    segments: u32,
    /// The encoded data segments.
    data: &'a [u8],
}

impl<'a> Layout<'a> {
    /// Absent for the small modules that only wire the component together.
    fn of(module: &'a [u8]) -> anyhow::Result<Option<Self>> {
        let (mut imported, mut exported) = (0, None);
        let (mut segments, mut data) = (0, &module[..0]);
        for payload in Parser::new(0).parse_all(module) {
            match payload? {
                Payload::ImportSection(imports) => {
                    for import in imports.into_imports() {
                        imported += u32::from(matches!(import?.ty, TypeRef::Func(_)));
                    }
                }
                Payload::ExportSection(exports) => {
                    for export in exports {
                        let export = export?;
                        if export.name == COPY_FUNCTION && export.kind == ExternalKind::Func {
                            exported = Some(export.index);
                        }
                    }
                }
                Payload::DataSection(section) => {
                    segments = section.count();
                    data = &module[indices(section.original_position()..section.range().end)];
                }
                _ => {}
            }
        }
        let layout = |index: u32| {
            let copy_function = index.checked_sub(imported);
            Ok(Self {
                copy_function: copy_function.context("the copy function is an import")?,
                segments,
                data,
            })
        };
        exported.map(layout).transpose()
    }

    /// The new module up to the library's bytes, which end it. That spares copying them twice more.
    fn rewrite(&self, original: &[u8], library_length: usize) -> anyhow::Result<Vec<u8>> {
        let (mut module, mut code) = (Module::new(), CodeSection::new());
        for payload in Parser::new(0).parse_all(original) {
            match payload? {
                Payload::CodeSectionEntry(_) if code.len() == self.copy_function => {
                    code.function(&self.copy_function());
                }
                Payload::CodeSectionEntry(body) => {
                    code.raw(body.as_bytes());
                }
                Payload::DataCountSection { .. }
                | Payload::CodeSectionStart { .. }
                | Payload::DataSection(_) => {}
                other => {
                    if let Some((id, range)) = other.as_section() {
                        let data = &original[indices(range)];
                        module.section(&RawSection { id, data });
                    }
                }
            }
        }
        let count = self.segments + 1;
        module.section(&DataCountSection { count }).section(&code);

        const PASSIVE: u8 = 1;
        let mut data = Vec::new();
        count.encode(&mut data);
        data.extend_from_slice(self.data);
        data.push(PASSIVE);
        library_length.encode(&mut data);

        let mut head = module.finish();
        head.push(SectionId::Data.into());
        (data.len() + library_length).encode(&mut head);
        head.extend(data);
        Ok(head)
    }

    /// Takes the address to copy to, an offset in the library and a length.
    fn copy_function(&self) -> Function {
        let mut function = Function::new([]);
        let mut code = function.instructions();
        code.local_get(0).local_get(1).local_get(2);
        code.memory_init(0, self.segments).end();
        function
    }
}
