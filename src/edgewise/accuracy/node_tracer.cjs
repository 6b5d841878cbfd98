// Records which of a project's functions run under Node, and under which test file. Each Node of a command loads it.
//
// The project's files have been given calls of `process.__edgewise`, which is the one object that every runner's
// sandbox lets through. Each fact is appended to the log when it is first seen, which keeps it if the process is killed.

"use strict";

const { openSync, writeSync } = require("node:fs");

const log = openSync(process.env.EDGEWISE_TRACE_LOG, "a");
const { captureStackTrace } = Error;
const environment = process.env;
// A look at the stack is dear, so after a function's first calls under a test only every so many get one.
const FIRST_CALLS = 200;
const LATER_CALLS = 37;

const seen = new Set();
const byFrame = new Map();
let calls = new Map();
let test = Number(environment.EDGEWISE_TRACE_TEST ?? -1);
let loading = 0;

function turnTo(file) {
  loading = 0;
  if (file !== test) {
    test = file;
    calls = new Map();
    environment.EDGEWISE_TRACE_TEST = String(file);
  }
}

function frames() {
  const { prepareStackTrace, stackTraceLimit } = Error;
  try {
    const holder = {};
    Error.prepareStackTrace = (_, sites) => sites;
    Error.stackTraceLimit = 2;
    captureStackTrace(holder, entered);
    return holder.stack.map((s) => `${s.getFileName()}:${s.getEnclosingLineNumber()}:${s.getEnclosingColumnNumber()}`);
  } finally {
    Error.prepareStackTrace = prepareStackTrace;
    Error.stackTraceLimit = stackTraceLimit;
  }
}

// `file` is given where the function is in a file of tests.
function entered(number, file) {
  try {
    if (file !== undefined) turnTo(file);
    // A runner may load one test file's imports while the last test to have run is another's.
    const key = loading ? ~number : number;
    const count = (calls.get(key) ?? 0) + 1;
    calls.set(key, count);
    if (count > FIRST_CALLS && count % LATER_CALLS) return;
    const [own, above] = frames();
    byFrame.set(own, number);
    const line = `${number} ${byFrame.get(above) ?? -1} ${loading ? -1 : test}\n`;
    if (!seen.has(line)) {
      seen.add(line);
      writeSync(log, line);
    }
  } catch {
    // Whatever the program does, such as to exhaust the stack, it must not fail by us.
  }
}

process.__edgewise = entered;
process.__edgewiseTest = turnTo;
process.__edgewiseLoading = (step) => {
  loading = Math.max(0, loading + step);
};
