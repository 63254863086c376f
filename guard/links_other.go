//go:build !unix

package guard

// hardLinked assumes the worst where a file's link count is not at hand.
func hardLinked(path string) bool { return exists(path) }
