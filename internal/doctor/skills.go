package doctor

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"curator/internal/gitstore"
	"curator/internal/hint"
	"curator/internal/history"
	"curator/internal/library/layout"
	"curator/internal/regular"
	"curator/internal/secrets"
	"curator/internal/text"
	"curator/repo"
	"curator/transitions"
)

func findSkillFaults(ctx context.Context, v *repo.View) []Finding {
	return slices.Concat(Of(v.Library.Warnings...), findNestedCopies(v), findMissing(ctx, v))
}

// findNestedCopies finds what a failed rollback of Hermes's leaves: each top folder again inside its older self.
func findNestedCopies(v *repo.View) []Finding {
	var copies []string
	for _, skill := range v.Library.Skills {
		top, rest, _ := strings.Cut(skill.Path, "/")
		if twin := v.Library.At(rest); twin != nil && layout.Within(rest, top) && twin.Name == skill.Name {
			copies = append(copies, top+"/"+top)
		}
	}
	if len(copies) == 0 {
		return nil
	}
	return []Finding{{
		Message: "skills are doubled in " + text.List(slices.Compact(copies), 5) +
			", as a failed hermes curator rollback leaves them",
		next: hint.Run("the inner copies are the newer: run", "snapshot").Say(", then keep one copy of each"),
	}}
}

func findMissing(ctx context.Context, v *repo.View) []Finding {
	if v.Head.IsZero() || v.Repo.IsInterrupted() || gitstore.CheckVersion(ctx) != nil {
		return nil
	}
	now, err := v.Present(ctx)
	if err != nil {
		return Of(err)
	}
	gone, err := history.GoneSkills(ctx, v, now)
	var missing []string
	for _, skill := range gone {
		if skill.Missing && !v.Library.At(skill.Path).IsNpxLink() {
			missing = append(missing, skill.Path)
		}
	}
	switch {
	case len(missing) == 0:
		return Of(err)
	case len(v.Library.Skills) > 0:
		return []Finding{
			{
				Message: "deleted outside curator: " + text.List(missing, 5),
				next:    hint.Run("history has them:", "restore", "--missing"), Advice: true,
			},
		}
	}
	return []Finding{{
		Message: v.Dir + " was emptied, but its history is safe",
		Fix: func(ctx context.Context) (string, error) {
			landed, err := transitions.Restore(ctx, v.Repo, transitions.RestoreRequest{Missing: true})
			if err != nil {
				return "", err
			}
			return "restored " + text.Count(len(landed), "skill"), nil
		},
	}}
}

func findKeys(ctx context.Context, v *repo.View) []Finding {
	if v.IsSetUp() && gitstore.CheckVersion(ctx) != nil {
		return nil
	}
	files, err := v.Trackable(ctx)
	found := Of(err)
	for _, file := range files {
		if info, err := os.Lstat(v.Abs(file)); err != nil || !info.Mode().IsRegular() ||
			info.Size() > layout.MaxFileSize {
			continue
		}
		data, _ := regular.ReadFile(v.Abs(file))
		var keys []secrets.Finding
		secrets.InFile(file, data, func(key secrets.Finding, _ string) { keys = append(keys, key) })
		if len(keys) == 0 {
			continue
		}
		key := keys[max(0, slices.IndexFunc(keys, func(key secrets.Finding) bool { return key.Kind.Certain() }))]
		found = append(found, Finding{
			Message: fmt.Sprintf("%s:%d holds what looks like a key (%s)", file, key.Line, key.Kind),
			next: hint.Say("move it to a .env file, which is never tracked; " +
				"if it was committed, history keeps it, so replace the key"),
			Advice: !key.Kind.Certain(),
		})
	}
	return found
}
