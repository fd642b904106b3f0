"""The recipe of a sonar model file in SciPy and PyTorch, from files to weights, and then its accuracy on other clips.

Whole batches are varied and analysed at once. It is spared what Handwave does against device faults: finding the tone,
tracking drift and cutting out steps. The clock starts after the imports.
"""

import csv
import functools
import json
import math
import multiprocessing
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import scipy
import soundfile
import torch
from nets import header_of, network
from torch.nn import functional

RATE, HOP, BINS, CARRIER_HZ = 1500, 15, 95, 19_000
header = header_of(sys.argv[1])
recipe = header["recipe"]
front, training = recipe["front"], recipe["training"]
limits, BANDS, FRAMES = training["augmentation"], front["bands"], front["frames"]
reach = math.asinh(front["fastest_mps"] / front["even_mps"])
EDGES_MPS = front["even_mps"] * torch.sinh(reach * torch.linspace(-1, 1, BANDS + 2))
SHIFTS_HZ = (torch.arange(BINS) - BINS // 2) * RATE / 128
WINDOW = torch.hann_window(96) / 48
HIGH_PASS = scipy.signal.butter(2, front["high_pass_hz"], "highpass", fs=RATE, output="sos").astype(np.float32)


@functools.cache
def mixer(length, rate):
    return np.exp(-2j * np.pi * CARRIER_HZ / rate * np.arange(length)).astype(np.complex64)


def baseband(file):
    samples, rate = soundfile.read(file, dtype="float32")
    return scipy.signal.resample_poly(samples * mixer(len(samples), rate), RATE, rate)[12:-12].astype(np.complex64)


def read(folder):
    with open(Path(folder) / "metadata.csv") as table:
        rows = list(csv.DictReader(table))
    with multiprocessing.get_context("fork").Pool() as pool:
        bands = pool.map(baseband, [Path(folder) / row["file_name"] for row in rows])
    return bands, torch.tensor([header["labels"].index(row["label"]) for row in rows])


def signed(*shape):
    return 2 * torch.rand(*shape) - 1


def curves(count, length):
    cycles = torch.tensor([0.6, 1.4, 2.6])[:, None] * torch.linspace(0, 1, length)
    return (0.7 * signed(count, 3, 1) * torch.sin(2 * math.pi * (cycles + signed(count, 3, 1)))).sum(1)


def analyse(band, stretch):
    """By clip, frame and band: the echo's power and its phase's advance. Also the noise, salience, speed and carrier."""
    echo = torch.from_numpy(scipy.signal.sosfilt(HIGH_PASS, (band - band[:, :1]).numpy()))
    spectra = torch.fft.fft(echo.unfold(1, 96, HOP) * WINDOW, 128).roll(BINS // 2, 2)[..., :BINS]
    power = spectra.real.square() + spectra.imag.square()
    noise = power[..., ::2].kthvalue(13).values / 0.288
    carrier = (band - echo)[:, 95::HOP].abs().square()
    hz_per_mps = 2 * CARRIER_HZ / 343 / stretch[:, None]
    speeds = SHIFTS_HZ / hz_per_mps
    excess = (power - 4 * noise[..., None]).relu_()
    active = (excess - 0.9 * excess.flip(2)).relu_() @ (speeds / 0.2).square().clamp(max=1)[..., None]
    reference, moving = torch.maximum(noise, 1e-6 * carrier), excess.sum(2)
    salience = (10 * torch.log10(1 + active[..., 0] / reference) - 10).relu()
    speed = torch.where(moving > 25 * reference, (excess @ speeds[..., None])[..., 0] / moving, 0)

    edges = EDGES_MPS * hz_per_mps
    offsets, slopes = SHIFTS_HZ[:, None] - edges[:, None, 1:-1], edges.diff().clamp(min=RATE / 128)[:, None]
    bank = (1 - offsets.abs() / torch.where(offsets < 0, slopes[..., :-1], slopes[..., 1:])).relu()
    bank /= bank.sum(1, keepdim=True).clamp(min=1e-6)
    turns = spectra * spectra.roll(1, 1).conj()
    advance = torch.complex(turns.real @ bank, turns.imag @ bank) * torch.exp(-2j * math.pi * edges[:, None, 1:-1] / 100)
    power = power @ bank
    steady = power.unfold(1, 10, 10).mean(3).amin(1, keepdim=True)
    emphasis = ((EDGES_MPS[1:-1].square() + 0.0025) / front["slow_mps"] ** 2).clamp(max=1)
    kept = emphasis * (1 - 1.5 * torch.maximum(noise[..., None], steady) / power.clamp(min=1e-30)).relu()
    return power * kept, advance * kept, 2 * noise.median(1).values, salience + 1e-9, speed, carrier


def reaching(values, shares):
    """The frames, with their fractions, at which the running sum reaches these shares of its end."""
    sums = functional.pad(values.cumsum(1), (1, 0))
    wanted = (shares * sums[:, -1:]).contiguous()
    before = (torch.searchsorted(sums, wanted) - 1).clamp(0, values.shape[1] - 1)
    return before + (wanted - sums.gather(1, before)) / values.gather(1, before).clamp(min=1e-12)


def loudness(power, noise):
    peak = power.amax((1, 2), keepdim=True).clamp(min=1e-20)
    floor = torch.maximum(noise[:, None, None], peak * 10 ** (-front["range_db"] / 10))
    return floor, lambda values: torch.log1p(values / floor) / torch.log1p((peak / floor).clamp(min=30))


def views(band, stretch, varied):
    power, advance, noise, salience, speed, carrier = analyse(band, stretch)
    (count, length), span, steps = salience.shape, 100 * front["span_secs"], torch.linspace(0, 1, FRAMES + 1)
    middle = reaching(salience, torch.tensor([0.03, 0.97])).mean(1, keepdim=True)
    even = middle + span * (steps - 0.5 + varied * limits["shift"] * signed(count, 1))
    floor = loudness(power, noise)[0]
    totals = (power * (power > 2 * floor)).sum(2)
    activity = totals / (totals + 40 * floor[..., 0] + 1e-3 * totals.amax(1, keepdim=True)) + 1e-9
    ends = reaching(activity, (torch.tensor([0, 1]) - 0.01 * 4 ** (varied * signed(count, 2))).abs())
    frames = torch.arange(length)
    inside = ((frames >= ends[:, :1] - 4) & (frames < ends[:, 1:] + 3)).float()
    gains = 10 ** (varied * limits["ripple_db"] / 10 * curves(count, FRAMES)[..., None])
    gains = gains * 10 ** (varied * limits["ripple_db"] / 10 * curves(count, BANDS)[:, None])
    crops = varied * limits["crop"] * signed(count, 2).relu()
    gains = gains * ((steps[1:] > crops[:, :1]) & (steps[:-1] < 1 - crops[:, 1:]))[..., None]

    inputs = []
    for member in recipe["members"]:
        pacing, edges = member["pacing"], even
        if pacing > 0:
            clock = (1 - pacing) * functional.normalize(inside, 1) + pacing * functional.normalize(inside * activity, 1)
            edges = reaching(clock, steps.clamp(1e-5, 1 - 1e-5))
        first, last = edges[:, :-1, None], edges[:, 1:, None]
        grid = (torch.minimum(last, frames + 1) - torch.maximum(first, frames)).relu() / (last - first).clamp(min=1e-6)
        levels = grid @ power * gains
        sided = (levels - levels.flip(2)).relu()
        (_, loud), (faint, motion) = loudness(levels, noise), loudness(sided, noise)
        extra = torch.zeros(count, 3, FRAMES, 1)
        if member["view"] == "phase":
            turn = torch.complex(grid @ advance.real, grid @ advance.imag) * gains
            size, moved = turn.abs(), motion(sided)
            turn = turn / size.clamp(min=1e-30)
            planes, speeds = [turn.real * moved, turn.imag * moved, turn.real * loud(size)], grid @ speed[..., None]
            for at, (trace, least) in enumerate([(speeds, 0.2), (speeds.cumsum(1), 1)]):
                extra[:, at] = trace / trace.abs().amax(1, keepdim=True).clamp(min=least)
        else:
            planes = [loud(levels), (sided / (sided.amax(2, keepdim=True) + 10 * faint)).sqrt(), motion(sided)]
            cover = 10 * torch.log10(carrier.quantile(0.85, 1, keepdim=True) / carrier)
            extra[:, 0] = grid @ ((cover - 2) / 10).clamp(0, 1)[..., None]
        inputs.append(torch.cat([torch.stack(planes, 1), extra], 3).contiguous(memory_format=torch.channels_last))
    return inputs


def stacked(bands):
    longest = max(map(len, bands))
    return torch.from_numpy(np.stack([np.pad(band, (0, longest - len(band)), "edge") for band in bands]))


def trimmed(bands):
    for first in range(0, len(bands), 32):
        some = bands[first : first + 32]
        ends = reaching(analyse(stacked(some), torch.ones(len(some)))[3], torch.tensor([0.01, 0.99]))
        yield from (band[max(0, int(HOP * start) - 480) : int(HOP * end) + 570] for band, (start, end) in zip(some, ends))


def replayed(bands):
    band, count = stacked(bands), len(bands)
    pace = limits["replay"] ** signed(count, 1) * limits["wobble"] ** curves(count, band.shape[1] // 20)
    places = pace.repeat_interleave(32, 1).cumsum(1)
    places = places[:, : int((places < torch.tensor([len(it) for it in bands])[:, None]).sum(1).max())]
    places = places.clamp(max=band.shape[1] - 1.001)
    before, after = band.gather(1, places.long()), band.gather(1, places.long() + 1)
    band = before + (after - before) * places.frac()
    hiss = 10 ** ((limits["noise_db"] - 25 * torch.rand(count, 1)) / 20) * band[:, :1].abs()
    depth = 10 ** ((limits["flutter_db"] - 20 * torch.rand(count, 1)) / 20) * (torch.rand(count, 1) < 0.5)
    gust = (1 - ((torch.linspace(0, 1, band.shape[1]) - torch.rand(count, 1)) / (0.03 * 20 ** torch.rand(count, 1))) ** 2).relu()
    rough = functional.interpolate(signed(count, 1, band.shape[1] // 16), band.shape[1], mode="linear")[:, 0]
    flutter = 1 + torch.exp(2j * math.pi * torch.rand(count, 1)) * (depth * gust * rough)
    return band * flutter + 1.5 * hiss * torch.view_as_complex(signed(*band.shape, 2))


def train(folder):
    bands, classes = read(folder)
    bands, batch, outputs = list(trimmed(bands)), training["batch"], len(header["labels"])
    nets = [network(it["layers"], [FRAMES, BANDS + 1, 3], outputs, learning=True) for it in recipe["members"]]
    nets = torch.nn.ModuleList(nets).to(memory_format=torch.channels_last)
    steps, rate = math.ceil(training["epochs"] * len(bands) / batch), training["learning_rate"]
    optimiser = torch.optim.AdamW(nets.parameters(), rate, weight_decay=training["weight_decay"], fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, rate, steps, pct_start=0.15, cycle_momentum=False)
    order = torch.cat([torch.randperm(len(bands)) for _ in range(training["epochs"] + 1)])
    for chosen in order.split(batch)[:steps]:
        inputs = views(replayed([bands[at] for at in chosen]), limits["stretch"] ** signed(batch), varied=True)
        share, wanted = limits["blend"] * torch.rand(batch, 1) ** 2, functional.one_hot(classes[chosen], outputs).float()
        wanted = wanted.lerp(wanted.roll(1, 0), share)
        blended = (it.lerp(it.roll(1, 0), share[..., None, None]) for it in inputs)
        optimiser.zero_grad()
        sum(functional.cross_entropy(net(it), wanted) for net, it in zip(nets, blended)).backward()
        optimiser.step()
        schedule.step()
    with tempfile.TemporaryFile() as file:
        torch.save(nets.state_dict(), file)
    return nets.eval()


torch.set_flush_denormal(True)
began = time.perf_counter()
nets = train(sys.argv[2])
ms = 1000 * (time.perf_counter() - began)
bands, classes = read(sys.argv[3])
with torch.no_grad():
    votes = sum(net(it).softmax(1) for net, it in zip(nets, views(stacked(bands), torch.ones(len(bands)), varied=False)))
print(json.dumps({"ms": ms, "accuracy": (votes.argmax(1) == classes).float().mean().item()}))
