// What `import "pawl"` gives on Node, which cannot load the client's TypeScript itself.
import { pathToFileURL } from "node:url";
import { built } from "./build.js";

export const { ApiError, ConnectionError, PawlClient } = await import(pathToFileURL(await built("client")).href);
