use handwave_plots::{
    axes::{shift_ticks, speed_ticks},
    columns::Columns,
    scroll::Scroll,
};
use handwave_signal::{
    Kind,
    listen::{Listener, Timing},
};

#[test]
fn an_approaching_echo_is_drawn_at_its_tick_and_scrolls_in_from_the_right() {
    let tone = |hz: f64, n: u32| (std::f64::consts::TAU * hz * f64::from(n) / 48_000.0).sin() as f32;
    let samples: Vec<f32> = (0..24_000).map(|n| 0.2 * tone(19_000.0, n) + 0.005 * tone(19_150.0, n)).collect();
    let (mut listener, mut scroll) =
        (Listener::new(Timing::usual(Kind::Sonar), 48_000, Some(19_000.0)).unwrap(), Scroll::new(100));
    for block in samples.chunks(1000) {
        let mut columns = Columns::default();
        listener.push(block, |heard| columns.paint(&heard));
        scroll.push(&columns);
    }
    let image = &scroll.magnitude;
    let brightness = |x: usize, y: usize| {
        image.pixels[4 * (y * image.width + x)..][..3].iter().map(|&part| u32::from(part)).sum::<u32>()
    };
    let brightest = (0..image.height).max_by_key(|&y| brightness(99, y)).unwrap();
    let tick = shift_ticks().into_iter().find(|tick| tick.text == "+150").unwrap();
    assert!((tick.at * image.height as f32 - (brightest as f32 + 0.5)).abs() <= 0.5);
    assert_eq!(brightness(40, brightest), 0);
    assert!(speed_ticks(19_000.0).iter().any(|speed| speed.text == "+1" && speed.at > tick.at && speed.at < 0.5));
}
