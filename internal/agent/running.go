package agent

import "slices"

// Running returns the agent whose shell this is. It is nil if the markers show none, or one inside another.
func Running(getenv func(string) string) *Agent {
	var found *Agent
	for _, a := range all {
		if !slices.ContainsFunc(a.Markers, func(name string) bool { return getenv(name) != "" }) {
			continue
		}
		if found != nil {
			return nil
		}
		found = a
	}
	return found
}
