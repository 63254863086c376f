package run

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"curator/internal/change"
	"curator/internal/hermes"
	"curator/internal/library"
	"curator/internal/review"
	"curator/repo"
	"curator/transitions"
)

// noteKept counts the skills that are still live, by why the run did not archive them.
func (run *runner) noteKept(tx *repo.Tx) {
	run.report.kept = map[string]int{}
	busy := review.Busy(tx.Queue)
	for _, skill := range tx.Library.Skills {
		isGone := change.HasSkill(run.start, skill.Path) && !change.HasSkill(tx.Tree, skill.Path)
		if !isGone {
			run.report.kept[run.whyKept(tx, skill, busy[skill.Path])]++
		}
	}
}

func (run *runner) whyKept(tx *repo.Tx, skill *library.Skill, isProposed bool) string {
	protected, isProtected := errors.AsType[*library.ProtectedError](transitions.Exempt(skill, run.permit()))
	switch {
	case isProposed:
		return "waiting for review"
	case isProtected:
		return cmp.Or(map[library.Protection]string{
			library.ByLock: "locked", library.ByPin: "pinned", library.AsExternal: "external", library.AsBundled: "bundled",
			library.AsHub: "from a hub", library.ByCron: "loaded by name", library.AsPrivate: "private",
			library.AsUnreadable: "unreadable",
		}[protected.Protection], "needed where they are")
	case run.next(tx, skill) != hermes.Archived:
		return fmt.Sprintf("idle for under %d days", tx.Settings.ArchiveAfterDays)
	case tx.IsDeclined(change.Intent{Action: change.Archive, Skills: []string{skill.Path}}):
		return "that you chose to keep"
	}
	return "left alone"
}

// SkippedLine says why a run archived nothing, the commonest reason first. It is "" if it archived something.
func (r *Report) SkippedLine() string {
	if r.Counts.Pruned > 0 || len(r.kept) == 0 {
		return ""
	}
	reasons := slices.SortedFunc(maps.Keys(r.kept), func(a, b string) int {
		return cmp.Or(r.kept[b]-r.kept[a], cmp.Compare(a, b))
	})
	for i, reason := range reasons {
		reasons[i] = fmt.Sprintf("%d %s", r.kept[reason], reason)
	}
	return "Not archived: " + strings.Join(reasons, ", ") + "."
}
