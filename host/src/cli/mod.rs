//! The command line: one file for each command.

mod admin;
mod author;
mod build;
mod complete;
mod connect;
mod footprint;
mod get;
mod grants;
mod list;
mod logging;
mod new;
mod options;
mod output;
mod pack;
mod progress;
mod query;
mod read;
mod running;
mod search;
mod selection;
mod serve;
mod sync;
mod ui;
mod usage;
mod validate;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};
use prompthost_core::long_work;

use self::options::WRONG_USAGE;
pub use self::options::{Global, Usage};
use crate::{config::ConfigError, platform::process, sandbox::compiler};

/// Serves prompts and resources to MCP clients from sandboxed WebAssembly plugins.
#[derive(Parser)]
#[command(name = "prompthost", version)]
pub struct Cli {
    #[command(flatten)]
    global: Global,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Run the MCP server
    Serve(serve::Args),
    /// List the prompts, resources and templates
    List(list::Args),
    /// Find prompts by what they do, best first
    Search(search::Args),
    /// Show a prompt
    Get(get::Args),
    /// Show a resource
    Read(read::Args),
    /// Complete an argument of a prompt or a template
    Complete(complete::Args),
    /// Browse and try the prompts in a web page
    Ui(ui::Args),
    /// Check the config: pins, settings, grants and clashes
    Validate(validate::Args),
    /// Show from a server's logs what is used, what fails, and for whom
    Usage(usage::Args),
    /// Set up MCP clients to use this server
    Connect(connect::Args),
    /// Write the prompts as the clients' own commands and skills
    Sync(sync::Args),
    /// Start a plugin project
    New(new::Args),
    /// Build a plugin project into one .wasm, and check it
    Build(build::Args),
    /// Make a plugin from a folder of prompt files
    Pack(pack::Args),
    #[command(flatten)]
    Author(author::Command),
    #[command(flatten)]
    Admin(admin::Command),
    /// Print the script that completes these commands in a shell
    Completions { shell: clap_complete::Shell },
}

pub fn main() -> ExitCode {
    process::with_full_stack(run_to_end)
}

fn run_to_end() -> ExitCode {
    let mut arguments = std::env::args_os().skip(1);
    if arguments.next().is_some_and(|it| it == compiler::COMMAND) {
        return compiler::main(arguments.filter_map(|it| it.into_string().ok()));
    }
    let cli = Cli::parse();
    logging::start(matches!(
        cli.command,
        Command::Build(_) | Command::Author(_) | Command::Admin(_)
    ));
    process::raise_open_file_limit();
    let outcome = runtime(&cli.command)
        .map_err(anyhow::Error::from)
        .and_then(|runtime| {
            let outcome = runtime.block_on(run(cli.command, &cli.global));
            // A compile or a read of the terminal may still hold a thread.
            runtime.shutdown_background();
            crate::source::wait_for_fetches();
            outcome
        });
    crate::telemetry::log::flush();
    outcome.unwrap_or_else(|error| {
        output::error(&error);
        let wrong_usage = error.is::<ConfigError>() || error.is::<Usage>();
        if wrong_usage {
            WRONG_USAGE.into()
        } else {
            ExitCode::FAILURE
        }
    })
}

async fn run(command: Command, global: &Global) -> anyhow::Result<ExitCode> {
    match command {
        Command::Serve(args) => serve::run(args, global).await,
        Command::List(args) => list::run(args, global).await,
        Command::Search(args) => search::run(args, global).await,
        Command::Ui(args) => ui::run(args, global).await,
        Command::Get(args) => get::run(args, global).await,
        Command::Read(args) => read::run(args, global).await,
        Command::Complete(args) => complete::run(args, global).await,
        Command::Validate(args) => validate::run(args, global).await,
        Command::Usage(args) => usage::run(args, global).await,
        Command::Connect(args) => connect::run(args, global).await,
        Command::Sync(args) => sync::run(args, global).await,
        Command::New(args) => new::run(args, global).await,
        Command::Build(args) => build::run(args, global).await,
        Command::Pack(args) => pack::run(args, global).await,
        Command::Author(command) => author::run(command, global).await,
        Command::Admin(command) => admin::run(command, global).await,
        Command::Completions { shell } => {
            // The generator panics if its writer fails, as a closed pipe does.
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "prompthost", &mut script);
            output::line(String::from_utf8(script)?.trim_end())?;
            Ok(ExitCode::SUCCESS)
        }
    }
}

fn runtime(command: &Command) -> std::io::Result<tokio::runtime::Runtime> {
    // Only a runtime with workers can go on serving others during one caller's long work.
    let has_callers = matches!(command, Command::Serve(args) if args.http.is_some())
        || matches!(command, Command::Ui(_));
    let mut builder = if *prompthost_core::CORES == 1 && !has_callers {
        tokio::runtime::Builder::new_current_thread()
    } else {
        long_work::MAKE_WAY.get_or_init(|| |work| tokio::task::block_in_place(work));
        tokio::runtime::Builder::new_multi_thread()
    };
    // Loading starts many threads, and each keeps the memory that it has freed until it ends.
    builder.thread_keep_alive(footprint::SETTLE / 2);
    builder.enable_all().build()
}
