package project

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"curator/internal/gitstore"
	"curator/internal/library/layout"
)

// Rules say what an agent may not change.
type Rules struct {
	// Approved is the tip of curator's history. What it holds of a locked skill is a person's.
	Approved gitstore.Tree
	// Protects names what a change to a file would break, or returns "". exists is false for a deletion.
	Protects func(file string, exists bool) string
	// Displaced, which may be nil, lists the versions of a file that a repair took out and that wait for a person.
	Displaced func(file string) []gitstore.File
}

// An Arrival is a file that the project's git has changed.
type Arrival struct {
	Path     string
	Was, Now Version
	// Vouched is false if the file is protected, and came by an agent's commit or reset.
	Vouched bool
}

// Move is what the project's git has done to the library since a position.
type Move struct {
	To       Position
	Arrivals []Arrival
	// ByAgent lists the commits by which an agent changed what it may not.
	ByAgent []string
	// Locked and Unlocked list the skills whose locks a person's commit has begun and ended.
	Locked, Unlocked []string
}

// Since works out a move. byAgent says that an agent made it. It writes nothing.
func (g *Git) Since(from Position, rules Rules, byAgent bool) Move {
	m := Move{To: g.Position()}
	steps := g.steps(from, &m.To)
	if from.Stamp == "" {
		return m
	}
	// A commit that has been pruned counts as none.
	ids := g.resolve(from.Head+"^{commit}", from.Base+"^{commit}", from.Incoming+"^{commit}", from.Merged+"^{tree}")
	from.Head, from.Base, from.Incoming, from.Merged = ids[0], ids[1], ids[2], ids[3]
	if len(steps) > 0 {
		steps[0].from = from.Head
	}
	steps = g.inLibrary(steps)
	if len(steps) == 0 && from.Incoming == "" && m.To.Incoming == "" {
		return m
	}
	changed, wasReset := map[string]bool{}, map[string]bool{}
	for _, file := range slices.Concat(g.incoming(from), g.incoming(m.To)) {
		changed[file] = true
	}
	for _, s := range steps {
		for _, file := range differing(g.filesOf(s.from), g.filesOf(s.to)) {
			changed[file], wasReset[file] = true, wasReset[file] || s.kind == reset
		}
	}
	if byAgent {
		m.ByAgent = g.audit(steps, rules)
	}
	distrusted := append(g.agentCommits(), m.ByAgent...)
	for _, file := range slices.Sorted(maps.Keys(changed)) {
		a := Arrival{Path: file, Was: g.written(from, file), Now: g.written(m.To, file), Vouched: true}
		if rules.Protects(file, a.Now.ID != "") != "" {
			// An agent that goes away and comes back has brought nothing, whatever it stashed on the way.
			isEdit := byAgent && (wasReset[file] || a.Was == a.Now)
			a.Vouched = !isEdit && !g.comesFrom(distrusted, file, m.To.Head, m.To.Incoming)
		}
		m.Arrivals = append(m.Arrivals, a)
	}
	g.noteDecisions(&m, from.Head, steps)
	return m
}

// inLibrary keeps the steps that changed the library, and the merges, which may have kept a change out of it.
func (g *Git) inLibrary(steps []step) (kept []step) {
	var revisions []string
	for _, s := range steps {
		revisions = append(revisions, cmp.Or(s.from, "-")+":"+g.Path, cmp.Or(s.to, "-")+":"+g.Path, s.to+"^2")
	}
	if len(steps) == 0 {
		return nil
	}
	ids := g.resolve(revisions...)
	for i, s := range steps {
		if ids[3*i] != ids[3*i+1] || s.kind == made && ids[3*i+2] != "" {
			kept = append(kept, s)
		}
	}
	return kept
}

// comesFrom reports whether one of some commits is the last to have changed a file, as seen from any of the tips.
func (g *Git) comesFrom(commits []string, file string, tips ...string) bool {
	return len(commits) > 0 && slices.ContainsFunc(tips, func(tip string) bool {
		return tip != "" && slices.Contains(commits, g.text("rev-list", "-1", tip, "--", g.inProject(file)))
	})
}

// noteDecisions finds the locks that a person's commit has begun or ended on the branch that is checked out.
// A mark that merely comes or goes with a switch, a reset or a rebase onto an older commit is nobody's decision.
func (g *Git) noteDecisions(m *Move, from string, steps []step) {
	if slices.ContainsFunc(steps, func(s step) bool { return s.kind == switched }) {
		return
	}
	for _, a := range m.Arrivals {
		skill, mark, _ := layout.ParseMark(a.Path)
		_, was := g.filesOf(from)[a.Path]
		_, is := g.filesOf(m.To.Head)[a.Path]
		if mark != layout.Locked || !a.Vouched || was == is || from == "" {
			continue
		}
		switch last := g.text("rev-list", "-1", m.To.Head, "^"+from, "--", g.inProject(a.Path)); {
		case last != "" && is:
			m.Locked = append(m.Locked, skill)
		case last != "":
			m.Unlocked = append(m.Unlocked, skill)
		}
	}
}

// audit returns the commits among the steps that break the rules. It catches those made with the git hooks off.
func (g *Git) audit(steps []step, rules Rules) (broken []string) {
	var fresh []string
	for _, s := range steps {
		if s.kind == made {
			fresh = append(fresh, s.to)
		}
	}
	for _, commit := range fresh {
		parents := g.resolve(commit+"^1", commit+"^2")
		at := Position{Head: parents[0], Incoming: parents[1]}
		if at.Incoming != "" {
			at.Base = g.mergeBase(at.Head, at.Incoming)
		}
		distrusted := append(g.agentCommits(), broken...)
		passes := func(at Position) bool { return len(g.breaches(at, g.filesOf(commit), rules, distrusted)) == 0 }
		isReplayOf := func(original string) bool {
			return !slices.Contains(fresh, original) &&
				passes(Position{Head: at.Head, Incoming: original, Base: g.resolve(original + "^")[0]})
		}
		if !passes(at) && (at.Incoming != "" || !slices.ContainsFunc(g.twins(commit), isReplayOf)) {
			broken = append(broken, commit)
		}
	}
	return broken
}

// twins lists the commits that a rebase or a pick may have made this one from.
func (g *Git) twins(commit string) (twins []string) {
	const format = "--format=%H %at %ae %s"
	_, signature, _ := strings.Cut(g.text("log", "-1", format, commit, "--"), " ")
	for line := range strings.SplitSeq(g.text("log", "--all", "--reflog", "--full-history", format, "--", g.Path), "\n") {
		if id, other, _ := strings.Cut(line, " "); other == signature {
			twins = append(twins, id)
		}
	}
	return twins
}

// breaches judges the files of a commit that an agent makes at a position. It may commit what a person has approved,
// and what git itself makes of a person's commits.
func (g *Git) breaches(at Position, next files, rules Rules, distrusted []string) (problems []string) {
	incoming := g.incoming(at)
	for _, file := range slices.Concat(differing(g.filesOf(at.Head), next), incoming) {
		problem := rules.Protects(file, next[file].ID != "")
		if problem == "" || slices.Contains(problems, problem) {
			continue
		}
		var passes bool
		if slices.Contains(incoming, file) {
			passes = next[file] == g.version(at, file) && !g.comesFrom(distrusted, file, at.Incoming)
		} else {
			passes = g.Holds(rules.Approved.File(file), next[file]) && !g.awaitsReview(at.Head, file, rules, distrusted)
		}
		if !passes {
			problems = append(problems, problem)
		}
	}
	return problems
}

// awaitsReview reports whether a repair has displaced the version of a file that a person committed, as it does after
// an agent's reset. To commit what was put back would undo that person's work.
func (g *Git) awaitsReview(head, file string, rules Rules, distrusted []string) bool {
	isHeads := func(displaced gitstore.File) bool { return g.Holds(displaced, g.filesOf(head)[file]) }
	return rules.Displaced != nil && slices.ContainsFunc(rules.Displaced(file), isHeads) &&
		!g.comesFrom(distrusted, file, head)
}

// LeavesLibrary reports whether a commit of the index would have nothing to do with the library.
func (g *Git) LeavesLibrary() bool {
	at := g.Position()
	return len(differing(g.filesOf(at.Head), g.staged())) == 0 && len(g.incoming(at)) == 0 && g.err == nil
}

// StagedBreaches says what an agent's commit of the index would break.
func (g *Git) StagedBreaches(rules Rules) []string {
	at := g.Position()
	if at.Incoming == "" && IsRebasing(g.Project) {
		return nil // A squash does not say what it joins. The result is judged once the rebase ends.
	}
	return g.breaches(at, g.staged(), rules, g.agentCommits())
}
