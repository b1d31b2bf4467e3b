#!/usr/bin/env node
// The npm package's command. It starts the binary from the optional package for this system.
// It is CommonJS, which Node loads sooner than a module.

const system = `${process.platform}-${process.arch}`;
const isWindows = process.platform === "win32";
const args = process.argv.slice(2);

/** @type {(cause: string) => never} */
const fail = (cause) => {
  console.error(`error: ${cause}`);
  process.exit(1);
};

/** @returns {string} */
function findBinary() {
  const name = `prompthost-${system}`;
  try {
    return require.resolve(`${name}/bin/prompthost${isWindows ? ".exe" : ""}`);
  } catch {
    if (!(name in require(`${__dirname}/package.json`).optionalDependencies)) {
      fail(`prompthost has no binary for ${system}; build it from its source with Cargo`);
    }
    const musl = process.platform === "linux" ? "; with musl, build it from its source" : "";
    fail(`${name} is not installed; install prompthost again with optional dependencies${musl}`);
  }
}

/** @param {string} binary */
function runAsChild(binary) {
  const child = require("node:child_process").spawn(binary, args, { stdio: "inherit" });
  /** @type {NodeJS.Signals[]} */
  const signals = isWindows ? ["SIGINT", "SIGBREAK"] : ["SIGINT", "SIGTERM", "SIGHUP"];
  for (const signal of signals) {
    // A Windows console tells the child itself, and `kill` would end it at once.
    process.on(signal, () => isWindows || child.kill(signal));
  }
  child.on("error", (error) => fail(`${binary} cannot be started: ${error.message}`));
  child.on("exit", (status, signal) => {
    process.exitCode = status ?? 1;
    if (signal) process.removeAllListeners(signal).kill(process.pid, signal);
  });
}

const binary = findBinary();
if (isWindows || !process.execve) {
  runAsChild(binary);
} else {
  // The binary takes this process's place, so no Node stays between it and the client.
  try {
    process.execve(binary, [binary, ...args], process.env);
  } catch (error) {
    fail(`${binary} cannot be started: ${/** @type {Error} */ (error).message}`);
  }
}
