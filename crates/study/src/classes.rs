//! The classes of a study.

use foldhash::{HashMap, HashSet};
use serde::{Deserialize, Serialize};

use crate::{Id, Label, OrderedMap};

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

/// Classes that have one name are one class. That is how they merge, and how two people can add the same one.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Classes {
    /// Each with whoever added it.
    records: OrderedMap<Id, (Class, Id)>,
    /// The record that stands for each name: the first that is not retired, if there is one.
    by_name: HashMap<Label, Id>,
}

impl Classes {
    pub const MAX: usize = 1000;

    pub(crate) fn set(&mut self, id: Id, class: Class, author: Id) {
        let old = self.records.get(&id).map(|(old, author)| (old.name.clone(), *author));
        let name = class.name.clone();
        self.records.insert(id, (class, old.as_ref().map_or(author, |old| old.1)));
        for name in old.map(|old| old.0).into_iter().chain([name]) {
            match self.named(&name).min_by_key(|(_, class)| class.retired) {
                Some((id, _)) => self.by_name.insert(name.clone(), id),
                None => self.by_name.remove(&name),
            };
        }
    }

    /// Every record of this name.
    pub(crate) fn named<'a>(&'a self, name: &'a Label) -> impl Iterator<Item = (Id, &'a Class)> {
        self.all().filter(move |(_, class)| class.name == *name)
    }

    pub(crate) fn all(&self) -> impl Iterator<Item = (Id, &Class)> {
        self.records.iter().map(|(id, (class, _))| (*id, class))
    }

    pub fn get(&self, id: Id) -> Option<&Class> {
        self.records.get(&id).map(|(class, _)| class)
    }

    pub(crate) fn author(&self, id: Id) -> Option<Id> {
        self.records.get(&id).map(|(_, author)| *author)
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
        let listed = self.records.iter().filter(|(id, (class, _))| !class.retired && self.canonical(**id) == **id);
        listed
            .map(|(id, (class, _))| (*id, Class { key: class.key.filter(|key| taken.insert(*key)), ..class.clone() }))
            .collect()
    }

    pub fn is_key(key: char) -> bool {
        KEYS.contains(key)
    }

    /// The key for a new class: its name if that is a key, and otherwise the first that is free.
    pub(crate) fn free_key(&self, name: &Label) -> Option<char> {
        let own = name.as_str().parse().ok().filter(|&key| Self::is_key(key));
        let is_free = |key: &char| self.records.values().all(|(class, _)| class.retired || class.key != Some(*key));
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
