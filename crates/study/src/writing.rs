//! The labels by which a study of handwriting says whose text a take is.

use crate::Id;

/// The label of a participant's own word.
pub const OWN_WORD: &str = "own word";
/// These start the label of someone else's word: shown as text, and shown as a replay.
pub const COPY: &str = "copy ";
pub const IMITATE: &str = "imitate ";

/// How a writer stands to the text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Claim {
    Own,
    KnowsText,
    Forger,
}

/// The word that a participant is given, so that nobody is tempted to write a real password.
pub fn word_for(participant: &str) -> String {
    let (id, letters) = (Id::derived(&format!("word {participant}")).to_string(), [&b"bdfghklmnprstvwz"[..], b"aeiou"]);
    let pick = |at: usize| {
        usize::from_str_radix(&id[2 * at..2 * at + 2], 16).expect("an id is hexadecimal") % letters[at % 2].len()
    };
    (0..7).map(|at| char::from(letters[at % 2][pick(at)])).collect()
}

/// The text of a take with this label, and its writer's claim on it. FMKit's data names impostors `collision` and `spoof`.
pub fn text_of(label: &str, participant: &str) -> (String, Claim) {
    match (label.strip_prefix(COPY), label.strip_prefix(IMITATE), participant.split_once('-').map(|it| it.0)) {
        _ if label == OWN_WORD => (word_for(participant), Claim::Own),
        (Some(text), ..) => (text.into(), Claim::KnowsText),
        (_, Some(text), _) => (text.into(), Claim::Forger),
        (.., Some("collision")) => (label.into(), Claim::KnowsText),
        (.., Some("spoof")) => (label.into(), Claim::Forger),
        _ => (label.into(), Claim::Own),
    }
}
