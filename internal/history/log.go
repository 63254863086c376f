// Package history reads what has happened to a library: its changes, each skill's lineage, and drift.
// It writes nothing.
package history

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"curator/internal/change"
	"curator/internal/gitstore"
	"curator/internal/hint"
	"curator/repo"
)

// Entry is one change, landed or proposed, as scripts see it.
type Entry struct {
	ID      string        `json:"id"`
	Commit  gitstore.ID   `json:"commit"`
	Action  change.Action `json:"action"`
	Actor   change.Actor  `json:"actor"`
	Author  string        `json:"author,omitempty"`
	Session string        `json:"session"`
	Skills  []string      `json:"skills"`
	Into    string        `json:"into"`
	Subject string        `json:"subject"`
	Reason  string        `json:"reason"`
	Run     string        `json:"run"`
	Tool    string        `json:"tool,omitempty"`
	Time    time.Time     `json:"time"`
	// Sessions are those whose calls made the change to one skill. Only a lineage has them.
	Sessions []string `json:"sessions,omitempty"`
	// Waits says why a proposal waits.
	Waits string `json:"waits,omitempty"`
	// ShownID is what text calls it: a landed change's hash, and a proposal's id, which outlasts its commit.
	ShownID string `json:"-"`
}

// NewEntry describes a change that was made at a time.
func NewEntry(c change.Landed, at time.Time) Entry {
	return Entry{
		ID: c.ID, Commit: c.Commit, Action: c.Action, Actor: c.Actor, Author: c.Author, Session: c.Session,
		Skills: append([]string{}, c.Skills...),
		Into:   c.Into, Subject: c.Subject, Reason: c.Reason, Run: c.Run, Tool: c.Tool,
		Time: at.UTC().Truncate(time.Second), ShownID: c.ShownID(),
	}
}

// ProposalEntry describes a proposal.
func ProposalEntry(p change.Proposal) Entry {
	header := change.Header{
		ID: p.ID, Action: p.Action, Actor: p.Actor, Session: p.Session, Tool: p.Tool, Run: p.Run,
		Skills: p.Skills, Into: p.Into, Subject: p.Title(), Reason: p.Reason,
	}
	entry := NewEntry(change.Landed{Header: header, Commit: p.Commit}, p.Created)
	entry.Waits, entry.ShownID = p.Why, p.ID
	if p.Hold != nil {
		entry.Author = strings.Join(p.Hold.Authors, ", ")
	}
	return entry
}

// Query selects commits of the live branch. The zero query selects all.
type Query struct {
	// Run keeps the changes of one run.
	Run string
	// Paths keeps the commits that touch one of these folders.
	Paths []string
	Limit int
}

// Log lists changes, newest first.
func Log(ctx context.Context, v *repo.View, q Query) ([]Entry, error) {
	entries := []Entry{}
	// Left to itself, git skips a side of a merge whose edits to the paths were overruled or made on both sides.
	args := []string{"--full-history", "--topo-order"}
	if q.Limit > 0 {
		args = append(args, "--max-count="+strconv.Itoa(q.Limit))
	}
	if q.Run != "" {
		args = append(args, "--fixed-strings", "--grep=Curator-Run: "+q.Run)
	}
	commits, err := v.Log(ctx, q.Paths, args...)
	for _, commit := range commits {
		c := change.Landed{Header: change.ParseHeader(commit), Commit: commit.ID}
		if c.IsForeign() {
			c = change.Load(v.Store, commit.ID)
		}
		if q.Run == "" || c.Run == q.Run {
			entries = append(entries, NewEntry(c, commit.Time))
		}
	}
	return entries, err
}

// Find returns the change that an id, or any git revision, names.
func Find(ctx context.Context, v *repo.View, id string) (change.Landed, error) {
	if v.Head.IsZero() {
		return change.Landed{}, hint.Run("start one with:", "init").Errorf("%s has no history yet", v.Dir)
	}
	if len(id) >= 4 && len(id) <= 8 && strings.Trim(id, "0123456789abcdef") == "" {
		commits, err := v.Log(ctx, nil, "--grep=^Curator-Id: "+id)
		if err != nil {
			return change.Landed{}, err
		}
		if len(commits) > 0 {
			// It may be the start of another change's hash too.
			if hashed, err := v.Store.Resolve(ctx, id); err == nil {
				commits = append(commits, v.Store.Commit(hashed))
			}
			other := func(c gitstore.Commit) bool {
				return change.ParseHeader(c).ID != change.ParseHeader(commits[0]).ID
			}
			if slices.ContainsFunc(commits, other) {
				return change.Landed{},
					hint.Errorf("give more of it", "several changes have an id that starts with %q", id)
			}
			return change.Load(v.Store, commits[0].ID), nil
		}
	}
	commit, err := v.Store.Resolve(ctx, id)
	if err != nil {
		return change.Landed{}, err
	}
	return change.Load(v.Store, commit), nil
}
