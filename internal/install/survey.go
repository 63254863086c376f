package install

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"curator/internal/install/records"
	"curator/internal/library"
	"curator/internal/scan"
	"curator/repo"
)

// ScanSkills scans the skill called name, or every live skill if name is "", with what a person has accepted.
// The findings' files are library paths.
func ScanSkills(ctx context.Context, v *repo.View, name string) (scan.Report, error) {
	// A skill's scan covers those nested in it.
	skills := slices.DeleteFunc(slices.Clone(v.Library.Skills), func(skill *library.Skill) bool {
		return skill.Origin != library.External && v.Library.Owner(path.Dir(skill.Path)) != nil
	})
	if name != "" {
		skill, err := v.Library.Find(name)
		if err != nil {
			return scan.Report{}, err
		}
		skills = []*library.Skill{skill}
	}
	var findings []scan.Finding
	for _, skill := range skills {
		report, err := scan.Path(skill.Dir)
		err = cmp.Or(ctx.Err(), err)
		if err != nil && (name != "" || ctx.Err() != nil) {
			return report, err
		} else if err != nil {
			v.Warn(err)
		}
		for _, f := range report.Findings {
			// That is where a key belongs, and it is never tracked.
			if f.Category != "secret" || !strings.HasSuffix(f.File, ".env") {
				f.File = skill.Path + "/" + f.File
				findings = append(findings, f)
			}
		}
	}
	ids, err := records.AcceptedIDs(ctx, v.Store, v.Head)
	return scan.NewReport(findings).Accepting(ids), err
}
