/** Undefined where the text is not JSON. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export type JsonObject = Readonly<Record<string, unknown>>;

/** Anything else reads as an empty object. Azure's tools write nested objects as strings of JSON. */
export function objectOf(value: unknown): JsonObject {
  const parsed = typeof value === "string" && value.startsWith("{") ? parseJson(value) : value;
  return isObject(parsed) ? parsed : {};
}

export function listOf(value: unknown): readonly unknown[] {
  const parsed = typeof value === "string" && value.startsWith("[") ? parseJson(value) : value;
  return Array.isArray(parsed) ? parsed : [];
}

export function textOf(value: unknown): string | undefined {
  return typeof value === "string" && value !== "" ? value : undefined;
}

export function textsOf(value: unknown): string[] {
  return listOf(value).filter((item) => typeof item === "string");
}

/** In a CSV export every value is text. */
export function numberOf(value: unknown): number | undefined {
  if (typeof value === "string") return /^\d+$/.test(value) ? Number(value) : undefined;
  return typeof value === "number" ? value : undefined;
}
