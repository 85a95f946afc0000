// Standard Webhooks: https://www.standardwebhooks.com

const SECRET = /^(?:whsec_)?((?:[A-Za-z0-9+/]{4})*(?:[A-Za-z0-9+/]{2}(?:==)?|[A-Za-z0-9+/]{3}=?)?)$/;

/** Null if the secret is not base64. */
export function keyOf(secret: string): Uint8Array | null {
  const base64 = SECRET.exec(secret.trim())?.[1];
  return base64 ? Uint8Array.from(atob(base64), (character) => character.charCodeAt(0)) : null;
}

/** The timestamp is that of the try, not of the event: receivers refuse an old one. */
export async function signedHeaders(
  id: string,
  now: number,
  body: string,
  key: Uint8Array | null,
): Promise<Record<string, string>> {
  const timestamp = String(Math.floor(now / 1000));
  const headers = { "webhook-id": id, "webhook-timestamp": timestamp };
  if (!key) return headers;
  const hmac = await crypto.subtle.importKey("raw", key, { name: "HMAC", hash: "SHA-256" }, false, ["sign"]);
  const signature = await crypto.subtle.sign("HMAC", hmac, new TextEncoder().encode(`${id}.${timestamp}.${body}`));
  return { ...headers, "webhook-signature": `v1,${btoa(String.fromCharCode(...new Uint8Array(signature)))}` };
}
