// npm run bench:page: the time from a keystroke until the playground has painted the new IR and assembly, and
// from a click on Profile until its first figures.

import { rayMarcher } from "./bench/ray-marcher.js";
import { launchOptions, serveSite } from "./lib/site.js";
import { buildSite } from "./lib/steps.js";
import { browsers } from "./lib/tools.js";

const KEYSTROKES = 60;
const PROFILES = 3;

/** @param {number} number */
const light = (number) => `vec3 light${number}(vec3 p, vec3 n, vec3 v) {
    vec3 toLight = lights[${number}].xyz - p;
    float fade = 1.0 / (1.0 + dot(toLight, toLight) * lights[${number}].w);
    vec3 l = normalize(toLight);
    vec3 h = normalize(l + v);
    float diffuse = max(dot(n, l), 0.0);
    float gloss = pow(max(dot(n, h), 0.0), ${8 + number}.0);
    vec3 tint = texture(tints, vec2(diffuse, 0.${number})).rgb;
    if (fade < 0.0${number}) return vec3(0.0);
    return fade * (diffuse * tint + gloss);
}`;

/** Two hundred lines, all of which reach the machine code. It ends in a constant, which the keystrokes change. */
function shader() {
  const numbers = Array.from({ length: 16 }, (_, number) => number);
  return `#version 450
uniform vec4 lights[16];
uniform sampler2D tints;
in vec3 world, normal, view;
out vec4 colour;
${numbers.map(light).join("\n")}
void main() {
    vec3 n = normalize(normal), v = normalize(view), sum = vec3(0.0);
${numbers.map((number) => `    sum += light${number}(world, n, v);`).join("\n")}
    colour = vec4(sum, 1.0) * 0.51; }`;
}

/**
 * In the page: from the next key's own time stamp to the end of the first frame with other assembly.
 * @param {Element & { text?: string }} listing
 */
function timeNextKey(listing) {
  const before = listing.text;
  const done = new Promise((resolve) => {
    /** @param {number} start */
    const watch = (start) =>
      requestAnimationFrame(() =>
        listing.text === before ? watch(start) : setTimeout(() => resolve(performance.now() - start)),
      );
    addEventListener("keydown", ({ timeStamp }) => watch(timeStamp), { once: true, capture: true });
  });
  return { done };
}

/**
 * In seconds, on a first visit, so the pane and its module have yet to be fetched and compiled.
 * @param {import("@playwright/test").Page} page
 * @param {string} text
 */
async function timeProfile(page, text) {
  await page.getByRole("combobox", { name: "Stage" }).selectOption("frag");
  await page.getByRole("textbox", { name: "GLSL" }).press("ControlOrMeta+a");
  await page.keyboard.insertText(text);
  await page.locator('main[aria-busy="false"]').waitFor();
  await page.waitForTimeout(1000);

  const start = performance.now();
  await page.getByRole("tab", { name: "Profile" }).click();
  await page.getByRole("table", { name: "Functions" }).waitFor();
  return (performance.now() - start) / 1000;
}

browsers("chromium-headless-shell");
buildSite();

const { chromium } = await import("@playwright/test");
const site = await serveSite();
const browser = await chromium.launch(launchOptions());
const text = shader();
try {
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
  await page.goto(site.url);
  await page.getByRole("combobox", { name: "Stage" }).selectOption("frag");
  await page.getByRole("textbox", { name: "GLSL" }).press("ControlOrMeta+a");
  await page.keyboard.insertText(text);
  for (const _ of "; }") await page.keyboard.press("ArrowLeft");
  await page.getByText("Compiled in").waitFor();
  /** @type {number[]} */
  const times = [];
  for (let stroke = 0; stroke < KEYSTROKES; stroke++) {
    await page.waitForTimeout(150);
    const timer = await page.locator('lens-listing[label="Assembly"]').evaluateHandle(timeNextKey);
    await page.keyboard.press(stroke % 2 ? "Backspace" : "7");
    times.push(Number(await timer.evaluate(({ done }) => done)));
  }
  times.sort((a, b) => a - b);
  /** @param {number} share */
  const quantile = (share) => times[Math.floor(share * KEYSTROKES)]?.toFixed(1);
  console.log(`\n${text.split("\n").length} lines; ${await page.locator(".asm .figures").textContent()}`);
  console.log(
    `Keystroke to painted panes, ${KEYSTROKES} times: median ${quantile(0.5)} ms, 90% within ${quantile(0.9)} ms, most ${quantile(0.999)} ms`,
  );
  await page.close();

  const marcher = rayMarcher();
  const seconds = [];
  for (let visit = 0; visit < PROFILES; visit++) {
    const fresh = await browser.newPage({ viewport: { width: 1440, height: 900 } });
    await fresh.goto(site.url);
    seconds.push((await timeProfile(fresh, marcher)).toFixed(2));
    await fresh.close();
  }
  console.log(
    `First figures of the profile of a ray marcher of ${marcher.split("\n").length} lines: ${seconds.join(", ")} s`,
  );
} finally {
  await browser.close();
  await site.close();
}
