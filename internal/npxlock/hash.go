package npxlock

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/collate"
	"golang.org/x/text/language"
)

const hashPrefix = "npx-"

// Hash names the version that the tool installed. It is never "", though an entry may record no hash.
func (e Entry) Hash() string {
	return hashPrefix + cmp.Or(e.SkillFolderHash, e.ComputedHash, e.WellKnownDigest)
}

// IsHash reports whether a hash came from [Entry.Hash].
func IsHash(hash string) bool { return strings.HasPrefix(hash, hashPrefix) }

// HasHash reports whether a folder is the version that a hash names. The tool records git's id of the folder where
// GitHub gives it one, and else a hash of its own, for which alone the files are read.
func HasHash(hash, treeID string, files func() map[string][]byte) bool {
	want := strings.TrimPrefix(hash, hashPrefix)
	if len(want) != 2*sha256.Size {
		return want != "" && want == treeID
	}
	contents, sum := files(), sha256.New()
	// The tool sorts with JavaScript's localeCompare.
	for _, name := range slices.SortedFunc(maps.Keys(contents), collate.New(language.Und).CompareString) {
		sum.Write([]byte(name))
		sum.Write(contents[name])
	}
	return hex.EncodeToString(sum.Sum(nil)) == want
}

// LeavesOut reports whether the tool hashes a file of the source and yet does not install it.
func LeavesOut(file string) bool { return path.Base(file) == "metadata.json" }

// IsUntouched reports whether all in a folder dates from just before the entry was written.
// It recognises the tool's copy where the hash cannot: see [LeavesOut].
func (e Entry) IsUntouched(dir string) bool {
	const longestInstall = 5 * time.Minute
	written, untouched := e.written().Add(time.Millisecond), true
	err := filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		info, err := entry.Info()
		if err == nil && (info.ModTime().After(written) || written.Sub(info.ModTime()) > longestInstall) {
			untouched = false
			return fs.SkipAll
		}
		return err
	})
	return err == nil && untouched
}
