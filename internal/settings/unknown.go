package settings

import (
	"slices"
	"strings"

	"github.com/xrash/smetrics"
)

// unknownKeys warns of keys that look meant for curator but have no effect.
func (src *sources) unknownKeys() []string {
	var known []string
	for _, f := range new(Settings).fields() {
		known = append(known, "curator."+f.key)
	}
	for _, f := range llmFields() {
		known = append(known, "curator.llm."+f.key)
	}
	var warnings []string
	for _, file := range src.own {
		warnings = append(warnings, misplaced(file, known)...)
		warnings = append(warnings, unknownUnder(file.sub("curator"), known, false)...)
	}
	// Hermes adds keys of its own with each release, so only a near miss counts there.
	for _, file := range src.hermes {
		warnings = append(warnings, unknownUnder(file.sub("curator"), known, true)...)
	}
	return warnings
}

// misplaced finds settings that were written outside [curator]. The rest of the file may belong to another program.
func misplaced(file section, known []string) []string {
	var warnings []string
	for _, key := range file.keys() {
		if fold(key) == "curator" {
			continue
		}
		names := slices.Concat([]string{"curator", "curator.llm"}, known)
		if meant := nearest(key, names); meant != "" && meant != "curator.llm.model" {
			warnings = append(warnings, file.name(key)+" is ignored; did you mean "+meant+"?")
		}
	}
	return warnings
}

func unknownUnder(s section, known []string, onlyNear bool) []string {
	hermesOnly := []string{
		"curator.prune_builtins", "curator.archive_ttl_days", "curator.backup.keep", "curator.auxiliary",
	}
	var warnings []string
	for _, key := range s.keys() {
		child := s.child(key)
		same := func(name string) bool { return fold(name) == fold(child.path) && !strings.Contains(key, ".") }
		inside := func(name string) bool { return strings.HasPrefix(fold(name), fold(child.path)+".") }
		_, isTable := child.value.(table)
		switch {
		case slices.ContainsFunc(known, same), onlyNear && slices.ContainsFunc(hermesOnly, same):
		case slices.ContainsFunc(hermesOnly, same):
			warnings = append(warnings, child.name("")+" is a setting of Hermes's own curator, and has no effect here")
		case slices.ContainsFunc(known, inside) && (isTable || child.value == nil):
			warnings = append(warnings, unknownUnder(child, known, onlyNear)...)
		case slices.ContainsFunc(known, inside):
			warnings = append(warnings, child.name("")+" is ignored: it must be a table of settings")
		default:
			if meant := nearest(key, known); meant != "" {
				warnings = append(warnings, child.name("")+" is not a setting; did you mean "+meant+"?")
			} else if !onlyNear {
				warnings = append(warnings, child.name("")+" is not a setting")
			}
		}
	}
	return warnings
}

// nearest returns the dotted name whose last part is most like key, or "" if none is close.
func nearest(key string, names []string) string {
	last := func(name string) string { return fold(name[strings.LastIndex(name, ".")+1:]) }
	key = last(key)
	best, bestDistance := "", 1+min(len(key)/3, 3)
	for _, name := range names {
		distance := smetrics.WagnerFischer(key, last(name), 1, 1, 1)
		if len(key) >= 5 && strings.HasPrefix(last(name), key) {
			distance = min(distance, 1)
		}
		if distance < bestDistance {
			best, bestDistance = name, distance
		}
	}
	return best
}
