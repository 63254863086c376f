package secrets

import (
	"encoding/json"
	"strings"
	"testing"
)

// plant puts a key where a form has KEY, and a chosen password where it has PW.
func plant(form string, seed uint64) (text, secret string) {
	if secret = "Gr" + "8!heron" + random(seed, "2345679", 2); strings.Contains(form, "<PW>") {
		return strings.Replace(form, "<PW>", secret, 1), secret
	}
	secret = random(seed, []string{base62, hex}[seed%2], 32)
	return strings.Replace(form, "<KEY>", secret, 1), secret
}

func TestSecretsAreFoundByTheirSurroundings(t *testing.T) {
	for _, form := range []string{
		`key = os.environ.get('X_API_KEY', '<KEY>')`,
		"os.getenv(\n    \"DB_PASSWORD\",\n    \"<PW>\",\n)",
		`const k = process.env.X_TOKEN || '<KEY>';`,
		`const apiKey = process.env.X ?? "<KEY>"`,
		`ENV.fetch("SERVICE_SECRET") { "<KEY>" }`,
		`parser.add_argument("--token", default="<KEY>")`,
		`api_key: str = "<KEY>"`,
		`password: Optional[str] = Field(default="<PW>")`,
		`pw = config.get('smtp', 'password', fallback='<PW>')`,
		`dbPassword: string | undefined = '<PW>';`,
		`public string ApiKey { get; set; } = "<KEY>";`,
		`default login bob password <PW>`,
		`var apiKey string = "<KEY>"`,
		`const API_TOKEN: &'static str = "<KEY>";`,
		`#define API_KEY "<KEY>"`,
		`API_KEY_PROD=<KEY>`,
		`client.setApiKey("<KEY>")`,
		`curl -u bob:<PW> https://example.com`,
		"curl -s \\\n  --user 'bob:<PW>' https://example.com",
		`curl -u <KEY>: https://example.com`,
		`mysql -u root -p<PW> shop`,
		`mysqldump -p'<PW>' shop`,
		`sshpass -p '<PW>' ssh -p 22022 pi@host`,
		`run(["sshpass", "-p", "<PW>", "ssh"])`,
		`docker login -u bob -p <PW>`,
		`redis-cli -h db -a <PW> ping`,
		`<password><PW></password>`,
		"<apiKey>\n  <KEY>\n</apiKey>",
		`<add key="ApiKey" value="<KEY>"/>`,
		"<key>API_TOKEN</key>\n<string><KEY></string>",
		"- name: API_TOKEN\n  value: <KEY>",
		"| API key | `<KEY>` |",
		"| Host | Password | Note |\n|---|---|---|\n| a | - | b |\n| nas | <PW> | home |",
		"user,token\nbob,<KEY>",
		`My API key is <KEY>.`,
		`The key for this tenant is <KEY>`,
		`The access token is now <KEY>`,
		`smtp.login("me@example.com", "<PW>")`,
		`creds: admin / <PW>`,
		`CREATE USER bob IDENTIFIED BY '<PW>';`,
		`echo '<PW>' | sudo -S true`,
		`Use this token <KEY> for the upload`,
		`The password for the router is **<PW>**.`,
		"Use this token for staging:\n\n```text\n<KEY>\n```",
		`<KEY> is my API key`,
		`数据库密码是<PW>，不要外传`,
		`我的密钥：<KEY>`,
		`machine example.com login bob password <PW>`,
		"machine example.com\n  login bob\n  password <KEY>",
		"1|machine example.com\n2|  login bob\n3|  password <PW>",
		`db.example.com:5432:shop:bob:<PW>`,
		".example.com\tTRUE\t/\tTRUE\t1893456000\tsid\t<KEY>",
		`curl -H 'Cookie: theme=dark; sid=<KEY>' https://example.com`,
		`{"name": "sid", "value": "<KEY>", "httpOnly": true}`,
		"token: \x1b[1;32m<KEY>\x1b[0m",
		`echo -e "password: \033[31m<PW>\033[0m"`,
	} {
		for seed := range uint64(2) {
			text, secret := plant(form, seed)
			want := strings.Replace(text, secret, Redacted, 1)
			if got := Mask(text); got != want || Mask(got) != got {
				t.Errorf("%q: masked as %q", form, got)
			}
			quoted, _ := json.Marshal(text)
			var back string
			if err := json.Unmarshal([]byte(Mask(string(quoted))), &back); err != nil || back != want {
				t.Errorf("%q in JSON: got %q, %v", form, back, err)
			}
		}
	}
}

func TestAVendorsKeyIsFoundAfterAColourCode(t *testing.T) {
	key := "ghp_" + random(1, base62, 36)
	for _, code := range []string{"\x1b[32m", "\x1b[01;31m\x1b[K", `\x1b[0m`, `\u001b[1m`, `\e[m`, `\033[38;5;2m`} {
		if got := Mask(code + key); got != code+Redacted {
			t.Errorf("%q: got %q", code, got)
		}
	}
}

func TestAFilesNameCanMarkASecret(t *testing.T) {
	value := random(1, hex, 40) + "\n"
	for file, want := range map[string]int{
		"a/token.txt": 1, "a/.vault-token": 1, "api_key": 1, "db-password": 1,
		"a/COMMIT": 0, "token/revision.txt": 0, "public_key.txt": 0, "key.sha256": 0, "key.pub": 0,
	} {
		if got := FindIn(file, value); len(got) != want {
			t.Errorf("%s: got %v", file, got)
		}
	}
}

func TestATokenFilesFieldsNeedNoTellingName(t *testing.T) {
	text := `{"access": "` + random(1, hex, 40) + `", "client_id": "` + random(2, hex, 40) + `"}`
	if got := FindIn("a/oauth_token.json", text); len(got) != 1 || got[0].Start != len(`{"access": "`) {
		t.Errorf("got %v", got)
	}
}

func TestPublicValuesNearTheWordsAreNotSecrets(t *testing.T) {
	for _, form := range []string{
		`The token was removed in commit <KEY>.`,
		`API_KEY_ID=<KEY>`,
		`process.env.AUTH_TENANT || '<KEY>'`,
		`client.open_by_key("<KEY>")`,
		`aws s3api get-object --key exports/<KEY>.json`,
		`The default login and password policy applies`,
		`My public key is <KEY>`,
		`Set the token. Then open <KEY>`,
		`tool --token $TOKEN deploy <KEY>`,
		`connect(token=token, database="<KEY>")`,
		`Get a key at https://example.com/keys/<KEY>`,
		"| Key | Id |\n|---|---|\n| a | <KEY> |",
		"<token>none</token><build><KEY></build>",
		`<KEY> is the key id`,
		`The password is hashed with argon2id, and the password is base64-encoded`,
		`The password is 16-character text`,
		`mysql -u root -p shop2024`,
		`mysql -p"$DB_PASSWORD"; sshpass -p PASSWORD ssh -p 22022 a; mkdir -p build2024`,
		`curl -u user:password; curl -u "$USER:$TOKEN"; docker run -u 1000:10000 -p 8080:8080`,
		`os.environ.get("API_KEY", "your-api-key-goes-here-1")`,
		`Token limits for claude-3-5-sonnet-20241022: see Qwen2.5-72B-Instruct`,
		"def generate_key() -> ed25519.Ed25519PrivateKey:",
		"if password:\n    want_e2ee = ['auth_password', 'ssh2conn']",
		`Auth failed, request: <KEY>`,
		`uses: actions/checkout@<KEY> # needs a token`,
		`git revert <KEY>  # removes the token`,
		`Password manager: Bitwarden2024`,
		`12:3045:INFO:worker:started`,
		`print(f"{s["all_pass"]} g5: {s["g5_check"]}")`,
		`fe80:1234:abcd:12:ffff`,
	} {
		text, _ := plant(form, 1)
		if got := Find(text); len(got) > 0 {
			t.Errorf("%q: found %q", form, text[got[0].Start:got[0].End])
		}
	}
}
