//! Compiled code, linked to the host and checked against the contract.

use std::{marker::PhantomData, sync::Arc};

use anyhow::{Context as _, anyhow};
use prompthost_core::model::Values;
use prompthost_wit::{
    completions, folders, git, host, library, log, manifest, prompts, resources, skills, types,
};
use tokio::task::spawn_blocking;
use wasmtime::{
    Engine, Store,
    component::{
        Component, ComponentExportIndex, ComponentNamedList, HasSelf, InstancePre, Lift, Linker,
        Lower, Resource, TypedFunc, types::ComponentItem,
    },
};

use super::{
    files,
    state::State,
    toolchain::{Compiled, Runtime},
};

const PACKAGE: &str = "prompthost:plugin/";
const VERSION: &str = "1.0.0";

type Context = Resource<host::Context>;

/// A function that a component exports, known to take `P` and to give `R` or a failure.
pub struct Export<P, R> {
    index: ComponentExportIndex,
    signature: PhantomData<fn(P) -> R>,
}

impl<P, R> Clone for Export<P, R> {
    fn clone(&self) -> Self {
        Self {
            index: self.index,
            signature: PhantomData,
        }
    }
}

/// A compiled plugin. Each optional interface is bound on its own.
pub struct Program {
    linked: InstancePre<State>,
    pub runtime: Arc<Runtime>,
    pub imports_git: bool,
    pub describe: Export<(String,), manifest::Description>,
    pub get: Option<Export<(Context, String, Values), prompts::Reply>>,
    pub read: Option<Export<(Context, resources::Request), resources::Reading>>,
    pub list: Option<Export<(Context, Option<String>), resources::Page>>,
    pub complete: Option<Export<(Context, completions::Query), completions::Offer>>,
    pub list_skills: Option<Export<(Context,), Vec<skills::Skill>>>,
    pub get_skill: Option<Export<(Context, String), skills::Skill>>,
}

impl Program {
    pub async fn link(compiled: Compiled) -> anyhow::Result<Self> {
        spawn_blocking(|| Self::new(compiled)).await?
    }

    fn new(Compiled { runtime, component }: Compiled) -> anyhow::Result<Self> {
        if component
            .get_export_index(None, interface_name("manifest").as_str())
            .is_none()
        {
            return Err(not_a_plugin(&component));
        }
        let shape = component.component_type();
        let with_wasi = shape
            .imports(&runtime.engine)
            .any(|(name, _)| name.starts_with("wasi:"));
        let git = interface_name("git");
        let imports_git = shape.imports(&runtime.engine).any(|(name, _)| name == git);
        let link = || linker(&runtime.engine, with_wasi).expect("no import is defined twice");
        let linker = runtime.linkers[usize::from(with_wasi)].get_or_init(link);
        let linked = linker.instantiate_pre(&component).map_err(|error| {
            anyhow!(
                "it imports something that this prompthost does not offer ({error:#}); \
                 upgrade prompthost, or rebuild the plugin against {PACKAGE}…@{VERSION} and WASI 0.2"
            )
        })?;
        Ok(Self {
            imports_git,
            describe: bind(&linked, "manifest", "describe")?.context("it has no manifest")?,
            get: bind(&linked, "prompts", "get")?,
            read: bind(&linked, "resources", "read")?,
            list: bind(&linked, "resources", "list-page")?,
            complete: bind(&linked, "completions", "complete")?,
            list_skills: bind(&linked, "skills", "list-skills")?,
            get_skill: bind(&linked, "skills", "get-skill")?,
            linked,
            runtime,
        })
    }

    pub fn is_completer<P, R>(&self, export: &Export<P, R>) -> bool {
        self.complete
            .as_ref()
            .is_some_and(|it| it.index == export.index)
    }

    /// Instantiates the component in `store` and calls `export`, which must be one of this program's.
    pub async fn call<P, R>(
        &self,
        store: &mut Store<State>,
        export: &Export<P, R>,
        params: P,
    ) -> wasmtime::Result<Result<R, types::Failure>>
    where
        P: ComponentNamedList + Lower + Send + Sync,
        R: Lift + Send + Sync + 'static,
    {
        let instance = self.linked.instantiate_async(&mut *store).await?;
        let func = instance.get_func(&mut *store, export.index);
        let func =
            func.ok_or_else(|| wasmtime::format_err!("the export is another component's"))?;
        // SAFETY: an index resolves only in the component that it came from, and `bind` checked
        // that function against `P` and `R`, once rather than on every call.
        let typed = unsafe { TypedFunc::<P, (Result<R, types::Failure>,)>::new_unchecked(func) };
        Ok(typed.call_async(store, params).await?.0)
    }
}

fn interface_name(interface: &str) -> String {
    format!("{PACKAGE}{interface}@{VERSION}")
}

fn not_a_plugin(component: &Component) -> anyhow::Error {
    let shape = component.component_type();
    let mut exports = shape.exports(component.engine()).map(|(name, _)| name);
    match exports.find(|name| name.starts_with(PACKAGE)) {
        Some(name) if !name.contains("@1.") => anyhow!(
            "it was built for another version of the plugin interface ({name}), and this \
             prompthost speaks {VERSION}; rebuild the plugin or upgrade prompthost"
        ),
        _ => anyhow!(
            "it is a component, but not a prompthost plugin: it does not export {}",
            interface_name("manifest")
        ),
    }
}

fn bind<P, R>(
    linked: &InstancePre<State>,
    interface: &str,
    function: &str,
) -> anyhow::Result<Option<Export<P, R>>>
where
    P: ComponentNamedList + Lower,
    R: Lift,
{
    let (component, name) = (linked.component(), interface_name(interface));
    let Some(parent) = component.get_export_index(None, name.as_str()) else {
        return Ok(None);
    };
    let mismatch = |cause: String| {
        anyhow!("its `{function}` does not match {name} ({cause}); rebuild it against that WIT")
    };
    let Some((ComponentItem::ComponentFunc(func), index)) =
        component.get_export(Some(&parent), function)
    else {
        return Err(mismatch("there is no such function".into()));
    };
    func.typecheck::<P, (Result<R, types::Failure>,)>(&linked.instance_type())
        .map_err(|error| mismatch(format!("{error:#}")))?;
    Ok(Some(Export {
        index,
        signature: PhantomData,
    }))
}

/// Leaving WASI out, for a component that imports none, shortens the start.
fn linker(engine: &Engine, with_wasi: bool) -> wasmtime::Result<Linker<State>> {
    let mut linker = Linker::new(engine);
    host::add_to_linker::<_, HasSelf<_>>(&mut linker, |state| state)?;
    log::add_to_linker::<_, HasSelf<_>>(&mut linker, |state| state)?;
    folders::add_to_linker::<_, HasSelf<_>>(&mut linker, |state| state)?;
    git::add_to_linker::<_, HasSelf<_>>(&mut linker, |state| state)?;
    library::add_to_linker::<_, HasSelf<_>>(&mut linker, |state| state)?;
    if with_wasi {
        wasmtime_wasi::p2::add_to_linker_async(&mut linker)?;
        wasmtime_wasi_http::p2::add_only_http_to_linker_async(&mut linker)?;
        files::guard(&mut linker)?;
    }
    Ok(linker)
}
