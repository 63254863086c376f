package syncing

import (
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"curator/internal/change"
	"curator/internal/durable"
	"curator/internal/gitstore"
	"curator/internal/hint"
	"curator/internal/install"
	"curator/internal/library/layout"
	"curator/internal/secrets"
	"curator/internal/text"
)

// Key is something in an outgoing commit that looks like a key. It never holds the key.
type Key struct {
	// ID is the same wherever this machine finds the same value.
	ID     string       `json:"id"`
	Kind   secrets.Kind `json:"kind"`
	Commit gitstore.ID  `json:"commit"`
	// File is "" for the commit's message.
	File string `json:"file"`
	Line int    `json:"line"`
}

// checkKeys reads every version of every file that a push would publish: a key that a later commit removed is still
// sent.
func (s *session) checkKeys(remote *remote, outgoing []gitstore.Commit) error {
	store, salt := remote.store, remote.stateRef()
	found := keyFinder{store: store, salt: salt}
	for _, commit := range outgoing {
		found.inText([]byte(commit.Message), commit.ID, "")
		for _, file := range newFiles(store, commit) {
			found.inFile(file, commit.ID)
			if layout.IsKeyFile(file.Path) && !isFromSource(store, commit) {
				found.addKeyFile(file, commit.ID)
			}
		}
	}
	passed, err := s.passed(found.keys)
	if err != nil {
		return err
	}
	keys := slices.DeleteFunc(found.keys, func(key Key) bool { return slices.Contains(passed, key.ID) })
	if len(keys) > 0 {
		// What the remote shows already was passed on another machine.
		published := keyFinder{store: store, salt: salt}
		for file := range store.TreeOf(remote.tip()).Files("", nil) {
			published.inFile(file, remote.tip())
			if layout.IsKeyFile(file.Path) {
				published.addKeyFile(file, remote.tip())
			}
		}
		keys = slices.DeleteFunc(keys, func(key Key) bool { return published.has(key.ID) })
	}
	if err := store.Err(); err != nil || len(keys) == 0 {
		return err
	}
	s.result.Keys = keys
	return hint.Run("take a real key out of history as docs/sync.md describes; pass anything else with:", "sync",
		"--pass", keys[0].ID).Errorf(
		"the outgoing commits hold %s, so nothing was pushed", text.Count(len(keys), "key-like string"))
}

// passed returns the ids that a person has passed on this machine, after adding those of the request.
func (s *session) passed(found []Key) ([]string, error) {
	file := filepath.Join(s.repo.PrivateDir(), "passed-keys")
	data, _ := os.ReadFile(file)
	ids := strings.Fields(string(data))
	known := len(ids)
	for _, id := range s.Pass {
		if slices.Contains(ids, id) {
			continue
		}
		if !slices.ContainsFunc(found, func(key Key) bool { return key.ID == id }) {
			return nil, hint.Run("see the findings with:", "sync").Errorf("no finding has the id %q", id)
		}
		ids = append(ids, id)
	}
	if len(ids) == known {
		return ids, nil
	}
	return ids, durable.WriteFile(file, []byte(strings.Join(ids, "\n")+"\n"), 0o600)
}

// keyFinder collects the first place of each value.
type keyFinder struct {
	store *gitstore.Store
	salt  string
	keys  []Key
	read  map[gitstore.ID]bool
}

func (f *keyFinder) has(id string) bool {
	return slices.ContainsFunc(f.keys, func(key Key) bool { return key.ID == id })
}

func (f *keyFinder) inFile(file gitstore.File, commit gitstore.ID) {
	if f.read == nil {
		f.read = map[gitstore.ID]bool{}
	}
	if file.IsRegular() && !f.read[file.ID] {
		f.read[file.ID] = true
		f.inText(f.store.Blob(file.ID), commit, file.Path)
	}
}

// add keeps a key unless its value has been found before.
func (f *keyFinder) add(value string, key Key) {
	sum := sha256.Sum256([]byte(f.salt + value))
	key.ID = hex.EncodeToString(sum[:4])
	if !f.has(key.ID) {
		f.keys = append(f.keys, key)
	}
}

// addKeyFile counts a whole file as a key: a password in it need not look like one.
func (f *keyFinder) addKeyFile(file gitstore.File, commit gitstore.ID) {
	f.add(file.ID.String(), Key{Kind: "key file", Commit: commit, File: file.Path, Line: 1})
}

// isFromSource reports whether a commit adds only what an installed skill's source ships.
func isFromSource(store *gitstore.Store, commit gitstore.Commit) bool {
	isBase := slices.Contains(slices.Collect(maps.Values(store.Refs(install.BaseRefs))), commit.ID)
	return isBase || change.ParseHeader(commit).Action == change.Install
}

func (f *keyFinder) inText(content []byte, commit gitstore.ID, file string) {
	secrets.InFile(file, content, func(found secrets.Finding, value string) {
		f.add(value, Key{Kind: found.Kind, Commit: commit, File: file, Line: found.Line})
	})
}
