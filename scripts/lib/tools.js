// Finds the tools that the scripts need, and installs those that are missing.
//
// Only system packages and rustup's targets go outside the user's cache folder, which every clone shares. Where a
// tool cannot be installed, the script stops with the line that would do it.

import { existsSync, readFileSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { attempt, output, pathWith, root, run, stop, which } from "./process.js";

export const WASM_TARGET = "wasm32-unknown-unknown";

const cache = join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "shaderlens");

/**
 * @param {string} what
 * @param {string} line
 * @returns {never}
 */
function lacks(what, line) {
  stop(`Could not install ${what}. Run this, then try again:\n\n    ${line}\n`);
}

export function npmPackages() {
  /** @param {string} path */
  const modified = (path) => statSync(join(root, path), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  if (modified("node_modules/.package-lock.json") < modified("package-lock.json")) {
    run(["npm", "ci", "--include=dev", "--no-audit", "--no-fund"]);
  }
}

/**
 * Installs conda-forge's builds, on a machine that has micromamba.
 * @param {string} prefix
 * @param {string[]} packages
 */
function fromConda(prefix, packages) {
  return (
    !!which("micromamba") && attempt(["micromamba", "create", "-qy", "-p", prefix, "-c", "conda-forge", ...packages])
  );
}

/**
 * Puts a program written in Rust on PATH.
 * @param {{ program: string, crate?: string, version: string, exact?: boolean, flags?: string[] }} tool
 */
function rustProgram({ program, crate = program, version, exact = false, flags = [] }) {
  const prefix = join(cache, `${program}-${version}`);
  const found = () => output([program, "--version"])?.includes(exact ? version : "");
  if (found()) return;
  process.env.PATH = pathWith(join(prefix, "bin"));
  if (found() || (!exact && fromConda(prefix, [`${crate}=${version}`]))) return;
  const install = ["cargo", "install", crate, "--locked", "--version", exact ? version : `^${version}`, ...flags];
  // These run for moments and take minutes to optimise.
  if (!attempt([...install, "--root", prefix], { CARGO_PROFILE_RELEASE_OPT_LEVEL: "0" })) {
    lacks(program, install.join(" "));
  }
}

/**
 * The environment in which cargo can build for WebAssembly.
 * @returns {import("./process.js").Environment}
 */
export function wasmTarget() {
  if (!which("cargo")) stop("Rust is not installed. See https://rustup.rs");
  /** @param {import("./process.js").Environment} env */
  const works = (env) => existsSync(output(["rustc", "--print", "target-libdir", "--target", WASM_TARGET], env) ?? "");
  if (works({})) return {};

  // Where rustup cannot add the target, conda-forge has a compiler and a standard library that match.
  const version = "1.96.0";
  const prefix = join(cache, `rust-${version}`);
  const conda = { PATH: pathWith(join(prefix, "bin")) };
  if (works(conda)) return conda;
  const add = ["rustup", "target", "add", WASM_TARGET];
  if (which("rustup") && attempt(add)) return {};
  if (fromConda(prefix, [`rust=${version}`, `rust-std-${WASM_TARGET}=${version}`])) return conda;
  lacks("Rust's WebAssembly target", add.join(" "));
}

/** The environment in which cargo and wasm-bindgen make a module. */
export function wasmBindgen() {
  wasmTarget();
  // The program reads only what the same version of the crate wrote.
  const locked = /name = "wasm-bindgen"\s+version = "(.+)"/.exec(readFileSync(join(root, "Cargo.lock"), "utf8"));
  // Its one default feature is TLS, for a remote browser.
  const flags = ["--no-default-features"];
  rustProgram({ program: "wasm-bindgen", crate: "wasm-bindgen-cli", version: locked?.[1] ?? "", exact: true, flags });
  return wasmTarget();
}

export function mdbook() {
  rustProgram({ program: "mdbook", version: "0.5" });
}

/**
 * Installs Debian packages if this user may, and tells what is still missing.
 * @param {string[]} packages
 */
function fromApt(packages) {
  if (packages.length === 0) return packages;
  const installed =
    process.getuid?.() === 0 &&
    attempt(["apt-get", "update", "-qq"]) &&
    attempt(["apt-get", "install", "-qqy", "--no-install-recommends", ...packages], {
      DEBIAN_FRONTEND: "noninteractive",
    });
  return installed ? [] : packages;
}

const wholeChromium = () => which("chromium", "chromium-browser", "google-chrome");

/** The headless shell opens a page in much less time than the whole browser. */
export function chromiumPath() {
  return process.env.SHADERLENS_CHROMIUM || which("chromium-headless-shell") || wholeChromium();
}

/** How to tell that each browser or driver is there, by its Debian package. */
const BROWSERS = {
  "chromium-headless-shell": chromiumPath,
  chromium: wholeChromium,
  "chromium-driver": () => which("chromedriver"),
  "firefox-esr": () => which("firefox", "firefox-esr"),
};

/** @param {(keyof typeof BROWSERS)[]} wanted */
export function browsers(...wanted) {
  const absent = wanted.filter((name) => !BROWSERS[name]());
  const missing = which("apt-get") ? fromApt(absent) : absent;
  if (missing.length > 0) lacks("the browsers (these are Debian's names)", `sudo apt-get install ${missing.join(" ")}`);
  if (wanted.includes("firefox-esr")) rustProgram({ program: "geckodriver", version: "0.36" });
}

/** What the native tests check the compiler against. */
const REFERENCES = [
  ...["llvm-22", "clang-22", "libigc-tools", "spirv-tools", "glslang-tools", "piglit"],
  ...["mesa-vulkan-drivers", "libegl-mesa0", "libgl1-mesa-dri", "libgles2"],
];

/** Puts NVIDIA's disassembler on PATH. Debian has none, so it comes from NVIDIA's wheel. */
function nvdisasm() {
  const version = "13.5.76";
  const wheel = `nvidia-cuda-nvdisasm==${version}`;
  const prefix = join(cache, `nvdisasm-${version}`);
  // Another version may spell some instructions differently, so this one goes first.
  process.env.PATH = pathWith(join(prefix, "nvidia", "cu13", "bin"));
  if (output(["nvdisasm", "--version"])?.includes(version)) return;
  const pip = [join(prefix, "python", "bin", "pip"), "install", "--quiet", "--no-deps", "--target", prefix, wheel];
  if (attempt(["python3", "-m", "venv", join(prefix, "python")]) && attempt(pip)) return;
  if (process.env.SHADERLENS_REQUIRE_TOOLS) lacks("nvdisasm", `pip install ${wheel}`);
  console.error(`\nTests that need nvdisasm will be skipped. It is in the wheel ${wheel}.\n`);
}

/** A test that lacks its reference says so and is skipped, unless SHADERLENS_REQUIRE_TOOLS is set. */
export function references() {
  nvdisasm();
  /** @param {string} name */
  const absent = (name) => !output(["dpkg", "--status", name])?.includes("ok installed");
  const missing = which("apt-get") ? fromApt(REFERENCES.filter(absent)) : REFERENCES;
  if (missing.length === 0) return;
  const line = `sudo apt-get install ${missing.join(" ")}`;
  if (process.env.SHADERLENS_REQUIRE_TOOLS && which("apt-get")) lacks("the reference tools", line);
  console.error(`\nTests that need a missing reference tool will be skipped. On Debian, run:\n\n    ${line}\n`);
}

/** Puts ruff and mypy on PATH. */
export function pythonLinters() {
  const prefix = join(cache, "python-linters");
  process.env.PATH = pathWith(join(prefix, "bin"));
  if (output(["ruff", "--version"]) && output(["mypy", "--version"])) return;
  const pip = [join(prefix, "bin", "pip"), "install", "--quiet", "ruff", "mypy"];
  if (!(attempt(["python3", "-m", "venv", prefix]) && attempt(pip))) lacks("ruff and mypy", "pip install ruff mypy");
}

/** Puts MkDocs on PATH, with its most used theme. */
export function mkdocs() {
  const prefix = join(cache, "mkdocs");
  process.env.PATH = pathWith(join(prefix, "bin"));
  if (output([join(prefix, "bin", "mkdocs"), "--version"])) return;
  const pip = [join(prefix, "bin", "pip"), "install", "--quiet", "mkdocs<2", "mkdocs-material"];
  if (!(attempt(["python3", "-m", "venv", prefix]) && attempt(pip))) lacks("MkDocs", "pip install mkdocs-material");
}
