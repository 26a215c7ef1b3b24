//! Trains networks on one split of the data, and lets each play the teacher.

use referee_bots::effort::cpu_time;
use referee_learn::{Architecture, Epoch};
use serde::Serialize;

use super::teacher::Teacher;
use super::training::{EpochJson, Training, best};
use crate::destination::{self, Destination};
use crate::error::{Context, Result};
use crate::interrupt;
use crate::output::note;
use crate::stats::Score;

/// One network, at its best epoch.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Assessment {
    pub architecture: String,
    pub parameters: usize,
    pub cpu_seconds: f64,
    #[serde(flatten)]
    pub best: EpochJson,
    /// Against the teacher.
    #[serde(flatten)]
    pub score: Score,
}

/// `examiner` is the teacher, and the number of games against it. The model is kept in `file`.
pub fn assess(
    training: &Training,
    architecture: Architecture,
    examiner: Option<(&Teacher, u64)>,
    file: Option<&Destination>,
) -> Result<Assessment> {
    let began = cpu_time();
    let trainer = training.train(architecture, |_, Epoch { epoch, test_accuracy, .. }| {
        if !training.quiet {
            note!("{architecture}, epoch {epoch}: test accuracy {test_accuracy:.1}%");
        }
        Ok(())
    })?;
    let cpu_seconds = (cpu_time() - began).as_secs_f64();
    let (best, network) = best(&trainer)?;
    file.map_or(Ok(()), |file| file.replace(&network.to_bytes()))?;
    interrupt::check()?;
    let mut score = Score::default();
    if let Some((teacher, games)) = examiner {
        let model = tempfile::NamedTempFile::new().system("cannot make a temporary file")?;
        destination::write_file(model.path(), &network.to_bytes())?;
        score = teacher.examine(model.path(), games)?;
    }
    let parameters = network.parameter_count();
    Ok(Assessment {
        architecture: architecture.to_string(),
        parameters,
        cpu_seconds,
        best: (*best).into(),
        score,
    })
}
