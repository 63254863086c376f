//go:build !unix

package repo

// isWritable cannot tell on Windows without trying.
func isWritable(string) bool { return true }
