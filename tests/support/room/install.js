/**
 * Runs in a page before its own scripts, and so may name nothing outside itself. Whatever the page then connects to
 * its speaker goes through the worklet, and comes back as its microphone. `window.room` works the room.
 */
export function install({ worklet, settings, gestures }) {
  const SOUNDING_DBFS = -60;
  const [nodes, tracks, waiting, finishing] = [new WeakMap(), [], new Set(), []];
  const floats = (base64) => new Float32Array(Uint8Array.from(atob(base64), (it) => it.charCodeAt(0)).buffer);
  const until = (isSo) => new Promise((done) => waiting.add(() => isSo() && (done(), true)));
  let node;

  // Times are seconds of audio. `bursts` are the spans in which the speaker sounded, each with its last carrier.
  const state = { secs: 0, hz: 0, dbfs: -300, loudestDbfs: -300, steadySecs: 0, bursts: [] };
  const onReport = ({ secs, hz, dbfs }) => {
    const isSounding = dbfs > SOUNDING_DBFS;
    if (isSounding && state.dbfs <= SOUNDING_DBFS) state.bursts.push({ from: state.secs });
    state.steadySecs = isSounding && hz === state.hz ? state.steadySecs + secs : 0;
    if (state.steadySecs > 0.5) state.bursts.at(-1).hz = hz;
    Object.assign(state, { secs: state.secs + secs, hz, dbfs, loudestDbfs: Math.max(state.loudestDbfs, dbfs) });
    waiting.forEach((check) => check() && waiting.delete(check));
  };

  const play = (what) => new Promise((done) => node.port.postMessage({ ...what, id: finishing.push(done) - 1 }));
  window.room = {
    state: () => ({
      ...state,
      isSounding: node?.context.state === "running" && state.dbfs > -150,
      listeners: tracks.filter((track) => track.readyState === "live").length,
    }),
    set: (changed) => (Object.assign(settings, changed), node.port.postMessage({ settings: changed })),
    steady: () => until(() => state.steadySecs > 1.5),
    pass: (secs, from = state.secs) => until(() => state.secs > from + secs),
    echo: (base64) => play({ echo: floats(base64) }),
    sound: (base64) => play({ sound: floats(base64) }),
    // No two takes in a row are the same.
    perform: (name) => window.room.echo(gestures[name][finishing.length % gestures[name].length]),
  };

  const { connect } = AudioNode.prototype;
  AudioNode.prototype.connect = function (to, ...rest) {
    // The page's own worklet only leads to the speaker so that it runs.
    const isPlayed = to === this.context.destination && nodes.has(this.context) && !(this instanceof AudioWorkletNode);
    connect.call(this, isPlayed ? nodes.get(this.context) : to, ...rest);
    return to;
  };
  window.AudioContext = class extends AudioContext {
    constructor(options) {
      super({ ...options, sampleRate: settings.rateHz });
      const addModule = this.audioWorklet.addModule.bind(this.audioWorklet);
      this.audioWorklet.addModule = async (address) => {
        await addModule(URL.createObjectURL(new Blob([worklet], { type: "text/javascript" })));
        const channels = { channelCount: 1, channelCountMode: "explicit", outputChannelCount: [2] };
        nodes.set(this, (node = new AudioWorkletNode(this, "room", { ...channels, processorOptions: settings })));
        node.port.onmessage = ({ data }) => ("played" in data ? finishing[data.played]() : onReport(data));
        await addModule(address);
      };
    }

    createMediaStreamSource(stream) {
      tracks.push(...stream.getTracks());
      return nodes.get(this);
    }
  };
}
