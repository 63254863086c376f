package hermes

import (
	"crypto/md5"
	"crypto/sha256"
	"encoding/hex"
	"hash"
	"maps"
	"slices"
	"strings"
)

// BundledHash is the hash in .bundled_manifest, of a skill's files keyed by slash-separated relative path.
func BundledHash(files map[string][]byte) string {
	return hashFiles(md5.New(), files, "")
}

// ContentHash is the content_hash in .hub/lock.json.
func ContentHash(files map[string][]byte) string {
	return "sha256:" + hashFiles(sha256.New(), files, "\x00")[:16]
}

// HasHash reports whether files have a hash of either kind.
func HasHash(files map[string][]byte, hash string) bool {
	if strings.HasPrefix(hash, "sha256:") {
		return ContentHash(files) == hash
	}
	return BundledHash(files) == hash
}

func hashFiles(sum hash.Hash, files map[string][]byte, afterPath string) string {
	byComponent := func(a, b string) int { return slices.Compare(strings.Split(a, "/"), strings.Split(b, "/")) }
	for _, path := range slices.SortedFunc(maps.Keys(files), byComponent) {
		sum.Write([]byte(path + afterPath))
		sum.Write(files[path])
	}
	return hex.EncodeToString(sum.Sum(nil))
}
