package consolidate

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"curator/internal/change"
	"curator/internal/gitstore"
	"curator/internal/hint"
	"curator/internal/library"
	"curator/internal/similar/overlap"
	"curator/internal/skillmd"
	"curator/repo"
)

// A planner turns tool calls into proposals. Each skill is in at most one, and each is
// tried alone on the starting tree, so that a person can accept any of them without the rest.
type planner struct {
	Request
	plan Plan
	tree gitstore.Tree
	// modelName is "" in a run with no model.
	modelName string
	// permit holds the protections that a proposal may override.
	permit library.Protection
	// live skills are those that git tracks or that are external, and eligible those that may be merged away.
	live, eligible []*library.Skill
	docs           map[string]skillmd.Doc
	// pending maps a skill to the proposal that it is in.
	pending map[string]*change.Proposal
	// results holds the starting tree with each proposal alone applied.
	results map[*change.Proposal]gitstore.Tree
	// groups are those that the model wants read.
	groups []group
	// unread holds the skills that still lack a verdict, which the next run must take up again.
	unread map[string]bool
}

func newPlanner(req Request) *planner {
	pl := &planner{
		Request: req, tree: req.Draft.Tree, docs: map[string]skillmd.Doc{},
		pending: map[string]*change.Proposal{}, results: map[*change.Proposal]gitstore.Tree{},
		unread: map[string]bool{},
	}
	if req.Model != nil {
		pl.modelName = req.Model.Model()
	}
	if !req.View.Settings.PinProtected {
		pl.permit = library.ByPin
	}
	for _, skill := range req.View.Library.Skills {
		switch {
		case skill.Origin == library.External && !skill.Private:
			pl.docs[skill.Path] = skill.Doc()
		case change.HasSkill(pl.tree, skill.Path):
			pl.docs[skill.Path] = change.Doc(pl.tree, skill.Path)
		default:
			continue
		}
		pl.live = append(pl.live, skill)
		if pl.mayChange(skill, library.AgainstRunRemoval) == nil {
			pl.eligible = append(pl.eligible, skill)
		}
	}
	return pl
}

var errYoung = errors.New("too new to be changed")

func (pl *planner) mayChange(skill *library.Skill, against library.Protection) error {
	if err := skill.Check(against &^ pl.permit); err != nil {
		// Its hint is for a person. The model cannot lift a protection.
		return errors.New(err.Error())
	}
	if against == library.AgainstRunRemoval && change.IsManualOnly(pl.tree, skill.Path) {
		return fmt.Errorf("%s is manual-only, and is called by its name", skill.Path)
	}
	if why := pl.Withheld[skill.Path]; why != "" {
		return fmt.Errorf("%s is %s", skill.Path, why)
	}
	// An umbrella is as old as what it holds. Left out, it would miss the skills that are judged meanwhile.
	minAge := time.Duration(pl.View.Settings.MinAgeDays) * 24 * time.Hour
	if skill.IsYoung(pl.View.Now, minAge) && change.CountSources(pl.tree, skill.Path) == 0 {
		return fmt.Errorf("%s is %w", skill.Path, errYoung)
	}
	return nil
}

func (pl *planner) mayEdit(skill string) bool {
	return pl.mayChange(pl.View.Library.At(skill), library.AgainstRunEdit) == nil
}

// class is equal for skills whose gates allow a merge.
func (pl *planner) class(skill string) string {
	return change.GatesBesidePlatforms(pl.tree, skill, pl.View.Settings.Disabled)
}

func (pl *planner) candidates() []overlap.Skill {
	skills := make([]overlap.Skill, len(pl.eligible))
	for i, skill := range pl.eligible {
		skills[i] = pl.subject(skill)
	}
	return skills
}

func (pl *planner) subject(skill *library.Skill) overlap.Skill {
	return overlap.Skill{
		Path: skill.Path, Name: skill.Name, Doc: pl.docs[skill.Path],
		Content: change.Fingerprint(pl.tree, skill.Path).String(),
		Class:   pl.class(skill.Path),
	}
}

var errNoSkill = errors.New("there is no skill")

// find resolves what the model called a skill, which may be one that a proposal creates.
func (pl *planner) find(name string) (string, error) {
	name = strings.TrimSpace(name)
	if name == "" {
		return "", errors.New("a skill's name is missing")
	}
	if slices.Contains(strings.Split(strings.ReplaceAll(name, `\`, "/"), "/"), "..") {
		return "", fmt.Errorf("%q is not allowed: a path may not hold \"..\"", name)
	}
	if _, live := pl.docs[name]; live || pl.pending[name] != nil {
		return name, nil
	}
	matches := library.Paths(pl.View.Library.Match(pl.live, name))
	for skill := range pl.pending {
		if pl.isNew(skill) && path.Base(skill) == name {
			matches = append(matches, skill)
		}
	}
	switch len(matches) {
	case 0:
		return "", fmt.Errorf("%w named %q", errNoSkill, name)
	case 1:
		return matches[0], nil
	}
	return "", fmt.Errorf("%q could be %s: give the path", name, strings.Join(matches, " or "))
}

func (pl *planner) isNew(skill string) bool {
	_, live := pl.docs[skill]
	return !live
}

// resolve finds a skill that a call is about to change.
func (pl *planner) resolve(name string, against library.Protection) (string, error) {
	skill, err := pl.find(name)
	if err != nil {
		if near := library.Near(pl.eligible, name); errors.Is(err, errNoSkill) && len(near) > 0 {
			err = fmt.Errorf("%w; did you mean %s?", err, strings.Join(near, ", "))
		}
		return "", err
	}
	if pl.isNew(skill) {
		return skill, nil
	}
	return skill, pl.mayChange(pl.View.Library.At(skill), against)
}

// apply builds an intent on a draft, under the invariants of a run. The summary is nil unless it is a merge.
func (pl *planner) apply(draft *repo.Draft, in change.Intent) (*change.Summary, error) {
	built, err := draft.Build(in)
	if err == nil {
		built.Actor = change.Curator
		_, err = draft.Apply(built, pl.permit)
	}
	if next := hint.Of(err); next != "" && !errors.As(err, new(*library.ProtectedError)) {
		return nil, fmt.Errorf("%w; %s", err, next)
	}
	return built.Summary, err
}

// accept tries a proposal, and puts it in place of any earlier one that has one of its skills.
func (pl *planner) accept(p *change.Proposal) (*change.Summary, error) {
	if pl.Draft.IsDeclined(p.Intent) {
		return nil, errors.New("the user has already turned down this change to these skills")
	}
	fork := pl.Draft.Fork()
	summary, err := pl.apply(fork, p.Intent)
	if err != nil {
		return nil, err
	}
	for _, skill := range p.Subjects() {
		if earlier := pl.pending[skill]; earlier != nil {
			maps.DeleteFunc(pl.pending, func(_ string, other *change.Proposal) bool { return other == earlier })
		}
	}
	for _, skill := range p.Subjects() {
		pl.pending[skill] = p
	}
	pl.results[p] = fork.Tree
	return summary, nil
}

// proposals lists what is pending, by path: the order of the model's replies must not matter.
func (pl *planner) proposals() []*change.Proposal {
	var list []*change.Proposal
	for skill, p := range pl.pending {
		if p.Target() == skill {
			list = append(list, p)
		}
	}
	slices.SortFunc(list, func(a, b *change.Proposal) int { return strings.Compare(a.Target(), b.Target()) })
	return list
}
