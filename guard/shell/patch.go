package shell

import (
	"strconv"
	"strings"

	"curator/internal/text"
)

// AnalyzePatch reads the "*** Update File:" patches of Hermes and Codex, applied in dir.
func AnalyzePatch(patch, dir string, getenv func(string) string) Result {
	return Result{Effects: newScope(dir, getenv).patchEffects(patch)}
}

func (s *scope) patchEffects(patch string) []Effect {
	var effects []Effect
	add := func(path string, remove bool) {
		path = s.abs(s.expandHome(strings.TrimSpace(path)))
		if path != "" {
			effects = append(effects, Effect{Path: path, Remove: remove, Deep: remove})
		}
	}
	for line := range strings.Lines(patch) {
		header, ok := strings.CutPrefix(line, "***")
		if !ok {
			continue
		}
		verb, path, _ := strings.Cut(header, ":")
		switch strings.ToLower(text.SingleSpaced(verb)) {
		case "add file", "update file":
			add(path, false)
		case "delete file":
			add(path, true)
		case "move file":
			from, to, _ := strings.Cut(path, "->")
			add(from, true)
			add(to, false)
		case "move to":
			if n := len(effects); n > 0 {
				effects[n-1].Remove = true
			}
			add(path, false)
		}
	}
	return effects
}

// patch follows patch(1): the file that it is given, else those that a diff on standard input names.
func (s *scope) patch(args []string, in stream) {
	o := parse(args, "p d i o F strip directory input output")
	if o.has("dry-run") {
		return
	}
	s = s.sub()
	if o.has("d directory") {
		s.chdir(o.value("d directory"))
	}
	if o.has("o output") {
		s.write(o.value("o output"))
		return
	}
	if len(o.operands) > 0 {
		s.write(o.operands[0])
		return
	}
	s.write("./" + unknown)
	strip, _ := strconv.Atoi(o.value("p strip"))
	for line := range strings.Lines(in.text) {
		if name, ok := strings.CutPrefix(line, "+++ "); ok && strip >= 0 {
			name, _, _ = strings.Cut(strings.TrimSpace(name), "\t")
			s.write(last(strings.SplitN(name, "/", strip+1)))
		}
	}
}
