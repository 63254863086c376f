package provider

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"curator/internal/hint"
	"curator/internal/settings"
	"curator/internal/testenv"
)

type strs = map[string]string

// secret is built at run time so that no key-like string is committed.
func secret(tag string) string { return "sk-" + tag + "-" + strings.Repeat("Zq7", 9) }

// mustLoad uses one folder as both the user's home and Hermes's.
func mustLoad(t *testing.T, files, env strs) settings.Settings {
	t.Helper()
	home := t.TempDir()
	testenv.Write(t, home, files)
	s, err := settings.Load(home, func(name string) string {
		return cmp.Or(env[name], strs{"HOME": home, "HERMES_MANAGED_DIR": home + "/managed"}[name])
	})
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// withKeys puts a key-like string in place of each <name>.
func withKeys(files strs) strs {
	out := strs{}
	for name, content := range files {
		for _, tag := range []string{"a", "b", "c"} {
			content = strings.ReplaceAll(content, "<"+tag+">", secret(tag))
		}
		out[name] = content
	}
	return out
}

// routesOf gives "provider model url keys" for each endpoint.
func routesOf(ch Channel) string {
	var lines []string
	for _, e := range ch.Endpoints {
		line := e.Provider + " " + e.Model + " " + e.BaseURL
		for _, key := range e.Keys {
			line += " " + strings.Split(key.Secret()+"-", "-")[1]
		}
		for name := range e.Headers {
			line += " " + name
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "; ")
}

type channelCase struct {
	name       string
	files, env strs
	want       string
}

func checkChannels(t *testing.T, cases []channelCase) {
	t.Helper()
	for _, tt := range cases {
		ch, err := Resolve(mustLoad(t, withKeys(tt.files), withKeys(tt.env)))
		if got := routesOf(ch); err != nil || got != tt.want {
			t.Errorf("%s:\n got %q, %v\nwant %q", tt.name, got, err, tt.want)
		}
		if printed := fmt.Sprintf("%v %+v %#v", ch, ch, ch); strings.Contains(printed, "Zq7") {
			t.Errorf("%s: printing a channel shows a key", tt.name)
		}
	}
}

const (
	onOpenRouter = "model: {provider: openrouter, default: big}\n"
	openRouter   = "openrouter big https://openrouter.ai/api/v1"
	onProxy      = "model: {provider: custom, default: big, base_url: 'https://llm.test/v1', api_key: <a>, extra_headers: {X-Pass: p}}\n"
)

func TestInheritsFromHermes(t *testing.T) {
	checkChannels(t, []channelCase{
		{".env beats the environment", strs{"config.yaml": onOpenRouter, ".env": "OPENROUTER_API_KEY=<a>"}, strs{"OPENROUTER_API_KEY": "<b>"}, openRouter + " a"},
		{"a key picks the provider", strs{"config.yaml": "model: {provider: auto, default: big, base_url: 'https://openrouter.ai/api/v1'}"}, strs{"DEEPSEEK_API_KEY": "<a>"}, "deepseek big https://api.deepseek.com/v1 a"},
		{"a name typed loosely", strs{"config.yaml": "model: {provider: ＯpenRouter., default: big}"}, strs{"OPENROUTER_API_KEY": "<a>"}, openRouter + " a"},
		{"older spellings", strs{"config.yaml": "model: {name: m, api_base: 'https://w.test/v1', api: <a>}"}, nil, "custom m https://w.test/v1 a"},
		{"a bare model", strs{"config.yaml": "model: big"}, strs{"OPENROUTER_API_KEY": "<a>"}, openRouter + " a"},
		{"only the model changes", strs{"config.yaml": onProxy, "settings.toml": "[curator.llm]\nmodel = 'small'"}, nil, "custom small https://llm.test/v1 a X-Pass"},
		{"auxiliary with both names", strs{"config.yaml": onProxy + "auxiliary: {curator: {provider: lmstudio, model: small}}"}, nil, "lmstudio small http://127.0.0.1:1234/v1"},
		{"auxiliary on auto", strs{"config.yaml": onProxy + "auxiliary: {curator: {provider: auto, model: small, base_url: '', extra_body: {}}}"}, nil, "custom big https://llm.test/v1 a X-Pass"},
		{"legacy auxiliary", strs{"config.yaml": "curator: {auxiliary: {provider: ollama, model: small}}"}, nil, "ollama small http://127.0.0.1:11434/v1"},
		{"key_env wins in the map", strs{"config.yaml": "model: {provider: work}\nproviders: {work: {api: 'https://w.test/v1', default_model: m, api_key: <a>, key_env: W}}"}, strs{"W": "<b>"}, "work m https://w.test/v1 b"},
		{"api_key wins in the list", strs{"config.yaml": "model: {provider: 'custom:my-box', default: m}\ncustom_providers: [{name: My Box, base_url: 'https://w.test/v1', api_key: <a>, key_env: W}]"}, strs{"W": "<b>"}, "my-box m https://w.test/v1 a"},
		{"CUSTOM_BASE_URL", strs{"config.yaml": "model: {provider: vllm, default: m, base_url: 'http://old.test/v1'}", ".env": "CUSTOM_BASE_URL=http://new.test/v1"}, nil, "vllm m http://new.test/v1"},
		{"a vendor's variable", strs{"config.yaml": "model: {provider: custom, default: m, base_url: 'https://api.acme.test/v1'}"}, strs{"ACME_API_KEY": "<a>"}, "custom m https://api.acme.test/v1 a"},
		{"Anthropic", strs{"config.yaml": "model: {provider: claude, default: m, base_url: 'https://api.anthropic.com', api_mode: anthropic_messages}"}, strs{"ANTHROPIC_API_KEY": "<a>"}, "claude m https://api.anthropic.com/v1 a"},
		{"Gemini", strs{"config.yaml": "model: {provider: gemini, default: m, base_url: 'https://generativelanguage.googleapis.com/v1beta'}"}, strs{"GEMINI_API_KEY": "<a>"}, "gemini m https://generativelanguage.googleapis.com/v1beta/openai a"},
		{"any name with a base_url, as written", strs{"settings.toml": "[curator.llm]\nprovider = 'mine'\nmodel = 'm'\nbase_url = 'http://h.test//x/'\napi_key = '${K}'", ".env": "K=<a>"}, nil, "mine m http://h.test//x/ a"},
		{"the address comes later", strs{"settings.toml": "[curator.llm]\nmodel = 'm'\napi_key = '<a>'"}, strs{"CURATOR_LLM_BASE_URL": "http://h.test/v1"}, "custom m http://h.test/v1 a"},
	})
}

func TestMendsWhatHermesMends(t *testing.T) {
	const kimi = "kimi-coding m https://api.kimi.com/coding/v1 "
	on := func(model string) strs { return strs{"config.yaml": "model: {" + model + "}"} }
	keys := strs{"KIMI_API_KEY": "<a>", "GLM_API_KEY": "<a>", "ANTHROPIC_API_KEY": "<a>", "NVIDIA_API_KEY": "<a>", "OPENROUTER_API_KEY": "<a>", "OPENCODE_ZEN_API_KEY": "<a>"}
	checkChannels(t, []channelCase{
		{"Kimi's saved address", on("provider: kimi-coding, default: m, base_url: 'https://api.kimi.com/coding/', api_mode: anthropic_messages"), keys, kimi + "a"},
		{"a key of Kimi's coding plan", strs{"settings.toml": "[curator.llm]\nprovider = 'kimi-coding'\nmodel = 'm'"}, strs{"KIMI_API_KEY": secret("kimi")}, kimi + "kimi"},
		{"any other key of Kimi's", on("provider: kimi-coding, default: m"), keys, "kimi-coding m https://api.moonshot.ai/v1 a"},
		{"Zhipu's saved address", on("provider: zai, default: z-ai/glm-5.1, base_url: 'https://open.bigmodel.cn/api/anthropic'"), keys, "zai glm-5.1 https://open.bigmodel.cn/api/paas/v4 a"},
		{"Claude at Anthropic", on("provider: anthropic, default: anthropic/claude-opus-4.6"), keys, "anthropic claude-opus-4-6 https://api.anthropic.com/v1 a"},
		{"Claude at OpenCode", on("provider: zen, default: anthropic/claude-opus-4.6"), keys, "zen claude-opus-4-6 https://opencode.ai/zen/v1 a"},
		{"Claude at OpenRouter", on("provider: openrouter, default: anthropic/claude-opus-4.6"), keys, "openrouter anthropic/claude-opus-4.6 https://openrouter.ai/api/v1 a"},
		{"a prefix that is a part of the name", on("provider: nvidia, default: nvidia/m"), keys, "nvidia nvidia/m https://integrate.api.nvidia.com/v1 a"},
		{"a server that goes by the name openai", on("provider: openai, default: openai/gpt-oss-20b, base_url: 'http://h.test/v1'"), nil, "openai openai/gpt-oss-20b http://h.test/v1"},
		{"a reference in .env", strs{"config.yaml": onOpenRouter, ".env": "OPENROUTER_API_KEY=op://vault/item/key"}, keys, openRouter + " a"},
		{"the Qwen CLI's login", strs{"config.yaml": "model: {provider: qwen-oauth, default: m}", ".qwen/oauth_creds.json": `{"access_token": "<b>", "expiry_date": 99999999999999}`}, nil, "qwen-oauth m https://portal.qwen.ai/v1 b"},
	})
}

func TestKeysStayWithTheirHost(t *testing.T) {
	const elsewhere = "[curator.llm]\nbase_url = 'https://other.test/v1'\n"
	all := strs{"OPENROUTER_API_KEY": "<b>", "OPENAI_API_KEY": "<c>"}
	checkChannels(t, []channelCase{
		{"Hermes's key and headers", strs{"config.yaml": onProxy, "settings.toml": elsewhere}, all, "custom big https://other.test/v1"},
		{"Hermes's key with no address", strs{"config.yaml": "model: {default: big, api_key: <a>}", "settings.toml": elsewhere}, all, "custom big https://other.test/v1"},
		{"the same host keeps them", strs{"config.yaml": onProxy, "settings.toml": "[curator.llm]\nbase_url = 'https://LLM.test:443/v2'"}, all, "custom big https://LLM.test:443/v2 a X-Pass"},
		{"another port", strs{"config.yaml": onProxy}, strs{"CURATOR_LLM_BASE_URL": "https://llm.test:8443/v1"}, "custom big https://llm.test:8443/v1"},
		{"plain http", strs{"config.yaml": onOpenRouter, "settings.toml": "[curator.llm]\nbase_url = 'http://openrouter.ai/api/v1'"}, all, "custom big http://openrouter.ai/api/v1"},
		{"a provider's name is not enough", strs{"settings.toml": elsewhere + "provider = 'openai'\nmodel = 'm'"}, all, "openai m https://other.test/v1"},
		{"key_env is", strs{"settings.toml": elsewhere + "key_env = 'OPENAI_API_KEY'\nmodel = 'm'"}, all, "custom m https://other.test/v1 c"},
		{"a look-alike host", strs{"config.yaml": "model: {provider: custom, default: m, base_url: 'https://api.openai.test/v1'}"}, all, "custom m https://api.openai.test/v1"},
		{"a variable moves provider and key", strs{"config.yaml": onOpenRouter, ".env": "OPENROUTER_BASE_URL=https://gw.test/v1"}, all, "openrouter big https://gw.test/v1 b"},
		{"as does Hermes's own base_url", strs{"config.yaml": "model: {provider: openai-api, default: m, base_url: 'https://gw.test/v1'}"}, all, "openai-api m https://gw.test/v1 c"},
		{"but not another provider's left over", strs{"config.yaml": "model: {provider: openai-api, default: m, base_url: 'https://openrouter.ai/api/v1'}"}, all, "openai-api m https://api.openai.com/v1 c"},
		{"a variable moves the address, not the file's key", strs{"settings.toml": elsewhere + "model = 'm'\napi_key = '<a>'"}, strs{"CURATOR_LLM_BASE_URL": "https://third.test/v1"}, "custom m https://third.test/v1"},
		{"a fallback", strs{"config.yaml": onProxy + "fallback_model: {provider: custom, model: f, base_url: 'https://f.test/v1'}"}, all, "custom big https://llm.test/v1 a X-Pass; custom f https://f.test/v1"},
		{"a fallback of a model with no address", strs{"config.yaml": "fallback_model: {provider: custom, model: f, base_url: 'https://f.test/v1'}", "settings.toml": "[curator.llm]\nmodel = 'm'\napi_key = '<a>'"}, all, "custom f https://f.test/v1"},
		{"a pooled key", strs{"config.yaml": onOpenRouter, "settings.toml": elsewhere + "provider = 'openrouter'", "auth.json": `{"credential_pool": {"openrouter": [{"access_token": "<a>"}]}}`}, nil, "openrouter big https://other.test/v1"},
	})
}

func TestFallbacks(t *testing.T) {
	const chain = "fallback_providers: [{provider: ollama, model: f}, {provider: zai, model: keyless}, {provider: x}]\nfallback_model: {provider: ollama, model: f}\n"
	const local = "ollama f http://127.0.0.1:11434/v1"
	env := strs{"OPENROUTER_API_KEY": "<a>"}
	checkChannels(t, []channelCase{
		{"repeats and unusable ones are dropped", strs{"config.yaml": onOpenRouter + chain}, env, openRouter + " a; " + local},
		{"one stands in for a provider out of reach", strs{"config.yaml": "model: {provider: openai-codex, default: m}\n" + chain}, nil, local},
		{"turned off", strs{"config.yaml": onOpenRouter + chain, "settings.toml": "[curator.llm]\nfallback = false"}, env, openRouter + " a"},
		{"curator's own", strs{"config.yaml": onOpenRouter + chain, "settings.toml": "[[curator.llm.fallback]]\nmodel = 'small'"}, env, openRouter + " a; openrouter small https://openrouter.ai/api/v1 a"},
	})
}

func webToken(expires time.Time) string {
	return "h-t-." + base64.RawURLEncoding.EncodeToString(fmt.Appendf(nil, `{"exp":%d}`, expires.Unix())) + ".s"
}

func TestLogins(t *testing.T) {
	later := time.Now().Add(time.Hour)
	checkChannels(t, []channelCase{
		{"pooled keys by priority, resting ones last", strs{"config.yaml": onOpenRouter, "auth.json": fmt.Sprintf(`{"credential_pool": {"openrouter": [
			{"access_token": "<a>", "priority": 0, "last_status": "exhausted", "last_error_reset_at": %d}, {"access_token": "<b>", "priority": 2},
			{"access_token": "<c>", "priority": 1}, {"access_token": "x-dead", "last_status": "dead"}, {"source": "env:X"},
			{"access_token": "x-foreign", "priority": 3, "base_url": "https://other.test"}]}}`, later.Unix())}, nil, openRouter + " c b a"},
		{"a custom provider's pool", strs{"config.yaml": "model: {provider: box, default: m}\nproviders: {box: {url: 'https://w.test/v1'}}", "auth.json": `{"credential_pool": {"custom:box": [{"access_token": "<a>"}]}}`}, nil, "box m https://w.test/v1 a"},
		{"the active login", strs{"config.yaml": "model: {default: m}", "auth.json": fmt.Sprintf(`{"active_provider": "nous", "providers": {"nous":
			{"access_token": "<b>", "agent_key": "<a>", "agent_key_expires_at": %q, "inference_base_url": "https://eu.test/v1"}}}`, later.Format(time.RFC3339))}, nil, "nous m https://eu.test/v1 a"},
		{"a token that is still valid", strs{"config.yaml": "model: {provider: xai-oauth, default: m}", "auth.json": `{"providers": {"xai-oauth": {"tokens": {"access_token": "` + webToken(later) + `"}}}}`}, nil, "xai-oauth m https://api.x.ai/v1 t"},
		{"a broken file that is not needed", strs{"config.yaml": onOpenRouter, "auth.json": "{"}, strs{"OPENROUTER_API_KEY": "<a>"}, openRouter + " a"},
	})
}

func TestProfileBorrowsTheRootsLogins(t *testing.T) {
	root := t.TempDir()
	testenv.Write(t, root, withKeys(strs{"profiles/work/config.yaml": onOpenRouter, "auth.json": `{"credential_pool": {"openrouter": [{"access_token": "<a>"}]}}`}))
	s, _ := settings.Load(root+"/profiles/work", func(name string) string { return strs{"HERMES_MANAGED_DIR": root}[name] })
	if ch, err := Resolve(s); routesOf(ch) != openRouter+" a" {
		t.Errorf("got %q, %v", routesOf(ch), err)
	}
}

func TestChannelErrors(t *testing.T) {
	own := func(lines string) strs { return strs{"settings.toml": "[curator.llm]\nmodel = 'm'\n" + lines} }
	expired := `{"providers": {"xai-oauth": {"tokens": {"access_token": "` + webToken(time.Now()) + `"}}}}`
	for want, files := range map[string]strs{
		"put OPENROUTER_API_KEY in":         {"config.yaml": onOpenRouter},
		"auth.json: line 1":                 {"config.yaml": onOpenRouter, "auth.json": "{<a>"},
		"has expired":                       {"config.yaml": "model: {provider: xai-oauth, default: m}", "auth.json": expired},
		"subscription login":                {"config.yaml": "model: {provider: anthropic, default: m}", "auth.json": `{"credential_pool": {"anthropic": [{"access_token": "sk-ant-` + `oat-x"}]}}`},
		"no OpenAI-compatible endpoint":     {"config.yaml": "model: {provider: bedrock, default: m}"},
		"Anthropic's Messages API":          {"config.yaml": "model: {provider: custom, default: m, base_url: 'https://h.test/anthropic'}"},
		"a reference to 1Password":          {"config.yaml": onOpenRouter, ".env": "OPENROUTER_API_KEY=op://vault/item/key"},
		"oauth_creds.json has expired":      {"config.yaml": "model: {provider: qwen-oauth, default: m}", ".qwen/oauth_creds.json": `{"access_token": "<a>", "expiry_date": 1600000000000}`},
		"names no model":                    {"settings.toml": "[curator.llm]\nprovider = 'ollama'"},
		"no provider's key is set":          {"config.yaml": "model: m", ".qwen/oauth_creds.json": `{"access_token": "<a>"}`},
		"not whose it is":                   own("api_key = '<a>'"),
		"no known address":                  own("provider = '<a>'"),
		"starts with http://":               own("base_url = 'localhost:8080/<a>'"),
		`api_mode "telepathy"`:              own("provider = 'ollama'\napi_mode = 'telepathy'"),
		"from MISSING, which is not set":    own("provider = 'openai'\napi_key = '${MISSING}'"),
		"the key itself in api_key":         own("provider = 'openai'\nkey_env = '<a>'"),
		"a character that no key has":       own("provider = 'openai'\napi_key = '<a>\u200b'"),
		"curator.llm.timeout must be a num": own("timeout = '<a>'"),
	} {
		_, err := Resolve(mustLoad(t, withKeys(files), nil))
		message := fmt.Sprint(err, "\n", hint.Of(err))
		if hint.Of(err) == "" || !strings.Contains(message, want) || strings.Contains(message, "Zq7") {
			t.Errorf("want %q, a hint and no key: %q", want, message)
		}
		if errors.Is(err, settings.ErrNoModel) {
			t.Errorf("%s: a broken model reads as no model", want)
		}
	}
	for _, s := range []settings.Settings{settings.Default(), mustLoad(t, strs{"config.yaml": "model: ''"}, strs{"OPENAI_API_KEY": secret("a")})} {
		if _, err := Resolve(s); !errors.Is(err, settings.ErrNoModel) {
			t.Errorf("got %v, want ErrNoModel", err)
		}
	}
}
