import { Hono } from "hono";

export function createDashboard(api: (path: string, init?: RequestInit) => Promise<Response>): Hono {
  return new Hono().get("/", () => api("/v1/jobs?urls=false"));
}
