package secrets

import (
	"math"
	"slices"
	"strings"

	"curator/internal/text"
)

// looksRandom tells a generated value from words, identifiers and placeholders.
func looksRandom(value string) bool {
	return entropy(value) >= 3 && choppiness(value) >= 0.18 && !isPlaceholder(value)
}

// looksLikePassword is laxer than [looksRandom], since people choose passwords.
func looksLikePassword(value string) bool {
	if len(value) < 8 || isReference(value) || isPlaceholder(value) || isStockPassword(value) ||
		isPath(value) || strings.ContainsAny(value, "([") && !strings.ContainsAny(value, "!#%^&") {
		return false
	}
	hasDigit, hasLetter := strings.ContainsAny(value, "0123456789"), strings.ToLower(value) != strings.ToUpper(value)
	return hasDigit && hasLetter && !isIdentifier(value) || len(value) >= 16 && looksRandom(value)
}

// isIdentifier reports whether value reads like self.password2 or DB_PASSWORD_1.
func isIdentifier(value string) bool {
	return span(value, 0, isDotted) == len(value) && strings.ContainsAny(value, "._") && nameSays(value) != saysNothing
}

// entropy is Shannon's, in bits a byte.
func entropy(value string) float64 {
	var counts [256]int32
	for i := range len(value) {
		counts[value[i]]++
	}
	bits := 0.0
	for _, n := range counts {
		if n > 0 {
			p := float64(n) / float64(len(value))
			bits -= p * math.Log2(p)
		}
	}
	return bits
}

// choppiness is the share of neighbours that switch between letter and digit, or from lower case to upper.
// It is about 0.45 for random hex or base62, and under 0.15 for names, in camel case too.
func choppiness(value string) float64 {
	switches := 0
	for i := 1; i < len(value); i++ {
		a, b := value[i-1], value[i]
		startsWord := isUpper(b) && i+3 < len(value) &&
			isLower(value[i+1]) && isLower(value[i+2]) && isLower(value[i+3])
		if isAlnum(a) && isAlnum(b) && (isDigit(a) != isDigit(b) || isLower(a) && isUpper(b) && !startsWord) {
			switches++
		}
	}
	return float64(switches) / float64(max(len(value)-1, 1))
}

var placeholderWords = [...]string{
	"example", "your", "xxxxx", "placeholder", "changeme", "change_me", "change-me", "redacted", "dummy", "sample",
	"replace", "insert", "_here", "-here", "fake_", "fake-", "...",
	"***", "…", "1234567", "abcdefg", "abc123", "a1b2c3", "00000000",
}

func isPlaceholder(value string) bool {
	// In a long random value a short word turns up by chance, so only its start counts.
	value = strings.ToLower(value[:min(len(value), 80)])
	return text.ContainsAny(value, placeholderWords[:]...)
}

// isReference reports whether value stands for a secret kept elsewhere: $NAME, {name}, <name>, %s.
func isReference(value string) bool {
	return strings.IndexByte("${<[(*", value[0]) >= 0 ||
		strings.Contains(value, "${") || strings.Contains(value, "{{") ||
		value[0] == '%' && separatorLen(value) == 1 || strings.Contains(value, "://")
}

func isPath(value string) bool {
	return strings.HasPrefix(value, "./") || strings.HasPrefix(value, "~/") ||
		strings.HasPrefix(value, "/") && choppiness(value) < 0.25
}

// isStockPassword reports whether value is what documentation writes for a password.
func isStockPassword(value string) bool {
	value = strings.ToLower(strings.TrimRight(value, "0123!"))
	for _, ending := range [...]string{"password", "passwd", "pass", "pwd", "secret", "token", "key"} {
		if strings.HasSuffix(value, ending) && !strings.ContainsAny(value, "0123456789") {
			return true
		}
	}
	return slices.Contains([]string{
		"xxx", "xxxx", "test", "admin", "root", "postgres", "guest", "bar", "x-oauth-basic",
	}, value)
}
