package secrets

import "strings"

// format is a vendor's key: a prefix, then at least least bytes of an alphabet.
type format struct {
	prefix   string
	least    int
	alphabet func(byte) bool
	kind     Kind
}

// formats lists a longer prefix before any shorter one that it starts with.
var formats = [...]format{
	{"sk-ant-", 24, isWord, "Anthropic key"},
	{"sk-or-", 24, isWord, "OpenRouter key"},
	{"sk-proj-", 24, isWord, "OpenAI key"},
	{"sk-", 20, isWord, "API key"},
	{"sk_live_", 16, isAlnum, "Stripe key"},
	{"rk_live_", 16, isAlnum, "Stripe key"},
	{"sk_test_", 16, isAlnum, "Stripe test key"},
	{"whsec_", 24, isBase64, "webhook secret"},
	{"sk_", 32, isAlnum, "API key"},
	{"ghp_", 30, isAlnum, "GitHub token"},
	{"gho_", 30, isAlnum, "GitHub token"},
	{"ghu_", 30, isAlnum, "GitHub token"},
	{"ghs_", 30, isAlnum, "GitHub token"},
	{"ghr_", 30, isAlnum, "GitHub token"},
	{"github_pat_", 40, isWord, "GitHub token"},
	{"glpat-", 20, isDotted, "GitLab token"},
	{"AKIA", 16, isAWSID, "AWS access key"},
	{"ASIA", 16, isAWSID, "AWS access key"},
	{"AIza", 35, isWord, "Google API key"},
	{"GOCSPX-", 24, isWord, "Google client secret"},
	{"ya29", 40, isDotted, "Google access token"},
	{"xoxb-", 20, isWord, "Slack token"},
	{"xoxp-", 20, isWord, "Slack token"},
	{"xoxa-", 20, isWord, "Slack token"},
	{"xoxc-", 20, isWord, "Slack token"},
	{"xoxs-", 20, isWord, "Slack token"},
	{"xapp-", 20, isWord, "Slack token"},
	{"xai-", 40, isAlnum, "xAI key"},
	{"hf_", 30, isAlnum, "Hugging Face token"},
	{"gsk_", 40, isAlnum, "Groq key"},
	{"pplx-", 40, isAlnum, "Perplexity key"},
	{"nvapi-", 40, isWord, "NVIDIA key"},
	{"r8_", 30, isAlnum, "Replicate token"},
	{"tvly-", 24, isWord, "Tavily key"},
	{"fc-", 32, isHex, "Firecrawl key"},
	{"npm_", 36, isAlnum, "npm token"},
	{"pypi-", 50, isWord, "PyPI token"},
	{"dop_v1_", 60, isHex, "DigitalOcean token"},
	{"dckr_pat_", 24, isWord, "Docker token"},
	{"shpat_", 32, isHex, "Shopify token"},
	{"lin_api_", 32, isAlnum, "Linear key"},
	{"ntn_", 40, isAlnum, "Notion token"},
	{"secret_", 43, isAlnum, "Notion token"},
	{"sbp_", 40, isHex, "Supabase token"},
	{"tskey-", 30, isWord, "Tailscale key"},
	{"AGE-SECRET-KEY-1", 58, isAlnum, "age key"},
	{"SG", 60, isDotted, "SendGrid key"},
	{"eyJ", 60, isDotted, WebToken},
}

func isAWSID(c byte) bool { return isUpper(c) || isDigit(c) }

// vendorKey reads the word at text[start:end] as the start of a key in a known format.
func vendorKey(text string, start, end int) Finding {
	// Most words end here: a key is long, or goes on after a sign.
	if end-start < 20 && (end+1 >= len(text) || strings.IndexByte(".:/+", text[end]) < 0 || !isWord(text[end+1])) {
		return Finding{}
	}
	// A diff or a shell default puts a dash before the key.
	for start < end-1 && text[start] == '-' {
		start++
	}
	for i := range formats {
		f := &formats[i]
		if f.prefix[0] != text[start] || !strings.HasPrefix(text[start:], f.prefix) {
			continue
		}
		from := start + len(f.prefix)
		body := strings.TrimRight(text[from:spanAtMost(text, from, f.alphabet)], ".")
		if len(body) >= f.least && f.fits(body) {
			return Finding{Kind: f.kind, Start: start, End: max(from+len(body), end)}
		}
	}
	if f := botToken(text, start, end); f.Kind != "" {
		return f
	}
	return webhook(text, start, end)
}

func (f *format) fits(body string) bool {
	switch f.prefix {
	case "eyJ":
		return strings.Count(body, ".") == 2 && strings.Contains(body, ".eyJ") &&
			!isPlaceholder(body[strings.LastIndexByte(body, '.'):])
	case "SG", "ya29":
		return body[0] == '.' && looksRandom(body)
	case "AKIA", "ASIA":
		return len(body) == f.least && !isPlaceholder(body)
	}
	// The prefix is evidence already, so one long unbroken run will do.
	return looksRandom(body) || span(body, 0, isAlnum) >= 30 && entropy(body) >= 2.5 && !isPlaceholder(body)
}

// botToken reads Telegram's "<bot id>:AA…", also in a URL, where "bot" comes first.
func botToken(text string, start, end int) Finding {
	id := strings.TrimPrefix(text[start:end], "bot")
	if len(id) < 8 || !strings.HasPrefix(text[end:], ":AA") || span(id, 0, isDigit) != len(id) {
		return Finding{}
	}
	return randomRun(text, "Telegram bot token", end+1, 33, isWord)
}

// webhook reads the URLs that are themselves the credential.
func webhook(text string, start, end int) Finding {
	leads := [...]string{"hooks.slack.com/services/", "discord.com/api/webhooks/", "discordapp.com/api/webhooks/"}
	for _, lead := range leads {
		if strings.HasPrefix(text[start:], lead) && end < start+len(lead) {
			return randomRun(text, "webhook URL", start+len(lead), 40, func(c byte) bool {
				return isWord(c) || c == '/'
			})
		}
	}
	return Finding{}
}

func randomRun(text string, kind Kind, start, least int, alphabet func(byte) bool) Finding {
	value := strings.TrimRight(text[start:spanAtMost(text, start, alphabet)], ".")
	if len(value) < least || !looksRandom(value) {
		return Finding{}
	}
	return Finding{Kind: kind, Start: start, End: start + len(value)}
}

// longestSecret bounds each look ahead, so that no input makes the search quadratic.
const longestSecret = 8 << 10

func spanAtMost(text string, from int, in func(byte) bool) int {
	return span(text[:min(len(text), from+longestSecret)], from, in)
}
