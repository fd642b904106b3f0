use handwave_plots::{
    axes::{shift_ticks, speed_ticks},
    columns::Columns,
    scroll::Scroll,
};
use handwave_plots::{
    tiles::{Tile, View},
    viewport::Viewport,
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
    let tick = shift_ticks(1).into_iter().find(|tick| tick.text == "+150").unwrap();
    assert!((tick.at * image.height as f32 - (brightest as f32 + 0.5)).abs() <= 0.5);
    assert_eq!(brightness(40, brightest), 0);
    assert!(speed_ticks(19_000.0).iter().any(|speed| speed.text == "+1" && speed.at > tick.at && speed.at < 0.5));
}

#[test]
fn a_tap_is_drawn_at_its_own_time_from_fine_and_coarse_tiles() {
    let mut samples: Vec<f32> = (0..320_000u32).map(|n| (n.wrapping_mul(2_654_435_761) >> 16) as f32 * 1e-8).collect();
    samples[208_000..208_008].fill(0.9);
    let viewport = Viewport::new(12.5..13.5, 20.0);
    for (places, tolerance) in [(viewport.fine_tiles(None, 1000), 6), (viewport.coarse_tiles(None).collect(), 45)] {
        let mut view = View::new(viewport.secs.clone(), 1000);
        for place in places {
            let [start, end] =
                [place.needs_secs(None).start, place.needs_secs(None).end].map(|secs| (16e3 * secs.min(20.0)) as usize);
            view.draw(&Tile::new(place, &samples[start..end], 16_000, None).unwrap());
        }
        for image in [view.magnitude(0.5), view.waveform(21, 1.0)] {
            let light = |x: usize| (0..image.height).map(|y| u32::from(image.pixels[4 * (y * 1000 + x)])).sum::<u32>();
            let brightest = (0..1000).max_by_key(|&x| light(x)).unwrap();
            assert!(brightest.abs_diff(500) <= tolerance, "{brightest}");
        }
    }
}

#[test]
fn zooming_keeps_the_time_under_the_pointer_and_the_view_within_the_recording() {
    let mut viewport = Viewport::new(10.0..20.0, 100.0);
    viewport.zoom(0.5, 0.2);
    assert_eq!(viewport.secs, 11.0..16.0);
    viewport.reveal(15.0..30.0);
    assert_eq!(viewport.ticks(3).iter().map(|tick| &*tick.text).collect::<Vec<_>>(), ["0:12", "0:14", "0:16"]);
    viewport.pan(1000.0);
    assert_eq!(viewport.secs, 95.0..100.0);
}
