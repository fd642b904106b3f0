//! Changing the classes, the plan and the rules.

use super::Draft;
use crate::{BACKGROUND, Change, Class, Id, Label, Rules, Verdict, plan::Plan};

impl Draft<'_> {
    /// The class of this name, which is added if none is on offer.
    pub fn class(&mut self, name: &Label) -> Id {
        self.classes.find(name).filter(|&id| self.classes.is_offered(id)).unwrap_or_else(|| {
            let id = (self.new_id)();
            let key = self.classes.free_key(name);
            let class = Class { name: name.clone(), key, definition: String::new(), retired: false };
            self.push(Change::ClassSet { id, class });
            id
        })
    }

    /// For a name that a person has just given.
    pub fn verdict(&mut self, label: &Label) -> Verdict {
        if label.as_str() == BACKGROUND { Verdict::Nothing } else { Verdict::Class(self.class(label)) }
    }

    /// For a name from a file or a model, which knows nothing of renames since.
    pub(super) fn verdict_after_renames(&mut self, label: &Label) -> Verdict {
        let renamed = self.classes.successor_of(label).filter(|_| label.as_str() != BACKGROUND);
        renamed.map_or_else(|| self.verdict(label), Verdict::Class)
    }

    /// Changes a class. If it takes another's name, it merges into that one. If it takes another's key, they swap.
    pub fn edit_class(&mut self, id: Id, mut class: Class) {
        let Some(old) = self.classes.get(id).cloned() else { return };
        let others = self.classes.offered().into_iter().filter(|(_, other)| other.name != old.name);
        for (other_id, other) in others {
            if other.name == class.name {
                class = other;
                break;
            } else if class.key != old.key && class.key.is_some() && other.key == class.key {
                self.set_class(other_id, Class { key: old.key, ..other });
            }
        }
        self.set_class(id, class);
    }

    fn set_class(&mut self, id: Id, class: Class) {
        let name = self.classes.get(id).expect("it was just listed").name.clone();
        let merged: Vec<Id> = self.classes.named(&name).map(|(id, _)| id).collect();
        merged.into_iter().for_each(|id| self.push(Change::ClassSet { id, class: class.clone() }));
    }

    /// Stores a plan whose [`Plan::check_labels`] has passed. It cannot be undone, since participants may have seen it.
    ///
    /// A new prompt gets the class of its name, and a renamed one renames its class.
    pub fn set_plan(&mut self, mut plan: Plan) {
        self.is_undoable = false;
        let study = self.study;
        let old_tasks = || study.plan.iter().flat_map(|old| &old.tasks);
        let label = |title: &String| Label::try_from(title.clone()).expect("it was checked");
        for task in &plan.tasks {
            let is_renamed = old_tasks().any(|old| old.class == task.class && old.title != task.title);
            // By the names from before this plan, so that two prompts can swap theirs.
            for (id, class) in study
                .classes
                .get(task.class)
                .filter(|_| is_renamed)
                .into_iter()
                .flat_map(|class| study.classes.named(&class.name))
            {
                self.push(Change::ClassSet {
                    id,
                    class: Class { name: label(&task.title), retired: false, ..class.clone() },
                });
            }
        }
        for task in plan.tasks.iter_mut().filter(|task| old_tasks().all(|old| old.class != task.class)) {
            task.class = self.class(&label(&task.title));
        }
        self.push(Change::PlanSet(Box::new(plan)));
    }

    /// Gives a study that has just got its second annotator an overlap. Returns whether it did.
    pub fn form_team(&mut self) -> bool {
        self.is_undoable = false;
        if !self.study.has_chosen_rules {
            self.push(Change::RulesSet(Rules::FOR_A_TEAM));
        }
        !self.study.has_chosen_rules
    }
}
