package history

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"time"

	"curator/internal/gitstore"
	"curator/internal/hermes"
	"curator/internal/hermes/stores"
	"curator/internal/text"
)

// account is what the records say of a skill that differs from its baseline.
type account struct {
	Status     Status
	Unrecorded []string
	Notes      []string
}

type accountKey [sha256.Size]byte

// accountFor reads a skill's versions only if the last comparison had other evidence on it.
func (d *drifter) accountFor(now gitstore.Tree, b driftBase, calls []stores.SkillCall) account {
	if slices.ContainsFunc(b.since, func(s step) bool { return s.Commit.IsZero() }) {
		// An edit that is not committed has the present as its time, so its key would never come again.
		return d.explainDrift(now, b, calls)
	}
	key := d.keyOf(now, b, calls)
	a, isKnown := d.cached.Accounts[key]
	if !isKnown {
		a = d.explainDrift(now, b, calls)
	}
	d.accounts[key] = a
	return a
}

// keyOf must cover all that explainDrift reads.
func (d *drifter) keyOf(now gitstore.Tree, b driftBase, calls []stores.SkillCall) accountKey {
	sum := sha256.New()
	note := func(tree gitstore.Tree) {
		id := tree.ID()
		sum.Write(id[:])
		fmt.Fprint(sum, d.acknowledged.versions[id])
	}
	fmt.Fprintln(sum, b.isVague, len(b.since))
	note(b.tree)
	note(now)
	for _, s := range b.since {
		// The commit stands for its header, its time and its parents.
		sum.Write(s.Commit[:])
		fmt.Fprintf(sum, "%q", s.path)
		note(s.was)
		note(s.is)
	}
	for _, call := range calls {
		fmt.Fprintf(sum, "%#v", call)
	}
	return accountKey(sum.Sum(nil))
}

func (d *drifter) explainDrift(now gitstore.Tree, b driftBase, calls []stores.SkillCall) account {
	a := account{Status: Drifted}
	if isEmpty(b.tree) {
		if d.acknowledged.versions[now.ID()] {
			a.Status = Patched
		}
		a.Notes = []string{"it no longer has the hash that it came with, " +
			"and there is no copy of that version to compare with"}
		return a
	}
	strays := d.straysOf(b.since, calls)
	if !b.isVague && len(strays) > 0 {
		strays.keepShared(differencesOf(b.tree, now))
	}
	if only := onlyChange(b.tree, now); only != "" {
		a.Notes = append(a.Notes, "only "+only+" changed")
	}
	if len(strays) == 0 {
		a.Status = Patched
		return a
	}
	a.Unrecorded = strays.files()
	a.Notes = append(a.Notes, "no record of a change to "+text.List(a.Unrecorded, 3))
	return a
}

// straysOf collects the differences that these steps made with no record, since a person last acknowledged the skill.
func (d *drifter) straysOf(steps []step, calls []stores.SkillCall) differences {
	all := differences{}
	var after time.Time
	for _, s := range steps {
		switch {
		case d.acknowledged.versions[s.is.ID()]:
			clear(all)
		case !s.isRecorded():
			strays := explain(s.was, s.is, between(calls, after, s.time)).strays
			if s.joined != nil {
				strays.keepShared(differencesOf(*s.joined, s.is))
			}
			maps.Copy(all, strays)
		}
		if s.was.ID() != s.is.ID() {
			after = hermes.Latest(after, s.time)
		}
	}
	return all
}
