//! The `git` interface. The user's own git answers, with arguments that are all the host's.
//!
//! No answer is filtered as text. Git first lists the files of an answer, and if `scope` hides any,
//! it is asked again without them.

mod command;
mod diff;
mod diff_output;
mod history;
mod paths;
mod scope;
pub mod session;
mod status;

use prompthost_wit::git;

use self::command::Result;
use super::state::State;

impl git::Host for State {
    async fn get_status(
        &mut self,
        folder: String,
        layout: Option<git::StatusLayout>,
    ) -> Result<git::Status> {
        self.git
            .repository(&self.plugin, folder)
            .await?
            .status(layout)
            .await
    }

    async fn get_diff(&mut self, folder: String, query: git::DiffQuery) -> Result<git::Diff> {
        self.git
            .repository(&self.plugin, folder)
            .await?
            .diff(query)
            .await
    }

    async fn get_log(&mut self, folder: String, query: git::LogQuery) -> Result<Vec<git::Commit>> {
        self.git
            .repository(&self.plugin, folder)
            .await?
            .log(query)
            .await
    }

    async fn get_commit(&mut self, folder: String, revision: String) -> Result<git::Commit> {
        self.git
            .repository(&self.plugin, folder)
            .await?
            .commit(&revision)
            .await
    }

    async fn resolve(&mut self, folder: String, revision: String, short: bool) -> Result<String> {
        self.git
            .repository(&self.plugin, folder)
            .await?
            .id_of(&revision, short)
            .await
    }

    async fn current_branch(&mut self, folder: String) -> Result<Option<String>> {
        self.git
            .repository(&self.plugin, folder)
            .await?
            .current_branch()
            .await
    }

    async fn branches(&mut self, folder: String) -> Result<Vec<String>> {
        self.git
            .repository(&self.plugin, folder)
            .await?
            .branches()
            .await
    }
}
