package scan

import (
	"slices"
	"strings"

	"curator/guard/shell"
)

// shellReadings reads scripts, code blocks and code spans. They share variables, as an agent runs them in one shell.
func (d *document) shellReadings() []reading {
	spans := slices.Clone(d.shell)
	for _, s := range d.statements {
		offset := s.start
		if line := d.text[s.start:s.end]; s.prose && strings.Contains(line, "`") {
			for i, part := range strings.Split(line, "`") {
				if i%2 == 1 && strings.ContainsAny(part, " $") {
					spans = append(spans, span{offset, offset + len(part)})
				}
				offset += len(part) + 1
			}
		}
	}
	slices.SortFunc(spans, func(a, b span) int { return a.start - b.start })
	sh := shell.NewSimplifier(isCredentialName)
	var readings []reading
	read := func(code string, offset int) bool {
		pipelines, ok := sh.Pipelines(code)
		for _, p := range pipelines {
			at := span{offset + p.Start, offset + p.End}
			readings = append(readings, reading{text: asOneLine(lowerASCII(p.Text)), at: at})
		}
		return ok
	}
	for _, s := range spans {
		sh.ForgetDir()
		code := d.text[s.start:s.end]
		if read(code, s.start) || !strings.Contains(code, "\n") {
			continue
		}
		// One <placeholder> spoils a block, so read its lines alone.
		for line := range strings.Lines(code) {
			read(line, s.start)
			s.start += len(line)
		}
	}
	return readings
}

// isCredentialName picks the variables that the rules know by name, whatever their value.
func isCredentialName(name string) bool {
	name = strings.ToLower(name)
	return name == "home" ||
		strings.HasSuffix(name, "key") || strings.HasSuffix(name, "token") || strings.HasSuffix(name, "secret")
}
