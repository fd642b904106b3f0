// In the page: training steps in TensorFlow.js. Its wasm back end cannot train convolutions, and its CPU back end is
// slower than WebGL in software.
import { largestDifference, loadClip, loadModel, loadScript } from "./model.js";

await loadScript("node_modules/@tensorflow/tfjs/dist/tf.min.js");
const { tf } = window;
let model, input;

/** The recipe's network, which has unpadded convolutions. A model file has batch norm folded in. */
function network({ recipe, shape, outputs }, withNorm) {
  const layers = recipe.members[0].layers.flatMap(({ conv, dense, "max-pool": pool }) => {
    if (pool) return [tf.layers.maxPooling2d({ poolSize: pool.size })];
    if (dense) return [tf.layers.flatten(), tf.layers.dense({ units: dense, activation: "relu" })];
    const convolution = tf.layers.conv2d({ filters: conv.channels, kernelSize: conv.kernel, useBias: !withNorm });
    return [convolution, ...(withNorm ? [tf.layers.batchNormalization()] : []), tf.layers.reLU()];
  });
  const last = tf.layers.dense({ units: outputs, activation: "softmax" });
  return tf.sequential({ layers: [tf.layers.inputLayer({ inputShape: shape }), ...layers, last] });
}

/** Shows that it is the same network, and counts the steps that Handwave takes on so many clips. */
export async function prepare(clips) {
  await tf.setBackend("cpu");
  model = await loadModel();
  const { samples, rateHz } = await loadClip("0.wav");
  input = model.steps.inputs(samples, rateHz);
  const learnt = network(model, false);
  learnt.setWeights(learnt.getWeights().map(({ shape }, at) => tf.tensor(model.weights[at], shape)));
  const shares = await learnt.predict(tf.tensor(input, [1, ...model.shape])).data();
  const { epochs, batch, min_steps: least } = model.recipe.training;
  return {
    difference: largestDifference(shares, model.steps.networks(input)),
    steps: Math.max(least, Math.ceil((epochs * clips) / batch)),
  };
}

/** The milliseconds of one step, after one that is not counted. */
export async function time() {
  if (!(await tf.setBackend("webgl"))) throw new Error("this browser has no WebGL, even in software");
  const [{ batch, learning_rate: rate }, learner] = [model.recipe.training, network(model, true)];
  learner.compile({ optimizer: tf.train.sgd(rate), loss: "categoricalCrossentropy" });
  const inputs = tf.tensor(input, [1, ...model.shape]).tile([batch, 1, 1, 1]);
  const targets = tf.oneHot(
    Array.from({ length: batch }, (_, at) => at % model.outputs),
    model.outputs,
  );
  await learner.trainOnBatch(inputs, targets);
  const began = performance.now();
  await learner.trainOnBatch(inputs, targets);
  return performance.now() - began;
}
