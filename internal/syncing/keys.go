package syncing

import (
	"context"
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

const keyFile secrets.Kind = "key file"

// Key is something in an outgoing commit that looks like a key. It never holds the key.
type Key struct {
	// ID is the same wherever this machine finds the same value.
	ID     string       `json:"id"`
	Kind   secrets.Kind `json:"kind"`
	Commit gitstore.ID  `json:"commit"`
	// File is "" for the commit's message.
	File string `json:"file"`
	Line int    `json:"line"`
	// Text is that line, masked. It is "" for a key file.
	Text string `json:"text"`
}

// checkKeys reads every version of every file that a push would publish: a key that a later commit removed is still
// sent.
func (s *session) checkKeys(
	ctx context.Context, remote *remote, outgoing []gitstore.Commit, bases map[string]gitstore.ID,
) error {
	store, salt := remote.store, remote.stateRef()
	found := keyFinder{store: store, salt: salt}
	for _, commit := range outgoing {
		found.inCommit(commit)
	}
	for _, name := range slices.Sorted(maps.Keys(bases)) {
		found.inCommit(store.Commit(bases[name]))
	}
	passed, err := s.passed(found.keys)
	if err != nil {
		return err
	}
	keys := slices.DeleteFunc(found.keys, func(key Key) bool { return slices.Contains(passed, key.ID) })
	if len(keys) > 0 && !remote.tip().IsZero() {
		// What the remote's history has already was passed on some machine, and that counts for all.
		history, err := store.Log(ctx, remote.tip().String(), "--")
		if err != nil {
			return err
		}
		published := keyFinder{store: store, salt: salt, withSources: true}
		for i := 0; i < len(history) && len(keys) > 0; i++ {
			published.inCommit(history[i])
			keys = slices.DeleteFunc(keys, func(key Key) bool { return published.has(key.ID) })
		}
	}
	if err := store.Err(); err != nil || len(keys) == 0 {
		return err
	}
	pass := []string{"sync"}
	if s.Remote != "" && remote.name != "origin" {
		pass = append(pass, remote.label())
	}
	if s.Review {
		pass = append(pass, "--review")
	}
	for i, key := range keys {
		keys[i].Text = maskedLine(store, key)
		pass = append(pass, "--pass", key.ID)
	}
	s.result.Keys = keys
	return hint.Run("take a real key out of history as docs/sync.md describes; pass what is no key with:", pass...).
		Errorf("the outgoing commits hold %s, so nothing was pushed", text.Count(len(keys), "key-like string"))
}

func maskedLine(store *gitstore.Store, key Key) string {
	const width = 120
	switch {
	case key.Kind == keyFile:
		return ""
	case key.File == "":
		return secrets.MaskedLine("", []byte(store.Commit(key.Commit).Message), key.Line, width)
	}
	return secrets.MaskedLine(key.File, store.TreeOf(key.Commit).Read(key.File), key.Line, width)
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
	if len(ids) == known || s.DryRun {
		return ids, nil
	}
	return ids, durable.WriteFile(file, []byte(strings.Join(ids, "\n")+"\n"), 0o600)
}

// keyFinder collects the first place of each value.
type keyFinder struct {
	store *gitstore.Store
	salt  string
	// withSources also counts the key files that an installed skill's source ships.
	withSources bool
	keys        []Key
	read        map[gitstore.ID]bool
}

func (f *keyFinder) inCommit(commit gitstore.Commit) {
	f.inText([]byte(commit.Message), commit.ID, "")
	for _, file := range newFiles(f.store, commit) {
		f.inFile(file, commit.ID)
		if layout.IsKeyFile(file.Path) && (f.withSources || !isFromSource(f.store, commit)) {
			f.addKeyFile(file, commit.ID)
		}
	}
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
	f.add(file.ID.String(), Key{Kind: keyFile, Commit: commit, File: file.Path, Line: 1})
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
