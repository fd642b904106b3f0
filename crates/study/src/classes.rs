//! The classes of a study.

use foldhash::{HashMap, HashSet};
use serde::{Deserialize, Serialize};

use crate::{Id, Label, OrderedMap, clip::track_former};

/// The keys that classes get, in order. Commands use none of them.
const KEYS: &str = "1234567890qwertyuiopasdfghjklzxcvbnm";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Class {
    pub name: Label,
    #[serde(default)]
    pub key: Option<char>,
    #[serde(default)]
    pub definition: String,
    /// No longer offered. Labels that name it still count.
    #[serde(default)]
    pub retired: bool,
}

#[derive(Clone, Debug, PartialEq)]
struct Record {
    class: Class,
    /// Who added it.
    author: Id,
    former_names: Vec<Label>,
    /// Whether someone retired it, and did not just undo its adding.
    is_removed: bool,
}

/// Classes that have one name are one class. That is how they merge, and how two people can add the same one.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Classes {
    records: OrderedMap<Id, Record>,
    /// The record that stands for each name: the first that is not retired, if there is one.
    by_name: HashMap<Label, Id>,
}

impl Classes {
    pub const MAX: usize = 1000;

    pub(crate) fn set(&mut self, id: Id, class: Class, author: Id, is_undo: bool) {
        let new = || Record { class: class.clone(), author, former_names: Vec::new(), is_removed: false };
        let record = self.records.entry(id).or_insert_with(new);
        let names = [record.class.name.clone(), class.name.clone()];
        track_former(&mut record.former_names, Some(&names[0]).cloned(), Some(&names[1]).cloned(), is_undo);
        record.is_removed = class.retired && if record.class.retired { record.is_removed } else { !is_undo };
        record.class = class;
        for name in names {
            match self.named(&name).min_by_key(|(_, class)| class.retired) {
                Some((id, _)) => self.by_name.insert(name.clone(), id),
                None => self.by_name.remove(&name),
            };
        }
    }

    /// Every name that a class has or had.
    pub(crate) fn every_name(&self) -> impl Iterator<Item = &Label> {
        self.records.values().flat_map(|record| record.former_names.iter().chain([&record.class.name]))
    }

    /// Whether this class, or one that has merged with it, has or had this name in any letter case.
    pub(crate) fn answers_to(&self, id: Id, name: &Label) -> bool {
        let Some(own) = self.records.get(&id) else { return false };
        let merged = self.records.values().filter(|record| record.class.name == own.class.name);
        let mut names = [own].into_iter().chain(merged).flat_map(|it| it.former_names.iter().chain([&it.class.name]));
        names.any(|known| known.is_like(name))
    }

    fn was_ever_named(&self, id: Id, name: &Label) -> bool {
        self.records.get(&id).is_some_and(|record| record.class.name == *name || record.former_names.contains(name))
    }

    /// The class on offer that has this name, or else one that was renamed from it.
    pub(crate) fn successor_of(&self, name: &Label) -> Option<Id> {
        let renamed = || {
            let mut ids = self.records.keys().copied();
            ids.rfind(|&id| self.was_ever_named(id, name) && self.is_offered(id)).map(|id| self.canonical(id))
        };
        self.find(name).filter(|&id| self.is_offered(id)).or_else(renamed)
    }

    /// Whether a class that has or had this name was removed, and none is on offer in its place.
    pub(crate) fn was_removed(&self, name: &Label) -> bool {
        self.successor_of(name).is_none()
            && self.records.iter().any(|(&id, record)| record.is_removed && self.was_ever_named(id, name))
    }

    pub fn is_offered(&self, id: Id) -> bool {
        self.get(self.canonical(id)).is_some_and(|class| !class.retired)
    }

    /// Every record of this name.
    pub(crate) fn named<'a>(&'a self, name: &'a Label) -> impl Iterator<Item = (Id, &'a Class)> {
        self.all().filter(move |(_, class)| class.name == *name)
    }

    pub(crate) fn all(&self) -> impl Iterator<Item = (Id, &Class)> {
        self.records.iter().map(|(id, record)| (*id, &record.class))
    }

    pub fn get(&self, id: Id) -> Option<&Class> {
        self.records.get(&id).map(|record| &record.class)
    }

    pub(crate) fn author(&self, id: Id) -> Option<Id> {
        self.records.get(&id).map(|record| record.author)
    }

    pub(crate) fn len(&self) -> usize {
        self.records.len()
    }

    pub fn find(&self, name: &Label) -> Option<Id> {
        self.by_name.get(name).copied()
    }

    /// The id by which this class is listed.
    pub fn canonical(&self, id: Id) -> Id {
        self.get(id).and_then(|class| self.find(&class.name)).unwrap_or(id)
    }

    /// Those on offer, oldest first. Where two want one key, the older has it.
    pub fn offered(&self) -> Vec<(Id, Class)> {
        let mut taken = HashSet::default();
        let listed = self.all().filter(|(id, class)| !class.retired && self.canonical(*id) == *id);
        listed
            .map(|(id, class)| (id, Class { key: class.key.filter(|key| taken.insert(*key)), ..class.clone() }))
            .collect()
    }

    pub fn is_key(key: char) -> bool {
        KEYS.contains(key)
    }

    /// The key for a new class: its name if that is a key, and otherwise the first that is free.
    pub(crate) fn free_key(&self, name: &Label) -> Option<char> {
        let own = name.as_str().parse().ok().filter(|&key| Self::is_key(key));
        let is_free = |key: &char| self.all().all(|(_, class)| class.retired || class.key != Some(*key));
        own.into_iter().chain(KEYS.chars()).find(is_free)
    }

    /// Those on offer whose name or definition holds the text, best first and then in the order of their keys.
    pub fn search(&self, text: &str) -> Vec<(Id, Class)> {
        let text = text.trim().to_lowercase();
        let rank = |class: &Class| {
            let name = class.name.as_str().to_lowercase();
            let fits = [name == text, name.starts_with(&text), name.contains(&text)];
            fits.iter().position(|&fits| fits).or(class.definition.to_lowercase().contains(&text).then_some(3))
        };
        let mut found = self.offered();
        found.retain(|(_, class)| rank(class).is_some());
        found.sort_by_cached_key(|(_, class)| {
            (rank(class), class.key.and_then(|key| KEYS.find(key)).unwrap_or(KEYS.len()))
        });
        found
    }
}
