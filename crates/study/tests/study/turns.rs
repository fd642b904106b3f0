use handwave_study::turns::{Turn, Wish};
use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};

#[test]
fn thirty_phones_never_clash_and_are_done_within_ten_minutes() {
    for seed in 0..5 {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
        // When each phone next asks, and how many turns it has had. A third of them cannot play 20 kHz.
        let mut phones: Vec<(i64, usize)> = (0..30).map(|_| (random.random_range(0..20_000), 0)).collect();
        let mut all: Vec<Turn> = Vec::new();
        while let Some((number, phone)) =
            phones.iter_mut().enumerate().filter(|(_, it)| it.1 < 13).min_by_key(|(_, it)| it.0)
        {
            let carriers_hz =
                if phone.1 == 0 { Vec::new() } else { [20_000, 19_000, 18_000][usize::from(number % 3 == 0)..].into() };
            let taken: Vec<Turn> = all.iter().filter(|turn| turn.ms.end >= phone.0).cloned().collect();
            let turn = Turn::next(&taken, &Wish { carriers_hz: carriers_hz.clone() }, phone.0, 2.0);
            assert!(turn.ms.start > phone.0 && (phone.1 == 0 || carriers_hz.contains(&turn.carrier_hz)));
            let sounding = |other: &&Turn| other.ms.end.min(turn.ms.end) > other.ms.start.max(turn.ms.start);
            assert!(
                all.iter()
                    .filter(sounding)
                    .all(|it| it.carrier_hz != turn.carrier_hz && it.carrier_hz.min(turn.carrier_hz) > 0)
            );
            *phone = (turn.ms.end + random.random_range(0..300), phone.1 + 1);
            all.push(turn);
        }
        assert!(all.iter().all(|turn| turn.ms.end < 600_000));
    }
}
