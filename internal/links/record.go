// Package links keeps the links from agents' skills folders into a library in step with its skills.
//
// It makes, removes and puts back only symbolic links that lead into the library. It compares what is on disk with
// what should be, so it can be stopped at any point and run again.
package links

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"curator/internal/agent"
	"curator/internal/durable"
	"curator/internal/hint"
	"curator/internal/regular"
)

// Record is what this machine remembers of how a library reaches the agents. All its paths have their links resolved.
type Record struct {
	// Library is the library's folder. In a copy of the library, the record counts for nothing.
	Library string `json:"library"`
	// Default marks the library that commands use when several are set up.
	Default bool    `json:"default,omitempty"`
	Shares  []Share `json:"shares,omitempty"`
	// Links go by where each link is.
	Links map[string]Link `json:"links,omitempty"`
	// Skipped is what the person has been told of.
	Skipped []Skip `json:"skipped,omitempty"`

	file string
}

// A Share says that every skill should reach an agent. It names the folders, since a scheduled run or a git hook
// lacks the variables that move them.
type Share struct {
	Agent string `json:"agent"`
	// Folders are where the agent loads skills from. New links go in the first.
	Folders []string `json:"folders"`
}

// Link is a link into the library.
type Link struct {
	// Skill is the library path that it leads to.
	Skill string `json:"skill"`
	// Ours is set if sharing made it.
	Ours bool `json:"ours,omitempty"`
	// Away is set for another tool's link that was taken away with its skill, and returns with it.
	Away bool `json:"away,omitempty"`
}

// NewShare returns the share for an agent that loads skills from these folders.
func NewShare(who *agent.Agent, folders []string) Share {
	share := Share{Agent: who.Name}
	for _, folder := range folders {
		share.Folders = append(share.Folders, regular.Resolve(folder))
	}
	return share
}

// Read returns the record in a library's private folder, or an empty one.
func Read(library, privateDir string) (*Record, error) {
	file := filepath.Join(privateDir, "links.json")
	empty := Record{Library: regular.Resolve(library), Links: map[string]Link{}, file: file}
	data, err := regular.ReadFile(empty.file)
	if errors.Is(err, fs.ErrNotExist) {
		return &empty, nil
	}
	stored := Record{Links: map[string]Link{}, file: empty.file}
	if err == nil {
		err = json.Unmarshal(data, &stored)
	}
	if err != nil {
		return &empty, hint.Run("delete it, then share the library again with:", "setup").
			Errorf("cannot read %s: %w", empty.file, err)
	}
	if stored.Library != empty.Library {
		return &empty, nil
	}
	if stored.Links == nil {
		stored.Links = empty.Links
	}
	// A newer curator may know more agents.
	stored.Shares = slices.DeleteFunc(stored.Shares, func(s Share) bool {
		return agent.Named(s.Agent) == nil || len(s.Folders) == 0
	})
	return &stored, nil
}

// Save writes the record, if it has changed. The caller holds the library's write lock.
func (r *Record) Save() error {
	old, err := regular.ReadFile(r.file)
	if !r.Default && len(r.Shares)+len(r.Links) == 0 {
		if err != nil {
			return nil //nolint:nilerr // There is nothing to remove.
		}
		return os.Remove(r.file)
	}
	data, err := json.MarshalIndent(r, "", "  ")
	if err != nil || bytes.Equal(old, data) {
		return err
	}
	return durable.WriteFile(r.file, data, 0o600)
}

// SharesWith reports whether the library is shared with an agent.
func (r *Record) SharesWith(who *agent.Agent) bool {
	return slices.ContainsFunc(r.Shares, func(s Share) bool { return s.Agent == who.Name })
}
