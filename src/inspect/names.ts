/** What each string of a snapshot may look like. The reader holds itself to these, and the receiver checks again. */

export const LONGEST_NAME = 400;

/** From the program's own tables: a function, a file, a type, a package. */
export const NAME = new RegExp(`^\\P{C}{1,${LONGEST_NAME}}$`, "u");
export const GO_VERSION = /^go1\.\d{1,3}(?:\.\d{1,3}|(?:rc|beta)\d{1,2})?$/;
export const LIBRARY_VERSION = /^v\d{1,3}\.\d{1,3}\.\d{1,3}$/;
export const GOROUTINE_STATE = /^[A-Za-z][\w .()-]{0,59}$/;

// These are the only strings that are taken from the heap.
export const API_GROUP = /^(?:[a-z0-9][a-z0-9.-]{0,252})?$/;
export const API_VERSION = /^v\d[a-z0-9]{0,30}$/;
export const KIND = /^[A-Za-z][A-Za-z0-9]{0,62}$/;
export const RESOURCE = /^[a-z][a-z0-9-]{0,62}$/;
export const RESOURCE_VERSION = /^\d{1,20}$/;
export const CONTROLLER_NAME = /^[A-Za-z0-9][\w./: -]{0,127}$/;
export const NAMESPACE = /^(?:[a-z0-9][a-z0-9-]{0,62})?$/;
export const OBJECT_NAME = /^[a-z0-9][a-z0-9.:-]{0,252}$/;
export const OBJECT_KEY = /^[a-z0-9][a-z0-9-]{0,62}\/[a-z0-9][a-z0-9.:-]{0,252}$/;
export const SELECTOR = /^[\w./:=!<>(), -]{0,1000}$/;
export const HOLDER = /^[A-Za-z0-9][\w.:@/-]{0,252}$/;
export const UID = /^[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}$/;
export const FIELD_PATH = /^[A-Za-z]\w{0,62}(?:\.[A-Za-z]\w{0,62})?$/;

export function matching(pattern: RegExp, text: string | undefined): string | undefined {
  return text !== undefined && pattern.test(text) ? text : undefined;
}

export function printable(name: string): string {
  const clipped = name.slice(0, LONGEST_NAME);
  return NAME.test(clipped) ? clipped : "?";
}
