//! Devices, where the networks run, what the sound check measured, and the model's card.

use handwave_audio::{Choice, Device, Devices};
use handwave_signal::probe::CARRIERS_HZ;
use handwave_wire::live::{GpuState, GpuWish};
use leptos::prelude::*;

use super::device::DeviceReport;
use crate::{
    live::{Input, Live},
    webgpu::WebGpuWorker,
};
use handwave_ui::{browser::count, widgets::FileButton};

#[component]
pub fn Settings() -> impl IntoView {
    let live: Live = expect_context();
    let picker = move |title: &'static str, list: fn(Devices) -> Vec<Device>, field: fn(&mut Choice) -> &mut String| {
        let choose = move |event| {
            live.choice.update(|choice| *field(choice) = event_target_value(&event));
            live.choose(Input::Microphone);
        };
        let option = move |device: Device| {
            let chosen = *field(&mut live.choice.get_untracked()) == device.id;
            view! { <option value=device.id selected=chosen>{device.name}</option> }
        };
        let others = move || {
            list(live.devices.get()).into_iter().filter(|device| device.id != "default").map(option).collect_view()
        };
        view! { <label class="field">{title}<select on:change=choose><option value="">"The system's choice"</option>{others}</select></label> }
    };

    let webgpu: WebGpuWorker = expect_context();
    let gpu = Memo::new(move |_| live.compute.get().gpu);
    let timing = |ms: Option<f32>| ms.map_or("–".into(), |ms| format!("{ms:.1} ms"));
    let timings = move || {
        live.compute.with(|compute| format!("CPU {} · WebGPU {}", timing(compute.cpu_ms), timing(compute.gpu_ms)))
    };
    let backend = move || match gpu.get() {
        GpuState::Off => "Running on the CPU".into(),
        GpuState::Loading => "Running on the CPU while WebGPU loads".into(),
        GpuState::On => "Running on WebGPU".into(),
        GpuState::TooSlow => "Running on the CPU, as WebGPU could not keep up".into(),
        GpuState::Failed(cause) => format!("Running on the CPU, as WebGPU failed: {cause:.120}"),
    };
    let measured = move || {
        let carriers = CARRIERS_HZ.into_iter().zip(live.report.get()?.carriers).map(|(hz, tuning)| {
            let heard = tuning.map_or("not heard".into(), |it| {
                format!("{:.0} dB over the noise at {:.0} dBFS", it.margin_db, it.level_dbfs)
            });
            view! { <li>{format!("{} kHz: {heard}", hz / 1000)}</li> }
        });
        let lost = move || format!("Audio lost: {}", count(live.gaps.get() as usize, "gap"));
        Some(view! { <h3>"Sound check"</h3><ul class="facts">{carriers.collect_view()}<li>{lost}</li></ul> })
    };
    view! {
        <section class="card compute" aria-label="Where the networks run">
            <p><b>{backend}</b><br /><span class="quiet">{timings}</span>{webgpu.note()}</p>
            <label class="switch">
                <input
                    type="checkbox"
                    role="switch"
                    disabled=webgpu.is_building
                    prop:checked=move || matches!(gpu.get(), GpuState::Loading | GpuState::On)
                    on:change=move |event| live.wish_gpu(if event_target_checked(&event) { GpuWish::On } else { GpuWish::Off })
                />
                "WebGPU"
            </label>
        </section>
        <details class="card">
            <summary>"Settings"</summary>
            {picker("Microphone", |devices| devices.inputs, |choice| &mut choice.input)}
            {Devices::can_choose_output().then(|| picker("Speaker", |devices| devices.outputs, |choice| &mut choice.output))}
            {measured}
            <DeviceReport />
            <h3>"This model"</h3>
            <p class="quiet">{move || live.model.get().map(|header| header.card.about.clone())}</p>
            <FileButton on_files=move |files| files.into_iter().for_each(|file| live.load_model(file.name(), file.into()))>"Open a model file"</FileButton>
        </details>
    }
}
