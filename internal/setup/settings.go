package setup

import (
	"bytes"
	"fmt"
	"slices"

	"curator/internal/setup/splice"
)

// A group is an entry of an event's list, in the format [agent.JSONGroups].
type group struct {
	Matcher string    `json:"matcher"`
	Hooks   []handler `json:"hooks"`
}

type handler struct {
	Type    string `json:"type"`
	Command string `json:"command"`
	Timeout int    `json:"timeout"`
}

// MentionsHook reports, without parsing it, whether the agent's configuration calls curator for any library.
func (t Target) MentionsHook() bool {
	config, _ := read(t.Files()[0])
	return bytes.Contains(config, []byte("hook agent"))
}

func (t Target) editSettings(old []byte, install bool) ([]byte, error) {
	doc := splice.NewJSON(old)
	want := handler{"command", t.command(), t.entryTimeout()}
	for _, event := range t.events() {
		var groups []group
		doc.Get("hooks."+event, &groups)
		present := false
		for i, g := range slices.Backward(groups) {
			left := len(g.Hooks)
			for j, h := range slices.Backward(g.Hooks) {
				switch {
				case install && !present && h.Command == want.Command:
					present = true
				case !isHook(h.Command):
				case left == 1:
					doc.Remove("hooks."+event, i)
				default:
					doc.Remove(fmt.Sprintf("hooks.%s.%d.hooks", event, i), j)
					left--
				}
			}
		}
		if install && !present {
			doc.Append("hooks."+event, group{".*", []handler{want}})
		}
	}
	return doc.Bytes()
}
