//! Listens to the simulated hand, in real time.

use std::rc::Rc;

use gloo::timers::future::TimeoutFuture;
use handwave_simulate::puppet::Puppet;
use handwave_study::Origin;
use handwave_wire::{
    live::{Request, Stream},
    now_ms,
};

use super::{Run, pipeline::Recorder};

pub async fn listen(run: &Rc<Run>) -> Result<(), String> {
    let header = run.networks.header().ok_or("no model is loaded")?;
    let mut puppet = Puppet::new(header.kind(), &header.labels);
    let stream =
        Stream { sample_rate_hz: Puppet::SAMPLE_RATE_HZ, carrier_hz: puppet.carrier_hz(), acts: puppet.acts() };
    let mut recorder = Recorder::new(run, stream, Origin::Simulated)?;
    let mut last_ms = now_ms();
    loop {
        TimeoutFuture::new(12).await;
        recorder.obey(|order| match order {
            Request::Pointer { right, toward, jump } => puppet.point(right, toward, jump),
            Request::Perform(act) => puppet.perform(&act),
            Request::Mime { person, slowness } => puppet.mime(person.into(), slowness),
            _ => {}
        })?;
        // After a long sleep the hand carries on from where it was.
        let elapsed_ms = now_ms() - std::mem::replace(&mut last_ms, now_ms());
        recorder
            .push(&puppet.sound((elapsed_ms.min(250.0) / 1000.0 * f64::from(Puppet::SAMPLE_RATE_HZ)).round() as usize));
    }
}
