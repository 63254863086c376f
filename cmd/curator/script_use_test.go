package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
)

func init() {
	scriptCommands["session"] = scriptSession
	scriptCommands["prompts"] = scriptPrompts
	scriptCommands["counted"] = scriptCounted
	scriptCommands["aged"] = scriptAged
}

// session DAYS-AGO[..DAYS-AGO] [typed:NAME|read:FILE]...: write a transcript of Claude Code for each of those days.
func scriptSession(ts *testscript.TestScript, _ bool, args []string) {
	var first, last int
	if n, _ := fmt.Sscanf(args[0], "%d..%d", &first, &last); n == 1 {
		last = first
	}
	dir := ts.MkAbs(".claude/projects/p")
	ts.Check(os.MkdirAll(dir, 0o755))
	for days := first; days >= last; days-- {
		var lines []byte
		for i, step := range append([]string{"said:hello"}, args[1:]...) {
			id := fmt.Sprint(days, "-", i, "-", strings.Join(args, ""))
			kind, what, _ := strings.Cut(step, ":")
			role, content := "user", any(what)
			switch kind {
			case "typed":
				content = "<command-name>/" + what + "</command-name>"
			case "read":
				input := map[string]string{"file_path": what}
				role, content = "assistant", []any{map[string]any{"type": "tool_use", "id": id, "name": "Read", "input": input}}
			}
			line, err := json.Marshal(map[string]any{
				"type": role, "uuid": id, "timestamp": time.Now().AddDate(0, 0, -days).UTC().Format(time.RFC3339),
				"message": map[string]any{"role": role, "content": content},
			})
			ts.Check(err)
			lines = slices.Concat(lines, line, []byte("\n"))
		}
		file, err := os.CreateTemp(dir, "*.jsonl")
		ts.Check(err)
		_, err = file.Write(lines)
		ts.Check(err)
		ts.Check(file.Close())
	}
}

// prompts DAYS-AGO..DAYS-AGO: write Claude Code's list of typed prompts, with one for each of those days.
func scriptPrompts(ts *testscript.TestScript, _ bool, args []string) {
	var first, last int
	_, err := fmt.Sscanf(args[0], "%d..%d", &first, &last)
	ts.Check(err)
	var lines []byte
	for days := first; days >= last; days-- {
		lines = fmt.Appendf(lines, `{"display":"hello","timestamp":%d}`+"\n", time.Now().AddDate(0, 0, -days).UnixMilli())
	}
	ts.Check(os.WriteFile(ts.MkAbs(".claude/history.jsonl"), lines, 0o600))
}

// counted NAME:DAYS-AGO...: write Claude Code's own counts, with one use of each skill.
func scriptCounted(ts *testscript.TestScript, _ bool, args []string) {
	var counts []string
	for _, arg := range args {
		name, ago, _ := strings.Cut(arg, ":")
		days, err := strconv.Atoi(ago)
		ts.Check(err)
		used := time.Now().AddDate(0, 0, -days).UnixMilli()
		counts = append(counts, fmt.Sprintf(`%q:{"usageCount":1,"lastUsedAt":%d}`, name, used))
	}
	settings := `{"skillUsage":{` + strings.Join(counts, ",") + "}}"
	ts.Check(os.WriteFile(ts.MkAbs(".claude.json"), []byte(settings), 0o600))
}

// aged DAYS SKILL...: date the last edit of skills.
func scriptAged(ts *testscript.TestScript, _ bool, args []string) {
	var days int
	_, err := fmt.Sscan(args[0], &days)
	ts.Check(err)
	then := time.Now().AddDate(0, 0, -days)
	for _, skill := range args[1:] {
		ts.Check(os.Chtimes(filepath.Join(ts.Getenv("LIB"), skill, "SKILL.md"), then, then))
	}
}
