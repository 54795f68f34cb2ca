import { maskAssignments } from "./mask/assignments.js";
import { maskLoggedBody } from "./mask/bodies.js";
import { MASK } from "./mask/marker.js";
import { namesSecret } from "./mask/names.js";
import { createKeyMasker } from "./mask/private-keys.js";
import { SecretDataMasker } from "./mask/secret-data.js";
import { maskTokens } from "./mask/tokens.js";

/*
 * Saved evidence is masked and must replay to the same report, so a mask never adds or removes a line, keeps JSON
 * valid, and masking twice changes nothing. Every pattern either fails within a bounded
 * distance or consumes what it has scanned, which keeps it linear.
 */

const MAY_HOLD_SECRET =
  /bearer|token|pass|pw|secret|key|auth|cred|cookie|sess|sig|jwt|pat\b|psk|docker|eyJ|ZXlK|LS0tLS1|@|-[uap]/i;

const AUTH_SCHEME =
  /(bearer|authorization[\\"':=[ ]{1,12}(?:basic|token|apikey|negotiate))((?:[ \t]|%20|\\t){1,8})([\w.~+/-][\w.~+/=:%!$^#*@-]*)/gi;
/** As in "invalid bearer token". */
const WORD_AFTER_SCHEME =
  /^(?:[a-z]{1,3}|(?:token|auth|realm|error|header|scheme|credential|prefix)[a-z]{0,12})(?:[.:=]|$)/i;

const JWT = /eyJ[\w-]*(?:\.[\w-]+){0,4}/g;
/** A JWT or a PEM block as a Secret or a kubeconfig stores it. */
const ENCODED = /(?:ZXlKaGJHY2|LS0tLS1CRUdJTi)[A-Za-z0-9+/]*={0,2}/g;

const URL_PASSWORD = /(:\\?\/\\?\/[^\s/:@"'\\[]{0,256}:)(?!\d{1,5}[/,;?#)])([^\s/"\\]+|[^\s"\\@]{1,128})@(?!sha\d)/g;
const URL_TOKEN = /(:\\?\/\\?\/)[\w-]{20,512}@/g;
/** As Go's MySQL driver takes it: user:password@tcp(host)/database. */
const DSN_PASSWORD = /(?<![\w.-])([\w.-]{1,64}:)(?![/[])[^\s"'\\:]{1,128}(?=@(?:tcp[46]?|unix)\(|@\/)/g;
const CURL_PASSWORD = /((?<=\s)(?:-u|--user)[ =]['"]?[\w.@-]{1,64}:)(?<!system:)[^\s"'\\]+/g;
/** `mysql -pX`, `sshpass -p X`, `docker login -p X` and `redis-cli -a X`, also as a list of arguments. */
const SHORT_FLAG_PASSWORD =
  /(\b(?:mysql|mariadb)(?:-?(?:dump|admin|import|check|show))?[ "'\\,][^|;&]{0,200}?(?<=[ "'])-p(?!assword)|\b(?:sshpass|(?:docker|podman|registry) login)\b[^|;&]{0,200}? -p ?|\bredis-cli\b[^|;&]{0,200}? -a )(')?[^\s"'\\;][^\s"'\\]*/g;
/** `the password is X`, `password for admin was "X"`. */
const STATED_PASSWORD =
  /(\bpass(?:word|phrase)(?: for \S{1,80})? (?:is|was|(?:is |was )?set to):? )(?:(\\{0,7}["'])[^"'\\]{1,256}|([^\s"'\\]*[^\s"'\\.,;)]))/gi;
/** As in "password is required". */
const WORD_ABOUT_PASSWORD =
  /^(?:[a-z]{1,3}|[a-z]{2,12}(?:ed|ing|ly)|empty|blank|null|(?:in)?(?:valid|correct)|wrong|weak|short|unset|unknown|mandatory|optional|too|also|still|already|only|sent|read|the|different|longer|shorter|(?:un)?available):?$/;

/** Hides tokens, private keys and passwords in a text of any number of lines. */
export function maskSecrets(text: string): string {
  return text.split("\n").map(createLineMasker()).join("\n");
}

/** For a stream: remembers from line to line whether a private key, a Secret's data or a YAML value is open. */
export function createLineMasker(): (line: string) => string {
  const maskKeys = createKeyMasker();
  const maskYaml = createYamlMasker();
  const secretData = new SecretDataMasker();
  return (line) => maskTokens(maskCredentials(maskYaml(maskKeys(secretData.mask(maskLoggedBody(line))))));
}

function maskCredentials(line: string): string {
  if (!MAY_HOLD_SECRET.test(line)) return line;
  const masked = line
    .replace(AUTH_SCHEME, (all, scheme, gap, value) => (isProse(scheme, value) ? all : `${scheme}${gap}${MASK}`))
    .replace(JWT, (word) => (word.indexOf(".") >= 10 ? MASK : word))
    .replace(ENCODED, (word) => (encodesSecret(word) ? MASK : word))
    .replace(URL_PASSWORD, `$1${MASK}@`)
    .replace(URL_TOKEN, `$1${MASK}@`)
    .replace(DSN_PASSWORD, `$1${MASK}`)
    .replace(CURL_PASSWORD, `$1${MASK}`)
    .replace(SHORT_FLAG_PASSWORD, `$1$2${MASK}`)
    .replace(STATED_PASSWORD, (all, words, quote = "", bare = "") =>
      WORD_ABOUT_PASSWORD.test(bare) ? all : words + quote + MASK,
    );
  return maskAssignments(masked);
}

function isProse(scheme: string, word: string): boolean {
  if (scheme === "bearer" && /^[a-z]{1,12}[.:]?$/.test(word)) return true;
  return word.length <= 24 && WORD_AFTER_SCHEME.test(word);
}

function encodesSecret(base64: string): boolean {
  const groups = /^(?:[^=]{4}){0,20}/.exec(base64)?.[0] ?? "";
  const head = atob(groups);
  return head.startsWith("eyJ") || head.includes("PRIVATE KEY");
}

const VARIABLE_NAME = /\bname: "?([A-Z\d_]{1,80})"?\r?$/;
const VARIABLE_VALUE = /(?<=\bvalue: ["']?)(?![|>"'])[^\r]*?(?=["']?\r?$)/;
const BLOCK_KEY = /^([ -]{0,80})([\w.-]{1,80}): [|>][+-]?\r?$/;

/** Hides the values that YAML puts on a later line than their name: a pod's variable, and a block of text. */
function createYamlMasker(): (line: string) => string {
  let followsSecretName = false;
  /** While a secret block is open: the indentation of its key. */
  let blockIndent: number | undefined;

  return (line) => {
    if (blockIndent !== undefined && line.search(/\S|$/) > blockIndent) return line.replace(/\S[^\r]*/, MASK);
    const [, indent, key] = BLOCK_KEY.exec(line) ?? [];
    blockIndent = key && (namesSecret(key) || followsSecretName) ? indent?.length : undefined;
    const masked = followsSecretName && !line.includes("\\") ? line.replace(VARIABLE_VALUE, MASK) : line;
    followsSecretName = namesSecret(VARIABLE_NAME.exec(line)?.[1] ?? "");
    return masked;
  };
}
