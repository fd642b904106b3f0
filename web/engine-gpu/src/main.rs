//! The worker that runs and trains networks on WebGPU. It is large, so it only loads when it is wanted.

use burn::tensor::Device;
use futures::{StreamExt, channel::mpsc};
use handwave_recognize::{Model, Runner};
use handwave_wire::{
    gpu::{Reply, Request},
    reply,
};

fn main() {
    let (sender, mut requests) = mpsc::unbounded();
    handwave_wire::serve(move |request: Request| sender.unbounded_send(request).expect("the loop never ends"));
    wasm_bindgen_futures::spawn_local(async move {
        let device =
            Device::wgpu_options().init_async().await.map_err(|error| format!("WebGPU is not available ({error})"));
        let (device, mut runner) = (device.as_ref().map_err(String::as_str), Err("no model is loaded".to_owned()));
        while let Some(request) = requests.next().await {
            match request {
                Request::Job(job) => handwave_jobs::answer(job, device).await,
                Request::Model(bytes) => {
                    runner = load(&bytes, device);
                    reply(&run(&runner, |model| model.blank_inputs()).await);
                }
                Request::Run(inputs) => {
                    reply(&run(&runner, |_| inputs.iter().map(|input| input.0.to_vec()).collect()).await)
                }
            }
        }
    });
}

fn load(bytes: &[u8], device: Result<&Device, &str>) -> Result<Runner, String> {
    Ok(Model::from_bytes(bytes).map_err(|error| error.to_string())?.on(device?))
}

async fn run(runner: &Result<Runner, String>, inputs: impl FnOnce(&Model) -> Vec<Vec<f32>>) -> Reply {
    let runner = runner.as_ref()?;
    runner.run(inputs(runner.model())).await.map_err(|error| error.to_string())
}
