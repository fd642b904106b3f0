// The air between the page's speaker and its microphone, sample by sample on the audio context's own clock.
const ECHO_RATE_HZ = 6000;
const TAPS = 97;
const REPORT_SECS = 0.1;

/** A complex band-pass from 17 to 21 kHz, which gives the analytic signal of whatever tone is played. */
function analyticFilter() {
  const [re, im] = [new Float64Array(TAPS), new Float64Array(TAPS)];
  for (let tap = 0; tap < TAPS; tap++) {
    const [lag, turn] = [tap - (TAPS - 1) / 2, (2 * Math.PI * tap) / (TAPS - 1)];
    const blackman = 0.42 - 0.5 * Math.cos(turn) + 0.08 * Math.cos(2 * turn);
    const lowPass = lag ? Math.sin((2 * Math.PI * 2800 * lag) / sampleRate) / (Math.PI * lag) : 5600 / sampleRate;
    re[tap] = 2 * blackman * lowPass * Math.cos((2 * Math.PI * 19_000 * lag) / sampleRate);
    im[tap] = 2 * blackman * lowPass * Math.sin((2 * Math.PI * 19_000 * lag) / sampleRate);
  }
  return [re, im];
}

class Room extends AudioWorkletProcessor {
  filter = analyticFilter();
  /** The speaker's last samples, the newest first from `newest`, twice over so that they never wrap. */
  recent = new Float64Array(2 * TAPS);
  newest = 0;
  /** What the room does to the tone, as a complex gain. */
  response = [1, 0];
  /** The echo or the sound under way: its values, when it began, and the response that it began from. */
  playing;
  /** Of the tone since the last report: its turn from sample to sample, its power and its length. */
  tone = { re: 0, im: 0, power: 0, len: 0 };
  previous = [0, 0];
  sample = 0;
  seed = 1;

  constructor({ processorOptions }) {
    super();
    this.settings = processorOptions;
    this.port.onmessage = ({ data }) => {
      if (data.settings) Object.assign(this.settings, data.settings);
      else this.playing = { ...data, began: this.sample, from: [...this.response] };
    };
  }

  /** Nearly normal, with a deviation of 1. */
  noise() {
    let sum = 0;
    for (let draw = 0; draw < 4; draw++) sum += this.seed = (Math.imul(this.seed, 1664525) + 1013904223) | 0;
    return (sum / 2 ** 32) * Math.sqrt(3);
  }

  /** Moves the hand on, and returns what the table adds. An echo starts from where the last one ended. */
  play() {
    if (!this.playing) return 0;
    const { echo, sound, began, from, id } = this.playing;
    const place = ((this.sample - began) * ECHO_RATE_HZ) / sampleRate;
    const [at, share] = [2 * Math.floor(place), place % 1];
    if (echo ? at + 3 >= echo.length : this.sample - began >= sound.length) {
      this.playing = undefined;
      this.port.postMessage({ played: id });
      return 0;
    }
    if (sound) return sound[this.sample - began];
    for (let part = 0; part < 2; part++) {
      this.response[part] = from[part] - echo[part] + echo[at + part] * (1 - share) + echo[at + part + 2] * share;
    }
    return 0;
  }

  hear(played) {
    const { recent, tone, previous, response, settings } = this;
    const [tapsRe, tapsIm] = this.filter;
    const newest = (this.newest = (this.newest + TAPS - 1) % TAPS);
    recent[newest] = recent[newest + TAPS] = played;
    let [re, im] = [0, 0];
    for (let tap = 0; tap < TAPS; tap++) {
      re += tapsRe[tap] * recent[newest + tap];
      im += tapsIm[tap] * recent[newest + tap];
    }
    tone.re += re * previous[0] + im * previous[1];
    tone.im += im * previous[0] - re * previous[1];
    tone.power += 2 * played * played;
    tone.len++;
    previous[0] = re;
    previous[1] = im;

    const table = this.play();
    const radians = (2 * Math.PI * this.sample++) / sampleRate;
    const drift = radians * settings.driftHz;
    const [echoRe, echoIm] = [re * response[0] - im * response[1], re * response[1] + im * response[0]];
    const ours = settings.gain * (echoRe * Math.cos(drift) - echoIm * Math.sin(drift));
    const neighbour = 0.02 * Math.sin(radians * settings.neighbourHz);
    return Math.max(-1, Math.min(1, ours + table + neighbour + settings.noise * this.noise()));
  }

  process([[speaker]], [[first, second]]) {
    for (let n = 0; n < first.length; n++) {
      first[n] = this.hear(speaker?.[n] ?? 0);
      second[n] = this.settings.opposite ? -first[n] : first[n];
    }
    const { re, im, power, len } = this.tone;
    if (len >= REPORT_SECS * sampleRate) {
      const hz = 10 * Math.round((Math.atan2(im, re) * sampleRate) / (20 * Math.PI));
      this.port.postMessage({ secs: len / sampleRate, hz, dbfs: 10 * Math.log10(power / len + 1e-30) });
      this.tone = { re: 0, im: 0, power: 0, len: 0 };
    }
    return true;
  }
}

registerProcessor("room", Room);
