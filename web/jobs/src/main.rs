use handwave_recognize::Device;

fn main() {
    // The CPU answers at once, so nothing here ever waits.
    handwave_wire::serve(|request| pollster::block_on(handwave_jobs::answer(request, Ok(&Device::flex()))));
}
