// Values go in and come out by their declared types: in Run, in Preview and in the layouts for host programs.

import { execFileSync } from "node:child_process";
import { expect } from "@playwright/test";
import { createWorkspace } from "../../www/workspace/format.ts";
import { encodeLink } from "../../www/workspace/link.ts";
import { test } from "./playground.js";

const compute = (members, body) => `#version 450
layout(local_size_x = 1) in;
struct Item { vec3 place; int count; double mass; };
layout(std430, binding = 0) buffer Data { ${members} };
void main() { ${body} }`;

const fragment = (declarations, colour) =>
  `#version 450\n${declarations}\nout vec4 colour;\nvoid main() { colour = vec4(${colour}, 1); gl_FragDepth = 0.5; }`;

async function runWith(lens, shader, text) {
  await lens.paste(shader);
  const pane = await lens.show("Run");
  await pane.getByLabel("Data").fill(text);
  return pane.getByRole("group", { name: "Results" }).locator("td:last-child");
}

async function expectColour(lens, colour) {
  await expect.poll(async () => (await lens.pixels([[9, 9]]))[0]).toEqual(colour.map((each) => Math.round(255 * each)));
}

test("Run goes by declared types", async ({ lens }) => {
  await test.step("Run shows an int as an int", async () => {
    const values = await runWith(lens, compute("int v[];", "v[0] -= 8;"), "1 1065353216");
    await expect(values).toHaveText(["-7 1065353216"]);
  });

  await test.step("Run reads and shows a float as a float", async () => {
    const values = await runWith(lens, compute("float v[];", "v[0] *= 0.25; v[1] = 2e7;"), "6 0 1e-30 -inf");
    await expect(values).toHaveText(["1.5 20000000 1e-30 -inf"]);
  });

  await test.step("Run lays structs, matrices and doubles out as declared", async () => {
    const members = "bool isOn; layout(row_major) mat2 turn; Item items[];";
    const body = "isOn = !isOn; items[1].place.x = turn[0][1]; items[1].count = items.length(); items[0].mass /= 3.0;";
    const values = await runWith(lens, compute(members, body), "true  1 2 3 4  vec3(0.5) -1 1  7 8 9");
    const expected = ["false", "1 2 3 4", "0.5 0.5 0.5", "-1", "0.3333333333333333", "2 8 9", "2", "0"];
    await expect(values).toHaveText(expected);
    await expect(lens.pane("Run").getByRole("row", { name: /^76 items\[1\].count int 2$/ })).toBeVisible();

    await lens.pane("Run").getByLabel("Data").fill("true  1 2 3 4  0 0 0 1.5");
    await expect(lens.pane("Run")).toContainText("In Data, 1.5 is not an integer.");
    await expect(values).toHaveCount(0);
  });
});

test("a buffer that was saved as words, with its padding, keeps its values", async ({ lens, page, site }) => {
  const files = [{ name: "a.comp", text: compute("vec3 v[];", "v[0] += v[1];") }];
  const values = { "comp buffers Data": "1.0 2.0 3.0 0 4.0 5.0 6.0 0" };
  await page.goto(site + (await encodeLink(createWorkspace({ files, values, pane: "run" }))));
  await expect(lens.pane("Run").getByLabel("Data")).toHaveValue("1 2 3 4 5 6");
  await expect(lens.pane("Run").getByRole("cell", { name: "5 7 9" })).toBeVisible();
});

test("Preview gives every kind of uniform its value", async ({ lens }) => {
  await test.step("Preview uploads arrays of arrays", async () => {
    const declarations = `uniform float w[2][2] = {{0.0, 0.2}, {0.4, 1.0}};
    struct S { float x; };
    uniform S s[2][2] = {{S(0.0), S(0.0)}, {S(0.6), S(0.0)}};`;
    await lens.paste(fragment(declarations, "w[0][1], w[1][0], s[1][0].x"));
    await lens.show("Preview");
    await expectColour(lens, [0.2, 0.4, 0.6]);
  });

  await test.step("Preview starts long arrays at their initialisers", async () => {
    const list = (length, item) => `{${Array.from({ length }, (_, at) => item(at)).join(", ")}}`;
    const declarations = `uniform float ramp[300] = ${list(300, (at) => (at / 1000).toFixed(3))};
    struct S { float x; float y; };
    uniform S s[130] = ${list(130, (at) => `S(${(at / 250).toFixed(3)}, ${(at / 200).toFixed(3)})`)};`;
    await lens.paste(fragment(declarations, "s[120].y, ramp[200], s[100].x"));
    await lens.show("Preview");
    await expectColour(lens, [0.6, 0.2, 0.4]);
  });

  await test.step("Preview draws a Vulkan shader with its origin at the top", async () => {
    await lens.paste(`#version 450
layout(set = 0, binding = 0) uniform U { float unused; };
layout(location = 0) out vec4 colour;
void main() { colour = vec4(gl_FragCoord.y > 260.0, gl_FragCoord.y < 261.0, 0, 1); }`);
    await lens.show("Preview");
    await expectColour(lens, [1, 1, 0]);
  });

  await test.step("Preview gives each of an array of blocks its own values", async () => {
    const declarations = "layout(std140) uniform B { float level; } b[2]; layout(std140) uniform C { float level; } c;";
    await lens.paste(fragment(declarations, "0.4 * b[0].level, 0.8 * b[1].level, 1.2 * c.level"));
    const pane = await lens.show("Preview");
    await expectColour(lens, [0.2, 0.4, 0.6]);
    await pane.getByLabel("B[1].level", { exact: true }).fill("1");
    await expectColour(lens, [0.2, 0.8, 0.6]);
  });

  await test.step("Preview sets a uniform whose name the output has to change", async () => {
    await lens.paste(`precision mediump float;
uniform float smooth; uniform sampler2D first; uniform sampler2D centroid;
void main() { gl_FragColor = vec4(0.4 * smooth, texture2D(centroid, vec2(0)).g, 0.0 * texture2D(first, vec2(0)).b, 1); }`);
    const pane = await lens.show("Preview");
    await pane.getByRole("combobox", { name: "centroid", exact: true }).selectOption("White");
    await expectColour(lens, [0.2, 1, 0]);
  });
});

test("a field takes GLSL's constructors, and says what it cannot read", async ({ lens }) => {
  await lens.paste(fragment("uniform vec3 tint;", "tint"));
  const pane = await lens.show("Preview");
  for (const [text, colour] of Object.entries({
    "vec3(0.2, 0.4, 0.6)": [0.2, 0.4, 0.6],
    "vec3(.8f)": [0.8, 0.8, 0.8],
    "[1, vec2(0x0, 2e-1)]": [1, 0, 0.2],
  })) {
    await pane.getByLabel("tint").fill(text);
    await expectColour(lens, colour);
  }
  for (const [text, fault] of Object.entries({
    "0.2 red 1": "red is not a number",
    "vec3(1, 2)": "takes 1 or 3 values",
    "vec3(1": "a ) is missing",
    "1 1 1 1": "holds 3 values",
  })) {
    await pane.getByLabel("tint").fill(text);
    await expect(pane).toContainText(fault);
    await expect(pane.getByRole("img")).toBeHidden();
  }
});

test("a value that was typed for another declaration is set aside", async ({ lens }) => {
  await lens.paste(fragment("uniform float gain = 0.2;", "gain, 0, 0"));
  const pane = await lens.show("Preview");
  await pane.getByLabel("gain", { exact: true }).fill("1");
  await expectColour(lens, [1, 0, 0]);
  await lens.paste(fragment("uniform float gain = 0.2;", "0, gain, 0"));
  await expectColour(lens, [0, 1, 0]);
  await lens.paste(fragment("uniform float gain = 0.6;", "0, gain, 0"));
  await expectColour(lens, [0, 0.6, 0]);
  await lens.button("Use your value again").click();
  await expectColour(lens, [0, 1, 0]);
  await lens.paste(fragment("uniform vec3 gain = vec3(0.4);", "gain"));
  await expectColour(lens, [0.4, 0.4, 0.4]);
});

test.describe("the layout of a block", () => {
  async function copied(lens, language) {
    const members = "float w[3]; layout(row_major) mat2x3 m[2]; S a; float a_b; float type; float type_; vec4 _pad8;";
    await lens.paste(fragment(`struct S { float b; }; layout(std140) uniform B { ${members} };`, "w[0], 0, 0"));
    await lens.show("Resources");
    await lens.button(`Copy B as ${language}`).click();
    await expect(lens.notice).toContainText(`Copied B as ${language}`);
    return lens.clipboard();
  }
  const fieldsOf = (code) => new Function(`${code}; return B.fields`)();

  test("has its strides in JavaScript, and no name twice", async ({ lens }) => {
    const fields = fieldsOf(await copied(lens, "JavaScript"));
    expect(fields).toMatchObject({
      w: { offset: 0, arrayLength: 3, arrayStride: 16 },
      m: { offset: 48, arrayLength: 2, arrayStride: 48, matrixStride: 16, rowMajor: true },
    });
    expect(Object.values(fields).map(({ offset }) => offset)).toEqual([0, 48, 144, 160, 164, 168, 176]);
    expect(fields.a_b.offset).toBe(160);
    execFileSync("cc", ["-xc", "-fsyntax-only", "-"], { input: await copied(lens, "C") });
  });
});

test("a define keeps its commas and spaces", async ({ lens, page }) => {
  await lens.paste(fragment("", "COL * TYPE(GAIN) + vec3(0, LIST)"));
  await lens.button("All options…").click();
  await page.getByLabel("Defines").fill("COL=vec3(1.,0., 0.),GAIN='0.1 * 2.0' TYPE=float LIST=0.4,0.6");
  await lens.button("Close").click();
  await lens.settle();
  await expect(lens.diagnostics).toBeHidden();
  await lens.show("Preview");
  await expectColour(lens, [0.2, 0.4, 0.6]);
});

test("the webgl2 preset refuses the entries of a list that WebGL 2 lacks", async ({ lens }) => {
  await lens.open("WebGL 2 feedback");
  await lens.pick("Preset", "webgl2");
  for (const entry of ["gl_SkipComponents1", "gl_NextBuffer"]) {
    await lens.xfb.getByLabel("Varyings").fill(`nextAge ${entry} nextVelocity`);
    await expect(lens.diagnostics).toContainText(`WebGL 2 has no ${entry}`);
  }
});

test("Resources shows initial values, and what a translated program needs", async ({ lens }) => {
  await lens.paste(fragment("uniform vec2 tint = vec2(0.25, 0.5);", "tint, gl_FragCoord.y"));
  const pane = await lens.show("Resources");
  await expect(pane).toContainText("0.25 0.5");
  await expect(pane).toContainText("the framebuffer's height in pixels");
});
