package hub

import (
	"slices"
	"strings"

	"curator/internal/scan"
)

// Trust is how far a source is believed. It follows where the bytes came from, never the identifier.
type Trust string

// The levels, in Hermes's words.
const (
	Builtin   Trust = "builtin"
	Trusted   Trust = "trusted"
	Community Trust = "community"
)

// Allows is the trust matrix. Force never lifts a dangerous verdict.
func (t Trust) Allows(verdict scan.Verdict, force bool) bool {
	switch verdict {
	case scan.Safe:
		return true
	case scan.Caution:
		return t == Builtin || t == Trusted || force
	}
	return t == Builtin
}

const hermesRepository = "NousResearch/hermes-agent"

// trustOf judges the address that git really fetched, after rewrites and redirects.
// Only branches and tags count: GitHub serves any fork's commits and pull requests under the parent's name.
func trustOf(address string, onBranchOrTag bool) Trust {
	for _, github := range []string{"https://github.com/", "ssh://git@github.com/", "git@github.com:"} {
		name, ok := strings.CutPrefix(strings.ToLower(address), github)
		name = strings.TrimSuffix(name, ".git")
		if !ok || !onBranchOrTag {
			continue
		}
		if name == strings.ToLower(hermesRepository) {
			return Builtin
		}
		if slices.Contains([]string{"anthropics/skills", "openai/skills", "huggingface/skills", "nvidia/skills"}, name) {
			return Trusted
		}
	}
	return Community
}
