#!/usr/bin/env bash
# Trains the shipped models, or those that are named, into public/models. `./dev models` runs this.
set -euo pipefail
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

train() {
  "$HANDWAVE" train --out "public/models/$1.safetensors" --about "$2" "${@:3}"
}

# The simulated people differ enough, and stretching them further would blur a gesture into unrest.
gestures() {
  "$HANDWAVE" simulate "$work/gestures" --people 300 --takes 2 --background 10
  train gestures "Trained on simulated hands only: 300 simulated people and devices. Tested on real pushes and pulls \
from UltraGesture, and on simulated streams; docs/accuracy.md has the figures." "$work/gestures" --set training.epochs=20 \
    --set training.augmentation.crop=0.2 --set training.augmentation.blend=0.15 \
    --set training.augmentation.replay+training.augmentation.wobble+training.augmentation.stretch=1.12
}

digits() {
  train digits "Trained on 1,295 real digits written over one tablet by 7 people (Zou, Wang and He, UltraGSAttack, \
CC BY 4.0). Tested by training the same recipe without each person; docs/accuracy.md has the figures. Other devices \
are untested." "${HANDWAVE_RECORDINGS:?it needs ../shared}/digits"
}

taps() {
  "$HANDWAVE" simulate "$work/taps" --set taps --people 60 --takes 1 --background 10
  train taps "Trained on 120 real taps from one phone and probably one person (mini-tapsense, Apache-2.0), and on \
simulated taps and noises. Tested on that person's later taps only; docs/accuracy.md has the figures. Other tables \
are untested." ../shared/recordings/taps "$work/taps"
}

[ $# -gt 0 ] || set -- gestures digits taps
for model in "$@"; do "$model"; done
