//! The microphone's side of a run: the sound check, and then one take after another.

use futures::future::{AbortHandle, abortable};
use gloo::{events::EventListener, file::ObjectUrl};
use handwave_audio::{Blocks, Choice, Devices, LOST_MARGIN_DB, Microphone};
use handwave_formats::take;
use handwave_plots::{columns::Columns, scroll::Scroll};
use handwave_signal::{
    check::{LEAST_MARGIN_DB, Report, Tuning},
    clip::{Clip, ClipError},
    quality::Quality,
};
use handwave_store::{ask_to_persist, new_id};
use handwave_study::{
    Change, Origin, Spoilt,
    plan::{Plan, Signal as Sensing, SoundCheck, Task},
    run::Run,
    turns::{Grant, TUNING_MS, Wish},
};
use handwave_ui::{
    Ledger, LinkWatch,
    browser::{blob_of, fetch},
    trouble::Trouble,
};
use handwave_wire::now_ms;
use leptos::{prelude::*, task::spawn_local};

use crate::ear::Ear;

const BEATS: u8 = 3;
const BEAT_SECS: f64 = 0.8;
pub const COUNTDOWN_SECS: f64 = BEATS as f64 * BEAT_SECS;
/// A take starts this long before "Go", since people start early.
const EARLY_SECS: f64 = 0.3;
/// Time to read the first prompt, and for the tone to settle.
const READING_SECS: f64 = 1.5;
/// In a class a phone offers every carrier that comes this close to its best.
const SPARE_DB: f32 = 8.0;
const PICTURE_COLUMNS: usize = 400;
const WORKLET: &str = "capture.js";
/// How long a phone that got no turn waits before it asks again.
const RETRY_MS: f64 = 1000.0;

#[derive(Clone, Debug, PartialEq)]
pub enum Phase {
    /// The microphone is closed.
    Paused,
    /// For a class's room to be free for a sound check.
    Queueing,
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
    /// Whether a class forbids sound.
    pub is_silenced: Memo<bool>,
    /// A copy of the audio worklet, so that the microphone opens while the server is away too.
    worklet: StoredValue<Option<ObjectUrl>, LocalStorage>,
    running: StoredValue<Option<AbortHandle>>,
}

pub fn other(cause: impl ToString) -> Trouble {
    Trouble::Other(cause.to_string())
}

impl Recorder {
    pub fn new(ledger: Ledger, plan: StoredValue<Plan>, run: Memo<Run>, watch: LinkWatch) -> Self {
        let (scroll, is_interrupted, running) =
            (StoredValue::new(Scroll::new(PICTURE_COLUMNS)), StoredValue::new(false), StoredValue::new(None));
        let remote = ledger.remote.get_value().expect("a participant has a link");
        let is_silenced = Memo::new(move |_| watch.is_silenced() || watch.state(&remote).must_be_silent());
        let (phase, worklet) = (RwSignal::new(Phase::Paused), StoredValue::new_local(None));
        let recorder = Self { phase, run, plan, ledger, scroll, is_interrupted, is_silenced, worklet, running };
        Effect::new(move || watch.may_sound.set_value(recorder.is_running()));
        // A class's phone waits for its turn anyway. Any other study's tone would go on.
        Effect::new(move || {
            if is_silenced.get() && recorder.is_running() && !plan.read_value().classroom {
                recorder.pause();
                ledger.notices.news("Your teacher has silenced this phone.".into());
            }
        });
        spawn_local(async move { worklet.set_value(fetch(WORKLET).await.ok().map(ObjectUrl::from)) });
        // The tone must never sound unattended, or through a device that it was not measured on.
        handwave_audio::guard(move |_| recorder.pause()).into_iter().for_each(EventListener::forget);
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
        let worklet = self.worklet.read_value().as_deref().unwrap_or(WORKLET).to_owned();
        let mut microphone = Microphone::open_with(&Choice::default(), &worklet, "interactive".into()).await?;
        let (rate_hz, (signal, is_class)) =
            (microphone.sample_rate_hz(), self.plan.with_value(|plan| (plan.signal, plan.classroom)));
        check.sample_rate_hz = rate_hz;
        microphone.on_interruption(move || spawn_local(async move { self.pause() }));
        let (blocks, listener) = (Blocks::new(microphone.listen()?), Ear::listener(rate_hz, None)?);
        let mut ear = Ear { microphone, blocks, listener, channel: 0, carrier_hz: None, tunings: Vec::new() };
        match signal {
            Sensing::Sonar if ear.microphone.is_headset_rate() => return Err(Trouble::HeadsetRate),
            Sensing::Sonar => {
                if is_class {
                    self.phase.set(Phase::Queueing);
                    while !self.wait_for_room(&mut ear).await {
                        self.sit_out_silence(&mut ear).await;
                    }
                    self.phase.set(Phase::Checking);
                }
                let Report { carriers, verdict } = ear.blocks.check(ear.microphone.play_probe()?, rate_hz).await;
                check.margins_db = carriers.map(|tuning| Some(tuning?.margin_db));
                let devices = Devices::list().await;
                let best =
                    verdict.map_err(|fault| Trouble::of_fault(fault, &ear.microphone, devices.output_elsewhere("")))?;
                let will_do =
                    |it: &Tuning| *it != best && it.margin_db >= LEAST_MARGIN_DB.max(best.margin_db - SPARE_DB);
                ear.tunings = [best].into_iter().chain(carriers.into_iter().rev().flatten().filter(will_do)).collect();
                check.carrier_hz = Some(best.carrier_hz);
                if !is_class {
                    ear.sound(best)?;
                }
            }
            _ => ear.channel = ear.blocks.live_channel(rate_hz).await,
        }
        self.phase.set(Phase::Ready);
        match self.hear(&mut ear, READING_SECS).await {
            (heard, _) if !is_class && heard.iter().all(|&sample| sample == 0.0) => Err(Trouble::Silence),
            _ => Ok(ear),
        }
    }

    fn is_stopped(self) -> bool {
        if self.is_silenced.get_untracked() {
            self.is_interrupted.set_value(true);
        }
        self.is_interrupted.get_value()
    }

    /// So many seconds, or fewer if the prompt is interrupted, and whether any are missing. They go to the picture too.
    async fn hear(self, ear: &mut Ear, secs: f64) -> (Vec<f32>, bool) {
        let (mut heard, mut has_gap) = (Vec::new(), false);
        while (heard.len() as f64) < secs * f64::from(ear.microphone.sample_rate_hz()) && !self.is_stopped() {
            let ((channels, gap), mut columns) = (ear.blocks.next().await, Columns::default());
            ear.listener.push(&channels[ear.channel], |frame| columns.paint(&frame));
            self.scroll.write_value().push(&columns);
            heard.extend(&channels[ear.channel]);
            has_gap |= gap;
        }
        (heard, has_gap)
    }

    /// Lets the sound go by unheard until a time on the page's clock. It is false if that was interrupted.
    async fn idle(self, ear: &mut Ear, until_ms: f64) -> bool {
        while now_ms() < until_ms && !self.is_stopped() {
            ear.blocks.next().await;
        }
        ear.blocks.skip();
        !self.is_stopped()
    }

    async fn sit_out_silence(self, ear: &mut Ear) {
        while self.is_silenced.get_untracked() {
            ear.blocks.next().await;
        }
        self.is_interrupted.set_value(false);
    }

    /// A carrier, and when its turn begins. Without an answer, it interrupts the prompt after a pause.
    async fn ask_for_turn(self, ear: &mut Ear, carriers_hz: Vec<u32>) -> (u32, f64) {
        let remote = self.ledger.remote.get_value().expect("a participant has a link");
        let Ok(Grant { carrier_hz, wait_ms }) =
            remote.request("POST", "turns").json(&Wish { carriers_hz }).read().await
        else {
            self.idle(ear, now_ms() + RETRY_MS).await;
            self.is_interrupted.set_value(true);
            return (0, 0.0);
        };
        (carrier_hz, now_ms() + f64::from(wait_ms))
    }

    /// Waits until the room is free for a sound check. It is false if that was interrupted.
    async fn wait_for_room(self, ear: &mut Ear) -> bool {
        let (_, turn_ms) = self.ask_for_turn(ear, Vec::new()).await;
        self.idle(ear, turn_ms).await
    }

    /// Counts down to just before "Go". In a class it waits for its turn, and only then starts the tone.
    async fn count_down(self, ear: &mut Ear) -> Result<(), Trouble> {
        let last_secs = BEAT_SECS - EARLY_SECS;
        if !self.plan.read_value().classroom {
            for beat in (1..=BEATS).rev() {
                self.phase.set(Phase::Countdown(beat));
                self.hear(ear, if beat == 1 { last_secs } else { BEAT_SECS }).await;
            }
            return Ok(());
        }
        self.phase.set(Phase::Ready);
        self.sit_out_silence(ear).await;
        let carriers_hz = ear.tunings.iter().map(|it| it.carrier_hz).collect();
        let (carrier_hz, turn_ms) = self.ask_for_turn(ear, carriers_hz).await;
        for beat in (2..=BEATS).rev() {
            if self.idle(ear, turn_ms - 1000.0 * BEAT_SECS * f64::from(beat - 1)).await {
                self.phase.set(Phase::Countdown(beat));
            }
        }
        let tuning = ear.tunings.iter().copied().find(|it| it.carrier_hz == carrier_hz);
        if let Some(tuning) = tuning
            && self.idle(ear, turn_ms).await
        {
            self.phase.set(Phase::Countdown(1));
            ear.sound(tuning)?;
            self.hear(ear, TUNING_MS as f64 / 1000.0 - EARLY_SECS).await;
        }
        Ok(())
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
            self.count_down(&mut ear).await?;
            let (early, early_gap) = self.hear(&mut ear, EARLY_SECS).await;
            if !self.is_stopped() {
                self.phase.set(Phase::Recording);
            }
            let (secs, is_class) = self.plan.with_value(|plan| (plan.take_secs.into(), plan.classroom));
            let (rest, gap) = self.hear(&mut ear, secs).await;
            if is_class {
                ear.microphone.silence();
            }
            if self.is_stopped() {
                continue;
            } else if ear.listener.margin_db().is_some_and(|margin_db| margin_db < LOST_MARGIN_DB) {
                return Err(Trouble::ToneLost);
            }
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
