fn main() {
    handwave_engine::live::serve();
}
