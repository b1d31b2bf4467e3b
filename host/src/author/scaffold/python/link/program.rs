//! The items of all core instances, with every import resolved to the item that it names.

use std::collections::{BTreeMap, HashMap};

use anyhow::{Context, Result, bail, ensure};
use wasm_encoder::{ExportKind, Instruction};
use wasmparser::{
    ConstExpr, DataKind, Element, ElementItems, ElementKind, ExternalKind, FuncType, FunctionBody,
    GlobalType, MemoryType, Operator, Parser, Payload, TableInit, TableType, TypeRef,
};

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Kind {
    Function,
    Table,
    Memory,
    Global,
}

impl TryFrom<ExternalKind> for Kind {
    type Error = anyhow::Error;

    fn try_from(kind: ExternalKind) -> Result<Self> {
        Ok(match kind {
            ExternalKind::Func => Self::Function,
            ExternalKind::Table => Self::Table,
            ExternalKind::Memory => Self::Memory,
            ExternalKind::Global => Self::Global,
            other => bail!("it exports a {other:?}"),
        })
    }
}

impl From<Kind> for ExportKind {
    fn from(kind: Kind) -> Self {
        match kind {
            Kind::Function => Self::Func,
            Kind::Table => Self::Table,
            Kind::Memory => Self::Memory,
            Kind::Global => Self::Global,
        }
    }
}

/// A place in one of the program's lists.
#[derive(Clone, Copy, PartialEq)]
pub struct Item {
    pub kind: Kind,
    pub id: u32,
}

impl Item {
    pub fn export_name(self) -> String {
        format!("{:?} {}", self.kind, self.id)
    }
}

pub type Exports<'a> = HashMap<&'a str, Item>;

/// What the indices in a module or a component stand for.
#[derive(Default)]
pub struct Spaces {
    pub types: Vec<u32>,
    ids: [Vec<u32>; 4],
}

impl Spaces {
    pub fn push(&mut self, item: Item) {
        self.ids[item.kind as usize].push(item.id);
    }

    pub fn get(&self, kind: Kind, index: u32) -> Result<Item> {
        let id = self.ids[kind as usize].get(index as usize);
        let id = *id.with_context(|| format!("there is no {kind:?} {index}"))?;
        Ok(Item { kind, id })
    }

    pub fn indices_of(&self, item: Item) -> impl Iterator<Item = u32> {
        let ids = (0..).zip(&self.ids[item.kind as usize]);
        ids.filter_map(move |(index, id)| (*id == item.id).then_some(index))
    }

    fn ty(&self, index: u32) -> Result<u32> {
        let ty = self.types.get(index as usize);
        ty.copied().context("a type is missing")
    }
}

pub enum Function<'a> {
    /// One that is late needs the program's memory, so it exists only once that is instantiated.
    Host { is_late: bool },
    Defined {
        instance: usize,
        body: FunctionBody<'a>,
    },
}

pub struct Table {
    pub ty: TableType,
    /// The function in each slot that has one.
    pub slots: BTreeMap<u32, u32>,
}

pub struct Global {
    pub ty: GlobalType,
    /// The instruction that gives its first value.
    pub value: Instruction<'static>,
}

pub struct Data<'a> {
    pub memory: u32,
    pub offset: i32,
    pub bytes: &'a [u8],
}

#[derive(Default)]
pub struct Program<'a> {
    pub types: Vec<FuncType>,
    pub functions: Vec<Function<'a>>,
    /// A host function has a type only if a module imports it.
    pub function_types: HashMap<u32, u32>,
    pub tables: Vec<Table>,
    pub memories: Vec<MemoryType>,
    pub globals: Vec<Global>,
    pub data: Vec<Data<'a>>,
    pub instances: Vec<Spaces>,
}

fn add<T>(kind: Kind, list: &mut Vec<T>, value: T) -> Item {
    let id = list.len() as u32;
    list.push(value);
    Item { kind, id }
}

impl<'a> Program<'a> {
    pub fn add_function(&mut self, function: Function<'a>) -> Item {
        add(Kind::Function, &mut self.functions, function)
    }

    /// Adds an instance of a module that has no start function.
    pub fn instantiate(
        &mut self,
        module: &'a [u8],
        import: impl Fn(&str, &str) -> Result<Item>,
    ) -> Result<Exports<'a>> {
        let (mut own, mut exports) = (Spaces::default(), Exports::new());
        for payload in Parser::new(0).parse_all(module) {
            match payload? {
                Payload::TypeSection(types) => {
                    for ty in types.into_iter_err_on_gc_types() {
                        own.types.push(self.type_id(ty?));
                    }
                }
                Payload::ImportSection(imports) => {
                    for each in imports.into_imports() {
                        let each = each?;
                        let item = import(each.module, each.name)?;
                        if let TypeRef::Func(ty) = each.ty {
                            self.function_types.insert(item.id, own.ty(ty)?);
                        }
                        own.push(item);
                    }
                }
                // The bodies follow in the same order.
                Payload::FunctionSection(types) => {
                    for (id, ty) in (self.functions.len() as u32..).zip(types) {
                        self.function_types.insert(id, own.ty(ty?)?);
                        let kind = Kind::Function;
                        own.push(Item { kind, id });
                    }
                }
                Payload::CodeSectionEntry(body) => {
                    let instance = self.instances.len();
                    self.add_function(Function::Defined { instance, body });
                }
                Payload::TableSection(tables) => {
                    for table in tables {
                        let wasmparser::Table { ty, init } = table?;
                        ensure!(matches!(init, TableInit::RefNull), "a table starts full");
                        let slots = BTreeMap::new();
                        own.push(add(Kind::Table, &mut self.tables, Table { ty, slots }));
                    }
                }
                Payload::MemorySection(memories) => {
                    for memory in memories {
                        own.push(add(Kind::Memory, &mut self.memories, memory?));
                    }
                }
                Payload::GlobalSection(globals) => {
                    for global in globals {
                        let wasmparser::Global { ty, init_expr } = global?;
                        let value = self.evaluate(&own, &init_expr)?;
                        own.push(add(Kind::Global, &mut self.globals, Global { ty, value }));
                    }
                }
                Payload::ExportSection(section) => {
                    for export in section {
                        let export = export?;
                        exports
                            .insert(export.name, own.get(export.kind.try_into()?, export.index)?);
                    }
                }
                Payload::ElementSection(elements) => {
                    for element in elements {
                        self.fill_table(&own, element?)?;
                    }
                }
                Payload::DataSection(segments) => {
                    for segment in segments {
                        self.fill_memory(&own, segment?)?;
                    }
                }
                Payload::StartSection { .. } => bail!("a module has a start function"),
                Payload::TagSection(_) => bail!("a module uses exceptions"),
                _ => {}
            }
        }
        self.instances.push(own);
        Ok(exports)
    }

    fn type_id(&mut self, ty: FuncType) -> u32 {
        let known = self.types.iter().position(|it| *it == ty);
        known.unwrap_or_else(|| {
            self.types.push(ty);
            self.types.len() - 1
        }) as u32
    }

    fn fill_table(&mut self, own: &Spaces, element: Element<'a>) -> Result<()> {
        let (
            ElementKind::Active {
                table_index,
                offset_expr,
            },
            ElementItems::Functions(functions),
        ) = (element.kind, element.items)
        else {
            bail!("a table is filled while the program runs");
        };
        let start = self.offset(own, &offset_expr)?.cast_unsigned();
        let table = own.get(Kind::Table, table_index.unwrap_or(0))?;
        for (slot, function) in (start..).zip(functions) {
            let function = own.get(Kind::Function, function?)?;
            (self.tables[table.id as usize].slots).insert(slot, function.id);
        }
        Ok(())
    }

    fn fill_memory(&mut self, own: &Spaces, segment: wasmparser::Data<'a>) -> Result<()> {
        let DataKind::Active {
            memory_index,
            offset_expr,
        } = segment.kind
        else {
            bail!("a memory is filled while the program runs");
        };
        self.data.push(Data {
            memory: own.get(Kind::Memory, memory_index)?.id,
            offset: self.offset(own, &offset_expr)?,
            bytes: segment.data,
        });
        Ok(())
    }

    fn offset(&self, own: &Spaces, expression: &ConstExpr<'a>) -> Result<i32> {
        match self.evaluate(own, expression)? {
            Instruction::I32Const(value) => Ok(value),
            other => bail!("an offset is {other:?}"),
        }
    }

    /// Reduces an expression to one instruction that gives a number.
    fn evaluate(&self, own: &Spaces, expression: &ConstExpr) -> Result<Instruction<'static>> {
        use Instruction::{F32Const, F64Const, I32Const, I64Const};
        let mut stack = Vec::new();
        for operator in expression.get_operators_reader() {
            let value = match (operator?, &stack[..]) {
                (Operator::End, _) => break,
                (Operator::I32Const { value }, _) => I32Const(value),
                (Operator::I64Const { value }, _) => I64Const(value),
                (Operator::F32Const { value }, _) => F32Const(value.into()),
                (Operator::F64Const { value }, _) => F64Const(value.into()),
                (Operator::GlobalGet { global_index }, _) => {
                    let global = own.get(Kind::Global, global_index)?;
                    self.globals[global.id as usize].value.clone()
                }
                (Operator::I32Add, &[.., I32Const(a), I32Const(b)]) => {
                    stack.truncate(stack.len() - 2);
                    I32Const(a.wrapping_add(b))
                }
                (other, _) => bail!("a constant uses {other:?}"),
            };
            stack.push(value);
        }
        stack.pop().context("a constant is empty")
    }
}
