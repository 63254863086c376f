//go:build !unix

package search

import (
	"io"

	"curator/internal/regular"
)

func open(path string) (io.ReadCloser, error) { return regular.Open(path) }
