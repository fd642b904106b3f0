//! What a clip's layers of labels come to: for an annotator, and for training and export.

use serde::{Deserialize, Serialize};

use crate::{BACKGROUND, Clip, Cut, How, Id, Layer, Opinion, OrderedMap, Study, Verdict};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Viewer {
    pub person: Id,
    pub sight: Sight,
}

/// What someone sees of the clips in the overlap. Each includes the one before.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Sight {
    /// An annotator's: only their own labels.
    #[default]
    Own,
    /// For those who take turns at one browser, where anyone can review.
    Reviews,
    /// A shared study's owner's: that others have labelled a clip, though not how.
    Progress,
    /// As in a review: the rules hide nothing anywhere.
    All,
}

impl Viewer {
    /// Nobody in particular, who sees everything.
    pub const ALL: Self = Self { person: Id([0; 12]), sight: Sight::All };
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
        viewer.sight == Sight::All || !private || clip.author == viewer.person
    }

    /// Whether the viewer is to label this clip unaided.
    pub fn is_sealed(&self, viewer: Viewer, clip: Id) -> bool {
        viewer.sight < Sight::All && self.rules.overlaps(&clip.0)
    }

    /// What the viewer may know of a label.
    pub fn seen(&self, viewer: Viewer, clip: Id, layer: &Layer, verdict: Verdict) -> Option<Verdict> {
        match layer {
            Layer::Annotator(person) if *person == viewer.person => Some(verdict),
            Layer::Review if viewer.sight >= Sight::Reviews => Some(verdict),
            Layer::Annotator(_) if self.is_sealed(viewer, clip) => {
                (viewer.sight == Sight::Progress).then_some(Verdict::Hidden)
            }
            _ if self.is_sealed(viewer, clip) => None,
            Layer::Annotator(_) if self.rules.blind && viewer.sight < Sight::All => Some(Verdict::Hidden),
            _ => Some(verdict),
        }
    }

    /// With merged classes as one.
    pub fn canonical(&self, verdict: Verdict) -> Verdict {
        if let Verdict::Class(class) = verdict { Verdict::Class(self.classes.canonical(class)) } else { verdict }
    }

    /// Whether it may be suggested, which a label that has been removed may not.
    pub fn is_offered(&self, verdict: Verdict) -> bool {
        !matches!(verdict, Verdict::Class(class) if !self.classes.is_offered(class))
    }

    /// The stored suggestion of the surest model.
    pub fn suggestion<'a>(&self, clip: &'a Clip) -> Option<&'a Opinion> {
        let suggested =
            clip.opinions.iter().filter(|it| matches!(it.layer, Layer::Model(_)) && self.is_offered(it.verdict));
        suggested.max_by(|a, b| a.how.confidence().unwrap_or(0.0).total_cmp(&b.how.confidence().unwrap_or(0.0)))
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
            Some((opinion, self.canonical(self.seen(viewer, clip.id, &opinion.layer, opinion.verdict)?)))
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
            _ if clip.spoilt.is_some() => State::Unusable,
            Some(Verdict::Nothing) => State::Nothing,
            Some(Verdict::Unusable) => State::Unusable,
            Some(_) => State::Labelled,
            None => State::Unlabelled,
        };
        Standing { state, verdict, disagreement }
    }

    /// The verdict that counts, and whose it is. A spoilt take counts only once a review has passed it.
    pub fn verdict_by(&self, basis: Basis, clip: &Clip) -> Option<(Verdict, &'static str)> {
        let viewer = Viewer::ALL;
        let by = |layer: Layer, name| Some((self.in_layer(viewer, clip, &layer)?, name));
        match basis {
            Basis::Settled | Basis::Reviewed if clip.opinion(&Layer::Review).is_some() => by(Layer::Review, "review"),
            _ if clip.spoilt.is_some() => None,
            Basis::Reviewed => None,
            Basis::Prompts => by(Layer::Prompt, "prompt"),
            Basis::Annotator(person) => by(Layer::Annotator(person), "annotator"),
            Basis::Settled => match self.votes(viewer, clip) {
                (votes, _) if votes.is_empty() => by(Layer::Prompt, "prompt"),
                (votes, _) if is_unchecked(clip) => Some((majority(&votes)?, "suggestion accepted in bulk")),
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

    /// Everyone who has a name, a label or a note.
    pub fn annotators(&self) -> Vec<Id> {
        let people = self.names.keys().copied().chain(self.people_with_work());
        people.map(|person| (person, ())).collect::<OrderedMap<Id, ()>>().into_keys().collect()
    }

    /// Everyone who has a label or a note.
    pub fn people_with_work(&self) -> Vec<Id> {
        let mut people = OrderedMap::<Id, ()>::default();
        for clip in self.clips() {
            for opinion in &clip.opinions {
                if let Layer::Annotator(person) = opinion.layer {
                    people.insert(person, ());
                }
            }
            people.extend(clip.remarks.iter().map(|remark| (remark.author, ())));
        }
        people.into_keys().collect()
    }
}

/// Whether annotators have only accepted a model's suggestion for a clip in bulk, without looking at it alone.
fn is_unchecked(clip: &Clip) -> bool {
    let mut labels = clip.opinions.iter().filter(|opinion| matches!(opinion.layer, Layer::Annotator(_))).peekable();
    labels.peek().is_some() && labels.all(|label| matches!(label.how, How::FromSuggestion { in_bulk: true, .. }))
}

/// What more than half say.
fn majority(votes: &[Verdict]) -> Option<Verdict> {
    votes.iter().copied().find(|vote| 2 * votes.iter().filter(|other| *other == vote).count() > votes.len())
}
