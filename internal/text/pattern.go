package text

import (
	"regexp"
	"sync"
)

// Pattern compiles an expression on its first use, so that a hook, which starts before every tool call, does not pay.
func Pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}
