fn main() {
    handwave_jobs::serve();
}
