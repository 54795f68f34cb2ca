import { MASK } from "./marker.js";

/** Formats that their vendors document. */
const KNOWN_FORMATS = [
  /(?:A3T[A-Z\d]|AKIA|AGPA|AIDA|AROA|AIPA|ANPA|ANVA|ASIA)[A-Z\d]{16}\b/, // AWS
  /(?:gh[pousr]_\w{36}|github_pat_\w{82})\w{0,200}/, // GitHub
  /npm_\w{36}\b/,
  /x(?:ox[abopr]|app)-(?:[A-Za-z\d]{1,40}-){1,8}[A-Za-z\d]{1,64}/, // Slack
  /https:\/\/hooks\.slack\.com\/services\/T\w{1,40}\/B\w{1,40}\/\w{1,40}/,
  /sk-(?:(?:proj|svcacct|admin|ant-api0\d)-[\w-]{90,200}|\w{20}T3BlbkFJ\w{20})/, // OpenAI, Anthropic
  /lin_api_\w{32,128}/, // Linear
  /SG\.[\w-]{16,128}\.[\w-]{2,256}/, // SendGrid
  /shp(?:pa|ca|at|ss)_[A-Za-z\d]{32,64}/, // Shopify
  /ops_ey[A-Za-z\d+/=]{100,2000}/, // 1Password
];
const KNOWN = new RegExp(`(?<![A-Za-z])(?:${KNOWN_FORMATS.map(({ source }) => source).join("|")})`, "g");

/** The shape that most vendors share, so that one that is not listed is covered too: a short prefix, then noise. */
const PREFIXED =
  /(?<![\w*.-]|\/\w{0,2})(?:[a-z]{2,10}[_-](?:[a-z\d]{1,10}[_-]){0,2}|hv[sbr]\.|ya29\.|AIza)([\w-]{20,})/g;

/** kubeadm's, such as abcdef.0123456789abcdef. An Event's name has this shape too, with a time in hex after the dot. */
const BOOTSTRAP = /(?<![\w.-])[a-z\d]{6}\.(?!1[5-9a-f][\da-f]{14})(?=[a-z]{0,15}\d)[a-z\d]{16}(?![\w(/-]|\.\w)/g;

/** As in `invalid token 9f86d081884c7d65` and `API key is "Zq81xTnVb7LwAa0c"`. */
const AFTER_ITS_NAME =
  /((?:token|(?:api|access|secret|license)[ _-]?key)(?: is| was| of)?[ :=]{1,3}(?:\\{0,7}["'`]|[(<[])?)([\w+/.~-]{15,}[\w=]=?)/gi;

/** The path of a URL or of a request. Those of the Kubernetes API hold names, which a diagnosis needs. */
const PATH = /(https?:\/\/[^\s/"'\\]{1,256}|\b(?:GET|POST|PUT) )(?!\/api\/v1\b|\/apis\/)(\/[^\s"'\\?#]*)/g;
const PATH_WORD = /(?<![\w-]|sha256:)[\w-]{16,}/g;

/** Hides the tokens that are known by their shape, wherever they stand. */
export function maskTokens(line: string): string {
  return line
    .replace(KNOWN, MASK)
    .replace(PREFIXED, (token, tail) => (isNoise(tail) ? MASK : token))
    .replace(BOOTSTRAP, MASK)
    .replace(AFTER_ITS_NAME, (all, name, word) => (isRandom(word) ? name + MASK : all))
    .replace(PATH, (_all, start, path: string) => start + path.replace(PATH_WORD, maskIfRandom));
}

function maskIfRandom(word: string): string {
  return isRandom(word) ? MASK : word;
}

/** Hex, a UUID, or letters and digits with no words in them. */
function isRandom(word: string): boolean {
  if (/^[\da-f-]+$/i.test(word)) return /[a-f]/i.test(word) && /\d/.test(word);
  return isNoise(word) || (/^[a-z\d]+$/i.test(word) && changesIn(word) >= word.length / 4 && /\d\D+\d/.test(word));
}

/** Kubernetes' names have no capitals, and Go's have few digits and long words. */
function isNoise(text: string): boolean {
  return /[A-Z]/.test(text) && /[a-z]/.test(text) && changesIn(text) >= text.length * (/\d/.test(text) ? 0.36 : 0.42);
}

function changesIn(text: string): number {
  return text.match(/[a-z]+|[A-Z]+|\d+/g)?.length ?? 0;
}
