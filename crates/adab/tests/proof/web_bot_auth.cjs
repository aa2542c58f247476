// Checks signed messages with Cloudflare's library. It reads {key, messages: [{url, headers}]}, and prints how many hold.
const { verify } = require("web-bot-auth");
const { verifierFromJWK } = require("web-bot-auth/crypto");

async function main() {
  const { key, messages } = JSON.parse(require("node:fs").readFileSync(process.argv[2], "utf8"));
  let valid = 0;
  for (const { url, headers } of messages) {
    try {
      await verify(new Request(url, { headers }), await verifierFromJWK(key));
      valid += 1;
    } catch (error) {
      console.error(url, error.message);
    }
  }
  console.log(valid);
}

main();
