//go:build !unix

package guard

import "curator/internal/regular"

// hardLinked assumes the worst where a file's link count is not at hand.
func hardLinked(path string) bool { return regular.HasEntry(path) }
