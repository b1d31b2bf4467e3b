//! The rule about skills' manifests.

use prompthost_core::model::{Skill, SkillFile, sha256, text::quoted};

use super::calls::RuleRun;
use crate::{author::rule::Rule, sandbox::Interface};

impl RuleRun<'_> {
    pub(super) async fn skills(&mut self) {
        if !self.harness.validated.plugin.exports(Interface::Skills) {
            return;
        }
        let skills = match self.harness.skills().await {
            Ok(skills) => skills,
            Err(failed) => {
                return self.blame(
                    Rule::Skills,
                    "its list of skills",
                    "listing them",
                    &failed,
                    false,
                );
            }
        };
        for skill in &skills {
            let subject = format!("skill {}", quoted(&skill.uri));
            self.findings
                .judge(Rule::Skills, &subject, incomplete(skill));
            for file in skill.files.iter().flatten() {
                self.skill_file(&subject, file).await;
            }
            match self.harness.skill(&skill.uri).await {
                Ok(alone) if alone == *skill => {}
                Ok(_) => {
                    self.findings
                        .fail(Rule::Skills, subject, "it differs when asked for alone")
                }
                Err(failed) => {
                    self.blame(Rule::Skills, subject, "asking for it alone", &failed, false)
                }
            }
        }
    }

    async fn skill_file(&mut self, subject: &str, file: &SkillFile) {
        let uri = quoted(&file.uri);
        let reading = match self.harness.read(&file.uri).await {
            Ok(reading) => reading,
            Err(failed) => {
                return self.blame(
                    Rule::Skills,
                    subject,
                    format!("reading {uri}"),
                    &failed,
                    false,
                );
            }
        };
        let bytes = reading
            .contents
            .first()
            .map_or(&[][..], |contents| contents.body.as_bytes());
        let (size, digest) = (bytes.len() as u64, format!("sha256:{}", sha256(bytes)));
        if (size, &digest) != (file.size, &file.digest) {
            let listed = format!("{} bytes and {}", file.size, quoted(&file.digest));
            self.findings.fail(
                Rule::Skills,
                subject,
                format!("{uri} has {size} bytes and {digest}, but is listed with {listed}"),
            );
        }
    }
}

fn incomplete(skill: &Skill) -> Option<String> {
    let has_text = |key: &&str| {
        skill
            .front_matter
            .get(*key)
            .and_then(|value| value.as_str())
            .is_some_and(|text| !text.is_empty())
    };
    if let Some(key) = ["name", "description"]
        .into_iter()
        .find(|key| !has_text(key))
    {
        return Some(format!("its front matter has no `{key}`"));
    }
    let lacks_itself = skill
        .files
        .as_ref()
        .is_some_and(|files| files.iter().all(|file| file.uri != skill.uri));
    lacks_itself.then(|| "its SKILL.md is not among its files".into())
}
