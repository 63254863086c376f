package project

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"curator/internal/library"
	"curator/internal/regular"
)

// Position is where a work tree stands.
type Position struct {
	// Stamp is what [Stamp] said then.
	Stamp string `json:"stamp"`
	Head  string `json:"head"`
	// Incoming is the commit that is being merged or picked, and Base what its change is measured from.
	Incoming string `json:"incoming,omitempty"`
	Base     string `json:"base,omitempty"`
	// Merged is the tree that git wrote to the disk for it, conflict markers included. Git before 2.34 keeps none.
	Merged string `json:"merged,omitempty"`
	// Entry is the newest line of HEAD's reflog.
	Entry string `json:"entry,omitempty"`
}

// Stamp changes whenever the position may have. It starts no process.
func Stamp(p *library.Project) string {
	sum := sha256.New()
	head, _ := regular.ReadFile(filepath.Join(p.GitDir, "HEAD"))
	sum.Write(head)
	branch := strings.TrimSpace(strings.TrimPrefix(string(head), "ref:"))
	for _, file := range []string{
		filepath.Join(p.CommonDir, branch), filepath.Join(p.GitDir, "MERGE_HEAD"),
		filepath.Join(p.GitDir, "CHERRY_PICK_HEAD"), filepath.Join(p.GitDir, "REBASE_HEAD"),
		filepath.Join(p.GitDir, "SQUASH_MSG"),
		filepath.Join(p.GitDir, "reftable", "tables.list"), filepath.Join(p.CommonDir, "reftable", "tables.list"),
	} {
		data, _ := regular.ReadFile(file)
		fmt.Fprintf(sum, "%q", data)
	}
	if log, err := os.Stat(filepath.Join(p.GitDir, "logs", "HEAD")); err == nil {
		fmt.Fprint(sum, log.Size())
	}
	return fmt.Sprintf("%x", sum.Sum(nil)[:12])
}

// IsRebasing reports whether the work tree is in the middle of a rebase.
func IsRebasing(p *library.Project) bool {
	return regular.Exists(filepath.Join(p.GitDir, "rebase-merge")) || regular.Exists(filepath.Join(p.GitDir, "rebase-apply"))
}

// Position reads where the work tree stands, all but the Entry.
func (g *Git) Position() Position {
	at := Position{Stamp: Stamp(g.Project)}
	ids := g.resolve("HEAD", "MERGE_HEAD", "CHERRY_PICK_HEAD", "CHERRY_PICK_HEAD^", "REBASE_HEAD", "REBASE_HEAD^",
		squashed(g.Project), "AUTO_MERGE")
	at.Head = ids[0]
	switch {
	case ids[1] != "":
		at.Incoming, at.Base = ids[1], g.mergeBase(at.Head, ids[1])
	case ids[2] != "":
		at.Incoming, at.Base = ids[2], ids[3]
	case ids[4] != "" && IsRebasing(g.Project): // Git leaves this one behind.
		at.Incoming, at.Base = ids[4], ids[5]
	case ids[6] != "":
		at.Incoming, at.Base = ids[6], g.mergeBase(at.Head, ids[6])
	}
	if at.Incoming != "" {
		at.Merged = ids[7]
	}
	return at
}

// squashed returns the commit that "git merge --squash" has brought, or "". Only the draft of the message names it.
func squashed(p *library.Project) (commit string) {
	message, _ := regular.ReadFile(filepath.Join(p.GitDir, "SQUASH_MSG"))
	_, _ = fmt.Sscanf(string(message), "Squashed commit of the following:\n\ncommit %s", &commit)
	return commit
}

// IsMerging reports whether the work tree is in the middle of a merge, a pick or a rebase.
func IsMerging(p *library.Project) bool {
	return IsRebasing(p) || regular.Exists(filepath.Join(p.GitDir, "MERGE_HEAD")) ||
		regular.Exists(filepath.Join(p.GitDir, "CHERRY_PICK_HEAD"))
}

func (g *Git) mergeBase(a, b string) string {
	out, _ := g.try(nil, "merge-base", a, b) // Unrelated histories have none.
	return strings.TrimSpace(string(out))
}

// version returns the file that git itself would commit at a position.
func (g *Git) version(at Position, file string) Version {
	return g.merged(file, at.Base, at.Head, at.Incoming)
}

// written returns the file that git itself puts in the work tree at a position. A conflict keeps its markers: with one
// side alone on disk, the next "git add" would silently drop the other.
func (g *Git) written(at Position, file string) Version {
	if v := g.version(at, file); v != conflict {
		return v
	}
	return g.filesOf(cmp.Or(at.Merged, at.Head))[file]
}

// incoming lists the files that a merge or a pick is changing.
func (g *Git) incoming(at Position) []string {
	return differing(g.filesOf(at.Base), g.filesOf(at.Incoming))
}

type stepKind int

const (
	made stepKind = iota // a commit that was made here
	switched
	reset
	forwarded
)

// A step is one move of HEAD.
type step struct {
	kind     stepKind
	from, to string
}

// maxSteps bounds how much of the reflog is read.
const maxSteps = 500

// steps returns the moves of HEAD between two positions, oldest first, and fills in the Entry of the second.
func (g *Git) steps(from Position, to *Position) (steps []step) {
	if to.Head == "" {
		// A branch with no commit shows no reflog.
		to.Entry = from.Entry
		return []step{{switched, from.Head, ""}}
	}
	log := g.text("log", "--walk-reflogs", fmt.Sprint("-", maxSteps), "--date=unix", "--format=%H %gd %gs", "HEAD", "--")
	entries := strings.FieldsFunc(log, func(r rune) bool { return r == '\n' })
	if len(entries) > 0 {
		to.Entry = entries[0]
	}
	at := from.Head
	for i, entry := range slices.Backward(since(entries, from)) {
		commit, _, message := parseEntry(entry)
		kind := kindOf(message)
		if message == "" && i == len(entries)-1 {
			kind = switched // This is how a linked work tree begins.
		}
		steps, at = append(steps, step{kind, at, commit}), commit
	}
	if at == to.Head {
		return steps
	}
	// With no reflog, a commit on top of the last one, which no other ref holds, was made here.
	holders := strings.Fields(g.text("for-each-ref", "--count=2", "--format=ref", "--contains", to.Head))
	if len(holders) < 2 && g.mergeBase(at, to.Head) == at {
		return append(steps, step{made, at, to.Head})
	}
	return append(steps, step{switched, at, to.Head})
}

// since keeps the entries that are newer than a position's. That one may have expired, or gone with its work tree.
func since(entries []string, from Position) []string {
	if from.Entry == "" && from.Head != "" {
		return nil
	}
	_, then, _ := parseEntry(from.Entry)
	for i, entry := range entries {
		if _, when, _ := parseEntry(entry); entry == from.Entry || when < then {
			return entries[:i]
		}
	}
	return entries
}

// parseEntry reads "COMMIT HEAD@{SECONDS} MESSAGE".
func parseEntry(entry string) (commit string, seconds int64, message string) {
	fields := append(strings.SplitN(entry, " ", 3), "", "")
	seconds, _ = strconv.ParseInt(strings.TrimSuffix(strings.TrimPrefix(fields[1], "HEAD@{"), "}"), 10, 64)
	return fields[0], seconds, fields[2]
}

// kindOf reads a reflog's message, such as "pull --rebase (pick): Fix the steps". Git does not translate these.
func kindOf(message string) stepKind {
	action, rest, _ := strings.Cut(message, ": ")
	endsIn := func(word string) bool { return strings.HasSuffix(action, "("+word+")") }
	switch {
	case strings.HasPrefix(action, "commit"), endsIn("pick"):
		return made
	case action == "checkout":
		return switched
	case action == "reset", action == "branch":
		return reset
	case action == "Branch", action == "clone", action == "initial pull",
		slices.ContainsFunc([]string{"start", "finish", "abort", "reset"}, endsIn),
		strings.HasPrefix(strings.ToLower(rest), "fast-forward"):
		return forwarded
	}
	return made
}
