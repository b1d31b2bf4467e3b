//! Holds a plugin to the rules and to its cases, from loading it to the report.

use std::path::Path;

use prompthost_core::{
    declared::Flaw,
    model::{Manifest, Object, Wasm, text::quoted},
};
use prompthost_pack::Table;

use super::{
    cases::{Cases, Snapshots},
    failed_call::FailedCall,
    findings::Findings,
    fixtures::Fixtures,
    harness::Harness,
    report::{Identity, Report},
    rule::Rule,
    rules::{
        calls::{ON_ANSWERS, RuleRun},
        declared::{self, PLUGIN, undeclared_capabilities},
        files,
    },
    run_cases,
};
use crate::{sandbox::Plugin, source::Package};

/// Holds a plugin to every rule and to its author's cases. It fails only if the host itself does.
/// `path` is where the package was read from.
pub async fn check(
    name: &str,
    path: Option<&Path>,
    Package { wasm, account, .. }: &Package,
    cases: &Cases,
    snapshots: Snapshots,
) -> anyhow::Result<Report> {
    let fixtures = Fixtures::new(cases, cases.now)?;
    let mut findings = Findings::default();
    if let Some(account) = account {
        files::usable(account, &mut findings);
        if let Some(path) = path {
            files::proofread(path, &mut findings)?;
        }
    }
    let mut identity = Identity {
        name: name.to_owned(),
        version: None,
        sha256: wasm.digest().to_owned(),
    };
    let harness = match describe(&fixtures, name, wasm, cases, &mut findings).await {
        Some(plugin) => {
            identity.name.clone_from(&plugin.manifest().name);
            identity.version = Some(plugin.manifest().version.clone());
            admit(&fixtures, plugin, cases, &mut findings)
        }
        None => Err("it did not load".into()),
    };
    match harness {
        Ok(mut harness) => {
            harness.is_shared = Table::of(wasm).is_some();
            RuleRun::new(&harness, cases, &mut findings).run().await;
            run_cases::run(cases, &fixtures, wasm, &harness, snapshots, &mut findings).await;
            undeclared_capabilities(&harness, &mut findings);
        }
        Err(why) => {
            cases.skip_all(&why, &mut findings);
            ON_ANSWERS
                .iter()
                .for_each(|rule| findings.skip(*rule, PLUGIN, &why));
            findings.skip_untouched(Rule::ALL, &why);
        }
    }
    Ok(Report {
        library: account.clone(),
        ..findings.close(identity, &cases.allowed)
    })
}

/// Describes the plugin with no settings, and then with those of its cases.
async fn describe(
    fixtures: &Fixtures,
    name: &str,
    wasm: &Wasm,
    cases: &Cases,
    findings: &mut Findings,
) -> Option<Plugin> {
    let mut attempts = vec![("with no settings", Object::new())];
    if !cases.settings.is_empty() {
        attempts.push(("with the cases' settings", cases.settings.clone()));
    }
    let mut plugin = None;
    for (subject, settings) in attempts {
        let described = match fixtures.describe(name, wasm, &settings).await {
            Ok(described) => described,
            Err(error) => {
                findings.fail(Rule::Contract, PLUGIN, format!("{error:#}"));
                return None;
            }
        };
        findings.pass(Rule::Contract, PLUGIN);
        let fault = described.as_ref().err().map(FailedCall::explained);
        findings.judge(Rule::Describe, subject, fault);
        plugin = described.ok();
    }
    plugin
}

/// Checks the declarations. Fails with the reason that no call can be made.
fn admit(
    fixtures: &Fixtures,
    plugin: Plugin,
    cases: &Cases,
    findings: &mut Findings,
) -> Result<Harness, String> {
    let manifest = plugin.manifest().clone();
    let mounted = Harness::new(fixtures, plugin, &cases.settings);
    let flaw = mounted
        .as_ref()
        .err()
        .and_then(|error| error.downcast_ref::<Flaw>());
    declared::check(&manifest, flaw, findings);
    let is_flawed = flaw.is_some();
    mounted.map_err(|error| {
        if is_flawed {
            return "its declarations are invalid".into();
        }
        let error = error.to_string();
        let cause = error
            .rsplit_once(" (`settings` under")
            .map_or(&*error, |(cause, _)| cause);
        let advice = format!("{cause} (`[settings]` in the cases file)");
        if lacks_setting(&manifest, &cases.settings, cause) {
            advice
        } else {
            findings.fail(Rule::Cases, "the settings", advice);
            "its settings are invalid".into()
        }
    })
}

/// Whether the settings were refused for one that is absent, rather than for one that is wrong.
fn lacks_setting(manifest: &Manifest, given: &Object, cause: &str) -> bool {
    let mut declared = manifest.settings.iter().map(|setting| &setting.rules.name);
    declared.any(|name| {
        !given.contains_key(name) && cause.contains(&format!("{} is required", quoted(name)))
    })
}
