//! Links a component's core modules into one.
//!
//! componentize-py leaves the interpreter and its libraries as a dozen modules, so every instance
//! has to resolve their imports and fill a table of thousands of functions. In a single module the
//! table is constant, which the engine fills only where it is used, and calls are direct.
//!
//! The component's imports, exports and types stay as they are.

mod merge;
mod program;

use std::collections::HashMap;

use anyhow::{Context, Result, bail, ensure};
use wasm_encoder::{
    Alias, CanonicalFunctionSection, Component, ComponentAliasSection, ExportKind, InstanceSection,
    ModuleArg, ModuleSection, RawSection,
    reencode::{self, Reencode, ReencodeComponent, RoundtripReencoder},
};
use wasmparser::{
    CanonicalFunction, CanonicalOption, Chunk, ComponentAlias, Instance, Parser, Payload,
};

use self::{
    merge::{FROM_HOST, Merged, TABLES},
    program::{Exports, Function, Item, Kind, Program, Spaces},
};

pub fn statically(component: &[u8]) -> Result<Vec<u8>> {
    let sections = sections(component)?;
    let mut core = Core::default();
    for section in &sections {
        core.read(section, component)?;
    }
    let mut merged = Some(merge::modules(&core.program, &core.roots)?);

    let mut output = Component::new();
    let mut renumber = Renumber::default();
    for section in sections {
        match section {
            Payload::ModuleSection { .. } | Payload::InstanceSection(_) => {}
            // These are names for debuggers, by numbers that no longer hold.
            Payload::CustomSection(custom) if custom.name() == "component-name" => {}
            Payload::ComponentAliasSection(aliases) => {
                let mut kept = ComponentAliasSection::new();
                for alias in aliases {
                    match alias? {
                        ComponentAlias::CoreInstanceExport { .. } => {}
                        alias => _ = kept.alias(RoundtripReencoder.component_alias(alias)?),
                    }
                }
                if !kept.is_empty() {
                    output.section(&kept);
                }
            }
            Payload::ComponentCanonicalSection(functions) => {
                for function in functions {
                    if let lift @ CanonicalFunction::Lift { .. } = function? {
                        if let Some(merged) = merged.take() {
                            renumber = core.instantiate(&merged, &mut output)?;
                        }
                        renumber.define([lift], &mut output)?;
                    }
                }
            }
            other => {
                if let Some((id, range)) = other.as_section() {
                    let data = slice(component, range)?;
                    output.section(&RawSection { id, data });
                }
            }
        }
    }
    Ok(output.finish())
}

/// The component's own sections, without the contents of those that are nested.
fn sections(component: &[u8]) -> Result<Vec<Payload<'_>>> {
    let (mut parser, mut rest, mut sections) = (Parser::new(0), component, Vec::new());
    while !rest.is_empty() {
        let Chunk::Parsed { consumed, payload } = parser.parse(rest, true)? else {
            bail!("it is truncated");
        };
        let nested = match &payload {
            Payload::ModuleSection {
                unchecked_range, ..
            }
            | Payload::ComponentSection {
                unchecked_range, ..
            } => slice(component, unchecked_range.clone())?.len(),
            _ => 0,
        };
        rest = &rest[consumed + nested..];
        sections.push(payload);
    }
    Ok(sections)
}

fn slice(bytes: &[u8], range: std::ops::Range<u64>) -> Result<&[u8]> {
    let part = bytes.get(range.start as usize..range.end as usize);
    part.context("it is truncated")
}

/// The core side of a component, as instantiating it would build it.
#[derive(Default)]
struct Core<'a> {
    program: Program<'a>,
    modules: Vec<&'a [u8]>,
    instances: Vec<Exports<'a>>,
    spaces: Spaces,
    /// How each of the program's host functions is defined.
    hosts: HashMap<u32, CanonicalFunction>,
    /// What lifted and lowered functions refer to, which the merged module has to export.
    roots: Vec<Item>,
    has_lifted: bool,
}

impl<'a> Core<'a> {
    fn read(&mut self, section: &Payload<'a>, component: &'a [u8]) -> Result<()> {
        match section {
            Payload::ModuleSection {
                unchecked_range, ..
            } => (self.modules).push(slice(component, unchecked_range.clone())?),
            Payload::InstanceSection(instances) => {
                for instance in instances.clone() {
                    let exports = self.exports_of(instance?)?;
                    self.instances.push(exports);
                }
            }
            Payload::ComponentAliasSection(aliases) => {
                for alias in aliases.clone() {
                    if let ComponentAlias::CoreInstanceExport {
                        instance_index,
                        name,
                        ..
                    } = alias?
                    {
                        let item = export(&self.instances, instance_index, name)?;
                        self.spaces.push(item);
                    }
                }
            }
            Payload::ComponentCanonicalSection(functions) => {
                for function in functions.clone() {
                    self.read_canonical(function?)?;
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn exports_of(&mut self, instance: Instance<'a>) -> Result<Exports<'a>> {
        match instance {
            Instance::FromExports(exports) => (exports.iter())
                .map(|it| Ok((it.name, self.spaces.get(it.kind.try_into()?, it.index)?)))
                .collect(),
            Instance::Instantiate { module_index, args } => {
                let module = self.modules.get(module_index as usize);
                let import = |module: &str, name: &str| {
                    let from = args.iter().find(|it| it.name == module);
                    let from = from.with_context(|| format!("nothing provides {module}"))?;
                    export(&self.instances, from.index, name)
                };
                (self.program).instantiate(module.context("a module is missing")?, import)
            }
        }
    }

    fn read_canonical(&mut self, function: CanonicalFunction) -> Result<()> {
        for (kind, index) in core_references(&function) {
            let item = self.spaces.get(kind, index)?;
            if !self.roots.contains(&item) {
                self.roots.push(item);
            }
        }
        match function {
            CanonicalFunction::Lift { .. } => self.has_lifted = true,
            CanonicalFunction::Lower { .. } | CanonicalFunction::ResourceDrop { .. } => {
                // The merged module is instantiated just before the first lift.
                ensure!(!self.has_lifted, "it lowers a function after lifting one");
                let is_late = !core_references(&function).is_empty();
                let item = self.program.add_function(Function::Host { is_late });
                self.hosts.insert(item.id, function);
                self.spaces.push(item);
            }
            other => bail!("it uses {other:?}"),
        }
        Ok(())
    }

    /// Writes the whole core side, and gives the new numbers of the roots.
    fn instantiate(&self, merged: &Merged, output: &mut Component) -> Result<Renumber> {
        let definitions = |ids: &[u32]| Vec::from_iter(ids.iter().map(|it| self.hosts[it].clone()));
        let numbered = |from: u32, count: usize| {
            (0..count as u32).map(move |it| (it.to_string(), ExportKind::Func, from + it))
        };
        let mut renumber = Renumber::default();
        renumber.define(definitions(&merged.early), output)?;
        output.section(&ModuleSection(&merged.module));
        let mut instances = InstanceSection::new();
        instances.export_items(numbered(0, merged.early.len()));
        instances.instantiate(0, [(FROM_HOST, ModuleArg::Instance(0))]);
        output.section(&instances);

        let mut aliases = ComponentAliasSection::new();
        let (mut functions, mut memories) = (merged.early.len() as u32, 0);
        for root in &self.roots {
            aliases.alias(Alias::CoreInstanceExport {
                instance: 1,
                kind: root.kind.into(),
                name: &root.export_name(),
            });
            let next = match root.kind {
                Kind::Memory => &mut memories,
                _ => &mut functions,
            };
            for old in self.spaces.indices_of(*root) {
                renumber.0.insert((root.kind, old), *next);
            }
            *next += 1;
        }
        output.section(&aliases);

        renumber.define(definitions(&merged.late), output)?;
        output.section(&ModuleSection(&merged.filler));
        let mut instances = InstanceSection::new();
        instances.export_items(numbered(functions, merged.late.len()));
        let arguments = [(FROM_HOST, 2), (TABLES, 1)];
        instances.instantiate(1, arguments.map(|(a, b)| (a, ModuleArg::Instance(b))));
        output.section(&instances);
        Ok(renumber)
    }
}

fn export(instances: &[Exports], instance: u32, name: &str) -> Result<Item> {
    let found = instances.get(instance as usize).and_then(|it| it.get(name));
    found
        .copied()
        .with_context(|| format!("nothing exports {name}"))
}

fn core_references(function: &CanonicalFunction) -> Vec<(Kind, u32)> {
    let (lifted, options) = match function {
        CanonicalFunction::Lift {
            core_func_index,
            options,
            ..
        } => (Some((Kind::Function, *core_func_index)), options),
        CanonicalFunction::Lower { options, .. } => (None, options),
        _ => return Vec::new(),
    };
    let in_options = options.iter().filter_map(|option| match *option {
        CanonicalOption::Memory(index) => Some((Kind::Memory, index)),
        CanonicalOption::Realloc(index)
        | CanonicalOption::PostReturn(index)
        | CanonicalOption::Callback(index) => Some((Kind::Function, index)),
        _ => None,
    });
    in_options.chain(lifted).collect()
}

/// The component's core items, from their old numbers to their new ones.
#[derive(Default)]
struct Renumber(HashMap<(Kind, u32), u32>);

impl Renumber {
    fn define(
        &mut self,
        functions: impl IntoIterator<Item = CanonicalFunction>,
        output: &mut Component,
    ) -> Result<()> {
        let mut section = CanonicalFunctionSection::new();
        for function in functions {
            self.parse_component_canonical(&mut section, function)?;
        }
        output.section(&section);
        Ok(())
    }
}

impl Reencode for Renumber {
    type Error = std::convert::Infallible;

    fn function_index(&mut self, index: u32) -> Result<u32, reencode::Error> {
        Ok(self.0[&(Kind::Function, index)])
    }

    fn memory_index(&mut self, index: u32) -> Result<u32, reencode::Error> {
        Ok(self.0[&(Kind::Memory, index)])
    }
}

impl ReencodeComponent for Renumber {}
