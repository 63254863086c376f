//go:build !unix

package sandbox

import "errors"

// Exec is never reached here: Command fails first.
func Exec([]string) error { return errors.ErrUnsupported }
