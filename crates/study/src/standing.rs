//! What a clip's layers of labels come to: for an annotator, and for training and export.

use serde::{Deserialize, Serialize};

use crate::{BACKGROUND, Clip, Cut, Id, Layer, Opinion, OrderedMap, Study, Verdict};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Viewer {
    pub person: Id,
    /// As in a review: the rules hide nothing.
    pub sees_all: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum State {
    Unlabelled,
    Labelled,
    Nothing,
    Unusable,
    NeedsReview,
    Accepted,
}

impl State {
    pub const ALL: [Self; 6] =
        [Self::Unlabelled, Self::Labelled, Self::Nothing, Self::Unusable, Self::NeedsReview, Self::Accepted];

    pub fn name(self) -> &'static str {
        ["unlabelled", "labelled", "nothing here", "unusable", "needs review", "accepted"][self as usize]
    }
}

/// A clip as one viewer sees it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Standing {
    pub state: State,
    /// The review's, or else the viewer's own, or else that of most others.
    pub verdict: Option<Verdict>,
    pub disagreement: bool,
}

/// Which labels training or an export uses. A model's suggestion never counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Basis {
    #[default]
    Settled,
    Reviewed,
    Prompts,
    Annotator(Id),
}

impl Study {
    pub fn shows(&self, viewer: Viewer, clip: &Clip) -> bool {
        let private = clip.cut == Cut::Drawn && self.rules.overlaps(&clip.recording.0);
        viewer.sees_all || !private || clip.author == viewer.person
    }

    /// Whether nothing but their own label of this clip may be shown to the viewer.
    pub fn is_sealed(&self, viewer: Viewer, clip: Id) -> bool {
        !viewer.sees_all && self.rules.overlaps(&clip.0)
    }

    /// What the viewer may know of a label.
    pub fn seen(&self, viewer: Viewer, clip: Id, layer: &Layer, verdict: Verdict) -> Option<Verdict> {
        match layer {
            Layer::Annotator(person) if *person == viewer.person => Some(verdict),
            _ if self.is_sealed(viewer, clip) => None,
            Layer::Annotator(_) if self.rules.blind && !viewer.sees_all => Some(Verdict::Hidden),
            _ => Some(verdict),
        }
    }

    pub fn shows_remarks_of(&self, viewer: Viewer, clip: Id, author: Id) -> bool {
        self.seen(viewer, clip, &Layer::Annotator(author), Verdict::Nothing) == Some(Verdict::Nothing)
    }

    /// The labels that the viewer may know of, each with its verdict as they see it and merged classes as one.
    pub fn opinions<'a>(
        &'a self,
        viewer: Viewer,
        clip: &'a Clip,
    ) -> impl Iterator<Item = (&'a Opinion, Verdict)> + Clone {
        clip.opinions.iter().filter_map(move |opinion| {
            Some(match self.seen(viewer, clip.id, &opinion.layer, opinion.verdict)? {
                Verdict::Class(class) => (opinion, Verdict::Class(self.classes.canonical(class))),
                verdict => (opinion, verdict),
            })
        })
    }

    fn in_layer(&self, viewer: Viewer, clip: &Clip, layer: &Layer) -> Option<Verdict> {
        self.opinions(viewer, clip).find(|(opinion, _)| opinion.layer == *layer).map(|(_, verdict)| verdict)
    }

    /// The annotators' labels, or without any the imported ones.
    fn votes(&self, viewer: Viewer, clip: &Clip) -> (Vec<Verdict>, &'static str) {
        let among = |counts: fn(&Layer) -> bool| -> Vec<Verdict> {
            self.opinions(viewer, clip)
                .filter(|(opinion, _)| counts(&opinion.layer))
                .map(|(_, verdict)| verdict)
                .collect()
        };
        match among(|layer| matches!(layer, Layer::Annotator(_))) {
            votes if votes.is_empty() => (among(|layer| matches!(layer, Layer::Imported(_))), "imported"),
            votes => (votes, "annotators"),
        }
    }

    pub fn standing(&self, viewer: Viewer, clip: &Clip) -> Standing {
        let (votes, _) = self.votes(viewer, clip);
        let mut known = votes.iter().filter(|&&vote| vote != Verdict::Hidden);
        let disagreement = known.next().is_some_and(|first| known.any(|other| other != first));
        let doubted = clip.remarks.iter().any(|it| it.doubt && self.shows_remarks_of(viewer, clip.id, it.author));
        let review = self.in_layer(viewer, clip, &Layer::Review);
        let own = || self.in_layer(viewer, clip, &Layer::Annotator(viewer.person));
        let verdict = review.or_else(own).or_else(|| majority(&votes));
        let state = match verdict {
            _ if review.is_some() => State::Accepted,
            _ if disagreement || doubted => State::NeedsReview,
            Some(Verdict::Nothing) => State::Nothing,
            Some(Verdict::Unusable) => State::Unusable,
            Some(_) => State::Labelled,
            None if clip.spoilt.is_some() => State::Unusable,
            None => State::Unlabelled,
        };
        Standing { state, verdict, disagreement }
    }

    /// The verdict that counts, and whose it is. A spoilt take counts only once a review has passed it.
    pub fn verdict_by(&self, basis: Basis, clip: &Clip) -> Option<(Verdict, &'static str)> {
        let viewer = Viewer { person: Id::default(), sees_all: true };
        let by = |layer: Layer, name| Some((self.in_layer(viewer, clip, &layer)?, name));
        match basis {
            Basis::Settled | Basis::Reviewed if clip.opinion(&Layer::Review).is_some() => by(Layer::Review, "review"),
            _ if clip.spoilt.is_some() => None,
            Basis::Reviewed => None,
            Basis::Prompts => by(Layer::Prompt, "prompt"),
            Basis::Annotator(person) => by(Layer::Annotator(person), "annotator"),
            Basis::Settled => match self.votes(viewer, clip) {
                (votes, _) if votes.is_empty() => by(Layer::Prompt, "prompt"),
                (votes, whose) => Some((majority(&votes)?, whose)),
            },
        }
    }

    /// A verdict as the label in a data set; empty if it gives none.
    pub fn text_of(&self, verdict: Verdict) -> &str {
        match verdict {
            Verdict::Class(class) => self.classes.get(class).map_or("", |class| class.name.as_str()),
            Verdict::Nothing => BACKGROUND,
            Verdict::Unusable | Verdict::Hidden => "",
        }
    }

    /// Empty if the clip has none that counts.
    pub fn label_by(&self, basis: Basis, clip: &Clip) -> &str {
        self.verdict_by(basis, clip).map_or("", |(verdict, _)| self.text_of(verdict))
    }

    /// A verdict as a page shows it.
    pub fn words_for(&self, verdict: Verdict) -> &str {
        match verdict {
            Verdict::Class(_) => self.text_of(verdict),
            Verdict::Nothing => "nothing here",
            Verdict::Unusable => "unusable",
            Verdict::Hidden => "labelled by another",
        }
    }

    /// Completes the sentence "The labels are".
    pub fn describe(&self, basis: Basis) -> String {
        match basis {
            Basis::Settled => "the review's, or else most annotators', or else the imported ones or the prompts".into(),
            Basis::Reviewed => "only those that a review accepted".into(),
            Basis::Prompts => "the prompts".into(),
            Basis::Annotator(person) => format!("only those of {}", self.name_of(&Layer::Annotator(person))),
        }
    }

    /// Everyone who has a name or a label.
    pub fn annotators(&self) -> Vec<Id> {
        let mut people: OrderedMap<Id, ()> = self.names.keys().map(|&person| (person, ())).collect();
        for opinion in self.clips().flat_map(|clip| &clip.opinions) {
            if let Layer::Annotator(person) = opinion.layer {
                people.insert(person, ());
            }
        }
        people.into_keys().collect()
    }
}

/// What more than half say.
fn majority(votes: &[Verdict]) -> Option<Verdict> {
    votes.iter().copied().find(|vote| 2 * votes.iter().filter(|other| *other == vote).count() > votes.len())
}
