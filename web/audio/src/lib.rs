//! The microphone and the tone, with no UI library.

mod blocks;
mod devices;
mod guard;
mod output;

pub use blocks::{Blocks, LOST_MARGIN_DB};
pub use devices::{Device, Devices};
use gloo::{events::EventListener, timers::callback::Timeout, utils::window};
pub use guard::{Alarm, IDLE_MS, guard};
use handwave_signal::{check::Tuning, probe::Probe};
use js_sys::{Array, Function, Object, Promise, Reflect};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{
    AudioContext, AudioContextState, AudioWorkletNode, AudioWorkletNodeOptions, ChannelCountMode,
    ChannelInterpretation, DomException, MediaStream, MediaStreamAudioSourceNode, MediaStreamConstraints,
    MediaStreamTrack, MessageChannel, MessagePort,
};

use crate::output::{FADE_SECS, Sound};

/// Each of these takes the sonar band away. They must be turned off when the microphone is opened;
/// doing so later succeeds and changes nothing.
const PROCESSING: [&str; 4] = ["echoCancellation", "noiseSuppression", "autoGainControl", "voiceIsolation"];

/// Why the microphone did not open.
#[derive(Clone, Debug, PartialEq)]
pub enum OpenError {
    /// The page is neither on localhost nor served over HTTPS.
    Insecure,
    Denied,
    NoMicrophone,
    /// Another program has it, or the system refuses it.
    Busy,
    Other(String),
}

impl From<JsValue> for OpenError {
    fn from(error: JsValue) -> Self {
        let error: DomException = error.unchecked_into();
        match error.name().as_str() {
            "NotAllowedError" | "SecurityError" => Self::Denied,
            "NotFoundError" | "OverconstrainedError" => Self::NoMicrophone,
            "NotReadableError" | "AbortError" => Self::Busy,
            _ => Self::Other(error.message()),
        }
    }
}

/// The devices to use, by [`Device::id`]; empty for the system's own.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Choice {
    pub input: String,
    pub output: String,
}

/// How many samples are handed on at a time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pace {
    /// For steering.
    Quick = 256,
    /// For pictures that scroll.
    Smooth = 1024,
    /// For gestures alone.
    Thrifty = 2048,
}

/// An open microphone, and the speaker beside it. Dropping it fades the tone and releases the microphone.
pub struct Microphone {
    context: Context,
    track: Track,
    sound: Option<Sound>,
    /// Browsers collect a source node that nothing refers to, and the audio then stops.
    nodes: (MediaStreamAudioSourceNode, AudioWorkletNode),
    wake_lock: Option<JsValue>,
    listeners: Vec<EventListener>,
}

struct Track(MediaStreamTrack);

impl Drop for Track {
    fn drop(&mut self) {
        self.0.stop();
    }
}

struct Context(AudioContext);

impl Drop for Context {
    fn drop(&mut self) {
        let context = self.0.clone();
        Timeout::new((3000.0 * FADE_SECS) as u32, move || drop(context.close())).forget();
    }
}

fn get(object: &JsValue, key: &str) -> JsValue {
    Reflect::get(object, &key.into()).unwrap_or_default()
}

/// Calls a method that not every browser has, and waits for it.
async fn call(object: &JsValue, method: &str, argument: &str) -> Result<JsValue, JsValue> {
    let result = get(object, method).dyn_into::<Function>()?.call1(object, &argument.into())?;
    JsFuture::from(Promise::resolve(&result)).await
}

fn constraints(input: &str) -> Result<MediaStreamConstraints, JsValue> {
    let audio = Object::new();
    PROCESSING.iter().try_for_each(|&name| Reflect::set(&audio, &name.into(), &JsValue::FALSE).map(drop))?;
    Reflect::set(&audio, &"channelCount".into(), &2.into())?;
    if !input.is_empty() {
        let exact = Object::from_entries(&Array::of1(&Array::of2(&"exact".into(), &input.into())))?;
        Reflect::set(&audio, &"deviceId".into(), &exact)?;
    }
    let constraints = MediaStreamConstraints::new();
    constraints.set_audio(&audio);
    Ok(constraints)
}

impl Microphone {
    /// Call this from a tap or a key press.
    pub async fn open(choice: &Choice) -> Result<Self, OpenError> {
        Self::open_with(choice, "capture.js", "interactive".into()).await
    }

    /// The same for a page that has the worklet at another address, or another `latencyHint`.
    pub async fn open_with(choice: &Choice, worklet: &str, latency: JsValue) -> Result<Self, OpenError> {
        if !window().is_secure_context() {
            return Err(OpenError::Insecure);
        }
        let navigator = window().navigator();
        let asked = navigator.media_devices()?.get_user_media_with_constraints(&constraints(&choice.input)?)?;
        let stream: MediaStream = JsFuture::from(asked).await?.unchecked_into();
        let track = Track(stream.get_audio_tracks().get(0).unchecked_into());

        // After the microphone and at its own rate, which on phones follows what the microphone chose.
        let options = Object::from_entries(&Array::of1(&Array::of2(&"latencyHint".into(), &latency)))?;
        let context = Context(
            Reflect::construct(
                get(&window(), "AudioContext").unchecked_ref::<js_sys::Function>(),
                &Array::of1(&options),
            )?
            .unchecked_into(),
        );
        if !choice.output.is_empty() {
            call(&context.0, "setSinkId", &choice.output)
                .await
                .map_err(|_| OpenError::Other("the chosen speaker is gone".into()))?;
        }
        JsFuture::from(context.0.audio_worklet()?.add_module(worklet)?).await?;
        let options = AudioWorkletNodeOptions::new();
        options.set_channel_count(2);
        options.set_channel_count_mode(ChannelCountMode::Explicit);
        options.set_channel_interpretation(ChannelInterpretation::Discrete);
        let capture = AudioWorkletNode::new_with_options(&context.0, "capture", &options)?;
        let source = context.0.create_media_stream_source(&stream)?;
        source.connect_with_audio_node(&capture)?;
        // Its output is silent, but some browsers only run what leads to the speaker.
        capture.connect_with_audio_node(&context.0.destination())?;
        JsFuture::from(context.0.resume()?).await?;

        let wake_lock = call(&get(&navigator, "wakeLock"), "request", "screen").await.ok();
        Ok(Self { context, track, sound: None, nodes: (source, capture), wake_lock, listeners: Vec::new() })
    }

    /// A port that gives the blocks of `capture.js` from now on, and may be handed to a worker.
    ///
    /// The sound check only waits 0.7 s for its probe, so nothing slow may come between this and [`Self::play_probe`].
    pub fn listen(&self) -> Result<MessagePort, OpenError> {
        let channel = MessageChannel::new()?;
        self.nodes.1.port()?.post_message_with_transferable(&channel.port1(), &Array::of1(&channel.port1()))?;
        Ok(channel.port2())
    }

    /// Each block wakes a worker and a page, which costs more than its arithmetic.
    pub fn set_pace(&self, pace: Pace) {
        // Without its port the worklet has ended, and the pace no longer matters.
        drop(self.nodes.1.port().and_then(|port| port.post_message(&(pace as u32).into())));
    }

    pub fn sample_rate_hz(&self) -> u32 {
        self.context.0.sample_rate() as u32
    }

    /// Whether the microphone itself runs too slowly for sonar, whatever the page's own rate.
    pub fn is_headset_rate(&self) -> bool {
        let rate_hz = get(&self.track.0.get_settings(), "sampleRate").as_f64();
        rate_hz.is_some_and(|rate_hz| rate_hz < handwave_signal::MIN_SONAR_RATE_HZ.into())
    }

    /// Whether the browser admits to processing the sound. It may do so without admitting it.
    pub fn is_processed(&self) -> bool {
        PROCESSING.iter().any(|name| get(&self.track.0.get_settings(), name).is_truthy())
    }

    /// What the browser says of how it records.
    pub fn settings(&self) -> JsValue {
        self.track.0.get_settings().into()
    }

    pub fn is_muted(&self) -> bool {
        self.track.0.muted()
    }

    /// Calls `on_interrupted` when the microphone is unplugged or muted, or a call takes the audio away.
    pub fn on_interruption(&mut self, on_interrupted: impl Fn() + Clone + 'static) {
        for event in ["ended", "mute"] {
            let on_interrupted = on_interrupted.clone();
            self.listeners.push(EventListener::new(&self.track.0, event, move |_| on_interrupted()));
        }
        let context = self.context.0.clone();
        self.listeners.push(EventListener::new(&self.context.0, "statechange", move |_| {
            if context.state() != AudioContextState::Running {
                on_interrupted();
            }
        }));
    }

    /// Plays a new probe for the sound check once, and returns its key.
    pub fn play_probe(&mut self) -> Result<u32, OpenError> {
        let key = (js_sys::Math::random() * f64::from(u32::MAX)) as u32;
        self.sound = Some(Sound::probe(&self.context.0, &Probe::new(key))?);
        Ok(key)
    }

    /// Fades out what is playing, and keeps the microphone open.
    pub fn silence(&mut self) {
        self.sound = None;
    }

    /// Fades the tone in. It sounds until it is silenced or this is dropped.
    pub fn play_tone(&mut self, tuning: &Tuning) -> Result<(), OpenError> {
        self.sound = Some(Sound::tone(&self.context.0, tuning)?);
        Ok(())
    }
}

impl Drop for Microphone {
    fn drop(&mut self) {
        if let Some(lock) = self.wake_lock.take() {
            wasm_bindgen_futures::spawn_local(async move { drop(call(&lock, "release", "").await) });
        }
    }
}
