import { createHash } from "node:crypto";

/** Made at run time, so that no scanner takes this file for a leak. */
function noise(length: number, seed = "a"): string {
  const blocks = [1, 2, 3].map((block) => createHash("sha512").update(`${seed}${block}`).digest("base64"));
  return blocks.join("").replace(/\W/g, "").slice(0, length);
}
const hex = (length: number) => createHash("sha512").update("a").digest("hex").slice(0, length);

/** `§` stands for the value. */
const ANY_WORD = [
  ...["password = §", "password=§", "Password: §", "password : §", "password := §", "password => §", "passwd=§"],
  ...["pwd=§;Database=shop", "DB_PASS=§", "dbPass=§", "PGPASSWORD=§", "passphrase=§", "password2=§", "password_hash=§"],
  ...["{Password:§}", "&{User:app Password:§ Host:db}", "map[password:§ user:app]", "map[X-Api-Key:[§]]"],
  ...["{user: app, password: §}", "connecting with password: §", "spring.datasource.password=§"],
  ...["--client-secret §", "--client-secret=§", "-db-password §", "--oidc-client-secret '§'", "--api-key  §"],
  ...['["--webhook-secret","§"]', '["--token", "§"]', "[--vault-token § --v=2]", 'FLAG: --redis-password="§"'],
  ...["WEBHOOK_SECRET=§", "SECRET=§", "export GITHUB_TOKEN='§'", "SECRET_KEY_BASE=§", "STRIPE_KEY=§", "AZURE_PAT=§"],
  ...["AWS_SECRET_ACCESS_KEY=§", "aws_session_token = §", "AccountKey=§;EndpointSuffix=x", "privateKey=§"],
  ...["clientSecret: §", "  api_key: §", "signing-key: §", "credentials=§", "jwt_secret=§", "cookie_secret=§"],
  ...['{"password":"§"}', '{"password" : "§"}', "{'secret_key': '§'}", "password=b'§'", '{"auth":"§"}'],
  ...['{"X-Vault-Token":["§"]}', 'env["API_TOKEN"] = "§"', ':password => "§"', "<password>§</password>"],
  ...['{"name":"DB_PASSWORD","value":"§"}', "{Name:DB_PASSWORD Value:§ ValueFrom:nil}", "{Name:API_TOKEN,Value:§,}"],
  ...["- name: DB_PASSWORD\n  value: §", '- name: API_TOKEN\n  value: "§"', "password: |\n  §\n  §\nuser: app"],
  ...["Authorization: token §", "Authorization: Splunk §", "Authorization: §", "Proxy-Authorization: Basic §"],
  ...[
    'Authorization="ApiKey §"',
    "X-Auth-Token: §",
    "PRIVATE-TOKEN: §",
    "Cookie: theme=dark; sid=§",
    "Set-Cookie: a=§",
  ],
  ...["app:§@tcp(db:3306)/shop", "dsn=app:§@unix(/run/db)/shop", "amqp://app:§@queue", "curl -u app:§ https://host"],
  ...["https://host/blob?sv=1&sig=§&se=2", "https://host/?X-Amz-Signature=§", "next=%2F%3Faccess_token%3D§"],
  ...["the password is §", 'password for admin was "§"', "mysql -uroot -p§ shop", '["mysqldump","-h","db","-p§"]'],
  ...["sshpass -p § ssh host", "docker login -u app -p '§' registry", "redis-cli -h cache -a § ping"],
];
const WORDS = ["opensesame", "Zq81xTnVb7Lw", "Xy7!k$9^mQ"];

const WHOLE_VALUES = [
  ['password="§"', String.raw`first \"second\" third`],
  ["password='§'", 'first"second third'],
  ["password=§ user=app", "first&second,third;fourth"],
  ["password=§", String.raw`first\second(third)fourth`],
  ["  password: §", "first second third"],
  ["map[password:[§]]", "104 117 110"],
  ['{"password":§,"user":"app"}', "73918264"],
  ["secret=§", hex(32)],
  ["cannot use token: §", "Zq81xTnVb7Lw"],
  ["invalid token § for tenant a", hex(40)],
  ['using API key "§"', hex(32)],
  ["api key: §", hex(24)],
  ["the token is §.", noise(24).toLowerCase()],
  ["kubeadm join with §, then wait", "k3x9qa.7hq2m0zt5vbn81cw"],
  ['Post "https://chat.example/bot12345:§/sendMessage": EOF', noise(35)],
  ["https://chat.example/api/webhooks/81/§?wait=true", noise(68)],
  ["POST /hook/§ 200", hex(64)],
];

const TOKENS = [
  ...[`ghp_${noise(36)}`, `ghs_${noise(36)}`, `github_pat_${noise(22)}_${noise(59)}`, `glpat-${noise(20)}`],
  ...[
    `xoxb-1234567890-1234567890123-${noise(24)}`,
    `https://hooks.slack.com/services/T0123ABCD/B0123ABCD/${noise(24)}`,
  ],
  ...[
    `AKIA${noise(16).toUpperCase()}`,
    `AIza${noise(35)}`,
    `ya29.${noise(80)}`,
    `npm_${noise(36)}`,
    `shpat_${hex(32)}`,
  ],
  ...[`sk_live_${noise(24)}`, `sk-${noise(20)}T3BlbkFJ${noise(20)}`, `sk-ant-api03-${noise(93)}AA`, `hvs.${noise(95)}`],
  ...[`SG.${noise(22)}.${noise(43)}`, `dckr_pat_${noise(27)}`, `glsa_${noise(32)}_${hex(8)}`, `lin_api_${noise(40)}`],
  ...[`hf_${noise(60).replace(/\d/g, "").slice(0, 34)}`],
];

/** A text, and the parts of it that must not be seen again. */
export const SECRET_FORMS = [...ANY_WORD.flatMap((form) => WORDS.map((word) => [form, word])), ...WHOLE_VALUES]
  .map(([form, value]) => ({ text: form.replaceAll("§", () => value), hidden: value.match(/\w{2,}/g) }))
  .concat(TOKENS.map((token) => ({ text: `rejected ${token}, retrying`, hidden: [token.slice(-14)] })));
