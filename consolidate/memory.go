package consolidate

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"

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

func (pl *planner) isUnjudged(skill string) bool {
	_, judged := pl.View.State.Judged[judgedKey(pl.modelName, pl.tree, skill)]
	return !judged
}

// memory leaves out the skills that the next run must take up again.
func (pl *planner) memory(after gitstore.Tree) memory {
	m := memory{model: pl.modelName}
	add := func(skill string, now gitstore.Tree) {
		m.skills, m.hasNew = append(m.skills, skill), m.hasNew || pl.isUnjudged(skill)
		m.keys = append(m.keys, judgedKey(pl.modelName, now, skill), judgedKey(pl.modelName, after, skill))
	}
	eligible := map[string]bool{}
	for _, skill := range pl.eligible {
		eligible[skill.Path] = true
	}
	for _, skill := range pl.live {
		if at := skill.Path; pl.pending[at] == nil && (eligible[at] && !pl.unread[at] || !pl.isUnjudged(at)) {
			add(at, pl.tree)
		}
	}
	for _, p := range pl.proposals() {
		if p.Action != change.Archive {
			add(p.Target(), pl.results[p])
		}
	}
	return m
}

// Remember records what the model has judged, so that the next run asks only about what has changed.
// Call it once the proposals have landed or been queued.
func (p Plan) Remember(tx *repo.Tx) {
	m := p.judged
	if len(m.skills) == 0 {
		return
	}
	keys := slices.Clone(m.keys)
	// The merges that did land have respelled paths in other skills, which is no reason to judge those again.
	for _, skill := range m.skills {
		keys = append(keys, judgedKey(m.model, tx.Tree, skill))
	}
	// Earlier keys cover the umbrellas of proposals, which have yet to appear.
	// They stop counting once a skill is judged that those umbrellas were never seen with.
	tx.NoteJudged(keys, !m.hasNew || len(tx.Queue) == 0 && p.Log.Calls == 0)
}
