package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
)

func init() {
	scriptCommands["session"] = scriptSession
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
