//! One function for each method of MCP that is served.

use std::borrow::Cow;

use prompthost_core::model::{Error, Target};
use rmcp::{
    ErrorData, RoleServer, ServerHandler,
    model::*,
    service::{RequestContext, SubscriptionContext},
};

use super::{
    content,
    context::{Handler, boxed},
    names, skills, slash, tools,
};
use crate::{
    clients::{Typing, claude_code::HOOK_TOOL, opencode},
    mcp::revision::Revision,
};

type Context = RequestContext<RoleServer>;
type Result<T> = std::result::Result<T, ErrorData>;
type Paging = Option<PaginatedRequestParams>;

/// One page of a list. It is never fresh for long, since a reload may change it at any time.
macro_rules! page {
    ($result:ident, $items:expr, $next_cursor:expr, $is_public:expr) => {
        $result {
            next_cursor: $next_cursor,
            ttl_ms: Some(0),
            cache_scope: Some(content::cache_scope($is_public)),
            ..$result::with_all_items($items)
        }
    };
}

// Large futures are boxed, since rmcp's one for all methods is as large as the largest.
impl ServerHandler for Handler {
    /// Says nothing that depends on plugins, so that it never waits for them to load.
    fn get_info(&self) -> ServerConfig {
        let config = self.config();
        let mut capabilities = ServerCapabilities::builder()
            .enable_prompts()
            .enable_prompts_list_changed()
            .enable_resources()
            .enable_resources_list_changed()
            .enable_resources_subscribe()
            .enable_completions()
            .enable_skills()
            .enable_tools()
            .enable_tool_list_changed()
            .build();
        let mut instructions = String::from("Serves the user's library of prompts and skills.");
        match config.tools {
            true => instructions.extend([" ", tools::INSTRUCTIONS]),
            false => capabilities.tools = None,
        }
        if config.escape_prompts || self.client.quirks.typing == Typing::Template {
            instructions.extend([" ", opencode::ESCAPE_NOTICE]);
        }
        ServerConfig::new(capabilities)
            .with_protocol_version(Revision::NEWEST_LEGACY.version())
            .with_server_info(content::server_info())
            .with_instructions(instructions)
    }

    fn supported_protocol_versions(&self) -> Cow<'static, [ProtocolVersion]> {
        Vec::from(Revision::ALL.map(Revision::version)).into()
    }

    async fn initialize(
        &self,
        request: InitializeRequestParams,
        _: Context,
    ) -> Result<InitializeResult> {
        // A legacy client hears of changed lists without asking.
        let _ = self.listener();
        self.negotiate_initialize(&request)
    }

    async fn discover(&self, _: Context) -> Result<DiscoverResult> {
        let versions = self.supported_protocol_versions().into_owned();
        let result = DiscoverResult::from_server_info(versions, self.get_info());
        Ok(result.with_ttl_ms(0).with_cache_scope(CacheScope::Public))
    }

    async fn list_prompts(&self, paging: Paging, _: Context) -> Result<ListPromptsResult> {
        let (catalog, quirks) = (self.catalog().await, self.client.quirks);
        let page = catalog.prompts(&self.caller, cursor(&paging));
        let page = page.map_err(|error| self.fail(error))?;
        let prompts = slash::listed(&page.items, &catalog, &self.caller, quirks);
        // Once callers log in, each may see a list of its own.
        let is_public = !self.caller.is_logged_in() && quirks.lists_plainly();
        Ok(page!(
            ListPromptsResult,
            prompts,
            page.next_cursor,
            is_public
        ))
    }

    async fn get_prompt(
        &self,
        request: GetPromptRequestParams,
        _: Context,
    ) -> Result<GetPromptResponse> {
        boxed(|| slash::get(self, request)).await
    }

    async fn list_resources(&self, paging: Paging, _: Context) -> Result<ListResourcesResult> {
        let catalog = self.catalog().await;
        let page = boxed(|| catalog.resources(&self.caller, cursor(&paging))).await;
        let page = page.map_err(|error| self.fail(error))?;
        let resources = page.items.into_iter().map(content::resource).collect();
        // What plugins list while running may come from a granted folder or service.
        Ok(page!(
            ListResourcesResult,
            resources,
            page.next_cursor,
            false
        ))
    }

    async fn list_resource_templates(
        &self,
        paging: Paging,
        _: Context,
    ) -> Result<ListResourceTemplatesResult> {
        let catalog = self.catalog().await;
        let page = catalog.templates(&self.caller, cursor(&paging));
        let page = page.map_err(|error| self.fail(error))?;
        let templates = page.items.into_iter().map(content::template).collect();
        let is_public = !self.caller.is_logged_in();
        Ok(page!(
            ListResourceTemplatesResult,
            templates,
            page.next_cursor,
            is_public
        ))
    }

    async fn read_resource(
        &self,
        request: ReadResourceRequestParams,
        _: Context,
    ) -> Result<ReadResourceResponse> {
        let catalog = self.catalog().await;
        let reading = boxed(|| catalog.read(&self.caller, &request.uri)).await;
        let reading = reading.map_err(|error| self.fail_at(&request.uri, error))?;
        // The largest integer that JavaScript clients can hold.
        let ttl_ms = reading.ttl.as_millis().min((1 << 53) - 1) as u64;
        let scope = content::cache_scope(reading.public);
        let result = content::read_result(reading).with_ttl_ms(ttl_ms);
        Ok(result.with_cache_scope(scope).into())
    }

    async fn complete(&self, request: CompleteRequestParams, _: Context) -> Result<CompleteResult> {
        let catalog = self.catalog().await;
        let target = match request.r#ref.as_prompt_name() {
            Some(name) => Target::Prompt(names::from_client(self, &catalog, name)),
            None => Target::Template(request.r#ref.as_resource_uri().unwrap_or_default()),
        };
        let known = request.context.and_then(|context| context.arguments);
        let known = known
            .into_iter()
            .flatten()
            .map(|(name, text)| (name, text.into()));
        let ArgumentInfo { name, value, .. } = &request.argument;
        let found = boxed(|| catalog.complete(&self.caller, target, name, value, known.collect()));
        let found = found.await.map_err(|error| self.fail(error))?;
        Ok(content::completion_result(found))
    }

    async fn list_tools(&self, paging: Paging, _: Context) -> Result<ListToolsResult> {
        if cursor(&paging).is_some_and(|cursor| !cursor.is_empty()) {
            return Err(self.fail(Error::invalid("invalid cursor: the tools fit on one page")));
        }
        let tools = self.config().tools.then(tools::definitions);
        Ok(page!(
            ListToolsResult,
            tools.unwrap_or_default(),
            None,
            true
        ))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        _: Context,
    ) -> Result<CallToolResponse> {
        match &*request.name {
            HOOK_TOOL => Ok(slash::hold(self, request.arguments.unwrap_or_default()).into()),
            _ => boxed(|| tools::call(self, request)).await,
        }
    }

    async fn list_skills(&self, paging: Paging, _: Context) -> Result<ListSkillsResult> {
        let catalog = self.catalog().await;
        let page = boxed(|| catalog.skills(&self.caller, cursor(&paging))).await;
        let page = page.map_err(|error| self.fail(error))?;
        Ok(page!(
            ListSkillsResult,
            skills::valid(page.items),
            page.next_cursor,
            false
        ))
    }

    async fn get_skill(
        &self,
        request: GetSkillRequestParams,
        _: Context,
    ) -> Result<GetSkillResult> {
        let catalog = self.catalog().await;
        let skill = boxed(|| catalog.skill(&self.caller, &request.uri)).await;
        let manifest = skill.and_then(|skill| skills::manifest(skills::at(&request.uri, skill)));
        Ok(GetSkillResult::new(
            manifest.map_err(|error| self.fail(error))?,
        ))
    }

    async fn subscribe(&self, request: SubscribeRequestParams, _: Context) -> Result<()> {
        let subscribed = boxed(|| async { self.listener()?.subscribe(&request.uri).await });
        subscribed
            .await
            .map_err(|error| self.fail_at(&request.uri, error))
    }

    async fn unsubscribe(&self, request: UnsubscribeRequestParams, _: Context) -> Result<()> {
        let listener = self.listener().map_err(|error| self.fail(error))?;
        listener.unsubscribe(&request.uri);
        Ok(())
    }

    fn accepted_subscription_filter(
        &self,
        asked: &SubscriptionFilter,
    ) -> Option<SubscriptionFilter> {
        Some(asked.clone())
    }

    /// Lasts until the session closes. rmcp's sink drops the notices that were not asked for.
    async fn listen(&self, context: SubscriptionContext) -> Result<()> {
        if let (Some(session), Some((listener, _))) = (&self.session, self.listening.get()) {
            let forward = async {
                loop {
                    let _ = context.sink().send(listener.next().await.into()).await;
                }
            };
            boxed(|| session.channel.closing.run_until_cancelled(forward)).await;
        }
        Ok(())
    }
}

fn cursor(paging: &Paging) -> Option<&str> {
    paging.as_ref()?.cursor.as_deref()
}
