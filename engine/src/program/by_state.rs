//! A table over some states that can be walked without visiting those that nobody is in.

use crate::chart::StateIndex;

/// Entries in document order, found through one bit for each state.
#[derive(Debug)]
pub(crate) struct ByState<T> {
    pub groups: Vec<Group>,
    pub entries: Vec<T>,
}

/// The entries of 64 neighbouring states.
#[derive(Debug)]
pub(crate) struct Group {
    pub word: usize,
    pub states: u64,
    first: usize,
    ranks: [u8; 64],
}

impl<T> ByState<T> {
    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.groups.is_empty()
    }

    #[inline]
    pub(crate) fn entry(&self, group: &Group, bit: usize) -> &T {
        &self.entries[group.first + usize::from(group.ranks[bit % 64])]
    }

    pub(crate) fn get(&self, state: StateIndex) -> Option<&T> {
        let group = &self.groups
            [self.groups.binary_search_by_key(&(state.index() / 64), |group| group.word).ok()?];
        (group.states >> (state.index() % 64) & 1 == 1).then(|| self.entry(group, state.index()))
    }
}

/// The states must come in document order.
impl<T> FromIterator<(StateIndex, T)> for ByState<T> {
    fn from_iter<I: IntoIterator<Item = (StateIndex, T)>>(entries: I) -> ByState<T> {
        let mut table = ByState { groups: Vec::<Group>::new(), entries: Vec::new() };
        for (state, entry) in entries {
            let (word, bit, index) = (state.index() / 64, state.index() % 64, table.entries.len());
            if table.groups.last().is_none_or(|group| group.word != word) {
                table.groups.push(Group { word, states: 0, first: index, ranks: [0; 64] });
            }
            if let Some(group) = table.groups.last_mut() {
                group.states |= 1 << bit;
                group.ranks[bit] = (index - group.first) as u8;
            }
            table.entries.push(entry);
        }
        table
    }
}
