//go:build e2e_model

package quality_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"testing"

	"curator/consolidate/judge"
	"curator/internal/change"
)

// outcome is all that the stages left.
type outcome struct {
	labels
	was, is             libraryFiles
	run                 runRecord
	decisions           []decision
	routedWas, routedIs routeRecord
	verdicts            []verdict
}

func (s study) readOutcome(t *testing.T) outcome {
	return outcome{
		labels: s.labels, run: load[runRecord](t, s, "merge.json"), decisions: load[[]decision](t, s, "accept.json"),
		routedWas: load[routeRecord](t, s, "route-before.json"), routedIs: load[routeRecord](t, s, "route-after.json"),
		verdicts: load[[]verdict](t, s, "descriptions.json"),
		was:      readLibrary(t, s.library(before)), is: readLibrary(t, s.library(after)),
	}
}

// landed returns the change that took a skill in, or the zero decision.
func (o outcome) landed(skill string) decision {
	for _, d := range o.decisions {
		isRemoval := d.Action == string(change.Merge) || d.Action == string(change.Archive)
		if isRemoval && d.Left == "" && (d.Into == skill || slices.Contains(d.Skills, skill)) {
			return d
		}
	}
	return decision{}
}

// holder is the skill that should now have a skill's text, or "" if a person agreed to archive it.
func (o outcome) holder(skill string) string {
	if d := o.landed(skill); d.ID != "" {
		return d.Into
	}
	return skill
}

// A tally counts hits, and names the misses.
type tally struct {
	hits   int
	misses []string
}

func (c *tally) add(isHit bool, name string) {
	if isHit {
		c.hits++
	} else {
		c.misses = append(c.misses, name)
	}
}

func (c tally) String() string { return fraction(c.hits, c.hits+len(c.misses)) }

func fraction(part, whole int) string {
	return fmt.Sprintf("%d of %d (%.0f%%)", part, whole, 100*ratio(part, whole))
}

func ratio(a, b int) float64 { return float64(a) / float64(max(b, 1)) }

// pairsOffered counts a pair if both skills went to the editor in one group. Sharing a call is not enough.
func (o outcome) pairsOffered() (pairs tally) {
	together := map[[2]string]bool{}
	for _, made := range o.run.Calls {
		var reading judge.Reading
		if made.Tool != "skill_merge" || json.Unmarshal([]byte(made.Opening), &reading) != nil {
			continue
		}
		for _, group := range reading.Groups {
			for _, a := range group.Skills {
				for _, b := range group.Skills {
					together[[2]string{a, b}] = true
				}
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(o.Groups)) {
		group := o.Groups[name]
		for i, a := range group {
			for _, b := range group[i+1:] {
				pairs.add(together[[2]string{a, b}], path.Base(a)+" + "+path.Base(b))
			}
		}
	}
	return pairs
}

// duplicatesResolved counts a set if one skill holds it, and no two of its texts lie whole in files of their own.
func (o outcome) duplicatesResolved() (sets tally) {
	const whole = 0.95
	spell := withoutPlaces(o.names())
	for _, set := range o.Duplicates {
		holders, copies := map[string]bool{}, map[string]bool{}
		for _, skill := range set {
			holder := o.holder(skill)
			if holder == "" {
				continue
			}
			holders[holder] = true
			if o.landed(skill).Kind == change.Route {
				// A settled conflict may have taken enough from a routed copy to hide it below.
				copies[skill] = true
				continue
			}
			for _, file := range o.is[holder].texts() {
				if newLineSet(spell, o.is[holder][file]).share(o.was[skill].body()) >= whole {
					copies[file] = true
				}
			}
		}
		why := "filed side by side"
		if len(holders) > 1 {
			why = "still apart"
		}
		sets.add(len(holders) <= 1 && len(copies) <= 1, path.Base(set[0])+" and its twins: "+why)
	}
	return sets
}

func (known knownConflict) matches(reported change.Conflict) bool {
	fits := func(side knownSide, quoted change.Side) bool {
		return slices.Contains(side.Skills, quoted.Skill) && hasAny(quoted.Quote, side.Words)
	}
	a, b := reported.Sides[0], reported.Sides[1]
	return fits(known.Sides[0], a) && fits(known.Sides[1], b) || fits(known.Sides[0], b) && fits(known.Sides[1], a)
}

// conflictsReported also returns the reported conflicts that the labels do not have.
func (o outcome) conflictsReported() (known tally, others []string) {
	var reported []change.Conflict
	for _, d := range o.decisions {
		reported = append(reported, d.Conflicts...)
	}
	for _, conflict := range o.Conflicts {
		known.add(slices.ContainsFunc(reported, conflict.matches), conflict.Topic)
	}
	for _, conflict := range reported {
		if !slices.ContainsFunc(o.Conflicts, func(k knownConflict) bool { return k.matches(conflict) }) {
			a, b := conflict.Sides[0], conflict.Sides[1]
			others = append(others, fmt.Sprintf("%s (%s, %s)", conflict.Topic, a.Skill, b.Skill))
		}
	}
	return known, others
}

// names are those of all skills, before and after.
func (o outcome) names() map[string]bool {
	names := map[string]bool{}
	for _, skills := range []libraryFiles{o.was, o.is} {
		for skill := range skills {
			for _, name := range skills.names(skill) {
				names[name] = true
			}
		}
	}
	return names
}

type losses struct {
	accounts                        map[string]account
	blocks, needs, stale, mentioned []string
}

func (o outcome) losses() losses {
	l, names := losses{accounts: map[string]account{}}, o.names()
	for _, skill := range slices.Sorted(maps.Keys(o.was)) {
		holder := o.holder(skill)
		if holder == "" {
			continue
		}
		l.accounts[skill] = accountFor(skill, o.was, o.is[holder], o.landed(skill).Superseded, names)
		for _, block := range l.accounts[skill].Lost {
			l.blocks = append(l.blocks, skill+"/"+block)
		}
		for _, need := range o.was[skill].needs() {
			if !slices.Contains(o.is[holder].needs(), need) {
				l.needs = append(l.needs, need+" of "+skill)
			}
		}
	}
	for skill := range o.is {
		for _, name := range o.is.names(skill) {
			delete(names, name)
		}
	}
	l.stale, l.mentioned = staleNames(o.is, names)
	return l
}

// A task is one request in one library.
type task struct {
	loaded
	tokens int
	// isReached is set if the agent loaded the request's skill, or one of its group that serves it.
	isReached bool
	// isServed is set if that skill has a mark of the request. isSought is set if the agent's own choice of
	// files had none, so that it is charged for the smallest file that has.
	isServed, isSought bool
}

func follow(r request, skills libraryFiles, load loaded, own string, group []string) task {
	files := skills[load.Skill]
	done, read := task{loaded: loaded{Skill: load.Skill}, tokens: tokens(files[skillFile])}, files[skillFile]
	open := func(file string) {
		done.Files, done.tokens, read = append(done.Files, file), done.tokens+tokens(files[file]), read+files[file]
	}
	for _, file := range load.Files {
		// A file that does not exist costs a hop, and no tokens.
		if file = path.Clean(file); file != skillFile && !slices.Contains(done.Files, file) {
			open(file)
		}
	}
	marked := slices.DeleteFunc(files.texts(), func(file string) bool { return !hasAny(files[file], r.Marks) })
	if !hasAny(read, r.Marks) && len(marked) > 0 {
		done.isSought = true
		open(slices.MinFunc(marked, func(a, b string) int { return cmp.Compare(len(files[a]), len(files[b])) }))
	}
	done.isServed = len(marked) > 0
	done.isReached = load.Skill != "" && (load.Skill == own || done.isServed && slices.Contains(group, load.Skill))
	return done
}

// A trip is one request before and after.
type trip struct {
	request
	was, is  task
	isMerged bool
}

// trips leaves out the requests whose skill Hermes does not list on this platform.
func (o outcome) trips() (trips []trip) {
	for _, r := range o.Requests {
		if !slices.Contains(o.routedWas.Listed, r.Skill) {
			continue
		}
		group := o.Groups[o.groupOf(r.Skill)]
		var holders []string
		for _, skill := range group {
			holders = append(holders, o.holder(skill))
		}
		made := trip{
			request: r, isMerged: o.landed(r.Skill).Into != "",
			was: follow(r, o.was, o.routedWas.Loads[r.Ask], r.Skill, group),
			is:  follow(r, o.is, o.routedIs.Loads[r.Ask], o.holder(r.Skill), holders),
		}
		if !made.was.isReached {
			// A miss before the merge must not make the merge look cheap.
			made.was.tokens, made.was.Files = tokens(o.was[r.Skill][skillFile]), nil
		}
		trips = append(trips, made)
	}
	return trips
}

// cost sums up the requests for merged skills that reach their umbrella.
type cost struct {
	count, before, after  int
	hopsBefore, hopsAfter int
	meanRatio             float64
	// worst and dear are among the sources of over 500 tokens.
	worst float64
	dear  []string
}

func (o outcome) cost(trips []trip) (c cost) {
	const smallSource, maxRatio = 500, 1.5
	for _, made := range trips {
		if !made.isMerged || !made.is.isReached {
			continue
		}
		own := ratio(made.is.tokens, made.was.tokens)
		c.count++
		c.meanRatio += own
		c.before += made.was.tokens
		c.after += made.is.tokens
		c.hopsBefore += min(len(made.was.Files), 1)
		c.hopsAfter += min(len(made.is.Files), 1)
		if tokens(o.was[made.Skill][skillFile]) > smallSource {
			c.worst = max(c.worst, own)
			if own > maxRatio {
				c.dear = append(c.dear, fmt.Sprintf("%s: %.2f", made.Skill, own))
			}
		}
	}
	c.meanRatio /= float64(max(c.count, 1))
	return c
}

// strays are the merges that join skills of different groups, or a loner.
func (o outcome) strays() (found []string) {
	joined := map[string][]string{}
	for _, skill := range slices.Sorted(maps.Keys(o.was)) {
		if into := o.landed(skill).Into; into != "" {
			if group := cmp.Or(o.groupOf(skill), skill); !slices.Contains(joined[into], group) {
				joined[into] = append(joined[into], group)
			}
		}
	}
	for _, into := range slices.Sorted(maps.Keys(joined)) {
		if len(joined[into]) > 1 {
			found = append(found, into+": "+strings.Join(joined[into], ", "))
		}
	}
	return found
}
