package console

import (
	"maps"
	"slices"
	"strings"
	"time"

	"curator/internal/hermes/stores"
)

type soulPage struct {
	stores.Document
	Skills []link `json:"skills"`
}

func soulView(r *request) (any, error) {
	soul, err := stores.Soul(r.Home)
	r.note(err)
	return soulPage{soul, readQuietly(r, &r.lib).mentioned(soul.Text)}, nil
}

type memoryPage struct {
	Files   []memoryFile `json:"files"`
	History []event      `json:"history"`
	// Unknown says that a file could not be read.
	Unknown bool `json:"unknown"`
}

type memoryFile struct {
	Target   string        `json:"target"`
	Path     string        `json:"path"`
	Modified time.Time     `json:"modified,omitzero"`
	Used     int           `json:"used"`
	Limit    int           `json:"limit"`
	Entries  []memoryEntry `json:"entries"`
}

type memoryEntry struct {
	Text   string `json:"text"`
	Skills []link `json:"skills"`
	// Source is the conversation that wrote the entry, if that is known.
	Source  link      `json:"source,omitzero"`
	Written time.Time `json:"written,omitzero"`
}

func memoryView(r *request) (any, error) {
	memories, err := stores.Memories(r.Home)
	r.note(err)
	a, lib := readQuietly(r, &r.activity), readQuietly(r, &r.lib)
	p := memoryPage{History: r.linked(first(a.memoryEvents, 20)), Unknown: err != nil}
	for _, m := range memories {
		writers := a.memoryWriters(m.Target)
		entries := convert(m.Entries, func(entry string) memoryEntry {
			shown := memoryEntry{Text: entry, Skills: lib.mentioned(entry)}
			if call, ok := writers[entry]; ok {
				shown.Source, shown.Written = a.callLink(call), call.Time
			}
			return shown
		})
		p.Files = append(p.Files, memoryFile{m.Target, m.Path, m.Modified, m.Used, m.Limit, entries})
	}
	return p, nil
}

// memoryWriters plays the edits that are known to have worked, and gives the call that brought in each entry.
func (a *activity) memoryWriters(target string) map[string]stores.Call {
	writers := map[string]stores.Call{}
	for _, edit := range slices.Backward(a.memoryEdits) {
		if edit.Target != target || edit.call.Outcome != stores.Succeeded {
			continue
		}
		content, old := strings.TrimSpace(edit.Content), strings.TrimSpace(edit.OldText)
		if edit.Action != "add" && old != "" {
			maps.DeleteFunc(writers, func(entry string, _ stores.Call) bool { return strings.Contains(entry, old) })
		}
		// A batch passes over an entry that is there already, and still succeeds.
		if _, isThere := writers[content]; !isThere && edit.Action != "remove" {
			writers[content] = edit.call
		}
	}
	return writers
}
