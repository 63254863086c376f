package history

import (
	"bytes"
	"crypto/sha256"
	"encoding/gob"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"curator/internal/durable"
	"curator/internal/gitstore"
	"curator/internal/regular"
	"curator/repo"
)

const (
	// minCachedCommits is where a history starts to take longer to read than to remember.
	minCachedCommits = 50
	// cacheLife is how long the cache of a library that has not changed, or has gone, is kept.
	cacheLife = 30 * 24 * time.Hour
)

// cache is what one comparison leaves for the next. Each part is named by the hash of all that it depends on,
// so it can be missing, but never out of date.
type cache struct {
	// Commits are those of Head, newest first.
	Head     gitstore.ID
	Commits  []pastCommit
	Accounts map[accountKey]account
}

// cacheFile is outside the library, which the console never writes to. It is "" if there is no place for it.
func cacheFile(v *repo.View) string {
	if v.Getenv == nil || repo.CacheDir(v.Getenv) == "" {
		return ""
	}
	return filepath.Join(repo.CacheDir(v.Getenv), "history", fmt.Sprintf("%.12x", sha256.Sum256([]byte(v.Store.Dir()))))
}

// seal covers the bytes and the program that wrote them: another release may read a commit differently.
func seal(data []byte) []byte {
	sum := sha256.New()
	program, _ := os.Executable()
	if info, err := os.Stat(program); err == nil {
		fmt.Fprintln(sum, info.Size(), info.ModTime().UnixNano())
	}
	sum.Write(data)
	return sum.Sum(nil)
}

// readCache gives an empty cache for one that is missing or damaged.
func readCache(v *repo.View) cache {
	data, _ := regular.ReadFile(cacheFile(v))
	if len(data) < sha256.Size || !bytes.Equal(data[:sha256.Size], seal(data[sha256.Size:])) {
		return cache{}
	}
	var c cache
	if gob.NewDecoder(bytes.NewReader(data[sha256.Size:])).Decode(&c) != nil {
		return cache{}
	}
	return c
}

// write may fail, which costs only time.
func (c cache) write(v *repo.View) {
	file := cacheFile(v)
	if file == "" || len(c.Commits) < minCachedCommits {
		return
	}
	var data bytes.Buffer
	if gob.NewEncoder(&data).Encode(c) != nil || os.MkdirAll(filepath.Dir(file), 0o700) != nil {
		return
	}
	_ = durable.Replace(file, append(seal(data.Bytes()), data.Bytes()...), 0o600)
	others, _ := os.ReadDir(filepath.Dir(file))
	for _, other := range others {
		if info, err := other.Info(); err == nil && time.Since(info.ModTime()) > cacheLife {
			_ = os.Remove(filepath.Join(filepath.Dir(file), other.Name()))
		}
	}
}
