// Runs in Chromium: the compilers, each as a function that gives whether it accepted a source.

/** @typedef {{ name: string, text: string }} Source */

/** @type {Record<string, "vertex" | "fragment" | "compute">} */
const STAGES = { vert: "vertex", frag: "fragment", comp: "compute" };

/** @param {string} path */
const importPeer = (path) => import(`./node_modules/${path}`);

/**
 * Those that throw when they refuse a source, and know three stages.
 * @param {(text: string, stage: "vertex" | "fragment" | "compute") => unknown} compile
 */
function peer(compile) {
  return (/** @type {Source} */ { name, text }) => {
    const stage = STAGES[name.slice(-4)];
    try {
      return !!stage && !!compile(text, stage);
    } catch {
      return false;
    }
  };
}

/** @type {Record<string, () => Promise<(source: Source) => boolean>>} */
const COMPILERS = {
  async shaderlens() {
    const { default: init, compile } = await import("../../pkg/shaderlens.js");
    await init();
    return (source) => compile({ sources: [source], emit: ["bin"] }).ok;
  },
  async "shaderlens with listings"() {
    const { default: init, compile } = await import("../../pkg/shaderlens.js");
    await init();
    return (source) => compile({ sources: [source], emit: ["ir", "asm"] }).ok;
  },
  async "@webgpu/glslang"() {
    const { default: load } = await importPeer("@webgpu/glslang/dist/web-devel/glslang.js");
    const glslang = await load();
    return peer((text, stage) => glslang.compileGLSL(text, stage, false, "1.3"));
  },
  async "naga-wasm"() {
    const { init, translate } = await importPeer("naga-wasm/dist/index.js");
    await init();
    return peer((source, stage) => translate({ from: "glsl", to: "spirv", source, parse: { stage } }));
  },
};

/**
 * The fastest time of each source that a compiler accepts, by name.
 * @param {string} compiler
 * @param {Source[]} sources
 * @param {number} runs
 */
export async function time(compiler, sources, runs) {
  const compile = await COMPILERS[compiler]?.();
  if (!compile) throw new Error(`there is no compiler ${compiler}`);
  /** @type {Record<string, number>} */
  const times = {};
  const accepted = sources.filter(compile);
  for (let round = 0; round < runs; round++) {
    for (const source of accepted) {
      const start = performance.now();
      compile(source);
      times[source.name] = Math.min(performance.now() - start, times[source.name] ?? Infinity);
    }
    // The engine installs the code that it has optimised.
    await new Promise((resume) => setTimeout(resume));
  }
  return times;
}
