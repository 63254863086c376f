package records

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"curator/internal/regular"
	"curator/internal/text"
)

var errNotJSON = errors.New("it is not a JSON object")

// Claude Code keeps projects/PROJECT/SESSION.jsonl, and those of subagents under SESSION/subagents.
var claudeFormat = &format{
	folders:      []string{"projects"},
	enters:       func(folder string, depth int) bool { return depth != 3 || folder == "subagents" },
	isTranscript: func(file string, _ int) bool { return strings.HasSuffix(file, ".jsonl") },
	watchDepth:   1,
	row:          claudeRow,
}

func claudeRow(t *transcript, line []byte) {
	// Results are most of a transcript, and only quote skills.
	if bytes.Contains(line[:min(len(line), 400)], []byte(`"type":"tool_result"`)) {
		return
	}
	if !mentionsSkill(line) && !bytes.Contains(line, []byte("command-name")) {
		return
	}
	// Rows of other types repeat these two.
	kind := gjson.GetBytes(line, "type").Str
	if kind != "assistant" && kind != "user" {
		return
	}
	row := parse(line)
	at, workDir := timeOf(row.Get("timestamp")), row.Get("cwd").Str
	for _, block := range row.Get("message.content").Array() {
		if kind == "user" {
			claudeMessage(t, newCall(row.Get("uuid").Str, at, workDir), block)
		} else if block.Get("type").Str == "tool_use" {
			t.tool(newCall(block.Get("id").Str, at, workDir), block.Get("name").Str, block.Get("input"))
		}
	}
}

func claudeMessage(t *transcript, c call, block gjson.Result) {
	message := block.Str
	if block.IsObject() {
		message = block.Get("text").Str
	}
	if strings.HasPrefix(strings.TrimSpace(message), "<command-") {
		t.named(c, between(message, "<command-name>", "</command-name>"))
	} else if rest, ok := strings.CutPrefix(message, "Base directory for this skill: "); ok {
		dir, _, _ := strings.Cut(rest, "\n")
		t.located(c, dir)
	}
}

// claudeCounts reads skillUsage, which outlives the transcripts. CLAUDE_CONFIG_DIR moves its file into the folder.
func (s *sweep) claudeCounts() {
	path := filepath.Join(s.Dir, ".claude.json")
	info := s.watch(path)
	if info == nil && s.Dir == within(s.Home, ".claude") {
		path = s.Dir + ".json"
		info = s.watch(path)
	}
	if info == nil {
		return
	}
	if stampOf(info) != s.before[s.relative(path)].Stamp {
		if err := s.readClaudeCounts(path, info); err != nil {
			s.fail(path, err)
			return
		}
	}
	s.record(path, position{Stamp: stampOf(info)}, nil)
}

func (s *sweep) readClaudeCounts(path string, info os.FileInfo) error {
	if !info.Mode().IsRegular() {
		return errNotJSON
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	settings := text.Decode(data)
	if !gjson.Valid(settings) || !gjson.Parse(settings).IsObject() {
		return errNotJSON
	}
	for name, record := range gjson.Get(settings, "skillUsage").Map() {
		tally := Tally{Count: int(record.Get("usageCount").Int()), Last: timeOf(record.Get("lastUsedAt"))}
		if tally.Count > 0 && isPlain(name, maxName) {
			s.progress.Counts[strings.Clone(name)] = tally.atLeast(s.progress.Counts[name])
		}
	}
	return nil
}

// claudePrompts reads the dates in the list of typed prompts. Claude Code deletes transcripts after 30 days,
// so once its user is back, only this list shows when a long break began.
func (s *sweep) claudePrompts(ctx context.Context) {
	path := filepath.Join(s.Dir, "history.jsonl")
	info := s.watch(path)
	if info == nil || !info.Mode().IsRegular() {
		return
	}
	t := transcript{format: &format{row: func(*transcript, []byte) {}}, path: path, position: s.before[s.relative(path)]}
	if t.Stamp != stampOf(info) {
		if err := t.read(ctx); err == nil {
			t.Stamp = stampOf(info)
		} else if !regular.IsAbsent(err) && ctx.Err() == nil {
			s.fail(path, err)
		}
	}
	s.progress.Prompts = joinDays(s.progress.Prompts, t.days)
	s.record(path, t.position, nil)
}
