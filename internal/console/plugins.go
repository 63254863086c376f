package console

import (
	"context"
	"net/url"

	"curator/internal/hermes/stores"
)

func (s *Server) loadPlugins(context.Context, []stores.Plugin) ([]stores.Plugin, error) {
	return stores.Plugins(s.Home, s.Getenv)
}

type pluginList struct {
	Installed []plugin `json:"installed"`
	Bundled   []plugin `json:"bundled"`
}

type plugin struct {
	stores.Plugin
	// Calls counts, for each tool, the sessions that called it. Sessions are the latest of them.
	Calls    []facet `json:"calls"`
	Sessions []link  `json:"sessions"`
	Skills   []link  `json:"skills"`
	// CallsUnknown says that the sessions could not be read.
	CallsUnknown bool `json:"calls_unknown"`
}

func pluginsView(r *request) (any, error) {
	var list pluginList
	a, lib := readQuietly(r, &r.activity), readQuietly(r, &r.lib)
	for _, stored := range read(r, &r.plugins) {
		p, seen := plugin{Plugin: stored, Skills: lib.mentioned(stored.Description)}, map[string]bool{}
		p.CallsUnknown = isDamaged(r, &r.activity)
		for _, tool := range p.Tools {
			p.Calls = append(p.Calls,
				facet{Label: tool, Count: len(a.callers[tool]), URL: "/sessions?tool=" + url.QueryEscape(tool)})
			for _, id := range first(a.callers[tool], 3) {
				if !seen[id] && len(seen) < 6 {
					seen[id], p.Sessions = true, append(p.Sessions, a.link(id))
				}
			}
		}
		if p.Bundled {
			list.Bundled = append(list.Bundled, p)
		} else {
			list.Installed = append(list.Installed, p)
		}
	}
	return list, nil
}
