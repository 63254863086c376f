package change

import (
	"cmp"
	"fmt"
	"slices"

	"curator/internal/gitstore"
	"curator/internal/hint"
	"curator/internal/library/layout"
	"curator/internal/skillmd"
	"curator/internal/text"
)

func (m *merging) checkMergeable() error {
	tree, sources, into := m.before, m.sources, m.in.Into
	isNew := !HasSkill(tree, into)
	switch {
	case !slices.Contains([]MergeKind{Route, Fuse, Supersede}, m.in.kind()):
		return fmt.Errorf("%q is no kind of merge: use %s, %s or %s", m.in.Kind, Supersede, Fuse, Route)
	case !gitstore.ValidPath(into) || layout.IsArchived(into):
		return fmt.Errorf("%q cannot be an umbrella", into)
	case len(sources) == 0:
		return hint.Errorf("name the skills to merge into it", "nothing to merge into %s", into)
	case isNew && exists(tree, into):
		return hint.Errorf("choose another name", "%s exists and is not a skill", into)
	}
	if blocked := obstacle(tree, []gitstore.File{{Path: into + "/references/" + MergedFile}}); blocked != "" {
		return hint.Errorf("choose another umbrella", "%s is a file or a link where the merge needs a folder", blocked)
	}
	if err := m.checkGates(); err != nil {
		return err
	}
	for _, source := range sources {
		if err := m.checkGatesCanMove(tree, source); err != nil {
			return err
		}
		if m.in.isAssembled() && (isUmbrella(tree, source) || !tree.File(source+"/"+skillmd.FileName).IsRegular()) {
			return hint.Errorf("merge the others into it, or route it",
				"%s is an umbrella or a link, and cannot be taken apart", source)
		}
	}
	if off := m.Disabled[Name(tree, sources[0])]; isNew && len(off) > 0 {
		return hint.Errorf("merge them into one of themselves",
			"%s is disabled, and a new umbrella would not be", sources[0])
	}
	return nil
}

func (m *merging) checkGates() error {
	gates := Gates
	if m.in.JoinPlatforms {
		gates = GatesBesidePlatforms
	}
	first := m.members[0]
	for _, skill := range m.members {
		if err := requireLive(m.before, skill); err != nil {
			return err
		}
		if wanted, own := gates(m.before, first, m.Disabled), gates(m.before, skill, m.Disabled); own != wanted {
			return hint.Errorf("merge only skills that are loaded under the same conditions",
				"%s (%s) and %s (%s) have different gates", first, text.Line(wanted), skill, text.Line(own))
		}
		if a, b := platformsOf(m.before, first), platformsOf(m.before, skill); !slices.Equal(a, b) {
			if err := cmp.Or(a.checkKnown(first), b.checkKnown(skill)); err != nil {
				return err
			}
		}
	}
	return nil
}
