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
    metrics::{MetricType, histogram::Histogram},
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
        let plugins = plugins.map(|(name, up)| (name, Some(up)));
        let all = self.0.lock();
        let rows = plugins.chain([("", None)]).map(|(plugin, up)| Row {
            plugin: plugin.to_owned(),
            up,
            series: all.get(plugin).cloned().unwrap_or_default(),
        });
        let mut registry = Registry::with_prefix("prompthost");
        registry.register_collector(Box::new(Report(rows.collect())));
        drop(all);
        let mut report = String::new();
        text::encode(&mut report, &registry).expect("writing to a string cannot fail");
        report
    }
}

#[derive(Debug)]
struct Report(Vec<Row>);

#[derive(Debug)]
struct Row {
    plugin: String,
    up: Option<bool>,
    series: Series,
}

impl Collector for Report {
    fn encode(&self, mut encoder: DescriptorEncoder) -> fmt::Result {
        let mut metric = encoder.encode_descriptor(
            "plugin_up",
            "Whether the plugin is loaded.",
            None,
            MetricType::Gauge,
        )?;
        for Row { plugin, up, .. } in &self.0 {
            if let Some(up) = up {
                metric
                    .encode_family(&[("plugin", plugin.as_str())])?
                    .encode_gauge(&i64::from(*up))?;
            }
        }
        let mut metric = encoder.encode_descriptor(
            "calls",
            "Calls that have ended.",
            None,
            MetricType::Counter,
        )?;
        for Row { plugin, series, .. } in &self.0 {
            for ((method, outcome), count) in &series.calls {
                let labels = [
                    ("plugin", plugin.as_str()),
                    ("method", method),
                    ("outcome", outcome),
                ];
                metric
                    .encode_family(&labels)?
                    .encode_counter::<[(&str, &str); 0], _, u64>(count, None)?;
            }
        }
        let mut metric = encoder.encode_descriptor(
            "call_duration_seconds",
            "How long calls took.",
            None,
            MetricType::Histogram,
        )?;
        for Row { plugin, series, .. } in &self.0 {
            series
                .seconds
                .encode(metric.encode_family(&[("plugin", plugin.as_str())])?)?;
        }
        Ok(())
    }
}
