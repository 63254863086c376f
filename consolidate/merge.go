package consolidate

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"curator/internal/change"
	"curator/internal/library"
	"curator/internal/text"
)

// mergeCall holds the arguments of skill_merge. With only the first five it is a route.
type mergeCall struct {
	Umbrella, Description, Overview, Reason string
	Sources                                 names

	Kind   change.MergeKind
	Routes []struct{ Skill, When string }
	change.Plan
	Conflicts []struct {
		Topic  string
		Blocks []int
	}
}

// merge carries out skill_merge. The merge takes the place of any earlier proposal for its skills.
func (e *editor) merge(call mergeCall) (string, error) {
	in, err := e.intentOf(call)
	if err != nil {
		return "", err
	}
	numbers, err := e.addPlan(&in, call)
	if err != nil {
		return "", err
	}
	p := &change.Proposal{Intent: in}
	summary, err := e.accept(p)
	if err != nil {
		return "", numbers.explain(err)
	}
	if excess := costs(summary.Costs).excess(); excess != "" {
		p.Why, p.Approval = excess, change.Flagged
	}
	done := fmt.Sprintf("Merged %s into %s.", text.Count(len(in.Skills), "skill"), in.Into)
	if advice := costs(summary.Costs).advice(); advice != "" && !e.isAdvised {
		e.hasAdvice = true
		return done + " " + advice, nil
	}
	for _, g := range e.batch {
		if rest := e.untouched(g.skills); len(rest) > 1 && len(rest) < len(g.skills) {
			done += " Still apart after this call: " + strings.Join(rest, ", ") +
				". Unless a later call merges them, merge them too, or say why not, with no call."
		}
	}
	return done, nil
}

func (e *editor) intentOf(call mergeCall) (change.Intent, error) {
	in := change.Intent{
		Action: change.Merge, Kind: call.Kind, JoinPlatforms: true, Routes: map[string]string{},
		Description: call.Description, Overview: call.Overview, Reason: call.Reason,
	}
	for _, name := range call.Sources {
		skill, err := e.member(name, library.AgainstRunEdit)
		switch {
		case errors.Is(err, errNoSkill) && name == call.Umbrella:
		case err != nil:
			return in, err
		case e.isNew(skill):
			in.Skills = appendMissing(in.Skills, e.pending[skill].Skills...)
		default:
			in.Skills = appendMissing(in.Skills, skill)
		}
	}
	var err error
	if in.Into, err = e.umbrella(call.Umbrella, in.Skills); err != nil {
		return in, err
	}
	in.Skills = slices.DeleteFunc(in.Skills, func(skill string) bool { return skill == in.Into })
	if base := e.pending[in.Into]; base != nil && base.Into == in.Into && addsTo(base.Intent, in) {
		in.Skills = append(slices.Clone(base.Skills), in.Skills...)
		maps.Copy(in.Routes, base.Routes)
		in.Description, in.Overview = cmp.Or(in.Description, base.Description), cmp.Or(in.Overview, base.Overview)
	}
	for _, skill := range in.Skills {
		if err := e.mayChange(e.View.Library.At(skill), library.AgainstRunRemoval); err != nil {
			return in, err
		}
	}
	if len(in.Skills) == 0 || len(in.Skills) == 1 && e.isNew(in.Into) {
		return in, errors.New("a merge needs two sources, or one source and an umbrella that exists")
	}
	for _, route := range call.Routes {
		skill, err := e.member(route.Skill, library.AgainstRunEdit)
		if err != nil {
			return in, err
		}
		in.Routes[skill] = route.When
	}
	return in, nil
}

// addsTo reports whether a merge only names more sources for an earlier route, as small models do.
func addsTo(earlier, in change.Intent) bool {
	isRoute := func(in change.Intent) bool { return in.Kind == "" || in.Kind == change.Route }
	repeats := slices.ContainsFunc(in.Skills, func(skill string) bool { return slices.Contains(earlier.Skills, skill) })
	return isRoute(earlier) && isRoute(in) && len(earlier.Conflicts) == 0 && !repeats
}

// umbrella resolves the skill to merge into, or finds a path for a new one.
func (e *editor) umbrella(name string, sources []string) (string, error) {
	name = strings.TrimSpace(name)
	// Where a name repeats, the one among the sources is meant.
	i := slices.IndexFunc(sources, func(skill string) bool { return path.Base(skill) == name })
	if i >= 0 && !slices.Contains(sources, name) {
		name = sources[i]
	}
	if _, err := e.find(name); errors.Is(err, errNoSkill) {
		name = strings.ToLower(strings.Join(strings.Fields(name), "-"))
	}
	into, err := e.member(name, library.AgainstRunEdit)
	if !errors.Is(err, errNoSkill) {
		return into, err
	}
	into, err = change.UmbrellaPath(name, sources)
	if err != nil || strings.Contains("/"+into, "/.") {
		return "", fmt.Errorf("%q cannot name a skill: use up to 64 lower-case letters, digits and hyphens", name)
	}
	// Hermes refuses to open a name that repeats.
	if twin, err := e.find(path.Base(into)); !errors.Is(err, errNoSkill) && !slices.Contains(sources, twin) {
		return "", fmt.Errorf("the name %s is taken: choose another, or give that skill's path", path.Base(into))
	}
	return into, nil
}

// addPlan gives the intent the call's plan and conflicts, in the numbers of its own outline.
func (e *editor) addPlan(in *change.Intent, call mergeCall) (numbering, error) {
	hasPlan := len(call.Files) > 0 || len(call.Superseded) > 0
	if in.Kind == "" && hasPlan {
		in.Kind = change.Fuse
	}
	switch {
	case !hasPlan && len(call.Conflicts) == 0 && cmp.Or(in.Kind, change.Route) == change.Route:
		return numbering{}, nil
	case in.Kind == change.Route && len(call.Files) > 0:
		in.Kind = change.Fuse
	}
	outline, err := change.NewOutline(e.tree, *in)
	if err != nil {
		return numbering{}, err
	}
	numbers := newNumbering(e.shown, outline)
	in.Basis = outline.Basis
	if hasPlan {
		if in.Plan, err = numbers.plan(call.Plan); err != nil {
			return numbers, err
		}
	}
	for _, asked := range call.Conflicts {
		if len(asked.Blocks) != 2 || numbers.own[asked.Blocks[0]] == 0 || numbers.own[asked.Blocks[1]] == 0 {
			return numbers, fmt.Errorf("the conflict %q must name two blocks of this merge's skills", asked.Topic)
		}
		conflict, err := outline.Conflict(asked.Topic, numbers.own[asked.Blocks[0]], numbers.own[asked.Blocks[1]])
		if err != nil {
			return numbers, numbers.explain(err)
		}
		for i, side := range conflict.Sides {
			conflict.Sides[i].Changed = e.lastChanged(side.Skill)
			conflict.Sides[i].Uses = e.View.Library.At(side.Skill).Uses()
		}
		in.Conflicts = append(in.Conflicts, conflict)
	}
	return numbers, nil
}
