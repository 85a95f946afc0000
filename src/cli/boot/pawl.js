#!/usr/bin/env node
import { pathToFileURL } from "node:url";
import { built } from "./build.js";

const [major = 0, minor = 0] = process.versions.node.split(".").map(Number);
if (major < 20 || (major === 20 && minor < 19)) {
  console.error(`Pawl needs Node 20.19 or later, and this is ${process.version}.`);
  process.exit(3);
}

const cli = await built("cli").catch((error) => {
  console.error(`Pawl could not build itself: ${error.message}`);
  process.exit(3);
});
await import(pathToFileURL(cli).href);
