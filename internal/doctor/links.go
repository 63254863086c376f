package doctor

import (
	"context"
	"slices"

	"curator/internal/hint"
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
	var faults, notes []links.Skip
	for _, skip := range plan.Skipped {
		// What has taken the place of a locked skill is what the agent loads by that name.
		if skill := v.Library.At(skip.Skill); skill != nil && skill.Locked && !skip.Seen {
			faults = append(faults, skip)
		} else {
			notes = append(notes, skip)
		}
	}
	return slices.Concat(findings, skipFindings(faults, false), skipFindings(notes, true))
}

func skipFindings(skips []links.Skip, isAdvice bool) (findings []Finding) {
	for _, group := range links.Group(skips) {
		if group.Next() != "" {
			findings = append(findings,
				Finding{Message: group.String(), next: hint.Say(group.Next()), Advice: isAdvice})
		}
	}
	return findings
}
