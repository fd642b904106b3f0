//! Why listening cannot go on, and what to do about it.

use handwave_audio::{Microphone, OpenError};
use handwave_signal::check::Fault;

#[derive(Clone, Debug, PartialEq)]
pub enum Trouble {
    Insecure,
    Denied,
    NoMicrophone,
    Busy,
    MicrophoneMuted,
    Silence,
    Clipping,
    HeadsetRate,
    VoiceProcessing,
    NotHeard,
    /// With the name of the speaker.
    Elsewhere(String),
    OtherTone,
    TooWeak,
    ToneLost,
    File(String),
    /// The worker or the model did not load, or the worker crashed.
    Engine(String),
    Other(String),
}

impl From<OpenError> for Trouble {
    fn from(error: OpenError) -> Self {
        match error {
            OpenError::Insecure => Self::Insecure,
            OpenError::Denied => Self::Denied,
            OpenError::NoMicrophone => Self::NoMicrophone,
            OpenError::Busy => Self::Busy,
            OpenError::Other(cause) => Self::Other(cause),
        }
    }
}

impl Trouble {
    /// Sharpens what the sound tells with what the browser admits.
    pub fn of_fault(fault: Fault, microphone: &Microphone, output_elsewhere: Option<&str>) -> Self {
        match (fault, output_elsewhere) {
            _ if microphone.is_muted() => Self::MicrophoneMuted,
            _ if microphone.is_processed() => Self::VoiceProcessing,
            (Fault::Clipping, _) => Self::Clipping,
            (Fault::HeadsetRate, _) => Self::HeadsetRate,
            (_, Some(output)) => Self::Elsewhere(output.into()),
            (Fault::Silence, _) => Self::Silence,
            (Fault::VoiceProcessing, _) => Self::VoiceProcessing,
            (Fault::NotHeard, _) => Self::NotHeard,
            (Fault::OtherTone, _) => Self::OtherTone,
            (Fault::TooWeak, _) => Self::TooWeak,
        }
    }

    /// Whether the microphone itself works, so that listening for taps is a way on.
    pub fn leaves_taps(&self) -> bool {
        use Trouble::*;
        matches!(self, HeadsetRate | VoiceProcessing | NotHeard | Elsewhere(_) | OtherTone | TooWeak | ToneLost)
    }

    /// The cause, and the remedy.
    pub fn words(&self) -> (&'static str, String) {
        let (cause, remedy) = match self {
            Self::Insecure => (
                "This address is not secure",
                "Browsers give a page the microphone only over HTTPS or on localhost. Open Handwave at such an address.",
            ),
            Self::Denied => (
                "Permission to use the microphone was denied",
                "Allow the microphone for this site, beside the address bar.",
            ),
            Self::NoMicrophone => ("No microphone was found", "Plug one in, or choose another under Settings."),
            Self::Busy => (
                "The microphone is in use",
                "Close the call or the app that has it, and check that the system lets this browser use it.",
            ),
            Self::MicrophoneMuted => {
                ("The microphone is muted", "Unmute it with its key or switch, or in the system's sound settings.")
            }
            Self::Silence => (
                "The microphone hears only silence",
                "It gives no sound at all, so it is probably muted. Unmute it and the speaker, or choose another under Settings.",
            ),
            Self::Clipping => (
                "The microphone is clipping",
                "Lower its input level in the system's sound settings, or move away from the noise.",
            ),
            Self::HeadsetRate => (
                "This microphone runs at a headset's sample rate",
                "It cannot hear as high as the tone. Disconnect the Bluetooth headset, and use the device's own microphone.",
            ),
            Self::VoiceProcessing => (
                "Voice processing removes the tone",
                "Turn off voice isolation, noise suppression or audio enhancements in the system's sound settings.",
            ),
            Self::NotHeard => (
                "The microphone cannot hear the tone",
                "The speaker may be muted, or its sound may go to headphones or over HDMI. Use the device's own speaker at about half volume.",
            ),
            Self::Elsewhere(output) => {
                let remedy = format!(
                    "The sound goes to “{output}”. Unplug it, or choose the device's own speaker under Settings."
                );
                return ("The tone plays through headphones or HDMI", remedy);
            }
            Self::OtherTone => (
                "The microphone hears another device's tone, and not this one's",
                "Check that this speaker is not muted and has no headphones in it, and move away from the other device.",
            ),
            Self::TooWeak => (
                "The tone is too faint",
                "Turn the volume up a little, uncover the speaker and the microphone, or find a quieter place.",
            ),
            Self::ToneLost => (
                "The tone is no longer heard",
                "The speaker may have been muted or turned down, or headphones plugged in. The tone is off now.",
            ),
            Self::File(cause) => return ("This file cannot be used", format!("{cause}.")),
            Self::Engine(cause) => return ("Recognition has stopped", format!("The cause: {cause}.")),
            Self::Other(cause) => return ("Listening has stopped", format!("The cause: {cause}.")),
        };
        (cause, remedy.into())
    }
}
