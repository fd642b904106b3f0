fn main() {
    handwave_engine::jobs::serve();
}
