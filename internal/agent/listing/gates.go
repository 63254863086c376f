package listing

import (
	"strings"

	"curator/internal/agent"
)

// IsGated reports whether a gate keeps a model from choosing the skill. That it is for people only, or for another
// system, holds for every agent. Gates on an agent's own tools hold only for that agent, or for nil, an unknown one.
func (s *Skill) IsGated(a *agent.Agent) bool {
	fields := s.parse().fields
	if fields == nil {
		fields = claudeRepair(s.front)
	}
	if fields == nil {
		fields = hermesFieldsByLine(s.front)
	}
	platform := hermesPlatformGate(items(field(fields, "platforms")))
	isManual := s.ExplicitOnly || strings.EqualFold(scalar(field(fields, "disable-model-invocation")), "true")
	if isManual || platform != nil && platform.Kind == Choice {
		return true
	}
	byClaude := len(items(field(fields, "paths"))) > 0
	byHermes := hermesGate(fields, Options{Tools: hermesTools, Toolsets: hermesToolsets}) != nil
	return byClaude && (a == nil || a == agent.Claude) || byHermes && (a == nil || a == agent.Hermes)
}
