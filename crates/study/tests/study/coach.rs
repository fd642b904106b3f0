use handwave_study::Coach;

fn coach() -> Coach {
    let mut coach = Coach::new(&["push".into(), "nothing".into()], 2, |label| label == "nothing");
    coach.rest(0.0);
    coach
}

#[test]
fn the_hand_going_back_is_not_the_next_take() {
    let mut coach = coach();
    assert_eq!(coach.on_motion(&(1.0..1.5)), None, "the hand arrives while the prompt is read");
    assert_eq!(coach.on_motion(&(3.0..3.5)).as_deref(), Some("push"));
    assert_eq!(coach.on_motion(&(4.5..5.5)), None);
    assert!(!coach.is_ready(6.0) && coach.is_ready(6.45));
    assert_eq!(coach.on_motion(&(6.5..7.0)).as_deref(), Some("push"));
    coach.redo(7.5);
    assert_eq!((coach.prompt().unwrap().take, coach.progress()), (2, (1, 4)));
}

#[test]
fn a_take_of_nothing_ends_by_the_clock_and_a_motion_puts_it_off() {
    let mut coach = coach();
    assert_eq!(coach.on_time(100.0), None);
    coach.on_motion(&(3.0..4.0));
    coach.on_motion(&(6.0..7.0));
    assert_eq!((coach.on_motion(&(10.0..10.1)), coach.on_time(12.0)), (None, None));
    assert_eq!(coach.on_time(12.6), Some(("nothing".into(), 11.0..12.5)));
    assert!(coach.on_time(20.0).is_some() && coach.prompt().is_none());
}
