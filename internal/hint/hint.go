// Package hint attaches the next step to an error. Only main prints it.
package hint

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"curator/internal/text"
)

// Hint is a next step: words, and the curator commands among them.
// Commands stay apart from the words, so that main can add the flags that chose the library.
type Hint []part

type part struct {
	words   string
	command []string
}

// Say returns a hint that offers no curator command.
func Say(words string) Hint { return Hint{}.Say(words) }

// Run returns a hint of words and then a curator command, whose arguments it quotes for a shell.
func Run(words string, command ...string) Hint { return Hint{}.Run(words, command...) }

// Say adds words.
func (h Hint) Say(words string) Hint { return h.Run(words) }

// Run adds words and a command.
func (h Hint) Run(words string, command ...string) Hint {
	return append(slices.Clip(h), part{words, command})
}

// With spells the hint, with flags after each command.
func (h Hint) With(flags ...string) string {
	var out strings.Builder
	for _, p := range h {
		out.WriteString(p.words)
		if len(p.command) > 0 {
			out.WriteString(" curator " + text.ShellWords(slices.Concat(p.command, flags)))
		}
	}
	return out.String()
}

// Wrap returns err with the hint, or nil if err is nil.
func (h Hint) Wrap(err error) error {
	if err == nil {
		return nil
	}
	return &hinted{err, h}
}

// Errorf is [fmt.Errorf] with the hint.
func (h Hint) Errorf(format string, args ...any) error {
	return &hinted{fmt.Errorf(format, args...), h}
}

// hinted is used by pointer: it holds a slice, and errors.Is must be able to compare it.
type hinted struct {
	error
	next Hint
}

func (h hinted) Unwrap() error { return h.error }
func (h hinted) Hint() Hint    { return h.next }

// Wrap is [Hint.Wrap] for a hint of words alone.
func Wrap(err error, next string) error { return Say(next).Wrap(err) }

// Errorf is [Hint.Errorf] for a hint of words alone.
func Errorf(next, format string, args ...any) error { return Say(next).Errorf(format, args...) }

// Find returns the outermost hint in err's chain, or nil. Any error with a Hint method carries one.
func Find(err error) Hint {
	var carrier interface{ Hint() Hint }
	if errors.As(err, &carrier) {
		return carrier.Hint()
	}
	return nil
}

// Of spells the hint of err, with flags after each command. It is "" if err has none.
func Of(err error, flags ...string) string { return Find(err).With(flags...) }
