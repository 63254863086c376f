package secrets

import (
	"encoding/json"
	"math/rand/v2"
	"strings"
	"testing"
)

const (
	base62 = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
	hex    = "0123456789abcdef"
)

// Keys are made at run time, so that none is committed.
func random(seed uint64, alphabet string, n int) string {
	r, out := rand.New(rand.NewPCG(seed, 1)), make([]byte, n)
	for i := range out {
		out[i] = alphabet[r.IntN(len(alphabet))]
	}
	return string(out)
}

func TestSecretsAreFoundAndMaskedInPlainTextAndInJSON(t *testing.T) {
	key := func(n int) string { return random(7, base62, n) }
	body := key(64) + "\n" + random(8, base62+"+/", 64) + "\nQ2x=="
	for _, tt := range []struct {
		before, secret, after string
		kind                  Kind
	}{
		{"use ", "sk-ant-api03-" + key(90), " here", "Anthropic key"},
		{"OPENAI_API_KEY=", "sk-proj-" + key(80), "", "OpenAI key"},
		{"", "sk-" + random(1, hex, 32), ".", "API key"},
		{"-", "ghp_" + key(36), "", "GitHub token"},
		{"https://", "ghp_" + key(36), ":x-oauth-basic@example.com", "GitHub token"},
		{"id\t", "AKIA" + strings.ToUpper(key(16)), "", "AWS access key"},
		{"https://example.com/?key=", "AIza" + key(35), "&q=1", "Google API key"},
		{"密钥", "hf_" + key(34), "。", "Hugging Face token"},
		{"", "SG." + key(22) + "." + key(43), "", "SendGrid key"},
		{"https://example.com/bot583920174:", "AA" + key(33), "/getMe", "Telegram bot token"},
		{"https://hooks.slack.com/services/", "T01/B02/" + key(40), "", "webhook URL"},
		{"", "eyJ" + key(20) + ".eyJ" + key(30) + "." + key(43), "", WebToken},
		{"-----BEGIN RSA " + "PRIVATE KEY-----\n", body, "\n-----END RSA PRIVATE KEY-----", PrivateKey},
		{"-----BEGIN " + "PRIVATE KEY-----\n", key(64), "\n\nand the rest was cut off", PrivateKey},
		{`curl -H "Authorization: Bearer `, key(30), `"`, BearerToken},
		{"postgres://app:", "tr0ub@dor", "@db.example.com/app", URLPassword},
		{`{"client_secret": "`, random(2, hex, 32), `"}`, NamedValue},
		{`os.environ['SERVICE_TOKEN'] = '`, key(24), `'`, NamedValue},
		{"**API-Key:** `", key(24), "`", NamedValue},
		{"tool --token ", key(24), " --verbose", NamedValue},
		{"password: ", "Wint3r!sHard", "", NamedValue},
	} {
		text := "first\n" + tt.before + tt.secret + tt.after
		want := Finding{tt.kind, 2 + strings.Count(tt.before, "\n"), 6 + len(tt.before), len(text) - len(tt.after)}
		if got := Find(text); len(got) != 1 || got[0] != want {
			t.Errorf("%q: got %v, want %v", tt.before, got, want)
		}
		if masked := Mask(text); strings.Count(masked, "\n") != strings.Count(text, "\n") || Mask(masked) != masked {
			t.Errorf("%q: masked as %q", tt.before, masked)
		}
		quoted, _ := json.Marshal(text)
		var back string
		if err := json.Unmarshal([]byte(Mask(string(quoted))), &back); err != nil || back != "first\n"+tt.before+Redacted+tt.after {
			t.Errorf("%q in JSON: got %q, %v", tt.before, back, err)
		}
	}
}

func TestPlaceholdersAndCodeAreNotSecrets(t *testing.T) {
	for _, text := range []string{
		"OPENAI_API_KEY=sk-" + strings.Repeat("x", 40),
		"ANTHROPIC_API_KEY=sk-ant-your-key-goes-right-here-please",
		"AKIA" + "IOSFODNN7EXAMPLE",
		"task-runner-with-a-rather-long-name sk-learn-pipeline-for-text-models",
		"Authorization: Bearer $GITHUB_TOKEN_FOR_THE_BOT",
		"Bearer authentication/authorization is described below",
		"postgres://user:password@localhost:5432/db redis://:${REDIS_PASSWORD}@cache",
		"https://example.com:8080/users/@me",
		`api_key = os.environ.get("OPENAI_API_KEY")`,
		"token = getAccessTokenFromKeychain2(user)",
		"password = self.password2",
		"password: <your password>",
		"commit: " + random(3, hex, 40),
		"public_key: " + random(3, base62, 40),
		"-----BEGIN " + "PRIVATE KEY-----\n...\n-----END PRIVATE KEY-----",
	} {
		if got := Find(text); got != nil {
			t.Errorf("%q: got %v", text, got)
		}
	}
}

func TestNearlyEveryRandomKeyIsFound(t *testing.T) {
	for _, shape := range []struct {
		lead, alphabet string
		n              int
	}{{"ghp_", base62, 36}, {"sk-", hex, 32}, {"sk-", base62, 48}, {"token=", base62, 32}, {"token=", hex, 32}} {
		missed := 0
		for seed := range uint64(2000) {
			if Find(shape.lead+random(seed, shape.alphabet, shape.n)) == nil {
				missed++
			}
		}
		if missed > 10 {
			t.Errorf("%s and %d characters: missed %d of 2000", shape.lead, shape.n, missed)
		}
	}
}

func FuzzFind(f *testing.F) {
	f.Add(`{"token":"` + random(1, base62, 30) + `\n"} a://b:c1d2@e --BEGIN PRIVATE KEY-----` + random(2, base62, 50))
	f.Fuzz(func(t *testing.T, text string) {
		end := 0
		for _, found := range Find(text) {
			if found.Start < end || found.End <= found.Start || found.End > len(text) {
				t.Fatalf("bad range %v", found)
			}
			end = found.End
		}
	})
}
