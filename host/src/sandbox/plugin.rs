//! A loaded plugin, and the calls that can be made to it.

use std::sync::{Arc, atomic::Ordering::Relaxed};

use prompthost_core::{
    grants::Limits,
    model::{
        self, Capability, Error, ErrorKind, Manifest, Page, Reading, Result, Size, Skill, Target,
        Values, Want,
        text::{escape_line, in_units, shortened},
    },
};
use prompthost_wit::{completions, resources, types};
use tokio::time::Instant;
use wasmtime::component::{ComponentNamedList, Lift, Lower, Resource};

use super::{
    call::{Call, Interface, Offer, PromptReply},
    convert::FromGuest,
    environment::Environment,
    grants::Access,
    program::{Export, Program, ProgramSlot},
    schedule::Refusal,
    state,
};
use crate::config::PluginConfig;

/// A plugin's error goes to clients and logs, so it is cut at this many bytes.
const ERROR_LENGTH: usize = 4 << 10;

/// A plugin, compiled and described.
pub struct Plugin {
    program: Arc<Program>,
    environment: Arc<Environment>,
    manifest: Arc<Manifest>,
    digest: String,
    /// Lets later loads of the same bytes find the program.
    slot: Arc<ProgramSlot>,
}

/// `environment` comes from [`Environment::for_describe`].
pub async fn describe(
    environment: &Arc<Environment>,
    program: &Arc<Program>,
    settings: String,
) -> Result<Manifest> {
    let call = Call {
        context: None,
        owner: None,
        deadline: Instant::now() + environment.limits.time,
        follow_up: false,
    };
    let export = Some(&program.describe);
    let mut manifest: Manifest = run(environment, program, call, export, (settings,)).await?;
    for want in manifest
        .wants
        .clone()
        .into_iter()
        .filter(|_| program.wants_git)
    {
        if let Capability::Dir(name) = want.capability {
            manifest.wants.push(Want {
                capability: Capability::Git(name),
                reason: "To read its changes and its history.".into(),
            });
        }
    }
    let size = postcard::serialized_size(&manifest);
    if size.is_ok_and(|size| size > environment.limits.output) {
        let what = format!("gave more than {}", in_units(environment.limits.output));
        return Err(environment.error(ErrorKind::Limit, what));
    }
    Ok(manifest)
}

impl Plugin {
    /// It takes its name and its queue from an `earlier` environment.
    pub(super) fn new(
        earlier: &Environment,
        digest: String,
        program: Arc<Program>,
        slot: Arc<ProgramSlot>,
        manifest: Arc<Manifest>,
        config: &PluginConfig,
    ) -> Self {
        let version = shortened(&manifest.version, 100);
        let label = format!("plugin \"{}\" {}", earlier.name, escape_line(&version));
        Self {
            environment: earlier.with(label, config.limits, &manifest.wants, &config.grants),
            program,
            manifest,
            digest,
            slot,
        }
    }

    /// The same code and manifest under other grants and limits.
    pub fn with_config(&self, config: &PluginConfig) -> Self {
        self.with_manifest(self.manifest.clone(), config)
    }

    /// The same code, described anew for other settings.
    pub async fn described_for(&self, config: &PluginConfig) -> anyhow::Result<Self> {
        let Environment {
            shared,
            name,
            quota,
            ..
        } = &*self.environment;
        let bare = Environment::for_describe(shared, name, quota.clone(), config.limits);
        let manifest = describe(
            &bare,
            &self.program,
            serde_json::to_string(&config.settings)?,
        );
        Ok(self.with_manifest(manifest.await?.into(), config))
    }

    fn with_manifest(&self, manifest: Arc<Manifest>, config: &PluginConfig) -> Self {
        let (program, slot) = (self.program.clone(), self.slot.clone());
        Self::new(
            &self.environment,
            self.digest.clone(),
            program,
            slot,
            manifest,
            config,
        )
    }

    /// Its name in the config.
    pub fn name(&self) -> &str {
        &self.environment.name
    }

    /// How messages name it: `plugin "github" 1.2.0`.
    pub fn label(&self) -> &str {
        &self.environment.label
    }

    pub fn digest(&self) -> &str {
        &self.digest
    }

    pub fn manifest(&self) -> &Arc<Manifest> {
        &self.manifest
    }

    pub fn limits(&self) -> Limits {
        self.environment.limits
    }

    pub fn access(&self) -> &Access {
        &self.environment.access
    }

    /// The most memory that any of its calls has held.
    pub fn peak_memory(&self) -> usize {
        self.environment.peak_memory.load(Relaxed)
    }

    /// Starts to keep what plugins log and print.
    pub fn record_log() -> Arc<super::guest_log::Recording> {
        super::guest_log::Recording::start()
    }

    pub fn exports(&self, interface: Interface) -> bool {
        let program = &self.program;
        match interface {
            Interface::Prompts => program.get.is_some(),
            Interface::Resources => program.read.is_some(),
            Interface::Completions => program.complete.is_some(),
            Interface::Skills => program.list_skills.is_some(),
        }
    }

    /// The error for an answer past the output limit.
    pub fn too_much_output(&self) -> Error {
        self.environment.too_much_output()
    }

    /// The error for a request past the time limit.
    pub fn too_slow(&self) -> Error {
        self.environment.refused(Refusal::Late)
    }

    pub async fn get(&self, call: Call, name: String, arguments: Values) -> Result<PromptReply> {
        let params = (Resource::new_borrow(0), name, arguments);
        self.limited(call, self.program.get.as_ref(), params).await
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
        self.limited(call, self.program.read.as_ref(), params).await
    }

    pub async fn list(&self, call: Call, cursor: Option<String>) -> Result<Page<model::Resource>> {
        let params = (Resource::new_borrow(0), cursor);
        self.limited(call, self.program.list.as_ref(), params).await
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
        self.limited(call, self.program.complete.as_ref(), params)
            .await
    }

    pub async fn skills(&self, call: Call) -> Result<Vec<Skill>> {
        let params = (Resource::new_borrow(0),);
        self.limited(call, self.program.list_skills.as_ref(), params)
            .await
    }

    pub async fn skill(&self, call: Call, uri: String) -> Result<Skill> {
        let params = (Resource::new_borrow(0), uri);
        self.limited(call, self.program.get_skill.as_ref(), params)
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
        let answer: T = run(&self.environment, &self.program, call, export, params).await?;
        if answer.size() > self.environment.limits.output {
            return Err(self.too_much_output());
        }
        Ok(answer)
    }
}

/// Runs one export in an instance of its own.
async fn run<P, R, T>(
    environment: &Arc<Environment>,
    program: &Arc<Program>,
    call: Call,
    export: Option<&Export<P, R>>,
    params: P,
) -> Result<T>
where
    P: ComponentNamedList + Lower + Send + Sync + 'static,
    R: Lift + Send + Sync + 'static,
    T: FromGuest<R>,
{
    let missing = || environment.error(ErrorKind::Internal, "does not export what it described");
    let export = export.ok_or_else(missing)?.clone();
    let admitted = environment
        .quota
        .admit(&environment.shared.instances, &call)
        .await;
    let admission = admitted.map_err(|refusal| environment.refused(refusal))?;

    let (plugin, program, deadline) = (environment.clone(), program.clone(), call.deadline);
    let work = Box::pin(async move {
        // Dropped in reverse: the instance is back in the pool before its permit is.
        let _admission = admission;
        let _running = plugin.shared.ticker.run();
        let mut store = state::store(&plugin, call, program.is_completer(&export));
        let answer = program.call(&mut store, &export, params).await;
        answer.map(|answer| {
            answer.map_err(|failure| (failure, store.data_mut().files.refusal.take()))
        })
    });
    match environment
        .quota
        .run(deadline, !environment.access.dirs.is_empty(), work)
        .await
    {
        Ok(Ok(Ok(answer))) => T::from_guest(answer).map_err(|flaw| {
            environment.error(
                ErrorKind::Internal,
                format!("gave an invalid answer: {flaw}"),
            )
        }),
        Ok(Ok(Err((mut failure, refusal)))) => {
            // WASI could tell the plugin only that it had no access.
            if let Some(cause) = refusal.filter(|_| failure.kind == types::ErrorKind::Denied) {
                failure.message = cause;
            }
            failure
                .message
                .truncate(failure.message.floor_char_boundary(ERROR_LENGTH));
            Err(Error::new(
                ErrorKind::from_guest(failure.kind).unwrap_or(ErrorKind::Internal),
                format!("{}: {}", environment.label, failure.message),
            ))
        }
        Ok(Err(trap)) => Err(environment.trapped(&trap)),
        Err(refusal) => Err(environment.refused(refusal)),
    }
}
