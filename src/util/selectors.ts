/** Label and field selectors, as they stand in a request. */

export interface Term {
  key: string;
  /** Whether an object with this value for the key is selected; undefined stands for no such label. */
  matches(value: string | undefined): boolean;
}

/** `tier=gold`, `!tier`, `app notin (a,b)`, `size>3` */
const TERM = /^(!?) ?([^ =!<>(]{1,320}) ?(==?|!=|in|notin|<|>)? ?\(?([^()]{0,4000})\)?$/;
/** Up to a comma that is neither escaped nor in brackets. */
const UP_TO_COMMA = /(?:\\.|\([^()]*\)|[^,\\(])+/g;

/** Undefined where a term cannot be read. */
export function termsOf(selector: string): Term[] | undefined {
  const terms = (selector.match(UP_TO_COMMA) ?? []).map((text) => termOf(text.trim().replace(/\s+/g, " ")));
  return terms.every((term) => term !== undefined) ? terms : undefined;
}

function termOf(text: string): Term | undefined {
  const [, not, key, operator, operand = ""] = TERM.exec(text) ?? [];
  if (key === undefined) return undefined;
  const isSet = operator === "in" || operator === "notin";
  const values = (isSet ? operand.split(",") : [operand]).map((value) => value.trim().replace(/\\(.)/g, "$1"));
  const matches = (value: string | undefined): boolean => {
    if (operator === undefined) return (value === undefined) === (not === "!");
    if (operator === "<") return Number(value) < Number(operand);
    if (operator === ">") return Number(value) > Number(operand);
    return (value !== undefined && values.includes(value)) !== (operator === "!=" || operator === "notin");
  };
  return { key, matches };
}

/** The field selector for the objects of one name. */
export function nameSelector(name: string): string {
  return `metadata.name=${name.replace(/[\\,=]/g, "\\$&")}`;
}
