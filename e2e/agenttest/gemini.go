//go:build e2e || bench

package agenttest

import (
	"fmt"
	"net/http"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"curator/internal/testenv"
)

type gemini struct{}

// geminiSettings names a model, because Gemini CLI otherwise asks one model which other to use.
const geminiSettings = `{
  "model": {"name": "gemini-2.5-pro"},
  "security": {"auth": {"selectedType": "gemini-api-key"}, "folderTrust": {"enabled": false}},
  "general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false},
  "privacy": {"usageStatisticsEnabled": false},
  "telemetry": {"enabled": false}
}
`

func (g gemini) install(u *User) {
	u.useNPM()
	u.Skills = filepath.Join(u.Home, ".gemini", "skills")
	url := u.serve("/v1beta/models/", func(w http.ResponseWriter, r *http.Request, body []byte) {
		offered := gjson.GetBytes(body, "tools.0.functionDeclarations.0").Exists()
		g.reply(w, r, u.answer(Request{Body: body, Turn: offered}))
	})
	// The last saves a second start of Node.js, which is only for a larger heap.
	u.Env = []string{"GOOGLE_GEMINI_BASE_URL=" + url, "GEMINI_API_KEY=none", "GEMINI_CLI_NO_RELAUNCH=true"}
	testenv.Write(u.t, u.Home, map[string]string{".gemini/settings.json": geminiSettings})
}

func (gemini) arguments(prompt string) []string { return []string{"--yolo", "-p", prompt} }

func (gemini) call(_ *User, step Step) toolCall {
	switch step.action {
	case load:
		return toolCall{name: "activate_skill", args: Args{"name": step.target}}
	case read:
		return toolCall{name: "read_file", args: Args{"file_path": step.target}}
	case write:
		return toolCall{name: "write_file", args: Args{"file_path": step.target, "content": step.content}}
	}
	return toolCall{name: "run_shell_command", args: Args{"command": step.target}}
}

// reply speaks Google's generateContent.
func (gemini) reply(w http.ResponseWriter, r *http.Request, call toolCall) {
	part := Args{"text": done}
	if call.name != "" {
		part = Args{"functionCall": Args{"id": call.id, "name": call.name, "args": call.args}}
	}
	response := Args{
		"candidates":    []Args{{"content": Args{"role": "model", "parts": []Args{part}}, "finishReason": "STOP"}},
		"usageMetadata": Args{"promptTokenCount": 1, "candidatesTokenCount": 1, "totalTokenCount": 2},
	}
	if strings.HasSuffix(r.URL.Path, ":streamGenerateContent") {
		stream(w, response)
		return
	}
	fmt.Fprint(w, toJSON(response))
}
