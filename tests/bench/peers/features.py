"""The spectrograms of a folder of clips with SciPy or librosa, or how well they agree with Handwave's.

The clock starts after the imports and one clip, so it leaves out the seconds that librosa takes to compile itself.
"""

import csv
import functools
import json
import multiprocessing
import sys
import time
from pathlib import Path

import librosa
import numpy as np
import scipy
import soundfile
import threadpoolctl

CARRIER_HZ, SIZE = 19_000, 4096


def stft(samples, rate):
    window, hop = round(0.064 * rate), rate // 100
    # Handwave's first frame starts a filter's half length into the clip.
    hz, _, spectra = scipy.signal.stft(
        samples[285:], rate, "hann", window, window - hop, SIZE, boundary=None, padded=False
    )
    near = np.abs(hz - CARRIER_HZ) <= 560
    levels = 20 * np.log10(np.abs(spectra[near].T) + 1e-10)
    return {"levels": levels, "phases": np.angle(spectra[near].T), "shifts": hz[near] - CARRIER_HZ}


@functools.cache
def mel_filters(rate):
    filters = librosa.filters.mel(sr=rate, n_fft=1024, n_mels=48, fmin=40, fmax=15_000, htk=True, norm=None)
    return filters / filters.sum(1, keepdims=True)


def mel(samples, rate):
    window = round(0.016 * rate)
    padded = np.pad(samples, (1024 - window) // 2)
    spectra = librosa.stft(padded, n_fft=1024, win_length=window, hop_length=rate // 200, center=False)
    return {"levels": librosa.power_to_db(mel_filters(rate) @ np.abs(spectra) ** 2, amin=1e-20, top_db=None).T}


def write(file):
    np.savez(theirs / file.stem, **{"stft": stft, "mel": mel}[kind](*soundfile.read(file, dtype="float32")))


def correlation(row, ours):
    other = np.load(theirs / f"{Path(row['original_name']).stem}.npz")
    own, levels = ours[f"{row['clip']}/{'magnitude_db' if kind == 'stft' else 'mel_db'}"], other["levels"]
    frames = min(len(own), len(levels))
    if kind == "stft":
        # Handwave takes the carrier out, so the two can only agree beside its skirts.
        beside = np.abs(ours["shift_hz"]) > 90
        own = 10 ** (own[:, beside] / 20)
        levels = scipy.interpolate.interp1d(other["shifts"], 10 ** (levels / 20))(ours["shift_hz"][beside])
    return np.corrcoef(own[:frames].ravel(), levels[:frames].ravel())[0, 1]


kind, folder, theirs, mode = sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3]), sys.argv[4]
if mode == "compare":
    archive = np.load(folder / "features.npz")
    with open(folder / "metadata.csv") as table:
        print(json.dumps({"correlation": np.median([correlation(it, archive) for it in csv.DictReader(table)])}))
else:
    files = sorted(folder.rglob("*.wav"))
    write(files[0])
    began = time.perf_counter()
    if mode == "pool":
        with threadpoolctl.threadpool_limits(1), multiprocessing.get_context("fork").Pool() as pool:
            pool.map(write, files)
    else:
        with scipy.fft.set_workers(-1 if kind == "stft" else 1):
            list(map(write, files))
    print(json.dumps({"ms": 1000 * (time.perf_counter() - began)}))
