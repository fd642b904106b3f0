//! A model's answers.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::{Header, is_idle};

/// What a model makes of one clip. Probabilities are in the order of its labels, and sum to 1.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Prediction {
    /// Each voter's own probabilities.
    pub members: Vec<Vec<f32>>,
    /// Their mean.
    pub vote: Vec<f32>,
    /// The probability that the clip shows any of the labels at all.
    pub gesture: f32,
}

/// A gesture found in a stream.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Detection {
    /// Seconds from the start of the stream.
    pub start: f64,
    pub end: f64,
    pub label: String,
    pub confidence: f32,
}

/// How far training has come.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Progress {
    /// From 0 to 1.
    pub done: f32,
    /// Each network's mean loss since the last report; empty where nothing has a loss.
    pub losses: Vec<f32>,
}

impl Prediction {
    /// The soft vote of networks that gave these logits.
    pub fn from_logits(header: &Header, logits: &[Vec<f32>]) -> Self {
        let (labels, count) = (header.labels.len(), logits.len() as f32);
        let members: Vec<Vec<f32>> = logits.iter().map(|logits| softmax(&logits[..labels])).collect();
        Self {
            vote: (0..labels).map(|label| members.iter().map(|member| member[label]).sum::<f32>() / count).collect(),
            gesture: logits.iter().map(|logits| softmax(logits)[..labels].iter().sum::<f32>()).sum::<f32>() / count,
            members,
        }
    }

    /// The number of the likeliest label, and its probability.
    pub fn best(&self) -> (usize, f32) {
        self.vote.iter().copied().enumerate().fold((0, 0.0), |best, next| if next.1 > best.1 { next } else { best })
    }

    /// The event for a segment with this prediction, unless it is rejected as no gesture.
    pub fn detection(&self, header: &Header, sensitivity: f32, secs: Range<f64>) -> Option<Detection> {
        let (label, probability) = self.best();
        let (label, confidence) = (&header.labels[label], probability * self.gesture);
        (confidence >= header.at_sensitivity(sensitivity).1 && !is_idle(label)).then(|| Detection {
            start: secs.start,
            end: secs.end,
            label: label.clone(),
            confidence,
        })
    }
}

fn softmax(logits: &[f32]) -> Vec<f32> {
    let most = logits.iter().copied().fold(f32::MIN, f32::max);
    let sum: f32 = logits.iter().map(|logit| (logit - most).exp()).sum();
    logits.iter().map(|logit| (logit - most).exp() / sum).collect()
}
