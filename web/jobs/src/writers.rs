//! Reading handwriting, and verifying and identifying its writers.

use std::cell::RefCell;

use handwave_formats::handwriting;
use handwave_motion::account::{self, Account, Writing};
use handwave_recognize::{
    Device,
    identity::{Method, Protocol, Trials, holders},
};
use handwave_signal::clip::Clip;
use handwave_wire::{
    Js, Packed,
    jobs::{Done, Excerpt, Labelled},
};
use web_sys::Blob;

use crate::{Failure, blob, clips, models};

thread_local! {
    /// The names of the accounts, and the accounts.
    static ENROLLED: RefCell<(Vec<String>, Vec<Account>)> = const { RefCell::new((Vec::new(), Vec::new())) };
}

fn writing(clip: &Clip) -> Result<Writing, &'static str> {
    let Clip::Handwriting { rows, secs } = clip else { return Err("this is no handwriting") };
    Ok(Writing::new(rows, *secs))
}

pub fn read(file: &Blob) -> Result<Done, Failure> {
    let raw = handwriting::read(blob::reader(file))?;
    Ok(Done::Handwriting { columns: raw.columns, values: Packed::new(&raw.values) })
}

pub async fn authenticate(
    identifies: bool,
    recipes: &[String],
    clips: &[Labelled],
    device: &Device,
) -> Result<Done, Failure> {
    let (examples, notes) = models::examples(clips)?;
    let examples: Vec<_> = examples.iter().collect();
    let mut trials = Trials::new(&examples, Protocol::default())?;
    for recipe in recipes {
        match identifies {
            true => trials.identify(Method::named(recipe)?, device, &mut models::tell).await?,
            false => trials.verify(Method::named(recipe)?, &mut models::tell)?,
        }
    }
    trials.report.warnings.extend(notes);
    let html = trials.report.html(if identifies { "Identifying writers" } else { "Verifying writers" });
    Ok(Done::Report(models::pages(&html, Vec::new())?))
}

pub fn enrol(clips: &[Labelled]) -> Result<Done, Failure> {
    let (examples, mut enrolled) = (models::examples(clips)?.0, (Vec::new(), Vec::new()));
    for holder in holders(&examples.iter().collect::<Vec<_>>()).0 {
        let own = holder.clips.iter().take(Protocol::default().enrolments).map(|&clip| writing(&examples[clip].clip));
        enrolled.extend([(holder.name, Account::new(own.collect::<Result<_, _>>()?))]);
    }
    let count = enrolled.0.len();
    ENROLLED.set(enrolled);
    Ok(Done::Enrolled(count))
}

pub fn identify(model: Option<&Js<Blob>>, excerpt: &Excerpt) -> Result<Done, Failure> {
    let clip = clips::cut(excerpt)?.1;
    let mut ranked: Vec<(String, f32)> = match model {
        Some(model) => {
            let runner = models::load(model)?.on(&Device::flex());
            runner.header().labels.iter().cloned().zip(runner.predict(&clip)?.vote).collect()
        }
        None => {
            let probe = writing(&clip)?;
            ENROLLED.with_borrow(|(names, accounts)| {
                account::identify(accounts, &probe).into_iter().map(|(at, score)| (names[at].clone(), score)).collect()
            })
        }
    };
    ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
    ranked.truncate(5);
    Ok(Done::Ranked(ranked))
}
