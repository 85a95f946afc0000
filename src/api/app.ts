import { OpenAPIHono } from "@hono/zod-openapi";
import { StorageError } from "../contract/archive";
import { log, messageOf } from "../contract/log";
import type { Api } from "./endpoint";
import { ApiError } from "./problem";
import { explainRoutes } from "./routes/explain";
import { exportRoutes } from "./routes/export";
import { historyRoutes } from "./routes/history";
import { importRoutes } from "./routes/imports";
import { jobRoutes } from "./routes/jobs";
import { localRoutes } from "./routes/local";
import { monitorRoutes } from "./routes/monitor";
import { pageRoutes } from "./routes/pages";
import { resultRoutes } from "./routes/results";
import { runRoutes } from "./routes/runs";
import { serviceRoutes } from "./routes/service";
import { urlRoutes } from "./routes/urls";
import { verifyRoutes } from "./routes/verify";

const ENDPOINTS_BY_TAG = {
  Jobs: [...jobRoutes, ...urlRoutes],
  Runs: [...runRoutes, ...importRoutes],
  Results: [...resultRoutes, ...exportRoutes],
  Pages: [...pageRoutes, ...explainRoutes, ...historyRoutes, ...verifyRoutes],
  Monitoring: monitorRoutes,
  Service: serviceRoutes,
};

export function problemOf(error: unknown, path: string): Response {
  if (error instanceof ApiError) return error.toResponse();
  log("error", "request_failed", { path, error: messageOf(error) });
  if (error instanceof StorageError)
    return new ApiError(503, messageOf(error), [], { "retry-after": "2" }).toResponse();
  return new ApiError(500, `Pawl failed: ${messageOf(error)}`).toResponse();
}

/** The JSON API. It takes a `Runtime` as its environment, and expects the request to have been admitted. */
export const api: Api = new OpenAPIHono();

for (const [tag, endpoints] of Object.entries(ENDPOINTS_BY_TAG)) for (const register of endpoints) register(api, tag);
localRoutes(api);

api.openAPIRegistry.registerComponent("securitySchemes", "token", { type: "http", scheme: "bearer" });
api.doc31("/openapi.json", {
  openapi: "3.1.0",
  info: { title: "Pawl", version: "1", license: { name: "MIT" } },
  security: [{ token: [] }],
});
api.notFound(({ req }) => new ApiError(404, `There is no route ${req.method} ${req.path.slice(0, 200)}.`).toResponse());
api.onError((error, { req }) => problemOf(error, req.path));
