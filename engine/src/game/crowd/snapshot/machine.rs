//! The machine that a snapshot holds, for a tool that has nothing else.

use super::{Content, Snapshot, files};
use crate::compile::check::Purpose;
use crate::{Error, Machine};

impl Snapshot {
    /// Its main file is called after the machine.
    pub(crate) fn machine(&self) -> Result<Machine, Error> {
        let bad = |cause: String| Error::BadSnapshot(cause);
        let mut texts: Vec<(String, String)> = match &self.content {
            Content::Current(crowd) if crowd.states.is_empty() => Vec::new(),
            Content::Current(crowd) => (0..).map(files::name).zip(crowd.files.clone()).collect(),
            Content::Version1(crowd) => crowd.files.clone(),
        };
        let build = |texts: &[(String, String)]| {
            let main =
                texts.first().ok_or_else(|| bad("it is compact, and holds no machine".into()))?;
            let sources = std::collections::BTreeMap::from_iter(texts.iter().cloned());
            let built = Machine::build(&main.0, &sources, Purpose::Restore);
            built
                .map(|it| it.0)
                .map_err(|problems| bad(format!("its machine does not load:\n{problems}")))
        };
        let machine = build(&texts)?;
        if matches!(self.content, Content::Version1(_)) {
            return Ok(machine);
        }
        texts[0].0 = format!("{}.json", machine.name().replace(['/', '\\'], "-"));
        Ok(build(&texts).unwrap_or(machine))
    }
}
