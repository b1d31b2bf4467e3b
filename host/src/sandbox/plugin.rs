//! A loaded plugin, and the calls that can be made to it.

use std::sync::{Arc, atomic::Ordering::Relaxed};

use tokio::time::Instant;
use wasmtime::component::{ComponentNamedList, Lift, Lower, Resource};

use super::{
    ProgramSlot, Sandbox,
    bindings::{completions, resources},
    convert::FromGuest,
    grants::Access,
    program::{Export, Program},
    runner::{Runner, in_units},
    schedule::Refusal,
};
use crate::{
    config::{Grants, Limits, PluginConfig},
    model::{
        self, Completion, Draft, Error, ErrorKind, Manifest, Page, Reading, Rendering, Result,
        Size, Skill, Target, Values,
        text::{escape_line, shortened},
    },
    shares::Owner,
};

/// Room for some 100,000 prompts.
const DESCRIBE_OUTPUT: usize = 64 << 20;

/// What a guest can ask of its `context`.
pub trait Context: Send + Sync {
    /// A JSON object.
    fn settings(&self) -> &str;
    /// Turns one of the plugin's own URIs into the one that clients use.
    fn publish(&self, uri: &mut String);
}

/// The terms of one call.
pub struct Call {
    /// Absent during `describe`.
    pub context: Option<Arc<dyn Context>>,
    pub owner: Owner,
    pub deadline: Instant,
    /// Whether it belongs to a request that is already under way, which a full queue does not refuse.
    pub follow_up: bool,
}

/// An optional interface of the contract.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Interface {
    Prompts,
    Resources,
    Completions,
    Skills,
}

/// A prompt's answer as it leaves the guest.
pub enum PromptReply {
    Done(Rendering<Draft>),
    Ask {
        message: String,
        arguments: Vec<String>,
    },
}

/// A completer's answer.
pub enum Offer {
    /// For the host to filter and order.
    Candidates(Vec<String>),
    Ranked(Completion),
}

/// A plugin, compiled and described.
pub struct Plugin {
    runner: Arc<Runner>,
    manifest: Arc<Manifest>,
    digest: String,
    /// Lets later loads of the same bytes find the program.
    slot: Arc<ProgramSlot>,
}

pub(super) async fn describe(
    sandbox: &Arc<Sandbox>,
    name: &str,
    program: &Arc<Program>,
    config: &PluginConfig,
    settings: String,
) -> Result<Manifest> {
    // The answer is cached whatever the limits, so tight ones must not decide it.
    let usual = Limits::default();
    let limits = Limits {
        time: config.limits.time.max(usual.time),
        memory: config.limits.memory.max(usual.memory),
        output: DESCRIBE_OUTPUT,
    };
    let label = "its `describe`".to_owned();
    let access = Access::new(name, &label, &[], &Grants::default());
    let runner = Runner::new(sandbox, name, label, program.clone(), limits, access);
    let call = Call {
        context: None,
        owner: None,
        deadline: Instant::now() + limits.time,
        follow_up: false,
    };
    let export = Some(&program.describe);
    let manifest: Manifest = runner.call(call, export, (settings,)).await?;
    let size = postcard::serialize_with_flavor(&manifest, postcard::ser_flavors::Size::default());
    if size.is_ok_and(|size| size > DESCRIBE_OUTPUT) {
        let what = format!("gave more than {}", in_units(DESCRIBE_OUTPUT));
        return Err(runner.error(ErrorKind::Limit, what));
    }
    Ok(manifest)
}

impl Plugin {
    pub(super) fn new(
        sandbox: &Arc<Sandbox>,
        name: &str,
        digest: String,
        program: Arc<Program>,
        slot: Arc<ProgramSlot>,
        manifest: Manifest,
        config: &PluginConfig,
    ) -> Self {
        let label = format!(
            "plugin \"{name}\" {}",
            escape_line(&shortened(&manifest.version, 100))
        );
        let access = Access::new(name, &label, &manifest.wants, &config.grants);
        let runner = Runner::new(sandbox, name, label, program, config.limits, access);
        Self {
            runner,
            manifest: Arc::new(manifest),
            digest,
            slot,
        }
    }

    /// The same code and manifest under other grants and limits.
    pub fn with_config(&self, config: &PluginConfig) -> Self {
        self.with_manifest((*self.manifest).clone(), config)
    }

    /// The same code, described anew for other settings.
    pub async fn described_for(&self, config: &PluginConfig) -> anyhow::Result<Self> {
        let Runner {
            sandbox,
            name,
            program,
            ..
        } = &*self.runner;
        let settings = serde_json::to_string(&config.settings)?;
        Ok(self.with_manifest(
            describe(sandbox, name, program, config, settings).await?,
            config,
        ))
    }

    fn with_manifest(&self, manifest: Manifest, config: &PluginConfig) -> Self {
        let Runner {
            sandbox,
            name,
            program,
            ..
        } = &*self.runner;
        Self::new(
            sandbox,
            name,
            self.digest.clone(),
            program.clone(),
            self.slot.clone(),
            manifest,
            config,
        )
    }

    /// Its name in the config.
    pub fn name(&self) -> &str {
        &self.runner.name
    }

    /// How messages name it: `plugin "github" 1.2.0`.
    pub fn label(&self) -> &str {
        &self.runner.label
    }

    pub fn digest(&self) -> &str {
        &self.digest
    }

    pub fn manifest(&self) -> &Arc<Manifest> {
        &self.manifest
    }

    pub fn limits(&self) -> Limits {
        self.runner.limits
    }

    pub fn access(&self) -> &Access {
        &self.runner.access
    }

    /// The most memory that any of its calls has held.
    pub fn peak_memory(&self) -> usize {
        self.runner.peak_memory.load(Relaxed)
    }

    pub fn exports(&self, interface: Interface) -> bool {
        let program = &self.runner.program;
        match interface {
            Interface::Prompts => program.get.is_some(),
            Interface::Resources => program.read.is_some(),
            Interface::Completions => program.complete.is_some(),
            Interface::Skills => program.list_skills.is_some(),
        }
    }

    /// The error for an answer past the output limit.
    pub fn too_much_output(&self) -> Error {
        self.runner.too_much_output()
    }

    /// The error for a request past the time limit.
    pub fn too_slow(&self) -> Error {
        self.runner.refused(Refusal::Late)
    }

    pub async fn get(&self, call: Call, name: String, arguments: Values) -> Result<PromptReply> {
        let params = (Resource::new_borrow(0), name, arguments);
        self.limited(call, self.runner.program.get.as_ref(), params)
            .await
    }

    pub async fn read(
        &self,
        call: Call,
        uri: String,
        template: Option<String>,
        variables: Values,
    ) -> Result<Reading> {
        let params = (
            Resource::new_borrow(0),
            resources::Request {
                uri,
                template,
                variables,
            },
        );
        self.limited(call, self.runner.program.read.as_ref(), params)
            .await
    }

    pub async fn list(&self, call: Call, cursor: Option<String>) -> Result<Page<model::Resource>> {
        let params = (Resource::new_borrow(0), cursor);
        self.limited(call, self.runner.program.list.as_ref(), params)
            .await
    }

    pub async fn complete(
        &self,
        call: Call,
        target: Target<'_>,
        argument: &str,
        typed: &str,
        known: Values,
    ) -> Result<Offer> {
        let target = match target {
            Target::Prompt(name) => completions::Target::Prompt(name.to_owned()),
            Target::Template(text) => completions::Target::Template(text.to_owned()),
        };
        let query = completions::Query {
            target,
            argument: argument.into(),
            typed: typed.into(),
            known,
        };
        let params = (Resource::new_borrow(0), query);
        self.limited(call, self.runner.program.complete.as_ref(), params)
            .await
    }

    pub async fn skills(&self, call: Call) -> Result<Vec<Skill>> {
        let params = (Resource::new_borrow(0),);
        self.limited(call, self.runner.program.list_skills.as_ref(), params)
            .await
    }

    pub async fn skill(&self, call: Call, uri: String) -> Result<Skill> {
        let params = (Resource::new_borrow(0), uri);
        self.limited(call, self.runner.program.get_skill.as_ref(), params)
            .await
    }

    /// A call whose answer must fit the output limit.
    async fn limited<P, R, T>(
        &self,
        call: Call,
        export: Option<&Export<P, R>>,
        params: P,
    ) -> Result<T>
    where
        P: ComponentNamedList + Lower + Send + Sync + 'static,
        R: Lift + Send + Sync + 'static,
        T: FromGuest<R> + Size,
    {
        let answer: T = self.runner.call(call, export, params).await?;
        if answer.size() > self.runner.limits.output {
            return Err(self.too_much_output());
        }
        Ok(answer)
    }
}
