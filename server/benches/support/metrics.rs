//! Reads a tenhertz server's `/metrics`.

use anyhow::Result;

use super::Process;

/// How many ticks took at most each of some lengths, in milliseconds.
#[derive(Clone, Default)]
pub struct TickTimes(Vec<(f64, f64)>);

impl Process {
    pub async fn get(&self, path: &str) -> Result<String> {
        let url = self.url(path);
        let agent = ureq::Agent::config_builder().proxy(None).build().new_agent();
        let get = move || Ok(agent.get(url).call()?.body_mut().read_to_string()?);
        tokio::task::spawn_blocking(get).await?
    }

    /// The value of one series, or 0 if it has none yet.
    pub async fn metric(&self, series: &str) -> Result<f64> {
        let text = self.get("/metrics").await?;
        let value = text.lines().find_map(|line| line.strip_prefix(series)?.strip_prefix(' '));
        Ok(value.unwrap_or("0").parse()?)
    }

    /// The game thread's work in each tick so far.
    pub async fn tick_times(&self) -> Result<TickTimes> {
        let text = self.get("/metrics").await?;
        let buckets = text.lines().filter_map(|line| {
            let bucket = line.strip_prefix(r#"tenhertz_tick_seconds_bucket{le=""#)?;
            let (seconds, count) = bucket.split_once(r#""} "#)?;
            Some((seconds.parse::<f64>().ok()? * 1000.0, count.parse().ok()?))
        });
        Ok(TickTimes(buckets.collect()))
    }
}

impl TickTimes {
    pub fn since(self, earlier: &Self) -> Self {
        self.combine(earlier, -1.0)
    }

    pub fn and(self, more: &Self) -> Self {
        if self.0.is_empty() { more.clone() } else { self.combine(more, 1.0) }
    }

    fn combine(mut self, other: &Self, sign: f64) -> Self {
        self.0.iter_mut().zip(&other.0).for_each(|(ours, theirs)| ours.1 += sign * theirs.1);
        self
    }

    /// The least of the lengths that `share` of the ticks did not exceed.
    pub fn at_most(&self, share: f64) -> f64 {
        let all = self.0.last().map_or(0.0, |(_, count)| *count);
        self.0.iter().find(|(_, count)| *count >= share * all).map_or(f64::NAN, |(ms, _)| *ms)
    }
}
