//! The microphone's side of a run: the sound check, and then one take after another.

use futures::future::{AbortHandle, abortable};
use gloo::events::EventListener;
use handwave_audio::{Blocks, Choice, Devices, LOST_MARGIN_DB, Microphone};
use handwave_formats::take;
use handwave_plots::{columns::Columns, scroll::Scroll};
use handwave_signal::{
    Kind,
    clip::{Clip, ClipError},
    listen::{Listener, Timing},
    quality::Quality,
};
use handwave_store::{ask_to_persist, new_id};
use handwave_study::{
    Change, Origin, Spoilt,
    plan::{Plan, Signal as Sensing, SoundCheck, Task},
    run::Run,
};
use handwave_ui::{Ledger, browser::blob_of, trouble::Trouble};
use leptos::{prelude::*, task::spawn_local};

const BEATS: u8 = 3;
const BEAT_SECS: f64 = 0.8;
pub const COUNTDOWN_SECS: f64 = BEATS as f64 * BEAT_SECS;
/// A take starts this long before "Go", since people start early.
const EARLY_SECS: f64 = 0.3;
/// Time to read the first prompt, and for the tone to settle.
const READING_SECS: f64 = 1.5;
const PICTURE_COLUMNS: usize = 400;

#[derive(Clone, Debug, PartialEq)]
pub enum Phase {
    /// The microphone is closed.
    Paused,
    Checking,
    Ready,
    Countdown(u8),
    Recording,
    Failed(Trouble),
}

#[derive(Clone, Copy)]
pub struct Recorder {
    pub phase: RwSignal<Phase>,
    pub run: Memo<Run>,
    pub plan: StoredValue<Plan>,
    pub ledger: Ledger,
    pub scroll: StoredValue<Scroll>,
    /// Set to begin the present prompt anew.
    pub is_interrupted: StoredValue<bool>,
    running: StoredValue<Option<AbortHandle>>,
}

/// An open microphone that has passed its check.
struct Ear {
    microphone: Microphone,
    blocks: Blocks,
    listener: Listener,
    channel: usize,
    carrier_hz: Option<f64>,
}

fn other(cause: impl ToString) -> Trouble {
    Trouble::Other(cause.to_string())
}

impl Recorder {
    pub fn new(ledger: Ledger, plan: StoredValue<Plan>, run: Memo<Run>) -> Self {
        let (scroll, is_interrupted, running) =
            (StoredValue::new(Scroll::new(PICTURE_COLUMNS)), StoredValue::new(false), StoredValue::new(None));
        let recorder = Self { phase: RwSignal::new(Phase::Paused), run, plan, ledger, scroll, is_interrupted, running };
        // The tone must never sound unattended, or through a device that it was not measured on.
        EventListener::new(&document(), "visibilitychange", move |_| _ = document().hidden().then(|| recorder.pause()))
            .forget();
        window_event_listener(leptos::ev::keydown, move |key| _ = (key.key() == "Escape").then(|| recorder.pause()));
        // Browsers also report a change when the microphone is first allowed.
        let on_change = move || _ = (recorder.phase.get_untracked() != Phase::Checking).then(|| recorder.pause());
        Devices::watch(on_change).into_iter().for_each(EventListener::forget);
        recorder
    }

    pub fn is_running(self) -> bool {
        !matches!(*self.phase.read(), Phase::Paused | Phase::Failed(_))
    }

    /// Closes the microphone. A take that is under way is not kept.
    pub fn pause(self) {
        if let Some(running) = self.running.write_value().take() {
            running.abort();
            self.phase.set(Phase::Paused);
        }
    }

    pub fn start(self) {
        self.pause();
        self.phase.set(Phase::Checking);
        self.ledger.holds_takes.set(self.plan.read_value().signal == Sensing::Scratch);
        let (recording, handle) = abortable(self.record());
        self.running.set_value(Some(handle));
        spawn_local(async move {
            if let Ok(outcome) = recording.await {
                self.running.set_value(None);
                self.phase.set(outcome.map_or_else(Phase::Failed, |()| Phase::Paused));
            }
        });
    }

    async fn open(self, check: &mut SoundCheck) -> Result<Ear, Trouble> {
        let (mut microphone, port) = Microphone::open(&Choice::default()).await?;
        let (mut blocks, rate_hz, signal) =
            (Blocks::new(port), microphone.sample_rate_hz(), self.plan.read_value().signal);
        check.sample_rate_hz = rate_hz;
        microphone.on_interruption(move || spawn_local(async move { self.pause() }));
        let channel = match signal {
            Sensing::Sonar if microphone.is_headset_rate() => return Err(Trouble::HeadsetRate),
            Sensing::Sonar => {
                let report = blocks.check(microphone.play_probe()?, rate_hz).await;
                check.margins_db = report.carriers.map(|tuning| Some(tuning?.margin_db));
                let devices = Devices::list().await;
                let tuning = report
                    .verdict
                    .map_err(|fault| Trouble::of_fault(fault, &microphone, devices.output_elsewhere("")))?;
                microphone.play_tone(&tuning)?;
                check.carrier_hz = Some(tuning.carrier_hz);
                tuning.channel
            }
            Sensing::Scratch => blocks.live_channel(rate_hz).await,
        };
        let carrier_hz = check.carrier_hz.map(f64::from);
        let listener = Listener::new(Timing::usual(Kind::of(carrier_hz)), rate_hz, carrier_hz).map_err(other)?;
        let mut ear = Ear { microphone, blocks, listener, channel, carrier_hz };
        self.phase.set(Phase::Ready);
        match self.hear(&mut ear, READING_SECS).await {
            (heard, _) if heard.iter().all(|&sample| sample == 0.0) => Err(Trouble::Silence),
            _ => Ok(ear),
        }
    }

    /// So many seconds, or fewer if the prompt is interrupted, and whether any are missing. They go to the picture too.
    async fn hear(self, ear: &mut Ear, secs: f64) -> (Vec<f32>, bool) {
        let (mut heard, mut has_gap) = (Vec::new(), false);
        while (heard.len() as f64) < secs * f64::from(ear.microphone.sample_rate_hz())
            && !self.is_interrupted.get_value()
        {
            let ((channels, gap), mut columns) = (ear.blocks.next().await, Columns::default());
            ear.listener.push(&channels[ear.channel], |frame| columns.paint(&frame));
            self.scroll.write_value().push(&columns);
            heard.extend(&channels[ear.channel]);
            has_gap |= gap;
        }
        (heard, has_gap)
    }

    async fn record(self) -> Result<(), Trouble> {
        let mut check = SoundCheck::default();
        self.is_interrupted.set_value(false);
        let ear = self.open(&mut check).await;
        check.fault = ear.as_ref().err().map_or("", |trouble| trouble.words().0).into();
        self.ledger.edit(move |draft| draft.push(Change::Checked(check)));
        let (mut ear, sitting) = (ear?, format!("{:.8}", new_id()));
        ask_to_persist();
        loop {
            self.is_interrupted.set_value(false);
            self.ledger.refresh().await.map_err(other)?;
            let Run { task: Some(task), is_practice, .. } = self.run.get_untracked() else { return Ok(()) };
            for beat in (1..=BEATS).rev() {
                self.phase.set(Phase::Countdown(beat));
                self.hear(&mut ear, BEAT_SECS - if beat == 1 { EARLY_SECS } else { 0.0 }).await;
            }
            let (early, early_gap) = self.hear(&mut ear, EARLY_SECS).await;
            self.phase.set(Phase::Recording);
            let secs = self.plan.read_value().take_secs.into();
            let (rest, gap) = self.hear(&mut ear, secs).await;
            if ear.listener.margin_db().is_some_and(|margin_db| margin_db < LOST_MARGIN_DB) {
                return Err(Trouble::ToneLost);
            } else if !self.is_interrupted.get_value() {
                self.store(
                    &ear,
                    &[early, rest].concat(),
                    early_gap || gap,
                    (!is_practice).then_some(&task),
                    task.class,
                    &sitting,
                )
                .await?;
            }
        }
    }

    /// `task` is `None` for the practice take.
    async fn store(
        self,
        ear: &Ear,
        heard: &[f32],
        has_gap: bool,
        task: Option<&Task>,
        class: handwave_study::Id,
        sitting: &str,
    ) -> Result<(), Trouble> {
        let rate_hz = ear.microphone.sample_rate_hz();
        let kept = take::keep(heard, rate_hz, ear.carrier_hz, Origin::Microphone);
        let (recording, bytes) =
            kept.map_err(|cause| if cause == ClipError::Silent { Trouble::Silence } else { other(cause) })?;
        let quality = Clip::from_audio(heard, rate_hz, ear.carrier_hz)
            .ok()
            .and_then(|clip| Quality::of(heard, rate_hz, &clip).ok());
        let Quality { clipped, dropout, still, .. } = quality.unwrap_or(Quality { still: true, ..Quality::default() });
        let faults = [
            (task.is_none(), Spoilt::Practice),
            (clipped, Spoilt::Clipping),
            (dropout || has_gap, Spoilt::Dropout),
            (still && task.is_some_and(|task| !task.idle), Spoilt::NoMotion),
        ];
        let spoilt = faults.into_iter().find_map(|(is_so, reason)| is_so.then_some(reason));
        // In a task of its own, so that Pause cannot cut it short.
        let (ledger, sitting, (stored, result)) =
            (self.ledger, sitting.to_owned(), futures::channel::oneshot::channel());
        spawn_local(async move {
            let audio = vec![(recording.hash, blob_of(&bytes))];
            drop(
                stored.send(
                    ledger.draft(audio, |draft| draft.take(recording, sitting, class, spoilt)).await.map_err(other),
                ),
            );
        });
        result.await.map_err(other)?
    }
}
