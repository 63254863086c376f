// Package hint attaches the next step to an error. Only main prints it.
package hint

import (
	"errors"
	"fmt"
)

type hinted struct {
	error
	next string
}

func (h hinted) Unwrap() error { return h.error }
func (h hinted) Hint() string  { return h.next }

// Wrap returns err with next as its hint, or nil if err is nil.
func Wrap(err error, next string) error {
	if err == nil {
		return nil
	}
	return hinted{err, next}
}

// Errorf is [fmt.Errorf] with a hint.
func Errorf(next, format string, args ...any) error {
	return hinted{fmt.Errorf(format, args...), next}
}

// Of returns the outermost hint in err's chain, or "".
// Any error with a Hint method carries one.
func Of(err error) string {
	var h interface{ Hint() string }
	if errors.As(err, &h) {
		return h.Hint()
	}
	return ""
}
