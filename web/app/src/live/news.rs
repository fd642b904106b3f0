//! What the worker's replies do to the page.

use handwave_audio::IDLE_MS;
use handwave_plots::scroll::{Past, Scroll};
use handwave_signal::{Kind, check::Report, mel, sonar};
use handwave_wire::{
    live::{Answer, Compute, GpuWish, News, Reply, Stage},
    now_ms,
};
use leptos::{prelude::*, task::spawn_local};
use wasm_bindgen::prelude::*;

use handwave_ui::trouble::Trouble;

use super::{Input, Live, Status};

/// The log forgets its oldest gestures past this many.
const LONGEST_LOG: usize = 5000;
/// A frozen picture can be wound back through this many times its own width.
const PAST_PICTURES: usize = 6;

#[wasm_bindgen(module = "/src/live/adapter.js")]
extern "C" {
    #[wasm_bindgen(js_name = hasFastGpu)]
    async fn has_fast_gpu() -> JsValue;
}

impl Live {
    /// How many seconds the pictures show.
    pub fn visible_secs(kind: Kind) -> u32 {
        if kind == Kind::Sonar { 6 } else { 3 }
    }

    pub(super) fn frame_rate_hz(kind: Kind) -> u32 {
        if kind == Kind::Sonar { sonar::FRAME_RATE_HZ } else { mel::FRAME_RATE_HZ }
    }

    pub(super) fn on_reply(self, reply: Result<Reply, String>) {
        match reply {
            Ok(Reply::Model(header)) => self.on_model(header),
            Ok(Reply::Compute(compute)) => self.compute.set(compute),
            Ok(Reply::Kept { ticket, clip }) => {
                drop(self.inner.write_value().keeping.remove(&ticket).map(|waiting| waiting.send(clip)))
            }
            Ok(Reply::Source { run, news }) if run == self.inner.read_value().run => self.on_news(news),
            Ok(Reply::Source { .. }) => {}
            // Later, since this is the worker's own listener.
            Err(cause) => spawn_local(async move {
                self.fail(Trouble::Engine(cause));
                self.model.set(None);
                self.compute.set(Compute::default());
                self.inner.update_value(|inner| (inner.worker, inner.loading, inner.keeping) = Default::default());
            }),
        }
    }

    fn on_news(self, news: News) {
        match news {
            News::Checked(report) => self.on_checked(report),
            News::Started(stream) => {
                let kind = Kind::of(stream.carrier_hz);
                let scroll = Scroll::new((Self::visible_secs(kind) * Self::frame_rate_hz(kind)) as usize);
                self.thaw();
                self.inner.update_value(|inner| (inner.scroll, inner.past) = (scroll, Past::default()));
                self.stream.set(Some(stream));
                self.status.set(Status::Listening);
            }
            News::Columns { columns, secs } => {
                let idle = {
                    let mut inner = self.inner.write_value();
                    inner.scroll.push(&columns);
                    let travel_m =
                        columns.points.iter().map(|point| point.quick_mps).sum::<f32>() / sonar::FRAME_RATE_HZ as f32;
                    inner.travel_m += f64::from(travel_m);
                    let most = PAST_PICTURES * inner.scroll.magnitude.width;
                    inner.past.push(columns, most);
                    (inner.painted, inner.secs) = (inner.painted.wrapping_add(1), secs);
                    inner.microphone.is_some() && now_ms() > inner.active_ms + IDLE_MS
                };
                self.limit_take(secs);
                if (secs - self.clock.get_untracked()).abs() >= 0.1 {
                    self.clock.set(secs);
                }
                if idle {
                    self.stop(Some("Stopped after a quarter of an hour without a gesture."));
                }
            }
            News::Answer(answer) => self.on_answer(answer),
            News::Searched(share) => self.status.set(Status::Searching(share)),
            News::Ended => {
                self.end_take();
                self.status.set(Status::Ended);
            }
            News::Gap => self.gaps.update(|gaps| *gaps += 1),
            News::Clipped => self
                .notices
                .news("The microphone is clipping. Lower its input level, or move away from the noise.".into()),
            News::NeedsAllCodecs => spawn_local(self.bring_all_codecs()),
            News::Remark(remark) => self.notices.problem(remark),
            News::Lost if untrack(|| self.kind()) == Kind::Sonar => self.fail(Trouble::ToneLost),
            News::Lost => self.fail(Trouble::Silence),
            News::Failed(cause) if matches!(*self.input.read_untracked(), Input::File(_)) => {
                self.fail(Trouble::File(cause))
            }
            News::Failed(cause) => self.fail(Trouble::Other(cause)),
        }
    }

    fn on_checked(self, report: Report) {
        let (devices, choice) = (self.devices.get_untracked(), self.choice.get_untracked());
        let played = self.inner.write_value().microphone.as_mut().map(|microphone| match &report.verdict {
            Ok(tuning) => Ok(microphone.play_tone(tuning)?),
            Err(fault) => Err(Trouble::of_fault(*fault, microphone, devices.output_elsewhere(&choice.output))),
        });
        self.report.set(Some(report));
        if let Some(Err(trouble)) = played {
            self.fail(trouble);
        }
    }

    fn on_answer(self, answer: Answer) {
        if let Some(detection) = &answer.detection {
            self.inner.write_value().active_ms = now_ms();
            if answer.stage != Stage::Replayed {
                self.log.update(|log| {
                    log.push((log.last().map_or(0, |(number, _)| number + 1), detection.clone()));
                    log.drain(..log.len().saturating_sub(LONGEST_LOG));
                });
            }
            if answer.stage != Stage::Found {
                self.shown.update(|shown| {
                    *shown = Some((shown.as_ref().map_or(0, |(number, _)| number + 1), detection.clone()))
                });
            }
            self.try_gpu();
        }
        if matches!(answer.stage, Stage::Finished | Stage::Replayed) {
            self.motion.set(Some(answer.secs.clone()));
        }
        if answer.stage != Stage::Found {
            // The hand going back is not what just happened, even after a gesture that was missed.
            let mut inner = self.inner.write_value();
            let follows =
                |last: &std::ops::Range<f64>| answer.secs.start > last.start && answer.secs.start < last.end + 1.5;
            if answer.detection.is_some() || !inner.last_segment.as_ref().is_some_and(follows) {
                inner.last_segment = Some(answer.secs.clone());
            }
            drop(inner);
            self.answer.set(Some(answer));
        }
    }

    /// Only after the first gesture, so that nobody waits for the WebGPU worker's download.
    fn try_gpu(self) {
        if self.gpu_wish.get_untracked().is_none() && !self.webgpu.is_building.get_untracked() {
            self.gpu_wish.set(Some(GpuWish::Off));
            spawn_local(async move {
                if has_fast_gpu().await.is_truthy() {
                    self.wish_gpu(GpuWish::IfFast);
                }
            });
        }
    }
}
