//! Prometheus metrics. Every label comes from the config, a plugin's manifest or a fixed set,
//! whatever clients send.

use std::{
    collections::{BTreeMap, HashMap},
    fmt,
    time::Duration,
};

use parking_lot::Mutex;
use prometheus_client::{
    collector::Collector,
    encoding::{DescriptorEncoder, EncodeMetric, text},
    metrics::{
        MetricType,
        counter::{ConstCounter, Counter},
        family::Family,
        gauge::{ConstGauge, Gauge},
        histogram::Histogram,
    },
    registry::Registry,
};

use super::{audit::Subject, prompt_counts::PromptCounts};
use crate::config::VersionName;

/// From a pooled call to the default time limit, in seconds.
const BUCKETS: [f64; 9] = [0.0001, 0.0005, 0.001, 0.005, 0.025, 0.1, 0.5, 2.5, 5.0];

#[derive(Default)]
pub struct Metrics {
    /// By plugin, and under "" for calls that went to none. The second of each is its canary's.
    plugins: Mutex<HashMap<String, [Series; 2]>>,
    refusals: Family<[(&'static str, u16); 1], Counter>,
    pub sessions: Population,
    pub connections: Population,
}

/// Things that open and close.
#[derive(Default)]
pub struct Population {
    open: Gauge,
    opened: Counter,
}

/// Counts as open until it is dropped.
pub struct Counted(Gauge);

impl Population {
    pub fn count(&self) -> Counted {
        self.opened.inc();
        self.open.inc();
        Counted(self.open.clone())
    }
}

impl Drop for Counted {
    fn drop(&mut self) {
        self.0.dec();
    }
}

#[derive(Debug, Clone)]
struct Series {
    /// By method and outcome.
    calls: BTreeMap<(&'static str, &'static str), u64>,
    seconds: Histogram,
    prompts: PromptCounts,
}

impl Default for Series {
    fn default() -> Self {
        Self {
            calls: BTreeMap::new(),
            seconds: Histogram::new(BUCKETS),
            prompts: PromptCounts::default(),
        }
    }
}

impl Metrics {
    pub fn count(
        &self,
        subject: Option<&Subject>,
        method: &'static str,
        outcome: &'static str,
        time: Duration,
    ) {
        let (plugin, is_canary) = subject.map_or(("", false), |it| (it.plugin, it.is_canary));
        let mut plugins = self.plugins.lock();
        let versions = match plugins.get_mut(plugin) {
            Some(versions) => versions,
            None => plugins.entry(plugin.to_owned()).or_default(),
        };
        let series = &mut versions[usize::from(is_canary)];
        *series.calls.entry((method, outcome)).or_default() += 1;
        series.seconds.observe(time.as_secs_f64());
        if let Some(prompt) = subject.filter(|it| it.is_prompt && method != "completion/complete") {
            series.prompts.count(prompt, outcome);
        }
    }

    /// Counts an HTTP request that was turned away with this status.
    pub fn refused(&self, status: u16) {
        self.refusals.get_or_create(&[("status", status)]).inc();
    }

    /// The OpenMetrics text for these plugins, each with whether it is loaded.
    pub fn report(&self, plugins: impl Iterator<Item = (VersionName, bool)>) -> String {
        let all = self.plugins.lock();
        let row = |name: VersionName, up| {
            let series = all
                .get(&name.plugin)
                .map(|it| it[usize::from(name.is_canary)].clone());
            (name, up, series.unwrap_or_default())
        };
        let rows = plugins.map(|(name, up)| row(name, Some(up)));
        let rows = rows
            .chain([row(VersionName::new("", false), None)])
            .collect();
        drop(all);
        let mut registry = Registry::with_prefix("prompthost");
        registry.register_collector(Box::new(Report(rows)));
        registry.register(
            "refusals",
            "HTTP requests that were turned away",
            self.refusals.clone(),
        );
        for (name, it) in [
            ("sessions", &self.sessions),
            ("connections", &self.connections),
        ] {
            registry.register(name, format!("The {name} that are open"), it.open.clone());
            registry.register(
                format!("{name}_opened"),
                format!("The {name} that have been opened"),
                it.opened.clone(),
            );
        }
        let mut report = String::new();
        text::encode(&mut report, &registry).expect("writing to a string cannot fail");
        report
    }
}

/// Each plugin's name, whether it is loaded, and its calls.
#[derive(Debug)]
struct Report(Vec<(VersionName, Option<bool>, Series)>);

/// Only a canary has the label `canary`, so that starting one changes no other series.
fn labels<'a>(name: &'a VersionName, others: &[(&'a str, &'a str)]) -> Vec<(&'a str, &'a str)> {
    let canary = name.is_canary.then_some(("canary", "true"));
    [&[("plugin", &*name.plugin)], canary.as_slice(), others].concat()
}

impl Collector for Report {
    fn encode(&self, mut encoder: DescriptorEncoder) -> fmt::Result {
        let help = "Whether the plugin is loaded.";
        let mut metric = encoder.encode_descriptor("plugin_up", help, None, MetricType::Gauge)?;
        for (name, up) in self
            .0
            .iter()
            .filter_map(|(name, up, _)| Some((name, (*up)?)))
        {
            ConstGauge::new(i64::from(up)).encode(metric.encode_family(&labels(name, &[]))?)?;
        }
        let help = "Calls that have ended.";
        let mut metric = encoder.encode_descriptor("calls", help, None, MetricType::Counter)?;
        for (name, _, series) in &self.0 {
            for (&(method, outcome), &count) in &series.calls {
                let labels = labels(name, &[("method", method), ("outcome", outcome)]);
                ConstCounter::new(count).encode(metric.encode_family(&labels)?)?;
            }
        }
        let (name, help) = ("prompt_calls", "Calls that asked for a prompt.");
        let mut metric = encoder.encode_descriptor(name, help, None, MetricType::Counter)?;
        for (name, _, series) in &self.0 {
            for (own, count) in series.prompts.rows() {
                ConstCounter::new(count).encode(metric.encode_family(&labels(name, &own))?)?;
            }
        }
        let (name, help) = ("call_duration_seconds", "How long calls took.");
        let mut metric = encoder.encode_descriptor(name, help, None, MetricType::Histogram)?;
        for (name, _, series) in &self.0 {
            series
                .seconds
                .encode(metric.encode_family(&labels(name, &[]))?)?;
        }
        Ok(())
    }
}
