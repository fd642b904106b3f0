/**
 * A PNG of an element's canvases and words, as they lie on the screen.
 * @param {string} selector
 * @returns {Promise<Blob | null>}
 */
export function pictureOf(selector) {
  const element = /** @type {HTMLElement} */ (document.querySelector(selector));
  const [frame, canvas] = [element.getBoundingClientRect(), document.createElement("canvas")];
  const scale = Math.max(2, devicePixelRatio);
  [canvas.width, canvas.height] = [frame.width * scale, frame.height * scale];
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  context.fillStyle = getComputedStyle(element).backgroundColor;
  context.fillRect(0, 0, canvas.width, canvas.height);
  context.setTransform(scale, 0, 0, scale, -scale * frame.left, -scale * frame.top);
  for (const part of element.querySelectorAll("canvas")) {
    const { x, y, width, height } = part.getBoundingClientRect();
    if (width > 0) context.drawImage(part, x, y, width, height);
  }
  context.textBaseline = "middle";
  for (const part of element.querySelectorAll(".axis span, .way, figcaption:not(:has(span)), figcaption span")) {
    const [{ x, y, width, height }, style] = [part.getBoundingClientRect(), getComputedStyle(part)];
    [context.font, context.fillStyle] = [`${style.fontWeight} ${style.fontSize} ${style.fontFamily}`, style.color];
    if (width > 0) context.fillText(part.textContent, x, y + height / 2);
  }
  return new Promise((done) => canvas.toBlob(done));
}
