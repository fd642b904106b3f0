// Handwave beside what its users would pick instead, for docs/speed.md.
import { run } from "./figures.js";
import { labels, learning, listening, picture } from "./speed/browser.js";
import { features, train, warping } from "./speed/native.js";

await run({ labels, learning, train, features, warping, picture, listening });
