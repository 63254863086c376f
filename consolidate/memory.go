package consolidate

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"time"

	"curator/internal/change"
	"curator/internal/gitstore"
	"curator/repo"
)

// memory holds the skills that a model has judged: those that it left apart, and its umbrellas.
// A source is never among them, so a proposal that goes out of date frees its group.
type memory struct {
	model  string
	skills []string
	// keys are those of the skills as they are, and as they will be once the plan has landed.
	keys []string
	// hasNew says that one of the skills had not been judged before.
	hasNew bool
}

// judgedKey changes when the skill or the model does. A run with no model is the model "".
func judgedKey(model string, tree gitstore.Tree, skill string) string {
	sum := sha256.Sum256([]byte(model + "\x00" + skill + "\x00" + change.Fingerprint(tree, skill).String()))
	return hex.EncodeToString(sum[:8])
}

func (d *desk) isUnjudged(skill string) bool {
	_, judged := d.view.State.Judged[judgedKey(d.model, d.tree, skill)]
	return !judged
}

// memory leaves out the pending skills, which the next run must take up again.
func (d *desk) memory(after gitstore.Tree, pending map[string]int) memory {
	m := memory{model: d.model}
	add := func(skill string, now gitstore.Tree) {
		m.skills, m.hasNew = append(m.skills, skill), m.hasNew || d.isUnjudged(skill)
		m.keys = append(m.keys, judgedKey(d.model, now, skill), judgedKey(d.model, after, skill))
	}
	eligible := map[string]bool{}
	for _, skill := range d.eligible {
		eligible[skill.Path] = true
	}
	for _, skill := range d.skills {
		if at := skill.Path; d.jobs[at] == nil && (eligible[at] && pending[at] == 0 || !d.isUnjudged(at)) {
			add(at, d.tree)
		}
	}
	for _, j := range d.allJobs() {
		if pending[j.target()] == 0 && j.Action != change.Archive {
			add(j.target(), j.result)
		}
	}
	return m
}

// Remember records what the model has judged, so that the next run asks only about what has changed.
// Call it once the steps have landed or been proposed.
func (p Plan) Remember(tx *repo.Tx) {
	m := p.judged
	if len(m.skills) == 0 {
		return
	}
	judged := map[string]repo.Judgement{}
	// Earlier keys cover the umbrellas of proposals, which have yet to appear.
	// They stop counting once a skill is judged that those umbrellas were never seen with.
	if !m.hasNew || len(tx.Queue) == 0 && p.Log.Calls == 0 {
		judged = tx.State.Judged
	}
	note := func(key string) {
		judged[key] = repo.Judgement{At: cmp.Or(tx.State.Judged[key].At, tx.Now.UTC().Truncate(time.Second))}
	}
	for _, key := range m.keys {
		note(key)
	}
	// The merges that did land have respelled paths in other skills, which is no reason to judge those again.
	for _, skill := range m.skills {
		note(judgedKey(m.model, tx.Tree, skill))
	}
	tx.State.Judged = judged
}
