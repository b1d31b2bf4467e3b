//! Finds a template's mistakes without running it, and the files that it needs.
//!
//! It reads every compiled instruction once, so it sees every branch. minijinja's own
//! `undeclared_variables` gives no lines, follows no includes and refuses a variable that both
//! branches of an `if` set.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use minijinja::{
    Environment, Value,
    machinery::{Instruction, Instructions, get_compiled_template},
};
use prompthost_core::model::{
    Argument, Presence, composed,
    text::{closest, quoted},
};
use prompthost_pack_format::jinja::{bundled_path, environment};

use super::{requests, screen};
use crate::{
    context::Reach, front_matter::Document, outside::Outside, report::Remark, source::Sources,
};

/// The runtime's functions that add to the prompt instead of giving a value.
const ACTIONS: [&str; 7] = [
    "user",
    "assistant",
    "embed",
    "link",
    "image",
    "audio",
    "ask",
];

/// The runtime's functions whose first argument may be a file to bundle.
const TAKE_FILES: [&str; 5] = ["embed", "link", "image", "audio", "uri"];

/// The runtime's other functions, besides the [`requests::FUNCTIONS`].
const OTHERS: [&str; 3] = ["read_file", "now", "today"];

/// Each level takes room on the runtime's small stack.
const INCLUDE_DEPTH: usize = 16;

/// For one prompt. Partials that include others twice would otherwise take exponential time.
const INCLUDES: usize = 1000;

/// What the checked templates need at run time.
#[derive(Default)]
pub struct Needs {
    /// The text of prompts and partials, by path.
    pub templates: BTreeMap<String, String>,
    pub partials: BTreeSet<String>,
    pub resources: BTreeSet<String>,
}

impl Needs {
    /// Whether a template includes or bundles the file.
    pub fn holds(&self, path: &str) -> bool {
        self.partials.contains(path) || self.resources.contains(path)
    }
}

pub fn check(
    path: &str,
    arguments: &[Argument],
    sources: &Sources,
    outside: &Outside,
    needs: &mut Needs,
) -> Result<Reach, Remark> {
    let mut checker = Checker {
        environment: &environment().map_err(|error| Remark::new(path, error.to_string()))?,
        sources,
        arguments,
        outside,
        reach: Reach::default(),
        needs,
        scopes: vec![HashSet::new()],
        captures: 0,
        including: Vec::new(),
        includes: 0,
    };
    checker.template(path)?;
    Ok(checker.reach)
}

struct Checker<'a> {
    environment: &'a Environment<'a>,
    sources: &'a Sources,
    arguments: &'a [Argument],
    outside: &'a Outside,
    reach: Reach,
    needs: &'a mut Needs,
    /// The names that templates have set, innermost last.
    scopes: Vec<HashSet<String>>,
    /// How many macros and blocks are turning the output into a string here.
    captures: usize,
    including: Vec<String>,
    includes: usize,
}

/// One template's instructions.
struct Code<'a> {
    path: &'a str,
    instructions: &'a Instructions<'a>,
    /// Where jumps land, and so where a value may come from more than one place.
    joins: HashSet<u32>,
    macro_starts: HashSet<u32>,
    /// Every name that it sets anywhere.
    names: HashSet<String>,
}

impl<'a> Code<'a> {
    fn new(path: &'a str, instructions: &'a Instructions<'a>) -> Self {
        let (mut joins, mut macro_starts, mut names) =
            <(HashSet<_>, HashSet<_>, HashSet<_>)>::default();
        for instruction in (0..).map_while(|at| instructions.get(at)) {
            match *instruction {
                Instruction::Jump(to)
                | Instruction::JumpIfFalseOrPop(to)
                | Instruction::JumpIfTrueOrPop(to) => joins.insert(to),
                Instruction::BuildMacro(_, start, _) => macro_starts.insert(start),
                Instruction::StoreLocal(name) => names.insert(name.to_owned()),
                _ => false,
            };
        }
        Self {
            path,
            instructions,
            joins,
            macro_starts,
            names,
        }
    }

    /// The `count` operands of the instruction at `at`, if all are constants.
    fn constants(&self, at: u32, count: u16) -> Option<Vec<&Value>> {
        let constant = |at| match self.instructions.get(at) {
            Some(Instruction::LoadConst(value)) if !self.joins.contains(&(at + 1)) => Some(value),
            _ => None,
        };
        (at.checked_sub(count.into())?..at).map(constant).collect()
    }

    fn problem(&self, at: u32, message: impl Into<String>) -> Remark {
        let line = self.instructions.get_line(at).unwrap_or(1);
        Remark::at(self.path, line, message)
    }
}

impl Checker<'_> {
    fn template(&mut self, path: &str) -> Result<(), Remark> {
        let text = self.load(path)?;
        let environment = self.environment;
        screen::check(path, &text, environment)?;
        let template = environment.template_from_str(&text).map_err(|error| {
            let cause = error.detail().unwrap_or_default();
            let message = format!("{}: {cause}", error.kind());
            Remark::of_syntax(path, &text, error.line().unwrap_or(1), &message)
        })?;
        let code = Code::new(path, &get_compiled_template(&template).instructions);
        self.including.push(path.into());
        let mut called = Vec::new();
        for (at, instruction) in (0..).map_while(|at| Some((at, code.instructions.get(at)?))) {
            if code.macro_starts.contains(&at) {
                self.captures += 1;
                self.scopes.push(HashSet::from(["caller".into()]));
            }
            self.instruction(&code, at, instruction)?;
            if let Instruction::CallFunction(name, _) = *instruction
                && requests::FUNCTIONS.contains(&name)
                && !self.is_set(&code, name)
            {
                called.push(name);
            }
        }
        if !called.is_empty() {
            requests::check(path, &text, &called, environment, self.outside)?;
        }
        self.including.pop();
        Ok(())
    }

    /// The body, under a comment that keeps its line numbers those of the file.
    fn load(&mut self, path: &str) -> Result<String, Remark> {
        if let Some(text) = self.needs.templates.get(path) {
            return Ok(text.clone());
        }
        let file = self.sources[path].text()?;
        let document = Document::parse(path, &file)?;
        let text = match document.body_line.checked_sub(2) {
            Some(breaks) => format!("{{#{}#}}\n{}", "\n".repeat(breaks), document.body),
            None => document.body.into(),
        };
        self.needs.templates.insert(path.into(), text.clone());
        Ok(text)
    }

    fn instruction(
        &mut self,
        code: &Code,
        at: u32,
        instruction: &Instruction,
    ) -> Result<(), Remark> {
        let refuse = |message: String| Err(code.problem(at, message));
        match *instruction {
            Instruction::StoreLocal(name) => {
                if let Some(scope) = self.scopes.last_mut() {
                    scope.insert(name.into());
                }
            }
            Instruction::PushLoop(_) => self.scopes.push(HashSet::from(["loop".into()])),
            Instruction::PushWith => self.scopes.push(HashSet::new()),
            Instruction::PopLoopFrame | Instruction::PopFrame => drop(self.scopes.pop()),
            Instruction::BeginCapture(_) => self.captures += 1,
            Instruction::EndCapture => self.captures -= 1,
            Instruction::Return => {
                self.captures -= 1;
                self.scopes.pop();
            }
            Instruction::Lookup(name) if !self.is_set(code, name) && !self.is_argument(name) => {
                return match (name, code.instructions.get(at + 1)) {
                    ("settings", Some(Instruction::GetAttr(key))) => {
                        self.outside.position_of(key).map(drop).or_else(refuse)
                    }
                    _ => refuse(self.undefined(name)),
                };
            }
            Instruction::CallFunction(name, count) if !self.is_set(code, name) => {
                let operands = count.and_then(|count| code.constants(at, count));
                return self.call(name, count, operands).or_else(refuse);
            }
            Instruction::CallMethod(name, _) if !self.has_method(name) => {
                return refuse(no_method(name));
            }
            Instruction::ApplyFilter(name, ..) if !self.knows("filter", name) => {
                return refuse(format!("there is no filter `{name}`"));
            }
            Instruction::PerformTest(name, ..) if !self.knows("test", name) => {
                return refuse(format!("there is no test `{name}`"));
            }
            Instruction::Include(may_be_missing) => return self.include(code, at, may_be_missing),
            Instruction::LoadBlocks | Instruction::CallBlock(_) | Instruction::FastSuper => {
                return refuse("`extends` and `block` are not supported; use `include`".into());
            }
            _ => {}
        }
        Ok(())
    }

    fn is_set(&self, code: &Code, name: &str) -> bool {
        // A macro runs later, so it may call itself or one further down.
        let in_macro = self.scopes.iter().any(|scope| scope.contains("caller"));
        self.scopes.iter().any(|scope| scope.contains(name))
            || (in_macro && code.names.contains(name))
    }

    fn is_argument(&self, name: &str) -> bool {
        self.arguments.iter().any(|argument| argument.name == name)
    }

    /// Only a loop has methods, but a macro of an imported file is called like one.
    fn has_method(&self, name: &str) -> bool {
        let (macro_head, assignment) = (format!("macro {name}"), format!("set {name}"));
        let defines = |text: &String| text.contains(&macro_head) || text.contains(&assignment);
        matches!(name, "cycle" | "changed") || self.needs.templates.values().any(defines)
    }

    fn knows(&self, what: &str, name: &str) -> bool {
        let mut state = self.environment.empty_state();
        state.perform_test(what, &[name.into()]).unwrap_or(false)
    }

    fn undefined(&self, name: &str) -> String {
        let declared = self.arguments.iter().map(|argument| argument.name.as_str());
        let prompt = self.including.first().map_or("", String::as_str);
        let fix = match closest(name, declared) {
            Some(meant) => format!("did you mean `{meant}`?"),
            None if ACTIONS.contains(&name) => format!("to call the function, write `{name}()`"),
            None => format!("declare it under `arguments` in {prompt}"),
        };
        format!("`{name}` is undefined; {fix}")
    }

    fn call(
        &mut self,
        name: &str,
        count: Option<u16>,
        operands: Option<Vec<&Value>>,
    ) -> Result<(), String> {
        if self.is_argument(name) {
            return Err(format!(
                "`{name}` is an argument here, so it cannot be called; rename it"
            ));
        }
        let is_builtin = self.environment.globals().any(|(global, _)| global == name);
        let ours = [&ACTIONS[..], &TAKE_FILES, &requests::FUNCTIONS, &OTHERS];
        if !is_builtin && !ours.iter().any(|it| it.contains(&name)) {
            return Err(format!("there is no function or macro `{name}`"));
        }
        if ACTIONS.contains(&name) && self.captures > 0 {
            return Err(format!(
                "`{name}()` cannot be used inside a macro, an import, or a `set`, `filter` or \
                 `call` block, which all make plain text; move it out, or use `include`"
            ));
        }
        self.reach.git |= name == "git";
        self.reach.clock |= matches!(name, "now" | "today");
        self.reach.files |= name == "read_file";
        let texts = Vec::from_iter(operands.iter().flatten().filter_map(|value| value.as_str()));
        match (name, count, texts.as_slice()) {
            ("user" | "assistant", Some(1..) | None, _) => Err(format!(
                "`{name}()` takes nothing; write the message's text after it"
            )),
            ("read_file", Some(0 | 2..) | None, _) => Err("`read_file` takes one path".into()),
            ("now", Some(1..) | None, _) | ("today", Some(2..) | None, _) => {
                Err("`now` takes nothing, and `today` only a number of days to add".into())
            }
            ("ask", Some(0 | 1), _) => Err("`ask` takes a question, then arguments' names".into()),
            ("ask", _, [_, names @ ..]) => names.iter().try_for_each(|name| self.askable(name)),
            (_, Some(0), _) if TAKE_FILES.contains(&name) => {
                Err(format!("`{name}` takes a file's path or a URI"))
            }
            (_, _, [target, ..]) if TAKE_FILES.contains(&name) => self.bundle(name, target),
            _ => Ok(()),
        }
    }

    fn askable(&self, name: &str) -> Result<(), String> {
        let mut on_demand = (self.arguments.iter()).filter(|a| a.presence == Presence::OnDemand);
        match on_demand.any(|argument| argument.name == name) {
            true => Ok(()),
            false => Err(format!(
                "to ask for {}, declare it with `on_demand: true`",
                quoted(name)
            )),
        }
    }

    fn bundle(&mut self, function: &str, target: &str) -> Result<(), String> {
        let is_media = matches!(function, "image" | "audio");
        let Some(path) = bundled_path(target) else {
            return match is_media {
                true => Err(format!(
                    "`{function}` takes a file in the folder, not a URI"
                )),
                false => Ok(()),
            };
        };
        self.find(path)?;
        let kind = mime_guess::from_path(path).first_or_octet_stream();
        if is_media && kind.type_() != function {
            return Err(format!(
                "`{function}` cannot send {}, which is {kind}",
                quoted(path)
            ));
        }
        if self.needs.resources.contains(path) {
            return Ok(());
        }
        (self.sources[path].bytes()).map_err(|problem| problem.to_string())?;
        self.needs.resources.insert(path.into());
        Ok(())
    }

    fn include(&mut self, code: &Code, at: u32, may_be_missing: bool) -> Result<(), Remark> {
        let refuse = |message: String| code.problem(at, message);
        let operands = code.constants(at, 1).unwrap_or_default();
        let Some(written) = operands.first().and_then(|value| value.as_str()) else {
            let message =
                "name the partial with one quoted path, and choose between them with `if`";
            return Err(refuse(message.into()));
        };
        let path = written.trim_start_matches("./");
        match self.find(path) {
            Err(_) if may_be_missing => return Ok(()),
            found => found.map_err(refuse)?,
        }
        self.includes += 1;
        if self.including.iter().any(|outer| outer == path) {
            return Err(refuse(format!("{} includes itself", quoted(path))));
        }
        if self.including.len() > INCLUDE_DEPTH || self.includes > INCLUDES {
            return Err(refuse(format!(
                "a prompt can include {INCLUDES} partials, nested {INCLUDE_DEPTH} deep; merge some"
            )));
        }
        self.needs.partials.insert(path.into());
        self.template(path)
    }

    fn find(&self, path: &str) -> Result<(), String> {
        if self.sources.contains_key(path) {
            return Ok(());
        }
        let fix = match closest(&composed(path), self.sources.keys().map(String::as_str)) {
            Some(meant) => format!("did you mean {}?", quoted(meant)),
            None => {
                "paths start at its top, and hidden, ignored and excluded files are left out".into()
            }
        };
        Err(format!("the folder has no file {}; {fix}", quoted(path)))
    }
}

/// Python's Jinja has the methods of Python's values.
fn no_method(name: &str) -> String {
    let instead = match name {
        "strip" | "lstrip" | "rstrip" => "`| trim`".into(),
        "splitlines" => "`| lines`".into(),
        "startswith" => "`is startingwith(...)`".into(),
        "endswith" => "`is endingwith(...)`".into(),
        "capitalize" | "format" | "items" | "join" | "lower" | "replace" | "split" | "title"
        | "upper" => format!("`| {name}`"),
        _ => "a filter".into(),
    };
    format!("there is no method or imported macro `{name}`; use {instead}")
}
