//! `review` and `plan` of the `bench` fixture on rmcp alone: no sandbox, validation or limits.

use rmcp::{
    ErrorData, RoleServer, ServerHandler, ServiceExt, model::*, service::RequestContext,
    transport::io::stdio_pipes,
};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

struct Bench;

impl ServerHandler for Bench {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_prompts().build())
    }

    async fn get_prompt(
        &self,
        request: GetPromptRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<GetPromptResponse, ErrorData> {
        let arguments = request.arguments.unwrap_or_default();
        let [code, language] = ["code", "language"]
            .map(|name| arguments.get(name).and_then(|it| it.as_str()).unwrap_or(""));
        let review = format!("Review this {language} code:\n{code}");
        let mut messages = vec![PromptMessage::new_text(Role::User, review)];
        if request.name == "plan" {
            messages.extend((0..21).map(recipe));
        }
        Ok(GetPromptResult::new(messages).into())
    }
}

fn recipe(number: u32) -> PromptMessage {
    let (mut text, start) = (".".repeat(512), number.to_string());
    text.replace_range(..start.len(), &start);
    let contents = ResourceContents::text(text, format!("recipe://it/{number}"));
    let block = ContentBlock::resource(contents.with_mime_type("text/markdown"));
    PromptMessage::new(Role::User, block)
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> anyhow::Result<()> {
    Bench.serve(stdio_pipes()).await?.waiting().await?;
    Ok(())
}
