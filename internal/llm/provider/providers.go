package provider

import (
	"cmp"
	"net/url"
	"slices"
	"strings"
)

// provider is a service that is known by name.
type provider struct {
	// names starts with the one that Hermes uses in auth.json.
	names string
	// url is the OpenAI-compatible endpoint, or "" if there is none that a key or a token opens.
	url string
	// keyVars is empty for a provider that takes only a login.
	keyVars string
	// urlVar moves the provider, and so its key, to another address.
	urlVar string
}

// providers is in the order in which a key picks one when the provider is "auto".
var providers = []provider{
	{"openrouter", "https://openrouter.ai/api/v1", "OPENROUTER_API_KEY", "OPENROUTER_BASE_URL"},
	{"openai-api openai", "https://api.openai.com/v1", "OPENAI_API_KEY", "OPENAI_BASE_URL"},
	{
		"gemini google google-gemini google-ai-studio", "https://generativelanguage.googleapis.com/v1beta/openai",
		"GOOGLE_API_KEY GEMINI_API_KEY", "GEMINI_BASE_URL",
	},
	{
		"zai glm z-ai z.ai zhipu", "https://api.z.ai/api/paas/v4",
		"GLM_API_KEY ZAI_API_KEY Z_AI_API_KEY", "GLM_BASE_URL",
	},
	{
		"kimi-coding kimi moonshot kimi-for-coding", "https://api.moonshot.ai/v1",
		"KIMI_API_KEY KIMI_CODING_API_KEY", "KIMI_BASE_URL",
	},
	{"kimi-coding-cn kimi-cn moonshot-cn", "https://api.moonshot.cn/v1", "KIMI_CN_API_KEY", ""},
	{"stepfun step", "https://api.stepfun.ai/step_plan/v1", "STEPFUN_API_KEY", "STEPFUN_BASE_URL"},
	{"arcee arcee-ai arceeai", "https://api.arcee.ai/api/v1", "ARCEEAI_API_KEY", "ARCEE_BASE_URL"},
	{"gmi gmi-cloud", "https://api.gmi-serving.com/v1", "GMI_API_KEY", "GMI_BASE_URL"},
	{"minimax", "https://api.minimax.io/v1", "MINIMAX_API_KEY", "MINIMAX_BASE_URL"},
	{"minimax-cn minimax-china", "https://api.minimaxi.com/v1", "MINIMAX_CN_API_KEY", "MINIMAX_CN_BASE_URL"},
	{"anthropic claude", "https://api.anthropic.com/v1", "ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL"},
	{
		"alibaba", "https://dashscope-intl.aliyuncs.com/compatible-mode/v1",
		"DASHSCOPE_API_KEY", "DASHSCOPE_BASE_URL",
	},
	{
		"alibaba-coding-plan alibaba-coding", "https://coding-intl.dashscope.aliyuncs.com/v1",
		"ALIBABA_CODING_PLAN_API_KEY DASHSCOPE_API_KEY", "ALIBABA_CODING_PLAN_BASE_URL",
	},
	{"deepseek", "https://api.deepseek.com/v1", "DEEPSEEK_API_KEY", "DEEPSEEK_BASE_URL"},
	{"xai x-ai x.ai grok", "https://api.x.ai/v1", "XAI_API_KEY", "XAI_BASE_URL"},
	{"nvidia", "https://integrate.api.nvidia.com/v1", "NVIDIA_API_KEY", "NVIDIA_BASE_URL"},
	{"opencode-zen opencode zen", "https://opencode.ai/zen/v1", "OPENCODE_ZEN_API_KEY", "OPENCODE_ZEN_BASE_URL"},
	{"opencode-go", "https://opencode.ai/zen/go/v1", "OPENCODE_GO_API_KEY", "OPENCODE_GO_BASE_URL"},
	{"kilocode kilo kilo-code", "https://api.kilo.ai/api/gateway", "KILOCODE_API_KEY", "KILOCODE_BASE_URL"},
	{"huggingface hf hugging-face", "https://router.huggingface.co/v1", "HF_TOKEN", "HF_BASE_URL"},
	{"xiaomi mimo", "https://api.xiaomimimo.com/v1", "XIAOMI_API_KEY", "XIAOMI_BASE_URL"},
	{
		"tencent-tokenhub tencent tokenhub", "https://tokenhub.tencentmaas.com/v1",
		"TOKENHUB_API_KEY", "TOKENHUB_BASE_URL",
	},
	{"ollama-cloud", "https://ollama.com/v1", "OLLAMA_API_KEY", "OLLAMA_BASE_URL"},
	{"groq", "https://api.groq.com/openai/v1", "GROQ_API_KEY", ""},
	{"mistral", "https://api.mistral.ai/v1", "MISTRAL_API_KEY", ""},
	{"fireworks", "https://api.fireworks.ai/inference/v1", "FIREWORKS_API_KEY", ""},
	{"lmstudio lm-studio", "http://127.0.0.1:1234/v1", "LM_API_KEY", "LM_BASE_URL"},
	{"azure-foundry", "", "AZURE_FOUNDRY_API_KEY", "AZURE_FOUNDRY_BASE_URL"},
	{"nous", "https://inference-api.nousresearch.com/v1", "", ""},
	{"xai-oauth grok-oauth", "https://api.x.ai/v1", "", ""},
	{"qwen-oauth qwen-portal qwen-cli", "https://portal.qwen.ai/v1", "", ""},
	{"minimax-oauth minimax-portal", "https://api.minimax.io/v1", "", ""},
	{"openai-codex", "", "", ""},
	{"copilot github-copilot github copilot-acp", "", "", ""},
	{"bedrock aws aws-bedrock amazon-bedrock", "", "", ""},
	{"vertex", "", "", ""},
}

func (p provider) name() string {
	first, _, _ := strings.Cut(p.names, " ")
	return first
}

// unreachable reports whether the provider needs a protocol or a sign-in that only Hermes has.
func (p provider) unreachable() bool { return p.names != "" && p.url == "" && p.keyVars == "" }

func findProvider(match func(provider) bool) (provider, bool) {
	if i := slices.IndexFunc(providers, match); i >= 0 {
		return providers[i], true
	}
	return provider{}, false
}

func providerNamed(name string) (provider, bool) {
	return findProvider(func(p provider) bool {
		return slices.Contains(strings.Fields(p.names), strings.ReplaceAll(name, "_", "-"))
	})
}

// providerAt returns the provider whose own host serves address.
func providerAt(address string) (provider, bool) {
	return findProvider(func(p provider) bool { return sameHost(p.url, address) })
}

// spell gives a model's name as the provider's own API wants it. People copy names from OpenRouter, and Hermes
// mends them. Where a vendor's prefix is a part of the name, as at NVIDIA or Groq, it stays.
func (p provider) spell(model string) string {
	const takeBareNames = "openai-api anthropic gemini zai kimi-coding kimi-coding-cn minimax minimax-cn " +
		"minimax-oauth alibaba qwen-oauth deepseek xai xai-oauth xiaomi arcee ollama-cloud"
	vendor, bare, hasVendor := strings.Cut(model, "/")
	isOwn := slices.Contains(strings.Fields(p.names), strings.ToLower(vendor))
	dropsOwn := slices.Contains(strings.Fields(takeBareNames), p.name())
	dropsAny := strings.HasPrefix(p.name(), "opencode")
	if hasVendor && (dropsAny || dropsOwn && isOwn) {
		model = bare
	}
	switch {
	case (p.name() == "anthropic" || p.name() == "opencode-zen") && strings.HasPrefix(model, "claude-"):
		return strings.ReplaceAll(model, ".", "-")
	case p.name() == "xiaomi":
		return strings.ToLower(model)
	}
	return model
}

const kimiCodingURL = "https://api.kimi.com/coding"

// usualURL is p.url, but for the keys of Kimi's coding plan, which work only at a host of their own.
func (src resolver) usualURL(p provider) string {
	key := cmp.Or(src.Variable("KIMI_API_KEY"), src.Variable("KIMI_CODING_API_KEY"))
	if p.name() == "kimi-coding" && strings.HasPrefix(key, "sk-kimi-") {
		return kimiCodingURL
	}
	return p.url
}

// compatibleURLs gives the OpenAI-compatible address beside one that Hermes saves for Anthropic's API.
var compatibleURLs = map[string]string{
	kimiCodingURL:                            kimiCodingURL + "/v1",
	"https://api.anthropic.com":              "https://api.anthropic.com/v1",
	"https://open.bigmodel.cn/api/anthropic": "https://open.bigmodel.cn/api/paas/v4",
}

// localServerURLs gives the default address of a server that people run themselves.
var localServerURLs = map[string]string{
	"ollama":    "http://127.0.0.1:11434/v1",
	"vllm":      "http://127.0.0.1:8000/v1",
	"llamacpp":  "http://127.0.0.1:8080/v1",
	"llama.cpp": "http://127.0.0.1:8080/v1",
	"llama-cpp": "http://127.0.0.1:8080/v1",
}

// sameHost compares scheme, host and port: a key for https does not go out over http, nor to the server next door.
func sameHost(a, b string) bool { return origin(a) != "" && origin(a) == origin(b) }

// origin returns "" unless address is an http or https URL.
func origin(address string) string {
	defaultPorts := map[string]string{"http": ":80", "https": ":443"}
	u, err := url.Parse(address)
	if err != nil || u.Hostname() == "" || defaultPorts[u.Scheme] == "" {
		return ""
	}
	return u.Scheme + "://" + strings.TrimSuffix(strings.ToLower(u.Host), defaultPorts[u.Scheme])
}

func isLoopback(address string) bool {
	u, err := url.Parse(address)
	return err == nil && slices.Contains([]string{"localhost", "127.0.0.1", "::1"}, u.Hostname())
}
