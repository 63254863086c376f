package records

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"curator/internal/text"
)

// Gemini CLI keeps tmp/PROJECT/chats/session-*.jsonl, and those of subagents a folder deeper.
// Older versions wrote each chat as one .json document.
var geminiFormat = &format{
	folders: []string{"tmp"},
	enters:  func(folder string, depth int) bool { return depth != 2 || folder == "chats" },
	isTranscript: func(file string, depth int) bool {
		return depth > 2 && (strings.HasSuffix(file, ".jsonl") || strings.HasSuffix(file, ".json"))
	},
	watchDepth: 2,
	row:        geminiRow,
}

func geminiRow(t *transcript, line []byte) {
	if t.WorkDir == "" {
		t.WorkDir = geminiProject(t)
	}
	if (mentionsSkill(line) || isSkillPath(t.WorkDir)) && bytes.Contains(line, []byte(`Calls"`)) {
		geminiMessage(t, parse(line))
	}
}

// geminiMessage goes by the message's time: a call's own changes each time that its row is written again.
func geminiMessage(t *transcript, message gjson.Result) {
	at := timeOf(message.Get("timestamp"))
	for _, tool := range message.Get("toolCalls").Array() {
		c := call{id: message.Get("id").Str + tool.Get("id").Str, at: at, workDir: t.WorkDir}
		t.tool(c, tool.Get("name").Str, tool.Get("args"))
	}
}

// geminiProject returns the folder that the chat was held in, or the root if that is not recorded.
func geminiProject(t *transcript) string {
	chats := filepath.Join(t.Dir, "tmp") + string(filepath.Separator)
	project, _, _ := strings.Cut(strings.TrimPrefix(t.path, chats), string(filepath.Separator))
	if data, err := os.ReadFile(filepath.Join(chats, project, ".project_root")); err == nil && len(data) > 0 {
		return strings.TrimSpace(text.Decode(data))
	}
	return string(filepath.Separator)
}

// geminiDocument reads a chat in the older form. One that is cut short still gives its whole messages.
func (t *transcript) geminiDocument(file io.Reader) error {
	const maxDocument = 64 << 20
	data, err := io.ReadAll(io.LimitReader(file, maxDocument))
	if err != nil {
		return err
	}
	t.position = position{Offset: int64(len(data)), WorkDir: geminiProject(t)}
	messages := gjson.GetBytes(data, "messages")
	t.Understood = messages.IsArray()
	for _, message := range messages.Array() {
		if gjson.Valid(message.Raw) {
			t.session(timeOf(message.Get("timestamp")))
			geminiMessage(t, message)
		}
	}
	return nil
}
