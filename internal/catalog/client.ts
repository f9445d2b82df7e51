export interface ClientOptions {
  /** Where the app is served, such as "http://127.0.0.1:3000". */
  baseUrl: string;
  headers?: ConstructorParameters<typeof Headers>[0];
  fetch?: typeof fetch;
}

export interface CallOptions {
  signal?: AbortSignal;
}

/** A failed call. A newer server may send a tag that `Failures` lacks. */
export class Failure extends Error {
  readonly tag: string;
  readonly code: string;
  readonly data: unknown;

  constructor(failure: { tag: string; code: string; message: string; data: unknown }) {
    super(failure.message);
    this.name = this.tag = failure.tag;
    this.code = failure.code;
    this.data = failure.data;
  }
}

/** Narrows a caught value to the failure with this tag. */
export function isFailure<Tag extends keyof Failures>(
  error: unknown,
  tag: Tag,
): error is Failure & { tag: Tag; data: Failures[Tag] } {
  return error instanceof Failure && error.tag === tag;
}

export function createClient(client: ClientOptions): Client {
  const methods = names.map((name) => [name, (input = {}, options: CallOptions = {}) => call(client, name, input, options)]);
  return Object.fromEntries(methods) as Client;
}

async function call(client: ClientOptions, name: string, input: unknown, options: CallOptions): Promise<unknown> {
  const headers = new Headers(client.headers);
  headers.set("Content-Type", "application/json");
  const url = `${client.baseUrl.replace(/\/$/, "")}/${name}`;
  const response = await (client.fetch ?? fetch)(url, {
    method: "POST",
    headers,
    body: JSON.stringify(input, writeExactly),
    signal: options.signal ?? null,
  });
  const text = await response.text();
  if (response.ok) return response.status === 204 ? {} : JSON.parse(text, readExactly);
  if (response.headers.get("Content-Type")?.startsWith("application/problem+json")) {
    const problem = JSON.parse(text, readExactly);
    if (typeof problem?.tag === "string") throw new Failure(problem);
  }
  throw new Error(`${url} answered ${response.status} with no failure object`);
}

const tooOld = "this runtime cannot keep an integer past 2^53 exact; use Node 22 or a current browser";

function writeExactly(key: string, value: unknown): unknown {
  if (typeof value === "number" && !Number.isFinite(value)) throw new RangeError(`JSON cannot hold ${value}, at "${key}"`);
  if (typeof value !== "bigint") return value;
  const { rawJSON } = JSON as { rawJSON?: (text: string) => unknown };
  if (!rawJSON) throw new RangeError(tooOld);
  return rawJSON(String(value));
}

/** The server writes a float of this size with a fraction or an exponent, so bare digits are an integer. */
function readExactly(_key: string, value: unknown, context?: { source?: string }): unknown {
  if (typeof value !== "number" || Math.abs(value) <= Number.MAX_SAFE_INTEGER) return value;
  if (context?.source === undefined) throw new RangeError(tooOld);
  return /^-?\d+$/.test(context.source) ? BigInt(context.source) : value;
}
