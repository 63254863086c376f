package doctor

import (
	"context"

	"curator/internal/links"
	"curator/internal/text"
	"curator/repo"
)

// findLinkFaults compares the links in the agents' folders with the library.
func findLinkFaults(_ context.Context, v *repo.View) (findings []Finding) {
	record, err := v.Repo.Links()
	if err != nil {
		return Of(err)
	}
	plan, err := v.Repo.PlanLinks(record, nil)
	if err != nil {
		return Of(err)
	}
	follow := fixWith("brought the links in step", func(ctx context.Context) error {
		if !v.Repo.Exists() {
			return v.Repo.Write(ctx, repo.Normal, func(*repo.Tx) error { return nil })
		}
		return v.Repo.Share(ctx, nil)
	})
	for _, fault := range []struct {
		what  string
		steps []links.Step
	}{{"dangling or outdated link", plan.Remove}, {"missing link", plan.Make}} {
		var places []string
		for _, step := range fault.steps {
			places = append(places, step.At)
		}
		if len(places) > 0 {
			message := text.Count(len(places), fault.what) + " to this library: " + text.List(places, 5)
			findings = append(findings, Finding{Message: message, Fix: follow})
		}
	}
	for _, group := range links.Group(plan.Skipped) {
		if group.Next() == "" {
			continue
		}
		// What has taken the place of a locked skill is what the agent loads by that name.
		isLocked := v.Library.At(group[0].Skill) != nil && v.Library.At(group[0].Skill).Locked
		isAdvice := !isLocked || group[0].Seen
		findings = append(findings, Finding{Message: group.String(), Next: group.Next(), Advice: isAdvice})
	}
	return findings
}
