package doctor

import (
	"context"
	"errors"

	"curator/internal/hint"
	"curator/internal/llm"
	"curator/internal/settings"
	"curator/repo"
)

// findModelFaults makes one small call, and only where a run would call the model too.
func findModelFaults(ctx context.Context, r *repo.Repo) []Finding {
	if !r.Settings.Consolidate {
		return nil
	}
	client, err := llm.New(r.Settings)
	if errors.Is(err, settings.ErrNoModel) {
		return []Finding{
			{
				Message: "no model is configured, so a run proposes only the clearest merges", next: hint.Find(err),
				Advice: true,
			},
		}
	} else if err != nil {
		return Of(err)
	}
	var findings []Finding
	for _, notice := range client.Notices() {
		findings = append(findings, Finding{Message: notice, Advice: true})
	}
	reply, err := client.Probe(ctx)
	if err != nil {
		return append(findings, Of(err)...)
	}
	answers := client.Model() + " at " + client.Provider() + " answers"
	if len(reply.ToolCalls) == 0 {
		return append(findings, Finding{
			Message: answers + ", but called no tool when asked to, so it may merge nothing",
			next:    hint.Say("choose a model that calls tools; llama.cpp needs --jinja and a chat template with tools"),
			Advice:  true,
		})
	}
	return append(findings, Finding{Message: answers + " and calls tools", Advice: true})
}
