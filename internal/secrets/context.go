package secrets

import (
	"strings"

	"curator/internal/text"
)

// privateKey reads a PEM block whose "-----BEGIN" ends at from. The finding is the body, so the markers stay.
func privateKey(text string, from int) Finding {
	label, _, closed := strings.Cut(text[from:min(len(text), from+48)], "-----")
	if !closed || !strings.Contains(label, "PRIVATE KEY") {
		return Finding{}
	}
	// Encrypted and PGP keys have header lines before the body.
	start, end := base64Line(text, from+len(label), 200, 40)
	if start == end || !looksRandom(strings.ReplaceAll(text[start:end], "AAAA", "")) &&
		!strings.HasPrefix(text[start:], "b3BlbnNzaC1rZXk") {
		return Finding{}
	}
	// A gap has room for a line break with an indent, quotes or a comment sign.
	const gap = 24
	for {
		next, nextEnd := base64Line(text, end, gap, 40)
		if next == nextEnd || strings.Contains(text[end:next], "--") {
			break
		}
		end = nextEnd
	}
	if tail, _, ok := strings.Cut(text[end:min(len(text), end+48+2*gap)], "-----END"); ok {
		if next, nextEnd := base64Line(text[:end+len(tail)], end, gap, 2); next < nextEnd {
			end = nextEnd
		}
	}
	return Finding{Kind: PrivateKey, Start: start, End: end}
}

// base64Line finds the first run of at least least base64 bytes that starts within reach of from.
func base64Line(text string, from, reach, least int) (start, end int) {
	for start = from; start < min(len(text), from+reach); start = end {
		for end = span(text, start, isBase64); strings.HasPrefix(text[end:], `\/`); {
			end = span(text, end+1, isBase64)
		}
		if end-start >= least {
			return start, end
		}
		if end == start {
			end += separatorLen(text[start:])
		}
	}
	return from, from
}

// authorization reads the credential after "Bearer" or "Basic".
func authorization(text string, from int) Finding {
	start := span(text, from, isBlank)
	if start == from {
		return Finding{}
	}
	return refine(text, randomRun(text, BearerToken, start, 16, isToken))
}

// urlPassword reads "://user:password@", which starts at from.
func urlPassword(text string, from int) Finding {
	rest, ok := strings.CutPrefix(text[from:], "://")
	if !ok {
		rest, ok = strings.CutPrefix(text[from:], `:\/\/`)
		if !ok {
			return Finding{}
		}
	}
	inAuthority := func(c byte) bool { return c > ' ' && strings.IndexByte("/\\\"'`,", c) < 0 }
	authority := rest[:spanAtMost(rest, 0, inAuthority)]
	at := strings.LastIndexByte(authority, '@')
	user, password, ok := strings.Cut(authority[:max(at, 0)], ":")
	if !ok || len(password) < 3 || password == user || isReference(password) ||
		isPlaceholder(password) || isStockPassword(password) {
		return Finding{}
	}
	start := len(text) - len(rest) + len(user) + 1
	// A token can be the user, with a fixed word for a password.
	if key := vendorKey(text, start-1-len(user), start-1); key.Kind != "" {
		return key
	}
	return refine(text, Finding{Kind: URLPassword, Start: start, End: start + len(password)})
}

// namedValue reads `name = value` and its spellings in JSON, YAML, shell, code, Markdown and flags.
func namedValue(text string, start, end int) Finding {
	from, ok := afterAssignment(text, end, text[start] == '-')
	if !ok || end-start < 3 || len(text)-from < 8 {
		return Finding{}
	}
	quote := span(text[:min(len(text), from+8)], from, isQuoting)
	// The value is cheaper to rule out than the name.
	if len(text)-quote < 8 || strings.ContainsAny(text[quote:quote+8], " \n") {
		return Finding{}
	}
	// An escape, such as a colour code, is no part of the value.
	if text[quote-1] == '\\' {
		return Finding{}
	}
	switch nameSays(text[start:end]) {
	case saysPassword:
		value := text[quote:spanAtMost(text, quote, func(c byte) bool { return c > ' ' && c < 0x7f && !isQuoting(c) })]
		if quote == from {
			value = strings.TrimRight(value, ",;.)}]")
		}
		if looksLikePassword(value) {
			return refine(text, Finding{Kind: NamedValue, Start: quote, End: quote + len(value)})
		}
	case saysKey:
		f := randomRun(text, NamedValue, quote, 16, isToken)
		value := text[f.Start:f.End]
		// A bucket's key is a file's path.
		isFile := strings.Contains(value, "/") && isLocation(value)
		if f.Kind != "" && !isPath(value) && !isFile && !strings.HasPrefix(text[f.End:], "(") {
			return refine(text, f)
		}
	}
	return Finding{}
}

func isQuoting(c byte) bool { return c == '"' || c == '\'' || c == '`' || c == '\\' }

// afterAssignment steps from the end of a name over closing quotes and the sign, to the value.
func afterAssignment(text string, end int, isFlag bool) (int, bool) {
	i := end
	for i < len(text) && i < end+8 && (isQuoting(text[i]) || text[i] == ']' || text[i] == '*' || text[i] == ' ') {
		i++
	}
	switch {
	case i < len(text) && (text[i] == '=' || text[i] == ':'):
		isSign := func(c byte) bool { return strings.IndexByte("=:>* \t", c) >= 0 }
		return span(text[:min(len(text), i+40)], i, isSign), true
	case strings.HasPrefix(text[i:], "："):
		return span(text, i+len("："), isBlank), true
	}
	return span(text, end, isBlank), isFlag && text[end] == ' '
}

// refine names the vendor of a value that was found by the words before it.
func refine(text string, f Finding) Finding {
	if f.Kind == "" {
		return f
	}
	if key := vendorKey(text, f.Start, span(text, f.Start+1, isWord)); key.Kind != "" {
		f.Kind, f.End = key.Kind, max(f.End, key.End)
	}
	return f
}

type nameSense int

const (
	saysNothing nameSense = iota
	saysKey
	saysPassword
	saysPublic
)

// nameSays goes by how a name ends, so that token_count and password_file say nothing.
func nameSays(name string) nameSense {
	name = strings.TrimRight(strings.ToLower(name), "0123456789_")
	endsIn := func(endings ...string) bool {
		for _, ending := range endings {
			if strings.HasSuffix(name, ending) {
				return true
			}
		}
		return false
	}
	switch {
	case endsIn("password", "passwd", "passphrase", "_pass", "_pwd"):
		return saysPassword
	case text.ContainsAny(name, "pub", "page", "cache", "idempotency"):
		return saysNothing
	case endsIn("key", "token", "secret", "credential", "credentials", "auth", "_pat", "cookie", "authorization"):
		return saysKey
	}
	return saysNothing
}
