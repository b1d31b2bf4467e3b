//! Writes a program as one module, without the functions that nothing reaches.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result, bail};
use wasm_encoder::{
    CodeSection, ConstExpr, DataSection, ElementSection, Elements, EntityType, ExportSection,
    FunctionSection, GlobalSection, ImportSection, Instruction, MemorySection, Module,
    TableSection, TypeSection,
    reencode::{self, Reencode},
};
use wasmparser::Operator;

use super::program::{Function, Item, Kind, Program, Spaces};

/// The names that the modules import from. Host functions are named `0`, `1` and so on.
pub const FROM_HOST: &str = "host";
pub const TABLES: &str = "tables";

pub struct Merged {
    pub module: Module,
    /// The host functions that `module` imports.
    pub early: Vec<u32>,
    /// Puts the late host functions into the tables of `module`.
    pub filler: Module,
    /// The host functions that `filler` imports.
    pub late: Vec<u32>,
}

/// Each root is exported under its [`Item::export_name`].
pub fn modules(program: &Program, roots: &[Item]) -> Result<Merged> {
    let used = Used::from(program, roots)?;
    let (mut early, mut late, mut defined) = (Vec::new(), Vec::new(), Vec::new());
    for &id in &used.functions {
        match program.functions[id as usize] {
            Function::Host { is_late: false } => early.push(id),
            Function::Host { is_late: true } => late.push(id),
            Function::Defined { .. } => defined.push(id),
        }
    }
    let numbers = Numbers {
        functions: number(early.iter().chain(&defined)),
        globals: number(&used.variables),
    };
    Ok(Merged {
        module: merged(program, roots, &early, &defined, &numbers)?,
        filler: filler(program, &late)?,
        early,
        late,
    })
}

/// What a program can reach from its roots and tables.
struct Used {
    functions: BTreeSet<u32>,
    /// The globals that it sets. The others are addresses that were fixed before the snapshot.
    variables: BTreeSet<u32>,
}

impl Used {
    fn from(program: &Program, roots: &[Item]) -> Result<Self> {
        let called = roots.iter().filter(|it| it.kind == Kind::Function);
        let in_tables = program.tables.iter().flat_map(|it| it.slots.values());
        let mut pending = Vec::from_iter(called.map(|it| it.id).chain(in_tables.copied()));
        let (mut functions, mut variables) = (BTreeSet::new(), BTreeSet::new());
        while let Some(id) = pending.pop() {
            let function = program.functions.get(id as usize);
            let (true, Function::Defined { instance, body }) =
                (functions.insert(id), function.context("a body is missing")?)
            else {
                continue;
            };
            let own = &program.instances[*instance];
            let mut operators = body.get_operators_reader()?;
            while !operators.eof() {
                match operators.read()? {
                    Operator::Call { function_index } | Operator::ReturnCall { function_index } => {
                        pending.push(own.get(Kind::Function, function_index)?.id);
                    }
                    Operator::GlobalSet { global_index } => {
                        variables.insert(own.get(Kind::Global, global_index)?.id);
                    }
                    it @ (Operator::RefFunc { .. }
                    | Operator::MemoryInit { .. }
                    | Operator::DataDrop { .. }
                    | Operator::TableInit { .. }
                    | Operator::ElemDrop { .. }) => bail!("a function uses {it:?}"),
                    _ => {}
                }
            }
        }
        Ok(Self {
            functions,
            variables,
        })
    }
}

/// The indices in the merged module, by id. Tables, memories and types keep their ids.
struct Numbers {
    functions: BTreeMap<u32, u32>,
    globals: BTreeMap<u32, u32>,
}

fn number<'a>(ids: impl IntoIterator<Item = &'a u32>) -> BTreeMap<u32, u32> {
    ids.into_iter().copied().zip(0..).collect()
}

fn merged(
    program: &Program,
    roots: &[Item],
    early: &[u32],
    defined: &[u32],
    numbers: &Numbers,
) -> Result<Module> {
    let (mut functions, mut code) = (FunctionSection::new(), CodeSection::new());
    for id in defined {
        if let Function::Defined { instance, body } = &program.functions[*id as usize] {
            functions.function(program.function_types[id]);
            let mut relocate = Relocate {
                program,
                numbers,
                own: &program.instances[*instance],
            };
            relocate.parse_function_body(&mut code, body.clone())?;
        }
    }
    let (mut tables, mut exports) = (TableSection::new(), ExportSection::new());
    for (id, table) in (0..).zip(&program.tables) {
        tables.table(table.ty.try_into()?);
        let kind = Kind::Table;
        exports.export(&Item { kind, id }.export_name(), kind.into(), id);
    }
    for root in roots {
        let index = match root.kind {
            Kind::Function => numbers.functions.get(&root.id),
            _ => Some(&root.id),
        };
        let index = *index.context("it exports a host function")?;
        exports.export(&root.export_name(), root.kind.into(), index);
    }
    let mut memories = MemorySection::new();
    for memory in &program.memories {
        memories.memory((*memory).into());
    }
    let mut globals = GlobalSection::new();
    for id in numbers.globals.keys() {
        let global = &program.globals[*id as usize];
        let value = ConstExpr::extended([global.value.clone()]);
        globals.global(global.ty.try_into()?, &value);
    }
    let mut data = DataSection::new();
    for each in &program.data {
        let offset = ConstExpr::i32_const(each.offset);
        data.active(each.memory, &offset, each.bytes.iter().copied());
    }

    let mut module = Module::new();
    module
        .section(&types(program)?)
        .section(&host_imports(program, early))
        .section(&functions)
        .section(&tables)
        .section(&memories)
        .section(&globals)
        .section(&exports)
        .section(&elements(program, &numbers.functions))
        .section(&code)
        .section(&data);
    Ok(module)
}

fn filler(program: &Program, late: &[u32]) -> Result<Module> {
    let mut imports = host_imports(program, late);
    for (id, table) in (0..).zip(&program.tables) {
        let kind = Kind::Table;
        let ty = EntityType::Table(table.ty.try_into()?);
        imports.import(TABLES, &Item { kind, id }.export_name(), ty);
    }
    let mut module = Module::new();
    module
        .section(&types(program)?)
        .section(&imports)
        .section(&elements(program, &number(late)));
    Ok(module)
}

fn types(program: &Program) -> Result<TypeSection> {
    let mut types = TypeSection::new();
    for ty in &program.types {
        types.ty().func_type(&ty.clone().try_into()?);
    }
    Ok(types)
}

fn host_imports(program: &Program, ids: &[u32]) -> ImportSection {
    let mut imports = ImportSection::new();
    for (index, id) in ids.iter().enumerate() {
        let ty = EntityType::Function(program.function_types[id]);
        imports.import(FROM_HOST, &index.to_string(), ty);
    }
    imports
}

/// Fills the slots whose functions have an index here.
fn elements(program: &Program, indices: &BTreeMap<u32, u32>) -> ElementSection {
    let mut elements = ElementSection::new();
    for (id, table) in (0..).zip(&program.tables) {
        let slots = table.slots.iter();
        let slots = Vec::from_iter(slots.filter_map(|(at, it)| Some((*at, *indices.get(it)?))));
        for run in slots.chunk_by(|a, b| a.0 + 1 == b.0) {
            let offset = ConstExpr::i32_const(run[0].0.cast_signed());
            let functions = run.iter().map(|it| it.1).collect();
            elements.active(Some(id), &offset, Elements::Functions(functions));
        }
    }
    elements
}

/// Moves one instance's code into the merged module.
struct Relocate<'a> {
    program: &'a Program<'a>,
    numbers: &'a Numbers,
    own: &'a Spaces,
}

#[derive(Debug, thiserror::Error)]
#[error("a function refers to what the merged module cannot have")]
struct Unreachable;

type Relocated<T> = Result<T, reencode::Error<Unreachable>>;

fn found(index: Option<&u32>) -> Relocated<u32> {
    index
        .copied()
        .ok_or(reencode::Error::UserError(Unreachable))
}

impl Relocate<'_> {
    fn id(&self, kind: Kind, index: u32) -> Relocated<u32> {
        found(self.own.get(kind, index).ok().map(|it| it.id).as_ref())
    }
}

impl Reencode for Relocate<'_> {
    type Error = Unreachable;

    fn type_index(&mut self, index: u32) -> Relocated<u32> {
        found(self.own.types.get(index as usize))
    }

    fn function_index(&mut self, index: u32) -> Relocated<u32> {
        found(self.numbers.functions.get(&self.id(Kind::Function, index)?))
    }

    fn global_index(&mut self, index: u32) -> Relocated<u32> {
        found(self.numbers.globals.get(&self.id(Kind::Global, index)?))
    }

    fn table_index(&mut self, index: u32) -> Relocated<u32> {
        self.id(Kind::Table, index)
    }

    fn memory_index(&mut self, index: u32) -> Relocated<u32> {
        self.id(Kind::Memory, index)
    }

    fn instruction<'a>(&mut self, operator: Operator<'a>) -> Relocated<Instruction<'a>> {
        if let Operator::GlobalGet { global_index } = operator {
            let id = self.id(Kind::Global, global_index)?;
            if !self.numbers.globals.contains_key(&id) {
                return Ok(self.program.globals[id as usize].value.clone());
            }
        }
        reencode::utils::instruction(self, operator)
    }
}
