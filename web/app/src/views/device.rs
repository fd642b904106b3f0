//! The device report, for a bug report.

use handwave_signal::{check::Tuning, probe::CARRIERS_HZ};
use handwave_ui::{Notices, browser::download};
use handwave_wire::live::Compute;
use leptos::prelude::*;
use wasm_bindgen::prelude::*;

use crate::live::{Live, Status};

#[wasm_bindgen(module = "/src/views/device.js")]
extern "C" {
    #[wasm_bindgen(js_name = deviceReport)]
    async fn device_report(measured: JsValue, settings: JsValue) -> JsValue;
}

#[derive(serde::Serialize)]
struct Measured {
    version: &'static str,
    trouble: Option<&'static str>,
    sample_rate_hz: Option<u32>,
    carriers: Vec<Carrier>,
    tone_hz: Option<u32>,
    gaps: u32,
    compute: Compute,
}

#[derive(serde::Serialize)]
struct Carrier {
    hz: u32,
    heard: Option<Tuning>,
}

/// Saves what the sound check measured, and no audio.
#[component]
pub fn DeviceReport() -> impl IntoView {
    let (live, notices): (Live, Notices) = (expect_context(), expect_context());
    let save = move |_| {
        let report = live.report.get_untracked();
        let carriers = report.iter().flat_map(|report| CARRIERS_HZ.into_iter().zip(report.carriers));
        let measured = Measured {
            version: env!("CARGO_PKG_VERSION"),
            trouble: if let Status::Trouble(trouble) = live.status.get_untracked() {
                Some(trouble.words().0)
            } else {
                None
            },
            sample_rate_hz: live.inner.read_value().settings.as_ref().map(|(rate_hz, _)| *rate_hz),
            carriers: carriers.map(|(hz, heard)| Carrier { hz, heard }).collect(),
            tone_hz: report.and_then(|report| Some(report.verdict.ok()?.carrier_hz)),
            gaps: live.gaps.get_untracked(),
            compute: live.compute.get_untracked(),
        };
        let settings = live.inner.read_value().settings.clone().unwrap_or_default().1;
        notices.attempt("The report was not saved", async move {
            let report = device_report(serde_wasm_bindgen::to_value(&measured)?, settings).await;
            download("handwave-device.json", report.unchecked_into());
            Ok(())
        });
    };
    view! { <p><button class="link" on:click=save>"Save a device report"</button></p> }
}
