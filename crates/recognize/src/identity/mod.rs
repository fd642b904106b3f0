//! Verifying and identifying writers, on a data set. An account is one writer's one text.

mod verifier;

use burn::tensor::Device;
use handwave_motion::account::{Account, identify};
use handwave_recipe::{Progress, Recipe};
use handwave_report::identity::{Attempt, Identification, Report, Trial, Verification};
use handwave_signal::{Kind, quantile};
use handwave_study::{
    OrderedMap,
    writing::{Claim, text_of},
};
use rayon::prelude::*;
pub use verifier::{Method, Prepared, Verifier};

use crate::train::{Example, TrainError, train};

/// An account meets at most so many probes of other accounts, evenly spread, so that the work grows with the accounts alone.
const MOST_OTHERS: usize = 400;
/// The share of strangers that the open set's threshold lets in.
const STRANGERS_LET_IN: f32 = 0.01;

#[derive(Clone, Copy, Debug)]
pub struct Protocol {
    /// An account's first so many clips enrol it.
    pub enrolments: usize,
    /// Its clips are tested from this one on, counting from 0, and never the enrolments.
    pub tested_from: usize,
    pub seed: u64,
}

impl Default for Protocol {
    fn default() -> Self {
        Self { enrolments: 5, tested_from: 0, seed: 0 }
    }
}

/// One writer's clips of one text, by their places among the examples.
pub struct Holder {
    pub name: String,
    text: String,
    pub clips: Vec<usize>,
}

/// The accounts in their order, and the impostors' clips with their texts.
pub fn holders(examples: &[&Example]) -> (Vec<Holder>, Vec<(usize, String, Attempt)>) {
    let (mut accounts, mut impostors) = (OrderedMap::<(&str, String), Vec<usize>>::default(), Vec::new());
    for (clip, example) in examples.iter().enumerate() {
        // FMKit's `user` is each text's own writer, in one sitting after another.
        let writer = if example.person.starts_with("user-") { "user" } else { &example.person };
        match text_of(&example.label, &example.person) {
            (text, Claim::Own) => accounts.entry((writer, text)).or_default().push(clip),
            (text, Claim::KnowsText) => impostors.push((clip, text, Attempt::KnowsText)),
            (text, Claim::Forger) => impostors.push((clip, text, Attempt::Forgery)),
        }
    }
    let holder = |((writer, text), clips)| Holder {
        name: format!("{text} by {writer:.12}").trim_end_matches(" by ").into(),
        text,
        clips,
    };
    (accounts.into_iter().map(holder).collect(), impostors)
}

pub struct Trials<'a> {
    examples: &'a [&'a Example],
    protocol: Protocol,
    accounts: Vec<Holder>,
    impostors: Vec<(usize, String, Attempt)>,
    pub report: Report,
}

impl<'a> Trials<'a> {
    pub fn new(examples: &'a [&'a Example], protocol: Protocol) -> Result<Self, TrainError> {
        let protocol = Protocol { tested_from: protocol.tested_from.max(protocol.enrolments), ..protocol };
        if let Some(found) = examples.iter().map(|example| example.clip.kind()).find(|&kind| kind != Kind::Handwriting)
        {
            return Err(TrainError::Split(format!("this task is for handwriting, and these clips are {found}")));
        }
        let (mut accounts, mut impostors) = holders(examples);
        let short: Vec<Holder> = accounts.extract_if(.., |it| it.clips.len() <= protocol.tested_from).collect();
        impostors.extend(
            short.iter().flat_map(|it| it.clips.iter().map(|&clip| (clip, it.text.clone(), Attempt::KnowsText))),
        );
        let needed = format!("more than {} repetitions of one text by one writer", protocol.tested_from);
        if accounts.is_empty() {
            return Err(TrainError::Split(format!("an account needs {needed}, and there is none")));
        }
        let report = Report {
            protocol: format!(
                "{} accounts, each enrolled with its first {} clips and tested from clip {} on",
                accounts.len(),
                protocol.enrolments,
                protocol.tested_from + 1
            ),
            accounts: accounts.iter().map(|it| it.name.clone()).collect(),
            clips: examples.iter().map(|example| example.name.clone()).collect(),
            warnings: short
                .first()
                .map(|it| format!("{} are no accounts, such as {}, since one needs {needed}.", short.len(), it.name))
                .into_iter()
                .collect(),
            ..Report::default()
        };
        Ok(Self { examples, protocol, accounts, impostors, report })
    }

    fn enrolled(&self, account: usize) -> &[usize] {
        &self.accounts[account].clips[..self.protocol.enrolments]
    }

    fn tested(&self, account: usize) -> &[usize] {
        &self.accounts[account].clips[self.protocol.tested_from..]
    }

    fn prepared(&self, method: Method) -> Vec<Prepared> {
        self.examples.par_iter().map(|example| method.prepare(&example.clip).expect("their kind was checked")).collect()
    }

    /// It only learns from the accounts that are `known`.
    fn verifier(
        &self,
        method: Method,
        prepared: &[Prepared],
        account: usize,
        known: &[usize],
    ) -> Result<Verifier, TrainError> {
        let of = |account: usize| self.enrolled(account).iter().map(|&clip| &prepared[clip]);
        let others: Vec<_> = known
            .iter()
            .filter(|&&other| method == Method::Paper && other != account)
            .flat_map(|&other| of(other))
            .collect();
        Verifier::enrol(
            method,
            &of(account).collect::<Vec<_>>(),
            &others,
            self.protocol.seed.wrapping_add(account as u64),
        )
    }

    fn trials_of(&self, account: usize, verifier: &Verifier, prepared: &[Prepared]) -> Vec<Trial> {
        let holder = &self.accounts[account];
        let mut sittings: Vec<&String> = holder.clips.iter().map(|&clip| &self.examples[clip].sitting).collect();
        sittings.dedup();
        let mut attempts: Vec<(usize, Attempt)> =
            self.tested(account).iter().map(|&clip| (clip, Attempt::Genuine)).collect();
        attempts.extend(self.impostors.iter().filter(|it| it.1 == holder.text).map(|it| (it.0, it.2)));
        for (is_same, attempt) in [(true, Attempt::KnowsText), (false, Attempt::OtherAccount)] {
            let others = (0..self.accounts.len())
                .filter(|&other| other != account && (self.accounts[other].text == holder.text) == is_same);
            let clips: Vec<usize> = others.flat_map(|other| self.tested(other)).copied().collect();
            let step = clips.len().div_ceil(MOST_OTHERS).max(1);
            attempts.extend(clips.into_iter().skip(account % step).step_by(step).map(|clip| (clip, attempt)));
        }
        let trial = |(clip, attempt): (usize, Attempt)| {
            let sitting =
                sittings.iter().position(|it| **it == self.examples[clip].sitting).map_or(0, |place| place + 1);
            Trial { account, clip, attempt, sitting, score: verifier.score(&prepared[clip]) }
        };
        attempts.into_iter().map(trial).collect()
    }

    /// Adds this method's verification to the report.
    pub fn verify(&mut self, method: Method, on_progress: &mut dyn FnMut(Progress)) -> Result<(), TrainError> {
        let (prepared, all, mut trials) =
            (self.prepared(method), (0..self.accounts.len()).collect::<Vec<_>>(), Vec::new());
        for some in all.chunks(8) {
            let of = |&account: &usize| {
                Ok(self.trials_of(account, &self.verifier(method, &prepared, account, &all)?, &prepared))
            };
            trials.extend(some.par_iter().map(of).collect::<Result<Vec<_>, TrainError>>()?.concat());
            on_progress(Progress { done: (some[some.len() - 1] + 1) as f32 / all.len() as f32, losses: Vec::new() });
        }
        if trials.iter().all(|trial| trial.attempt == Attempt::Genuine) {
            return Err(TrainError::Split("there is one account and no impostor, so nothing can be refused".into()));
        }
        self.report.verifications.push(Verification { recipe: method.name().into(), trials });
        Ok(())
    }

    /// For each probe, the likeliest of the `known` accounts with how sure that is, the best first.
    async fn rank(
        &self,
        method: Method,
        prepared: &[Prepared],
        known: &[usize],
        probes: &[(usize, usize)],
        device: &Device,
        on_progress: &mut dyn FnMut(Progress),
    ) -> Result<Vec<Vec<(usize, f32)>>, TrainError> {
        if method == Method::Handwriting {
            let enrol = |&account: &usize| {
                Account::new(self.enrolled(account).iter().map(|&clip| prepared[clip].writing().clone()).collect())
            };
            let accounts: Vec<Account> = known.par_iter().map(enrol).collect();
            let rank = |&(_, clip): &(usize, usize)| {
                identify(&accounts, prepared[clip].writing())
                    .into_iter()
                    .map(|(at, score)| (known[at], score))
                    .collect()
            };
            return Ok(probes.par_iter().map(rank).collect());
        }
        let named = |&account: &usize| {
            self.enrolled(account)
                .iter()
                .map(move |&clip| Example { label: account.to_string(), ..self.examples[clip].clone() })
        };
        let (examples, recipe): (Vec<Example>, _) =
            (known.iter().flat_map(named).collect(), Recipe::named(method.name(), Kind::Handwriting)?);
        let runner = train(&recipe, &examples.iter().collect::<Vec<_>>(), self.protocol.seed, device, on_progress)
            .await?
            .on(&Device::flex());
        let rank = |&(_, clip): &(usize, usize)| {
            let accounts = runner.header().labels.iter().map(|label| label.parse().expect("it is a number"));
            let mut ranked: Vec<(usize, f32)> = accounts.zip(runner.predict(&self.examples[clip].clip)?.vote).collect();
            ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
            ranked.truncate(5);
            Ok(ranked)
        };
        probes.par_iter().map(rank).collect()
    }

    /// Adds this method's identification to the report.
    pub async fn identify(
        &mut self,
        method: Method,
        device: &Device,
        on_progress: &mut dyn FnMut(Progress),
    ) -> Result<(), TrainError> {
        if self.accounts.len() < 3 {
            return Err(TrainError::Split(format!(
                "identifying needs three accounts, and there are {}",
                self.accounts.len()
            )));
        }
        let (prepared, all) = (self.prepared(method), (0..self.accounts.len()).collect::<Vec<_>>());
        let half: Vec<usize> = all.iter().copied().step_by(2).collect();
        let probes: Vec<(usize, usize)> =
            all.iter().flat_map(|&account| self.tested(account).iter().map(move |&clip| (account, clip))).collect();
        let mut rankings = Vec::new();
        for (part, known) in [0.0, 0.5].into_iter().zip([&all, &half]) {
            let tell = &mut |progress: Progress| on_progress(Progress { done: part + progress.done / 2.0, ..progress });
            rankings.push(self.rank(method, &prepared, known, &probes, device, tell).await?);
        }
        let verifiers: Vec<Verifier> = half
            .par_iter()
            .map(|&account| self.verifier(method, &prepared, account, &half))
            .collect::<Result<_, _>>()?;

        type Probe<'a> = (&'a (usize, usize), &'a Vec<(usize, f32)>);
        let [closed, open] = [0, 1].map(|set| probes.iter().zip(&rankings[set]).collect::<Vec<Probe<'_>>>());
        let (owners, strangers): (Vec<_>, Vec<_>) = open.into_iter().partition(|((account, _), _)| account % 2 == 0);
        let share = |probes: &[Probe<'_>], is_so: &dyn Fn(&Probe<'_>) -> bool| {
            probes.iter().filter(|it| is_so(it)).count() as f64 / probes.len() as f64
        };
        let is_among =
            |((account, _), ranked): &Probe<'_>, top: usize| ranked.iter().take(top).any(|it| it.0 == *account);
        let least =
            quantile(&mut strangers.iter().map(|(_, ranked)| ranked[0].1).collect::<Vec<_>>(), 1.0 - STRANGERS_LET_IN);
        let is_verified = |((_, clip), ranked): &Probe<'_>| verifiers[ranked[0].0 / 2].score(&prepared[*clip]) >= 0.0;
        self.report.identifications.push(Identification {
            recipe: method.name().into(),
            probes: probes.len(),
            closed: [1, 5].map(|top| share(&closed, &|it| is_among(it, top))),
            open: [1, 5].map(|top| share(&owners, &|it| it.1[0].1 > least && is_among(it, top))),
            verified: [share(&owners, &|it| is_among(it, 1) && is_verified(it)), share(&strangers, &is_verified)],
        });
        Ok(())
    }
}
