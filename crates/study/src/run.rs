//! A participant's run of takes. It follows from their events alone, so it resumes on any device.

use std::collections::HashSet;

use crate::{
    Change, Clip, Cut, Draft, How, Id, Layer, Recording, Spoilt, Study, Tape, Verdict,
    plan::{Plan, Task},
};

/// A bad take is asked for again twice.
const TRIES: u32 = 3;

#[derive(Clone, Debug, PartialEq)]
pub struct Run {
    /// What to ask for now; `None` at the end.
    pub task: Option<Task>,
    pub is_practice: bool,
    /// Why the take before is being asked for again.
    pub retry: Option<Spoilt>,
    pub done: usize,
    pub total: usize,
    /// On how many more days they are asked to come back.
    pub sittings_after: u32,
    /// The last take, if it was a good one and came through this link.
    pub redoable: Option<Id>,
}

/// The class that a take's prompt asked for.
pub fn prompted(clip: &Clip) -> Option<Id> {
    match clip.opinion(&Layer::Prompt)?.verdict {
        Verdict::Class(class) => Some(class),
        _ => None,
    }
}

/// Whether a take that a participant has pulled came through the link that they pulled it with.
pub fn is_own_take(tape: &Tape) -> bool {
    !tape.participant.is_empty()
}

impl Run {
    /// A plan with several sittings asks for all its takes on each day, which then names the sitting.
    pub fn of(plan: &Plan, study: &Study, participant: Id, today: &str) -> Self {
        let is_earlier =
            |clip: &Clip| plan.sittings > 1 && study.tape(clip.recording).is_some_and(|tape| tape.sitting != today);
        let days = study
            .all_tapes()
            .filter(|tape| tape.author == participant && tape.sitting != today)
            .map(|tape| &tape.sitting);
        let sittings_left = plan.sittings.max(1).saturating_sub(if plan.sittings > 1 {
            days.collect::<HashSet<_>>().len() as u32
        } else {
            0
        });
        let (mut counts, mut practised, mut failures) = (foldhash::HashMap::<Id, u32>::default(), false, 0);
        let mut last = None;
        for clip in study.all_clips().filter(|clip| clip.author == participant && !is_earlier(clip)) {
            match clip.spoilt {
                Some(Spoilt::Practice) => practised = true,
                Some(Spoilt::Redone) => {}
                Some(_) if failures + 1 < TRIES => failures += 1,
                _ => {
                    failures = 0;
                    prompted(clip).inspect(|&class| *counts.entry(class).or_default() += 1);
                }
            }
            last = Some(clip);
        }
        // Round by round, so that someone who stops early has still given every label alike.
        let round = |round: u32| {
            let mut tasks: Vec<&Task> = plan.tasks.iter().collect();
            tasks.sort_by_cached_key(|task| Id::derived(&format!("{participant} {round} {}", task.class)));
            tasks.into_iter().map(move |task| (round, task))
        };
        let mut left: Vec<(u32, &Task)> = (0..plan.takes)
            .flat_map(round)
            .filter(|(round, task)| sittings_left > 0 && round >= counts.get(&task.class).unwrap_or(&0))
            .collect();
        // Someone who has watched a replay no longer knows only the text.
        left.sort_by_key(|(_, task)| task.title.starts_with(crate::writing::IMITATE));
        let practice = plan
            .tasks
            .iter()
            .find(|task| !task.idle)
            .filter(|_| !practised && !plan.classroom && !plan.signal.is_handwriting());
        let total = plan.tasks.len() * plan.takes as usize;
        Self {
            task: practice.or(left.first().map(|(_, task)| *task)).cloned(),
            is_practice: practice.is_some(),
            retry: last.and_then(|clip| clip.spoilt).filter(|_| failures > 0),
            done: total - left.len(),
            total,
            sittings_after: sittings_left.saturating_sub(1),
            redoable: last.filter(|clip| clip.spoilt.is_none() && is_own_take(study.tape_of(clip))).map(|clip| clip.id),
        }
    }
}

impl Draft<'_> {
    /// Adds the author's own take of a class.
    pub fn take(&mut self, recording: Recording, sitting: String, class: Id, spoilt: Option<Spoilt>) {
        let (hash, span) = (recording.hash, 0..recording.frames);
        self.push(Change::RecordingAdded { recording, participant: self.author.to_string(), sitting });
        let clip = self.add_clip(hash, span, Cut::Given, String::new());
        if spoilt.is_some() {
            self.push(Change::ClipSpoilt { clip, reason: spoilt });
        }
        self.label(clip, Layer::Prompt, Some(Verdict::Class(class)), How::Given);
    }
}
