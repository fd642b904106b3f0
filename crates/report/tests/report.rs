use handwave_report::{ClipFacts, Outcome, Report, Run};
use handwave_signal::clip::Clip;

const ODD: &str = "=<b>1";

/// Each clip is its label, its person, its length, and the probability that it was given for the first label.
fn report(clips: &[(&str, &str, f32, f32)]) -> Report {
    let mut run = Run::new("recipe".into(), "split".into(), vec![ODD.into(), "b".into()], vec!["only".into()]);
    for (clip, &(.., first)) in clips.iter().enumerate() {
        run.outcomes.push(Outcome {
            clip,
            fold: 0,
            probabilities: vec![first, 1.0 - first],
            members: vec![vec![0.0, 1.0]],
        });
    }
    let facts = |&(label, person, secs, _): &(&str, &str, f32, f32)| ClipFacts {
        name: "<i>.wav".into(),
        label: label.into(),
        person: person.into(),
        secs,
    };
    Report::new(clips.iter().map(facts).collect(), vec![run], 7, Vec::new())
}

fn five() -> Report {
    report(&[
        (ODD, "p", 1.0, 0.9),
        (ODD, "p", 1.0, 0.4),
        (ODD, "q", 1.0, 0.8),
        ("b", "q", 1.0, 0.4),
        ("b", "q", 1.0, 0.1),
    ])
}

#[test]
fn the_figures_of_a_worked_example() {
    let metrics = five().metrics(&five().runs[0]);
    assert_eq!(
        (metrics.accuracy, &metrics.confusion, &metrics.voters),
        (0.8, &vec![vec![2, 1], vec![0, 2]], &vec![0.4])
    );
    let first = &metrics.classes[0];
    assert_eq!((first.precision, first.recall, first.f1), (1.0, 2.0 / 3.0, 0.8));
    // Of six pairs of a positive and a negative, five are in order and one is tied.
    assert!((first.roc.as_ref().unwrap().auc - 5.5 / 6.0).abs() < 1e-9);
    assert_eq!(metrics.people["p"], (0.5, 2));
    // Wilson's interval for 4 of 5.
    assert!((metrics.interval.0 - 0.3755).abs() < 1e-3 && (metrics.interval.1 - 0.9638).abs() < 1e-3);
}

#[test]
fn people_who_differ_widen_the_interval() {
    let interval = |wrong: fn(usize) -> bool| {
        let report = report(
            &(0..400).map(|n| ("b", ["p", "q", "r", "s"][n / 100], 1.0, f32::from(wrong(n)))).collect::<Vec<_>>(),
        );
        report.metrics(&report.runs[0]).interval
    };
    assert!(interval(|n| n % 10 == 0).0 > 0.86 && interval(|n| n < 40).0 < 0.6);
}

#[test]
fn it_warns_only_when_length_gives_the_label_away() {
    let with = |secs: fn(usize) -> f32| {
        report(&(0..200).map(|n| ([ODD, "b"][n / 100], "p", secs(n), 0.5)).collect::<Vec<_>>()).warnings
    };
    assert!(with(|n| 1.0 + n as f32 / 100.0)[0].contains("Clip length alone"));
    assert!(with(|_| 4.0).is_empty() && with(|n| 1.0 + (n * 37 % 100) as f32 / 100.0).is_empty());
}

#[test]
fn text_stays_text_and_every_cell_opens_its_clips() {
    let clip = Clip::Scratch { samples: vec![0.1; 4000], sample_rate_hz: 8000 };
    let html = five().html("<script>", &[&clip; 5], true);
    assert!(!html.contains("<script") && !html.contains("<b>1") && !html.contains("<i>"));
    for cell in ["cell-1-0-0", "cell-1-0-1", "cell-1-1-1"] {
        assert!(html.contains(&format!("href=\"#{cell}\"")) && html.contains(&format!("id=\"{cell}\"")));
    }
    let csv = String::from_utf8(five().files().remove(0).1).unwrap();
    assert_eq!(csv.lines().nth(2), Some("recipe,split,7,1,<i>.wav,p,'=<b>1,b,0.60000,0.40000,0.60000"));
}

#[test]
fn sounds_are_only_there_when_they_are_asked_for() {
    let clip = Clip::Scratch { samples: vec![0.1; 4000], sample_rate_hz: 8000 };
    let [with, without] = [true, false].map(|with_sounds| five().html("<audio </audio>", &[&clip; 5], with_sounds));
    assert_eq!([&with, &without].map(|html| html.matches("data:audio").count()), [5, 0]);
    assert_eq!(handwave_report::without_sounds(&with), without);
}
