//! The watched bot's queries, as they last came out.

use std::sync::Arc;

use botchart::{BotId, Crowd, Ranking};

use crate::arena::{Arena, CharacterId};

/// A trace has only the queries of its own tick, and most ticks ask none. So each is kept while its state is active.
#[derive(Clone, Default)]
pub(crate) struct Rankings {
    of: Option<(CharacterId, BotId)>,
    latest: Vec<Arc<Ranking>>,
}

impl Rankings {
    pub(crate) fn note(&mut self, watched: Option<(CharacterId, &Crowd<Arena>, BotId)>) {
        let of = watched.map(|(character, _, bot)| (character, bot));
        if std::mem::replace(&mut self.of, of) != of {
            self.latest.clear();
        }
        let Some((_, crowd, bot)) = watched else { return };
        for ranking in crowd.trace().filter(|it| it.bot == bot).iter().flat_map(|it| it.rankings())
        {
            self.latest.retain(|old| old.origin != ranking.origin);
            self.latest.push(Arc::new(ranking));
        }
        self.latest.retain(|ranking| crowd.is_active(bot, ranking.state).unwrap_or(false));
        self.latest.sort_by(|a, b| a.query.cmp(&b.query));
    }

    pub(crate) fn of(&self, character: CharacterId) -> impl Iterator<Item = &Ranking> {
        let is_watched = self.of.is_some_and(|(watched, _)| watched == character);
        self.latest.iter().filter(move |_| is_watched).map(|ranking| &**ranking)
    }
}
