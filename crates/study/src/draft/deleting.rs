//! Deleting and restoring clips and recordings.

use foldhash::{HashMap, HashSet};

use super::{Draft, Obstacle};
use crate::{Change, Clip, Hash, Id, Presence, access::Role};

impl<'a> Draft<'a> {
    pub(super) fn set_presence(&mut self, clip: Id, presence: Presence) {
        self.push(Change::ClipPresenceSet { clip, presence });
    }

    /// Those of the targets that are wanted and that the author may delete or restore. It fails if that leaves out all.
    fn removable(&self, targets: &[Id], is_wanted: fn(&Clip) -> bool) -> Result<Vec<&'a Clip>, Obstacle> {
        let study = self.study;
        let mut clips: Vec<&Clip> =
            targets.iter().filter_map(|&id| study.clip(id)).filter(|it| is_wanted(it)).collect();
        let wanted = clips.len();
        clips.retain(|clip| study.may_remove(self.role, self.author, clip, Presence::Deleted));
        if clips.is_empty() && wanted > 0 { Err(Obstacle::NotOwn) } else { Ok(clips) }
    }

    /// The recordings that go when these clips do: those that are among them whole, and that keep no other clip.
    pub fn recordings_deleted_with(&self, targets: &[Id]) -> Vec<Hash> {
        let clips = || targets.iter().filter_map(|&id| self.study.clip(id)).filter(|clip| clip.is_present());
        let mut counts = HashMap::<Hash, usize>::default();
        clips().for_each(|clip| *counts.entry(clip.recording).or_default() += 1);
        let takes_recording = |clip: &&Clip| {
            let tape = self.study.tape_of(clip);
            self.role == Role::Owner && tape.is_whole(clip) && counts.remove(&clip.recording) == Some(tape.clips)
        };
        clips().filter(takes_recording).map(|clip| clip.recording).collect()
    }

    /// Returns how many it deletes.
    pub fn delete(&mut self, targets: &[Id]) -> Result<usize, Obstacle> {
        let clips = self.removable(targets, Clip::is_present)?;
        self.delete_both(&clips, self.recordings_deleted_with(targets));
        Ok(clips.len())
    }

    /// Puts a recording in the bin, with its clips.
    pub fn delete_recording(&mut self, recording: Hash) {
        let clips: Vec<&Clip> = self.study.clips().filter(|clip| clip.recording == recording).collect();
        self.delete_both(&clips, self.study.tape(recording).filter(|tape| tape.is_present()).map(|_| recording));
    }

    fn delete_both(&mut self, clips: &[&Clip], recordings: impl IntoIterator<Item = Hash> + Clone) {
        let going: HashSet<Hash> = recordings.clone().into_iter().collect();
        for clip in clips {
            let with_recording = going.contains(&clip.recording);
            self.set_presence(clip.id, if with_recording { Presence::DeletedWithRecording } else { Presence::Deleted });
        }
        for recording in recordings {
            self.push(Change::RecordingPresenceSet { recording, presence: Presence::Deleted });
        }
    }

    /// Returns how many it restores.
    pub fn restore(&mut self, targets: &[Id]) -> Result<usize, Obstacle> {
        let mut clips = self.removable(targets, Clip::is_deleted)?;
        clips.retain(|clip| self.role == Role::Owner || self.study.tape_of(clip).is_present());
        for clip in &clips {
            self.take_out_of_bin(clip.recording);
            self.set_presence(clip.id, Presence::Present);
        }
        Ok(clips.len())
    }

    /// Takes a recording out of the bin, with the clips that went with it.
    pub fn restore_recording(&mut self, recording: Hash) {
        self.take_out_of_bin(recording);
        let went_with_it =
            |clip: &&Clip| clip.recording == recording && clip.presence == Presence::DeletedWithRecording;
        self.study.all_clips().filter(went_with_it).for_each(|clip| self.set_presence(clip.id, Presence::Present));
    }

    /// Adding or restoring a clip would do this by itself, but could then not be undone exactly.
    pub(super) fn take_out_of_bin(&mut self, recording: Hash) {
        if self.role == Role::Owner && self.study.tape(recording).is_some_and(|tape| !tape.is_present()) {
            self.push(Change::RecordingPresenceSet { recording, presence: Presence::Present });
        }
    }
}
