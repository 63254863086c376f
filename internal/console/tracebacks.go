package console

import "strings"

const tracebackStart = "Traceback (most recent call last):"

// fenceTracebacks puts each bare Python traceback in a code block. As Markdown it would lose its lines and underscores.
func fenceTracebacks(source string) string {
	if !strings.Contains(source, tracebackStart) {
		return source
	}
	const fence = "~~~~~~~~\n"
	var out strings.Builder
	inFence, inTraceback := false, false
	for line := range strings.Lines(strings.TrimSuffix(source, "\n") + "\n") {
		words := strings.TrimSpace(line)
		isIndented := line[0] == ' ' || line[0] == '\t'
		switch {
		case inTraceback:
			// The exception is the first line that is not indented.
			if inTraceback = isIndented; !inTraceback {
				line += fence
			}
		case strings.HasPrefix(words, "```") || strings.HasPrefix(words, "~~~"):
			inFence = !inFence
		case !inFence && !isIndented && strings.HasSuffix(words, tracebackStart):
			lead, _, _ := strings.Cut(line, tracebackStart)
			line, inTraceback = lead+"\n"+fence+tracebackStart+"\n", true
		}
		out.WriteString(line)
	}
	return out.String()
}
