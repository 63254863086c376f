package console

import (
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
	// Source is the conversation that wrote the entry, if one did.
	Source  link      `json:"source,omitzero"`
	Written time.Time `json:"written,omitzero"`
}

func memoryView(r *request) (any, error) {
	memories, err := stores.Memories(r.Home)
	r.note(err)
	a, lib := readQuietly(r, &r.activity), readQuietly(r, &r.lib)
	p := memoryPage{History: r.linked(first(a.memoryEvents, 20))}
	for _, m := range memories {
		entries := convert(m.Entries, func(entry string) memoryEntry {
			shown := memoryEntry{Text: entry, Skills: lib.mentioned(entry)}
			i := slices.IndexFunc(a.memoryEdits, func(edit memoryEdit) bool { return edit.wrote(m.Target, entry) })
			if i >= 0 {
				call := a.memoryEdits[i].call
				shown.Source, shown.Written = a.callLink(call), call.Time
			}
			return shown
		})
		p.Files = append(p.Files, memoryFile{m.Target, m.Path, m.Modified, m.Used, m.Limit, entries})
	}
	return p, nil
}

func (e memoryEdit) wrote(target, entry string) bool {
	return e.Target == target && e.call.Outcome != stores.Failed && strings.TrimSpace(e.Content) == entry
}
