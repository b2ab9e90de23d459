//! The flags that `run` and `test` share.

use botchart::script::Options;

/// The bots that scripts are played on.
#[derive(clap::Args)]
pub(crate) struct Cast {
    /// The seed of the bots' random numbers
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Play on a crowd, of which each bot must meet the expectations
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    bots: u32,
}

impl Cast {
    pub(crate) fn options(&self) -> Options {
        let mut options = Options::default();
        (options.seed, options.bots) = (self.seed, self.bots as usize);
        options
    }
}
