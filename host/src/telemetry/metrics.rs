//! Prometheus metrics. Every label is a plugin's name or one of a fixed set, whatever clients send.

use std::{
    collections::{BTreeMap, HashMap},
    fmt,
    time::Duration,
};

use parking_lot::Mutex;
use prometheus_client::{
    collector::Collector,
    encoding::{DescriptorEncoder, EncodeMetric, text},
    metrics::{MetricType, counter::ConstCounter, gauge::ConstGauge, histogram::Histogram},
    registry::Registry,
};

/// From a pooled call to the default time limit, in seconds.
const BUCKETS: [f64; 9] = [0.0001, 0.0005, 0.001, 0.005, 0.025, 0.1, 0.5, 2.5, 5.0];

/// By plugin, and under "" for calls that went to none.
#[derive(Default)]
pub struct Metrics(Mutex<HashMap<String, Series>>);

#[derive(Debug, Clone)]
struct Series {
    /// By method and outcome.
    calls: BTreeMap<(&'static str, &'static str), u64>,
    seconds: Histogram,
}

impl Default for Series {
    fn default() -> Self {
        Self {
            calls: BTreeMap::new(),
            seconds: Histogram::new(BUCKETS),
        }
    }
}

impl Metrics {
    pub fn count(&self, plugin: &str, method: &'static str, outcome: &'static str, time: Duration) {
        let mut plugins = self.0.lock();
        let series = match plugins.get_mut(plugin) {
            Some(series) => series,
            None => plugins.entry(plugin.to_owned()).or_default(),
        };
        *series.calls.entry((method, outcome)).or_default() += 1;
        series.seconds.observe(time.as_secs_f64());
    }

    /// The OpenMetrics text for these plugins, each with whether it is loaded.
    pub fn report<'a>(&self, plugins: impl Iterator<Item = (&'a str, bool)>) -> String {
        let all = self.0.lock();
        let row = |name: &str, up| (name.into(), up, all.get(name).cloned().unwrap_or_default());
        let rows = plugins
            .map(|(name, up)| row(name, Some(up)))
            .chain([row("", None)]);
        let mut registry = Registry::with_prefix("prompthost");
        registry.register_collector(Box::new(Report(rows.collect())));
        drop(all);
        let mut report = String::new();
        text::encode(&mut report, &registry).expect("writing to a string cannot fail");
        report
    }
}

/// Each plugin's name, whether it is loaded, and its calls.
#[derive(Debug)]
struct Report(Vec<(String, Option<bool>, Series)>);

impl Collector for Report {
    fn encode(&self, mut encoder: DescriptorEncoder) -> fmt::Result {
        let rows = || (self.0.iter()).map(|(name, up, series)| (("plugin", &**name), up, series));
        let help = "Whether the plugin is loaded.";
        let mut metric = encoder.encode_descriptor("plugin_up", help, None, MetricType::Gauge)?;
        for (plugin, up) in rows().filter_map(|(plugin, up, _)| Some((plugin, (*up)?))) {
            ConstGauge::new(i64::from(up)).encode(metric.encode_family(&[plugin])?)?;
        }
        let help = "Calls that have ended.";
        let mut metric = encoder.encode_descriptor("calls", help, None, MetricType::Counter)?;
        for (plugin, _, series) in rows() {
            for (&(method, outcome), &count) in &series.calls {
                let labels = [plugin, ("method", method), ("outcome", outcome)];
                ConstCounter::new(count).encode(metric.encode_family(&labels)?)?;
            }
        }
        let (name, help) = ("call_duration_seconds", "How long calls took.");
        let mut metric = encoder.encode_descriptor(name, help, None, MetricType::Histogram)?;
        for (plugin, _, series) in rows() {
            series.seconds.encode(metric.encode_family(&[plugin])?)?;
        }
        Ok(())
    }
}
