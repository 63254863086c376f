package main

import "testing"

func TestHintsCarryTheLibrary(t *testing.T) {
	a := &app{dir: "my skills"}
	for hint, want := range map[string]string{
		"run: curator unlock tax":                                  "run: curator unlock tax --dir 'my skills'",
		`run: curator unpin 'it'\''s; a, b'`:                       `run: curator unpin 'it'\''s; a, b' --dir 'my skills'`,
		"(see: curator log a), or take: curator restore a --at ID": "(see: curator log a --dir 'my skills'), or take: curator restore a --at ID --dir 'my skills'",
		"choose: curator sync --ours a, or curator sync":           "choose: curator sync --ours a --dir 'my skills', or curator sync --dir 'my skills'",
		"use: curator doctor --fix (it keeps the file)":            "use: curator doctor --fix --dir 'my skills' (it keeps the file)",
		"use: curator sandbox -- sh":                               "use: curator sandbox --dir 'my skills' -- sh",
		"use: curator init --dir other":                            "use: curator init --dir other",
		"see: curator run --help":                                  "see: curator run --help",
		"if no other curator is at work, wait":                     "if no other curator is at work, wait",
	} {
		if got := a.forThisLibrary(hint); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
		if got := new(app).forThisLibrary(hint); got != hint {
			t.Errorf("with no flags, %q became %q", hint, got)
		}
	}
}
